"""The reads that compute from a Study's judgements: its results and its gains by group."""

from collections import Counter, defaultdict
from datetime import datetime
from statistics import fmean
from typing import NotRequired, TypedDict

import numpy as np

from annotations.files.datasets import COPY_BASELINE
from annotations.models import Judgement, Participation, Selection, Study, System
from annotations.results.operations import GROUPINGS
from annotations.results.sheets import ResultParts
from annotations.studies.evaluation import Numbered, counted_seats, evaluate, require_opened
from annotations.studies.routes import worker_routes
from simplifier.errors import InputError
from simplifier.metrics.analysis import Conclusions, both_sides, headline
from simplifier.metrics.gain import Gain, judged_count
from simplifier.metrics.measurements import SystemScores

NOT_GIVEN, OTHER = "Not given", "Other"
SMALLEST_GROUP = 3
"""A background that fewer Workers share would point to a person."""


class JudgementCounts(TypedDict):
    needed: int
    counted: int
    reused: int
    surplus: int
    excluded: int
    self_declared: int


class CoveredGain(Gain):
    """A system's gain, with how many sentences it changed or lacks, and the share of its judgements that are in."""

    changed: int
    missing: int
    coverage: float


class SystemResults(CoveredGain):
    """A system's gain and its counts, with its automatic scores, which are null until they are computed."""

    sari: float | None
    bleu: float | None
    flagged: int | None
    signatures: dict[str, str] | None
    kind: str


class StoredScores(SystemScores):
    """Automatic scores, with the number of outputs that seem to change a fact."""

    flagged: int | None


class _Totals(Conclusions):
    judges: int
    # The snapshots that earlier releases stored lack these two.
    sentences: NotRequired[int]
    documents: NotRequired[int | None]
    pairs: int
    complete_pairs: int
    judgements: JudgementCounts
    workers: int
    rounds_done: int | None
    missing: dict[str, int]


class JudgedResults(_Totals):
    """The results that rest on a Study's judgements alone. A Snapshot stores these."""

    systems: dict[str, CoveredGain]


class DescribedResults(_Totals):
    """A Study's results, with its name, its state and its automatic scores."""

    id: int
    name: str
    state: str
    design: str
    simulated: bool
    cleanup: int
    systems: dict[str, SystemResults]
    copy: StoredScores | None


class StudyResults(DescribedResults):
    """A study's results. Those of a closed study come from the snapshot whose number and time are given."""

    snapshot: int | None
    snapshot_at: datetime | None


class WorkerGroup(TypedDict):
    group: str
    workers: int
    judgements: int
    systems: dict[str, Gain]


class MeanRatings(TypedDict):
    """The mean simplicity ratings of a system's rated rewrites and of their originals."""

    sentences: int
    original: float
    rewrite: float


class GroupedResults(TypedDict):
    """A study's gains within each group of workers, and its simplicity ratings by system."""

    simulated: bool
    groups: list[WorkerGroup]
    ratings: dict[str, MeanRatings]


def study_results(study: Study) -> StudyResults:
    """Return a Study's results, from its latest Snapshot if it has one, with the automatic scores computed so far."""
    require_opened(study)
    if snapshot := study.snapshots.order_by("number").last():
        return {**described(study, snapshot.results), "snapshot": snapshot.number, "snapshot_at": snapshot.created_at}
    return {**described(study, judged_results(study, evaluate(study))), "snapshot": None, "snapshot_at": None}


def take_snapshot(study: Study) -> None:
    """Store a closed Study's results. The caller holds the Study's lock."""
    results = judged_results(study, evaluate(study))
    study.snapshots.create(project_id=study.project_id, number=study.snapshots.count() + 1, results=results)


def result_parts(results: DescribedResults) -> ResultParts:
    """Return a Study's results in the form that tables and charts are made from."""
    return ResultParts(results["simulated"], results["systems"], results["missing"], conclusions=results)


def described(study: Study, results: JudgedResults) -> DescribedResults:
    """Return the results with the Study's name and state, and with each System's automatic scores."""
    systems = list(study.systems.all())
    if study.is_selective:
        scores = Selection.objects.values_list("scores", flat=True).get(study=study) or {}
    else:
        scores = {COPY_BASELINE: study.dataset.copy_scores} | {each.name: each.scores for each in systems}
    return {
        "id": study.pk,
        "name": study.name,
        "state": study.state,
        "design": study.design,
        "simulated": study.simulated,
        "cleanup": study.cleanup,
        **results,
        # The order is that of the Study's Systems, since PostgreSQL doesn't keep the order of a Snapshot's keys.
        "systems": {each.name: _scored(each, results["systems"][each.name], scores.get(each.name)) for each in systems},
        "copy": scores.get(COPY_BASELINE),
    }


def _scored(system: System, gain: CoveredGain, scores: StoredScores | None) -> SystemResults:
    return {
        **gain,
        "sari": scores.get("sari") if scores else None,
        "bleu": scores.get("bleu") if scores else None,
        "flagged": scores.get("flagged") if scores else None,
        "signatures": scores.get("signatures") if scores else None,
        "kind": system.kind,
    }


def judged_results(study: Study, found: Numbered) -> JudgedResults:
    """Return the gains, what they establish, and how much of the Study is judged."""
    evaluation, figures = found.evaluation, headline(found.evaluation)
    missing = {each.name: study.missing.get(str(each.pk), 0) for each in found.systems}
    systems: dict[str, CoveredGain] = {}
    for name, gain in figures["systems"].items():
        changed = round(figures["changed_shares"][name] * len(evaluation.originals))
        coverage = judged_count(gain) / (changed * study.judges) if changed else 1.0
        systems[name] = {**gain, "changed": changed, "missing": missing[name], "coverage": coverage}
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
        "systems": systems,
    }


def _judgements(study: Study, found: Numbered) -> JudgementCounts:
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


def default_grouping(study: Study) -> str:
    """Return how a Study's Workers are grouped by default: by training, if the Study asked them about it."""
    return "training" if study.background else "route"


def grouped_results(study: Study, by: str | None = None) -> GroupedResults:
    """Return the gains within each group of Workers, and the simplicity ratings."""
    groups = group_results(study, by or default_grouping(study))
    return {"simulated": study.simulated, "groups": groups, "ratings": mean_ratings(study)}


def group_results(study: Study, by: str) -> list[WorkerGroup]:
    """Return the gains within each group of Workers. They are estimates from the Pairs that the group judged."""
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
    """Return the group of each Worker who is counted, in the order of their numbers."""
    if by == "route":
        labels = {route.name: route.label for route in worker_routes().values()}
        return [str(labels[each.route]) for each in found.workers]
    groups = _backgrounds(found, by)
    return [groups.get(pk, NOT_GIVEN) for pk in found.worker_ids.tolist()]


def _backgrounds(found: Numbered, by: str) -> dict[int, str]:
    """Return, by Worker id, the group of each Worker who answered the question on training or on language."""
    # A reused answer's Worker gave their background in an earlier Study.
    given = Participation.objects.filter(worker__id__range=found.worker_span).order_by("pk")
    if by == "training":
        answers = given.exclude(medical_training=None).values_list("worker", "medical_training")
        return {worker: "With medical training" if trained else "Without" for worker, trained in answers}
    languages = dict(given.exclude(first_language="").values_list("worker", "first_language"))
    sizes = Counter(map(languages.get, found.worker_ids.tolist()))
    return {worker: name if sizes[name] >= SMALLEST_GROUP else OTHER for worker, name in languages.items()}


def mean_ratings(study: Study) -> dict[str, MeanRatings]:
    """Return each System's mean ratings, over its changed Sentences that are rated. Each of those weighs the same."""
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
