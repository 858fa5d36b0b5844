"""Seeded draws that give the same result on any machine and in any order of input."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate


def uniform(seed: object, key: str) -> float:
    """Return a number from 0 to 1 that is fixed for a seed and a key, and as if random across them."""
    return int.from_bytes(hashlib.sha256(f"{seed}\0{key}".encode()).digest()[:6]) / 2**48


def draw_stratified(strata: Mapping[str, Collection[str]], size: int | None, seed: int) -> dict[str, float]:
    """Draw `size` different keys, or all if it is None, and return each with its chance of being drawn.

    Strata may share keys. Every key has one random number, and the strata take turns to take their lowest. Each so gets
    a simple random sample of the same size, and the samples overlap as far as they can. A stratum also receives keys
    that another drew, which over-represents the shared ones unless each is weighted by 1 / its chance.
    """
    numbers = {key: uniform(seed, key) for keys in strata.values() for key in keys}
    if size is None or size >= len(numbers):
        return dict.fromkeys(numbers, 1.0)
    waiting = {name: sorted(strata[name], key=numbers.__getitem__, reverse=True) for name in sorted(strata)}
    drawn: dict[str, float] = {}
    while len(drawn) < size:
        for keys in waiting.values():
            if keys and len(drawn) < size:
                drawn[keys.pop()] = 0.0
    for name, keys in waiting.items():
        # A key was drawn if its number is below that of the first key left over in any of its strata.
        threshold = numbers[keys[-1]] if keys else 1.0
        for key in drawn.keys() & strata[name]:
            drawn[key] = max(drawn[key], threshold)
    return drawn


def draw_across_groups(groups: Sequence[str], size: int, seed: int) -> list[int]:
    """Return the places of `size` things, in order. `groups` has each thing's group, or is blank where it has none.

    Every group gives its share, and every thing has about the same chance. A larger draw holds every smaller one.
    """
    members: dict[str | int, list[int]] = defaultdict(list)
    for place, group in enumerate(groups):
        members[group or place].append(place)
    turns = {}
    for places in members.values():
        # A group's things come up at even steps, in a random order and from a random start.
        start = uniform(seed, f"start {places[0]}")
        for step, place in enumerate(sorted(places, key=lambda place: uniform(seed, str(place)))):
            turns[place] = (start + step) / len(places)
    return sorted(sorted(turns, key=turns.__getitem__)[:size])


def split_groups(sizes: Mapping[str, int], share: float, seed: int) -> set[str]:
    """Return whole groups, taken in random order, whose sizes come nearest to `share` of the total.

    At least one group is taken, and at least one is left.
    """
    groups = sorted(sizes, key=lambda group: uniform(seed, group))
    totals = list(accumulate(sizes[group] for group in groups))
    count = min(range(1, len(groups)), key=lambda count: abs(totals[count - 1] - share * totals[-1]))
    return set(groups[:count])
