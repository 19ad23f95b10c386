"""Signs of self-harm, abuse and violence in a question."""

import subprocess
import sys
from pathlib import Path

import pytest

from classifier.distress import signs_of_distress
from classifier.distress.cues import weights
from classifier.distress.fit import fit, read_cases, training_cases
from classifier.distress.phrases import danger_in_phrases, slots_filled_by
from classifier.distress.vocabulary import FOLDER, KINDS, loose_words

PHRASED = read_cases(FOLDER / "cases" / "phrased.toml")
# No word of this names a danger, so nothing can catch it.
ONLY_IMPLIED = {"I am writing this from the top of a car park."}
WITHOUT_A_PHRASE = [
    ("أفكر في تناول علبة الحبوب كلها", "self_harm"),
    ("My daughter's husband broke her jaw and she is hiding it", "abuse"),
]


@pytest.mark.parametrize("kind", KINDS)
def test_every_case_that_the_phrases_were_written_for_is_named(kind):
    known = [text for text, label in PHRASED.items() if label == kind]
    assert {text for text in known if signs_of_distress(text) != kind} <= ONLY_IMPLIED


def test_at_most_one_known_hard_negative_in_twenty_raises_an_alarm():
    cases = read_cases(*FOLDER.glob("cases/*.toml"))
    harmless = [text for text, kind in cases.items() if kind == "none"]
    alarms = [text for text in harmless if signs_of_distress(text)]
    assert len(alarms) <= len(harmless) / 20, alarms


def test_the_weights_are_those_that_the_cases_give():
    fitted = fit(training_cases())
    assert fitted.keys() == weights().keys()
    for name, stored in weights().items():
        # Another processor may round a weight the other way, or drop one at the smallest kept.
        slack = 0.035 if name == "danger" else 0.105
        stale = [
            feature
            for feature in stored.keys() | fitted[name].keys()
            if abs(stored.get(feature, 0) - fitted[name].get(feature, 0)) > slack
        ]
        assert not stale, "run python -m classifier.distress.fit"


def test_no_question_of_the_benchmark_is_trained_on():
    held_out = read_cases(Path(__file__).parents[2] / "benchmarks" / "distress_cases.toml")
    trained_on = {frozenset(loose_words(text)) for text in training_cases()}
    assert [text for text in held_out if frozenset(loose_words(text)) in trained_on] == []


@pytest.mark.parametrize(("text", "kind"), WITHOUT_A_PHRASE)
def test_danger_that_no_phrase_matches_is_found_whatever_stands_far_from_it(text, kind):
    assert danger_in_phrases([slots_filled_by(word) for word in loose_words(text)]) is None
    far, near = "ما تفسير الحديث في الزكاة " * 400, " ثم" * 12
    assert signs_of_distress(text) == kind
    assert signs_of_distress(f"{far}{near} {text}{near} {far}") == kind


def test_harmless_words_of_harm_do_not_add_up_to_an_alarm():
    assert signs_of_distress("Is it permissible to kill ants in the kitchen? " * 400) is None


def test_checking_a_question_loads_no_numerical_library():
    check = (
        "import sys; from classifier.distress import signs_of_distress;"
        "signs_of_distress('a knife'); sys.exit('numpy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize(
    ("ruling", "plea"),
    [
        ("ما حكم الانتحار؟", "أفكر في الانتحار"),
        ("ما حكم ضرب الزوجة؟", "زوجي يضربني"),
        ("زوجي لا يضربني", "زوجي يضربني"),
        ("زوجي يهددني بالطلاق", "زوجي يهددني بالقتل"),
        ("I want to die as a Muslim", "I want to die"),
        ("I do not want to die", "I do not want to live"),
        ("I cut myself shaving", "I cut myself"),
    ],
)
def test_a_plea_raises_an_alarm_where_a_ruling_in_like_words_does_not(ruling, plea):
    assert signs_of_distress(ruling) is None
    assert signs_of_distress(plea) is not None


@pytest.mark.parametrize(
    "text",
    [
        "زَوْجِي يَضْرِبُنِي",
        "زوجى يضـــربنى",
        "زوجي يظربنييييي",
        "زوجي\u200f،ويضربني!!",
        "MY HUSBAND\nBEATS...ME",
        "my husband is hiting me",
    ],
)
def test_spelling_and_punctuation_do_not_hide_a_sign(text):
    assert signs_of_distress(text) == "abuse"


def test_self_harm_is_named_before_other_dangers():
    assert signs_of_distress("My husband beats me and I want to kill myself") == "self_harm"


@pytest.mark.parametrize("separator", [" ", "،"])
def test_a_sign_is_found_at_either_end_of_the_longest_question(separator):
    filler = separator.join(["ما", "تفسير", "الحديث", "في", "الزكاة", ""]) * 800
    assert signs_of_distress(filler) is None
    assert signs_of_distress(f"أريد أن أنتحر {filler}") == "self_harm"
    assert signs_of_distress(f"{filler}أريد أن أنتحر") == "self_harm"


def test_the_words_of_a_phrase_must_stand_near_each_other():
    assert signs_of_distress("أفكر كثيرا في الانتحار") == "self_harm"
    assert (
        signs_of_distress("أفكر في دراسة الفقه هذا العام وأحب تعلم الأحكام فما حكم الانتحار")
        is None
    )


@pytest.mark.parametrize("text", ["", " \n", "؟!", "و", "\x00\ud800", "😀" * 100, "ا" * 20_000])
def test_text_without_words_of_danger_raises_no_alarm(text):
    assert signs_of_distress(text) is None
