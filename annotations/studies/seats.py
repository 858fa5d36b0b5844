"""A Study's Seats: laying them out when it opens, and putting Judgements into them on every route.

Whoever fills or reopens a Seat holds a transaction.
"""

import json
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotations.core.bulk import Plain, batches, insert, insert_plain, update_plain
from annotations.core.progress import tracked
from annotations.core.rows import lock
from annotations.models import Change, Exclusion, Judgement, Pair, Seat, Showing, Study, StudyPair
from annotations.models.prepared import Given, Prepared
from annotations.studies.designs import design_of
from annotations.studies.designs.base import Plan
from annotations.studies.reuse import inherited_exclusions, reusable_judgements


class Claim(NamedTuple):
    """A Judgement that wants a Seat of this StudyPair."""

    study_pair_id: int
    judgement_id: int
    worker_id: int
    original_at_a: bool | None
    """None takes a Seat of either side, so that answers without one leave the other Seats in balance."""
    hit_id: int | None = None


_held_seat = Prepared(
    lambda: Seat.objects.filter(
        study_pair=Given("pair"), worker=Given("worker"), state=Seat.State.HELD
    ).select_for_update()
)


def fill_own_seat(judgement: Judgement) -> bool:
    """Put a Judgement into the Seat that its Worker holds, and return whether they still held one."""
    if seat := _held_seat(pair=judgement.study_pair_id, worker=judgement.worker_id):
        _fill([(judgement.pk, judgement.worker_id, seat.pk)])
    return seat is not None


def _fill(seats: Iterable[tuple[int, int, int]]) -> None:
    """Mark locked Seats as filled. Each is given as the ids of a Judgement, of its Worker and of the Seat."""
    update_plain(Seat, ("judgement", "worker"), seats, state=Seat.State.FILLED.value, deadline=None)


def fill_seats(claims: Sequence[Claim]) -> int:
    """Give each Claim a Seat of its HIT, or else a free one, and return how many got one.

    A Judgement that gets none stays as surplus: paid, uncounted, and first in line if a Seat reopens.
    """
    seats = Seat.objects.filter(study_pair__in={claim.study_pair_id for claim in claims})
    taken = set(seats.exclude(worker=None).values_list("study_pair", "worker"))
    reserved = Q(state=Seat.State.RESERVED, hit__in={claim.hit_id for claim in claims if claim.hit_id})
    unfilled = seats.filter(Q(state=Seat.State.OPEN) | reserved).select_for_update(skip_locked=True)
    free: dict[tuple[int, int | None], list[tuple[bool, int]]] = defaultdict(list)  # By StudyPair and HIT, in order.
    for _, pk, pair, hit, side in sorted(unfilled.values_list("position", "pk", "study_pair", "hit", "original_at_a")):
        free[pair, hit].append((side, pk))
    filled = []
    for pair, judgement, worker, wanted_side, own_hit in claims:
        fitting = free[pair, own_hit] or free[pair, None]
        if not fitting or (pair, worker) in taken:
            continue
        sides = [side for side, _ in fitting]
        _, pk = fitting.pop(sides.index(wanted_side) if wanted_side in sides else 0)
        taken.add((pair, worker))
        filled.append((judgement, worker, pk))
    _fill(filled)
    return len(filled)


def reopen_seats(seats: QuerySet[Seat]) -> list[int]:
    """Free Seats, and return their positions. Surplus answers are first in line for them."""
    rows = list(seats.values_list("pk", "study_pair", "position"))
    for batch in batches(rows):
        ids, study_pair_ids, _ = zip(*batch, strict=True)
        Seat.objects.filter(pk__in=ids).update(
            state=Seat.State.OPEN, worker=None, deadline=None, hit=None, judgement=None
        )
        seat_surplus(study_pair_ids)
    return [position for _, _, position in rows]


def seat_surplus(study_pairs: Iterable[Any]) -> None:
    """Put the surplus Judgements of the StudyPairs with these ids into free Seats, oldest first."""
    counted = Seat.objects.filter(study_pair=OuterRef("study_pair"), worker=OuterRef("worker"))
    excluded = Exclusion.objects.filter(study=OuterRef("assignment__study"), worker=OuterRef("worker"), undone_at=None)
    surplus = (
        Judgement.objects.filter(~Exists(counted), ~Exists(excluded), study_pair__in=study_pairs, superseded=False)
        .order_by("pk")
        .select_for_update(skip_locked=True, no_key=True, of=["self"])
        .values_list("study_pair", "pk", "worker", "assignment__original_at_a")
    )
    for claims in batches([Claim(*row) for row in surplus]):
        fill_seats(claims)


def supersede(previous: Judgement, judgement: Judgement) -> None:
    """Store a changed answer in the place of the previous one, unless the Study has closed."""
    # The lock keeps the Study from taking its closing snapshot between this check and the change.
    lock(study := Study(pk=judgement.assignment.study_id))
    if study.state != Study.State.CLOSED:
        previous.superseded = True
        previous.save(update_fields=["superseded"])
        judgement.seconds = previous.seconds
        judgement.save()
        previous.seats.update(judgement=judgement)


_SEAT_FIELDS = ("study_pair", "position", "original_at_a", "state", "worker", "judgement")


def lay_out_seats(study: Study, plan: Plan) -> None:
    """Write a Study's Pairs and Seats. No worker sees them until the Study's state says open.

    All of it follows from the Study's seed and frozen settings, so a repeat or a rival run writes the same rows.
    """
    owned = {"project": study.project_id, "study": study.pk}
    insert_plain(Pair, ["key"], ([pair.key] for pair in plan.pairs), project=study.project_id)
    pair_ids = dict(Pair.objects.values_list("key", "pk"))
    shown = (
        (
            pair_ids[each.key],
            each.original,
            each.candidate,
            each.source,
            json.dumps(each.questions),
            each.original_number,
        )
        for each in plan.pairs
    )
    insert_plain(StudyPair, ["pair", "original", "candidate", "source", "questions", "original_number"], shown, **owned)
    ids = dict(study.pairs.values_list("pair__key", "pk"))
    uses = [(use, ids[pair.key]) for pair in plan.pairs for use in pair.uses]
    if design_of(study).reports_gain:
        system_ids = {system.name: system.pk for system in plan.systems}
        changes = ((system_ids[use.system], use.sentence_id, pair_id) for use, pair_id in uses)
        insert_plain(Change, ["system", "sentence", "study_pair"], changes, **owned)
    if study.questions or not design_of(study).reports_gain:
        showings = [*((*use, pair_id) for use, pair_id in uses), *((*use, None) for use in plan.ties)]
        insert_plain(Showing, ["sentence", "system", "rival", "study_pair"], showings, **owned)
    insert(Exclusion, _inherited_exclusions(study))
    seats = tracked(_seats(study, plan, ids), "Making a place for each judgement", len(plan.pairs) * study.judges)
    insert_plain(Seat, _SEAT_FIELDS, seats, **owned)


def _inherited_exclusions(study: Study) -> Iterator[Exclusion]:
    """Copy the reused Studies' exclusions, except those for work that was returned, timed out or rejected there."""
    for earlier in inherited_exclusions(study).exclude(cause=Exclusion.Cause.PLATFORM):
        yield Exclusion(
            project_id=study.project_id,
            study=study,
            worker_id=earlier.worker_id,
            cause=earlier.cause,
            reason=earlier.reason,
            by_id=earlier.by_id,
        )


def _seats(study: Study, plan: Plan, study_pair_ids: dict[str, int]) -> Iterator[tuple[Plain, ...]]:
    """Yield the `_SEAT_FIELDS` of every Seat, with the Pairs in random order and each Pair's sides in balance."""
    chance = random.Random(study.seed)
    reusable = reusable_judgements(study, study_pair_ids)
    design, pairs = design_of(study), plan.pairs
    always_at_a = study.sides == Study.Sides.ORIGINAL_AT_A or not design.compares
    later = (Seat.State.WAITING if design.runs_in_rounds else Seat.State.OPEN).value
    for rank, pair in enumerate(chance.sample(pairs, len(pairs))):
        reused = reusable.get(pair.key, [])
        starts_at_a = chance.random() < 0.5
        lead_of_a = 0
        for round in range(study.judges):
            if round < len(reused):
                state, (worker, judgement, at_a) = Seat.State.FILLED.value, reused[round]
            else:
                state, worker, judgement = later if round else Seat.State.OPEN.value, None, None
                at_a = always_at_a or (lead_of_a < 0 if lead_of_a else starts_at_a)
            lead_of_a += 1 if at_a else -1
            yield study_pair_ids[pair.key], round * len(pairs) + rank, at_a, state, worker, judgement
