"""Importing tafsir, hadith and passages, and searching the hadith."""

import gzip

import pytest

from evidence import quran
from evidence.errors import InvalidSource, NotInstalled
from evidence.library.sources import read_sources
from evidence.scripture import Comment, Holdings, Scripture
from tests.support import library as sample


def test_texts_come_back_verbatim_with_book_number_and_grade(scripture):
    hadith = scripture.search_hadith("الاعمال بالنيات")[0].hadith
    assert hadith.text.endswith(sample.INTENTIONS)
    assert (hadith.book_name, hadith.number, hadith.grade) == ("صحيح البخاري", "1", "صحيح")
    remark = Comment("تفسير للتجربة", sample.REMARKS["2:185"])
    assert scripture.tafsir(quran.verse("2:185")) == [remark]


def test_a_missing_grade_is_empty_and_never_invented(scripture):
    assert scripture.search_hadith("الطهور")[0].hadith.grade == ""


@pytest.mark.parametrize(
    ("typed", "number"), [("والعمل", "1"), ("intention", "1"), ("الرعية مسئول", "5188")]
)
def test_hadith_are_found_by_other_forms_of_their_words(scripture, typed, number):
    assert scripture.search_hadith(typed)[0].hadith.number == number


@pytest.mark.parametrize("typed", ["", "؟!", "zebra"])
def test_words_that_no_hadith_has_find_nothing(scripture, typed):
    assert scripture.search_hadith(typed) == []


def test_without_hadith_the_error_says_what_to_run(tmp_path):
    with pytest.raises(NotInstalled, match="library import"):
        Scripture(tmp_path).search_hadith("الصوم")


def test_a_second_import_replaces_its_own_chapters_and_keeps_the_rest(folder, tmp_path):
    reader = Scripture(folder)
    assert reader.holdings() == Holdings(("تفسير للتجربة",), 5, 0)
    row = sample.hadith_row("38", sample.FASTING, "كتاب الصوم", grade="حسن")
    chapter = sample.write_table(tmp_path / "Bukhari/Chapter30.csv", [row])
    (division := tmp_path / "passages.tsv").write_text("2:183-185\tنص\n1:1-7\tنص\n", "utf-8")
    Scripture(folder).import_library([chapter, division])
    assert reader.holdings() == Holdings(("تفسير للتجربة",), 5, 2)
    assert {match.hadith.grade for match in reader.search_hadith("رمضان")} == {"صحيح", "حسن"}
    assert reader.passages("صيام شهر رمضان")[0].reference == "2:183-185"


def test_a_refused_import_changes_nothing(folder, sources, tmp_path):
    before = (folder / "library.safetensors").read_bytes()
    (cut := tmp_path / "ar.cut.txt").write_text(sample.tafsir_text()[:900], "utf-8")
    with pytest.raises(InvalidSource):
        Scripture(folder).import_library([sources, cut])
    assert (folder / "library.safetensors").read_bytes() == before


def test_a_damaged_library_says_what_to_run(folder):
    file = folder / "library.safetensors"
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(NotInstalled, match="library import"):
        Scripture(folder).search_hadith("الصوم")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1|1|نص\n1|2|نص\n".encode(), "lacks 6,234 verses, the first being 1:3"),
        ("1|1|نص\n1|1|نص\n".encode(), "line 2: repeats verse 1:1"),
        ("1|1|نص\n1|9|نص\n".encode(), "line 2: There is no 1:9"),
        ("1|1|نص\nتتمة\n".encode(), "line 2: is not of the form"),
        ("1|1|نص\n".encode("cp1256"), "not UTF-8"),
        (b"2:1-5\tx\n2:280-290\tx\n", "line 2: There is no 2:280-290"),
        (b"a shopping list\n", "holds no Tanzil tafsir"),
        (b"Hadith_number,Arabic_Matn\n1,x\n", "no header with the columns"),
        ((",".join(sample.COLUMNS) + "\na,b,1\n").encode(), "line 2: has 3 cells, not 8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    (path := tmp_path / "source.txt").write_bytes(content)
    with pytest.raises(InvalidSource, match=cause):
        read_sources([path])


def test_the_quran_itself_is_not_taken_for_a_tafsir(sources, tmp_path):
    lines = (f"{v.sura.number}|{v.number}|{v.plain}\n" for v in quran.verses())
    (path := tmp_path / "quran-simple.txt").write_text("".join(lines), "utf-8")
    assert list(read_sources([sources, path]).tafsirs) == ["ar.trial"]


@pytest.mark.parametrize(
    ("written", "number"),
    [("7.0", "7"), ("1,000", "1000"), ("2.257,0", "2257"), ("408-409", "408-409")],
)
def test_a_hadiths_number_loses_a_spreadsheets_dressing(tmp_path, written, number):
    path = sample.write_table(tmp_path / "Muslim/a.csv", [sample.hadith_row(written, "نص")])
    assert read_sources([path]).hadiths[0].number == number


def test_a_table_saved_by_a_spreadsheet_or_gzipped_reads_the_same(tmp_path):
    rows = [sample.hadith_row("7", sample.INTENTIONS)]
    clean = sample.write_table(tmp_path / "Muslim/a.csv", rows)
    saved = sample.write_table(tmp_path / "Muslim/b.csv", [[], *rows], delimiter=";")
    zipped = tmp_path / "Muslim/c.csv.gz"
    zipped.write_bytes(gzip.compress(b"\xef\xbb\xbfChapter one\r\n" + saved.read_bytes()))
    assert read_sources([zipped]).hadiths == read_sources([clean]).hadiths != []
