"""`doctor`: checks the installation, and says how to mend what is wrong."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from importlib.util import find_spec
from typing import Literal, NamedTuple

import click
import sqlalchemy as sa

from router import clock
from router.accounts.models import Role
from router.accounts.people import people_with
from router.assignment.candidates import load_candidates
from router.cli.context import plain_errors, read_settings
from router.desk import Desk
from router.errors import DeskError
from router.jobs.catalogue import JOBS
from router.jobs.running import heartbeats, is_late
from router.schema import ensure_current
from router.sites.sites import all_sites

LEAST_FREE_BYTES = 1 << 30


class Finding(NamedTuple):
    level: Literal["ok", "note", "FAULT"]
    text: str


Check = Callable[[Desk], Iterator[Finding]]


@click.command()
def doctor() -> None:
    """Check the settings, servers, schema, workers and model. A fault makes the exit status 1."""
    with plain_errors(), closing(Desk(read_settings())) as desk:
        database = list(_database(desk))
        checks: list[Check] = [_folder, _settings, _broker]
        if all(finding.level != "FAULT" for finding in database):
            checks += [_workers, _model, _people]
        findings = database + [finding for check in checks for finding in check(desk)]
    for level, text in findings:
        click.echo(f"{level:5} {text}")
    if any(finding.level == "FAULT" for finding in findings):
        raise SystemExit(1)


def _database(desk: Desk) -> Iterator[Finding]:
    try:
        ensure_current(desk.engine)
    except sa.exc.DBAPIError as error:
        cause = str(error.orig).splitlines()[0]
        mend = "Start it, check FATWA_DATABASE_URL, or restore a backup."
        yield Finding("FAULT", f"The database cannot be used: {cause}. {mend}")
    except DeskError as error:
        yield Finding("FAULT", str(error))
    else:
        yield Finding("ok", f"The database ({desk.engine.dialect.name}) is of this release.")


def _folder(desk: Desk) -> Iterator[Finding]:
    home = desk.settings.home
    free = shutil.disk_usage(home).free
    if free < LEAST_FREE_BYTES:
        yield Finding("FAULT", f"{home} has {free >> 20} MiB free. Make room, or move FATWA_HOME.")
    else:
        yield Finding("ok", f"The data folder {home} has {free >> 30} GiB free.")
    if home.stat().st_mode & 0o007:
        yield Finding("note", f"Other users of this machine can enter it: run `chmod 700 {home}`.")


def _settings(desk: Desk) -> Iterator[Finding]:
    settings = desk.settings
    if not settings.is_https:
        yield Finding(
            "note",
            "Before anyone signs in over a network, put a TLS proxy in front and set "
            "FATWA_BASE_URL to its https address.",
        )
    elif not settings.trusted_proxies:
        yield Finding(
            "FAULT",
            "Every visitor has the proxy's address, so one can use up the rate limits of all."
            " Set FATWA_TRUSTED_PROXIES=1.",
        )
    if not settings.smtp_url:
        yield Finding(
            "note",
            "Alerts, even of distress, show only on the dashboard. Set FATWA_SMTP_URL and "
            "FATWA_MAIL_FROM to mail them.",
        )


def _broker(desk: Desk) -> Iterator[Finding]:
    if desk.settings.broker_url is None:
        return
    import redis

    try:
        url = desk.settings.broker_url.get_secret_value()
        with redis.Redis.from_url(url, socket_connect_timeout=3, socket_timeout=3) as client:
            policy = client.info("memory").get("maxmemory_policy")
    except (redis.RedisError, ValueError) as error:
        yield Finding(
            "FAULT", f"Redis cannot be used: {error} Start it, or check FATWA_BROKER_URL."
        )
        return
    if policy == "noeviction":
        yield Finding("ok", "Redis answers.")
    else:
        yield Finding("FAULT", f"Redis evicts keys ({policy}). Set `maxmemory-policy noeviction`.")


def _workers(desk: Desk) -> Iterator[Finding]:
    with desk.sessions() as db:
        beats, now = heartbeats(db), clock.now()
    idle = sorted(
        {JOBS[name].queue for name, beat in beats.items() if not beat or is_late(beat, now)}
    )
    if not idle:
        yield Finding("ok", "Every job has run lately.")
    else:
        start = (
            f"`scheduler` and `worker --queues {','.join(idle)}`"
            if desk.settings.broker_url
            else "`serve`"
        )
        yield Finding(
            "FAULT", f"Nothing has lately run the jobs of {', '.join(idle)}. Start {start}."
        )
    for name, beat in beats.items():
        if beat and beat.failure:
            yield Finding(
                "FAULT", f"The job {name} failed with {beat.failure}. See the log on {beat.host}."
            )


def _model(desk: Desk) -> Iterator[Finding]:
    from router.training.live import load_live

    loaded = load_live(desk)
    if loaded.version_id != loaded.wanted_id:
        yield Finding(
            "FAULT",
            f"The live model cannot be loaded here, so {loaded.name} routes. Give every host "
            "the same FATWA_MODEL_STORE, or run `model rollback`.",
        )
    elif loaded.version_id is None:
        yield Finding(
            "note", "The starter model routes. `corpus import` and `train` make a better one."
        )
    else:
        yield Finding("ok", f"The model {loaded.name} loads.")
    if desk.settings.encoder != "none" and find_spec("torch") is None:
        yield Finding(
            "note",
            "Only the fast stage can run here. For the transformer, install the `neural` extra.",
        )


def _people(desk: Desk) -> Iterator[Finding]:
    with desk.sessions() as db:
        needed = {
            "admin: run `user add EMAIL --role admin`": people_with(db, Role.ADMIN),
            "mufti: run `mufti import FILE`": load_candidates(db, clock.now()),
            "site: run `site add NAME`": all_sites(db),
        }
    yield from (
        Finding("note", f"There is no {what}.") for what, found in needed.items() if not found
    )
