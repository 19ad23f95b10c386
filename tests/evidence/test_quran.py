import re
from xml.etree import ElementTree

import pytest

from classifier.text import words
from evidence import quran
from evidence.errors import UnknownVerse


def tanzil(folder, name):
    lines = (folder / "scripture/tanzil" / name).read_text(encoding="utf-8").splitlines()
    rows = [line.split("|") for line in lines if line[:1].isdigit()]
    # Tanzil prefixes the basmala to the first verse of every sura that has one.
    return {
        f"{sura}:{verse}": words(text)[4 if verse == "1" and sura not in ("1", "9") else 0 :]
        for sura, verse, text in rows
    }


def without(letters, found):
    return re.sub(f"[{letters}]", "", "".join(found))


def test_there_are_6236_verses_in_114_suras_with_both_spellings():
    assert len(quran.verses()) == sum(sura.length for sura in quran.suras()) == 6236
    assert len(quran.suras()) == 114
    assert all(all(verse.plain_words) for verse in quran.verses())


def test_every_uthmani_verse_has_tanzils_letters(shared_data):
    theirs = tanzil(shared_data, "quran-uthmani.txt")
    # The two encode a hamza that has no seat differently.
    differing = {
        verse.reference
        for verse in quran.verses()
        if without("ء", words(verse.text)) != without("ء", theirs[verse.reference])
    }
    # Tanzil writes the dagger alif of يصاحبي on a tooth.
    assert differing == {"12:39", "12:41"}
    assert [verse.reference for verse in quran.verses()] == list(theirs)


def test_the_modern_spelling_differs_from_tanzils_by_convention_alone(shared_data):
    theirs = tanzil(shared_data, "quran-simple-clean.txt")
    ours = {verse.reference: words(verse.plain) for verse in quran.verses()}

    def consonants(found):
        return without("اويء", [re.sub("ت$", "ه", word) for word in found])

    assert 200 < sum(ours[key] != theirs[key] for key in theirs) < 400
    # اليل for الليل, and ألو for أن لو.
    assert {key for key in theirs if consonants(ours[key]) != consonants(theirs[key])} == {
        "16:12",
        "72:16",
    }


def test_the_attribution_is_tanzils(shared_data):
    tree = ElementTree.parse(shared_data / "scripture/tanzil/quran-data.xml")
    assert [sura.madani for sura in quran.suras()] == [
        sura.get("type") == "Medinan" for sura in tree.iter("sura")
    ]


def test_a_reference_is_read_in_either_set_of_digits():
    assert quran.verse("٢:٢٥٥").plain.startswith("الله لا إله إلا هو الحي القيوم")
    assert [verse.number for verse in quran.passage("2:183-185")] == [183, 184, 185]
    assert quran.verse("2:183").plain.startswith("يا أيها الذين آمنوا")


@pytest.mark.parametrize("reference", ["115:1", "1:8", "2:0", "2:5-3", "2:1-2", "البقرة", ""])
def test_a_reference_to_no_single_verse_is_refused(reference):
    with pytest.raises(UnknownVerse):
        quran.verse(reference)
