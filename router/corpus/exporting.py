"""Export the corpus in the columns that an import reads."""

from collections.abc import Iterable, Iterator

from router.corpus.reading import CorpusRow
from router.files.writer import Cell

HEADER = (
    *("id", "source", "site_id", "language", "title", "question", "answer", "categories"),
    *("topics", "topics_from", "url", "mufti", "madhhab", "date", "group"),
)


def export_rows(fatwas: Iterable[CorpusRow]) -> Iterator[list[Cell]]:
    """The cells under `HEADER`, for `write_rows` or `stream_rows`."""
    for fatwa in fatwas:
        origin = "given" if fatwa.topics_given else "mapped" if fatwa.topics else None
        yield [origin if name == "topics_from" else getattr(fatwa, name) for name in HEADER]
