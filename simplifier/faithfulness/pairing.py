"""Which sentences of an original and of its rewrite belong together, and what else to read when judging them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from simplifier.alignment.links import ScoredPair
from simplifier.sentences import sentence_spans

Span = tuple[int, int]
ORIGINAL, REWRITE = SIDES = (0, 1)
"""The places of the two texts in every pair of things."""

LEAST_CHANCE = 0.01
"""The aligner's threshold. A pair of sentences that is too doubtful to be linked may still be context."""
_LINKED = 0.5
# A sentence without a link joins its likeliest partner if their chance is above this.
_JOINS = 0.1
_WORDS_IN_A_PASSAGE = 80
WORDS_IN_CONTEXT = 110
# An original is one passage if it has at most this many words, or two sentences and twice as many words.
_SHORT_ORIGINAL = 20
_MORE_SENTENCES = 2
_PIECE = re.compile(rf"\S+(?:\s+\S+){{0,{_WORDS_IN_A_PASSAGE + 20}}}")


@dataclass
class Group:
    """The numbers of the sentences of one passage, for each side.

    `context` has, for each side, the passage's own sentences and the others that may say part of the same.
    """

    own: tuple[list[int], list[int]]
    context: tuple[list[int], list[int]] = field(default_factory=lambda: ([], []))


def sentences_of(text: str, language: str) -> list[Span]:
    """Return the spans of a text's sentences. One that is too long for a model to read is cut into pieces."""
    return [
        piece.span() for start, end in sentence_spans(text, language) for piece in _PIECE.finditer(text, start, end)
    ]


def pair_up(
    original: Sequence[str], rewrite: Sequence[str], align: Callable[[Sequence[str], Sequence[str]], list[ScoredPair]]
) -> list[Group]:
    """Return the passages of two lists of sentences, in the original's order. Each sentence is in exactly one.

    `align` returns the pairs of sentences above LEAST_CHANCE. It is not called for a short text.
    """
    sizes = [[len(sentence.split()) for sentence in side] for side in (original, rewrite)]
    is_short = len(original) == 1 or sum(sizes[ORIGINAL]) <= _SHORT_ORIGINAL * (2 if len(original) == 2 else 1)
    if is_short and sum(sizes[REWRITE]) <= WORDS_IN_CONTEXT:
        everything = list(range(len(original))), list(range(len(rewrite)))
        return [Group(everything, everything)] if original or rewrite else []
    pairs = sorted(align(original, rewrite), key=lambda pair: -pair[2])
    groups = _linked(pairs, sizes)
    _add_context(groups, pairs, sizes)
    return _in_order(groups)


def _linked(pairs: Sequence[ScoredPair], sizes: Sequence[Sequence[int]]) -> list[Group]:
    """Join sentences into Groups along the pairs, which come best first, for as long as a Group stays short."""
    group_of = (
        [Group(([number], [])) for number in range(len(sizes[ORIGINAL]))],
        [Group(([], [number])) for number in range(len(sizes[REWRITE]))],
    )
    for i, j, chance in pairs:
        first, second = group_of[ORIGINAL][i], group_of[REWRITE][j]
        alone = (not first.own[REWRITE]) + (not second.own[ORIGINAL])
        if first is second or chance < (_JOINS if alone else _LINKED):
            continue
        joined = Group((sorted(first.own[0] + second.own[0]), sorted(first.own[1] + second.own[1])))
        if alone == 2 or all(_words(joined.own[side], sizes[side]) <= _WORDS_IN_A_PASSAGE for side in SIDES):
            for side in SIDES:
                for number in joined.own[side]:
                    group_of[side][number] = joined
    return list({id(group): group for side in group_of for group in side}.values())


def _words(numbers: Iterable[int], sizes: Sequence[int]) -> int:
    return sum(sizes[number] for number in numbers)


def _add_context(groups: Sequence[Group], pairs: Sequence[ScoredPair], sizes: Sequence[Sequence[int]]) -> None:
    """Give each side of each Group its own sentences, and the likeliest further partners of the other side."""
    for side in SIDES:
        partners = defaultdict(list)
        for *numbers, chance in pairs:
            partners[numbers[1 - side]].append((chance, int(numbers[side])))
        for group in groups:
            context = group.context[side]
            context += group.own[side]
            others = sorted((each for number in group.own[1 - side] for each in partners[number]), reverse=True)
            for number in [number for _, number in others if number not in context][:_MORE_SENTENCES]:
                if number not in context and (
                    not context or _words([*context, number], sizes[side]) <= WORDS_IN_CONTEXT
                ):
                    context.append(number)
            context.sort()


def _in_order(groups: Sequence[Group]) -> list[Group]:
    """Return the Groups in the original's order. One with no original follows the one before it in the rewrite."""
    group_at = {number: group for group in groups for number in group.own[REWRITE]}
    place_after, last = {}, -1
    for number in range(len(group_at)):
        last = place_after[number] = (group_at[number].own[ORIGINAL] or [last])[0]

    def place(group: Group) -> tuple[int, int]:
        original, rewrite = group.own
        return (original[0], -1) if original else (place_after[rewrite[0]], rewrite[0])

    return sorted(groups, key=place)
