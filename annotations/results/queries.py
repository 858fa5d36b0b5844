"""A Study's figures.

A Study's gains split by who judged, and its simplicity ratings.
"""

from collections import Counter, defaultdict
from statistics import fmean
from typing import Any

import numpy as np

from annotations.files.datasets import COPY_BASELINE
from annotations.models import Judgement, Participation, Route, Selection, Study, System
from annotations.studies.evaluation import Numbered, counted_seats, evaluate, require_opened
from simplifier.errors import InputError
from simplifier.metrics.analysis import both_sides, headline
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


def take_snapshot(study: Study) -> None:
    """Store a closed Study's results. The caller holds the Study's lock."""
    study.snapshots.create(project_id=study.project_id, number=study.snapshots.count() + 1, results=live_results(study))


GROUPINGS = {"training": "Medical training", "language": "First language", "route": "Route"}
NOT_GIVEN, OTHER = "Not given", "Other"
# A first language that fewer have would point to the person.
SMALLEST_GROUP = 3


def group_results(study: Study, by: str) -> list[dict[str, Any]]:
    """Each group's gains are estimates from the Pairs that it judged."""
    if by not in GROUPINGS:
        raise InputError(f"Results can be split by {', '.join(GROUPINGS)}.")
    found = evaluate(study)
    labels, votes = np.array(worker_groups(found, by), dtype=object), found.evaluation.votes
    theirs = {name: votes[(labels == name)[votes.worker]] for name in sorted(set(labels))}
    return [
        {
            "group": name,
            "workers": int((labels == name).sum()),
            "judgements": len(each),
            "systems": both_sides(found.evaluation.with_votes(each)),
        }
        for name, each in theirs.items()
    ]


def worker_groups(found: Numbered, by: str) -> list[str]:
    """The group of each Worker who is counted."""
    if by == "route":
        labels = dict(Route.choices)
        return [str(labels[each.route]) for each in found.workers]
    groups = _backgrounds(found, by)
    return [groups.get(pk, NOT_GIVEN) for pk in found.worker_ids.tolist()]


def _backgrounds(found: Numbered, by: str) -> dict[int, str]:
    # A reused answer's Worker gave their background in an earlier Study.
    given = Participation.objects.filter(worker__id__range=found.worker_span).order_by("pk")
    if by == "training":
        answers = given.exclude(medical_training=None).values_list("worker", "medical_training")
        return {worker: "With medical training" if trained else "Without" for worker, trained in answers}
    languages = dict(given.exclude(first_language="").values_list("worker", "first_language"))
    sizes = Counter(map(languages.get, found.worker_ids.tolist()))
    return {worker: name if sizes[name] >= SMALLEST_GROUP else OTHER for worker, name in languages.items()}


def mean_ratings(study: Study) -> dict[str, dict[str, Any]]:
    """By System, over the Sentences that it changed and that have been rated. Each Sentence weighs the same."""
    ratings = defaultdict(list)
    rated = counted_seats(study).exclude(judgement__original_rating=None)
    for pair, *both in rated.values_list("study_pair", "judgement__original_rating", "judgement__candidate_rating"):
        ratings[pair].append(both)
    if not ratings:
        return {}
    means = defaultdict(list)
    for name, pair in study.changes.order_by("system").values_list("system__name", "study_pair"):
        if pair in ratings:
            means[name].append([fmean(side) for side in zip(*ratings[pair], strict=True)])
    return {
        name: {"sentences": len(rows), "original": fmean(a for a, _ in rows), "rewrite": fmean(b for _, b in rows)}
        for name, rows in means.items()
    }
