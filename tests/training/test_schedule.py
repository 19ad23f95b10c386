import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from router.errors import Conflict, Forbidden
from router.locks import try_lock
from router.oversight.alerts import open_alerts
from router.training import insights, runs, schedule
from router.training.options import TrainingOptions
from router.training.retraining import retrain
from router.training.schedule import request_nightly_run, run_apart, start_due_run
from router.working_hours import WorkingHours
from tests.support.factories import make_mufti
from tests.support.servers import wait_until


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


@pytest.mark.parametrize("how", ["killed", "overdue"])
def test_a_training_process_that_dies_or_hangs_is_reported(sqlite_desk, caplog, how):
    caplog.set_level("INFO")
    with sqlite_desk.transaction() as db, at("2027-03-01 23:00"):
        request_nightly_run(db)
    with ThreadPoolExecutor(1) as worker:
        ended = worker.submit(run_apart, sqlite_desk, 1, timedelta(hours=how == "killed"))
        if how == "killed":
            child = wait_until(lambda: re.search(r"is process (\d+)", caplog.text))
            os.kill(int(child[1]), signal.SIGKILL)
        ended.result()
    with sqlite_desk.sessions() as db:
        assert insights.recent_runs(db)[0].status == "failed"
        assert open_alerts(db)[0].values == {"status": -signal.SIGKILL}
