"""Lays figures out as the shapes of an SVG chart."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby

from router.web.language import _

# The plot is drawn in a square of this size, and stretched to the width that the page gives it.
SIZE = 100
_WIDEST_BAR = 8
_MINUTE, _HOUR, _DAY = 60, 3600, 86_400


@dataclass(frozen=True)
class Series:
    name: str
    # None where there was nothing to measure: a gap, not a zero.
    values: Sequence[float | None]
    as_bars: bool = False


@dataclass(frozen=True)
class Chart:
    title: str
    # One for each value of a series.
    labels: Sequence[str]
    series: Sequence[Series]
    # Writes a value in its unit.
    show: Callable[[float], str]
    # The sizes of the units that `show` uses, so that the axis ends on a round one.
    units: Sequence[float] = (1,)
    # No value can exceed this.
    ceiling: float = math.inf
    # Where the axis starts.
    bottom: float = 0

    @property
    def is_empty(self) -> bool:
        return not _values(self.series)

    @cached_property
    def top(self) -> float:
        """A round value at or above every other, whose half is round too."""
        half = (max(_values(self.series), default=0) - self.bottom) / 2
        unit = max((unit for unit in self.units if unit <= half), default=self.units[0])
        units = max(1, math.ceil(half / unit))
        step = 10 ** (len(str(units)) - 1)
        return min(self.ceiling, self.bottom + 2 * math.ceil(units / step) * step * unit)

    @property
    def ticks(self) -> list[str]:
        return [self.show(value) for value in (self.top, (self.top + self.bottom) / 2, self.bottom)]

    @property
    def rows(self) -> list[tuple[str, list[str]]]:
        """The same figures for a table, the latest first."""
        columns = [
            ["—" if v is None else self.show(v) for v in each.values] for each in self.series
        ]
        return [(label, values) for label, *values in zip(self.labels, *columns, strict=True)][::-1]

    def path(self, series: Series) -> str:
        runs = self._runs(series)
        if not series.as_bars:
            return "".join("M" + "L".join(f"{x:.2f} {y:.1f}" for x, y in run) for run in runs)
        width = min(0.7 * SIZE / len(self.labels), _WIDEST_BAR)
        return "".join(
            f"M{x - width / 2:.2f} {SIZE}V{y:.1f}h{width:.2f}V{SIZE}z" for x, y in chain(*runs)
        )

    def dots(self, series: Series) -> str:
        """The values between two gaps, which no line would show."""
        lone = (run[0] for run in self._runs(series) if len(run) == 1)
        return "".join(f"M{x:.2f} {y:.1f}h0" for x, y in lone)

    def _runs(self, series: Series) -> list[list[tuple[float, float]]]:
        """The points, divided at the gaps."""
        slot, scale = SIZE / len(self.labels), SIZE / (self.top - self.bottom)
        points = (
            None if value is None else ((place + 0.5) * slot, (self.top - value) * scale)
            for place, value in enumerate(series.values)
        )
        return [list(filter(None, run)) for is_drawn, run in groupby(points, bool) if is_drawn]


def count_chart(title: str, labels: Sequence[str], *series: Series) -> Chart:
    return Chart(title, labels, series, "{:,.0f}".format)


def share_chart(
    title: str, labels: Sequence[str], *series: Series, from_zero: bool = True
) -> Chart:
    """Without `from_zero`, the axis starts at the tenth below the least value: a point shows."""
    tenths = 0 if from_zero else min(9, int(10 * min(_values(series), default=0)))
    return Chart(title, labels, series, _percentage, units=(0.01,), ceiling=1, bottom=tenths / 10)


def time_chart(title: str, labels: Sequence[str], *series: Series) -> Chart:
    """Of values in seconds."""
    return Chart(title, labels, series, _duration, units=(1, _MINUTE, _HOUR, _DAY))


def _values(series: Sequence[Series]) -> list[float]:
    return [value for each in series for value in each.values if value is not None]


def _percentage(share: float) -> str:
    return f"{round(100 * share, 1):g}%"


def _duration(seconds: float) -> str:
    if seconds >= 2 * _DAY:
        return _("{number} d", number=f"{round(seconds / _DAY, 1):g}")
    if seconds >= 2 * _HOUR:
        return _("{number} h", number=f"{round(seconds / _HOUR, 1):g}")
    if seconds >= 2 * _MINUTE:
        return _("{number} min", number=round(seconds / _MINUTE))
    return _("{number} s", number=f"{round(seconds, 1):g}") if seconds else "0"
