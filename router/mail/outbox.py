"""Puts email in the outbox, in the transaction that gives rise to it."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy.orm import Session

from router import clock
from router.accounts.models import User
from router.jobs.waking import wake
from router.mail.models import Mail, MailKind
from router.oversight.models import Alert
from router.settings import Settings

# Mail that cannot go is dropped after this long, so the outbox is bounded even with no server.
ALERT_LIFE = timedelta(days=3)
# Shorter, because the row holds a link that signs its reader in.
ACCOUNT_MAIL_LIFE = timedelta(hours=12)


def mail_is_configured(settings: Settings) -> bool:
    return settings.smtp_url is not None


def mail_alert(db: Session, alert: Alert, to: Sequence[User], *, at_once: bool) -> None:
    """Ordinary alerts wait for the periodic run, which gathers a person's into one email."""
    expires_at = clock.now() + ALERT_LIFE
    db.add_all(
        Mail(
            kind=MailKind.ALERT,
            user_id=user.id,
            alert=alert,
            at_once=at_once,
            expires_at=expires_at,
        )
        for user in to
    )
    if at_once:
        wake(db, "mail")


def send_account_mail(db: Session, user: User, subject: str, body: str) -> None:
    """Queue an invitation or a password reset, as plain text already in the person's language."""
    db.add(
        Mail(
            kind=MailKind.ACCOUNT,
            user=user,
            subject=subject,
            body=body,
            at_once=True,
            expires_at=clock.now() + ACCOUNT_MAIL_LIFE,
        )
    )
    wake(db, "mail")
