"""`simulate`, on files and on the desk's own history."""

import json
from datetime import timedelta

import pytest
from click.testing import CliRunner

from classifier.model import Prediction
from router import clock
from router.cli import main
from router.simulation import commands, samples
from tests.support.factories import ask, make_mufti, make_site

QUESTIONS = "السؤال,topics\nما حكم صيام المسافر؟,fasting\nما حكم البيع بالتقسيط؟,sales\n"
ROSTER = "email,specialities\na@example.org,fasting\nb@example.org,finance\n"


class TwoTopics:
    """Stands in for the live model, which takes seconds to build."""

    def classify(self, texts):
        topics = ["fasting" if "صيام" in text else "sales" for text in texts]
        return [Prediction(topic, "", 0.9, {topic: 0.9}, "ar", True) for topic in topics]

    def deciding_words(self, text, topic):
        return []


@pytest.fixture
def simulate(desk, tmp_path, monkeypatch):
    monkeypatch.setattr(commands, "live_model", lambda desk: ("test", TwoTopics()))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "questions.csv").write_text(QUESTIONS, encoding="utf-8")
    (tmp_path / "roster.csv").write_text(ROSTER, encoding="utf-8")
    runner = CliRunner(env=desk.settings.environment())
    return lambda arguments: runner.invoke(main, f"simulate --days 5 {arguments}")


def test_the_report_names_the_topic_that_is_short(simulate):
    report = simulate("questions.csv --roster roster.csv --surge fasting=3").stdout
    figures, gaps = report.split("short of specialists")
    assert "Round robin" in figures and "more than the desk can answer" in figures
    assert "fasting" in gaps and "sales" not in gaps


def test_the_desk_s_own_history_keeps_its_volume_and_its_askers_requests(
    db, simulate, time_machine
):
    site = make_site(db)
    make_mufti(db, "fasting")
    for number in range(40):
        ask(db, site, text="ما حكم صيام المسافر؟", woman_scholar=number < 10, routed=False)
    time_machine.move_to(clock.now() + timedelta(days=10))
    result = json.loads(simulate("--json").stdout)
    assert result["ordinary_per_day"] == pytest.approx(4, rel=0.01)
    assert (result["stranded_share"], result["labelled_share"]) == (0.25, 0)


@pytest.mark.parametrize("desk", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("questions.csv", "no mufti"),
        ("--roster roster.csv", "no questions yet"),
        ("roster.csv --roster roster.csv", "question"),
        ("questions.csv --surge ramadan=5", "fasting=5"),
        ("questions.csv --surge fasting=many", "many"),
        ("questions.csv --per-day nan", "not a number"),
        ("questions.csv --per-day 5 --utilisation 1", "not both"),
        ("questions.csv --roster roster.csv --per-day 1000000", "fewer days"),
        ("questions.csv --roster roster.csv --muftis 1", "already has 2"),
    ],
)
def test_bad_input_is_refused_with_its_cause(simulate, arguments, cause):
    refused = simulate(arguments)
    assert refused.exit_code and cause in refused.stderr


@pytest.mark.parametrize("desk", ["sqlite"], indirect=True)
def test_a_large_file_is_sampled_throughout(simulate, tmp_path, monkeypatch):
    monkeypatch.setattr(samples, "MAX_SAMPLES", 100)
    rows = "صيام,\n" * 1000 + "صيام,fasting\n" * 1000
    (tmp_path / "large.csv").write_text("question,topics\n" + rows, encoding="utf-8")
    result = json.loads(simulate("large.csv --roster roster.csv --json").stdout)
    assert result["labelled_share"] == pytest.approx(0.5, abs=0.15)
