from dataclasses import replace

from classifier.examples import Example
from classifier.taxonomy import default_taxonomy
from router.training.holding_out import MAX_ROWS, split
from router.training.ledger import Ledger
from router.training.material import Labelled, Material, Origin


def rows(count, origin=Origin.CORPUS, per_group=1):
    return [
        Labelled(f"{origin}{n}", origin, Example("", ("zakat",), group=f"{origin}{n // per_group}"))
        for n in range(count)
    ]


def divide(labelled, ledger=None, unlabelled=()):
    return split(Material(default_taxonomy(), labelled, list(unlabelled)), ledger or Ledger())


def ids(labelled):
    return {row.id for row in labelled}


def test_the_share_is_small_and_capped():
    assert 400 < len(divide(rows(10_000)).held_out) < 600
    assert 0.9 * MAX_ROWS < len(divide(rows(60_000)).held_out) < 1.1 * MAX_ROWS


def test_as_the_desk_grows_no_trained_row_joins_the_held_out_ones():
    everything = rows(9000)
    for size in (100, 1500, 3000, 6000):
        tonight, tomorrow = divide(everything[:size]), divide(everything[: size + size // 2])
        assert not ids(tonight.trained) & ids(tomorrow.held_out)
        assert len(ids(tonight.held_out) & ids(tomorrow.held_out)) > len(tonight.held_out) / 2


def test_near_duplicates_stay_together_even_when_one_has_no_label():
    labelled = rows(3000, per_group=3)
    parts = divide(labelled, unlabelled=[replace(row.example, topics=()) for row in labelled])
    held = {row.example.group for row in parts.held_out}
    assert held
    assert not held & {example.group for example in parts.examples}


def test_a_group_that_gains_a_row_which_the_live_model_learnt_is_no_longer_held_out():
    labelled = rows(1000)
    first = divide(labelled)
    held, learnt = first.held_out[0], first.trained[0]
    labelled[labelled.index(learnt)] = replace(learnt, example=held.example)
    second = divide(labelled, Ledger().after(first.trained, first.held_out))
    assert ids(second.held_out) == ids(first.held_out) - {held.id}


def test_a_large_corpus_and_a_long_history_do_not_crowd_out_recent_questions():
    asked = rows(50_000, Origin.CORRECTED)
    held = ids(divide(rows(50_000) + asked).held_out)
    assert len(held & ids(asked)) == MAX_ROWS
    assert len(held & ids(asked[-1000:])) > 30
    assert not held & ids(asked[:1000])
