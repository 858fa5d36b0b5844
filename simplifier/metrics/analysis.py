"""Every figure that rests on human judgements. A study, a file and an archive all come here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simplifier.metrics.breakdowns import by_sentences, by_workers
from simplifier.metrics.comparisons import rank
from simplifier.metrics.correlation import Score, correlations
from simplifier.metrics.evaluation import Evaluation, Votes
from simplifier.metrics.findings import findings
from simplifier.metrics.gain import Gain, gains
from simplifier.metrics.head_to_head import head_to_head, mirrored
from simplifier.metrics.reliability import reliability
from simplifier.metrics.replacements import Replacement, replacement_effects


@dataclass(frozen=True)
class Evidence:
    evaluation: Evaluation
    excluded: Votes = field(default_factory=Votes.of)
    sentence_groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each way to group them, every sentence's group."""
    worker_groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    replacements: Sequence[Sequence[Replacement]] = ()
    """For each pair."""
    scores: Mapping[str, Score] = field(default_factory=dict)


def headline(evaluation: Evaluation) -> dict[str, Any]:
    """The gains and what they establish, quickly enough for a page that refreshes itself."""
    by_system, ranking = both_sides(evaluation), rank(evaluation)
    stopped = evaluation.stopped
    return {
        "systems": by_system,
        "changed_shares": {name: evaluation.changed_share(_row_of(evaluation, name)) for name in by_system},
        "ranking": ranking,
        "findings": findings(evaluation, by_system, ranking),
        "head_to_head": head_to_head(evaluation),
        "stopped": None if stopped is None else {name: stopped.get(name) for name in evaluation.systems},
    }


def details(evidence: Evidence, replacement_ends: int | None = None) -> dict[str, Any]:
    evaluation = evidence.evaluation
    return {
        "reliability": reliability(evaluation),
        "with_excluded": _with_excluded(evidence),
        "by_sentences": [
            group for by, labels in evidence.sentence_groups.items() for group in by_sentences(evaluation, by, labels)
        ],
        "by_workers": [
            group for by, labels in evidence.worker_groups.items() for group in by_workers(evaluation, by, labels)
        ],
        "replacements": replacement_effects(evaluation, evidence.replacements, replacement_ends),
        "correlations": correlations(evaluation, evidence.scores),
    }


def analyse(evidence: Evidence) -> dict[str, Any]:
    return headline(evidence.evaluation) | details(evidence)


def _row_of(evaluation: Evaluation, system: str) -> str:
    return next(iter(evaluation.systems)) if system == evaluation.baseline else system


def both_sides(evaluation: Evaluation) -> dict[str, Gain]:
    """Each system's gain and, head to head, the baseline's too."""
    found = gains(evaluation)
    if evaluation.baseline is None:
        return found
    return {evaluation.baseline: mirrored(*found.values())} | found


def _with_excluded(evidence: Evidence) -> dict[str, Any] | None:
    evaluation, excluded = evidence.evaluation, evidence.excluded
    if not len(excluded):
        return None
    return {
        "workers": len(np.unique(excluded.worker)),
        "judgements": len(excluded),
        "systems": both_sides(evaluation.with_votes(evaluation.votes + excluded)),
    }
