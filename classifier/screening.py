"""Tells questions from text that asks nothing, which a person should look at before any mufti."""

from collections.abc import Sequence

from classifier.fast import Reading
from classifier.language import Language
from classifier.text import words

# Whoever uses one of these wants a ruling, even on something that reads like an advertisement.
_ASKS_FOR_A_RULING = frozenset(
    words(
        "حكم الحكم ماحكم يجوز أيجوز تجوز جائز حلال حرام إثم آثم كفارة فتوى أفتوني أفتونا شرعا "
        "الشرع ruling permissible permitted allowed halal halaal haram haraam sin sinful fatwa "
        "islam islamic"
    )
)
_LEAST_CHATTER_MARGIN = 0.15
_GIBBERISH_KNOWN_SHARE = 0.34
_CLEAR_TOPIC_MARGIN = 0.5


def are_questions(
    texts: Sequence[Sequence[str]], languages: Sequence[Language], reading: Reading
) -> list[bool]:
    """False for courtesies or links alone, gibberish, chatter and advertisements."""
    best = reading.margins.max(axis=1)
    chatter = reading.not_question_margins > best.clip(min=_LEAST_CHATTER_MARGIN)
    gibberish = (reading.known_shares <= _GIBBERISH_KNOWN_SHARE) & (best < _CLEAR_TOPIC_MARGIN)
    return [
        any(map(str.isalpha, text))
        # The words of another language are unknown without being nonsense.
        and (not doubtful or language == "other" or not _ASKS_FOR_A_RULING.isdisjoint(text))
        for text, language, doubtful in zip(texts, languages, chatter | gibberish, strict=True)
    ]
