"""Which substitutions help and which hurt."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, TypedDict

from simplifier.metrics.evaluation import Evaluation
from simplifier.metrics.gain import gain_of
from simplifier.tokens import words

Replacement = tuple[str, str]
"""A term and what took its place. Either can be empty."""

MAX_WORDS = 8
"""A longer edit is a rewrite, which no other pair will repeat."""
_MAX_TEXT_WORDS = 1000
_LEAST_PAIRS_FOR_INTERVAL = 3


class Effect(TypedDict):
    term: str
    replacement: str
    pairs: int
    alone: int
    """The pairs in which it is the only edit."""
    S: int
    F: int
    sg: float
    ci: list[float] | None


def replacements_between(original: str, candidate: str) -> list[Replacement]:
    """The edits that turn one text into the other, in lower case and without marks."""
    before, after = _plain(original), _plain(candidate)
    # Without its shortcut for common words, the matcher takes seconds on a whole note.
    matcher = SequenceMatcher(None, before, after, autojunk=len(after) > _MAX_TEXT_WORDS)
    return [
        (" ".join(before[a:b]), " ".join(after[c:d])) for kind, a, b, c, d in matcher.get_opcodes() if kind != "equal"
    ]


def recorded_replacements(edits: Sequence[Mapping[str, Any]]) -> list[Replacement]:
    """The simplifier's own record of its edits, in the same form."""
    return [(" ".join(_plain(each["term"])), " ".join(_plain(each["replacement"]))) for each in edits]


def _plain(text: str) -> list[str]:
    return [word for word in words(text) if any(map(str.isalnum, word))]


def replacement_effects(evaluation: Evaluation, by_pair: Sequence[Sequence[Replacement]]) -> list[Effect]:
    """The mean gain of the judged pairs that have each replacement, from the most net help to the most net harm."""
    pairs: dict[Replacement, list[int]] = defaultdict(list)
    for pair, replacements in enumerate(by_pair):
        for each in dict.fromkeys(replacements) if evaluation.sizes[pair] else ():
            if all(len(side.split()) <= MAX_WORDS for side in each):
                pairs[each].append(pair)
    effects = [
        _effect(evaluation, each, having, sum(len(set(by_pair[pair])) == 1 for pair in having))
        for each, having in pairs.items()
    ]
    return sorted(effects, key=lambda each: (-round(each["sg"] * each["pairs"], 9), each["term"], each["replacement"]))


def _effect(evaluation: Evaluation, replacement: Replacement, pairs: list[int], alone: int) -> Effect:
    easier, harder, *_ = evaluation.tallies[pairs].sum(axis=0).tolist()
    is_repeated = len(pairs) >= _LEAST_PAIRS_FOR_INTERVAL
    return Effect(
        term=replacement[0],
        replacement=replacement[1],
        pairs=len(pairs),
        alone=alone,
        S=easier,
        F=harder,
        sg=float(evaluation.pair_gains[pairs].mean()),
        ci=gain_of(evaluation.as_one_system("", pairs), "")["ci"] if is_repeated else None,
    )
