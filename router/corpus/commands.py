"""`corpus`: import, export and count the archived fatwas."""

import gc
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import click
from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

from router.cli.context import open_desk
from router.corpus.counts import corpus_counts
from router.corpus.duplicates import group_near_duplicates
from router.corpus.exporting import HEADER, export_rows
from router.corpus.importing import ImportReport, import_fatwas
from router.corpus.labels import map_path, unmapped_paths
from router.corpus.reading import read_corpus
from router.corpus.search import search_fatwas
from router.errors import NotFound
from router.files.writer import Format, stream_rows, write_rows

STANDARD_STREAM = Path("-")
PATH_STEP = " > "


@click.group()
def corpus() -> None:
    """Import, export, label and search the archived fatwas."""


def _progress() -> Progress:
    return Progress(console=Console(stderr=True, markup=False), redirect_stdout=False)


@corpus.command("import")
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True, path_type=Path)
)
@click.option("--source", help="The source of rows that name none.  [default: the file's name]")
@click.option("--id-prefix", default="", help="Put this before each id, to keep archives apart.")
@click.option("--encoding", default="utf-8", show_default=True, help="Such as cp1256 or utf-16.")
def import_files(
    files: tuple[Path, ...], source: str | None, id_prefix: str, encoding: str
) -> None:
    """Import CSV, TSV, xlsx, JSON or JSON Lines, gzipped or not. Only `question` is required.

    Good rows are stored and bad ones listed by line and cause; the exit status is then 1.
    Importing a file again updates its fatwas and duplicates none.
    """
    # At the default threshold, collecting short-lived rows takes a fifth of the time.
    gc.set_threshold(200_000)
    reports: list[tuple[str, ImportReport]] = []
    with open_desk() as desk, desk.sessions() as db, _progress() as progress:

        def say(message: object) -> None:
            progress.console.out(str(message), highlight=False)

        for path in files:
            if path.is_dir():
                say(
                    f"{path} is a folder, and was passed over. Name the files in it to import them."
                )
                continue
            name = "standard input" if path == STANDARD_STREAM else click.format_filename(path)
            with ExitStack() as stack:
                report = import_fatwas(
                    db,
                    _watched(path, progress, stack),
                    name=name,
                    source=source,
                    id_prefix=id_prefix,
                    encoding=encoding,
                    on_problem=say,
                    group=False,
                )
            if report.failure:
                say(f"Error: {report.failure}")
            reports.append((name, report))
        grouping = progress.add_task("Grouping near-duplicates", total=None)
        group_near_duplicates(db)
        progress.remove_task(grouping)
    for name, report in reports:
        click.echo(f"{name}: {_summary(report)}.")
    if not reports or any(report.rejected or report.failure for _, report in reports):
        sys.exit(1)


def _watched(path: Path, progress: Progress, stack: ExitStack) -> IO[bytes]:
    if path == STANDARD_STREAM:
        return sys.stdin.buffer
    stream = stack.enter_context(path.open("rb"))
    task = progress.add_task(escape(click.format_filename(path.name)), total=path.stat().st_size)
    return progress.wrap_file(stream, task_id=task)


def _summary(report: ImportReport) -> str:
    stored = report.stored
    counts = {
        "updated": stored.updated,
        "unchanged": stored.unchanged,
        "left out because they were retracted or erased": report.removed,
        "rejected": report.rejected,
    }
    parts = [f"{stored.added:,} added", *(f"{n:,} {what}" for what, n in counts.items() if n)]
    return ", ".join(parts) + (", then stopped by an error" if report.failure else "")


@corpus.command()
@click.argument("file", default="-", type=click.Path(allow_dash=True, path_type=Path))
@click.option("--source", help="Only this source's fatwas.")
def export(file: Path, source: str | None) -> None:
    """Write the corpus to a .jsonl, .json, .csv, .tsv or .xlsx FILE, with or without .gz.

    With no FILE, JSON Lines go to standard output.
    """
    with open_desk() as desk, desk.sessions() as db:
        sizes = {count.source: count.fatwas for count in corpus_counts(db).sources}
        if source is not None and source not in sizes:
            raise NotFound("The corpus has no source {source}.", source=source)
        total = sum(sizes.values()) if source is None else sizes[source]
        rows = export_rows(read_corpus(db, source=source))
        if file == STANDARD_STREAM:
            sys.stdout.buffer.writelines(stream_rows(Format.JSON_LINES, HEADER, rows))
            return
        with _progress() as progress:
            write_rows(file, HEADER, progress.track(rows, total, description="Exporting"))
    click.echo(f"{file}: {total:,} fatwas.")


@corpus.command()
@click.option("--paths", default=20, show_default=True, help="How many unmapped paths to list.")
def stats(paths: int) -> None:
    """Count the fatwas by source and by topic, and list the paths that have no topic."""
    with open_desk() as desk, desk.sessions() as db:
        counts, unmapped = corpus_counts(db), unmapped_paths(db)
    click.echo(f"{counts.fatwas:,} fatwas")
    if not counts.fatwas:
        return
    _print_line("\nsource", "fatwas", "one topic", "several", "none")
    for each in counts.sources:
        _print_line(each.source, each.fatwas, each.labelled, each.partly_labelled, each.unlabelled)
    _print_line("\ntopic", "alone", "with others")
    for topic in counts.topics:
        _print_line(topic.topic, topic.labelled, topic.partly_labelled)
    if unmapped:
        click.echo(f"\n{len(unmapped):,} unmapped paths")
    for entry in unmapped[:paths]:
        click.echo(f"{entry.fatwas:>9,}  {entry.source}: {PATH_STEP.join(entry.path)}")


def _print_line(name: str, *cells: int | str) -> None:
    shown = (f"{cell:,}" if isinstance(cell, int) else cell for cell in cells)
    click.echo(name.ljust(28 + name.count("\n")) + "".join(cell.rjust(13) for cell in shown))


@corpus.command("map")
@click.argument("source")
@click.argument("path")
@click.argument("topics", nargs=-1, required=True)
def map_command(source: str, path: str, topics: tuple[str, ...]) -> None:
    """Give a SOURCE's category PATH ("a > b") these TOPICS or branches, or `none` if off topic."""
    with open_desk() as desk, desk.transaction() as db:
        steps = [step.strip() for step in path.split(PATH_STEP) if step.strip()]
        relabelled = map_path(db, source, steps, () if topics == ("none",) else topics)
    click.echo(f"{relabelled:,} fatwas relabelled.")


@corpus.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--source", "sources", multiple=True, help="Only this source; may be repeated.")
@click.option("--limit", default=10, show_default=True, type=click.IntRange(1, 100))
def search(words: tuple[str, ...], sources: tuple[str, ...], limit: int) -> None:
    """List the id and title of the fatwas that best match these WORDS."""
    with open_desk() as desk, desk.sessions() as db:
        for fatwa in search_fatwas(db, " ".join(words), sources=sources or None, limit=limit):
            click.echo(f"{fatwa.id}\t{' '.join((fatwa.title or fatwa.question).split())[:150]}")
