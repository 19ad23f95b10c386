"""A Ramadan surge for 40 muftis: the policy against round robin and strict per-topic queues.

    python benchmarks/surge.py DATA [--seeds 3] [--model FOLDER]

DATA holds roster.csv and fatwas/. The fast stage is trained on ar-train, unless a saved model is
named, and ar-dev is replayed. The roster's desks are copied to 40 muftis in proportion to
ordinary work, which is the staffing that suits strict queues best.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from classifier_data import read_examples

from classifier.model import Model
from classifier.taxonomy import default_taxonomy
from classifier.training import train_fast
from router.assignment.options import RoutingOptions
from router.assignment.roster import Profile
from router.assignment.roster_file import read_roster
from router.cli.context import open_desk
from router.settings import Settings
from router.simulation import samples
from router.simulation.comparison import Comparison, compare
from router.simulation.staffing import staff
from router.simulation.traffic import Scenario
from router.simulation.week import Week
from router.working_hours import WorkingHours

MUFTIS = 40
RAMADAN = Scenario(days=30, utilisation=0.75, surge={"fasting": 5})
FIGURES: dict[str, Callable[[Comparison], float]] = {
    "utilisation in the surge": lambda r: r.surge_utilisation,
    "p95 wait, policy": lambda r: r.policy.p95_wait,
    "p95 wait, round robin": lambda r: r.round_robin.p95_wait,
    "p95 wait, strict": lambda r: r.strict_queues.p95_wait,
    "  policy / strict": lambda r: r.policy.p95_wait / r.strict_queues.p95_wait,
    "specialist share, policy": lambda r: r.policy.specialist_share,
    "specialist share, round robin": lambda r: r.round_robin.specialist_share,
    "specialist share, strict": lambda r: r.strict_queues.specialist_share,
    "  policy / round robin": lambda r: r.policy.specialist_share / r.round_robin.specialist_share,
    "spread in hours, policy": lambda r: r.policy.hours_spread or 0,
    "spread in hours, round robin": lambda r: r.round_robin.hours_spread or 0,
    "spread in hours, strict": lambda r: r.strict_queues.hours_spread or 0,
    "spread in questions, policy": lambda r: r.policy.questions_spread or 0,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    taxonomy, fatwas = default_taxonomy(), arguments.data / "fatwas"

    if arguments.model:
        model = Model.load(arguments.model)
    else:
        model = train_fast(read_examples(fatwas, "ar-train"), taxonomy)
    asked = samples.from_file(fatwas / "ar-dev.jsonl.gz", taxonomy)
    replayed = samples.classified(asked, model, taxonomy)
    with (
        TemporaryDirectory() as home,
        open_desk(Settings(home=Path(home), database_url=None, broker_url=None)) as desk,
        desk.transaction() as db,
    ):
        profiles = [entry.profile for entry in read_roster(db, arguments.data / "roster.csv")]
    as_filed = staff(profiles, taxonomy, by_site=False)
    usual = [replace(mufti, capacity=Profile().capacity) for mufti in as_filed]

    office = Week(WorkingHours())
    cases = {
        "75% before the surge": (usual, RAMADAN, office),
        "75% in the surge": (usual, replace(RAMADAN, utilisation=0.615), office),
        "The roster file's capacity": (as_filed, RAMADAN, office),
    }
    for name, (muftis, scenario, week) in cases.items():
        results = [
            compare(replayed, muftis, replace(scenario, seed=seed), week, RoutingOptions(), MUFTIS)
            for seed in range(1, arguments.seeds + 1)
        ]
        print(f"{name}: mean (least to most) of {len(results)} seeds")
        for label, figure in FIGURES.items():
            values = [figure(result) for result in results]
            print(f"  {label:30} {fmean(values):8.3f} ({min(values):.3f} to {max(values):.3f})")


if __name__ == "__main__":
    main()
