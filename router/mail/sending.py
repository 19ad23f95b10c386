"""The job that empties the mail outbox over SMTP, a leased batch at a time."""

import logging
import smtplib
import ssl
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session, joinedload

from router import clock
from router.database import lock
from router.desk import Desk
from router.logs import describe
from router.mail.letters import write_letter
from router.mail.models import Mail, MailKind
from router.mail.options import MailOptions
from router.mail.server import MailServer, Security, sender_address
from router.oversight.alerts import clear_alert, raise_alert
from router.settings import Settings
from router.working_hours import WorkingHours

log = logging.getLogger(__name__)

BATCH = 100
LEASE = timedelta(minutes=3)
REPLY_SECONDS = 15
# A run stops starting letters after this long, so that an emergency never waits behind digests.
RUN_SECONDS = 5
FIRST_PAUSE = timedelta(seconds=30)
LONGEST_PAUSE = timedelta(minutes=30)
LONGEST_URGENT_PAUSE = timedelta(minutes=2)
ALERT_AFTER_ATTEMPTS = 3

_SERVER_ALERT = "mail:server"


def send_mail(desk: Desk) -> bool:
    _drop_expired(desk)
    if desk.settings.smtp_url is None:
        return False
    lease, stop_at = uuid.uuid4().hex, time.monotonic() + RUN_SECONDS
    letters = _claim(desk, lease)
    if not letters:
        return False
    ours = Mail.lease == lease
    try:
        with _connected(desk.settings) as smtp:
            for ids in letters:
                _send(desk, smtp, ours & Mail.id.in_(ids))
                if time.monotonic() > stop_at:
                    break
    except OSError as error:
        with desk.transaction() as db:
            _server_failed(db, ours, error)
        return False
    with desk.transaction() as db:
        unsent = sa.update(Mail).where(ours).values(lease=None, next_attempt_at=clock.now())
        db.execute(unsent)
    return True


def _drop_expired(desk: Desk) -> None:
    expired = Mail.expires_at <= clock.now()
    with desk.transaction() as db:
        if db.scalar(sa.select(sa.exists().where(expired))):
            db.execute(sa.delete(Mail).where(expired))


def _claim(desk: Desk, lease: str) -> list[list[int]]:
    """The rows of each letter: a person's ordinary alerts share one."""
    now = clock.now()
    with desk.transaction() as db:
        due = sa.select(Mail).where(_is_due(db, now))
        if not db.scalar(sa.select(due.exists())):
            return []
        lock(db, "mail")
        # One run at a time, so that a server that hangs holds one worker and not all of them.
        if db.scalar(
            sa.select(sa.exists().where(Mail.lease.is_not(None), Mail.next_attempt_at > now))
        ):
            return []
        letters: dict[tuple[int, int | None], list[int]] = {}
        for row in db.scalars(
            due.order_by(Mail.at_once.desc(), Mail.user_id, Mail.id).limit(BATCH)
        ):
            row.lease, row.next_attempt_at = lease, now + LEASE
            is_shared = row.kind is MailKind.ALERT and not row.at_once
            letters.setdefault((row.user_id, None if is_shared else row.id), []).append(row.id)
        return list(letters.values())


def _is_due(db: Session, now: datetime) -> sa.ColumnElement[bool]:
    due = Mail.next_attempt_at <= now
    return due & Mail.at_once if MailOptions.load(db).is_quiet(now, WorkingHours.load(db)) else due


@contextmanager
def _connected(settings: Settings) -> Iterator[smtplib.SMTP]:
    assert settings.smtp_url is not None
    server = MailServer.from_url(settings.smtp_url.get_secret_value())
    # Left to itself smtplib verifies no certificate, and asks the DNS for this machine's name.
    name = sender_address(settings.mail_from or "").domain
    if server.security is Security.TLS:
        smtp: smtplib.SMTP = smtplib.SMTP_SSL(
            server.host,
            server.port,
            name,
            timeout=REPLY_SECONDS,
            context=ssl.create_default_context(),
        )
    else:
        smtp = smtplib.SMTP(server.host, server.port, name, timeout=REPLY_SECONDS)
    with closing(smtp):
        if server.security is Security.STARTTLS:
            smtp.starttls(context=ssl.create_default_context())
        if server.username:
            smtp.login(server.username, server.password)
        yield smtp
        with suppress(OSError):
            smtp.quit()


def _send(desk: Desk, smtp: smtplib.SMTP, which: sa.ColumnElement[bool]) -> None:
    """Send one letter. A fault of the server, rather than of the letter, is raised."""
    try:
        with desk.transaction() as db:
            wanted = sa.select(Mail).where(which).order_by(Mail.id)
            rows = db.scalars(wanted.options(joinedload(Mail.user), joinedload(Mail.alert))).all()
            letter = write_letter(db, desk.settings, rows) if rows else None
    except Exception as error:
        log.error("An email could not be written: %s", describe(error))
        with desk.transaction() as db:
            _postpone(db, which)
        return
    refusal = None
    try:
        if letter:
            smtp.send_message(letter)
    except smtplib.SMTPRecipientsRefused as error:
        refusal = max(code for code, _ in error.recipients.values())
    except smtplib.SMTPDataError as error:
        refusal = error.smtp_code
    except smtplib.SMTPNotSupportedError:
        # An address outside ASCII, and a server without SMTPUTF8: this is its code for that.
        refusal = 553
    with desk.transaction() as db:
        if refusal:
            _refused(db, which, rows[0], refusal)
            return
        db.execute(sa.delete(Mail).where(which))
        if letter:
            clear_alert(db, _SERVER_ALERT)
            clear_alert(db, _person_alert(rows[0]))


def _refused(db: Session, which: sa.ColumnElement[bool], row: Mail, code: int) -> None:
    is_final = code >= 500
    # What is urgent is kept even so: a relay that is set up wrongly refuses every address.
    if is_final and not row.at_once:
        db.execute(sa.delete(Mail).where(which))
    if _postpone(db, which) >= ALERT_AFTER_ATTEMPTS or is_final:
        raise_alert(
            db,
            _person_alert(row),
            "The mail server refuses mail for {email} (code {code}).",
            email=row.user.email,
            code=code,
        )


def _server_failed(db: Session, which: sa.ColumnElement[bool], error: OSError) -> None:
    # Not the server's own words, which may quote the sign-in or a letter.
    cause = f"{type(error).__name__} {getattr(error, 'smtp_code', '')}".strip()
    log.warning("Mail could not be sent (%s) and will be tried again.", cause)
    if _postpone(db, which) >= ALERT_AFTER_ATTEMPTS:
        raise_alert(
            db, _SERVER_ALERT, "Mail cannot be sent ({cause}). Check FATWA_SMTP_URL.", cause=cause
        )


def _postpone(db: Session, which: sa.ColumnElement[bool]) -> int:
    """Count a failed attempt for these rows; the most that any has now had."""
    lock(db, "mail")
    rows = db.scalars(sa.select(Mail).where(which)).all()
    for row in rows:
        longest = LONGEST_URGENT_PAUSE if row.at_once else LONGEST_PAUSE
        row.next_attempt_at = clock.now() + min(FIRST_PAUSE * 2 ** min(row.attempts, 10), longest)
        row.lease, row.attempts = None, row.attempts + 1
    return max((row.attempts for row in rows), default=0)


def _person_alert(row: Mail) -> str:
    return f"mail:user:{row.user_id}"
