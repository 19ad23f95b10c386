"""A library as the searches see it: its texts, and indexes that load on first use."""

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

from filelock import FileLock
from scipy.sparse import csr_array

from evidence import quran, storage
from evidence.errors import EvidenceError, NotInstalled
from evidence.library.building import build, membership
from evidence.library.sources import Hadith, Sources, Tafsir, book_order
from evidence.postings import Cosines, Coverage, unit_vectors
from evidence.quran import Verse
from evidence.storage import Arrays, Records, under, unpacked
from evidence.terms import Floats, View, Vocabulary

_IMPORT = "fatwa-router library import PATH..."


class Library:
    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self._comments = Records(under("comments", arrays))
        self._hadiths = Records(under("hadiths", arrays))
        self._tafsirs: list[tuple[str, str, str]] = unpacked(arrays["tafsirs"])
        self.tafsir_names = tuple(name for _, name, _ in self._tafsirs)
        self.hadith_count = len(self._hadiths)
        self.division: list[str] = unpacked(arrays["division"])
        self.passages: list[str] = unpacked(arrays["passages"])
        # Of each term, in the Quran with its tafsir and in the hadith alike.
        self.rarity: Floats = arrays["rarity"]
        self.crowding: Floats = arrays["crowding"]
        self.cosines = cache(self._cosines)
        self.coverage = cache(self._coverage)

    @classmethod
    def open(cls, path: Path) -> "Library":
        """Before any import, the library is the Quran alone."""
        return cls(storage.load(path, _IMPORT)) if path.exists() else _quran_alone()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.restored(under("vocabulary", self._arrays))

    @cached_property
    def members(self) -> csr_array:
        """Passages by verses."""
        return membership(self.passages)

    def vectors(self, counts: csr_array) -> csr_array:
        """Unit rows by which any two texts can be compared, whichever source they come from."""
        return unit_vectors(counts, self._word_rarity, self.vocabulary.views)

    @cached_property
    def _word_rarity(self) -> Floats:
        rarity: Floats = self.rarity * (self.vocabulary.views != View.PAIR)
        return rarity

    def comments(self, verse: Verse) -> list[str]:
        """One from each tafsir."""
        comments: list[str] = self._comments[verse.index]
        return comments

    def explained(self, verses: Sequence[Verse]) -> str:
        return " ".join(text for verse in verses for text in (verse.plain, *self.comments(verse)))

    def paraphrase(self, verse: Verse) -> str:
        """The verse in the plainest Arabic at hand, which encoders read best."""
        # Of Tanzil's two, al-Muyassar is modern prose; it sorts after al-Jalalayn.
        return [verse.plain, *self.comments(verse)][-1] or verse.plain

    def hadith(self, number: int) -> Hadith:
        return Hadith(*self._hadiths[number])

    def require_hadith(self) -> None:
        if not self.hadith_count:
            raise NotInstalled(f"No hadith are installed. Run: {_IMPORT}")

    def tafsirs(self) -> list[Tafsir]:
        by_verse = [self.comments(verse) for verse in quran.verses()]
        return [
            Tafsir(key, name, notice, [comments[number] for comments in by_verse])
            for number, (key, name, notice) in enumerate(self._tafsirs)
        ]

    def _cosines(self, name: str) -> Cosines:
        return Cosines.restored(under(name, self._arrays), self.vocabulary)

    def _coverage(self, name: str) -> Coverage:
        return Coverage.restored(under(name, self._arrays), self.vocabulary)


@cache
def _quran_alone() -> Library:
    return Library(build([], [], []))


def add_to_library(path: Path, new: Sources) -> None:
    """A tafsir, a chapter of hadith or a division replaces its earlier copy; the rest stays."""
    make_folder(path.parent)
    with FileLock(path.with_suffix(".lock")):
        tafsirs, hadiths, division = dict(new.tafsirs), new.hadiths, new.passages
        if path.exists():
            old = Library.open(path)
            tafsirs = {tafsir.key: tafsir for tafsir in old.tafsirs()} | tafsirs
            replaced = {(hadith.book, hadith.chapter) for hadith in hadiths}
            earlier = map(old.hadith, range(old.hadith_count))
            hadiths = [h for h in earlier if (h.book, h.chapter) not in replaced] + hadiths
            division = division or old.division
        in_order = [tafsirs[key] for key in sorted(tafsirs)]
        storage.save(path, build(in_order, sorted(hadiths, key=book_order), division))


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise EvidenceError(f"Cannot make {folder}: {error.strerror}.") from error
