"""The `fatwa-router` command. Each subcommand is imported only when it is run."""

import pkgutil
from typing import Any

import click

from router.errors import DeskError

# name: (where the command is, its line in --help)
COMMANDS = {
    "demo": ("router.demo.commands:demo", "Run a throwaway desk with sample people and questions."),
    "serve": ("router.web.commands:serve", "Serve the API and the dashboard."),
    "worker": ("router.jobs.commands:worker", "Run a Celery worker."),
    "scheduler": ("router.jobs.commands:scheduler", "Run Celery beat."),
    "jobs": ("router.jobs.commands:jobs", ""),
    "uploads": ("router.uploads.commands:uploads", ""),
    "db": ("router.operations.commands:db", "Upgrade the database, or move it to Postgres."),
    "doctor": ("router.operations.doctor:doctor", "Check the installation and say how to mend it."),
    "backup": ("router.operations.commands:backup", "Write the whole desk to one file."),
    "restore": ("router.operations.commands:restore", "Fill an empty desk from a backup."),
    "site": ("router.sites.commands:site", "Add the sites that send questions."),
    "user": ("router.accounts.commands:user", "Add people and set their passwords."),
    "mufti": ("router.assignment.commands:mufti", "Import and list the roster."),
    "webhook": ("router.webhooks.commands:webhook", "Add, test and replay sites' webhooks."),
    "simulate": ("router.simulation.commands:simulate", "Replay questions to find staffing gaps."),
    "corpus": ("router.corpus.commands:corpus", "Import, export and label archived fatwas."),
    "train": ("router.training.commands:train", "Train a model, and promote it if it is no worse."),
    "classify": ("router.training.predicting:classify", "Give each question of a file its topic."),
    "evaluate": ("router.training.predicting:evaluate", "Measure the live model on a file."),
    "model": ("router.training.commands:model", "List the trained models, and roll back."),
    "library": ("router.evidence.commands:library", "Import tafsir and hadith."),
    "evidence": ("router.evidence.commands:evidence", "Search fatwas, the Quran and hadith."),
    "crawl": ("router.crawls.commands:crawl", "Collect published fatwas from web sites."),
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name, (_, summary) in COMMANDS.items() if summary]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return pkgutil.resolve_name(COMMANDS[cmd_name][0]) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, COMMANDS[name][1]) for name in self.list_commands(ctx)])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except DeskError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_LazyGroup)
@click.version_option(package_name="fatwa-router")
def main() -> None:
    """Route the questions that fatwa sites receive to specialist muftis."""
