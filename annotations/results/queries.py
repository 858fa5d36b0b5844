"""The reads that compute from a Study's judgements: its results and its gains by group."""

import json
from collections import defaultdict
from datetime import datetime
from statistics import fmean
from typing import Any, NotRequired, TypedDict

import numpy as np

from annotations.files.datasets import COPY_BASELINE
from annotations.files.sheets import Sheet
from annotations.models import Selection, Snapshot, Study, System
from annotations.predictions.queries import WithJudges, with_judges
from annotations.results.designs.base import Figures
from annotations.results.designs.records import read_counted
from annotations.results.designs.results import AnsweredResults, answered_results, study_sections
from annotations.results.model_judges import judge_sections
from annotations.results.readers import JudgementCounts, default_grouping, groupings, judgement_counts, worker_groups
from annotations.results.sheets import ResultParts, Words, words_for
from annotations.studies.designs import design_of
from annotations.studies.evaluation import Numbered, all_counted_seats, evaluate, require_opened
from annotations.studies.remembered import copy_unless_same
from simplifier.metrics.analysis import Conclusions, both_sides, headline
from simplifier.metrics.gain import Gain, judged_count
from simplifier.metrics.measurements import SystemScores

_IN_ORDER = "as_text"
"""The key under which a Snapshot has its results as JSON text, which keeps the order of keys that PostgreSQL drops."""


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
    questions: NotRequired[Figures]
    """The results of the study's own questions, if it has any."""


class JudgedResults(_Totals):
    """The results that rest on a Study's judgements alone. A Snapshot stores these."""

    systems: dict[str, CoveredGain]


class Named(TypedDict):
    """Which study some results are of."""

    id: int
    name: str
    state: str
    design: str
    simulated: bool
    cleanup: int


class _Stored(TypedDict):
    snapshot: int | None
    snapshot_at: datetime | None


class DescribedResults(Named, _Totals, WithJudges):
    """A Study's results, with its name, its state and its automatic scores."""

    systems: dict[str, SystemResults]
    copy: StoredScores | None


class StudyResults(DescribedResults, _Stored):
    """A study's gains. Those of a closed study come from the snapshot whose number and time are given."""


class AnswerResults(Named, AnsweredResults, _Stored, WithJudges):
    """The results of a ranking, rating or comprehension study. Those of a closed one come from a snapshot."""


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
    answers: NotRequired[Figures]
    """Any ranking, questions or comprehension test, each with the groups under `by_group`."""


def study_results(study: Study) -> StudyResults | AnswerResults:
    """Return a Study's results, from its latest Snapshot if it has one."""
    return gain_results(study) if design_of(study).reports_gain else answer_results(study)


def gain_results(study: Study) -> StudyResults:
    """Return the results of a Study that reports gains, with the automatic scores computed so far."""
    results, stored = _latest(study)
    return {**described(study, results), **stored, **with_judges(study)}


def answer_results(study: Study) -> AnswerResults:
    """Return the results of a Study that reports no gain."""
    results, stored = _latest(study)
    answered: AnsweredResults = results
    return {**named(study), **answered, **stored, **with_judges(study)}


def _latest(study: Study) -> tuple[Any, _Stored]:
    """Return the results in a Study's latest Snapshot or, if it has none, those of its answers so far."""
    require_opened(study)
    if not (snapshot := study.snapshots.order_by("number").last()):
        return _computed(study), {"snapshot": None, "snapshot_at": None}
    return results_in(snapshot), {"snapshot": snapshot.number, "snapshot_at": snapshot.created_at}


def results_in(snapshot: Snapshot) -> Any:
    """Return the results that a Snapshot holds, in whichever of the two forms it has them."""
    return json.loads(snapshot.results[_IN_ORDER]) if _IN_ORDER in snapshot.results else snapshot.results


def _computed(study: Study) -> JudgedResults | AnsweredResults:
    if not design_of(study).reports_gain:
        return answered_results(read_counted(study))
    results = judged_results(study, evaluate(study))
    if study.questions:
        results["questions"] = read_counted(study).figures()
    return results


def take_snapshot(study: Study) -> None:
    """Store a closed Study's results. The caller holds the Study's lock."""
    results = _computed(study)
    stored = {_IN_ORDER: json.dumps(results)} if study.questions or not design_of(study).reports_gain else results
    study.snapshots.create(project_id=study.project_id, number=study.snapshots.count() + 1, results=stored)


def result_parts(study: Study, results: DescribedResults) -> ResultParts:
    """Return a Study's gains and the results of its own Questions, as tables and charts are made from them."""
    sections = study_sections(study, results["questions"]) if "questions" in results else []
    return ResultParts(
        study.simulated,
        results["systems"],
        results["missing"],
        conclusions=results,
        sections=[*sections, *judge_sections(study, results)],
        words=study_words(study),
    )


def study_words(study: Study) -> Words:
    return words_for(study.finding_word, study.label_same, study.label_neither)


def named(study: Study) -> Named:
    return {
        "id": study.pk,
        "name": study.name,
        "state": study.state,
        "design": study.design,
        "simulated": study.simulated,
        "cleanup": study.cleanup,
    }


def described(study: Study, results: JudgedResults) -> DescribedResults:
    """Return the results with the Study's name and state, and with each System's automatic scores."""
    systems = list(study.systems.all())
    if study.is_selective:
        scores = Selection.objects.values_list("scores", flat=True).get(study=study) or {}
    else:
        scores = {COPY_BASELINE: study.dataset.copy_scores} | {each.name: each.scores for each in systems}
    return {
        **named(study),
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
    evaluation = found.evaluation
    figures = copy_unless_same(study, headline, evaluation.inputs, lambda: headline(evaluation))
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
        "rounds_done": study.rounds_done if design_of(study).runs_in_rounds else None,
        "missing": missing,
        **figures,
        "systems": systems,
    }


def _judgements(study: Study, found: Numbered) -> JudgementCounts:
    is_verified = np.array([each.verified for each in found.workers], dtype=bool)
    # A search gives up the Seats that only its dropped Systems need.
    needed = study.seats.count() if design_of(study).runs_in_rounds else study.pair_count * study.judges
    unverified = int((~is_verified[found.evaluation.votes.worker]).sum())
    return judgement_counts(study, found.judgement_ids, needed=needed, sources=found.sources, unverified=unverified)


def grouped_results(study: Study, by: str | None = None) -> GroupedResults:
    """Return the results within each group of Workers, and the simplicity ratings."""
    by, design = by or default_grouping(study), design_of(study)
    grouped: GroupedResults = {"simulated": study.simulated, "groups": [], "ratings": {}}
    if design.reports_gain:
        grouped["groups"], grouped["ratings"] = group_results(study, by), mean_ratings(study)
    if study.questions or not design.reports_gain:
        found = read_counted(study)
        groups = worker_groups(study, found.worker_ids, by)
        grouped["answers"] = found.figures({groupings(study)[by]: groups})
    return grouped


def group_sheets(study: Study, grouped: GroupedResults) -> list[Sheet]:
    """Return the tables that split a Study's rankings, ratings or comprehension by group."""
    sections = study_sections(study, grouped["answers"]) if "answers" in grouped else []
    return [sheet for section in sections for sheet in section.sheets if sheet.key.endswith("by-group")]


def group_results(study: Study, by: str) -> list[WorkerGroup]:
    """Return the gains within each group of Workers. They are estimates from the Pairs that the group judged."""
    found = evaluate(study)
    labels, votes = np.array(worker_groups(study, found.worker_ids.tolist(), by), dtype=object), found.evaluation.votes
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


def mean_ratings(study: Study) -> dict[str, MeanRatings]:
    """Return each System's mean ratings, over its changed Sentences that are rated. Each of those weighs the same."""
    ratings = defaultdict(list)
    rated = all_counted_seats(study).filter(judgement__original_rating__isnull=False)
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
