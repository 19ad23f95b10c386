"""The gate's rules, on duels made to order."""

from datetime import UTC, datetime, timedelta

from classifier.examples import Example
from classifier.taxonomy import default_taxonomy
from router.training.gate import Duel, Guess, objections
from router.training.material import Labelled, Origin

NOW = datetime(2027, 1, 1, tzinfo=UTC)
RIGHT, WRONG = Guess(True, 0.7), Guess(False, 0.2)


def duels(
    *, both=0, won=0, lost=0, topic="fasting", origin=Origin.CORPUS, age=100, new=True, sure=0.7
):
    received_at = None if origin is Origin.CORPUS else NOW - timedelta(days=age)
    row = Labelled(1, origin, Example("", (topic,)), received_at)
    pairs = [(RIGHT, Guess(True, sure))] * both + [(WRONG, RIGHT)] * won + [(RIGHT, WRONG)] * lost
    return [Duel(row, live, candidate, new) for live, candidate in pairs]


def objection(rows, **options):
    return str(next(objections(rows, default_taxonomy(), NOW, **options), ""))


def test_a_better_or_equal_model_passes():
    assert not objection(duels(both=400, won=30, lost=20))
    assert not objection(duels(both=400, won=20, lost=20))


def test_a_worse_model_is_refused_with_both_figures():
    assert objection(duels(both=450, won=20, lost=30)) == (
        "The new model was worse on 500 held-out questions: "
        "94.0% right against the live model's 96.0%."
    )


def test_probabilities_break_a_tie_but_cannot_excuse_a_real_loss():
    assert not objection(duels(both=458, won=20, lost=22, sure=0.8))
    assert objection(duels(both=458, won=20, lost=22, sure=0.6))
    assert objection(duels(both=450, won=20, lost=30, sure=1.0))


def test_gains_elsewhere_do_not_excuse_a_ruined_branch():
    rows = duels(both=400, won=60) + duels(both=20, lost=12, topic="divorce")
    assert "branch family" in objection(rows)


def test_a_little_bad_luck_in_one_branch_is_no_objection():
    assert not objection(duels(both=400, won=60) + duels(both=20, won=1, lost=4, topic="divorce"))


def test_gains_on_new_rows_do_not_excuse_harm_to_the_old():
    rows = duels(both=400, won=60) + duels(both=400, won=5, lost=30, new=False)
    assert "that the desk had before" in objection(rows)


def test_gains_on_the_corpus_do_not_excuse_harm_to_the_desks_recent_questions():
    corpus = duels(both=900, won=60)
    assert "recent" in objection(corpus + duels(both=50, lost=15, origin=Origin.CONFIRMED, age=3))
    assert not objection(corpus + duels(both=50, lost=15, origin=Origin.CONFIRMED, age=300))


def test_topics_that_nobody_checks_cannot_keep_the_live_model_in_place():
    unchecked = duels(both=700, lost=300, origin=Origin.UNTOUCHED, age=3)
    assert not objection(duels(both=300, won=50) + unchecked)


def test_mending_corrections_does_not_excuse_breaking_what_muftis_left_alone():
    corrected = duels(won=30, origin=Origin.CORRECTED)
    assert objection(corrected + duels(both=10, lost=50, origin=Origin.UNTOUCHED))
    assert not objection(corrected + duels(both=50, lost=10, origin=Origin.UNTOUCHED))


def test_with_nothing_to_judge_on_only_a_change_of_topics_passes():
    assert "too few labels" in objection([])
    assert not objection([], topics_changed=True)


def test_a_change_of_topics_passes_a_close_result_but_not_a_bad_one():
    assert not objection(duels(both=450, won=20, lost=28), topics_changed=True)
    assert objection(duels(both=430, won=10, lost=60), topics_changed=True)
