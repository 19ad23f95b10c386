"""Puts email in the outbox, in the transaction that gives rise to it."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from router.accounts.models import User
from router.mail.models import Mail
from router.oversight.models import Alert


def mail_alert(db: Session, alert: Alert, to: Sequence[User], *, at_once: bool) -> None:
    db.add_all(Mail(user_id=user.id, alert=alert, at_once=at_once) for user in to)
