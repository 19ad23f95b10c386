"""Precedents: fit the ranking's weights, measure its accuracy, and time it on a large archive.

python benchmarks/evidence_precedents.py fit|accuracy|scale DATA [--fatwas N] [--reread]
"""

import argparse
import gzip
import json
import os
import random
import resource
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from evidence.precedents import ranking, rereading
from evidence.precedents.index import Entry, Writer, open_index
from evidence.precedents.keys import WORD, Fields, Precedent, Query, Texts
from router.corpus.models import Fatwa
from router.corpus.search import search_fatwas
from router.corpus.store import FatwaRecord, store_fatwas
from router.desk import Desk
from router.evidence.indexing import update_index
from router.evidence.precedents import CANDIDATES, closest_fatwas
from router.settings import Settings

PSEUDO_QUERIES, REREAD_QUERIES = 2000, 300


def read(data: Path, *names: str) -> list[dict[str, Any]]:
    rows = []
    for name in names:
        with gzip.open(data / "fatwas" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
            rows += map(json.loads, lines)
    return rows


def fit(data: Path, reread: bool) -> None:
    """Each training fatwa's question seeks its own title and answer. Only questions that share
    at most half of their title's words are used: the others were worded by the title's editor."""
    rows = read(data, "ar-train", "ar-unlabelled")
    rows = list(
        {row["title"]: row for row in rows if row.get("title") and row.get("answer")}.values()
    )
    fatwas = [Precedent(None, row["title"], row["answer"]) for row in rows]
    asked = [number for number, row in enumerate(rows) if is_in_own_words(row)]
    with tempfile.TemporaryDirectory() as folder:
        writer = Writer(Path(folder), None)
        writer.add([Entry(number, "", fatwa) for number, fatwa in enumerate(fatwas)])
        writer.learn(fatwas)
        writer.commit("")
        index = open_index(Path(folder))
    assert index is not None
    cases, tables = [], []
    for number in random.Random(0).sample(asked, PSEUDO_QUERIES):
        query = Query.of(rows[number]["question"])
        found = index.candidates(query, None, CANDIDATES)
        if number in found and len(found) == CANDIDATES:
            candidates = [fatwas[each] for each in sorted(found, key=number.__ne__)]
            signals = ranking.signals(query, Fields.of(candidates), index.lexicon)
            cases.append((rows[number]["question"], candidates))
            tables.append(np.stack(list(signals.values()), 1))
    weights = best_weights(np.array(tables), penalty=0.01)
    print({name: round(float(weight), 2) for name, weight in zip(signals, weights, strict=True)})
    if reread:
        reader, tables_read = rereading.Rereader(Settings().reranker), []
        for (question, candidates), table in zip(cases[:REREAD_QUERIES], tables, strict=False):
            leaders = np.sort(np.argsort(-table @ weights)[: rereading.LEADERS])
            if leaders[0] == 0:
                read_scores = reader.scores(question, [candidates[each] for each in leaders])
                tables_read.append(np.stack([table[leaders] @ weights, read_scores], 1))
        by_words, by_reading = best_weights(np.array(tables_read), penalty=0)
        print(f"the cross-encoder's weight: {by_reading / by_words:.2f}")


def is_in_own_words(row: dict[str, Any]) -> bool:
    title, question = (
        set(Texts.of([row[key]]).keys[:, WORD.start]) for key in ("title", "question")
    )
    return len(row["question"]) > 30 and 2 * len(title & question) <= len(title)


def best_weights(tables: np.ndarray, penalty: float) -> np.ndarray:
    """For queries by candidates by signals, where each first candidate is the right one."""
    spread = (tables - tables.mean(1, keepdims=True)).std((0, 1))
    scaled = (tables / spread).astype(float)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = scaled @ weights
        value = (logsumexp(scores, 1) - scores[:, 0]).mean() + penalty * weights @ weights
        expected = np.einsum("qc,qcs->qs", softmax(scores, 1), scaled)
        return value, (expected - scaled[:, 0]).mean(0) + 2 * penalty * weights

    # Choosing questions that differ from their titles would otherwise teach that agreeing is bad.
    bounds = [(0, None)] * len(spread)
    return minimize(loss, np.zeros(len(spread)), jac=True, bounds=bounds).x / spread


@contextmanager
def indexed_desk(stock: Callable[[Desk], None]) -> Iterator[Desk]:
    with (
        tempfile.TemporaryDirectory() as home,
        closing(Desk.open(Settings(home=Path(home), database_url=None, broker_url=None))) as desk,
    ):
        stock(desk)
        started = time.process_time()
        size = update_index(desk)
        files = filter(Path.is_file, Path(home, "precedents").rglob("*"))
        print(
            f"indexed {size:,} fatwas in {time.process_time() - started:.0f} s of CPU: "
            f"{sum(file.stat().st_size for file in files) >> 20} MiB on disk, "
            f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MiB of memory at most",
            flush=True,
        )
        yield desk


def store(desk: Desk, rows: Sequence[dict[str, Any]]) -> None:
    with desk.transaction() as db:
        store_fatwas(db, [FatwaRecord(source="archive", **row) for row in rows])


def timed(name: str, search: Callable[[str], list[str]], cases: list[dict[str, Any]]) -> None:
    times, reciprocals = [], []
    for case in cases:
        started = np.array([time.perf_counter(), time.process_time()])
        found = search(case["question"])
        times.append([time.perf_counter(), time.process_time()] - started)
        reciprocals.append(
            1 / (found.index(case["relevant"]) + 1) if case["relevant"] in found else 0
        )
    (wall, cpu), (wall_95, cpu_95) = np.percentile(times, [50, 95], axis=0) * 1000
    print(
        f"{name}: MRR@10 {np.mean(reciprocals):.3f}, "
        f"recall@10 {np.mean(np.sign(reciprocals)):.3f}; "
        f"median {wall:.0f} ms, 95th percentile {wall_95:.0f} ms "
        f"(CPU {cpu:.0f} and {cpu_95:.0f} ms; load {os.getloadavg()[0]:.1f})",
        flush=True,
    )


def accuracy(data: Path, reread: bool) -> None:
    cases, archive = read(data, "precedent-dev"), read(data, "precedent-archive")
    with indexed_desk(lambda desk: store(desk, archive)) as desk, desk.sessions() as db:
        timed("the database's search", lambda text: [f.id for f in search_fatwas(db, text)], cases)
        timed("precedents", lambda text: closest_fatwas(desk, db, text, None), cases)
        if reread:
            timed("reread", lambda text: closest_fatwas(desk, db, text, None, reread=True), cases)


def scale(data: Path, size: int) -> None:
    """The real archive, among made-up fatwas that each join halves of two real answers."""
    archive = read(data, "precedent-archive")
    real = [row for row in read(data, "ar-train", "ar-unlabelled") if row.get("answer")]
    halves = [(row["answer"][: len(row["answer"]) // 2], row) for row in real]
    chance = random.Random(0)

    def stock(desk: Desk) -> None:
        store(desk, archive)
        with desk.transaction() as db:
            # Straight into the table: importing is measured elsewhere.
            like = db.scalars(sa.select(Fatwa).limit(1)).one()
            shared = {name: getattr(like, name) for name in ("filing_key", "language", "stored_at")}
            for start in range(len(archive), size, 10_000):
                rows = [
                    shared
                    | {
                        "id": str(number),
                        "source": row["source"],
                        "title": row.get("title"),
                        "question": row["question"],
                        "answer": f"{opening} {chance.choice(halves)[0]}",
                    }
                    for number in range(start, min(start + 10_000, size))
                    for opening, row in [chance.choice(halves)]
                ]
                db.execute(Fatwa.__table__.insert(), rows)

    cases = read(data, "precedent-dev")
    sources = ["archive", *sorted({row["source"] for row in real} - {"book_sistani"})]
    with indexed_desk(stock) as desk, desk.sessions() as db:
        timed("most sources", lambda text: closest_fatwas(desk, db, text, sources), cases)
        timed("one small source", lambda text: closest_fatwas(desk, db, text, sources[:1]), cases)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["fit", "accuracy", "scale"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--fatwas", type=int, default=850_000)
    parser.add_argument("--reread", action="store_true", help="also use the cross-encoder")
    arguments = parser.parse_args()
    if arguments.task == "scale":
        scale(arguments.data, arguments.fatwas)
    else:
        {"fit": fit, "accuracy": accuracy}[arguments.task](arguments.data, arguments.reread)
