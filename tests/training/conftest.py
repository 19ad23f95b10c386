"""Real training, made quick: a tenth of the starter material, and no model trained twice."""

from dataclasses import replace
from functools import cache

import pytest

from classifier.starter import load_starter
from classifier.starter.material import starter_material
from classifier.training import train_fast
from router.training import live, retraining
from tests.support.factories import make_user
from tests.training.made_up import add_fatwas

_train_once = cache(lambda examples, taxonomy, _merged: train_fast(examples, taxonomy))


@cache
def thin_material(taxonomy):
    whole = starter_material(taxonomy)
    return replace(whole, terms=whole.terms[::10], questions=whole.questions[::10])


@pytest.fixture(scope="session")
def starter_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starter")
    load_starter(folder)
    return folder


@pytest.fixture(autouse=True)
def trainings(monkeypatch, starter_folder):
    """The examples of each fast stage that the test has trained."""
    calls = []

    def train(examples, taxonomy):
        calls.append(examples)
        return _train_once(tuple(examples), taxonomy, tuple(taxonomy.merged.items()))

    load = live._starter
    monkeypatch.setattr("classifier.training.starter_material", thin_material)
    monkeypatch.setattr(retraining, "train_fast", train)
    monkeypatch.setattr(live, "_starter", lambda _folder: load(starter_folder))
    return calls


@pytest.fixture
def admin(db):
    return make_user(db, "admin")


@pytest.fixture
def grow(desk):
    """Each call adds labelled fatwas and trains, which promotes the next version."""
    added = 0

    def grow():
        nonlocal added
        add_fatwas(desk, 240, added)
        added += 240
        run = retraining.retrain(desk, "none")
        assert run.status == "promoted", run.sentences
        return run

    return grow
