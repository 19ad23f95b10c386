"""Options that admins change while the desk runs, kept in the database."""

from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict
from sqlalchemy.orm import Mapped, Session, mapped_column

from router.database import Base


class StoredOptions(Base):
    __tablename__ = "options"

    name: Mapped[str] = mapped_column(primary_key=True)
    values: Mapped[dict[str, Any]]


class Options(BaseModel):
    """A feature's options: subclass it, name it and give every field a default."""

    model_config = ConfigDict(frozen=True)
    stored_as: ClassVar[str]

    @classmethod
    def load(cls, db: Session) -> Self:
        """The options as saved, read once a transaction."""
        if cls not in db.info:
            stored = db.get(StoredOptions, cls.stored_as, populate_existing=True)
            db.info[cls] = cls.model_validate(stored.values if stored else {})
        options: Self = db.info[cls]
        return options

    def save(self, db: Session) -> None:
        db.merge(StoredOptions(name=self.stored_as, values=self.model_dump(mode="json")))
        db.flush()
        db.info[type(self)] = self
