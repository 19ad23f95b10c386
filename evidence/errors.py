"""The errors that looking for evidence raises; each message names the culprit."""


class EvidenceError(Exception):
    """Something that the person running the command can understand and put right."""


class UnknownVerse(EvidenceError):
    """A reference names no verse of the Quran."""


class InvalidSource(EvidenceError):
    """A file of tafsir, hadith, passages or training examples cannot be used."""


class NotInstalled(EvidenceError):
    """A part's data or model is absent; the message says what to run."""
