"""Normalisation, search terms, courtesies and language."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.courtesy import question_words
from classifier.language import detect_language
from classifier.text import normalise, search_terms


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("الصَّلَاةُ", "الصلاه"),
        ("الصـــلاة", "الصلاه"),
        ("أإآٱ", "اااا"),
        ("على", "علي"),
        ("یکون", "يكون"),
        ("ﻻ ﺍﻟﺼﻼﺓ", "لا الصلاه"),
        ("١٢٣ ۴۵۶", "123 456"),
        ("\u200fصوم\u202c\u00a0 \n رمضان_x000D_", "صوم رمضان"),
        ("Ḥajj", "hajj"),
        ("a\x00b\ud800c", "a b c"),
    ],
)
def test_ways_of_writing_one_word_match(written, plain):
    assert normalise(written) == plain


@given(st.text())
def test_normalising_twice_changes_nothing_more(text):
    assert normalise(normalise(text)) == normalise(text)


@pytest.mark.parametrize(
    "forms",
    [
        "الوضوء وضوء بالوضوء ووضوء للوضوء",
        "والزكاة الزكاة زكاه وزكاة",
        "الصلاة الصلاه فالصلاة",
        "الوالدين والدين للوالدين",
        "الله لله والله بالله",
        "الالتزام التزام",
        "Qur'an Qur’an quran",
    ],
)
def test_attached_particles_do_not_hide_a_search_term(forms):
    assert len(set(search_terms(forms))) == 1


@pytest.mark.parametrize("pair", ["وضوء ضوء", "والده ده", "وصية صية", "الله له"])
def test_a_words_own_first_letters_are_not_taken_for_particles(pair):
    assert len(set(search_terms(pair))) == 2


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("السَّلام عليكم ورحمة الله وبركاته، أما بعد: ما الربا؟", "ما الربا"),
        ("Assalamu alaikum, dear Sheikh. What is riba?", "what is riba"),
        ("ما حكم قول السلام عليكم", "ما حكم قول السلام عليكم"),
        ("وبعد الصلاة نمت", "وبعد الصلاه نمت"),
        ("Hijab at work", "hijab at work"),
    ],
)
def test_only_opening_courtesies_are_set_aside(text, rest):
    assert question_words(text) == rest.split()


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("ما حكم صيام يوم السبت؟", "ar"),
        ("شگد لازم ادفع زكاة چان عندي ذهب", "ar"),
        ("هل یجوز الصوم فی السفر", "ar"),
        ("ما حكم التداول في Binance Futures", "ar"),
        ("زكاة", "ar"),
        ("Can I wipe over thin socks?", "en"),
        ("What is the meaning of إنما الأعمال بالنيات وإنما لكل امرئ ما نوى", "en"),
        ("wudu", "en"),
        ("کیا سفر میں روزہ رکھنا ضروری ہے؟", "other"),
        ("آیا روزه گرفتن در سفر واجب است؟", "other"),
        ("Est-ce que je peux jeûner pendant le voyage ?", "other"),
        ("Apakah boleh puasa saat dalam perjalanan?", "other"),
        ("Yolculukta oruç tutmak caiz mi?", "other"),
        ("kya safar mein roza rakhna zaroori hai", "other"),
        ("Можно ли поститься в пути?", "other"),
        ("12345 ?", "other"),
    ],
)
def test_a_shared_script_is_not_a_shared_language(text, language):
    assert detect_language(text) == language
