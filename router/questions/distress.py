"""What the desk does when an asker's words carry signs of self-harm, abuse or violence."""

from sqlalchemy.orm import Session

from router.accounts.models import User
from router.assignment.options import RoutingOptions
from router.oversight.alerts import raise_alert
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
