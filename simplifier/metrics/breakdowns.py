"""Gain within groups of sentences or of workers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypedDict

import numpy as np

from simplifier.metrics.evaluation import Array, Evaluation
from simplifier.metrics.gain import EstimatedGain, gains

BY_LENGTH = "Sentence length"
BLANK, OTHER = "(blank)", "(other)"
MAX_GROUPS = 20
_NUMBER = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]+)?")


class SystemGain(EstimatedGain):
    system: str


class Group(TypedDict):
    """The systems' gains within one group of sentences or of workers."""

    by: str
    group: str
    size: int
    """The number of sentences or of workers in the group."""
    systems: list[SystemGain]


def length_groups(originals: Sequence[str]) -> list[str]:
    """Return each sentence's group, which is its quarter of the sentences by number of words."""
    # Tokenised text puts spaces around punctuation, which must not count as words.
    return _quarters([sum(any(map(str.isalnum, word)) for word in text.split()) for text in originals], " words")


def column_groups(cells: Sequence[str | None], least: int = 2) -> list[str]:
    """Return the group of each cell in a column, which is usually the cell's value.

    A column of many different numbers is cut into quarters. Values that fewer than `least` cells have are pooled.
    """
    values = [" ".join(unicodedata.normalize("NFC", cell or "").split()) for cell in cells]
    counts = Counter(filter(None, values))
    if len(counts) > MAX_GROUPS and all(map(_NUMBER.fullmatch, counts)):
        bands = iter(_quarters([float(value) for value in values if value]))
        return [next(bands) if value else BLANK for value in values]
    kept = {value for value, count in counts.most_common(MAX_GROUPS) if count >= least}
    return [value if value in kept else OTHER if value else BLANK for value in values]


def _quarters(numbers: Sequence[float], unit: str = "") -> list[str]:
    """Return, for each number, the range of the quarter that it falls in, such as "4 to 9 words"."""
    values = np.array(numbers)
    band = np.searchsorted(np.quantile(values, [0.25, 0.5, 0.75], method="lower"), values)
    labels = {}
    for each in np.unique(band):
        ends = (f"{end:.12g}" for end in (values[band == each].min(), values[band == each].max()))
        labels[each] = " to ".join(dict.fromkeys(ends)) + unit
    return [labels[each] for each in band]


def by_sentences(evaluation: Evaluation, by: str, labels: Sequence[str]) -> list[Group]:
    """Return the gains in each group of sentences. `labels` has every sentence's group, and `by` names the grouping."""
    return [_group(by, label, chosen, evaluation.on_sentences(chosen)) for label, chosen in _members(labels)]


def by_workers(evaluation: Evaluation, by: str, labels: Sequence[str]) -> list[Group]:
    """Return the gains in each group of workers. `labels` has every worker's group, and `by` names the grouping."""
    votes = evaluation.votes
    is_counted = np.bincount(votes.worker, minlength=len(labels)) > 0
    members = _members(labels, is_counted)
    return [_group(by, label, chosen, evaluation.with_votes(votes[chosen[votes.worker]])) for label, chosen in members]


def _members(labels: Sequence[str], among: Array | None = None) -> Iterator[tuple[str, Array]]:
    """Yield each group's label and a mask of its members, or nothing if a single group would repeat the whole."""
    each = np.array(labels, dtype=object)
    among = np.ones(len(each), dtype=bool) if among is None else among
    if len(distinct := sorted(set(each[among]), key=_reading_order)) > 1:
        yield from ((label, among & (each == label)) for label in distinct)


def _reading_order(label: str) -> tuple[bool, float, str, str]:
    number = _NUMBER.match(label)
    return label in (BLANK, OTHER), float(number[0]) if number else float("inf"), label.casefold(), label


def _group(by: str, label: str, chosen: Array, part: Evaluation) -> Group:
    systems = [SystemGain(system=name, sg=gain["sg"], ci=gain["ci"]) for name, gain in gains(part).items()]
    return Group(by=by, group=label, size=int(chosen.sum()), systems=systems)
