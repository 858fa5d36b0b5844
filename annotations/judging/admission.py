"""Letting a Worker into a Study, by whichever link they came."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext

from annotations.judging.answers import as_language
from annotations.judging.exclusions import screen_out
from annotations.models import Entrance, Participation, Route, Study, Worker
from annotations.models.tokens import digest
from annotations.studies.designs import design_of
from annotations.studies.fields import Answers
from annotations.studies.routes import worker_routes
from simplifier.errors import InputError

NO_MIXING = "Simulated and real judgements can't mix in one study."


def enrol_workers(*, study: Study, route: str, ids: Iterable[str]) -> dict[str, Worker]:
    """Return the Worker for each ID, creating the new ones. An erased ID finds its Worker, and stays erased."""
    if study.simulated != (route == Route.SIMULATED):
        raise InputError(NO_MIXING)
    by_key = {digest(study.project.salt, each): each for each in ids}
    theirs = Worker.objects.filter(key__in=by_key, route=route)
    found = list(theirs)
    if new := sorted(by_key.keys() - {worker.key for worker in found}):  # In one order, so that rivals can't deadlock.
        shared = {"project": study.project, "route": route, "verified": worker_routes()[route].verified}
        Worker.objects.bulk_create(
            (Worker(**shared, key=key, external_id=by_key[key]) for key in new), ignore_conflicts=True
        )
        found = list(theirs.all())
    return {by_key[worker.key]: worker for worker in found}


def enrol_worker(*, study: Study, route: str, external_id: str) -> Worker:
    return enrol_workers(study=study, route=route, ids=[external_id])[external_id]


class WorkerIdTaken(InputError):
    pass


@transaction.atomic
def give_consent(
    *,
    study: Study,
    worker_id: str,
    secret: str,
    route: str = Route.LINK,
    entrance: Entrance | None = None,
    medical_training: bool | None = None,
    first_language: str = "",
    profile: Answers | None = None,
) -> Participation:
    """Let a Worker into a Study. This is safe to repeat with the same secret; with another, the ID is someone else's.

    `profile` has their answers to the Study's questionnaire.
    """
    worker = enrol_worker(study=study, route=entrance.route if entrance else route, external_id=worker_id)
    if study.withdrawals.filter(worker=worker).exists():
        raise WorkerIdTaken(gettext("You have withdrawn from this study, and your answers have been erased."))
    paid = bool(entrance and entrance.paid)
    participation, is_new = Participation.objects.get_or_create(
        project_id=study.project_id,
        study=study,
        worker=worker,
        defaults={
            "secret_digest": digest(str(study.pk), secret),
            "entrance": entrance,
            "paid": paid,
            "limit": pair_limit(study, entrance),
            "consent_version": study.consent_version,
            "medical_training": medical_training,
            "first_language": as_language(first_language),
            "profile": profile or {},
        },
    )
    if participation.secret_digest != digest(str(study.pk), secret):
        raise WorkerIdTaken(
            gettext(
                "This worker ID has already joined the study. To go on, open the link in the browser where you "
                "started, or open the last study page in that browser's history."
            )
        )
    if is_new and not worker.external_id:  # Erased for an earlier Study, and now given again.
        Worker.objects.filter(pk=worker.pk).update(external_id=worker_id)
    if is_new and participation.is_screened_out(study):
        screen_out(study, worker.pk)
    return participation


def pair_limit(study: Study, entrance: Entrance | None) -> int:
    limits = [study.pairs_per_worker, entrance.block if entrance else None]
    if design_of(study).one_reading or (entrance and entrance.paid and study.once_per_original):
        limits.append(study.pairs.values("original_number").distinct().count())
    return min([study.pair_count, *(limit for limit in limits if limit)])


def participations_with(study: Study, secret: str) -> QuerySet[Participation]:
    return Participation.objects.filter(secret_digest=digest(str(study.pk), secret))


def personal_secret(study: Study, entrance: Entrance, submission_id: str = "") -> str:
    """Return the secret for a link that only one person has. It is always the same, so they can resume anywhere."""
    return digest(study.seed, entrance.token, submission_id)[:32]


def current_secret(study: Study, entrance: Entrance | None, secret: str) -> str:
    """Return the secret itself or, for an invitation that has since been made again, that of the new one."""
    if entrance and entrance.successor_token and secret == personal_secret(study, entrance):
        return personal_secret(study, study.entrances.get(token=entrance.successor_token))
    return secret
