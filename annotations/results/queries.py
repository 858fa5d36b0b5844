"""A Study's figures."""

from typing import Any

import numpy as np

from annotations.files.datasets import COPY_BASELINE
from annotations.models import Judgement, Selection, Study, System
from annotations.studies.evaluation import Numbered, evaluate, require_opened
from simplifier.metrics.analysis import headline
from simplifier.metrics.evaluation import VERDICTS


def study_results(study: Study) -> dict[str, Any]:
    """Gain, live or from the latest snapshot, with the automatic scores as far as they are computed."""
    require_opened(study)
    snapshot = study.snapshots.order_by("number").last()
    results = described(study, snapshot.results if snapshot else live_results(study))
    return results | {"snapshot": snapshot and snapshot.number, "snapshot_at": snapshot and snapshot.created_at}


def described(study: Study, results: dict[str, Any]) -> dict[str, Any]:
    systems = list(study.systems.all())
    if study.is_selective:
        scores = Selection.objects.values_list("scores", flat=True).get(study=study) or {}
    else:
        scores = {COPY_BASELINE: study.dataset.copy_scores} | {each.name: each.scores for each in systems}
    return {
        "id": study.pk,
        **{key: getattr(study, key) for key in ("name", "state", "design", "simulated", "cleanup")},
        **results,
        # PostgreSQL doesn't keep the order of a snapshot's keys.
        "systems": {
            each.name: results["systems"][each.name] | _automatic(each, scores.get(each.name)) for each in systems
        },
        "copy": scores.get(COPY_BASELINE),
    }


def _automatic(system: System, scores: dict[str, Any] | None) -> dict[str, Any]:
    return {key: (scores or {}).get(key) for key in ("sari", "bleu", "flagged", "signatures")} | {"kind": system.kind}


def live_results(study: Study) -> dict[str, Any]:
    return results_of(study, evaluate(study))


def results_of(study: Study, found: Numbered) -> dict[str, Any]:
    evaluation, figures = found.evaluation, headline(found.evaluation)
    missing = {each.name: study.missing.get(str(each.pk), 0) for each in found.systems}
    for name, gain in figures["systems"].items():
        changed = round(figures["changed_shares"][name] * len(evaluation.originals))
        coverage = sum(gain[verdict] for verdict in VERDICTS) / (changed * study.judges) if changed else 1.0
        gain |= {"changed": changed, "missing": missing[name], "coverage": coverage}
    return {
        "judges": study.judges,
        "sentences": len(evaluation.originals),
        "documents": None if evaluation.documents is None else len(np.unique(evaluation.documents)),
        "pairs": study.pair_count,
        "complete_pairs": int((evaluation.sizes == study.judges).sum()),
        "judgements": _judgements(study, found),
        "workers": len(found.worker_ids),
        "rounds_done": study.rounds_done if study.design == Study.Design.BEST else None,
        "missing": missing,
        **figures,
    }


def _judgements(study: Study, found: Numbered) -> dict[str, int]:
    votes = found.evaluation.votes
    unseated = Judgement.objects.filter(study_pair__study=study, superseded=False, seats=None)
    excluded = set(study.exclusions.filter(undone_at=None).values_list("worker", flat=True))
    uncounted = [worker in excluded for worker in unseated.values_list("worker", flat=True)]
    is_verified = np.array([each.verified for each in found.workers], dtype=bool)
    return {
        # A search gives up the Seats that only its dropped Systems need.
        "needed": study.seats.count() if study.design == Study.Design.BEST else study.pair_count * study.judges,
        "counted": len(votes),
        "reused": len(votes) - found.sources.get(study.pk, 0),
        "surplus": uncounted.count(False),
        "excluded": uncounted.count(True),
        "self_declared": 0 if study.simulated else int((~is_verified[votes.worker]).sum()),
    }
