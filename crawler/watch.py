"""Notices when a site's pages stop giving fatwas, and says which field went missing."""

from collections import Counter
from dataclasses import dataclass

from crawler.sites.base import Site

# A lecture or a removed page is ordinary, so it takes this many times as many to raise the alarm.
_ORDINARY = 10
# Fewer pages than this say little by themselves.
_FEW = 5


@dataclass(frozen=True, slots=True)
class Miss:
    """Why a page gave nothing, worded to follow "N pages"."""

    cause: str
    ordinary: bool = False

    @classmethod
    def of_field(cls, field: str, *, ordinary: bool = False) -> "Miss":
        return cls(f"had no {field}, so the site's layout may have changed", ordinary)


class Watch:
    def __init__(self, site: Site, *, proven: bool) -> None:
        """`proven`: earlier crawls read this site, so a crawl may rightly find nothing new."""
        self._site = site
        self._proven = proven
        self._read = 0
        self._unanswered = 0
        self._misses: Counter[Miss] = Counter()
        self._run: Counter[Miss] = Counter()
        self._examples: dict[Miss, str] = {}
        self._no_answer = Miss.of_field("answer")

    def read(self, url: str, *, answered: bool) -> None:
        self._read += 1
        self._run.clear()
        self._unanswered = 0 if answered else self._unanswered + 1
        self._examples[self._no_answer] = url

    def missed(self, url: str, miss: Miss) -> None:
        self._misses[miss] += 1
        self._run[miss] += 1
        self._examples[miss] = url

    def alarm(self) -> str | None:
        """A reason to stop now."""
        patience = self._site.patience
        if _serious(self._run) >= patience or self._run.total() >= patience * _ORDINARY:
            return self._commonest(self._run)
        if self._site.answer_patience and self._unanswered >= self._site.answer_patience:
            return self._describe(self._no_answer, self._unanswered)
        return None

    def verdict(self) -> str | None:
        """A reason to fail a crawl that ran to its end, which may have been a short one."""
        serious = _serious(self._misses)
        nothing = not self._read and (serious or self._misses.total() >= _FEW or not self._proven)
        if self._misses and (nothing or serious > max(self._read, _FEW)):
            return self._commonest(self._misses)
        if self._site.answer_patience and self._unanswered == self._read >= _FEW:
            return self._describe(self._no_answer, self._unanswered)
        return None

    def _commonest(self, misses: Counter[Miss]) -> str:
        return self._describe(*misses.most_common(1)[0])

    def _describe(self, miss: Miss, count: int) -> str:
        pages = "1 page" if count == 1 else f"{count} pages"
        return f"{pages} {miss.cause} (see {self._examples[miss]})"


def _serious(misses: Counter[Miss]) -> int:
    return sum(count for miss, count in misses.items() if not miss.ordinary)
