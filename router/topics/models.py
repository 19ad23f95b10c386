"""The table of topics. A row is never deleted, so old questions keep their topic's name."""

from sqlalchemy.orm import Mapped, mapped_column

from router.database import Base


class StoredTopic(Base):
    __tablename__ = "topics"

    slug: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int]
    branch: Mapped[str]
    name_ar: Mapped[str]
    name_en: Mapped[str]
    covers: Mapped[str]
    # False once retired or merged.
    in_use: Mapped[bool] = mapped_column(default=True)
    merged_into: Mapped[str | None]
