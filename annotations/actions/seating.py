"""Write a Study's Pairs and Seats.

All of it follows from the Study's seed and frozen settings, so a repeat or a rival run writes the same rows. No worker
sees them until the Study's state says open.
"""

import random
from collections.abc import Iterator

from annotations.core.bulk import Plain, insert, insert_plain
from annotations.models import Change, Exclusion, Pair, Seat, Study, StudyPair
from annotations.studies.plan import Plan
from annotations.studies.reuse import inherited_exclusions, reusable_judgements

_SEAT_FIELDS = ("study_pair", "position", "original_at_a", "state", "worker", "judgement")


def lay_out_seats(study: Study, plan: Plan) -> None:
    owned = {"project": study.project_id, "study": study.pk}
    insert_plain(Pair, ["key"], ([pair.key] for pair in plan.pairs), project=study.project_id)
    pair_ids = dict(Pair.objects.values_list("key", "pk"))
    shown = ((pair_ids[pair.key], pair.original, pair.candidate, pair.original_number) for pair in plan.pairs)
    insert_plain(StudyPair, ["pair", "original", "candidate", "original_number"], shown, **owned)
    ids = dict(study.pairs.values_list("pair__key", "pk"))
    changes = ((system.pk, sentence_id, ids[pair.key]) for pair in plan.pairs for system, sentence_id in pair.uses)
    insert_plain(Change, ["system", "sentence", "study_pair"], changes, **owned)
    insert(Exclusion, _inherited_exclusions(study))
    insert_plain(Seat, _SEAT_FIELDS, _seats(study, plan, ids), **owned)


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
    chance = random.Random(study.seed)
    reusable = reusable_judgements(study, study_pair_ids)
    always_at_a = study.sides == Study.Sides.ORIGINAL_AT_A
    later = (Seat.State.WAITING if study.design == Study.Design.BEST else Seat.State.OPEN).value
    for rank, pair in enumerate(chance.sample(plan.pairs, len(plan.pairs))):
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
            yield study_pair_ids[pair.key], round * len(plan.pairs) + rank, at_a, state, worker, judgement
