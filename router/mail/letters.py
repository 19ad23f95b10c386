"""Words outbox rows as an email in the reader's language: links and counts, never a question."""

from collections.abc import Sequence
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, make_msgid
from functools import partial
from html import escape
from typing import NamedTuple

from sqlalchemy.orm import Session

from router import clock
from router.accounts.models import Role, User
from router.mail.digests import digest_for
from router.mail.models import Mail, MailKind
from router.mail.server import sender_address
from router.settings import Settings
from router.translatable import translatable
from router.translation import translate
from router.working_hours import WorkingHours

_ALERT_SUBJECT = translatable("The fatwa desk needs your attention")
_URGENT_SUBJECT = translatable("Urgent: the fatwa desk needs you now")
_DIGEST_SUBJECT = translatable("Your work at the fatwa desk")
_COUNTS = translatable("New: {new}. Due soon: {due}. Overdue: {overdue}.")
_DEADLINE = translatable("Deadline: {moment}")


class _Paragraph(NamedTuple):
    text: str
    # A page of the dashboard.
    page: str


def write_letter(db: Session, settings: Settings, rows: Sequence[Mail]) -> EmailMessage | None:
    """One email for rows of one kind and one person; None if nothing is left to say."""
    first, user = rows[0], rows[0].user
    if not user.active:
        return None
    if first.kind is MailKind.ACCOUNT:
        letter = _addressed(settings, user, first.subject or "")
        letter.set_content(first.body or "")
        return letter
    if first.kind is MailKind.ALERT:
        subject = _URGENT_SUBJECT if first.at_once else _ALERT_SUBJECT
        paragraphs = _alerts(user, rows)
    else:
        subject, paragraphs = _DIGEST_SUBJECT, _digest(db, first)
    if not paragraphs:
        return None
    letter = _addressed(settings, user, translate(user.locale, subject))
    letter.set_content(_as_text(paragraphs, settings.base_url))
    # Many clients set plain text from left to right, whatever its language.
    letter.add_alternative(_as_html(paragraphs, settings.base_url, user.locale), subtype="html")
    return letter


def _alerts(user: User, rows: Sequence[Mail]) -> list[_Paragraph]:
    paragraphs = []
    for row in rows:
        alert = row.alert
        # Someone named for an emergency is told of it even if a colleague got there first.
        if alert and (row.at_once or alert.cleared_at is None):
            page = "/admin/alerts" if user.holds(Role.ADMIN) else "/"
            if alert.question:
                page = f"/questions/{alert.question.public_id}"
            text = translate(user.locale, alert.template, **alert.values)
            paragraphs.append(_Paragraph(text, page))
    return paragraphs


def _digest(db: Session, row: Mail) -> list[_Paragraph]:
    assert row.since is not None
    say, zone = partial(translate, row.user.locale), WorkingHours.load(db).time_zone
    paragraphs = []
    for section in digest_for(db, row.user, row.since):
        counts = say(_COUNTS, new=section.new, due=section.due, overdue=section.overdue)
        heading = say(section.heading, count=section.total)
        paragraphs.append(_Paragraph(f"{heading}\n{counts}", section.page))
        for public_id, due_at in section.first:
            deadline = say(_DEADLINE, moment=f"{due_at.astimezone(zone):%Y/%m/%d %H:%M}")
            paragraphs.append(_Paragraph(deadline, f"/questions/{public_id}"))
    return paragraphs


def _addressed(settings: Settings, user: User, subject: str) -> EmailMessage:
    sender = sender_address(settings.mail_from or "")
    # Not every relay takes eight-bit bodies.
    letter = EmailMessage(SMTP.clone(cte_type="7bit"))
    letter["From"] = sender
    letter["To"] = user.email
    letter["Subject"] = " ".join(subject.split())
    letter["Date"] = format_datetime(clock.now())
    letter["Message-ID"] = make_msgid(domain=sender.domain)
    # Out-of-office replies are not sent to such mail.
    letter["Auto-Submitted"] = "auto-generated"
    return letter


def _as_text(paragraphs: list[_Paragraph], base_url: str) -> str:
    return "\n\n".join(f"{text}\n{base_url}{page}" for text, page in paragraphs)


def _as_html(paragraphs: list[_Paragraph], base_url: str, locale: str) -> str:
    body = []
    for text, page in paragraphs:
        url, lines = escape(base_url + page), escape(text).replace("\n", "<br>")
        body.append(f'<p>{lines}<br><a dir="ltr" href="{url}">{url}</a></p>')
    direction = "rtl" if locale == "ar" else "ltr"
    return f'<div lang="{escape(locale)}" dir="{direction}">{"".join(body)}</div>'
