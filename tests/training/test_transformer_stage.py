"""Runs with both stages, on a tiny encoder that starts from random weights."""

import subprocess
import sys

import pytest

from classifier import transformer
from router.oversight.alerts import open_alerts
from router.training import insights, retraining
from router.training.live import live_fast_model, load_live
from router.training.retraining import retrain
from tests.support.encoders import tiny_encoder
from tests.training.conftest import thin_material
from tests.training.made_up import accuracy, add_fatwas

WEB_PROCESS = """
import sys
from router.desk import Desk
from router.settings import Settings
from router.training.live import live_fast_model

version, model = live_fast_model(Desk(Settings()))
model.classify(["سؤال"])
print(version, model.encoder, "torch" in sys.modules)
"""


@pytest.fixture
def desk(sqlite_desk):
    return sqlite_desk


def test_two_nights_with_a_transformer(desk, db, tmp_path, monkeypatch):
    encoder = tiny_encoder(tmp_path / "encoder", ["word"])
    monkeypatch.setattr("classifier.neural.joining.starter_material", thin_material)
    calls, add = [], retraining.add_transformer
    monkeypatch.setattr(
        retraining, "add_transformer", lambda *a, **k: calls.append(k) or add(*a, **k)
    )

    def night():
        return retrain(desk, encoder, time_budget_minutes=0.01).status

    add_fatwas(desk, 240)
    assert [night(), night()] == ["promoted", "skipped"]
    add_fatwas(desk, 240, 240)
    assert night() == "promoted"

    # The first night's fast stage served meanwhile; the second's did not displace the cascade.
    assert [each.encoder for each in insights.versions(db)] == [encoder, encoder, None]
    assert calls[0]["previous"] is None
    assert (calls[1]["previous"].encoder, calls[1]["time_budget_seconds"]) == (encoder, 0.6)
    assert load_live(desk).model.encoder == encoder
    assert accuracy(live_fast_model(desk)[1]) > 0.9

    web = subprocess.run(
        [sys.executable, "-c", WEB_PROCESS], env=desk.child_environment(), capture_output=True
    )
    assert web.stdout == b"v3 None False\n", web.stderr

    # A host without the neural extra serves the same version's fast stage.
    monkeypatch.setattr(transformer, "find_spec", lambda _name: None)
    served = load_live(desk)
    assert (served.name, served.model.encoder, open_alerts(db)) == ("v3", None, [])
