"""Reads the audit log."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.orm import Session, joinedload

from router.oversight.models import AuditEntry


def audit_entries(
    db: Session, *, about: Sequence[str] = (), actor_id: int | None = None, skip: int, limit: int
) -> Sequence[AuditEntry]:
    """Newest first. `about` holds the first words of actions, such as `site`."""
    query = sa.select(AuditEntry).options(joinedload(AuditEntry.actor))
    if about:
        query = query.where(sa.or_(*(AuditEntry.action.startswith(f"{word}.") for word in about)))
    if actor_id is not None:
        query = query.where(AuditEntry.actor_id == actor_id)
    return db.scalars(query.order_by(AuditEntry.id.desc()).offset(skip).limit(limit)).all()
