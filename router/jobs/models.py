"""The table that shows whether workers are alive."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from router.database import Base


class Heartbeat(Base):
    __tablename__ = "heartbeats"

    job: Mapped[str] = mapped_column(primary_key=True)
    host: Mapped[str]
    at: Mapped[datetime]
    failure: Mapped[str | None]
