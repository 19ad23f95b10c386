"""`webhook`: adds a site's webhooks, tests them, and reads and replays their log."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

import click
from sqlalchemy.orm import Session

from router.cli.context import open_desk
from router.sites.sites import get_site
from router.webhooks import log, webhooks
from router.webhooks.addresses import network
from router.webhooks.models import Attempt, Delivery, DeliveryState, Webhook

# Long enough for a dead courier's lease to lapse and for one attempt.
TEST_SECONDS = 90


@click.group()
def webhook() -> None:
    """Tell sites what becomes of their questions."""


def _of_one_webhook(command: Callable[..., None]) -> Callable[..., None]:
    return click.argument("site")(click.argument("webhook_id", metavar="ID", type=int)(command))


@contextmanager
def _opened(site: str, webhook_id: int) -> Iterator[tuple[Session, Webhook]]:
    with open_desk() as desk, desk.transaction() as db:
        yield db, webhooks.get_webhook(db, get_site(db, site), webhook_id)


@webhook.command()
@click.argument("site")
@click.argument("url")
def add(site: str, url: str) -> None:
    """Add a webhook and print its signing secret."""
    with open_desk() as desk, desk.transaction() as db:
        added = webhooks.add_webhook(db, get_site(db, site), url)
    click.echo(f"Added webhook {added.id}. Give this secret to its receiver.", err=True)
    click.echo(added.secret)


@webhook.command("list")
@click.argument("site")
def list_(site: str) -> None:
    """Print a site's webhooks, one JSON line each."""
    with open_desk() as desk, desk.transaction() as db:
        for each in webhooks.webhooks_of(db, get_site(db, site)):
            counts = {state.value: n for state, n in log.delivery_counts(db, each).items()}
            _print(
                id=each.id, url=each.url, failing_since=each.failing_since, gone=each.gone, **counts
            )


@webhook.command()
@_of_one_webhook
def remove(site: str, webhook_id: int) -> None:
    """Stop sending to a webhook."""
    with _opened(site, webhook_id) as (db, found):
        webhooks.remove_webhook(db, found)
    click.echo(f"Removed webhook {webhook_id}.")


@webhook.command()
@_of_one_webhook
@click.option("--revoke-old", is_flag=True, help="Stop signing with the old secret at once.")
def rotate(site: str, webhook_id: int, revoke_old: bool) -> None:
    """Print a new secret. The old one signs beside it for a day."""
    with _opened(site, webhook_id) as (db, found):
        secret = webhooks.rotate_secret(db, found, revoke_old=revoke_old)
    click.echo(secret)


@webhook.command()
@_of_one_webhook
def test(site: str, webhook_id: int) -> None:
    """Send a test message now, and print how it went."""
    from router.webhooks.couriers import start_couriers

    with open_desk() as desk, desk.sessions() as db:
        sent = log.send_test(db, webhooks.get_webhook(db, get_site(db, site), webhook_id))
        db.commit()
        give_up_at = time.monotonic() + TEST_SECONDS
        # A running desk may claim it first; either way the result is in the log.
        while sent.state is DeliveryState.PENDING and time.monotonic() < give_up_at:
            for courier in start_couriers(desk, only=webhook_id):
                courier.join()
            time.sleep(0.05)
            db.refresh(sent)
        _print_delivery(sent)
    if sent.state is not DeliveryState.DELIVERED:
        raise click.ClickException("The test was not delivered.")


@webhook.command("log")
@_of_one_webhook
@click.option("--state", type=click.Choice(DeliveryState, case_sensitive=False))
@click.option("--limit", default=50, show_default=True, type=click.IntRange(1, 10_000))
def log_(site: str, webhook_id: int, state: DeliveryState | None, limit: int) -> None:
    """Print the latest deliveries with their attempts, one JSON line each."""
    with _opened(site, webhook_id) as (db, found):
        for delivery in log.deliveries(db, found, state=state, limit=limit):
            _print_delivery(delivery)


@webhook.command()
@_of_one_webhook
@click.argument("delivery", type=int, required=False)
def replay(site: str, webhook_id: int, delivery: int | None) -> None:
    """Send one delivery again or, with none named, all that have not arrived."""
    with _opened(site, webhook_id) as (db, found):
        if delivery is None:
            count = log.replay_undelivered(db, found)
        else:
            log.replay(db, found, delivery)
            count = 1
    click.echo(f"Deliveries queued again: {count}.")


@webhook.command()
@click.argument("networks", nargs=-1)
@click.option("--remove", is_flag=True, help="Refuse them again.")
def allow(networks: tuple[str, ...], remove: bool) -> None:
    """Allow private addresses or networks, such as 10.1.0.0/16, and print all that are allowed."""
    named = [str(network(text)) for text in networks]
    with open_desk() as desk, desk.transaction() as db:
        if named:
            others = [each for each in webhooks.allowed_networks(db) if each not in named]
            webhooks.set_allowed_networks(db, others if remove else others + named)
        allowed = webhooks.allowed_networks(db)
    for each in allowed:
        click.echo(each)


def _print_delivery(delivery: Delivery) -> None:
    def attempt(each: Attempt) -> dict[str, object]:
        error = log.FAILURE_MESSAGES[each.failure] if each.failure else None
        return {"at": each.at, "ms": each.milliseconds, "status": each.status_code, "error": error}

    _print(
        id=delivery.id,
        message_id=delivery.message_id,
        type=delivery.type,
        question=delivery.event.question.public_id if delivery.event else None,
        state=delivery.state,
        next_attempt_at=delivery.next_attempt_at,
        attempts=[attempt(each) for each in delivery.attempts],
    )


def _print(**fields: object) -> None:
    click.echo(json.dumps(fields, ensure_ascii=False, default=datetime.isoformat))
