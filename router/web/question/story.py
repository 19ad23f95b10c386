"""A question's history in sentences, and the reason why it came to its mufti."""

from collections.abc import Mapping

from router.assignment.policy import Circle
from router.questions.models import Event
from router.questions.states import EventKind
from router.translatable import translatable
from router.web.language import _
from router.web.names import language_name, topic_name

SENTENCES = {
    EventKind.RECEIVED: translatable("Received"),
    EventKind.DISTRESS: translatable("Signs of danger were noticed"),
    EventKind.SENT_TO_TRIAGE: translatable("Sent to triage"),
    EventKind.TRIAGED: translatable("Triaged"),
    EventKind.TRIAGE_LAPSED: translatable("Not triaged in time, so the best guess was taken"),
    EventKind.QUEUED: translatable("Began to wait for a mufti"),
    EventKind.ASSIGNED: translatable("Given to {mufti}"),
    EventKind.TRANSFERRED: translatable("Transferred to {mufti}"),
    EventKind.HANDED_BACK: translatable("Handed back"),
    EventKind.TAKEN_BACK: translatable("Taken back, as its mufti could no longer take it"),
    EventKind.TOPIC_SET: translatable("Topic set to {topic}"),
    EventKind.LANGUAGE_SET: translatable("Language set to {language}"),
    EventKind.URGENCY_SET: translatable("Marked as urgent"),
    EventKind.OVERDUE: translatable("Passed its deadline"),
    EventKind.LINKED: translatable("Linked to an earlier question"),
    EventKind.UNLINKED: translatable("No longer linked to an earlier question"),
    EventKind.SPLIT: translatable("Split into parts"),
    EventKind.CONSULTED: translatable("Advice asked of {mufti}"),
    EventKind.ADVISED: translatable("Advice given"),
    EventKind.CLARIFICATION_ASKED: translatable("Clarification requested"),
    EventKind.CLARIFIED: translatable("The asker clarified"),
    EventKind.GROUPED: translatable("Answered together with a question like it"),
    EventKind.SUBMITTED: translatable("Sent for review"),
    EventKind.RETURNED: translatable("Returned by the reviewer"),
    EventKind.RELEASED: translatable("Reply released"),
    EventKind.CORRECTED: translatable("Reply corrected"),
    EventKind.PUBLISHED: translatable("Published as a fatwa"),
    EventKind.RETRACTED: translatable("Publication retracted"),
    EventKind.CONSENT_SET: translatable("The asker consented to publication"),
    EventKind.WITHDRAWN: translatable("Withdrawn"),
    EventKind.ERASED: translatable("Erased"),
}
# Where one of an event's details changes what there is to say.
_VARIANTS = {
    ("urgent", False): translatable("Marked as ordinary"),
    ("consent", False): translatable("The asker took back consent to publication"),
    ("cause", "leave"): translatable("Taken back, as its mufti went on leave"),
    ("cause", "inaction"): translatable("Taken back, after lying untouched too long"),
    ("cause", "retention"): translatable("Erased at the end of the retention period"),
}
# As the mufti reads each, and as others do.
_REASONS = {
    Circle.PREFERRED: (
        translatable("You already know this question, or the one that it follows."),
        translatable("The mufti already knew this question, or the one that it follows."),
    ),
    Circle.TOPIC: (
        translatable("It seems to be about {topic}, and it fits your specialities."),
        translatable("It seemed to be about {topic}, and it fitted the mufti's specialities."),
    ),
    Circle.BRANCH: (
        translatable("No specialist in {topic} was free, and your field is near it."),
        translatable("No specialist in {topic} was free, and the mufti's field is near it."),
    ),
    Circle.ANYONE: (
        translatable("No specialist was free, and you had room for it."),
        translatable("No specialist was free, and the mufti had room for it."),
    ),
}


def sentence(event: Event, mufti_names: Mapping[int, str]) -> str:
    detail = event.detail
    variants = (text for (key, value), text in _VARIANTS.items() if detail.get(key) == value)
    return _(
        next(variants, SENTENCES[event.kind]),
        mufti=mufti_names.get(detail.get("mufti", 0)),
        topic=topic_name(detail.get("topic")),
        language=language_name(detail.get("language", "other")),
    )


def reason(assignment: Event, is_theirs: bool) -> str:
    if assignment.kind is EventKind.GROUPED:
        return _(SENTENCES[EventKind.GROUPED])
    if assignment.actor:
        return _("It was passed on by {name}.", name=assignment.actor.name)
    detail = assignment.detail
    to_the_mufti, to_others = _REASONS[Circle(detail["circle"])]
    return _(to_the_mufti if is_theirs else to_others, topic=topic_name(detail["topic"]))
