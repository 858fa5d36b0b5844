"""Every figure that rests on human judgements, computed in the same way for a study, a file and an archive."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

import numpy as np

from simplifier.metrics.breakdowns import Group, by_sentences, by_workers
from simplifier.metrics.comparisons import Ranking, rank
from simplifier.metrics.correlation import Correlation, Score, correlations
from simplifier.metrics.evaluation import Evaluation, Votes
from simplifier.metrics.findings import findings
from simplifier.metrics.gain import Gain, Influences, gains, influences
from simplifier.metrics.head_to_head import HeadToHead, head_to_head, mirrored
from simplifier.metrics.reliability import Reliability, reliability
from simplifier.metrics.replacements import Effect, Replacement, replacement_effects


@dataclass(frozen=True)
class Evidence:
    """All that `analyse` takes: the counted votes, and what is known about the sentences, pairs and workers."""

    evaluation: Evaluation
    excluded: Votes = field(default_factory=Votes.of)
    """The votes of excluded workers."""
    sentence_groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each way to group the sentences, every sentence's group."""
    worker_groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    replacements: Iterable[Sequence[Replacement]] = ()
    """The edits in each pair."""
    scores: Mapping[str, Score] = field(default_factory=dict)


class Conclusions(TypedDict):
    """What the systems' gains establish."""

    changed_shares: dict[str, float]
    """By system, the share of the sentences that it changed."""
    ranking: Ranking
    findings: list[str]
    head_to_head: HeadToHead | None
    stopped: dict[str, int | None] | None
    """By system, the round after which a search dropped it, or None if it remains. None in other designs."""


class Headline(Conclusions):
    """Each system's gain, and what the gains establish."""

    systems: dict[str, Gain]


class WithExcluded(TypedDict):
    """How many workers and judgements were excluded, and the gains if they were counted after all."""

    workers: int
    judgements: int
    systems: dict[str, Gain]


class Details(TypedDict):
    """The figures that take longer to compute than the gains."""

    reliability: Reliability
    with_excluded: WithExcluded | None
    by_sentences: list[Group]
    by_workers: list[Group]
    replacements: list[Effect]
    correlations: list[Correlation]


class Figures(Headline, Details):
    """Every figure that rests on human judgements."""


def headline(evaluation: Evaluation) -> Headline:
    """Return the gains and what they establish. It is quick enough for a page that refreshes itself."""
    known = influences(evaluation)
    by_system, ranking = both_sides(evaluation, known), rank(evaluation, known)
    stopped = evaluation.stopped
    return {
        "systems": by_system,
        "changed_shares": {name: evaluation.changed_share(_row_of(evaluation, name)) for name in by_system},
        "ranking": ranking,
        "findings": findings(evaluation, by_system, ranking),
        "head_to_head": head_to_head(evaluation),
        "stopped": None if stopped is None else {name: stopped.get(name) for name in evaluation.systems},
    }


def details(evidence: Evidence, replacement_ends: int | None = None) -> Details:
    """Return the slower figures. With `replacement_ends`, only so many replacements at each end are listed."""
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


def analyse(evidence: Evidence) -> Figures:
    """Return the headline and the details together."""
    return {**headline(evidence.evaluation), **details(evidence)}


def _row_of(evaluation: Evaluation, system: str) -> str:
    """Return the name under which the evaluation holds a system's pairs. A baseline shares those of its rival."""
    return next(iter(evaluation.systems)) if system == evaluation.baseline else system


def both_sides(evaluation: Evaluation, known: Influences | None = None) -> dict[str, Gain]:
    """Return each system's gain and, head to head, the baseline's too."""
    found = gains(evaluation, known)
    if evaluation.baseline is None:
        return found
    return {evaluation.baseline: mirrored(*found.values())} | found


def _with_excluded(evidence: Evidence) -> WithExcluded | None:
    evaluation, excluded = evidence.evaluation, evidence.excluded
    if not len(excluded):
        return None
    return {
        "workers": len(np.unique(excluded.worker)),
        "judgements": len(excluded),
        "systems": both_sides(evaluation.with_votes(evaluation.votes + excluded)),
    }
