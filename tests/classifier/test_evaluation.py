"""The figures of a report, against a case worked out on paper."""

import pytest

from classifier.errors import InvalidExamples
from classifier.evaluation import Confusion, evaluate, score
from classifier.examples import Example
from classifier.model import Prediction


def test_each_figure_counts_the_rows_that_it_should(few_topics):
    cases = [
        (("wudu",), "wudu", 0.95),
        (("wudu",), "menstruation", 0.95),
        (("zakat",), "zakat", 0.55),
        (("zakat",), "wudu", 0.25),
        (("zakat", "fasting"), "fasting", 0.5),
        ((), "divorce", 0.9),
    ]
    report = score(
        [Prediction(guess, "", sure, {}, "ar", True) for _, guess, sure in cases],
        [Example("", topics) for topics, _, _ in cases],
        few_topics,
    )
    assert (report.rows, report.single_topic_rows) == (5, 4)
    assert (report.accuracy, report.precision, report.recall) == (0.5, 0.75, 0.5)
    assert report.macro_f1 == pytest.approx((1 / 2 + 2 / 3) / 2)
    assert (report.branch_accuracy, report.allowed_accuracy) == (0.8, 0.6)
    assert report.calibration_error == pytest.approx((0.9 + 0.45 + 0.25) / 4)
    assert [(b.branch, b.support) for b in report.branches] == [("purity", 2), ("worship", 3)]
    assert report.confusions == (
        Confusion("wudu", "menstruation", 1),
        Confusion("zakat", "wudu", 1),
    )


def test_evaluating_without_labels_is_refused(small_model):
    with pytest.raises(InvalidExamples, match="No example is labelled"):
        evaluate(small_model, [Example("a question")])
