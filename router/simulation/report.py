"""Prints a comparison for an admin to read."""

from collections.abc import Callable

from rich import box
from rich.console import Console
from rich.table import Table

from router.simulation.comparison import Comparison, Figures

_ROWS: dict[str, Callable[[Figures], str]] = {
    "Median wait, working hours": lambda figures: f"{figures.median_wait:,.1f}",
    "95th-percentile wait": lambda figures: f"{figures.p95_wait:,.1f}",
    "Longest wait": lambda figures: f"{figures.longest_wait:,.1f}",
    "Answered by a specialist": lambda figures: _percent(figures.specialist_share),
    "Equal muftis' spread, hours": lambda figures: _percent(figures.hours_spread),
    "Equal muftis' spread, questions": lambda figures: _percent(figures.questions_spread),
}


def print_report(result: Comparison) -> None:
    console = Console(markup=False, highlight=False)
    for sentence in _setting(result):
        console.print(sentence)
    table = _table("", "This policy", "Round robin", "Strict queues")
    for label, cell in _ROWS.items():
        table.add_row(label, *map(cell, (result.policy, result.round_robin, result.strict_queues)))
    console.print(table)
    if not result.gaps:
        console.print("No topic is short of specialists.")
        return
    missing = sum(gap.muftis_missing for gap in result.gaps)
    console.print(f"These topics are short of specialists, by {missing:.1f} muftis in all:")
    table = _table("Topic", "Needs", "Lacks", "95th-pct wait", "To a specialist")
    for gap in result.gaps:
        amounts = (f"{each:,.1f}" for each in (gap.muftis_needed, gap.muftis_missing, gap.p95_wait))
        table.add_row(gap.topic, *amounts, _percent(gap.specialist_share))
    console.print(table)


def _setting(result: Comparison) -> list[str]:
    def volume(per_day: float, utilisation: float) -> str:
        return f"{per_day:,.0f} questions a day, {utilisation:.0%} of the muftis' time."

    sentences = [
        f"{result.questions:,} questions in {result.days} days, for {result.muftis} muftis.",
        f"Ordinarily: {volume(result.ordinary_per_day, result.ordinary_utilisation)}",
    ]
    if result.surge_per_day != result.ordinary_per_day:
        sentences.append(f"In the surge: {volume(result.surge_per_day, result.surge_utilisation)}")
    if result.surge_utilisation >= 1:
        sentences.append("That is more than the desk can answer, however it is routed.")
    if result.stranded_share:
        sentences.append(
            f"Left out: {_percent(result.stranded_share)} of the questions, which no mufti may "
            "take for their language, site, madhhab or request for a woman scholar."
        )
    if result.labelled_share < 1:
        sentences.append(
            f"For {_percent(1 - result.labelled_share)} of the questions the topic is only the "
            "model's guess, which flatters the specialist share."
        )
    return sentences


def _table(first: str, *figures: str) -> Table:
    table = Table(first, box=box.SIMPLE_HEAD)
    for heading in figures:
        table.add_column(heading, justify="right")
    return table


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
