"""Workers by their IDs."""

from collections.abc import Iterable

from annotations.models import Route, Study, Worker
from annotations.models.tokens import digest
from simplifier.errors import InputError

VERIFIED_ROUTES = (Route.MTURK, Route.PROLIFIC, Route.INVITATION)
NO_MIXING = "Simulated and real judgements can't mix in one study."


def enrol_workers(*, study: Study, route: Route, ids: Iterable[str]) -> dict[str, Worker]:
    """An ID that was erased finds its Worker, and stays erased."""
    if study.simulated != (route == Route.SIMULATED):
        raise InputError(NO_MIXING)
    by_key = {digest(study.project.salt, each): each for each in ids}
    theirs = Worker.objects.filter(key__in=by_key, route=route)
    found = list(theirs)
    if new := sorted(by_key.keys() - {worker.key for worker in found}):  # In one order, so that rivals can't deadlock.
        shared = {"project": study.project, "route": route, "verified": route in VERIFIED_ROUTES}
        Worker.objects.bulk_create(
            (Worker(**shared, key=key, external_id=by_key[key]) for key in new), ignore_conflicts=True
        )
        found = list(theirs.all())
    return {by_key[worker.key]: worker for worker in found}


def enrol_worker(*, study: Study, route: Route, external_id: str) -> Worker:
    return enrol_workers(study=study, route=route, ids=[external_id])[external_id]
