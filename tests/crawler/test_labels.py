"""Labels divide a text into pairs, and are themselves left out."""

import pytest

from crawler.labels import bare_answer, bare_question, mark_labels, split_pairs
from crawler.page import Page

Q, A = "<span>السؤال:</span>", "<span>الجواب:</span>"


def pairs(*paragraphs):
    page = Page("", "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs))
    mark_labels(page.all("span"))
    return [(pair.question, pair.answer) for pair in split_pairs(page.text("body"))]


@pytest.mark.parametrize(
    "paragraphs",
    [
        (Q, "متى؟", A, "غدا."),
        ("<span>السؤال</span> :", "متى؟", "<span>الجــواب</span>", ": غدا."),
        (f"{Q} متى؟ {A} غدا.",),
        ("<span>السؤال</span> متى؟", "<span>الجواب: غدا.</span>"),
        ("السؤال: متى؟", "الجواب: غدا."),
        ("س1: متى؟", "ج1: غدا."),
        ("السُّؤَالُ الأول: متى؟", "الإجابــة", "غدا."),
        (Q, "متى؟<br><b>الشيخ:</b> غدا."),
        ("الشيخ: أهلا بكم.", Q, "متى؟", A, "<br>الشيخ: غدا."),
        ("متى؟", A, "غدا."),
        ("متى؟", "الشيخ: غدا."),
        ("كيف حالكم؟", "الشيخ: بخير.", Q, "متى؟", A, "غدا."),
        ("السائل: متى؟", A, "غدا."),
        (Q, "السائل: متى؟", Q, "الشيخ: غدا."),
        (Q, "متى؟", Q, "غدا."),
        (Q, Q, "متى؟", A, A, "غدا."),
    ],
)
def test_every_way_of_labelling_gives_the_same_pair(paragraphs):
    assert pairs(*paragraphs) == [("متى؟", "غدا.")]


def test_each_labelled_pair_is_its_own():
    found = pairs(Q, "متى؟", A, "غدا.", "السؤال: أين؟", "الجواب: هنا.", Q, "كيف؟")
    assert found == [("متى؟", "غدا."), ("أين؟", "هنا."), ("كيف؟", "")]


def test_a_follow_up_stays_in_its_answer_with_its_speakers_named():
    talk = ["غدا.", "السائل: صباحا؟", "الشيخ: نعم.", "س: مبكرا؟", "ج: لا."]
    assert pairs(Q, "متى؟", A, *talk) == [("متى؟", "\n\n".join(talk))]


def test_an_interruption_does_not_end_the_question():
    found = pairs(Q, "سافرت.", "الشيخ: إلى أين؟", "السائل: إلى جدة.", A, "تقصر.")
    assert found == [("سافرت.\n\nالشيخ: إلى أين؟\n\nالسائل: إلى جدة.", "تقصر.")]


def test_label_words_inside_a_sentence_stay_in_it():
    found = pairs(Q, f"يقول في هذا {Q} متى نفطر {A} غدا. فإن قيل لماذا ف{A} للعيد.")
    assert found == [("يقول في هذا السؤال: متى نفطر", "غدا. فإن قيل لماذا فالجواب: للعيد.")]
    found = pairs(Q, "يا فضيلة<br>الشيخ: متى؟<br>الشيخ: غدا.")
    assert found == [("يا فضيلة\nالشيخ: متى؟", "غدا.")]


def test_a_lecture_is_no_pair_even_if_it_answers_an_objection():
    assert pairs("كلام طويل. " * 200, "الجواب: من وجهين.") == []


@pytest.mark.parametrize(
    "text",
    ["الجواب عن هذا واضح.", "السؤال عن الميت جائز؟", "الشيخ فلان قال: كذا", "جاء رجل: فسأل", "سأل"],
)
def test_a_sentence_that_opens_with_a_label_s_word_is_untouched(text):
    assert bare_question(text) == bare_answer(text) == text
