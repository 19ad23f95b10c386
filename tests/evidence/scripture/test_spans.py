"""The span scorer's arithmetic, the choice of spans, and the training files."""

import json

import numpy as np
import pytest
from scipy.special import log_softmax, softmax

from evidence.errors import InvalidSource
from evidence.examples import read_span_examples, read_verse_pairs
from evidence.fitting import folds_by
from evidence.spans import scorer
from evidence.spans.choosing import choose
from evidence.spans.clues import Clues
from tests.support import library as sample


def test_the_gradient_matches_finite_differences():
    random = np.random.default_rng(0)
    clues = Clues(random.random((9, 4)), random.permutation(27).reshape(9, 3), random.random(2))
    target = scorer.Lesson(clues, [(2, 4)], 1, False).target
    weights = {n: random.normal(0, 0.3, v.shape) for n, v in scorer._initial(clues, random).items()}
    gradient = scorer._zeros(weights)
    seen = scorer._Pass(weights, clues, False)
    seen.add_gradient(softmax(seen.scores) - target, gradient)

    def loss(name, step):
        scores = scorer._Pass({**weights, name: weights[name] + step}, clues, False).scores
        return -log_softmax(scores)[target > 0] @ target[target > 0]

    for name, values in weights.items():
        step = random.normal(0, 1e-6, values.shape)
        change = (loss(name, step) - loss(name, -step)) / 2
        assert change == pytest.approx((gradient[name] * step).sum(), rel=1e-3), name


def test_the_first_span_follows_the_weight_of_opinion_and_none_overlap():
    scores = np.full((20, scorer.LONGEST), -np.inf, np.float32)
    scores[0, 0] = np.log(0.3)
    scores[10, 3] = scores[10, 4] = scores[11, 3] = np.log(0.7 / 3)
    first, second = choose(scores)
    assert (first.first, first.last, second.first, second.last) == (10, 14, 0, 0)
    assert first.chance == pytest.approx(0.7)


def test_a_questions_examples_never_straddle_folds():
    groups = list("aabacbbd")
    assert len(set(zip(groups, folds_by(groups, 3), strict=True))) == 4


def test_squad_and_json_lines_read_alike_and_take_the_nearest_occurrence(tmp_path):
    passage, question = "نور على نور", "ما هو؟"
    row = {"question": question, "passage": passage, "answers": [{"text": "نور", "start_char": 7}]}
    asked = [
        {"question": question, "answers": [{"text": "نور", "answer_start": 8}]},
        {"question": "بلا جواب", "answers": []},
    ]
    squad = tmp_path / "squad.json"
    squad.write_text(json.dumps({"data": [{"paragraphs": [{"context": passage, "qas": asked}]}]}))
    lines = read_span_examples([sample.write_lines(tmp_path / "rows.jsonl", [row, row])])
    assert read_span_examples([squad]) == lines[:1]
    assert lines[0].answers == [(8, 11)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"question": "س", "relevant": []}, "line 2: answers: Field required"),
        ({"question": "س", "passage": "نص", "answers": [{"text": "غير"}]}, "not in its passage"),
    ],
)
def test_a_bad_example_is_refused_with_its_line(tmp_path, row, cause):
    path = sample.write_lines(tmp_path / "rows.jsonl", [sample.span_rows("12:4")[0], row])
    with pytest.raises(InvalidSource, match=cause):
        read_span_examples([path])


def test_a_verse_pair_needs_a_plain_label(tmp_path):
    path = sample.write_verse_pairs(tmp_path / "pairs.csv", [(1, 1, 1, 2, "maybe")])
    with pytest.raises(InvalidSource, match="line 32: the label is 'maybe'"):
        read_verse_pairs([path])
