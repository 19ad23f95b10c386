"""`classify` and `evaluate`: the live model on a file of questions."""

import heapq
import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import click

from classifier.evaluation import Report, score
from classifier.examples import Example
from classifier.model import Prediction
from classifier.taxonomy import Taxonomy
from router.cli.context import open_desk
from router.corpus.importing import COLUMNS
from router.errors import InvalidInput
from router.files.reader import Column, Row, RowError, read_rows_at
from router.topics.catalogue import current_taxonomy, resolved_probabilities
from router.training.live import load_live
from router.training.sentences import percent

BATCH = 2000
ALTERNATIVES = 3
CONFUSIONS_SHOWN = 10

_COLUMNS = {column.name: column for column in COLUMNS}

_file = click.argument(
    "file", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
)
_encoding = click.option(
    "--encoding", default="utf-8", show_default=True, help="Such as cp1256 or utf-16."
)


@click.command()
@_file
@_encoding
def classify(file: Path, encoding: str) -> None:
    """Print a JSON line for each row of FILE, which has a `question` and perhaps an `id`.

    In a file with no ids, rows are numbered from 1. A row that cannot be read still gets a line,
    with an `error`, and the exit status is then 1.
    """
    with open_desk() as desk, desk.sessions() as db:
        columns = (_COLUMNS["id"], _COLUMNS["question"])
        rows = enumerate(read_rows_at(file, columns=columns, encoding=encoding), 1)
        # Before the model, so that a wrong file is refused at once.
        batch = list(islice(rows, BATCH))
        model, taxonomy = load_live(desk).model, current_taxonomy(db)
        db.close()
        is_sound, has_ids = True, any(row.has("id") for _, row in batch)
        while batch:
            read = [_question(row, None if has_ids else place) for place, row in batch]
            predictions = model.classify([text for _, text, _ in read])
            for (row_id, _, error), prediction in zip(read, predictions, strict=True):
                line = {"id": row_id, **_guess(prediction, taxonomy)}
                if error:
                    line["error"], is_sound = str(error.cause), False
                    click.echo(str(error), err=True)
                sys.stdout.buffer.write(json.dumps(line, ensure_ascii=False).encode() + b"\n")
            sys.stdout.buffer.flush()
            batch = list(islice(rows, BATCH))
    sys.exit(0 if is_sound else 1)


def _question(row: Row, place: int | None) -> tuple[str | int | None, str, RowError | None]:
    row_id: str | int | None = place
    try:
        if (given := row.identifier("id")) is not None:
            row_id = given
        return row_id, row.as_text("question", row.value("question")), None
    except RowError as error:
        return row_id, "", error


def _guess(prediction: Prediction, taxonomy: Taxonomy) -> dict[str, object]:
    """In today's topics: some may have been merged or retired since the model was trained."""
    chances = resolved_probabilities(taxonomy, prediction.probabilities)
    best, *others = (
        {
            "topic": slug,
            "branch": taxonomy.topic(slug).branch,
            "confidence": round(chances[slug], 4),
        }
        for slug in heapq.nlargest(1 + ALTERNATIVES, chances, key=chances.__getitem__)
    )
    return {
        **best,
        "alternatives": others,
        "language": prediction.language,
        "is_question": prediction.is_question,
    }


@click.command()
@_file
@_encoding
@click.option("--json", "as_json", is_flag=True, help="Print every figure as one JSON object.")
def evaluate(file: Path, encoding: str, as_json: bool) -> None:
    """Measure the live model on FILE, which has a `question` and its `topics` in each row.

    Use questions that are not in the corpus: a model flatters itself on those it has learnt.
    """
    labels = Column("topics", _COLUMNS["topics"].aliases, required=True)
    with open_desk() as desk:
        with desk.sessions() as db:
            taxonomy = current_taxonomy(db)
        rows = read_rows_at(file, columns=(_COLUMNS["question"], labels), encoding=encoding)
        examples = [_example(row, taxonomy) for row in rows if row.value("topics")]
        if not examples:
            raise InvalidInput("No row of {file} has a topic.", file=file)
        live = load_live(desk)
        report = score(live.model.classify([each.text for each in examples]), examples, taxonomy)
    if as_json:
        click.echo(json.dumps({"version": live.name, **asdict(report)}))
    else:
        _print_report(live.name, report)


def _example(row: Row, taxonomy: Taxonomy) -> Example:
    topics: list[str] = []
    for slug in row.list("topics"):
        found = taxonomy.resolve_all([slug]) or [
            t.slug for t in taxonomy.topics if t.branch == slug
        ]
        if not found:
            raise row.error("topics", "there is no topic {slug}", slug=slug[:60])
        topics += found
    return Example(row.text("question"), tuple(topics))


def _print_report(version: str, report: Report) -> None:
    click.echo(f"{version} on {report.rows:,} questions, {report.single_topic_rows:,} of one topic")
    overall = {
        "accuracy": report.accuracy,
        "precision": report.precision,
        "recall": report.recall,
        "macro-F1": report.macro_f1,
        "branch accuracy": report.branch_accuracy,
        "any allowed topic": report.allowed_accuracy,
        "calibration error": report.calibration_error,
    }
    _print_table(("overall", ""), list(overall.items()))
    _print_table(
        ("topic", "rows", "precision", "recall", "F1"),
        [(t.topic, t.support, t.precision, t.recall, t.f1) for t in report.topics],
    )
    _print_table(
        ("branch", "rows", "accuracy"), [(b.branch, b.support, b.accuracy) for b in report.branches]
    )
    _print_table(
        ("label -> guess", "rows"),
        [(f"{c.truth} -> {c.guess}", c.count) for c in report.confusions[:CONFUSIONS_SHOWN]],
    )
    _print_table(
        ("confidence", "rows", "accuracy"),
        [(percent(b.confidence), b.count, b.accuracy) for b in report.calibration],
    )


def _print_table(header: Sequence[str], rows: Sequence[Sequence[str | int | float]]) -> None:
    lines = [
        [percent(c) if isinstance(c, float) else str(c) for c in row] for row in (header, *rows)
    ]
    width = max(len(line[0]) for line in lines)
    click.echo()
    for name, *cells in lines:
        click.echo((name.ljust(width) + "".join(cell.rjust(11) for cell in cells)).rstrip())
