"""Find the labels that open questions and answers, and divide a text into pairs by them."""

import re
from dataclasses import dataclass
from itertools import pairwise, takewhile

from selectolax.lexbor import LexborNode

from crawler.text import line_of

# A noncharacter, so never part of a page's text. It flags labels that the site itself marked up.
_MARK = "\ufdd0"
_DECORATION = "[ـ\u064b-\u0652]*"
_NUMBER = r"(?: ?\(?\d+\)?| الأول| الثاني| الثالث| الرابع| الخامس)?"
_BLANK = "[ \u200b-\u200f\ufeff]*"
# An unlabelled opening longer than this is a lecture, not a question.
_LONGEST_BARE_QUESTION = 1500


def _words(*words: str) -> str:
    return "|".join("".join(letter + _DECORATION for letter in word) for word in words)


_LABEL = re.compile(
    rf"(?:(?P<mark>{_MARK})\s*|^){_BLANK}(?:"
    rf"(?P<question>{_words('السؤال', 'نص السؤال', 'سؤال', 'question')})"
    rf"|(?P<answer>{_words('الجواب', 'نص الجواب', 'جواب', 'الإجابة', 'الاجابة', 'answer')})"
    rf"|(?P<q>{_words('س')})|(?P<a>{_words('ج')})"
    rf"|(?P<asker>{_words('السائل', 'السائلة', 'المقدم')})|(?P<mufti>{_words('الشيخ')})"
    rf"){_NUMBER}{_BLANK}(?(mark)(?:\n*[:：؛]|(?!\w))|(?:\n*[:：]|$))\s*",
    re.MULTILINE | re.IGNORECASE,
)
_QUESTION_MARK = re.compile("[؟?]")
_QUESTION = ("question", "q", "asker")
_ANSWER = ("answer", "a", "mufti")


@dataclass(frozen=True, slots=True)
class Pair:
    question: str
    answer: str


@dataclass(frozen=True, slots=True)
class _Turn:
    """A label and the text up to the next one."""

    kind: str
    marked: bool
    label: str
    text: str


def mark_labels(nodes: list[LexborNode]) -> None:
    """Flag those of `nodes` that are labels, so that `split_pairs` trusts them anywhere."""
    for node in nodes:
        label = _LABEL.match(_MARK + line_of(node))
        if label and (label["question"] or label["answer"]):
            node.insert_before(_MARK)


def bare_question(text: str) -> str:
    return _without_opening(text, _QUESTION)


def bare_answer(text: str) -> str:
    return _without_opening(text, _ANSWER)


def split_pairs(text: str, question: str = "") -> list[Pair]:
    """The pairs in `text`; if `question` is given, the text opens with the answer to it.

    A follow-up in conversation stays inside the answer that it qualifies, with its speakers
    named, so that nobody's words are taken for the mufti's.
    """
    opening, turns = _turns(text)
    if question:
        turns = [_Turn("question", True, "", question), _Turn("answer", True, "", opening), *turns]
    elif _opens_with_question(opening, turns):
        turns = [_Turn("question", True, "", opening), *turns]

    starts: list[int] = []
    for index, turn in enumerate(turns):
        if _starts_pair(turn, turns[index + 1 :], turns[starts[0]] if starts else None):
            starts.append(index)
    pairs: list[Pair] = []
    for start, end in pairwise([*starts, len(turns)]):
        pair = _pair(turns[start:end])
        if pairs and _is_mislabelled_answer(pair, pairs[-1]):
            answer = f"{pairs[-1].answer}\n\n{pair.question or pair.answer}".strip()
            pairs[-1] = Pair(pairs[-1].question, answer)
        elif pair.question:
            pairs.append(pair)
    return pairs


def _kind(label: re.Match[str]) -> str:
    return next(kind for kind in (*_QUESTION, *_ANSWER) if label[kind])


def _without_opening(text: str, kinds: tuple[str, ...]) -> str:
    text = text.strip()
    while (label := _LABEL.match(text)) and _kind(label) in kinds:
        text = text[label.end() :]
    return re.sub(f"{_MARK}\n*", "", text).strip()


def _turns(text: str) -> tuple[str, list[_Turn]]:
    labels: list[re.Match[str]] = []
    for label in _LABEL.finditer(text):
        if not _continues_sentence(label, labels[-1] if labels else None):
            labels.append(label)
    starts = [*(label.start() for label in labels), len(text)]
    return text[: starts[0]], [
        _Turn(_kind(label), bool(label["mark"]), label[0], text[label.end() : end])
        for label, end in zip(labels, starts[1:], strict=True)
    ]


def _continues_sentence(label: re.Match[str], previous: re.Match[str] | None) -> bool:
    """Sites mark up these words wherever they meet them, even where they are no label."""
    before = label.string[max(0, label.start() - 20) : label.start()]
    if label["mufti"]:
        return before.rstrip().endswith(("فضيلة", "سماحة", "أيها"))
    if not label["mark"] or not before.rstrip(" ")[-1:].isalpha():
        return False
    ends_question = label["answer"] and before[-1] == " " and previous and previous["question"]
    return not ends_question


def _opens_with_question(opening: str, turns: list[_Turn]) -> bool:
    """Whether the text before the first label is a question that lost its own label."""
    own = list(takewhile(lambda turn: turn.kind not in ("question", "q"), turns))
    if any(turn.marked for turn in own):
        return bool(opening.strip())
    if len(opening) > _LONGEST_BARE_QUESTION:
        return False
    # The mufti's name alone may follow a presenter's greeting, so there must be a question mark.
    openers = _ANSWER if _QUESTION_MARK.search(opening) and own == turns else ("answer", "a")
    return bool(opening.strip()) and any(turn.kind in openers for turn in own)


def _starts_pair(turn: _Turn, later: list[_Turn], first: _Turn | None) -> bool:
    if turn.kind not in _QUESTION:
        return False
    if turn.marked or (first is None and turn.kind != "asker"):
        return True
    own = {following.kind for following in takewhile(lambda t: t.kind != "question", later)}
    if turn.kind == "question" or first is None:
        return "answer" in own
    # The short labels usually mark a follow-up, unless they are all that the page uses.
    return turn.kind == first.kind == "q" and "a" in own


def _is_mislabelled_answer(pair: Pair, previous: Pair) -> bool:
    unanswered = not (pair.answer or previous.answer)
    return not pair.question or (unanswered and not _QUESTION_MARK.search(pair.question))


def _pair(turns: list[_Turn]) -> Pair:
    # The mufti may interrupt a question, so his name opens the answer only where no label does.
    kinds = [turn.kind for turn in turns]
    cut = next((kinds.index(kind) for kind in _ANSWER if kind in kinds), len(turns))
    texts = [turn.label + turn.text for turn in turns]
    return Pair(bare_question("".join(texts[:cut])), bare_answer("".join(texts[cut:])))
