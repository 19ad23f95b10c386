"""Importing a roster."""

from io import BytesIO

import pytest

from router.assignment.roster import all_muftis
from router.assignment.roster_file import import_roster, read_roster
from router.errors import InvalidInput


def load(db, text):
    return import_roster(db, read_roster(db, BytesIO(text.encode()), name="roster.csv"))


def test_arabic_headers_and_names_read_like_slugs(db):
    load(
        db, "البريد,التخصصات,اللغات,المذهب,الجنس\nA@Example.org,الصلاة؛الرضاع,العربية,الشافعي,أنثى"
    )
    [mufti] = all_muftis(db)
    assert (mufti.user.email, mufti.specialities) == ("a@example.org", ["prayer", "breastfeeding"])
    assert (mufti.languages, mufti.madhhab, mufti.is_woman) == (["ar"], "shafii", True)


def test_a_second_import_updates_only_what_it_mentions(db):
    assert load(db, "email,name,specialities,capacity,sex\na@example.org,Desk,law,7,f") == 1
    assert load(db, "email,capacity\na@example.org,9") == 0
    [mufti] = all_muftis(db)
    assert (mufti.user.name, mufti.specialities, mufti.is_woman) == ("Desk", ["law"], True)
    assert mufti.capacity == 9


def test_every_bad_row_is_named_and_nothing_is_imported(db):
    rows = [
        "a@example.org,law,1",
        "b@example.org,astrology,1",
        "nobody,law,1",
        "c@example.org,law,-1",
    ]
    with pytest.raises(InvalidInput) as error:
        load(db, "\n".join(["email,specialities,capacity", *rows, "a@example.org,law,2"]))
    for cause in (
        "line 3, column specialities",
        "line 4, column email",
        "line 5, column capacity",
        "twice",
    ):
        assert cause in str(error.value)
    assert all_muftis(db) == []
