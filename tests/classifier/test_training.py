"""Training the fast stage."""

import gzip
import json
import random
from dataclasses import replace

import numpy as np
import pytest

from classifier import linear
from classifier.errors import InvalidExamples
from classifier.evaluation import evaluate
from classifier.labels import hold_out
from classifier.starter.material import starter_material
from classifier.taxonomy import Topic, default_taxonomy
from classifier.training import Example, train_fast


def topic_of(model, text):
    return model.classify([text])[0].topic


def test_questions_titles_and_answers_all_teach(few_topics):
    examples = [
        Example("blorp", ("zakat",)),
        Example("a question", ("divorce",), title="frungle"),
        Example("a question", ("wudu",), answer="quazzik"),
    ]
    model = train_fast(examples * 3, few_topics)
    found = [topic_of(model, word) for word in ("blorp", "frungle", "quazzik")]
    assert found == ["zakat", "divorce", "wudu"]


def test_a_partial_label_teaches_its_topics_without_choosing_among_them(few_topics):
    model = train_fast([Example("blorp", ("wudu", "menstruation"))] * 5, few_topics)
    assert model.classify(["blorp"])[0].branch == "purity"
    assert topic_of(model, "blorp الحيض") == "menstruation"
    assert topic_of(model, "blorp الوضوء") == "wudu"


def test_a_heavy_label_outweighs_several_light_ones(few_topics):
    light = [Example("blorp", ("zakat",), weight=0.2)] * 3
    model = train_fast([*light, Example("blorp", ("wudu",), weight=3)], few_topics)
    assert topic_of(model, "blorp") == "wudu"


@pytest.mark.parametrize("weight", [-1, float("nan"), float("inf")])
def test_a_weight_that_would_poison_training_is_refused(weight):
    with pytest.raises(InvalidExamples, match="weight"):
        Example("a question", weight=weight)


def test_material_and_labels_follow_a_merge_and_retired_labels_are_ignored(few_topics):
    taxonomy = replace(few_topics, merged={"inheritance": "zakat"})
    model = train_fast([Example("blorp", ("inheritance",)), Example("x", ("gone",))] * 3, taxonomy)
    assert topic_of(model, "كيف تقسم التركة بين الورثة") == "zakat"
    assert topic_of(model, "blorp") == "zakat"


def test_an_added_topic_is_learnt_from_its_names(few_topics):
    added = Topic("crypto", "finance", "العملات المشفرة", "Cryptocurrency", "bitcoin, staking")
    model = train_fast([], replace(few_topics, topics=(*few_topics.topics, added)))
    assert topic_of(model, "ما حكم العملات المشفرة") == topic_of(model, "bitcoin") == "crypto"


def test_a_taxonomy_of_one_topic_still_trains(few_topics):
    model = train_fast([], replace(few_topics, topics=few_topics.topics[:1]))
    assert model.classify(["anything"])[0].confidence == 1


def test_training_is_deterministic(few_topics, monkeypatch):
    monkeypatch.setattr(linear, "FEWEST_FATWAS", 100)
    examples = starter_material(few_topics).questions
    first, second = (train_fast(examples, few_topics).fast for _ in range(2))
    assert np.array_equal(first.weights, second.weights)
    assert np.array_equal(first.slopes, second.slopes)


def test_labels_that_mean_nothing_give_low_confidence(few_topics):
    draw = random.Random(0)
    vocabulary = [f"w{draw.random():.6f}".replace(".", "") for _ in range(300)]
    noise = [
        Example(" ".join(draw.sample(vocabulary, 4)), (draw.choice(few_topics.slugs),))
        for _ in range(2300)
    ]
    assert evaluate(train_fast(noise[:1900], few_topics), noise[1900:]).calibration_error < 0.1


def test_near_duplicates_are_held_out_together_and_old_rows_never_join_them():
    examples = [Example(f"question {n}", ("zakat",), group=str(n // 4)) for n in range(800)]
    seen, unseen = hold_out(examples[:400], share=0.2, most=60)
    assert 0 < len(unseen) <= 60
    assert not {example.group for example in seen} & {example.group for example in unseen}
    assert not set(seen) & set(hold_out(examples, share=0.2, most=60)[1])


def read(shared_data, name):
    with gzip.open(shared_data / "fatwas" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [Example(row["question"], tuple(row["topics"])) for row in map(json.loads, lines)]


def test_the_starter_is_useful_and_calibrated_on_real_questions(starter, shared_data):
    report = evaluate(starter, read(shared_data, "ar-dev"))
    assert report.accuracy >= 0.56
    assert report.calibration_error < 0.05


def test_fifty_labels_are_no_worse_than_none(starter, shared_data):
    rows = random.Random(0).sample(read(shared_data, "ar-train"), 3050)
    model = train_fast(rows[:50], default_taxonomy())
    assert evaluate(model, rows[50:]).accuracy >= evaluate(starter, rows[50:]).accuracy
