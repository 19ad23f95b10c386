"""Similar verses, relatedness and passages, before any training."""

import pytest

from classifier.text import words
from evidence import quran
from evidence.library.shelf import Library
from evidence.locating import locate
from evidence.roots import learn_roots, root_of
from evidence.scripture import Scripture
from tests.support import library as sample


def references(matches):
    return [match.verse.reference for match in matches]


def test_words_of_one_family_share_a_root():
    known = learn_roots(word for verse in quran.passage("2:1-286") for word in words(verse.plain))
    families = ["الطلاق والمطلقات طلقتم", "الصيام تصوموا", "ينفقون الإنفاق نفقة"]
    roots = [{root_of(word, known) for word in words(family)} for family in families]
    assert [len(each) for each in roots] == [1, 1, 1]
    assert len(set.union(*roots)) == 3


def test_a_verse_finds_its_twin_but_not_itself(scripture):
    found = scripture.similar_verses(quran.verse("2:173"))
    assert "16:115" in references(found)[:2]
    assert "2:173" not in references(found)
    scores = [match.score for match in found]
    assert scores == sorted(scores, reverse=True)
    assert 0 < scores[-1] <= scores[0] <= 1


@pytest.mark.parametrize("spelling", ["text", "plain"])
def test_part_of_a_verse_finds_it_first_in_either_spelling(scripture, spelling):
    part = " ".join(getattr(quran.verse("2:255"), spelling).split()[8:14])
    assert references(scripture.similar_verses(part))[0] == "2:255"


def test_tafsir_joins_verses_that_share_no_word(scripture, tmp_path):
    verse = quran.verse("43:18")
    assert "24:31" in references(scripture.similar_verses(verse))
    assert "24:31" not in references(Scripture(tmp_path).similar_verses(verse))


@pytest.mark.parametrize("text", ["", " ؟ ", "hello world", "\ud800"])
def test_text_with_no_known_word_finds_nothing(scripture, text):
    assert scripture.similar_verses(text) == []
    assert scripture.passages(text) == []
    assert scripture.verses_for_hadith(text) == []
    assert not scripture.related([(text, text)])[0].related


def test_a_passage_is_located_word_by_word_and_prose_is_not(imported):
    library = Library.open(imported / "library.safetensors")
    text = words(" ".join(verse.plain for verse in quran.passage("12:4-5")))
    places = locate(library, text)
    assert [place.word for place in places] == text
    assert (places[0].verse.reference, places[-1].verse.reference) == ("12:4", "12:5")
    assert not any(locate(library, words("ذهب الولد إلى المدرسة في الصباح الباكر")))


def test_a_hadith_is_related_to_the_verse_on_its_matter_and_not_to_another(scripture):
    verses = [quran.verse(reference).plain for reference in ("2:185", "105:1")]
    verdicts = scripture.related([(verse, sample.FASTING) for verse in verses])
    assert [verdict.related for verdict in verdicts] == [True, False]


def test_a_collectors_heading_joins_a_hadith_to_a_verse_with_no_word_in_common(scripture):
    hadith = scripture.hadiths_for_verse(quran.verse("66:6"))[0].hadith
    assert hadith.number == "5188"
    assert "66:6" in references(scripture.verses_for_hadith(hadith))


def test_a_report_in_two_books_is_offered_once(scripture):
    found = scripture.hadiths_for_verse(quran.verse("2:185"))
    assert [match.hadith.matn for match in found].count(sample.FASTING) == 1


def test_a_question_is_answered_through_the_tafsirs_wording(scripture):
    found = scripture.passages("ما هي عقوبة اللصوصية؟")
    assert quran.verse("5:38") in found[0].verses


def test_a_question_that_cites_a_verse_gets_its_passage(scripture):
    found = scripture.passages("ما معنى الآية 101 من سورة المائدة؟")
    assert quran.verse("5:101") in found[0].verses


def test_nothing_found_is_a_result(scripture):
    assert scripture.passages("ما هو سعر تذكرة الطائرة إلى باريس بالدولار؟") == []
