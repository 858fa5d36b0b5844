"""Answers about one text at a time: means on scales, and the shares of unordered options."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from operator import eq
from typing import TypedDict

import numpy as np

from simplifier.errors import InputError
from simplifier.metrics.columns import by_first_appearance
from simplifier.metrics.comparisons import Comparison, in_tiers
from simplifier.metrics.designs.answers import RatingAnswer
from simplifier.metrics.designs.by_column import AnswerColumns
from simplifier.metrics.designs.means import (
    NO_ANSWERS,
    Agreement,
    Counts,
    ReaderGroup,
    Sample,
    SystemMeans,
    agreement_of,
    caveats,
    counts_of,
    tier_findings,
    worker_count,
)
from simplifier.metrics.designs.roles import ColumnMapping
from simplifier.metrics.designs.tables import answer_columns_in
from simplifier.metrics.display import format_share, listed
from simplifier.metrics.evaluation import Array

MOST_OPTIONS = 50
_MOST_POINTS = 11
"""A scale with more points than this is counted in ten bands."""


@dataclass(frozen=True)
class Asked:
    """What a researcher can say about a question, beyond what its answers show."""

    wording: str = ""
    scale: tuple[float, float] | None = None
    """The ends of the scale. By default they are the lowest and the highest rating given."""
    options: Sequence[str] = ()
    """The unordered options, in the order to report them in. With these, numbers are names of options too."""


class MeanRating(TypedDict):
    """A system's mean rating with its 95% interval, and how often each point or band of the scale was given."""

    mean: float
    ci: list[float] | None
    n: int
    distribution: dict[str, int]


class GroupRatings(ReaderGroup):
    """The mean ratings of one group of readers."""

    systems: dict[str, MeanRating]


class ScaleResults(TypedDict):
    """The answers to one question with a scale."""

    wording: str
    scale: list[float]
    systems: dict[str, MeanRating]
    """The highest mean first."""
    between: list[Comparison]
    tiers: list[list[str]]
    agreement: Agreement
    by_group: list[GroupRatings]


class OptionShare(TypedDict):
    """How often an option was chosen, and its share with a 95% interval."""

    count: int
    share: float
    ci: list[float] | None


class SystemChoices(TypedDict):
    """The options that were chosen for one system."""

    n: int
    options: dict[str, OptionShare]


class GroupChoices(ReaderGroup):
    """The options that one group of readers chose."""

    systems: dict[str, SystemChoices]


class ChoiceResults(TypedDict):
    """The answers to one question with unordered options."""

    wording: str
    systems: dict[str, SystemChoices]
    agreement: Agreement
    by_group: list[GroupChoices]


class RatingResults(TypedDict):
    """The answers to each question: those with a scale in `questions`, and those with options in `choices`."""

    counts: Counts
    questions: dict[str, ScaleResults]
    choices: dict[str, ChoiceResults]
    findings: list[str]


def analyse_ratings(
    records: object, columns: ColumnMapping | None = None, *, questions: Mapping[str, Asked] | None = None
) -> RatingResults:
    """Return each system's mean, or its shares of options, from records with an item, system, question and rating."""
    answers = answer_columns_in(records, RatingAnswer, columns)
    results = RatingResults(counts=counts_of(answers), questions={}, choices={}, findings=[])
    for question in answers.column("question").different():
        asked, own = (questions or {}).get(question, Asked()), answers.having("question", question)
        wording = asked.wording or next(filter(None, own.column("wording").different()), question)
        if asked.options or own.column("rating").where(lambda rating: isinstance(rating, str)).any():
            results["choices"][question] = _choice_results(own, wording, asked.options)
        else:
            results["questions"][question] = _scale_results(own, wording, asked.scale or own[0].scale_ends)
    results["findings"] = list(_findings(results)) if answers else [NO_ANSWERS]
    return results


def _scale_results(
    answers: AnswerColumns[RatingAnswer], wording: str, given: tuple[float, float] | None
) -> ScaleResults:
    sample, systems = Sample.of(answers), answers.column("system")
    values = answers.column("rating").array(float)
    low, high = map(float, given or (values.min(), values.max()))
    if len(outside := values[(values < low) | (values > high)]):
        raise InputError(f"The rating {outside[0]:g} of “{wording}” is not on its scale, from {low:g} to {high:g}.")
    labels, bands = _bands(values, low, high)

    def rated(places: Array | slice) -> tuple[dict[str, MeanRating], SystemMeans]:
        means, ratings = SystemMeans(sample[places], systems[places], values[places], (low, high)), {}
        for name in means.order:
            counts = np.bincount(bands[places][means.places[name]], minlength=len(labels)).tolist()
            distribution = dict(zip(labels, counts, strict=True))
            ratings[name] = MeanRating(
                mean=means.means[name], ci=means.intervals[name], n=sum(counts), distribution=distribution
            )
        return ratings, means

    ratings, means = rated(slice(None))
    between = means.between(means.order)
    # Ordinal α takes a time that grows with the square of the distinct values, so they are cut to a hundred steps.
    steps = np.round(100 * (values - low) / (high - low or 1))
    return ScaleResults(
        wording=wording,
        scale=[low, high],
        systems=ratings,
        between=between,
        tiers=in_tiers(means.order, between),
        agreement=agreement_of(_outputs(answers), steps, "ordinal"),
        by_group=[
            GroupRatings(by=by, group=group, workers=worker_count(answers[places]), systems=rated(places)[0])
            for (by, group), places in answers.places_by_group()
        ],
    )


def _bands(values: Array, low: float, high: float) -> tuple[list[str], Array]:
    """Return the names of a scale's points or bands, and the number of each value's."""
    points = np.unique(values)
    if high - low < _MOST_POINTS and not (np.append(points, low) % 1).any():
        points = np.arange(low, high + 0.5)
    elif len(points) > _MOST_POINTS or high - low >= _MOST_POINTS:
        edges = np.linspace(low, high, 11)
        labels = [f"{start:z.12g} to {end:z.12g}" for start, end in pairwise(edges)]
        return labels, np.searchsorted(edges[1:-1], values, side="right")
    return [f"{point:z.12g}" for point in points], np.searchsorted(points, values)


def _choice_results(answers: AnswerColumns[RatingAnswer], wording: str, offered: Sequence[str]) -> ChoiceResults:
    sample, systems = Sample.of(answers), answers.column("system")
    chosen = answers.column("rating").map(lambda rating: rating if isinstance(rating, str) else f"{rating:g}")
    options = [*offered, *sorted(set(chosen.values) - set(offered))]
    if len(options) > max(MOST_OPTIONS, len(offered)):
        raise InputError(f"“{wording}” has {len(options):,} different answers. Leave out questions with free text.")

    def shares(places: Array | slice) -> dict[str, SystemChoices]:
        own, picks, part = systems[places], chosen[places], sample[places]
        names, numbers = own.sorted()
        found = {
            str(name): SystemChoices(n=n, options={})
            for name, n in zip(names, np.bincount(numbers).tolist(), strict=True)
        }
        for option in options:
            means = SystemMeans(part, own, picks.where(partial(eq, option)).astype(float))
            for name, each in found.items():
                share = means.means[name]
                each["options"][option] = {
                    "count": round(share * each["n"]),
                    "share": share,
                    "ci": means.intervals[name],
                }
        return found

    return ChoiceResults(
        wording=wording,
        systems=shares(slice(None)),
        agreement=agreement_of(_outputs(answers), chosen.numbers()),
        by_group=[
            GroupChoices(by=by, group=group, workers=worker_count(answers[places]), systems=shares(places))
            for (by, group), places in answers.places_by_group()
        ],
    )


def _outputs(answers: AnswerColumns[RatingAnswer]) -> Array:
    return by_first_appearance(answers.items, answers.column("system").numbers())


def _findings(results: RatingResults) -> Iterator[str]:
    intervals: dict[str, object] = {}
    for scale in results["questions"].values():
        on = f"On “{scale['wording']}”, "
        for sentence in tier_findings(scale["tiers"], scale["between"], "Readers rated {} higher than {}."):
            yield on + sentence[0].lower() + sentence[1:]
        for name, rating in scale["systems"].items():
            intervals[name] = intervals.get(name) or rating["ci"]
            if len(scale["systems"]) == 1:
                yield f"{on}the mean rating of {name} is {rating['mean']:z.2f}."
    for choice in results["choices"].values():
        for name, system in choice["systems"].items():
            most = max(each["share"] for each in system["options"].values())
            commonest = listed(sorted(f"“{key}”" for key, each in system["options"].items() if each["share"] == most))
            yield f"On “{choice['wording']}”, readers of {name} most often chose {commonest} ({format_share(most)})."
    yield from caveats(results["counts"], intervals)
