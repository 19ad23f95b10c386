import pytest
import sqlalchemy as sa

from classifier.errors import NeuralExtraMissing
from classifier.training import DEFAULT_ENCODER
from router.assignment.steering import set_topic
from router.errors import Conflict, NotFound
from router.locks import try_lock
from router.mail.models import Mail
from router.oversight.alerts import open_alerts
from router.topics.editing import add_topic, merge_topic
from router.training import insights, retraining
from router.training.live import load_live
from router.training.models import Run, Version
from router.training.retraining import retrain
from router.training.runs import TRAINER_LOCK
from router.training.store import ModelStore
from tests.support.factories import ask, make_mufti, make_site
from tests.training.made_up import TOPICS, accuracy, add_fatwas, question


def said(run):
    return " ".join(map(str, run.sentences))


def failing(error):
    def fail(*_arguments, **_options):
        raise error

    return fail


def test_the_first_model_is_judged_against_the_starter_and_registered(desk, db, grow):
    assert accuracy(load_live(desk).model) < 0.3
    assert "for starter" in said(grow())
    assert accuracy(load_live(desk).model) > 0.9
    [version] = insights.versions(db)
    assert (version.name, version.state, version.parent) == ("v1", "live", "starter")
    assert version.labelled_rows + version.held_out_rows == 240
    assert version.accuracy > version.parent_accuracy


def test_a_desk_with_no_labels_keeps_the_starter(desk, trainings):
    run = retrain(desk, DEFAULT_ENCODER)
    assert (run.status, trainings) == ("skipped", [])
    assert "nothing to learn" in said(run)


def test_unchanged_data_is_skipped_even_after_a_rollback(desk, db, grow, trainings):
    grow()
    assert retrain(desk, "none").status == "skipped"
    insights.roll_back(db, None)
    db.commit()
    assert "starter stays live" in said(retrain(desk, "none"))
    assert len(trainings) == 1
    assert retrain(desk, "none", force=True).status == "promoted"


def test_neither_model_has_trained_on_the_rows_that_judge_them(grow, trainings, monkeypatch):
    grow()
    judged, judge = [], retraining.judge
    monkeypatch.setattr(retraining, "judge", lambda *a: judged.extend(a[3].held_out) or judge(*a))
    grow()
    assert len(judged) > 40
    seen = {example.text for examples in trainings for example in examples}
    assert not seen & {row.example.text for row in judged}


@pytest.mark.parametrize("has_model", [False, True])
def test_shuffled_labels_are_not_promoted_and_no_encoder_is_tuned_on_them(
    desk, db, grow, has_model
):
    if has_model:
        grow()
    was = insights.live_version(db)
    add_fatwas(desk, 600, 5000, shuffled=True)
    run = retrain(desk, "/no/such/encoder")
    assert run.status == "kept"
    assert "look shuffled" in said(run)
    assert insights.live_version(db) == was
    assert insights.versions(db)[0].state == "rejected"


def test_an_added_topic_is_learnt_and_a_merged_one_folded_in(desk, db, grow):
    grow()
    add_topic(db, "tokens", "finance", "العملات المشفرة", "Tokens", "coins", None)
    merge_topic(db, "zakat", "fasting", None)
    db.commit()
    add_fatwas(desk, 30, 7000, topics=["tokens"])
    assert retrain(desk, "none").status == "promoted"
    model = load_live(desk).model
    assert accuracy(model, ["tokens"]) > 0.9
    assert model.classify([question("zakat", -1)])[0].topic == "fasting"


def test_corrections_are_learnt_and_their_words_are_in_no_file_or_registry_row(sqlite_desk):
    desk = sqlite_desk
    with desk.sessions() as db:
        site, mufti = make_site(db), make_mufti(db, "mosques", capacity=100)
        for number in range(64):
            topic = TOPICS[number % 2]
            asked = ask(db, site, "mosques", f"{question(topic, number)} zqxjprivate")
            set_topic(db, asked, topic, mufti)
        db.commit()
        assert retrain(desk, "none").status == "promoted"
        rows = [db.execute(sa.select(table.__table__)).all() for table in (Run, Version)]
    assert accuracy(load_live(desk).model, TOPICS[:2]) > 0.9
    files = [path for path in (desk.settings.home / "models").rglob("*") if path.is_file()]
    assert files
    for content in (
        str([list(map(tuple, each)) for each in rows]).encode(),
        *(f.read_bytes() for f in files),
    ):
        assert b"zqxj" not in content


def test_only_one_run_goes_at_a_time(desk):
    with try_lock(desk, TRAINER_LOCK), pytest.raises(Conflict, match="under way"):
        retrain(desk, "none")


def test_a_failure_is_mailed_once_quotes_nothing_and_clears(
    desk, db, admin, grow, monkeypatch, caplog
):
    add_fatwas(desk, 240)
    with monkeypatch.context() as patch:
        patch.setattr(retraining, "train_fast", failing(ValueError("private words")))
        runs = [retrain(desk, "none") for _ in range(2)]
    assert [said(run) for run in runs] == ["Training failed: ValueError"] * 2
    assert "private words" not in caplog.text
    assert [mail.user_id for mail in db.scalars(sa.select(Mail))] == [admin.id]
    assert len(open_alerts(db)) == 1
    grow()
    assert not open_alerts(db)


def test_a_full_disk_leaves_the_live_model_and_the_run_is_tried_again(desk, db, grow, monkeypatch):
    grow()
    add_fatwas(desk, 240, 240)
    with monkeypatch.context() as patch:
        patch.setattr(ModelStore, "put", failing(OSError(28, "No space left on device")))
        assert "No space left" in said(retrain(desk, "none"))
    assert load_live(desk).name == "v1"
    with pytest.raises(NotFound), desk.transaction() as own:
        insights.make_live(own, "v2", None)
    assert retrain(desk, "none").status == "promoted"


def test_a_rollback_during_a_run_is_not_overruled(desk, db, grow):
    grow()
    add_fatwas(desk, 240, 240)

    def roll_back(step, _done):
        if step.startswith("Judging"):
            insights.roll_back(db, None)
            db.commit()

    assert "changed during the run" in said(retrain(desk, "none", watch=roll_back))
    assert insights.live_version(db) == "starter"


def test_an_encoder_that_is_not_there_fails_after_the_fast_stage_is_promoted(
    desk, db, trainings, tmp_path
):
    add_fatwas(desk, 240)
    for _ in range(2):
        run = retrain(desk, str(tmp_path))
        assert run.status == "failed"
        assert str(tmp_path) in said(run)
        assert "--encoder" in said(run)
    assert [version.state for version in insights.versions(db)] == ["live"]
    assert len(trainings) == 1


def test_a_desk_without_the_neural_extra_trains_unattended_with_no_alert(
    desk, db, admin, monkeypatch
):
    monkeypatch.setattr(retraining, "require_neural_extra", failing(NeuralExtraMissing("It")))
    add_fatwas(desk, 240)
    for expected in ("promoted", "skipped"):
        run_id = insights.request_run(db, admin)
        db.commit()
        assert retrain(desk, DEFAULT_ENCODER, run_id=run_id).status == expected
    assert not open_alerts(db)
    assert insights.versions(db)[0].promoted_by == admin.name
