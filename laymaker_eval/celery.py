"""The Celery app, which runs jobs in place of the embedded workers. docker/start has the commands that run it."""

from celery import Celery, signals
from django.conf import settings

from laymaker_eval.server import start_service

start_service()

from annotations.jobs.actions import WAKE_TASK, wake  # noqa: E402
from annotations.jobs.health import lanes_in_use  # noqa: E402
from annotations.jobs.runner import run_lane_once  # noqa: E402

SWEEP_SECONDS = 5

app = Celery("laymaker_eval", broker=settings.CELERY_BROKER_URL)
app.conf.update(
    task_ignore_result=True,
    # Together these keep a busy worker from holding messages that an idle one could take.
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    # The schedule has nothing worth keeping, and a file of it can be left broken by a kill.
    beat_scheduler="celery.beat:Scheduler",
    # A message only says "look at the table", so the sweep recovers from a lost one and from a killed worker.
    beat_schedule={
        lane: {
            "task": WAKE_TASK,
            "schedule": SWEEP_SECONDS,
            "args": [lane],
            "options": {"queue": lane, "expires": SWEEP_SECONDS},
        }
        for lane in lanes_in_use()
    },
)


@app.task(name=WAKE_TASK)
def run_chunk(lane: str) -> None:
    """Run one Chunk of a lane, and ask for the next by message, so that a worker that is told to stop soon can."""
    if run_lane_once(lane):
        wake(lane)


@signals.setup_logging.connect
def keep_our_logging(**details: object) -> None:
    """Do nothing. Celery sets up logging of its own unless this signal has a receiver."""
