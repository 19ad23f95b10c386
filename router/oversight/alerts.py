"""Raises and clears the alerts that admins see and are mailed."""

from collections.abc import Collection, Sequence

import sqlalchemy as sa
from sqlalchemy.orm import Session, joinedload

from router import clock
from router.accounts.models import Role, User
from router.accounts.people import people_with
from router.mail.outbox import mail_alert
from router.oversight.audit import audit
from router.oversight.models import Alert
from router.questions.models import Question

_OPEN = Alert.cleared_at.is_(None)


def raise_alert(
    db: Session,
    key: str,
    template: str,
    /,
    *,
    question: Question | None = None,
    to: Sequence[User] = (),
    at_once: bool = False,
    **values: object,
) -> None:
    """Open an alert and mail it `to` these people or else the admins; if open, just refresh it.

    `at_once` mails it even in quiet hours.
    """
    if alert := db.scalar(sa.select(Alert).where(_OPEN, Alert.key == key)):
        alert.template, alert.values, alert.question = template, values, question
        return
    alert = Alert(key=key, template=template, values=values, question=question)
    db.add(alert)
    mail_alert(db, alert, to or people_with(db, Role.ADMIN), at_once=at_once)


def clear_alert(db: Session, key: str) -> None:
    _clear(db, Alert.key == key)


def clear_other_alerts(db: Session, prefix: str, still_true: Collection[str]) -> None:
    """Clear the alerts of one family whose trouble has passed."""
    _clear(db, Alert.key.startswith(prefix, autoescape=True) & Alert.key.not_in(still_true))


def dismiss_alert(db: Session, alert_id: int, actor: User) -> None:
    _clear(db, Alert.id == alert_id)
    audit(db, actor, "alert.dismissed", alert=alert_id)


def _clear(db: Session, condition: sa.ColumnElement[bool]) -> None:
    for alert in db.scalars(sa.select(Alert).where(_OPEN, condition)):
        alert.cleared_at = clock.now()


def open_alerts(db: Session, limit: int = 200) -> list[Alert]:
    newest = sa.select(Alert).where(_OPEN).order_by(Alert.id.desc()).limit(limit)
    return list(db.scalars(newest.options(joinedload(Alert.question))))
