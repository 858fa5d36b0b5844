"""`celery -A laymaker_eval.celery worker --beat -Q compute,platform` replaces the embedded worker."""

from celery import Celery
from django.conf import settings
from django.db import connections

from laymaker_eval.home import start_django

start_django()
connections.close_all()  # Forked workers must not share the connection that checked the migrations.

from annotations.actions.jobs import WAKE_TASK  # noqa: E402
from annotations.jobs.runner import drain  # noqa: E402
from annotations.models import Lane  # noqa: E402

SWEEP_SECONDS = 15

app = Celery("laymaker_eval", broker=settings.CELERY_BROKER_URL)
app.conf.task_ignore_result = True
app.conf.beat_schedule_filename = str(settings.HOME / "celery-schedule")
# A message only says "look at the table", so the sweep recovers from a lost one and from a killed worker.
app.conf.beat_schedule = {
    lane: {
        "task": WAKE_TASK,
        "schedule": SWEEP_SECONDS,
        "args": [lane],
        "options": {"queue": lane, "expires": SWEEP_SECONDS},
    }
    for lane in Lane.values
}
app.task(name=WAKE_TASK)(drain)
