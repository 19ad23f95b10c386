"""Changes what muftis can take and when, and takes back what they can no longer keep."""

from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy.orm import Session

from router import clock, wording
from router.accounts.models import Role, User
from router.assignment.candidates import load_candidates, needs_of
from router.assignment.models import Mufti
from router.assignment.pool import put_in_pool
from router.errors import Forbidden, InvalidInput, NotFound
from router.jobs.waking import wake
from router.oversight.audit import audit
from router.questions.history import held, lock_desk
from router.questions.models import Question
from router.questions.states import EventKind, Status
from router.sites.sites import all_sites
from router.topics.catalogue import current_taxonomy, topic_in_use

MAX_CAPACITY = 1_000_000


class Profile(BaseModel):
    """What an admin sets for a mufti; the columns of `Mufti` say what each means."""

    model_config = ConfigDict(from_attributes=True, frozen=True)

    specialities: list[str] = []
    secondary_specialities: list[str] = []
    languages: list[str] = Field(["ar"], min_length=1)
    site_ids: list[int] = []
    madhhab: str | None = None
    is_woman: bool = False
    capacity: int = Field(20, ge=0, le=MAX_CAPACITY)
    needs_review: bool = False


def all_muftis(db: Session) -> list[Mufti]:
    """Everyone who has held the role, by name."""
    return sorted(db.scalars(sa.select(Mufti)), key=lambda mufti: mufti.user.name)


def mufti_with_id(db: Session, user_id: int) -> Mufti:
    if mufti := db.get(Mufti, user_id):
        return mufti
    raise NotFound("There is no such mufti.")


def enrol(db: Session, user: User) -> Mufti | None:
    """The user's place on the roster, made for a mufti who has none yet."""
    mufti = db.get(Mufti, user.id)
    if mufti is None and Role.MUFTI in user.role_names:
        mufti = Mufti(user=user, **Profile().model_dump())
        db.add(mufti)
        db.flush()
        wake(db, "route")
    return mufti


def set_profile(db: Session, mufti: Mufti, profile: Profile, actor: User | None) -> None:
    lock_desk(db)
    branches = {branch.slug for branch in current_taxonomy(db).branches}

    def checked(slugs: list[str]) -> list[str]:
        return list(dict.fromkeys(s if s in branches else topic_in_use(db, s).slug for s in slugs))

    if profile.site_ids and not set(profile.site_ids) <= {site.id for site in all_sites(db)}:
        raise InvalidInput("There is no such site.")
    values = profile.model_dump() | {
        "specialities": checked(profile.specialities),
        "secondary_specialities": checked(profile.secondary_specialities),
        "languages": list(dict.fromkeys(map(wording.language, profile.languages))),
        "madhhab": wording.madhhab(profile.madhhab) if profile.madhhab else None,
    }
    changed = {field: value for field, value in values.items() if getattr(mufti, field) != value}
    for field, value in changed.items():
        setattr(mufti, field, value)
    if changed:
        audit(db, actor, "mufti.changed", user=mufti.id, **changed)
        roster_changed(db, [mufti.id], actor)


def set_available(db: Session, mufti: Mufti, available: bool, actor: User) -> None:
    """Stop or resume new questions; those in the queue stay."""
    _hold_own(db, mufti, actor)
    if available and not mufti.available:
        mufti.resumed_at = clock.now()
    mufti.available = available
    audit(db, actor, "mufti.availability_set", user=mufti.id, available=available)
    wake(db, "route")


def plan_leave(
    db: Session, mufti: Mufti, starts: datetime, ends: datetime | None, actor: User
) -> None:
    """Replace the mufti's planned leave. Their queue returns to the pool when it starts."""
    _hold_own(db, mufti, actor)
    if ends and ends <= max(starts, clock.now()):
        raise InvalidInput("Leave must end after it starts, and in the future.")
    _close_leave(mufti)
    mufti.leave_from, mufti.leave_until = starts, ends
    until = ends.isoformat() if ends else None
    audit(db, actor, "mufti.leave_planned", user=mufti.id, starts=starts.isoformat(), ends=until)
    roster_changed(db, [mufti.id], actor)


def end_leave(db: Session, mufti: Mufti, actor: User) -> None:
    """Come back now, or cancel leave that has not started."""
    _hold_own(db, mufti, actor)
    _close_leave(mufti)
    audit(db, actor, "mufti.leave_ended", user=mufti.id)
    wake(db, "route")


def _close_leave(mufti: Mufti) -> None:
    now = clock.now()
    if mufti.leave_from and mufti.leave_from <= now:
        back = min(now, mufti.leave_until or now)
        mufti.resumed_at = max(back, mufti.resumed_at or back)
    mufti.leave_from = mufti.leave_until = None


def _hold_own(db: Session, mufti: Mufti, actor: User) -> None:
    if actor.id != mufti.id and not actor.holds(Role.ADMIN):
        raise Forbidden("Only the mufti or an admin may change this.")
    lock_desk(db)
    db.flush()
    db.refresh(mufti)


def roster_changed(db: Session, mufti_ids: Collection[int], actor: User | None = None) -> None:
    """Return to the pool whatever these muftis hold and may no longer take."""
    lock_desk(db)
    db.flush()
    candidates = {mufti.id: mufti for mufti in load_candidates(db, clock.now(), mufti_ids)}
    theirs = sa.select(Question).where(
        Question.status == Status.ASSIGNED, Question.assignee_id.in_(mufti_ids)
    )
    for question in held(db, theirs):
        mufti = candidates.get(question.assignee_id or 0)
        if mufti is None or not mufti.could_take(needs_of(question)):
            cause = "deactivated" if mufti is None else "leave" if mufti.on_leave else "ineligible"
            put_in_pool(db, question, EventKind.TAKEN_BACK, actor=actor, cause=cause)
    wake(db, "route")
