"""Finds signs that the asker, or someone they speak of, is in danger."""

from functools import lru_cache

from classifier.distress.cues import Word, danger_in_cues, read_word
from classifier.distress.phrases import Slots, danger_in_phrases, slots_filled_by
from classifier.distress.vocabulary import Distress, loose_words

__all__ = ["Distress", "signs_of_distress"]

_LONGEST_REMEMBERED = 40


def _read(token: str) -> tuple[tuple[Slots, Word], ...]:
    """What the phrases and the cues make of each word, in a run of text without spaces."""
    return tuple((slots_filled_by(word), read_word(word)) for word in loose_words(token))


# Normalising costs far more than matching, and askers keep using the same words.
_read_again = lru_cache(maxsize=30_000)(_read)


def signs_of_distress(text: str) -> Distress | None:
    """The danger that a question's words point to, or None."""
    read = [
        word
        for token in text.split()
        for word in (_read_again if len(token) <= _LONGEST_REMEMBERED else _read)(token)
    ]
    return danger_in_phrases([slots for slots, _ in read]) or danger_in_cues(
        [word for _, word in read]
    )
