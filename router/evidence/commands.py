"""`library` and `evidence`: import the sources, fit the models, and search from a file."""

import gc
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from evidence.errors import EvidenceError
from router.cli.context import open_desk
from router.cli.progress import watching
from router.desk import Desk
from router.evidence.credits import set_credit, source_credit
from router.evidence.lines import KINDS, Searcher, lines_for
from router.evidence.sources import all_sources, sources_of
from router.sites.sites import get_site

_paths = click.argument(
    "paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)


@contextmanager
def _desk() -> Iterator[Desk]:
    try:
        with open_desk() as desk:
            yield desk
    except EvidenceError as error:
        raise click.ClickException(str(error)) from error


@click.group()
def library() -> None:
    """Import the tafsir and hadith that evidence is drawn from."""


@library.command("import")
@_paths
def import_library(paths: tuple[Path, ...]) -> None:
    """Import Tanzil tafsir files, the LK hadith folder and a division into passages.

    Run it where the workers of the evidence queue have their data folder.
    """
    from router.evidence.finding import scripture_of

    with _desk() as desk, watching() as watch:
        scripture_of(desk).import_library(paths, watch)
        _print_holdings(desk)


@library.command("list")
def list_library() -> None:
    """Show what has been imported and trained."""
    from router.evidence.finding import scripture_of

    with _desk() as desk:
        _print_holdings(desk)
        for kind, encoder in scripture_of(desk).trained().items():
            click.echo(f"Model for {kind}: {encoder or 'lexical'}")


def _print_holdings(desk: Desk) -> None:
    from router.evidence.finding import scripture_of

    held = scripture_of(desk).holdings()
    click.echo(f"Tafsirs: {', '.join(held.tafsirs) or 'none'}")
    click.echo(f"Hadith: {held.hadiths:,}")
    click.echo(f"Passages: {held.passages or 'the built-in division'}")


@click.group()
def evidence() -> None:
    """Search earlier fatwas, the Quran and hadith: a JSON line for each row of a file.

    A row that cannot be read still gets a line, with an `error`, and the exit status is then 1.
    """


@evidence.command()
@click.argument("kind", type=click.Choice(["related", "extract", "passages"]))
@_paths
@click.option(
    "--encoder",
    help="A Hugging Face name, a folder, or none.  [default: FATWA_ENCODER if it is set, else the "
    "model's own; none without the neural extra]",
)
@click.option("--folds", default=1, type=click.IntRange(1), help="For extract: an ensemble's size.")
@click.option("--pretrain", is_flag=True, help="For extract: first train the encoder on the Quran.")
@click.option(
    "--minutes",
    default=40.0,
    show_default=True,
    type=click.FloatRange(0, min_open=True),
    help="The most that the encoder trains for.",
)
def train(
    kind: Any,
    paths: tuple[Path, ...],
    encoder: str | None,
    folds: int,
    pretrain: bool,
    minutes: float,
) -> None:
    """Fit a model on PATHS and put it in service."""
    from classifier.errors import NeuralExtraMissing
    from classifier.transformer import require_neural_extra
    from evidence.scripture import DEFAULT_ENCODERS
    from router.evidence.finding import scripture_of

    with _desk() as desk, watching() as watch:
        if encoder is None and "encoder" in desk.settings.model_fields_set:
            encoder = desk.settings.encoder
        try:
            if encoder != "none":
                require_neural_extra("Training an encoder")
        except NeuralExtraMissing:
            if encoder:
                raise
            click.echo("Without the neural extra, only the lexical model is fitted.", err=True)
            encoder = "none"
        done = scripture_of(desk).train(
            kind,
            paths,
            encoder=None if encoder == "none" else encoder or DEFAULT_ENCODERS[kind],
            folds=folds,
            pretrain=pretrain,
            minutes=minutes,
            progress=watch,
        )
    click.echo(
        f"Fitted {kind} ({done.encoder or 'lexical'}) on {done.examples:,} examples "
        f"in {done.seconds:.0f} seconds."
    )
    for name, figure in done.figures.items():
        click.echo(f"Held-out {name}: {figure:.3f}")


@evidence.command()
@click.option("--afresh", is_flag=True, help="Build it again from the database.")
def index(afresh: bool) -> None:
    """Bring this host's index of precedents up to date. Workers do so by themselves."""
    # Routing comes first.
    os.nice(10)
    with _desk() as desk:
        click.echo(f"The index holds {_index(desk, afresh):,} fatwas.")


@evidence.command()
@click.argument("source", required=False)
@click.option("--scholar", help="For SOURCE's fatwas that name none.")
@click.option("--school", help="For SOURCE's fatwas that name none.")
def sources(source: str | None, scholar: str | None, school: str | None) -> None:
    """List the corpus's sources with their scholar and school, or set those of SOURCE."""
    if source is None and (scholar, school) != (None, None):
        raise click.UsageError("Name the source.")
    with _desk() as desk, desk.transaction() as db:
        if source is not None:
            set_credit(db, source, scholar, school)
        for name in [source] if source else sorted(all_sources(db)):
            credit = source_credit(db, name)
            click.echo(f"{name}\t{credit.scholar or '-'}\t{credit.school or '-'}")


def _index(desk: Desk, afresh: bool = False) -> int:
    from router.evidence.indexing import update_index

    gc.set_threshold(200_000)
    with watching() as watch:
        return update_index(desk, lambda done: watch("Indexing the fatwas", done), afresh=afresh)


def _add_search(kind: str) -> click.Command:
    @evidence.command(kind, help=KINDS[kind].summary)
    @click.argument(
        "file", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
    )
    @click.option(
        "--encoding", default="utf-8", show_default=True, help="Such as cp1256 or utf-16."
    )
    @click.option("--quick", is_flag=True, help="Leave out the neural models.")
    def search(file: Path, encoding: str, quick: bool, site: str | None = None) -> None:
        is_sound = True
        with _desk() as desk, desk.sessions() as db:
            searcher = Searcher(
                desk, db, sources_of(db, get_site(db, site)) if site else None, quick
            )
            prepare = (lambda: _require_corpus(desk)) if kind == "precedents" else None
            for line, error in lines_for(KINDS[kind], searcher, file, encoding, prepare):
                if error:
                    click.echo(error, err=True)
                    is_sound = False
                sys.stdout.buffer.write(json.dumps(line, ensure_ascii=False).encode() + b"\n")
                sys.stdout.buffer.flush()
        sys.exit(0 if is_sound else 1)

    return search


def _require_corpus(desk: Desk) -> None:
    if not _index(desk):
        raise click.ClickException("The corpus is empty. Run: fatwa-router corpus import FILE")


_searches = {kind: _add_search(kind) for kind in KINDS}
_searches["precedents"].params.append(
    click.Option(["--site"], help="Search only this site's sources.  [default: the whole corpus]")
)
