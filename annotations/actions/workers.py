"""Workers by their IDs."""

from collections.abc import Iterable

from annotations.models import Route, Study, Worker
from annotations.models.tokens import digest
from simplifier.errors import InputError

VERIFIED_ROUTES = (Route.MTURK, Route.PROLIFIC, Route.INVITATION)


def enrol_workers(*, study: Study, route: Route, ids: Iterable[str]) -> dict[str, Worker]:
    """An ID that was erased finds its Worker, and stays erased."""
    if study.simulated != (route == Route.SIMULATED):
        raise InputError("Simulated and real judgements can't mix in one study.")
    by_key = {digest(study.project.salt, each): each for each in ids}
    Worker.objects.bulk_create(
        (
            Worker(project=study.project, route=route, key=key, external_id=each, verified=route in VERIFIED_ROUTES)
            for key, each in sorted(by_key.items())  # One order for all, so that rival writers can't deadlock.
        ),
        ignore_conflicts=True,
    )
    return {by_key[worker.key]: worker for worker in Worker.objects.filter(key__in=by_key, route=route)}


def enrol_worker(*, study: Study, route: Route, external_id: str) -> Worker:
    return enrol_workers(study=study, route=route, ids=[external_id])[external_id]
