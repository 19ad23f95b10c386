"""The states of a question, and the moves allowed between them."""

from enum import StrEnum


class Status(StrEnum):
    RECEIVED = "received"
    TRIAGE = "triage"
    WAITING = "waiting"
    ASSIGNED = "assigned"
    IN_REVIEW = "in_review"
    NEEDS_CLARIFICATION = "needs_clarification"
    # A repeat, which takes the outcome of the question that it repeats.
    LINKED = "linked"
    # Divided into parts, whose answers become one reply.
    SPLIT = "split"
    ANSWERED = "answered"
    REFERRED = "referred"
    ATTEND_IN_PERSON = "attend_in_person"
    DECLINED = "declined"
    WITHDRAWN = "withdrawn"
    ERASED = "erased"


OUTCOMES = frozenset({Status.ANSWERED, Status.REFERRED, Status.ATTEND_IN_PERSON, Status.DECLINED})
CLOSED = OUTCOMES | {Status.WITHDRAWN, Status.ERASED}
OPEN = frozenset(Status) - CLOSED

_PLACED = {Status.TRIAGE, Status.WAITING, Status.ASSIGNED}
_NEXT: dict[Status, set[Status] | frozenset[Status]] = {
    Status.RECEIVED: {*_PLACED, Status.LINKED},
    Status.TRIAGE: {Status.WAITING, Status.ASSIGNED, Status.SPLIT, Status.DECLINED},
    # A waiting question can be answered together with a near-identical one.
    Status.WAITING: {Status.ASSIGNED, Status.IN_REVIEW, *OUTCOMES},
    Status.ASSIGNED: {
        Status.WAITING,
        Status.ASSIGNED,
        Status.IN_REVIEW,
        Status.NEEDS_CLARIFICATION,
        Status.SPLIT,
        *OUTCOMES,
    },
    Status.IN_REVIEW: {Status.WAITING, *OUTCOMES},
    Status.NEEDS_CLARIFICATION: {Status.WAITING, Status.SPLIT, *OUTCOMES},
    Status.LINKED: {Status.RECEIVED, *OUTCOMES},
    Status.SPLIT: {Status.NEEDS_CLARIFICATION, *OUTCOMES},
    # A correction may change the outcome.
    **dict.fromkeys(OUTCOMES, OUTCOMES),
}


def can_move(old: Status, new: Status) -> bool:
    if new is Status.ERASED:
        return old is not Status.ERASED
    if new is Status.WITHDRAWN:
        return old in OPEN
    return new in _NEXT.get(old, ())


class EventKind(StrEnum):
    RECEIVED = "received"
    DISTRESS = "distress"
    SENT_TO_TRIAGE = "sent_to_triage"
    TRIAGED = "triaged"
    TRIAGE_LAPSED = "triage_lapsed"
    QUEUED = "queued"
    ASSIGNED = "assigned"
    TRANSFERRED = "transferred"
    HANDED_BACK = "handed_back"
    TAKEN_BACK = "taken_back"
    TOPIC_SET = "topic_set"
    LANGUAGE_SET = "language_set"
    URGENCY_SET = "urgency_set"
    OVERDUE = "overdue"
    LINKED = "linked"
    UNLINKED = "unlinked"
    SPLIT = "split"
    CONSULTED = "consulted"
    ADVISED = "advised"
    CLARIFICATION_ASKED = "clarification_asked"
    CLARIFIED = "clarified"
    GROUPED = "grouped"
    SUBMITTED = "submitted"
    RETURNED = "returned"
    RELEASED = "released"
    CORRECTED = "corrected"
    PUBLISHED = "published"
    RETRACTED = "retracted"
    CONSENT_SET = "consent_set"
    WITHDRAWN = "withdrawn"
    ERASED = "erased"
