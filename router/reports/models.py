"""The table of each day's figures. It can be rebuilt from the questions and their history."""

from datetime import date, datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from router.database import Base


class DayFigures(Base):
    """One day in the desk's time zone. Parts of a split question count only as a mufti's work."""

    __tablename__ = "day_figures"

    day: Mapped[date] = mapped_column(primary_key=True)
    # Differs from the day's midnight once the time zone has changed.
    starts_at: Mapped[datetime]
    counted_at: Mapped[datetime]

    received: Mapped[int]
    answered: Mapped[int]
    answered_on_time: Mapped[int]
    # Questions still open when the day ended.
    backlog: Mapped[int]
    # Times that a question was given to a mufti, and that a mufti passed one on.
    given: Mapped[int]
    passed_on: Mapped[int]
    # Seconds from intake to the first mufti and to the answer: the median and the 90th percentile.
    wait_median: Mapped[float | None]
    wait_slowest_tenth: Mapped[float | None]
    answer_median: Mapped[float | None]
    answer_slowest_tenth: Mapped[float | None]

    received_by_topic: Mapped[dict[str, int]] = mapped_column(sa.JSON, deferred=True)
    # Keyed by the mufti's id.
    answered_by_mufti: Mapped[dict[str, int]] = mapped_column(sa.JSON, deferred=True)
    passed_on_by_mufti: Mapped[dict[str, int]] = mapped_column(sa.JSON, deferred=True)
