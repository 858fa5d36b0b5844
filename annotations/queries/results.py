"""A Study's figures."""

from collections import defaultdict
from typing import Any

from django.db.models import QuerySet

from annotations.models import Choice, Judgement, Seat, Study
from simplifier.errors import InputError
from simplifier.metrics.gain import Item, Vote, system_gain
from simplifier.text import canonical


def counted_seats(study: Study) -> QuerySet[Seat]:
    return study.seats.filter(state=Seat.State.FILLED)


def require_opened(study: Study) -> None:
    if study.state == Study.State.DRAFT:
        raise InputError("The study is a draft, so it has no results yet. Open it first.")


def study_results(study: Study) -> dict[str, Any]:
    """Gain, live or from the closing snapshot, with the automatic scores as far as they are computed."""
    require_opened(study)
    snapshot = study.snapshots.order_by("number").last()
    results = snapshot.results if snapshot else live_results(study)
    systems = {}
    for system in study.systems.all():  # PostgreSQL doesn't keep the order of a snapshot's keys.
        scores = system.scores or {}
        automatic = {key: scores.get(key) for key in ("sari", "bleu", "flagged", "signatures")}
        systems[system.name] = results["systems"][system.name] | automatic | {"kind": system.kind}
    return {
        "id": study.pk,
        "name": study.name,
        "state": study.state,
        "simulated": study.simulated,
        "cleanup": study.cleanup,
        "snapshot": snapshot.number if snapshot else None,
        **results,
        "systems": systems,
        "copy": study.dataset.copy_scores,
    }


def live_results(study: Study) -> dict[str, Any]:
    votes: dict[int, list[Vote]] = defaultdict(list)
    counted = self_declared = reused = 0
    for study_pair, worker, verified, choice, original_at_a, source in counted_seats(study).values_list(
        "study_pair",
        "worker",
        "worker__verified",
        "judgement__choice",
        "judgement__assignment__original_at_a",
        "judgement__assignment__study",
    ):
        votes[study_pair].append((worker, Choice.verdict(choice, original_at_a)))
        counted += 1
        self_declared += not verified
        reused += source != study.pk
    answers = Judgement.objects.filter(study_pair__study=study, superseded=False, seats=None)
    excluded = study.exclusions.filter(undone_at=None).values("worker")
    return {
        "judges": study.judges,
        "pairs": study.pair_count,
        "complete_pairs": sum(len(each) == study.judges for each in votes.values()),
        "judgements": {
            "needed": study.pair_count * study.judges,
            "counted": counted,
            "reused": reused,
            "surplus": answers.exclude(worker__in=excluded).count(),
            "excluded": answers.filter(worker__in=excluded).count(),
            "self_declared": 0 if study.simulated else self_declared,
        },
        "workers": len({worker for each in votes.values() for worker, _ in each}),
        "systems": by_system(study, votes),
    }


def by_system(study: Study, votes: dict[int, list[Vote]]) -> dict[str, dict[str, Any]]:
    originals = {pk: canonical(text) for pk, text in study.dataset.sentences.values_list("pk", "text")}
    changes: dict[int, dict[int, list[Vote]]] = defaultdict(dict)
    for system_id, sentence_id, study_pair in study.changes.values_list("system", "sentence", "study_pair"):
        changes[system_id][sentence_id] = votes.get(study_pair, [])
    results = {}
    for system in study.systems.all():
        changed = changes[system.pk]
        items = [Item(original, changed.get(pk)) for pk, original in originals.items()]
        results[system.name] = {
            **system_gain(items, study.judges),
            "changed": len(changed),
            "missing": study.missing.get(str(system.pk), 0),
            "coverage": sum(map(len, changed.values())) / (len(changed) * study.judges) if changed else 1.0,
        }
    return results
