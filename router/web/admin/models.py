"""Training runs and model versions, and how well the live model does."""

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from router.training import insights
from router.training.models import STARTER, UNFINISHED
from router.translatable import translatable
from router.web.access import current_user
from router.web.admin.charts import Series, share_chart
from router.web.admin.model_forms import Field, ModelForm
from router.web.admin.stored_words import model_name
from router.web.admin.views import admin_only
from router.web.context import current_db
from router.web.dates import both_dates
from router.web.errors import refused_on
from router.web.finishing import done
from router.web.language import _

blueprint = Blueprint("models", __name__, url_prefix="/models")

RUNS_SHOWN = 10

SCHEDULE_FORM = ModelForm(
    insights.TrainingOptions,
    (
        Field("nightly", translatable("Retrain every night")),
        Field("hour", translatable("Hour"), translatable("From 0 to 23, in the desk's time zone.")),
        Field(
            "time_budget_minutes",
            translatable("Minutes for the transformer"),
            translatable("It goes on from there the next night."),
        ),
        Field("versions_kept", translatable("Versions to keep")),
    ),
)


@blueprint.get("")
@admin_only
def models() -> str:
    db = current_db()
    runs = insights.recent_runs(db, RUNS_SHOWN)
    return render_template(
        "admin/models.html",
        live=insights.live_version(db),
        starter=STARTER,
        runs=runs,
        is_training=any(run.status in UNFINISHED for run in runs),
        versions=insights.versions(db),
        next_run=insights.next_run_at(db),
        controls=SCHEDULE_FORM.controls(insights.TrainingOptions.load(db)),
    )


@blueprint.post("/train")
@admin_only
@refused_on(models)
def train() -> Response:
    insights.request_run(current_db(), current_user())
    message = _("Training will start in a moment. Routing carries on meanwhile.")
    return done(message, url_for(".models"))


@blueprint.post("/schedule")
@admin_only
@refused_on(models)
def schedule() -> Response:
    options = SCHEDULE_FORM.read(dict(insights.TrainingOptions.load(current_db())))
    insights.save_options(current_db(), options, current_user())
    return done(_("Saved."), url_for(".models"))


@blueprint.post("/rollback")
@admin_only
@refused_on(models)
def roll_back() -> Response:
    return _now_live(insights.roll_back(current_db(), current_user(), live=request.form["live"]))


@blueprint.post("/live")
@admin_only
@refused_on(models)
def make_live() -> Response:
    insights.make_live(current_db(), request.form["version"], current_user())
    return _now_live(request.form["version"])


def _now_live(version: str) -> Response:
    return done(_("{version} is now live.", version=model_name(version)), url_for(".models"))


@blueprint.get("/quality")
@admin_only
def quality() -> str:
    db = current_db()
    nights, days = insights.accuracy_by_night(db), insights.correction_rate(db)
    drift = insights.drift(db)
    sureness = drift.confidence_by_day if drift else []
    return render_template(
        "admin/models_quality.html",
        report=insights.live_figures(db),
        drift=drift,
        accuracy=share_chart(
            _("Accuracy by night"),
            [both_dates(night.day) for night in nights],
            Series(_("The model left live"), [night.live_accuracy for night in nights]),
            Series(_("The night's candidate"), [night.candidate_accuracy for night in nights]),
            from_zero=False,
        ),
        corrections=share_chart(
            _("Correction rate"),
            [both_dates(day.day) for day in days],
            Series(_("Topics that people changed"), [day.rate for day in days]),
        ),
        confidence=share_chart(
            _("Confidence"),
            [both_dates(day) for day, _mean in sureness],
            Series(_("The model's mean confidence"), [mean for _day, mean in sureness]),
            from_zero=False,
        ),
    )
