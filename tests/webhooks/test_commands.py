"""The `webhook` command, and delivery by a real Celery worker."""

import json
from contextlib import closing

import standardwebhooks
from click.testing import CliRunner

from router.cli import main
from router.sites.sites import add_site
from router.webhooks.log import send_test
from router.webhooks.webhooks import add_webhook, set_allowed_networks
from tests.support.running import Installation
from tests.support.servers import wait_until


def test_a_webhook_is_added_tested_replayed_and_removed(sqlite_desk, receiver):
    def run(*arguments):
        return CliRunner(env=sqlite_desk.settings.environment()).invoke(main, arguments)

    run("site", "add", "a")
    assert "private address" in run("webhook", "add", "a", receiver.url).stderr
    assert run("webhook", "allow", "127.0.0.1").stdout == "127.0.0.1/32\n"
    run("webhook", "add", "a", receiver.url)
    secret = run("webhook", "rotate", "a", "1").stdout.strip()
    assert json.loads(run("webhook", "test", "a", "1").stdout)["state"] == "delivered"
    standardwebhooks.Webhook(secret).verify(receiver.requests[0].body, receiver.requests[0].headers)

    receiver.status = 500
    assert run("webhook", "test", "a", "1").exit_code == 1
    failed = json.loads(run("webhook", "log", "a", "1", "--state", "failed").stdout)
    assert failed["attempts"][0]["status"] == 500
    run("webhook", "replay", "a", "1", str(failed["id"]))
    assert json.loads(run("webhook", "list", "a").stdout)["pending"] == 1

    run("webhook", "remove", "a", "1")
    assert "no such webhook" in run("webhook", "log", "a", "1").stderr
    assert run("webhook", "allow", "--remove", "127.0.0.1").stdout == ""


def test_a_courier_outlives_the_celery_task_that_started_it(postgres_desk, redis, receiver):
    with postgres_desk.transaction() as db:
        set_allowed_networks(db, ["127.0.0.1"])
        test = send_test(db, add_webhook(db, add_site(db, "a"), receiver.url))
    settings = postgres_desk.settings
    service = Installation(settings.home, settings.database_url.get_secret_value(), redis.url)
    with closing(service), postgres_desk.sessions() as db:
        service.start("worker", "--queues", "delivery", "--concurrency", 1)
        db.add(test)
        wait_until(lambda: db.refresh(test) or test.state == "delivered", "the delivery")
    assert receiver.types == ["webhook.test"]
