"""All that one person may read about one question, and what they may do to it."""

from collections.abc import Sequence
from functools import cached_property

import sqlalchemy as sa
from sqlalchemy.orm import Session, joinedload

from router.accounts.models import Role, User
from router.answers.drafts import draft_of
from router.answers.models import Answer, AnswerState, Draft
from router.answers.publishing import may_publish
from router.answers.release import parts_of, released_answers, versions
from router.answers.review import awaiting_review
from router.assignment.steering import possible_takers
from router.questions.access import directs, owns, question_for, speaks_for_site
from router.questions.clarification import exchanges
from router.questions.consulting import possible_advisers
from router.questions.history import history
from router.questions.models import Consultation, Event, Message, MessageKind, Question
from router.questions.states import OPEN, OUTCOMES, EventKind, Status
from router.topics.catalogue import current_taxonomy, resolved_probabilities

_PLACED = (Status.TRIAGE, Status.WAITING, Status.ASSIGNED)


class Dossier:
    """Each part is read when first asked for, and is empty for a reader who may not see it."""

    def __init__(self, db: Session, reader: User, public_id: str) -> None:
        self.db, self.reader = db, reader
        self.question = question = question_for(db, reader, public_id)
        status = question.status
        self.owns = owns(reader, question)
        self.directs = directs(reader, question)
        self.speaks_for_site = speaks_for_site(reader, question)
        self.is_open = status in OPEN
        self.may_answer = self.owns and status is Status.ASSIGNED
        self.may_set_topic = self.directs and status not in (Status.RECEIVED, Status.ERASED)
        self.may_give = self.directs and status in _PLACED
        self.may_split = self.may_give and status is not Status.WAITING and not question.parent_id
        self.may_publish = may_publish(reader, question)

    @cached_property
    def is_consulted(self) -> bool:
        key = (self.question.id, self.reader.id)
        return self.reader.holds(Role.MUFTI) and self.db.get(Consultation, key) is not None

    @cached_property
    def proposal(self) -> Answer | None:
        """The answer that awaits this reader's review."""
        if not self.reader.holds(Role.REVIEWER):
            return None
        theirs = awaiting_review(self.db, self.reader)
        return self.db.scalar(theirs.where(Question.id == self.question.id))

    @cached_property
    def is_staff(self) -> bool:
        """Whether the reader works on the question, and so sees notes and unreleased answers."""
        return self.directs or self.is_consulted or self.proposal is not None

    @cached_property
    def may_correct(self) -> bool:
        is_senior = self.reader.holds(Role.ADMIN) and self.reader.holds(Role.MUFTI)
        is_original = not (self.question.repeat_of_id or self.parts)
        return self.question.status in OUTCOMES and (self.owns or is_senior) and is_original

    @cached_property
    def exchanges(self) -> list[Message]:
        whole_id = self.question.parent_id or self.question.id
        return exchanges(self.db, [whole_id])[whole_id]

    @cached_property
    def earlier(self) -> Question | None:
        """The question that this one follows up, unless that was for a woman's eyes only."""
        earlier = (self.question.parent or self.question).follow_up_to
        if earlier is None or earlier.status is Status.ERASED:
            return None
        is_narrower = earlier.woman_scholar and not self.question.woman_scholar
        is_theirs = self.speaks_for_site or earlier.assignee_id == self.reader.id
        return None if is_narrower and not is_theirs else earlier

    @cached_property
    def earlier_answer(self) -> Answer | None:
        earlier = self.earlier
        return released_answers(self.db, [earlier]).get(earlier.id) if earlier else None

    @cached_property
    def parts(self) -> Sequence[Question]:
        if not any(event.kind is EventKind.SPLIT for event in self.events):
            return ()
        return self.db.scalars(parts_of(self.question).options(joinedload(Question.assignee))).all()

    @cached_property
    def events(self) -> list[Event]:
        return history(self.db, self.question) if self.is_staff else []

    @property
    def notes(self) -> list[Event]:
        return [
            event
            for event in self.events
            if event.message and event.message.kind is MessageKind.NOTE and event.message.text
        ]

    @property
    def assignment(self) -> Event | None:
        """The event that gave the question to its present mufti."""
        giving = (EventKind.ASSIGNED, EventKind.TRANSFERRED, EventKind.GROUPED)
        latest = next((event for event in reversed(self.events) if event.kind in giving), None)
        return latest if self.question.assignee_id else None

    @cached_property
    def mufti_names(self) -> dict[int, str]:
        """The names of the muftis whom the events speak of."""
        ids = {event.detail["mufti"] for event in self.events if "mufti" in event.detail}
        named = self.db.execute(sa.select(User.id, User.name).where(User.id.in_(ids)))
        return {row.id: row.name for row in named}

    @cached_property
    def _answers(self) -> list[Answer]:
        return [answer for answer in versions(self.db, self.question) if answer.text]

    @property
    def answer(self) -> Answer | None:
        """The released answer that stands."""
        return next((each for each in self._answers if each.state is AnswerState.RELEASED), None)

    @property
    def pending(self) -> Answer | None:
        proposed = (each for each in self._answers if each.state is AnswerState.PROPOSED)
        return next(proposed, None) if self.is_staff else None

    @property
    def past_answers(self) -> list[Answer]:
        past = (AnswerState.SUPERSEDED, AnswerState.SET_ASIDE)
        return [each for each in self._answers if each.state in past] if self.is_staff else []

    @cached_property
    def draft(self) -> Draft | None:
        return draft_of(self.db, self.question, self.reader)

    @cached_property
    def takers(self) -> list[User]:
        return possible_takers(self.db, self.question, self.reader) if self.may_give else []

    @cached_property
    def advisers(self) -> list[User]:
        return possible_advisers(self.db, self.question) if self.may_answer else []


def likely_topics(db: Session, question: Question, most: int = 3) -> list[tuple[str, float]]:
    """The model's best guesses among the topics now in use."""
    probabilities = resolved_probabilities(current_taxonomy(db), question.probabilities)
    return sorted(probabilities.items(), key=lambda guess: -guess[1])[:most]
