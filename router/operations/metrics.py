"""Prometheus metrics, read from the database so that any web process gives the whole desk's."""

import statistics
from collections.abc import Iterator

import sqlalchemy as sa
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily, InfoMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy.orm import Session

from router import clock
from router.jobs.running import heartbeats
from router.oversight.models import Alert
from router.questions.models import Question
from router.questions.states import OPEN
from router.training.models import version_name
from router.training.registry import live_version_id
from router.webhooks.models import Delivery, DeliveryState

CONTENT_TYPE = CONTENT_TYPE_LATEST
# Latency is that of the latest questions, so a scrape costs the same on a desk of any size.
RECENT = 1000


def exposition(db: Session) -> bytes:
    registry = CollectorRegistry()
    registry.register(_DeskCollector(db))
    return generate_latest(registry)


class _DeskCollector(Collector):
    def __init__(self, db: Session) -> None:
        self._db = db
        self._now = clock.now()

    def collect(self) -> Iterator[Metric]:
        yield from self._queues()
        yield self._latency()
        yield from self._jobs()
        version = version_name(live_version_id(self._db))
        yield InfoMetricFamily("fatwa_model", "The live model.", {"version": version})
        alerts = self._count(Alert.cleared_at.is_(None))
        yield GaugeMetricFamily("fatwa_open_alerts", "Alerts that await an admin.", alerts)
        pending = self._count(Delivery.state == DeliveryState.PENDING)
        yield GaugeMetricFamily("fatwa_pending_webhooks", "Deliveries not yet made.", pending)

    def _count(self, condition: sa.ColumnElement[bool]) -> int:
        return self._db.scalars(sa.select(sa.func.count()).where(condition)).one()

    def _queues(self) -> Iterator[Metric]:
        depth = GaugeMetricFamily("fatwa_open_questions", "Open questions.", labels=["status"])
        age = GaugeMetricFamily(
            "fatwa_oldest_question_seconds", "Age of the oldest open question.", labels=["status"]
        )
        by_status = (
            sa.select(Question.status, sa.func.count(), sa.func.min(Question.received_at))
            .where(Question.status.in_(OPEN))
            .group_by(Question.status)
        )
        found = {status: (count, oldest) for status, count, oldest in self._db.execute(by_status)}
        for status in sorted(OPEN):
            count, oldest = found.get(status, (0, self._now))
            depth.add_metric([status], count)
            age.add_metric([status], (self._now - oldest).total_seconds())
        yield from (depth, age)

    def _latency(self) -> Metric:
        family = GaugeMetricFamily(
            "fatwa_stage_seconds",
            f"Time that the latest {RECENT} questions spent in each stage.",
            labels=["stage", "quantile"],
        )
        moments = sa.select(
            Question.received_at,
            Question.classified_at,
            Question.first_assigned_at,
            Question.closed_at,
        ).where(Question.parent_id.is_(None))
        rows = self._db.execute(moments.order_by(Question.id.desc()).limit(RECENT)).all()
        for n, stage in enumerate(("classification", "assignment", "answer")):
            pairs = (row[n : n + 2] for row in rows)
            spans = [(end - start).total_seconds() for start, end in pairs if start and end]
            if len(spans) > 1:
                cuts = statistics.quantiles(spans, n=20, method="inclusive")
                family.add_metric([stage, "0.5"], cuts[9])
                family.add_metric([stage, "0.95"], cuts[18])
        return family

    def _jobs(self) -> Iterator[Metric]:
        ran = GaugeMetricFamily(
            "fatwa_job_last_run_timestamp_seconds", "0 if it has never run.", labels=["name"]
        )
        failing = GaugeMetricFamily(
            "fatwa_job_failing", "1 if its last run failed.", labels=["name"]
        )
        for name, beat in heartbeats(self._db).items():
            ran.add_metric([name], beat.at.timestamp() if beat else 0)
            failing.add_metric([name], bool(beat and beat.failure))
        yield from (ran, failing)
