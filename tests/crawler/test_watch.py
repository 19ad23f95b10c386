"""A redesign fails a crawl; a few odd pages do not."""

import pytest

from crawler.sites import BUILT_IN
from crawler.watch import Miss, Watch

BROKEN, LECTURE = Miss.of_field("question"), Miss.of_field("question", ordinary=True)


def judge(pages, proven=True):
    """`pages`: r for one that is read, u unanswered, b broken, l a lecture."""
    watch = Watch(BUILT_IN["islamweb"], proven=proven)
    for page in pages:
        if page in "ru":
            watch.read("/x", answered=page == "r")
        else:
            watch.missed("/x", BROKEN if page == "b" else LECTURE)
        if alarm := watch.alarm():
            return alarm
    return watch.verdict()


@pytest.mark.parametrize("pages", ["", "l", "rb", "u", "rrb" * 100, "l" * 200 + "r", "ru" * 100])
def test_a_sound_site_raises_no_alarm(pages):
    assert judge(pages) is None


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ("r" * 500 + "b" * 50 + "r", "50 pages had no question"),
        ("b", "1 page had no question"),
        ("rbb" * 10, "20 pages had no question"),
        ("l" * 5, "5 pages had no question"),
        ("r" + "l" * 500, "500 pages had no question"),
        ("r" + "u" * 50, "50 pages had no answer"),
        ("u" * 5, "5 pages had no answer"),
    ],
    ids=range(7),
)
def test_a_redesign_names_its_field(pages, cause):
    assert judge(pages).startswith(cause)


def test_a_first_crawl_must_find_something():
    assert judge("l", proven=False)
