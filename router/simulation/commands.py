"""`simulate`: replays real questions against a roster. It changes nothing on the desk."""

import json
import math
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from classifier.taxonomy import Taxonomy
from router.accounts.models import Role
from router.assignment.options import RoutingOptions
from router.assignment.roster import MAX_CAPACITY, Profile, all_muftis
from router.assignment.roster_file import read_roster
from router.cli.context import open_desk
from router.simulation import samples
from router.simulation.comparison import compare
from router.simulation.report import print_report
from router.simulation.staffing import staff
from router.simulation.traffic import Scenario
from router.simulation.week import ROUND_THE_CLOCK, Week
from router.topics.catalogue import current_taxonomy
from router.training.live import live_model
from router.working_hours import WorkingHours

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class _Number(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value!r} is not a number.", param, ctx)
        return number


@click.command()
@click.argument("file", type=_FILE, required=False)
@click.option("--roster", type=_FILE, help="A roster file, in place of the desk's own muftis.")
@click.option(
    "--muftis",
    type=click.IntRange(1, 2000),
    help="Grow the roster to this many, adding colleagues where ordinary work is heaviest.",
)
@click.option(
    "--capacity", type=click.IntRange(1, MAX_CAPACITY), help="Give every mufti this capacity."
)
@click.option("--per-day", type=_Number(0.1, 1e6), help="Questions on an ordinary day.")
@click.option(
    "--utilisation",
    type=_Number(0.01, 2),
    help="Or the share of the muftis' time that an ordinary day takes, such as 0.75.",
)
@click.option(
    "--surge",
    multiple=True,
    metavar="TOPIC=TIMES",
    help="Multiply a topic's or a branch's questions, such as fasting=5. May be repeated.",
)
@click.option("--days", default=Scenario.days, show_default=True, type=click.IntRange(1, 366))
@click.option(
    "--minutes",
    default=Scenario.minutes_an_answer,
    show_default=True,
    type=_Number(0.1, 1440),
    help="The mean time that an answer takes.",
)
@click.option("--round-the-clock", is_flag=True, help="Ignore the desk's working week.")
@click.option("--seed", default=Scenario.seed, show_default=True)
@click.option("--encoding", default="utf-8", show_default=True, help="Of both files.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def simulate(
    file: Path | None,
    roster: Path | None,
    muftis: int | None,
    capacity: int | None,
    per_day: float | None,
    utilisation: float | None,
    surge: tuple[str, ...],
    days: int,
    minutes: float,
    round_the_clock: bool,
    seed: int,
    encoding: str,
    as_json: bool,
) -> None:
    """Replay questions through the desk's policy, round robin and strict per-topic queues.

    FILE has a `question` column and, optionally, `topics` and `language`. Without it the desk's
    own latest questions are replayed, at their recent volume.
    """
    if per_day and utilisation:
        raise click.UsageError("Give --per-day or --utilisation, not both.")
    with open_desk() as desk:
        with desk.transaction() as db:
            taxonomy, options = current_taxonomy(db), RoutingOptions.load(db)
            week = Week(ROUND_THE_CLOCK if round_the_clock else WorkingHours.load(db))
            rises = _rises(surge, taxonomy)
            if roster:
                profiles = [entry.profile for entry in read_roster(db, roster, encoding=encoding)]
            else:
                serving = (each for each in all_muftis(db) if each.user.holds(Role.MUFTI))
                profiles = [Profile.model_validate(each) for each in serving]
            people = staff(profiles, taxonomy, by_site=file is None)
            if file:
                asked = samples.from_file(file, taxonomy, encoding)
            else:
                asked = samples.from_history(db, taxonomy)
                per_day = per_day if per_day or utilisation else samples.recent_daily_volume(db)
        version, model = live_model(desk)
        click.echo(f"Replaying {len(asked):,} real questions with the model {version}.", err=True)
        classified = samples.classified(asked, model, taxonomy)
    if capacity:
        people = [replace(mufti, capacity=capacity) for mufti in people]
    scenario = Scenario(days, per_day, utilisation or Scenario.utilisation, minutes, rises, seed)
    result = compare(classified, people, scenario, week, options, muftis)
    if as_json:
        click.echo(json.dumps(asdict(result)))
    else:
        print_report(result)


def _rises(surges: tuple[str, ...], taxonomy: Taxonomy) -> dict[str, float]:
    rises: dict[str, float] = {}
    for surge in surges:
        name, _, times = surge.partition("=")
        slug = taxonomy.resolve(name.strip()) or name.strip()
        topics = [topic.slug for topic in taxonomy.topics if slug in (topic.slug, topic.branch)]
        if not topics or not times:
            raise click.BadParameter(
                f"{surge!r} is not a topic or a branch and a number, such as fasting=5.",
                param_hint="--surge",
            )
        rises |= dict.fromkeys(topics, _Number(0.01, 100).convert(times, None, None))
    return rises
