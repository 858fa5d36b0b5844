"""Systems against each other: two for a win rate, or any number for a ranking."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import cycle, islice

from annotations.models import Study, System
from annotations.models.tokens import digest
from annotations.studies.designs.base import Design, Plan, PlannedPair, Use, Versions
from simplifier.errors import InputError
from simplifier.text import canonical

_SETTINGS = ("ratings", "practice", "once_per_original", "reuse", "questions", "labels", "show_original")


class HeadToHead(Design):
    name = "head-to-head"
    settings = _SETTINGS
    reports_gain = has_baseline = True

    def for_systems(self, count: int) -> Design:
        return Ranking() if count > 2 else self

    def check(self, study: Study, systems: Sequence[System], sentences: int) -> None:
        _require_two(systems)

    def add_pairs(self, plan: Plan, study: Study, sentences: Sequence[Versions]) -> None:
        baseline, other = (system.name for system in plan.systems)
        for each in sentences:
            if pair := _pair(study, each, baseline, other, canonical):
                plan.add(pair, Use(each.sentence_id, other, baseline))


class Ranking(Design):
    name = "ranking"
    settings = (*(name for name in _SETTINGS if name != "ratings"), "pairings")

    def check(self, study: Study, systems: Sequence[System], sentences: int) -> None:
        _require_two(systems)
        if not study.pairings:
            return
        every = len(systems) * (len(systems) - 1) // 2
        if study.pairings * sentences < every:
            raise InputError(
                f"{len(systems)} systems make {every} pairings, and {study.pairings} for each of {sentences} texts "
                "would leave some out. Ask for more pairings, or add texts."
            )

    def add_pairs(self, plan: Plan, study: Study, sentences: Sequence[Versions]) -> None:
        """Give each Sentence the next pairings in turn, so that all are used equally often, to within one."""
        every = round_robin([system.name for system in plan.systems])
        in_turn, identity = cycle(every), cache(canonical)  # Each text is in several pairings.
        for each in sentences:
            for rival, system in islice(in_turn, min(study.pairings or len(every), len(every))):
                pair, turned = _pair(study, each, rival, system, identity), _pair(study, each, system, rival, identity)
                if turned and turned.key in plan.by_key:  # Other Systems wrote the same two texts.
                    plan.add(turned, Use(each.sentence_id, rival, system))
                elif pair:
                    plan.add(pair, Use(each.sentence_id, system, rival))
                else:
                    plan.ties.append(Use(each.sentence_id, system, rival))


def _require_two(systems: Sequence[System]) -> None:
    if len(systems) < 2:
        raise InputError(f"A head-to-head study compares two systems or more, not {len(systems)}.")


def _pair(
    study: Study, versions: Versions, rival: str, system: str, identity: Callable[[str], str]
) -> PlannedPair | None:
    """Return the Pair of two Systems' Outputs, or None if `identity` makes them the same."""
    first, second = versions.outputs[rival], versions.outputs[system]
    identities = [identity(first), identity(second)]
    if identities[0] == identities[1]:
        return None
    source = versions.original if study.show_original else ""
    key = digest(*identities, identity(source)) if source else digest(*identities)
    return PlannedPair(key, first, second, versions.original_number, source)


def round_robin(names: Sequence[str]) -> list[tuple[str, str]]:
    """Return every pairing once, in the order of a tournament's rounds, so that any stretch uses the names evenly."""
    circle: list[str | None] = [*names, None] if len(names) % 2 else list(names)
    pairings = []
    for _ in range(len(circle) - 1):
        for first, second in zip(circle[: len(circle) // 2], reversed(circle), strict=False):
            if first is not None and second is not None:
                pairings.append((first, second))
        circle.insert(1, circle.pop())
    return pairings
