"""The phrases that a mufti keeps, to put into an answer with one tap."""

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, Session, mapped_column

from router import wording
from router.accounts.models import User
from router.database import Base
from router.errors import Conflict, NotFound

MAX_PHRASES = 50
MAX_PHRASE_LENGTH = 4000


class Phrase(Base):
    __tablename__ = "phrases"

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(sa.ForeignKey("users.id"), index=True)
    text: Mapped[str]


def phrases_of(db: Session, user: User) -> list[Phrase]:
    return list(db.scalars(sa.select(Phrase).where(Phrase.user_id == user.id).order_by(Phrase.id)))


def add_phrase(db: Session, user: User, text: str) -> None:
    if len(phrases_of(db, user)) >= MAX_PHRASES:
        raise Conflict("You can keep at most {most} phrases. Remove one first.", most=MAX_PHRASES)
    db.add(Phrase(user_id=user.id, text=wording.written(text, MAX_PHRASE_LENGTH).strip()))


def reword_phrase(db: Session, user: User, phrase_id: int, text: str) -> None:
    _own(db, user, phrase_id).text = wording.written(text, MAX_PHRASE_LENGTH).strip()


def remove_phrase(db: Session, user: User, phrase_id: int) -> None:
    db.delete(_own(db, user, phrase_id))


def _own(db: Session, user: User, phrase_id: int) -> Phrase:
    phrase = db.get(Phrase, phrase_id)
    if phrase is None or phrase.user_id != user.id:
        raise NotFound("There is no such phrase.")
    return phrase
