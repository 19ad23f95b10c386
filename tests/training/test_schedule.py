import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa
import time_machine

from router.errors import Conflict, Forbidden
from router.locks import try_lock
from router.oversight.alerts import open_alerts
from router.training import insights, runs, schedule
from router.training.live import load_live
from router.training.models import Run
from router.training.options import TrainingOptions
from router.training.retraining import retrain
from router.training.schedule import request_nightly_run, run_apart, start_due_run
from router.working_hours import WorkingHours
from tests.support.factories import make_mufti, make_user
from tests.support.running import Installation
from tests.support.servers import wait_until
from tests.training.made_up import add_fatwas


def at(text):
    return time_machine.travel(datetime.fromisoformat(text).replace(tzinfo=UTC), tick=False)


def nights(desk, *moments):
    """The nights that have had a run, once the job has ticked at these times in UTC."""
    for moment in moments:
        with at(moment), desk.transaction() as db:
            request_nightly_run(db)
            for run in runs.runs_with(db, "requested"):
                runs.end(db, run.id, "skipped")
    with desk.sessions() as db:
        return [str(run.night) for run in reversed(insights.recent_runs(db))]


def test_a_run_is_requested_once_a_night_at_the_local_hour(desk):
    # Two in the morning in Riyadh is 23:00 UTC on the day before.
    assert nights(desk, "2027-03-01 22:59") == []
    assert nights(desk, "2027-03-01 23:00", "2027-03-01 23:01") == ["2027-03-02"]
    assert nights(desk, "2027-03-03 01:00") == ["2027-03-02", "2027-03-03"]


def test_a_missed_night_is_not_made_up_in_the_working_day(desk, db):
    assert nights(desk, "2027-03-02 09:00") == []
    with at("2027-03-02 09:00"):
        assert insights.next_run_at(db) == datetime(2027, 3, 2, 23, tzinfo=UTC)


@pytest.mark.parametrize("day", ["2027-03-28", "2027-10-31"])
def test_the_night_that_the_clocks_change_has_one_run(desk, day):
    with desk.transaction() as db:
        WorkingHours(time_zone="Europe/Berlin").save(db)
    assert nights(desk, *(f"{day} 0{hour}:30" for hour in range(4))) == [day]


def test_nightly_runs_can_be_switched_off(desk, db, admin):
    insights.save_options(db, TrainingOptions(nightly=False), admin)
    db.commit()
    assert nights(desk, "2027-03-01 23:00") == []
    assert insights.next_run_at(db) is None


def test_workers_that_race_request_one_run(desk, db):
    def tick(_):
        with desk.transaction() as own:
            request_nightly_run(own)

    with at("2027-03-01 23:00"), ThreadPoolExecutor(4) as workers:
        list(workers.map(tick, range(4)))
    assert len(insights.recent_runs(db)) == 1


def test_only_an_admin_requests_a_run_and_only_one(db, admin):
    with pytest.raises(Forbidden):
        insights.request_run(db, make_mufti(db, "zakat"))
    insights.request_run(db, admin)
    with pytest.raises(Conflict):
        insights.request_run(db, admin)


def test_a_run_that_is_delivered_twice_is_carried_out_once(desk, db, admin):
    run_id = insights.request_run(db, admin)
    db.commit()
    assert start_due_run(desk) is False
    run_apart(desk, run_id, timedelta(hours=1))
    schedule._watchers[desk].join()
    db.expire_all()
    [run] = insights.recent_runs(db)
    assert (run.status, len(run.sentences)) == ("skipped", 1)
    with pytest.raises(Conflict):
        retrain(desk, "none", run_id=run_id)


def test_a_run_whose_host_died_is_reported_but_a_living_one_is_left_alone(desk, db, admin):
    TrainingOptions(nightly=False).save(db)
    run = runs.begin(db, None)
    db.commit()
    with try_lock(desk, runs.TRAINER_LOCK):
        start_due_run(desk)
    assert not open_alerts(db)
    start_due_run(desk)
    db.refresh(run)
    assert run.status == "failed"
    assert "stopped before it finished" in open_alerts(db)[0].template


def test_a_run_that_hangs_is_stopped_and_reported(desk, db, admin):
    run_id = insights.request_run(db, admin)
    db.commit()
    run_apart(desk, run_id, limit=timedelta())
    assert open_alerts(db)[0].values == {"status": -signal.SIGKILL}


def test_a_killed_run_leaves_the_live_model_and_frees_the_next(desk, db, admin, grow, caplog):
    caplog.set_level("INFO")
    grow()
    add_fatwas(desk, 240, 240)
    run_id = insights.request_run(db, admin)
    db.commit()
    with ThreadPoolExecutor(1) as worker:
        ended = worker.submit(run_apart, desk, run_id, timedelta(hours=1))
        wait_until(lambda: db.scalar(sa.select(Run.id).where(Run.step.startswith("Training"))))
        os.kill(int(re.search(r"is process (\d+)", caplog.text)[1]), signal.SIGKILL)
        ended.result()
    assert (load_live(desk).name, len(open_alerts(db))) == ("v1", 1)
    assert retrain(desk, "none").status == "promoted"


def test_a_celery_worker_of_the_training_queue_takes_a_requested_run(postgres_desk, redis):
    with postgres_desk.sessions() as db:
        run_id = insights.request_run(db, make_user(db, "admin"))
        db.commit()
        url = postgres_desk.settings.database_url.get_secret_value()
        with closing(Installation(postgres_desk.settings.home, url, redis.url)) as installation:
            installation.start("worker", "--queues", "training", "--concurrency", 1)
            wait_until(lambda: db.get(Run, run_id, populate_existing=True).finished_at)
        assert db.get(Run, run_id).status == "skipped"
