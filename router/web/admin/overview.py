"""The overview: where the questions stand now, and charts of the last weeks."""

from collections.abc import Sequence

from flask import Blueprint, render_template

from router.reports.coverage import coverage
from router.reports.health import JobState, job_health
from router.reports.models import DayFigures
from router.reports.overview import RECENT_DAYS, last_days, mufti_loads, share
from router.reports.present import Present
from router.sites.sites import all_sites
from router.web import forms
from router.web.admin.charts import Chart, Series, count_chart, share_chart, time_chart
from router.web.admin.views import admin_only, page_of
from router.web.context import current_db
from router.web.dates import both_dates
from router.web.language import _

blueprint = Blueprint("overview", __name__)

PERIODS = (7, 30, 90)
MUFTIS_A_PAGE = 15


@blueprint.get("/")
@admin_only
def overview() -> str:
    db = current_db()
    days = forms.number("days", RECENT_DAYS)
    days = days if days in PERIODS else RECENT_DAYS
    period, loads = last_days(db, days), mufti_loads(db)
    return render_template(
        "admin/overview.html",
        present=Present.load(db),
        period=period,
        days=days,
        periods=PERIODS,
        charts=_charts(period.days),
        loads=page_of(loads, MUFTIS_A_PAGE),
        recent_days=RECENT_DAYS,
        has_muftis=bool(loads),
        has_sites=bool(all_sites(db)),
        uncovered=coverage(db).uncovered,
        jobs_in_trouble=any(
            job.state in (JobState.LATE, JobState.FAILING) for job in job_health(db)
        ),
    )


def _charts(days: Sequence[DayFigures]) -> list[Chart]:
    dates = [both_dates(day.day) for day in days]
    median, slowest = _("Half within"), _("Nine in ten within")
    return [
        count_chart(
            _("Intake"),
            dates,
            Series(_("Questions received"), [day.received for day in days], as_bars=True),
            Series(_("Questions answered"), [day.answered for day in days]),
        ),
        count_chart(
            _("Backlog"),
            dates,
            Series(_("Open at the day's end"), [day.backlog for day in days]),
        ),
        time_chart(
            _("Waiting time for a mufti"),
            dates,
            Series(median, [day.wait_median for day in days]),
            Series(slowest, [day.wait_slowest_tenth for day in days]),
        ),
        time_chart(
            _("Waiting time for an answer"),
            dates,
            Series(median, [day.answer_median for day in days]),
            Series(slowest, [day.answer_slowest_tenth for day in days]),
        ),
        share_chart(
            _("Deadlines met"),
            dates,
            Series(
                _("Answers that came in time"),
                [share(day.answered_on_time, day.answered) for day in days],
            ),
        ),
        share_chart(
            _("Transfer rate"),
            dates,
            Series(
                _("Assignments transferred or handed back"),
                [share(day.passed_on, day.given) for day in days],
            ),
        ),
    ]
