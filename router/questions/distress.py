"""What the desk does when an asker's words carry signs of self-harm, abuse or violence."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.orm import Session, joinedload

from router.accounts.models import Role, User
from router.assignment.options import RoutingOptions
from router.oversight.alerts import raise_alert
from router.oversight.models import Alert
from router.questions.access import is_distress_contact
from router.questions.models import Question
from router.sites.models import Site

# For a site that has written no help text of its own.
_HELP_AR = (
    "إن كنت أنت أو غيرك في خطر الآن فلا تنتظر الجواب: اتصل برقم الطوارئ في بلدك، "
    "أو أخبر شخصًا قريبًا تثق به."
)
_HELP_EN = (
    "If you or anyone else is in danger now, do not wait for the answer: call your country's "
    "emergency number, or tell someone near you whom you trust."
)


def alert_key(question: Question) -> str:
    return f"distress:{question.id}"


def alert_to_distress(db: Session, question: Question) -> None:
    contact_id = RoutingOptions.load(db).distress_contact_id
    contact = db.get(User, contact_id) if contact_id else None
    raise_alert(
        db,
        alert_key(question),
        "A question shows signs of danger to someone. Please read it now.",
        question=question,
        to=[contact] if contact and is_distress_contact(db, contact) else (),
        at_once=True,
    )


def help_text(question: Question) -> str | None:
    """What the asker should be shown at once, if anything."""
    return help_from(question.site, question.language) if question.distress else None


def help_from(site: Site, language: str) -> str:
    return site.help_text or (_HELP_AR if language == "ar" else _HELP_EN)


def distress_alerts(db: Session, user: User) -> Sequence[Alert]:
    """The open alerts of danger, for the named contact and for admins."""
    if not (user.holds(Role.ADMIN) or is_distress_contact(db, user)):
        return ()
    # Admins have every alert on a page of their own, but none that matters as much as these.
    of_danger = sa.select(Alert).where(Alert.cleared_at.is_(None), Alert.key.like("distress:%"))
    newest = of_danger.order_by(Alert.id.desc()).limit(100)
    return db.scalars(newest.options(joinedload(Alert.question))).all()
