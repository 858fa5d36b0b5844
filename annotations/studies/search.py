"""The rounds of a Study that looks for the best System. Its later Seats wait until their round begins."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from annotations.core.bulk import insert
from annotations.core.rows import lock
from annotations.jobs.actions import enqueue
from annotations.models import Job, Lane, Seat, Study
from annotations.studies.designs import design_of
from annotations.studies.evaluation import evaluate
from annotations.studies.seats import seat_surplus
from simplifier.metrics.search import clearly_behind, unsupported_drops

STRAGGLERS = 0.05
"""The share of a round that may still be with workers when the next begins, so that the rest needn't wait for them."""


def is_searching(study: Study) -> bool:
    """Return whether the Study looks for the best System, and has rounds left and more than one System in the race."""
    if not design_of(study).runs_in_rounds or study.rounds_done == study.judges:
        return False
    return study.systems.count() - len(study.stopped) > 1


def start_search(study: Study) -> None:
    """Start the Job that ends a search's rounds, unless it is running.

    A Worker's own request ends a round at once. The Job is for answers that come by any other way.
    """
    following = Job.objects.filter(kind=Job.Kind.SEARCH, state=Job.State.RUNNING, params__study=study.pk)
    if design_of(study).runs_in_rounds and not following.exists():
        enqueue(
            Job(
                project_id=study.project_id,
                kind=Job.Kind.SEARCH,
                lane=Lane.PLATFORM,
                params={"study": study.pk},
                total=1,
            )
        )


def follow_search(job: Job) -> bool:
    """Advance the search that a Job follows, and return whether it is over."""
    study = Study.objects.filter(pk=job.params["study"], closed_at=None).first()
    if study:
        if study.has_unchecked_drops:
            recheck_search(study)
        advance_search(study)
    return not (study and is_searching(study))


def advance_search(study: Study) -> None:
    """End each round whose answers are in. This is safe to call at any time, for any Study."""
    if not _is_round_in(study):
        return
    with transaction.atomic():
        # Waiting could deadlock with a closing, and the Job soon tries again.
        free = Study.objects.filter(pk=study.pk, closed_at=None).select_for_update(no_key=True, skip_locked=True)
        if locked := free.exclude(state=Study.State.DRAFT).first():
            while _is_round_in(locked):
                _end_round(locked)
            study.rounds_done, study.stopped = locked.rounds_done, locked.stopped


def _round(study: Study, number: int) -> QuerySet[Seat]:
    return study.seats.filter(position__gte=number * study.pair_count, position__lt=(number + 1) * study.pair_count)


def _is_round_in(study: Study) -> bool:
    if not is_searching(study) or study.seats.filter(state=Seat.State.OPEN).exists():
        return False
    out = study.seats.filter(state__in=[Seat.State.HELD, Seat.State.RESERVED]).count()
    is_last = study.rounds_done + 1 == study.judges
    return not out or (not is_last and out <= STRAGGLERS * _round(study, study.rounds_done).count())


def _end_round(study: Study) -> None:
    _drop_systems(study)
    study.rounds_done += 1
    study.save(update_fields=["rounds_done"])
    wanted = _wanted_pairs(study)
    study.seats.filter(state=Seat.State.WAITING).exclude(study_pair__in=wanted).delete()
    _round(study, study.rounds_done).filter(state=Seat.State.WAITING).update(state=Seat.State.OPEN)
    seat_surplus(wanted)


def _drop_systems(study: Study) -> None:
    """Drop the Systems that are clearly behind, in the round that is under way."""
    found = evaluate(study)
    behind = clearly_behind(found.evaluation)
    study.stopped |= {
        str(each.pk): min(study.rounds_done + 1, study.judges) for each in found.systems if each.name in behind
    }
    study.save(update_fields=["stopped"])


def _wanted_pairs(study: Study) -> QuerySet[Any, Any]:
    """Return the ids of the StudyPairs that the search still has to judge."""
    changes = study.changes.exclude(system__in=list(study.stopped)) if is_searching(study) else study.changes.none()
    return changes.values("study_pair")


def end_search(study: Study) -> None:
    """Take a closing Study's last look, so that the votes of its unfinished round can still drop a System."""
    advance_search(study)
    if is_searching(study):
        _drop_systems(study)


@transaction.atomic
def recheck_search(study: Study) -> None:
    """Decide a search again after counted votes have gone or changed.

    The Systems come back whose drop the votes no longer support. An open search then returns to the round in which the
    first of them was dropped, or to its last round if it had ended in a tie, and goes on from there.
    """
    if not design_of(study).runs_in_rounds:
        return
    lock(study)
    resume_at = study.rounds_done
    if study.stopped:
        found = evaluate(study)
        standing = set(found.evaluation.stopped or {}) - set(unsupported_drops(found.evaluation, found.rounds))
        for system in found.systems:
            if system.name not in standing and str(system.pk) in study.stopped:
                resume_at = min(resume_at, study.stopped.pop(str(system.pk)) - 1)
    study.has_unchecked_drops = False
    if study.systems.count() - len(study.stopped) > 1:
        resume_at = min(resume_at, study.judges - 1)
        if study.closed_at:
            _drop_systems(study)
        else:
            study.rounds_done = resume_at
            insert(Seat, _missing_seats(study))
            start_search(study)
    study.save(update_fields=["rounds_done", "stopped", "has_unchecked_drops"])


def _missing_seats(study: Study) -> Iterator[Seat]:
    """Yield again the waiting Seats that the search gave up, with sides that keep each Pair in balance."""
    laid = defaultdict(list)
    seats = study.seats.filter(study_pair__in=_wanted_pairs(study))
    for pair, position, original_at_a in seats.values_list("study_pair", "position", "original_at_a"):
        laid[pair].append((position, original_at_a))
    for pair, own in laid.items():
        positions, sides = map(list, zip(*sorted(own), strict=True))
        every = range(positions[0] % study.pair_count, study.judges * study.pair_count, study.pair_count)
        for position in sorted(set(every) - set(positions)):
            lead_of_a = sides.count(True) - sides.count(False)
            sides.append(study.sides == Study.Sides.ORIGINAL_AT_A or (lead_of_a < 0 if lead_of_a else sides[0]))
            yield Seat(
                project_id=study.project_id,
                study=study,
                study_pair_id=pair,
                position=position,
                original_at_a=sides[-1],
                state=Seat.State.WAITING,
            )
