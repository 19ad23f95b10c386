"""Records changes to the desk's people, sites, topics, options and models."""

from sqlalchemy.orm import Session

from router.accounts.models import User
from router.oversight.models import AuditEntry


def audit(db: Session, actor: User | None, action: str, **detail: object) -> None:
    """`action` reads like `site.added`; `detail` is JSON, with no secret and no private text."""
    db.add(AuditEntry(actor_id=actor.id if actor else None, action=action, detail=detail))
