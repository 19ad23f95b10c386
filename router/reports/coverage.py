"""The map of topics against muftis, which shows where the roster is thin."""

from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy.orm import Session

from classifier.taxonomy import Topic
from router import clock
from router.assignment.candidates import load_candidates
from router.assignment.policy import SECONDARY_STRENGTH, Candidate
from router.reports.models import DayFigures
from router.reports.overview import mufti_names, recent_totals
from router.reports.present import Present
from router.topics.catalogue import current_taxonomy, resolved_probabilities


class Cover(StrEnum):
    # Nobody names it as a speciality; generalists are not counted.
    NONE = "none"
    # Its specialists are all on leave or unavailable.
    AWAY = "away"
    # One absence would leave it uncovered.
    SINGLE = "single"
    SEVERAL = "several"


@dataclass(frozen=True)
class TopicCover:
    topic: Topic
    cover: Cover
    # Ids of muftis.
    primary: frozenset[int]
    secondary: frozenset[int]
    received: int
    waiting: int


@dataclass(frozen=True)
class Coverage:
    topics: list[TopicCover]
    # By name.
    muftis: list[Candidate]
    names: dict[int, str]
    # Every language of the roster, whatever the map was narrowed to.
    languages: list[str]

    @property
    def uncovered(self) -> list[TopicCover]:
        """The most asked first."""
        gaps = (each for each in self.topics if each.cover in (Cover.NONE, Cover.AWAY))
        return sorted(gaps, key=lambda each: -each.received)


def coverage(db: Session, *, language: str | None = None, site_id: int | None = None) -> Coverage:
    """Who could take each topic, among the muftis of one language and site if these are given."""
    taxonomy, names = current_taxonomy(db), mufti_names(db)
    roster = load_candidates(db, clock.now())
    muftis = [
        mufti
        for mufti in sorted(roster, key=lambda mufti: names[mufti.id])
        if mufti.capacity
        and (language is None or language in mufti.languages)
        and (site_id is None or not mufti.site_ids or site_id in mufti.site_ids)
    ]
    at_work = {mufti.id for mufti in muftis if mufti.available and not mufti.on_leave}
    received = resolved_probabilities(taxonomy, recent_totals(db, DayFigures.received_by_topic))
    waiting = resolved_probabilities(taxonomy, Present.load(db).waiting_by_topic)

    def cover_of(topic: Topic) -> TopicCover:
        strengths = {mufti.id: mufti.skills.strengths.get(topic.slug, 0) for mufti in muftis}
        primary = frozenset(id_ for id_, strength in strengths.items() if strength == 1)
        secondary = frozenset(id_ for id_, s in strengths.items() if s == SECONDARY_STRENGTH)
        specialists = primary | secondary
        grades = {0: Cover.AWAY if specialists else Cover.NONE, 1: Cover.SINGLE}
        return TopicCover(
            topic,
            grades.get(len(specialists & at_work), Cover.SEVERAL),
            primary,
            secondary,
            int(received.get(topic.slug, 0)),
            int(waiting.get(topic.slug, 0)),
        )

    languages = sorted({code for mufti in roster for code in mufti.languages})
    return Coverage(list(map(cover_of, taxonomy.topics)), muftis, names, languages)
