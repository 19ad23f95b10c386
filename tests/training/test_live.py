import shutil
import threading
from contextlib import closing

import pytest

from router.desk import Desk
from router.errors import Conflict, Forbidden, NotFound
from router.oversight.alerts import open_alerts
from router.questions.classification import classify_received
from router.questions.intake import submit
from router.questions.submission import Submission
from router.settings import Settings
from router.training import insights, live
from router.training.live import live_model, load_live
from router.training.options import TrainingOptions
from router.training.retraining import retrain
from tests.support.factories import make_mufti, make_site
from tests.support.servers import wait_until
from tests.training.made_up import accuracy, add_fatwas, question


def folder_of(desk, name):
    return next((desk.settings.home / "models").glob(f"{name}-*"))


def test_questions_are_read_by_the_old_version_while_the_new_one_loads(desk, db, grow, monkeypatch):
    site = make_site(db)

    def version_that_reads(number):
        [asked] = submit(db, site, [Submission(text=question("zakat", -number))])
        db.commit()
        classify_received(desk)
        db.refresh(asked)
        return asked.model_version

    assert version_that_reads(1) == "starter"
    grow()
    may_load, load = threading.Event(), live.load_version
    monkeypatch.setattr(live, "load_version", lambda *a, **k: may_load.wait() and load(*a, **k))
    assert version_that_reads(2) == "starter"
    may_load.set()
    wait_until(lambda: live_model(desk)[0] == "v1")
    assert version_that_reads(3) == "v1"


def test_rollback_goes_one_step_for_a_double_click_and_can_be_undone(desk, db, admin, grow):
    grow()
    grow()
    assert live_model(desk)[0] == "v2"
    assert insights.roll_back(db, admin, live="v2") == "v1"
    with pytest.raises(Conflict):
        insights.roll_back(db, admin, live="v2")
    db.commit()
    wait_until(lambda: live_model(desk)[0] == "v1")
    assert insights.roll_back(db, admin) == "starter"
    with pytest.raises(Conflict):
        insights.roll_back(db, admin)
    with pytest.raises(Forbidden):
        insights.make_live(db, "v2", make_mufti(db, "zakat"))
    insights.make_live(db, "v2", admin)
    assert [(each.state, each.promoted_by) for each in insights.versions(db)] == [
        ("live", admin.name),
        ("stored", admin.name),
    ]


@pytest.mark.parametrize("harm", ["flipped bit", "missing", "another model"])
def test_a_damaged_model_leaves_the_one_before_serving_until_the_next_run(desk, db, grow, harm):
    grow()
    grow()
    folder = folder_of(desk, "v2")
    if harm == "flipped bit":
        largest = max(folder.rglob("*"), key=lambda path: path.stat().st_size)
        content = bytearray(largest.read_bytes())
        content[-1] ^= 1
        largest.write_bytes(content)
    else:
        shutil.rmtree(folder)
    if harm == "another model":
        shutil.copytree(folder_of(desk, "v1"), folder)

    assert live_model(desk)[0] == "v1"
    assert [alert.values["version"] for alert in open_alerts(db)] == ["v2"]
    assert insights.versions(db)[0].is_damaged
    assert retrain(desk, "none").status == "promoted"
    wait_until(lambda: live_model(desk)[0] == "v3")
    assert not open_alerts(db)


def test_files_that_come_back_are_used_and_the_alert_clears(desk, db, grow, monkeypatch, tmp_path):
    grow()
    folder = folder_of(desk, "v1")
    folder.rename(tmp_path / "away")
    assert live_model(desk)[0] == "starter"
    (tmp_path / "away").rename(folder)
    monkeypatch.setattr(live, "RETRY_SECONDS", 0)
    wait_until(lambda: live_model(desk)[0] == "v1")
    assert not open_alerts(db)


def test_old_versions_are_pruned(desk, db, grow):
    TrainingOptions(versions_kept=2).save(db)
    db.commit()
    for _ in range(3):
        grow()
    assert [each.state for each in insights.versions(db)] == ["live", "stored", "pruned"]
    assert len(list((desk.settings.home / "models").iterdir())) == 2
    with pytest.raises(NotFound):
        insights.make_live(db, "v1", None)


def test_hosts_share_models_through_an_fsspec_url(postgres_desk, tmp_path):
    shared = {
        "database_url": postgres_desk.settings.database_url,
        "model_store": f"memory://{tmp_path.name}/models",
    }
    with (
        closing(Desk(Settings(home=tmp_path / "trainer", **shared))) as trainer,
        closing(Desk(Settings(home=tmp_path / "worker", **shared))) as worker,
    ):
        add_fatwas(trainer, 240)
        assert retrain(trainer, "none").status == "promoted"
        assert accuracy(load_live(worker).model) > 0.9

        next((tmp_path / "worker").rglob("manifest.json")).write_text("{}")
        assert [load_live(worker).name for _ in range(2)] == ["starter", "v1"]
