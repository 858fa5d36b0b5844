"""What lets the view of a slow request run again after a kill, without storing anything twice.

An action notes a row on the request's Job in the transaction that stores it, and the next run finds it there. Outside
such a Job nothing is noted and nothing is found.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from django.db.models import Model, QuerySet

from annotations.core import spool
from annotations.core.rows import Row
from annotations.models import Job, Study

IMPORTING_INTO = "importing_into"
"""The name under which a Job notes the Study that it stores a file's judgements in."""


class _Run(NamedTuple):
    job: Job
    earlier: dict[str, int]
    """The IDs that killed runs noted, by name."""


_run: ContextVar[_Run | None] = ContextVar("run", default=None)


@contextmanager
def noted_on(job: Job) -> Iterator[None]:
    """Have the actions inside this block note their rows on a Job, and find those of its killed runs."""
    outer = _run.set(_Run(job, dict(job.params.get("noted", {}))))
    try:
        yield
    finally:
        _run.reset(outer)


def note(row: Model, name: str = "") -> None:
    """Note a row under `name` or its model's name. Call it in the transaction that stores or reveals the row."""
    if run := _run.get():
        run.job.params.setdefault("noted", {})[name or row._meta.model_name] = row.pk
        run.job.save(update_fields=["params"])


def noted_earlier(model: type[Row]) -> Row | None:
    """Return the row of this model that a killed run of this request noted, if it still exists."""
    if (run := _run.get()) and (pk := run.earlier.pop(str(model._meta.model_name), None)):
        return model._default_manager.filter(pk=pk).first()
    return None


def is_being_imported_into(study: Study) -> bool:
    """Return whether another request's Job has begun to store a file's judgements in the Study, and has not ended."""
    if not spool.folder_of(study.project_id).exists():
        return False
    jobs: QuerySet[Job] = Job.objects.filter(kind=Job.Kind.REQUEST, state=Job.State.RUNNING)
    if run := _run.get():
        jobs = jobs.exclude(pk=run.job.pk)
    return jobs.filter(**{f"params__noted__{IMPORTING_INTO}": study.pk}).exists()
