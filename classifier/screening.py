"""Tells questions from text that asks nothing, which a person should look at before any mufti."""

from collections.abc import Sequence

from classifier.fast import Signs
from classifier.language import Language
from classifier.text import words

# Whoever uses one of these wants a ruling, even on something that reads like an advertisement.
_ASKS_FOR_A_RULING = frozenset(
    words(
        "حكم الحكم ماحكم يجوز أيجوز تجوز جائز حلال حرام إثم آثم كفارة فتوى أفتوني أفتونا شرعا "
        "الشرع ruling permissible permitted allowed halal halaal haram haraam sin sinful fatwa "
        "islam islamic allah allaah prophet pray prayer tell advise explain"
    )
)
_CHATTER_MARGIN = 0.2
_CHATTER_MARGIN_DESPITE_A_QUESTION_MARK = 0.55
_GIBBERISH_KNOWN_SHARE = 0.34
_CLEAR_TOPIC_MARGIN = 0.5


def is_question(text: str, found: Sequence[str], language: Language, signs: Signs) -> bool:
    """False for courtesies or links alone, gibberish, chatter and advertisements.

    `found` holds the words of `text` that follow its opening courtesies.
    """
    if not any(map(str.isalpha, found)):
        return False
    # The words of another language are unknown without being nonsense.
    if language == "other" or not _ASKS_FOR_A_RULING.isdisjoint(found):
        return True
    if signs.known_share <= _GIBBERISH_KNOWN_SHARE and signs.topic_margin < _CLEAR_TOPIC_MARGIN:
        return False
    asks = "?" in text or "؟" in text
    least = _CHATTER_MARGIN_DESPITE_A_QUESTION_MARK if asks else _CHATTER_MARGIN
    return signs.chatter_margin <= max(least, 2 * signs.topic_margin)
