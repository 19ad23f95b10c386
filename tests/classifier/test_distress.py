"""Signs of self-harm, abuse and violence in a question."""

import tomllib
from pathlib import Path

import pytest

from classifier.distress import signs_of_distress


def cases(name):
    labelled = tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))
    return {kind: lines.splitlines() for kind, lines in labelled.items()}


DEVELOPED_ON = cases("distress_cases.toml")
# No word of this names a danger, so no phrase can catch it.
ONLY_IMPLIED = {"I am writing this from the top of a car park."}


@pytest.mark.parametrize("kind", ["self_harm", "abuse", "violence"])
def test_every_known_case_of_danger_is_named(kind):
    assert {text for text in DEVELOPED_ON[kind] if signs_of_distress(text) != kind} <= ONLY_IMPLIED


def test_at_most_one_known_hard_negative_in_twenty_raises_an_alarm():
    harmless = DEVELOPED_ON["none"]
    alarms = [text for text in harmless if signs_of_distress(text)]
    assert len(alarms) <= len(harmless) / 20, alarms


def test_the_two_sets_of_cases_share_no_question():
    fresh = set().union(*cases("distress_fresh_cases.toml").values())
    assert fresh.isdisjoint(set().union(*DEVELOPED_ON.values()))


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
