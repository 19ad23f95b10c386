"""`library` and `evidence`, as an admin runs them with no server."""

import json

import pytest
from click.testing import CliRunner

from router.cli import main
from router.corpus.models import Fatwa
from router.evidence.credits import credit_of
from tests.support.evidence import write_hadith


@pytest.fixture
def run(sqlite_desk):
    def invoke(*arguments, rows=None):
        lines = rows and "".join(json.dumps(row) + "\n" for row in rows)
        environment = {"FATWA_HOME": str(sqlite_desk.settings.home)}
        return CliRunner().invoke(main, list(map(str, arguments)), lines, environment)

    return invoke


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_precedents_are_found_straight_after_an_import(run):
    asked = [{"question": "هل أزكي ذهبي؟"}, {"question": "الفتوى رقم 12"}, {"question": ""}]
    assert "corpus import" in run("evidence", "precedents", "-", rows=asked).stderr
    archive = [{"id": "a", "question": "زكاة الذهب"}, {"id": 12, "question": "صلاة الوتر"}]
    run("corpus", "import", "-", "--source", "archive", rows=archive)
    result = run("evidence", "precedents", "-", rows=asked)
    assert lines(result) == [{"results": ["a"]}, {"results": ["12"]}, {"results": []}]
    assert "holds 2 fatwas" in run("evidence", "index", "--afresh").stdout


def test_a_source_lends_its_scholar_and_school_to_fatwas_that_name_none(run, sqlite_desk):
    rows = [{"source": "book_sistani", "question": "سؤال"}, {"source": "ours", "question": "آخر"}]
    run("corpus", "import", "-", rows=rows)
    run("evidence", "sources", "ours", "--scholar", "المفتي", "--school", "مالكي")
    run("evidence", "sources", "ours", "--scholar", "")
    listed = run("evidence", "sources").stdout.splitlines()
    assert listed == ["book_sistani\tعلي السيستاني\tjafari", "ours\t-\tmaliki"]
    with sqlite_desk.sessions() as db:
        credit = credit_of(db, Fatwa(source="ours", mufti="غيره"))
    assert (credit.scholar, credit.school) == ("غيره", "maliki")
    assert "no source" in run("evidence", "sources", "theirs", "--school", "hanafi").stderr


def test_a_bad_row_gets_a_line_that_names_the_cause_and_the_rest_are_answered(run):
    rows = [{"verse": "2:999"}, {"text": "قل هو الله أحد"}, {"verse": ["2:1"]}, {"text": ""}]
    result = run("evidence", "verses", "-", rows=rows)
    assert [line["results"][:1] for line in lines(result)] == [[], ["112:1"], [], []]
    assert ["error" in line for line in lines(result)] == [True, False, True, True]
    assert (result.exit_code, "no verse '2:999'" in result.stderr) == (1, True)


def test_quotes_gives_each_verse_and_whether_it_is_exact(run):
    rows = [{"text": "﴿قل هو الله واحد الله الصمد﴾"}, {"text": "لا اقتباس هنا"}]
    quoting, plain = (line["results"] for line in lines(run("evidence", "quotes", "-", rows=rows)))
    assert [(each["reference"], each["exact"]) for each in quoting] == [
        ("112:1", False),
        ("112:2", True),
    ]
    assert plain == []


def test_a_file_of_the_wrong_kind_is_refused(run, tmp_path):
    result = run("evidence", "related", "-", rows=[{"question": "سؤال"}])
    assert (result.exit_code, "verse" in result.stderr) == (1, True)
    (notes := tmp_path / "notes.txt").write_text("nothing", encoding="utf-8")
    for command in (("library", "import"), ("evidence", "train", "passages", "--encoder", "none")):
        result = run(*command, notes)
        assert (result.exit_code, "notes.txt" in result.stderr) == (1, True)


def test_the_library_is_imported_into_the_folder_that_backups_keep(run, sqlite_desk, tmp_path):
    assert "Hadith: 0" in run("library", "list").stdout
    assert "Hadith: 2" in run("library", "import", write_hadith(tmp_path)).stdout
    assert any((sqlite_desk.settings.home / "evidence").iterdir())
