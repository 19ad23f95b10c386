"""`corpus import`, `export`, `stats`, `map` and `search`, as an admin runs them."""

import gzip
import io
import json

import pytest
from click.testing import CliRunner

from router.cli import main
from router.corpus import importing
from router.corpus.counts import corpus_counts
from router.corpus.store import remove_fatwa

ARCHIVE = [
    {
        "id": "007",
        "source": "office",
        "title": "=السواك",
        "question": "ما حكم السواك؟\nوهل يستحب للصائم؟",
        "answer": 'سنة, لحديث "لولا أن أشق".\n\nوالله أعلم.',
        "categories": [["الطهارة", "الوضوء; والسواك"], ["الصيام"]],
        "url": "https://example.org/7",
        "mufti": "المفتي",
        "madhhab": "shafii",
        "date": "19 جمادى الأولى 1441",
    },
    {"id": 8, "source": "office", "question": "- Is zakat due?", "topics": ["zakat", "sales"]},
    {"question": "سؤال بلا رقم", "categories": [["ركن السائل"]]},
]


@pytest.fixture
def corpus(sqlite_desk, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "archive.json").write_text(json.dumps(ARCHIVE))

    def run(*arguments, status=0, home=sqlite_desk.settings.home, stdin=None):
        options = {"env": {"FATWA_HOME": str(home)}, "input": stdin, "catch_exceptions": False}
        result = CliRunner().invoke(main, ["corpus", *arguments], **options)
        assert result.exit_code == status, result.output
        return result

    return run


def exported(corpus, **options):
    return [json.loads(line) for line in corpus("export", **options).stdout_bytes.splitlines()]


@pytest.mark.parametrize("ending", ["jsonl", "json", "csv.gz", "tsv", "xlsx"])
def test_an_export_round_trips(corpus, tmp_path, ending):
    corpus("import", "archive.json")
    first = exported(corpus)
    assert first[0].items() >= ARCHIVE[0].items()
    assert [row["topics_from"] for row in first] == ["mapped", "given", None]
    corpus("export", f"copy.{ending}")
    assert "0 added, 3 unchanged" in corpus("import", f"copy.{ending}").stdout
    corpus("import", f"copy.{ending}", home=tmp_path / "second")
    assert exported(corpus, home=tmp_path / "second") == first


def test_an_office_s_own_spreadsheet_is_read_and_labelled(corpus, tmp_path):
    sheet = (
        "أرشيف الفتاوى\n\nرقم الفتوى;السؤال;الجواب;التصنيف;topic;اللغة\n"
        "1;سؤال;جواب;العبادات > الصلاة > الوتر;;العربية\n2;آخر;;;الزكاة والصدقة;\n"
        "3;ثالث;;[['الحج']];;\n"
    )
    (tmp_path / "office.csv").write_bytes(sheet.encode("cp1256"))
    assert "--encoding cp1256" in corpus("import", "office.csv", status=1).stderr
    corpus("import", "office.csv", "--encoding", "cp1256")
    assert [(r["id"], r["source"], r["language"], *r["topics"]) for r in exported(corpus)] == [
        ("1", "office", "ar", "voluntary-prayer"),
        ("2", "office", "ar", "zakat"),
        ("3", "office", "ar", "hajj-and-umrah"),
    ]


def test_bad_rows_are_listed_by_line_and_cause_and_the_good_ones_stored(corpus):
    table = "id,question,topics\n1,good,\n2,,\n3,q,astrology\n1,different,\n1,good,\n4,last,\n"
    result = corpus("import", "-", stdin=table, status=1)
    assert "2 added, 1 unchanged, 3 rejected" in result.stdout
    assert "line 3, column question: is empty" in result.stderr
    assert "line 4, column topics: 'astrology' is not a topic" in result.stderr
    assert "line 5: has the id of an earlier row" in result.stderr
    assert [row["question"] for row in exported(corpus)] == ["good", "last"]


def test_a_renamed_copy_adds_and_changes_nothing(corpus, tmp_path):
    for name in ("first.csv", "copy.csv"):
        (tmp_path / name).write_text("id,question\n1,with an id\n,without one\n")
    assert "copy.csv: 0 added, 2 unchanged" in corpus("import", "first.csv", "copy.csv").stdout


def test_two_archives_that_both_count_from_one_do_not_overwrite_each_other(corpus, tmp_path):
    (tmp_path / "north.csv").write_text("id,question\n1,About zakat\n")
    (tmp_path / "south.csv").write_text("id,question\n1,About fasting\n")
    assert "--id-prefix" in corpus("import", "north.csv", "south.csv", status=1).stderr
    corpus("import", "south.csv", "--id-prefix", "south:")
    assert [(row["id"], row["question"]) for row in exported(corpus)] == [
        ("1", "About zakat"),
        ("south:1", "About fasting"),
    ]


def test_an_old_export_does_not_bring_back_an_erased_fatwa(corpus, sqlite_desk):
    corpus("import", "archive.json")
    with sqlite_desk.transaction() as db:
        remove_fatwa(db, "007")
    assert "1 left out" in corpus("import", "archive.json").stdout
    assert "007" not in [row["id"] for row in exported(corpus)]


def test_a_damaged_file_keeps_its_good_rows_and_the_next_file_is_read(corpus, tmp_path):
    (tmp_path / "cut.json").write_text('[{"question": "whole"},\n{"question": "cu')
    result = corpus("import", "cut.json", ".", "archive.json", status=1)
    assert "cut.json, line 2" in result.stderr and "is a folder" in result.stderr
    assert len(exported(corpus)) == 4


def test_stats_list_unmapped_paths_until_they_are_mapped(corpus):
    corpus("import", "archive.json")
    assert "archive: ركن السائل" in corpus("stats").stdout
    assert corpus("map", "archive", "ركن السائل", "manners").stdout == "1 fatwas relabelled.\n"
    assert "unmapped" not in corpus("stats").stdout
    assert corpus("search", "سواك").stdout == "007\t=السواك\n"
    assert "no source elsewhere" in corpus("export", "--source", "elsewhere", status=1).stderr


def test_each_batch_is_committed_before_the_next_is_read(desk, db, monkeypatch):
    monkeypatch.setattr(importing, "BATCH_ROWS", 2)
    seen_by_others = []

    def look(_problem):
        with desk.sessions() as other:
            seen_by_others.append(corpus_counts(other).fatwas)

    table = io.BytesIO(b"id,question\n1,a\n2,b\n3,\n4,d\n")
    report = importing.import_fatwas(db, table, name="a.csv", on_problem=look)
    assert (seen_by_others, report.stored.added, report.problems[0].line) == ([2], 3, 4)


def test_a_real_archive_keeps_its_ids_and_topics(corpus, shared_data):
    path = shared_data / "fatwas" / "ar-train.jsonl.gz"
    corpus("import", str(path))
    with gzip.open(path) as lines:
        given = [(row["id"], row["topics"]) for row in map(json.loads, lines)]
    assert [(row["id"], row["topics"]) for row in exported(corpus)] == given
