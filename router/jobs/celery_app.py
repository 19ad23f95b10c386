"""The Celery application: one task and one beat entry for each job."""

from functools import cache

from celery import Celery, Task
from celery.signals import setup_logging, worker_ready

from router.errors import InvalidInput
from router.jobs.catalogue import JOBS, QUEUES
from router.settings import Settings


def create_celery(settings: Settings) -> Celery:
    if settings.broker_url is None:
        raise InvalidInput(
            "Set FATWA_BROKER_URL to use Celery. Without it, `serve` runs the jobs by itself."
        )
    # With a listener on this signal, Celery leaves the desk's own log format alone.
    setup_logging.connect(lambda **_: None, weak=False, dispatch_uid=__name__)
    app = Celery("fatwa-router", broker=settings.broker_url.get_secret_value())
    app.conf.update(
        task_ignore_result=True,
        task_default_queue=QUEUES[0],
        # Messages are acknowledged early: the database, not the broker, remembers the work.
        task_acks_late=False,
        worker_prefetch_multiplier=1,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": 2},
        beat_schedule={
            name: {
                "task": name,
                "schedule": job.every_seconds,
                "options": {"queue": job.queue, "expires": job.every_seconds * 3},
            }
            for name, job in JOBS.items()
        },
        # The schedule is all intervals, so there is nothing to keep in a file.
        beat_scheduler="celery.beat:Scheduler",
    )
    return app


def create_worker(settings: Settings) -> Celery:
    from router.desk import Desk
    from router.jobs.running import run_job

    app = create_celery(settings)

    @cache
    def desk() -> Desk:
        # Made on first use in each child: connections and CUDA do not survive a fork.
        return Desk(settings)

    def run(task: Task) -> None:
        if run_job(desk(), task.name):
            desk().waker.send([task.name])

    for name in JOBS:
        app.task(name=name, shared=False, bind=True)(run)

    def catch_up(**_: object) -> None:
        for name, job in JOBS.items():
            app.send_task(name, queue=job.queue)

    worker_ready.connect(catch_up, weak=False)
    return app
