"""A short soak; `benchmarks/soak.py` runs the long one."""

from tests.support.running import fresh_installation
from tests.support.soak import soak


def test_nothing_is_lost_or_doubled_whatever_is_killed():
    with fresh_installation(with_celery=True) as desk:
        outcome = soak(desk, 400)
    assert (outcome.accepted, outcome.stored, outcome.not_routed_once) == (400, 400, 0)
    assert outcome.released > 0
    assert outcome.undelivered == 0
