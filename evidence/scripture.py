"""The one door to the Quran, tafsir and hadith: import, training and every search."""

import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import get_args

from evidence import storage
from evidence.errors import EvidenceError
from evidence.examples import read_passage_examples, read_span_examples, read_verse_pairs
from evidence.hadith_search import search_hadith
from evidence.library.shelf import Library, add_to_library, make_folder
from evidence.library.sources import Hadith, read_sources
from evidence.models import FEWEST_EXAMPLES, Fitted, Plan, Stored
from evidence.passages.finder import Finder
from evidence.passages.training import train_passages
from evidence.quran import Verse
from evidence.related.judge import Judge
from evidence.related.training import train_related
from evidence.results import (
    Comment,
    HadithMatch,
    Holdings,
    Kind,
    PassageMatch,
    Progress,
    Relatedness,
    Span,
    Training,
    VerseMatch,
)
from evidence.similar import SimilarVerses
from evidence.spans.extractor import Extractor
from evidence.spans.training import train_spans

__all__ = [
    "DEFAULT_ENCODERS",
    "Comment",
    "Hadith",
    "HadithMatch",
    "Holdings",
    "Kind",
    "PassageMatch",
    "Progress",
    "Relatedness",
    "Scripture",
    "Span",
    "Training",
    "VerseMatch",
]

_ARABERT = "aubmindlab/bert-base-arabertv02"
DEFAULT_ENCODERS: dict[Kind, str] = {
    "related": "CAMeL-Lab/bert-base-arabic-camelbert-ca",
    "extract": _ARABERT,
    "passages": _ARABERT,
}
_KINDS: tuple[Kind, ...] = get_args(Kind)


def _file(folder: Path, name: str) -> Path:
    return folder / f"{name}.safetensors"


class _Parts:
    """The searches over one state of the folder, each made on first use."""

    def __init__(self, folder: Path, stamp: object, neural: bool) -> None:
        self._folder, self.stamp, self._neural = folder, stamp, neural

    @cached_property
    def library(self) -> Library:
        return Library.open(_file(self._folder, "library"))

    @cached_property
    def similar(self) -> SimilarVerses:
        links = self.stored("related").arrays.get("links")
        return SimilarVerses(self.library, [] if links is None else links.tolist())

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.library, self.stored("related"))

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.library, self.stored("passages"))

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor(self.library, self.stored("extract"))

    def stored(self, kind: Kind) -> Stored:
        path, remedy = _file(self._folder, kind), f"fatwa-router evidence train {kind} FILE..."
        return Stored(storage.load(path, remedy) if path.exists() else {}, neural=self._neural)


class Scripture:
    """Cheap to open, safe to share between threads; notices a later import or training itself.

    With `neural=False` it never imports torch, and gives the lexical result of every search.
    Errors are `EvidenceError`s; `NotInstalled` says what to run.
    """

    def __init__(self, folder: Path, *, neural: bool = True) -> None:
        self._folder = folder
        self._neural = neural
        self._latest = _Parts(folder, None, neural)

    def import_library(self, paths: Sequence[Path], progress: Progress | None = None) -> Holdings:
        """Add files and folders; a tafsir, chapter or division replaces its earlier copy."""
        tell = progress or _silently
        tell("Reading the files", 0)
        sources = read_sources(paths)
        tell("Reading the files", 1)
        tell("Indexing the library", 0)
        add_to_library(_file(self._folder, "library"), sources)
        tell("Indexing the library", 1)
        return self.holdings()

    def holdings(self) -> Holdings:
        if not _file(self._folder, "library").exists():
            return Holdings((), 0, 0)
        library = self._parts.library
        return Holdings(library.tafsir_names, library.hadith_count, len(library.division))

    def trained(self) -> dict[Kind, str | None]:
        """The encoder of each trained model; None for a lexical one."""
        models = {kind: self._parts.stored(kind) for kind in _KINDS}
        return {kind: model.encoder_name for kind, model in models.items() if model.arrays}

    def train(
        self,
        kind: Kind,
        files: Sequence[Path],
        *,
        encoder: str | None,
        folds: int = 1,
        pretrain: bool = False,
        minutes: float = 40,
        progress: Progress | None = None,
    ) -> Training:
        """Fit a model and put it in service. With no `encoder`, fit its lexical part alone.

        For `extract` only: `folds` above 1 trains an ensemble, and `pretrain` first continues the
        encoder's masked-language training on the Quran. `minutes` bounds the encoder's training.
        """
        if (folds != 1 or pretrain) and (kind != "extract" or encoder is None):
            raise EvidenceError("Folds and pre-training apply only to extract, with an encoder.")
        if not 1 <= folds <= FEWEST_EXAMPLES or not minutes > 0:
            raise EvidenceError(f"Give 1 to {FEWEST_EXAMPLES} folds, and more than 0 minutes.")
        started = time.monotonic()
        make_folder(self._folder)
        plan = Plan(encoder, 60 * minutes, progress or _silently, folds, pretrain)
        count, fitted = self._fit(kind, files, plan)
        storage.save(_file(self._folder, kind), fitted.stored(plan))
        return Training(kind, encoder, count, fitted.figures, time.monotonic() - started)

    def tafsir(self, verse: Verse) -> list[Comment]:
        if not (names := self.holdings().tafsirs):
            return []
        return list(map(Comment, names, self._parts.library.comments(verse)))

    def similar_verses(self, query: Verse | str, limit: int = 10) -> list[VerseMatch]:
        """The verses nearest to a verse, which is left out, or to any text."""
        similar = self._parts.similar
        if isinstance(query, str):
            return similar.to_text(query, limit)
        return similar.to_verse(query, limit)

    def passages(self, question: str, limit: int = 10) -> list[PassageMatch]:
        """Empty when nothing seems to answer. Works untrained."""
        return self._parts.finder.find(question, limit)

    def extract(self, cases: Sequence[tuple[str, str]]) -> list[list[Span]]:
        """Up to five answering spans for each (question, passage). Needs training."""
        return self._parts.extractor.extract(cases)

    def related(self, pairs: Sequence[tuple[str, str]]) -> list[Relatedness]:
        """For each (verse text, hadith text). Works untrained."""
        return self._parts.judge.related(pairs)

    def search_hadith(self, text: str, limit: int = 10) -> list[HadithMatch]:
        """By words. This and the next need the hadith imported."""
        return search_hadith(self._parts.library, text, limit)

    def hadiths_for_verse(self, verse: Verse, limit: int = 5) -> list[HadithMatch]:
        return self._parts.judge.hadiths_for(verse, limit)

    def verses_for_hadith(self, hadith: Hadith | str, limit: int = 5) -> list[VerseMatch]:
        text = hadith if isinstance(hadith, str) else hadith.matn or hadith.text
        return self._parts.judge.verses_for(text, limit)

    def _fit(self, kind: Kind, files: Sequence[Path], plan: Plan) -> tuple[int, Fitted]:
        if kind == "related":
            pairs = read_verse_pairs(files)
            return len(pairs), train_related(self._parts.library, pairs, plan)
        if kind == "passages":
            questions = read_passage_examples(files)
            return len(questions), train_passages(self._parts.library, questions, plan)
        examples = read_span_examples(files)
        return len(examples), train_spans(self._parts.library, examples, plan)

    @property
    def _parts(self) -> _Parts:
        files = (_file(self._folder, name) for name in ("library", *_KINDS))
        stats = (file.stat() for file in files if file.exists())
        stamp = [(stat.st_ino, stat.st_mtime_ns) for stat in stats]
        if stamp != self._latest.stamp:
            self._latest = _Parts(self._folder, stamp, self._neural)
        return self._latest


def _silently(step: str, done: float) -> None:
    pass
