"""How many fatwas the corpus has, by source and by topic."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy.orm import Session

from router.corpus.labels import filing_sizes
from router.topics.catalogue import current_taxonomy


@dataclass
class SourceCount:
    source: str
    # One topic, a choice of several, and none.
    labelled: int = 0
    partly_labelled: int = 0
    unlabelled: int = 0

    @property
    def fatwas(self) -> int:
        return self.labelled + self.partly_labelled + self.unlabelled


@dataclass(frozen=True)
class TopicCount:
    topic: str
    # Fatwas with this topic alone, and those whose label allows it among others.
    labelled: int
    partly_labelled: int


@dataclass(frozen=True)
class CorpusCounts:
    # The largest source first; every topic in use, in the taxonomy's order.
    sources: list[SourceCount]
    topics: list[TopicCount]

    @property
    def fatwas(self) -> int:
        return sum(source.fatwas for source in self.sources)


def corpus_counts(db: Session) -> CorpusCounts:
    taxonomy = current_taxonomy(db)
    sources: dict[str, SourceCount] = {}
    alone: Counter[str] = Counter()
    among_others: Counter[str] = Counter()
    for filing, fatwas in filing_sizes(db):
        source = sources.setdefault(filing.source, SourceCount(filing.source))
        topics = taxonomy.resolve_all(filing.topics)
        if len(topics) == 1:
            source.labelled += fatwas
            alone[topics[0]] += fatwas
        elif topics:
            source.partly_labelled += fatwas
            among_others.update(dict.fromkeys(topics, fatwas))
        else:
            source.unlabelled += fatwas
    return CorpusCounts(
        sorted(sources.values(), key=lambda count: (-count.fatwas, count.source)),
        [TopicCount(slug, alone[slug], among_others[slug]) for slug in taxonomy.slugs],
    )
