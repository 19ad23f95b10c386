import json
import random

import pytest

from evidence import quran
from evidence.quotations import check_quotations

FASTING = "يا أيها الذين آمنوا كتب عليكم الصيام كما كتب على الذين من قبلكم لعلكم تتقون"


def found(text):
    return [(each.verse.reference, each.exact) for each in check_quotations(text)]


@pytest.mark.parametrize(
    "frame", ["﴿{}﴾", "﴾{}﴿", "{{{}}}", "«{}»", "قال تعالى: {}.", "وذلك {} فصم"]
)
@pytest.mark.parametrize("spelling", [FASTING, quran.verse("2:183").text])
def test_a_verse_is_found_however_it_is_framed_and_spelt(frame, spelling):
    assert found(frame.format(spelling)) == [("2:183", True)]


@pytest.mark.parametrize(
    "text",
    [
        "الله نور السموات والأرض",
        "الله نور السماوات و الارض",
        "إن السمع والبصر والفؤاد كل أولئك كان عنه مسئولا",
        "إن السمع والبصر والفؤاد كل أولئك كان عنه مسؤولا",
        "ياداوود إنا جعلناك خليفة فى الأرض",
        "وقضى ربك أن لا تعبدوا إلا إياه",
        "إن رحمت الله قريب من المحسنين",
        "أقيموا الصلاة وآتوا الزكاة واركعوا مع الراكعين",
        "فمن شهد منكم الشهر فليصمه... يريد الله بكم اليسر",
        "حرمت عليكم الميتة والدم ولحم الخنزير الآية",
    ],
)
def test_a_convention_is_not_an_error(text):
    assert {exact for _, exact in found(f"﴿{text}﴾")} == {True}


@pytest.mark.parametrize(
    ("right", "wrong", "written", "expected"),
    [
        ("كما كتب", "كما", "", ("كتب",)),
        ("الصيام", "الصوم", "الصوم", ("الصيام",)),
        ("تتقون", "تشكرون", "تشكرون", ("تتقون",)),
        ("تتقون", "يتقون", "يتقون", ("تتقون",)),
        ("الصيام", "الصيام كله", "كله", ()),
        ("على الذين من قبلكم ", "", "", ("على", "الذين", "من", "قبلكم")),
    ],
)
def test_a_dropped_changed_or_added_word_is_shown_in_its_place(right, wrong, written, expected):
    text = f"قال تعالى: ﴿{FASTING.replace(right, wrong)}﴾"
    (quotation,) = check_quotations(text)
    (difference,) = quotation.differences
    assert text[difference.start : difference.end] == difference.written == written
    places = slice(difference.verse_words.start, difference.verse_words.stop)
    assert quotation.verse.plain_words[places] == expected
    assert difference.expected == " ".join(quotation.verse.uthmani_words[places])


def test_one_weak_letter_makes_another_word():
    assert found("﴿قال هو الله أحد الله الصمد﴾") == [("112:1", False), ("112:2", True)]


def test_each_verse_of_a_run_is_judged_alone_and_verse_numbers_are_passed_over():
    text = "﴿والعصر (1) إن الإنسان لفي خسر ۝٢ إلا الذين آمنوا وعملوا وتواصوا بالحق﴾"
    assert found(text) == [("103:1", True), ("103:2", True), ("103:3", False)]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Is it permissible (or not) to fast?",
        "بسم الله الرحمن الرحيم. الحمد لله رب العالمين، أما بعد فالصيام واجب إن شاء الله.",
        "قال النبي: «من كان يؤمن بالله واليوم الآخر فليقل خيرا أو ليصمت»",
        "وكفارة اليمين إطعام عشرة مساكين أو كسوتهم أو عتق رقبة كما هو معلوم.",
    ],
)
def test_everyday_speech_hadith_and_paraphrase_are_not_quotations(text):
    assert found(text) == []


def test_any_verse_that_the_panel_inserts_passes():
    for verse in random.Random(1).sample(quran.verses(), 150):
        assert all(exact for _, exact in found(f"﴿{verse.text}﴾ [{verse.sura.name}: 1]"))


@pytest.mark.parametrize("name", ["quran-simple-plain.txt", "quran-uthmani.txt"])
def test_tanzils_spellings_pass(shared_data, name):
    lines = (shared_data / "scripture/tanzil" / name).read_text(encoding="utf-8").splitlines()
    texts = [line.split("|")[2] for line in lines if line[:1].isdigit() and "|1|" not in line]
    for text in random.Random(2).sample([text for text in texts if text.count(" ") > 2], 300):
        assert {exact for _, exact in found(f"﴿{text}﴾")} == {True}, text


def test_real_text_is_located_and_judged(shared_data):
    lines = (shared_data / "scripture/quotes-dev.jsonl").read_text(encoding="utf-8").splitlines()
    right = 0
    for row in map(json.loads, lines[:100]):
        verdicts = dict(found(row["text"]))
        located = set(verdicts) <= set(row["references"]) and bool(verdicts) == bool(
            row["references"]
        )
        right += located and all(verdicts.values()) == row["exact"]
    assert right >= 97
