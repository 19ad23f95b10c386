"""The coverage map grades each topic by the specialists who could take it today."""

from router import clock
from router.assignment.models import Mufti
from router.assignment.roster import plan_leave
from router.reports.coverage import Cover, coverage
from router.reports.daily import update_figures
from router.topics.editing import merge_topic
from tests.support.factories import ask, make_mufti, make_site


def covers(db, **narrowed):
    return {row.topic.slug: row for row in coverage(db, **narrowed).topics}


def test_generalists_and_muftis_with_no_capacity_cover_nothing(db):
    make_mufti(db)
    make_mufti(db, "fasting", capacity=0)
    assert {row.cover for row in covers(db).values()} == {Cover.NONE}


def test_cover_thins_as_specialists_go_on_leave(db):
    first = make_mufti(db, "fasting")
    second = make_mufti(db, secondary_specialities=["fasting"])
    row = covers(db)["fasting"]
    assert (row.cover, row.primary, row.secondary) == (Cover.SEVERAL, {first.id}, {second.id})
    for mufti, cover in ((first, Cover.SINGLE), (second, Cover.AWAY)):
        plan_leave(db, db.get(Mufti, mufti.id), clock.now(), None, mufti)
        assert covers(db)["fasting"].cover is cover


def test_a_topic_may_be_uncovered_in_one_language_or_for_one_site(db):
    served, other = make_site(db), make_site(db)
    make_mufti(db, "fasting", site_ids=[served.id])
    assert covers(db, language="ar", site_id=served.id)["fasting"].cover is Cover.SINGLE
    assert covers(db, language="en")["fasting"].cover is Cover.NONE
    assert covers(db, site_id=other.id)["fasting"].cover is Cover.NONE


def test_the_most_asked_gap_comes_first_with_merged_topics_added_in(desk, db):
    site = make_site(db)
    for topic in ("fasting", "inheritance", "divorce"):
        ask(db, site, topic)
    merge_topic(db, "divorce", "inheritance", None)
    db.commit()
    update_figures(desk)
    gaps = [(row.topic.slug, row.received) for row in coverage(db).uncovered[:2]]
    assert gaps == [("inheritance", 2), ("fasting", 1)]
