"""How many sentences it takes to detect a difference in gain, and what they cost.

variance of a difference = (sentence + noise / judges + document × (mates − 1)) / sentences + worker / workers

`mates` is how many of the study's sentences share a sentence's document, itself included.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean
from typing import Literal, TypedDict, cast

import numpy as np

from simplifier.errors import InputError
from simplifier.metrics.clustered import Influence, effective_count
from simplifier.metrics.evaluation import MAX_JUDGES, VERDICTS, Array, Evaluation
from simplifier.metrics.gain import influence
from simplifier.metrics.mixes import Mixer, Model, Outcome, Proposal, with_model
from simplifier.metrics.pace import seconds_a_pair
from simplifier.metrics.paper import PAPER_COUNTS
from simplifier.metrics.planner_settings import (
    GOAL,
    JUDGEMENTS_PER_WORKER,
    MAX_SENTENCES,
    NOTHING_KNOWN,
    WITHOUT_PILOT,
    Known,
    setting_values,
)
from simplifier.metrics.power import Precision

MIN_SENTENCES = 10
USUAL_WORDS = 36
"""The length that is assumed for a pair where no texts are known: two clinical sentences."""
DOCUMENT_SHARE = 0.15
"""Of the variance between sentences, the share that is assumed to come from their document."""
TASTE_SHARE = 0.01
"""Of a vote's variance, the share that is assumed to come from the worker's liking for one system."""
_CURVE = (0.1, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 3)
_LEAST_PILOT_ORIGINALS = 10
_LEAST_PILOT_DOCUMENTS = 10
_LEAST_JUDGED_SHARE = 0.5


class Rates(TypedDict):
    """The parts of the variance that a plan rests on, and how much there is to judge and to test."""

    sentence: float
    noise: float
    worker: float
    document: float
    """The part of `sentence` that the sentences of one document share."""
    pairs_per_sentence: float
    tests: int


class Goal(TypedDict):
    """What the researcher wants to detect, and with what means. The defaults are filled in."""

    difference: float
    power: float
    sentences: int | None
    per_document: float | None
    judges: int
    workers: int | None
    seconds: float
    hourly_pay: float
    fee_percent: float
    model_share: float | None
    model_cost: float
    available: int | None


class StudySize(TypedDict):
    """What a study of so many sentences takes, its power, and the least difference that it can detect."""

    sentences: int
    judgements: int
    workers: int
    hours: float
    cost: float
    power: float
    detectable: float


class Plan(TypedDict):
    """The size of study that reaches a goal, among other sizes."""

    goal: Goal
    rates: Rates
    needed: StudySize | None
    """The smallest study that has the power, or None if none has, as when too few workers differ too much."""
    yours: StudySize | None
    """The study with the goal's own number of sentences, if it has one."""
    too_small: bool
    """Whether fewer sentences are available than are needed."""
    curve: list[StudySize]
    proposal: Proposal


class SourcedPlan(Plan):
    """A plan, and what it rests on."""

    source: Literal["pilot", "paper"]
    knows_length: bool
    """Whether the time of a judgement was given or comes from real texts, and is not assumed."""


@dataclass(frozen=True)
class _Contrast:
    """One system's gain in a pilot, or the difference between two systems' gains."""

    whole: Influence
    by_pair: Array
    """What each pair adds to the error."""

    @classmethod
    def of(cls, pilot: Evaluation, system: str, gain: Influence) -> "_Contrast":
        mean = gain.value / (pilot.changed_share(system) or 1)
        return cls(gain, np.bincount(pilot.votes.pair, gain.weights * (pilot.votes.points - mean), pilot.pair_count))


def goal_of(known: Known = NOTHING_KNOWN, /, **given: float | None) -> Goal:
    """Return the Goal with these settings. One that is not given takes its known value, or else its default."""
    values = setting_values(given, GOAL, known)
    values["seconds"] = values["seconds"] or round(seconds_a_pair(USUAL_WORDS))
    goal = cast(Goal, values | {"available": known.available or values["sentences"]})
    if goal["workers"] and goal["workers"] < goal["judges"]:
        raise InputError(f"{goal['judges']} judgements per pair take at least as many workers.")
    return goal


def plan_from(pilot: Evaluation | None, known: Known = NOTHING_KNOWN, /, **given: float | None) -> SourcedPlan:
    """Plan a study from a pilot's rates or the paper's. `given` are settings by name, and None leaves the default."""
    if pilot and (unused := [each.label for name, each in WITHOUT_PILOT.items() if given.get(name) is not None]):
        raise InputError(f"A pilot brings its own systems and rates, so leave this out: {unused[0]}.")
    rates = pilot_rates(pilot) if pilot else paper_rates(known, **given)
    return {
        **plan(rates, goal_of(known, **given)),
        "source": "pilot" if pilot else "paper",
        "knows_length": bool(known.seconds or given.get("seconds")),
    }


def sentences_per_document(documents: Array | None) -> float:
    """Return the size of a sentence's document, averaged over the sentences."""
    return 1 if documents is None else len(documents) / effective_count(np.bincount(documents))


def paper_rates(known: Known = NOTHING_KNOWN, /, **given: float | None) -> Rates:
    """Return the rates of systems that are like the paper's average one, and share no outputs.

    A single system is taken to be tested against the original.
    """
    systems, changed, pair_share = setting_values(given, WITHOUT_PILOT, known).values()
    has_known_systems = (systems, changed) == (known.systems, known.changed)
    total = {key: sum(counts[key] for counts in PAPER_COUNTS.values()) for key in (*VERDICTS, "U")}
    judged = sum(total[verdict] for verdict in VERDICTS)
    changed = judged / sum(total.values()) if changed is None else changed
    of_a_vote = (total["S"] + total["F"]) / judged - ((total["S"] - total["F"]) / judged) ** 2
    compared = min(systems, 2) * changed
    return Rates(
        sentence=compared * of_a_vote * pair_share,
        noise=compared * of_a_vote * (1 - pair_share),
        worker=compared * changed * of_a_vote * TASTE_SHARE,
        document=compared * of_a_vote * pair_share * DOCUMENT_SHARE,
        pairs_per_sentence=(known.pairs_per_sentence if has_known_systems else None) or systems * changed,
        tests=max(math.comb(systems, 2), 1),
    )


def pilot_rates(pilot: Evaluation) -> Rates:
    """Return the rates of the pilot's systems: averaged over every two, or of the only one against the original."""
    judged_pairs = np.count_nonzero(pilot.sizes)
    if judged_pairs < _LEAST_JUDGED_SHARE * pilot.pair_count:
        raise InputError(
            f"The pilot is too small: {judged_pairs:,} of its {pilot.pair_count:,} pairs are judged, and a plan needs "
            "half of them. Plan from the paper's rates until then, or pilot a small random sample of the sentences."
        )
    by_original, within = replace(pilot, documents=None), _within_pairs(pilot)
    parts = [part for each in _contrasts(by_original) if (part := _parts(by_original, each, within))]
    if not parts:
        raise InputError(
            f"The pilot is too small: it needs votes on about {_LEAST_PILOT_ORIGINALS} originals on which the systems "
            "differ, from two or more workers, and not all alike. Plan from the paper's rates until then."
        )
    sentence, noise, worker = np.mean(parts, axis=0).tolist()
    tests = max(math.comb(len(pilot.systems), 2), 1)
    document = _document_part(pilot, by_original, sentence)
    return Rates(
        sentence=sentence,
        noise=noise,
        worker=worker,
        document=document,
        pairs_per_sentence=pilot.pair_count / len(pilot.originals),
        tests=tests,
    )


def _contrasts(pilot: Evaluation) -> Iterable[_Contrast]:
    """Return the difference between every two systems, or the gain of the only one."""
    judged = [_Contrast.of(pilot, name, found) for name in pilot.systems if (found := influence(pilot, name))]
    differences = (_Contrast(a.whole - b.whole, a.by_pair - b.by_pair) for a, b in combinations(judged, 2))
    return differences if len(judged) > 1 else judged


def _document_part(pilot: Evaluation, by_original: Evaluation, sentence: float) -> float:
    """Return what clustering by document adds to the variance, for each further sentence of a document.

    A pilot with few documents, or few sentences in each, says too little of that, so the usual share is assumed.
    """
    mates, size = sentences_per_document(pilot.documents), len(pilot.originals)
    added = []
    if mates >= 2 and round(size / mates) >= _LEAST_PILOT_DOCUMENTS:
        for each in zip(_contrasts(pilot), _contrasts(by_original), strict=True):
            over_documents, over_originals = (contrast.whole.spread for contrast in each)
            if over_documents and over_originals:
                added.append(over_documents.over_clusters - over_originals.over_clusters)
    return min(max(fmean(added) * size / (mates - 1), 0), sentence) if added else DOCUMENT_SHARE * sentence


def _within_pairs(pilot: Evaluation) -> float:
    """Return the variance of the votes on one pair."""
    votes = pilot.votes
    repeats = len(votes) - np.count_nonzero(pilot.sizes)
    if repeats < _LEAST_PILOT_ORIGINALS:
        return float(votes.points.var()) * (1 - setting_values({}, WITHOUT_PILOT)["pair_share"]) if len(votes) else 0
    return float(np.square(votes.points - pilot.pair_gains[votes.pair]).sum() / repeats)


def _parts(pilot: Evaluation, contrast: _Contrast, within: float) -> tuple[float, float, float] | None:
    """Return the sentence's, the noise's and the worker's part of a variance, or None if the pilot shows too little."""
    spread = contrast.whole.spread
    if not spread or round(spread.clusters) < _LEAST_PILOT_ORIGINALS or spread.over_clusters < 1e-12:
        return None
    weights = np.abs(contrast.whole.weights)
    of_votes = within * (weights @ weights)
    # Judged pairs stand in for the others, which adds a variance that a finished study doesn't have.
    of_gaps = np.mean(pilot.sizes == 0) * (contrast.by_pair @ contrast.by_pair - of_votes)
    return (
        len(pilot.originals) * max(spread.over_clusters - of_votes - of_gaps, 0),
        within * weights.sum(),
        max(spread.over_workers - spread.noise, 0) * spread.workers,
    )


def plan(rates: Rates, goal: Goal) -> Plan:
    """Return the smallest study that reaches the goal, a curve of other sizes around it, and the cheapest mix."""
    sizes = range(MIN_SENTENCES, MAX_SENTENCES + 1)
    least = bisect_left(sizes, goal["power"], key=lambda size: power(rates, goal, size)) + MIN_SENTENCES
    centre = least if least in sizes else 2000
    curve = {min(max(round(centre * each), MIN_SENTENCES), MAX_SENTENCES) for each in _CURVE}
    curve |= {goal["sentences"]} if goal["sentences"] else set()
    return {
        "goal": goal,
        "rates": rates,
        "needed": _study_size(rates, goal, least) if least in sizes else None,
        "yours": _study_size(rates, goal, goal["sentences"]) if goal["sentences"] else None,
        "too_small": bool(goal["available"] and least > (_most_sentences(goal) or 0)),
        "curve": [_study_size(rates, goal, size) for size in sorted(curve)],
        "proposal": _proposal(rates, goal),
    }


def _proposal(rates: Rates, goal: Goal) -> Proposal:
    def outcome(sentences: int, judges: int, explained: float) -> Outcome:
        tried: Goal = {**goal, "judges": judges}
        judgements = _judgements(rates, tried, sentences)
        return Outcome(judgements, _pay_for(judgements, goal), power(rates, tried, sentences, explained))

    available = _most_sentences(goal)
    model = Model(goal["model_share"], goal["model_cost"] * (available or 0) * rates["pairs_per_sentence"] / 1000)
    return Mixer(
        outcome,
        power=goal["power"],
        least_texts=MIN_SENTENCES,
        available=available,
        judges=goal["judges"],
        most_judges=min(goal["workers"] or MAX_JUDGES, MAX_JUDGES),
        model=model,
    ).proposal()


def _most_sentences(goal: Goal) -> int | None:
    return max(goal["available"] or 0, goal["sentences"] or 0) or None


def power(rates: Rates, goal: Goal, sentences: int, explained: float = 0) -> float:
    """Return the chance that a study of so many sentences detects the goal's difference.

    It is the power of the first and strictest of Holm's steps, so with more than two systems it is a lower bound.
    `explained` is the share of the differences between sentences that a model explains, which judges all of them.
    """
    return _precision(rates, goal, sentences, explained).power(goal["difference"])


def workers_for(rates: Rates, goal: Goal, sentences: int) -> int:
    """Return the goal's number of workers or else a usual one, and never more than there are judgements."""
    judgements = _judgements(rates, goal, sentences)
    return min(
        goal["workers"] or max(math.ceil(judgements / JUDGEMENTS_PER_WORKER), goal["judges"], 2), max(judgements, 2)
    )


def _judgements(rates: Rates, goal: Goal, sentences: int) -> int:
    return math.ceil(sentences * rates["pairs_per_sentence"]) * goal["judges"]


def _pay_for(judgements: int, goal: Goal) -> float:
    """Return the workers' pay for so many judgements, with the platform's fee."""
    return judgements * goal["seconds"] / 3600 * goal["hourly_pay"] * (1 + goal["fee_percent"] / 100)


def _mates(goal: Goal, sentences: int) -> float:
    """Return how many sentences of a study of this size share a sentence's document, itself included.

    A sample is spread over all the available documents, and a larger study adds documents like them.
    """
    share = min(sentences / goal["available"], 1) if goal["available"] else 1
    return min(max((goal["per_document"] or 1) * share, 1), sentences)


def _precision(rates: Rates, goal: Goal, sentences: int, explained: float = 0) -> Precision:
    workers = workers_for(rates, goal, sentences)
    votes, of_workers = goal["judges"] * sentences, rates["worker"] / workers
    over_sentences, over_all = (
        (rates["sentence"] + rates["document"] * (_mates(goal, size) - 1)) / size
        for size in (sentences, _most_sentences(goal) or sentences)
    )
    over_clusters = with_model(over_sentences, over_all, explained) + rates["noise"] / votes
    in_both = ((1 - explained) * rates["sentence"] + rates["noise"]) / votes
    return Precision(
        variance=over_clusters + of_workers,
        over_workers=in_both + of_workers,
        over_clusters=over_clusters,
        in_both=in_both,
        workers=workers,
        clusters=sentences / _mates(goal, sentences),
        tests=rates["tests"],
    )


def _study_size(rates: Rates, goal: Goal, sentences: int) -> StudySize:
    precision = _precision(rates, goal, sentences)
    judgements = _judgements(rates, goal, sentences)
    hours = judgements * goal["seconds"] / 3600
    return {
        "sentences": sentences,
        "judgements": judgements,
        "workers": workers_for(rates, goal, sentences),
        "hours": hours,
        "cost": _pay_for(judgements, goal),
        "power": precision.power(goal["difference"]),
        "detectable": precision.detectable(goal["power"]),
    }
