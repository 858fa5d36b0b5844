"""Agreement between raters, beyond chance.

A unit is the labels that one thing was given, in any order. None, NaN and the missing values of numpy and pandas are
no label, and units with fewer than two labels are passed over. Each coefficient is None where it is undefined: without
units, or with one label throughout.

    krippendorff_alpha([["G1", "G1"], ["G1", "G2", "G2"], ["G3", "G3"]], "ordinal")
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import accumulate, combinations, product
from statistics import fmean
from typing import Any, Literal, get_args

from simplifier.checks import as_label, check_one_of, checked_list
from simplifier.errors import InputError

Unit = Iterable[Hashable]
Level = Literal["nominal", "ordinal"]
_Spread = Callable[[Mapping[Any, int]], float]
"""A function that takes counts of labels, and returns the summed squared distance between every two of them."""


class RepeatedUnits(dict[tuple[Hashable, ...], int]):
    """Different units, each with how often it occurs. It stands for a long list in which the units repeat."""


def raw_agreement(units: Iterable[Unit]) -> float | None:
    """Return the chance that two raters of a unit agree, averaged over the units."""
    return _observed(_tallies(units))


def cohen_kappa(pairs: Iterable[tuple[Hashable, Hashable]]) -> float | None:
    """Return Cohen's κ for two raters (Cohen, 1960). Each pair of labels has the first rater's label first."""
    first: Counter[Hashable] = Counter()
    second: Counter[Hashable] = Counter()
    agreed = 0
    for (a, b), count in _complete(pairs).items():
        first[a] += count
        second[b] += count
        if a == b:
            agreed += count
    total = first.total()
    by_chance = sum(count * second[label] for label, count in first.items())
    return (agreed * total - by_chance) / (total**2 - by_chance) if by_chance != total**2 else None


def _complete(pairs: Iterable[tuple[Hashable, Hashable]]) -> dict[tuple[Hashable, ...], int]:
    """Return how often each pair of labels occurs, without the pairs that lack a label."""
    counts = Counter(tuple(map(as_label, checked_list("pairs[n]", pair))) for pair in pairs)
    if any(len(pair) != 2 for pair in counts):
        raise InputError("Cohen's κ takes a pair of labels for each thing, as `zip(first, second)` gives.")
    return {pair: count for pair, count in counts.items() if None not in pair}


def conger_kappa(units: Iterable[Mapping[Any, Hashable]]) -> float | None:
    """Return Cohen's κ for any number of raters (Conger, 1980). Each unit maps its raters to their labels.

    Chance agreement comes from each rater's own shares of the labels, so for two raters this is `cohen_kappa`. Conger
    has every rater label every unit. Here a unit's chance agreement is that of its own raters, and units weigh the
    same, so someone who labels few units has little effect.
    """
    labelled = ([(as_label(rater), as_label(label)) for rater, label in unit.items()] for unit in units)
    given = ({rater: label for rater, label in unit if label is not None} for unit in labelled)
    compared = [unit for unit in given if len(unit) > 1]
    observed = raw_agreement([list(unit.values()) for unit in compared])
    counts: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    for unit in compared:
        for rater, label in unit.items():
            counts[rater][label] += 1
    by_chance = 0.0
    for raters, repeats in Counter(map(tuple, compared)).items():
        by_chance += repeats * fmean(_chance_of_a_match(counts[a], counts[b]) for a, b in combinations(raters, 2))
    if observed is None or by_chance == len(compared):
        return None
    by_chance /= len(compared)
    return (observed - by_chance) / (1 - by_chance)


def _chance_of_a_match(first: Counter[Hashable], second: Counter[Hashable]) -> float:
    return sum(count * second[label] for label, count in first.items()) / (first.total() * second.total())


def fleiss_kappa(units: Iterable[Unit]) -> float | None:
    """Return Fleiss' κ, for which the raters may differ from unit to unit (Fleiss, 1971).

    Fleiss requires equally many raters for each unit. Here the numbers may differ, and every unit weighs the same.
    """
    tallies = _tallies(units)
    shares: dict[Hashable, float] = defaultdict(float)
    for tally, repeats in tallies:
        for label, count in tally.items():
            shares[label] += repeats * count / tally.total()
    observed = _observed(tallies)
    if observed is None or len(shares) < 2:
        return None
    by_chance = sum(share**2 for share in shares.values()) / sum(shares.values()) ** 2
    return (observed - by_chance) / (1 - by_chance)


def krippendorff_alpha(units: Iterable[Unit], level: Level = "nominal") -> float | None:
    """Return 1 − observed / expected disagreement (Krippendorff, 2004). Ordinal labels rank as they sort."""
    check_one_of("level", level, get_args(Level))
    tallies = _tallies(units)
    totals: Counter[Hashable] = Counter()
    for tally, repeats in tallies:
        for label, count in tally.items():
            totals[label] += repeats * count
    if len(totals) < 2:
        return None
    spread = _ordinal_spread(totals) if level == "ordinal" else _nominal_spread
    observed = sum(repeats * spread(tally) / (tally.total() - 1) for tally, repeats in tallies)
    return 1 - observed * (totals.total() - 1) / spread(totals)


def _nominal_spread(tally: Mapping[Any, int]) -> float:
    return sum(tally.values()) ** 2 - sum(count**2 for count in tally.values())


def _ordinal_spread(totals: Mapping[Any, int]) -> _Spread:
    labels = sorted(totals)
    ends = accumulate(totals[label] for label in labels)
    midrank = {label: end - totals[label] / 2 for label, end in zip(labels, ends, strict=True)}
    return lambda tally: sum(tally[a] * tally[b] * (midrank[a] - midrank[b]) ** 2 for a, b in product(tally, tally))


def _tallies(units: Iterable[Unit]) -> list[tuple[Counter[Hashable], int]]:
    """Return the counts of the labels in each distinct unit that has two or more, and how often that unit occurs."""
    distinct = units if isinstance(units, RepeatedUnits) else _repeats(units)
    tallies = [
        (Counter(each for each in map(as_label, unit) if each is not None), repeats)
        for unit, repeats in distinct.items()
    ]
    return [(tally, repeats) for tally, repeats in tallies if tally.total() > 1]


def _repeats(units: Iterable[Unit]) -> Mapping[tuple[Hashable, ...], int]:
    """Return how often each unit occurs. Few labels make few distinct units, so each is worked out only once."""
    units = checked_list("units", units)
    for one_of_its_type in {type(unit): unit for unit in units if not isinstance(unit, Iterator)}.values():
        checked_list("each unit", one_of_its_type)
    # A masked array's `tolist` has None where the array has a mark that can't be hashed.
    return Counter(tuple(unit.tolist() if hasattr(unit, "tolist") else unit) for unit in units)


def _observed(tallies: list[tuple[Counter[Hashable], int]]) -> float | None:
    """Return the share of agreeing pairs of labels within a unit, averaged over the units."""
    units = sum(repeats for _, repeats in tallies)
    agreed = sum(
        repeats * sum(count * (count - 1) for count in tally.values()) / (tally.total() * (tally.total() - 1))
        for tally, repeats in tallies
    )
    return agreed / units if units else None
