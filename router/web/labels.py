"""What the dashboard calls the members of the desk's enumerations: `{{ status | label }}`."""

from collections.abc import Mapping
from enum import Enum
from typing import Any

from router.accounts.models import Role
from router.assignment.policy import Priority
from router.questions.states import Status
from router.translatable import translatable

LABELS: dict[type[Enum], Mapping[Any, str]] = {
    Role: {
        Role.ADMIN: translatable("Admin"),
        Role.MUFTI: translatable("Mufti"),
        Role.REVIEWER: translatable("Reviewer"),
        Role.TRIAGER: translatable("Triager"),
        Role.OPERATOR: translatable("Site operator"),
    },
    Status: {
        Status.RECEIVED: translatable("Just received"),
        Status.TRIAGE: translatable("In triage"),
        Status.WAITING: translatable("Waiting for a mufti"),
        Status.ASSIGNED: translatable("With a mufti"),
        Status.IN_REVIEW: translatable("In review"),
        Status.NEEDS_CLARIFICATION: translatable("Awaiting clarification"),
        Status.LINKED: translatable("Linked to an earlier question"),
        Status.SPLIT: translatable("Split into parts"),
        Status.ANSWERED: translatable("Answered"),
        Status.REFERRED: translatable("Referred to an earlier fatwa"),
        Status.ATTEND_IN_PERSON: translatable("Asked to attend in person"),
        Status.DECLINED: translatable("Declined"),
        Status.WITHDRAWN: translatable("Withdrawn"),
        Status.ERASED: translatable("Erased"),
    },
    Priority: {
        Priority.NORMAL: translatable("Ordinary"),
        Priority.NEEDED_SOON: translatable("Needed soon"),
        Priority.URGENT: translatable("Urgent"),
        Priority.DISTRESS: translatable("Someone may be in danger"),
    },
}

MADHHABS = {
    "hanafi": translatable("Hanafi"),
    "maliki": translatable("Maliki"),
    "shafii": translatable("Shafi'i"),
    "hanbali": translatable("Hanbali"),
    "jafari": translatable("Ja'fari"),
    "zaydi": translatable("Zaydi"),
    "ibadi": translatable("Ibadi"),
    "zahiri": translatable("Zahiri"),
}
