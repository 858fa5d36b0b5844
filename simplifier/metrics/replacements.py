"""Which substitutions help and which hurt."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import fmean
from typing import TypedDict

from simplifier.differences import BoundedMatcher
from simplifier.metrics.evaluation import Evaluation
from simplifier.metrics.gain import gain_of
from simplifier.tokens import words

Replacement = tuple[str, str]
"""A term and what took its place. Either can be empty."""

MAX_WORDS = 8
"""A longer edit is a rewrite, which no other pair will repeat."""
_MAX_TEXT_WORDS = 1000
_LEAST_PAIRS_FOR_INTERVAL = 3
_is_word = re.compile(r"[^\W_]").search


class Effect(TypedDict):
    """The votes on the pairs that have one replacement, and their mean gain."""

    term: str
    replacement: str
    pairs: int
    alone: int
    """The number of pairs in which it is the only edit."""
    S: int
    F: int
    sg: float
    ci: list[float] | None


def replacements_between(original: str, candidate: str) -> list[Replacement]:
    """Return the edits that turn one text into the other, in lower case and without punctuation."""
    before, after = _plain(original), _plain(candidate)
    # Most rewrites leave both ends alone, and the matcher's time grows with the square of what it is given.
    start = _alike(before, after)
    end = _alike(before[start:][::-1], after[start:][::-1])
    before, after = before[start : len(before) - end], after[start : len(after) - end]
    if set(before).isdisjoint(after):
        return [(" ".join(before), " ".join(after))] if before or after else []
    # Without its shortcut for common words, the matcher spends its allowance early in a long note.
    matcher = BoundedMatcher(before, after, autojunk=len(after) > _MAX_TEXT_WORDS)
    return [
        (" ".join(before[a:b]), " ".join(after[c:d])) for kind, a, b, c, d in matcher.get_opcodes() if kind != "equal"
    ]


def _alike(a: Sequence[str], b: Sequence[str]) -> int:
    """Return how many words at the start of two texts are the same."""
    return next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def recorded_replacements(edits: Sequence[Mapping[str, str]]) -> list[Replacement]:
    """Return the edits that the simplifier stored with an output, in the form that `replacements_between` gives."""
    return [(" ".join(_plain(each["term"])), " ".join(_plain(each["replacement"]))) for each in edits]


@lru_cache(maxsize=2)  # An original comes with each of its rewrites in turn.
def _plain(text: str) -> tuple[str, ...]:
    return tuple(filter(_is_word, words(text)))


def replacement_effects(
    evaluation: Evaluation, by_pair: Sequence[Sequence[Replacement]], ends: int | None = None
) -> list[Effect]:
    """Return the mean gain of the judged pairs with each replacement, from the most net help to the most net harm.

    Intervals take most of the time, so with `ends` only that many at each end get one.
    """
    pairs: dict[Replacement, list[int]] = defaultdict(list)
    is_alone = [len(set(each)) == 1 for each in by_pair]
    sizes, gains = evaluation.sizes.tolist(), evaluation.pair_gains.tolist()
    easier, harder = evaluation.tallies.T[:2].tolist()
    for pair, replacements in enumerate(by_pair):
        for each in dict.fromkeys(replacements) if sizes[pair] else ():
            if max(each[0].count(" "), each[1].count(" ")) < MAX_WORDS:
                pairs[each].append(pair)
    effects = [
        Effect(
            term=term,
            replacement=replacement,
            pairs=len(having),
            alone=sum([is_alone[pair] for pair in having]),
            S=sum([easier[pair] for pair in having]),
            F=sum([harder[pair] for pair in having]),
            sg=fmean([gains[pair] for pair in having]),
            ci=None,
        )
        for (term, replacement), having in pairs.items()
    ]
    effects.sort(key=lambda each: (-round(each["sg"] * each["pairs"], 9), each["term"], each["replacement"]))
    for place, effect in enumerate(effects):
        if effect["pairs"] >= _LEAST_PAIRS_FOR_INTERVAL and (ends is None or not ends <= place < len(effects) - ends):
            effect["ci"] = gain_of(evaluation.as_one_system("", pairs[effect["term"], effect["replacement"]]), "")["ci"]
    return effects
