import json

import pytest
from click.testing import CliRunner

from router.cli import main
from router.topics.editing import merge_topic
from tests.training.made_up import add_fatwas, fatwas

FASTING = "هل يفسد صيام رمضان بالأكل ناسيا؟"


@pytest.fixture
def desk(sqlite_desk):
    return sqlite_desk


@pytest.fixture
def run(desk):
    def run(*arguments, input=None):
        environment = {"FATWA_HOME": str(desk.settings.home)}
        return CliRunner().invoke(
            main, list(map(str, arguments)), input, environment, catch_exceptions=False
        )

    return run


@pytest.fixture
def file(tmp_path):
    def write(*rows, name="rows.jsonl"):
        lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / name

    return write


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_fresh_desk_classifies_every_row_and_keeps_its_id(run, file):
    ids = [7, "007", "فتوى/1", 7, 0, None]
    texts = [FASTING, "", "؟؟؟", "12345", None, "x" * 30_000]
    result = run(
        "classify", file(*({"id": i, "question": t} for i, t in zip(ids, texts, strict=True)))
    )
    assert result.exit_code == 0
    assert [line["id"] for line in lines(result)] == ids
    first = lines(result)[0]
    assert (first["topic"], first["branch"]) == ("fasting", "worship")
    chances = [first["confidence"], *(other["confidence"] for other in first["alternatives"])]
    assert chances == sorted(chances, reverse=True)
    assert all(line["topic"] and 0 < line["confidence"] <= 1 for line in lines(result))


def test_rows_from_standard_input_with_no_ids_are_numbered(run):
    result = run("classify", "-", input=f"السؤال\n{FASTING}\n{FASTING}\n")
    assert [(line["id"], line["topic"]) for line in lines(result)] == [
        (1, "fasting"),
        (2, "fasting"),
    ]


def test_a_broken_row_is_named_and_the_others_are_classified(run, file):
    good = {"id": "a", "question": FASTING}
    result = run("classify", file(good, "{broken", {"id": "b", "question": "a\0"}, good))
    assert result.exit_code == 1
    assert ["error" in line for line in lines(result)] == [False, True, True, False]
    assert [line["id"] for line in lines(result)] == ["a", None, "b", "a"]
    assert "line 2" in result.stderr


def test_a_file_with_no_questions_is_refused(run, file):
    result = run("classify", file("id,body", "1,words", name="rows.csv"))
    assert (result.exit_code, result.stdout) == (1, "")
    assert "question" in result.stderr


def test_a_merged_topic_is_not_given_while_the_model_still_knows_it(run, file, db):
    merge_topic(db, "fasting", "zakat", None)
    db.commit()
    assert lines(run("classify", file({"question": FASTING})))[0]["topic"] == "zakat"


def test_train_evaluate_and_roll_back(run, file, desk):
    unseen = file(*({"question": f.question, "topics": f.topics} for f in fatwas(80, 1_000_000)))
    add_fatwas(desk, 240)
    trained = run("train", "--encoder", "none")
    assert (trained.exit_code, trained.stdout[:12]) == (0, "Promoted v1:")
    [figures] = lines(run("evaluate", unseen, "--json"))
    assert (figures["version"], figures["rows"], len(figures["topics"])) == ("v1", 80, 8)
    assert figures["accuracy"] > 0.9
    assert run("model", "list").stdout.startswith("v1 is live.\nv1    live")
    assert run("model", "rollback").stdout == "starter is live.\n"
    report = run("evaluate", unseen).stdout
    assert report.startswith("starter on 80 questions")
    assert all(part in report for part in ("macro-F1", "zakat ->", "calibration error"))


def test_train_says_why_it_kept_the_live_model_and_succeeds(run, desk):
    add_fatwas(desk, 600, 5000, shuffled=True)
    result = run("train")
    assert result.exit_code == 0
    assert "look shuffled" in result.stdout


def test_train_promotes_the_fast_stage_before_it_fails_for_the_encoder(run, desk, tmp_path):
    add_fatwas(desk, 240)
    result = run("train", "--encoder", tmp_path / "absent")
    assert (result.exit_code, result.stdout[:12]) == (1, "Promoted v1:")
    assert "absent" in result.stderr
    assert "--encoder" in result.stderr


@pytest.mark.parametrize(
    ("topics", "message"), [("fastnig", "line 1, column topics: there is no topic"), ([], "No row")]
)
def test_evaluate_refuses_labels_that_it_cannot_use(run, file, topics, message):
    result = run("evaluate", file({"question": FASTING, "topics": topics}))
    assert result.exit_code == 1
    assert message in result.stderr
