"""A fatwa as it arrives from a file, a crawl or the desk."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from router.errors import InvalidInput

# Postgres cannot index much longer values.
MAX_ID_LENGTH = 500


@dataclass(frozen=True, slots=True, kw_only=True)
class FatwaRecord:
    """What is known of a fatwa. Whatever is left out keeps the value that is already stored."""

    source: str
    question: str
    id: str | None = None
    # The source's own id. Several fatwas on one page need one each.
    site_id: str | None = None
    url: str | None = None
    title: str | None = None
    answer: str | None = None
    categories: Sequence[Sequence[str]] = ()
    # Topic slugs. Without them, the categories are mapped.
    topics: Sequence[str] = ()
    mufti: str | None = None
    madhhab: str | None = None
    date: str | None = None
    # Detected when it is left out.
    language: str | None = None

    def __post_init__(self) -> None:
        if not self.question.strip():
            raise InvalidInput("A fatwa needs a question.")
        if len(self.id or f"{self.source}/{self.site_id}") > MAX_ID_LENGTH:
            raise InvalidInput("An id has at most {limit} characters.", limit=MAX_ID_LENGTH)

    @property
    def stable_id(self) -> str:
        """The id that it is stored under, the same every time it arrives."""
        return self.id or f"{self.source}/{self.site_id or text_id(self.question, self.answer)}"


def text_id(question: str, answer: str | None) -> str:
    """An id for a fatwa that has none, whatever spacing its file was saved with."""
    text = " ".join([*question.split(), "\0", *(answer or "").split()])
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def key_of(*parts: object) -> int:
    """A 64-bit key that is the same on every machine."""
    text = json.dumps(parts, ensure_ascii=False)
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


@lru_cache(maxsize=1000)
def source_tag(source: str) -> str:
    """Indexed with a fatwa's words, so that searching a small source of a large corpus is quick."""
    return f"source{key_of(source) % 2**64:x}"
