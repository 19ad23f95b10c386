"""Digests: who gets one, when, and what it says."""

from datetime import UTC, datetime, time, timedelta

import pytest
import sqlalchemy as sa

from router import clock
from router.answers.answering import answer
from router.assignment.models import Mufti
from router.mail.digests import queue_digests
from router.mail.models import Mail
from router.mail.options import MailOptions
from router.questions.consulting import consult
from router.working_hours import WorkingHours
from tests.support.factories import ask, make_mufti, make_site, make_user


def in_english(user):
    user.locale = "en"
    return user


@pytest.fixture
def mufti(db):
    return in_english(make_mufti(db, "fasting"))


@pytest.fixture
def site(db):
    return make_site(db)


def test_a_mufti_is_told_what_is_new_due_and_overdue(db, site, mufti, post, postbox, time_machine):
    late, near = ask(db, site, text="سر لا يذاع"), ask(db, site)
    post()
    time_machine.shift(timedelta(hours=5))
    late.due_at, near.due_at = clock.now() - timedelta(hours=1), clock.now() + timedelta(hours=1)
    ask(db, site)
    post()
    first, second = postbox.texts_for(mufti)
    assert "New: 2. Due soon: 0. Overdue: 0." in first
    assert "In your queue: 3" in second and "New: 1. Due soon: 1. Overdue: 1." in second
    assert "https://desk.test/queue" in second and f"/questions/{late.public_id}" in second
    assert "يذاع" not in first + second


def test_each_role_hears_of_its_own_work_in_its_own_language(db, mufti, post, postbox):
    site = make_site(db, needs_review=True)
    reviewer, triager = in_english(make_user(db, "reviewer")), make_user(db, "triager")
    colleague, idle = in_english(make_mufti(db, "zakat")), make_mufti(db, "divorce")
    answer(db, ask(db, site), mufti, "الجواب")
    consult(db, ask(db, site), mufti, colleague.id, "ما رأيك؟")
    ask(db, site, {"fasting": 0.2, "sales": 0.2})
    post()
    assert "Awaiting review: 1\r\nNew: 1." in postbox.texts_for(reviewer)[0]
    assert "Awaiting your advice: 1\r\nNew: 1." in postbox.texts_for(colleague)[0]
    assert "بانتظار الفرز: 1\r\nالجديد: 1." in postbox.texts_for(triager)[0]
    assert postbox.texts_for(idle) == []


def test_digests_keep_their_distance_and_remind_once_a_day(
    db, site, mufti, post, postbox, time_machine
):
    def count_after(hours):
        time_machine.shift(timedelta(hours=hours))
        post()
        return len(postbox.letters)

    ask(db, site).due_at = clock.now()
    assert count_after(0) == 1
    ask(db, site)
    assert [count_after(hours) for hours in (1, 4, 5, 20)] == [1, 2, 2, 3]


@pytest.mark.parametrize("hours_on", [13, 5 * 24], ids=["at night", "on Friday"])
def test_no_digest_goes_out_of_hours(db, site, mufti, post, postbox, time_machine, hours_on):
    ask(db, site)
    time_machine.shift(timedelta(hours=hours_on))
    post()
    assert postbox.letters == []
    MailOptions(quiet_from=time(7), digests_on_days_off=True).save(db)
    post()
    assert len(postbox.letters) == 1


def test_no_digest_goes_when_turned_off_or_to_someone_on_leave(db, site, mufti, post, postbox):
    ask(db, site)
    MailOptions(send_digests=False).save(db)
    post()
    MailOptions().save(db)
    db.get(Mufti, mufti.id).leave_from = clock.now()
    post()
    assert postbox.letters == []


def test_with_no_server_set_no_digest_is_queued(desk, db, site, mufti):
    ask(db, site)
    queue_digests(desk)
    assert db.scalars(sa.select(Mail)).all() == []


@pytest.mark.parametrize(
    ("start", "end", "quiet"),
    [(22, 3, [0, 1, 2, 22, 23]), (5, 8, [5, 6, 7]), (9, 9, [])],
)
def test_quiet_hours_are_local_and_may_pass_midnight(start, end, quiet):
    options = MailOptions(quiet_from=time(start), quiet_until=time(end))
    midnight_in_riyadh = datetime(2027, 1, 2, 21, tzinfo=UTC)
    moments = {hour: midnight_in_riyadh + timedelta(hours=hour) for hour in range(24)}
    assert [h for h, moment in moments.items() if options.is_quiet(moment, WorkingHours())] == quiet
