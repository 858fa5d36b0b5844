"""Write a Study's Pairs and Seats.

All of it follows from the Study's seed and frozen settings, so a repeat or a rival run writes the same rows. No worker
sees them until the Study's state says open.
"""

import random
from collections.abc import Iterator

from annotations.actions.rows import insert
from annotations.models import Change, Exclusion, Pair, Seat, Study, StudyPair
from annotations.queries.plan import Plan, inherited_exclusions, reusable_judgements


def lay_out_seats(study: Study, plan: Plan) -> None:
    owned = {"project_id": study.project_id, "study_id": study.pk}
    insert(Pair, (Pair(project_id=study.project_id, key=pair.key) for pair in plan.pairs))
    pair_ids = dict(Pair.objects.values_list("key", "pk"))
    insert(
        StudyPair,
        (
            StudyPair(
                **owned,
                pair_id=pair_ids[pair.key],
                original=pair.original,
                candidate=pair.candidate,
                original_number=pair.original_number,
            )
            for pair in plan.pairs
        ),
    )
    study_pair_ids = dict(study.pairs.values_list("pair__key", "pk"))
    insert(
        Change,
        (
            Change(**owned, system_id=system.pk, sentence_id=sentence_id, study_pair_id=study_pair_ids[pair.key])
            for pair in plan.pairs
            for system, sentence_id in pair.uses
        ),
    )
    insert(Exclusion, _inherited_exclusions(study))
    insert(Seat, _seats(study, plan, study_pair_ids))


def _inherited_exclusions(study: Study) -> Iterator[Exclusion]:
    """Having returned one study says nothing about the next."""
    for earlier in inherited_exclusions(study).exclude(cause=Exclusion.Cause.PLATFORM):
        yield Exclusion(
            project_id=study.project_id,
            study=study,
            worker_id=earlier.worker_id,
            cause=earlier.cause,
            reason=earlier.reason,
            by_id=earlier.by_id,
        )


def _seats(study: Study, plan: Plan, study_pair_ids: dict[str, int]) -> Iterator[Seat]:
    chance = random.Random(study.seed)
    reusable = reusable_judgements(study, plan)
    for rank, pair in enumerate(chance.sample(plan.pairs, len(plan.pairs))):
        reused = reusable.get(pair.key, [])
        starts_at_a = chance.random() < 0.5
        lead_of_a = 0
        for round in range(study.judges):
            seat = Seat(
                project_id=study.project_id,
                study_id=study.pk,
                study_pair_id=study_pair_ids[pair.key],
                position=round * len(plan.pairs) + rank,
                original_at_a=study.sides == Study.Sides.ORIGINAL_AT_A or (lead_of_a < 0 if lead_of_a else starts_at_a),
            )
            if round < len(reused):
                seat.worker_id, seat.judgement_id, seat.original_at_a = reused[round]
                seat.state = Seat.State.FILLED
            elif round and study.design == Study.Design.BEST:
                seat.state = Seat.State.WAITING
            lead_of_a += 1 if seat.original_at_a else -1
            yield seat
