"""Posts labelled questions to a real desk over HTTP, and counts where they go.

python benchmarks/routing_quality.py ROSTER LABELLED... [--backup FILE] [--celery]

With `--backup`, the desk is restored from it first, and so routes with that desk's model.
"""

import argparse
import gzip
import json
import time
from collections import Counter
from pathlib import Path

import httpx

from classifier.taxonomy import default_taxonomy
from router.assignment.policy import Skills
from tests.support.running import (
    Installation,
    every_question,
    fresh_installation,
    wait_until_routed,
)


def read_labelled(path: Path) -> list[dict]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def times_assigned(client: httpx.Client) -> Counter[str]:
    counts: Counter[str] = Counter()
    page = {"next_cursor": 0, "has_more": True}
    while page["has_more"]:
        page = client.get("/changes", params={"cursor": page["next_cursor"], "limit": 1000}).json()
        counts.update(c["question"]["id"] for c in page["changes"] if c["status"] == "assigned")
    return counts


def measure(desk: Installation, path: Path, covered: dict[str, set[str]]) -> None:
    rows, client = read_labelled(path), desk.add_site(path.name)
    began = time.perf_counter()
    ids = [client.post("/questions", json={"text": row["question"]}).json()["id"] for row in rows]
    wait_until_routed(client, seconds=1200)
    seconds = time.perf_counter() - began
    routed = {question["id"]: question for question in every_question(client)}
    assigned = [
        (row["topics"], covered[routed[id]["assignee"]["name"]])
        for row, id in zip(rows, ids, strict=True)
        if routed[id]["status"] == "assigned"
    ]
    right = [bool(topics & set(allowed)) for allowed, topics in assigned]
    single = [allowed[0] in topics for allowed, topics in assigned if len(allowed) == 1]
    print(
        f"{path.name}: {len(rows)} posted, {len(set(ids) - routed.keys())} lost,"
        f" {sum(count > 1 for count in times_assigned(client).values())} assigned twice,"
        f" {dict(Counter(question['status'] for question in routed.values()))}\n"
        f"  assigned with no human step: {len(assigned) / len(rows):.1%}\n"
        f"  of those, to a specialist in an allowed topic: {sum(right) / len(right):.1%}"
        f" ({sum(single) / len(single):.1%} where the label allows one topic)\n"
        f"  {len(rows) / seconds:.0f} questions a second, posted one at a time"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roster", type=Path)
    parser.add_argument("labelled", type=Path, nargs="+", help="JSON Lines: question, topics")
    parser.add_argument("--backup", type=Path)
    parser.add_argument("--celery", action="store_true", help="use Postgres, Redis and Celery")
    arguments = parser.parse_args()
    with fresh_installation(arguments.celery) as desk:
        if arguments.backup:
            desk.run("restore", arguments.backup.resolve())
        desk.run("mufti", "import", arguments.roster.resolve())
        covered = {
            mufti["name"]: set(Skills.of(mufti["specialities"], (), default_taxonomy()).strengths)
            for mufti in map(json.loads, desk.run("mufti", "list").stdout.splitlines())
        }
        desk.start_all()
        for path in arguments.labelled:
            measure(desk, path, covered)


if __name__ == "__main__":
    main()
