"""Whether the cells of a column read like rewrites of the originals beside them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

ROWS_READ = 200
# Words that share this many letters count as the same: "swelling" and "swells", "presentó" and "presenta".
_STEM_LETTERS = 4
_CHARACTERS_READ = 2000
_NUMBER_OR_DATE = re.compile(r"[\W\d]*\d(?:[\W\d]|(?<=\d)[eT](?=[-+\d]))*Z?|[+-]?inf|true|false|[-–.]", re.I)
_INSTRUCTION = re.compile(r":\Z|\A(?:you are|please|simplify|rewrite|explain|make th|simplifica|reescribe)", re.I)

Pairs = Sequence[tuple[str, str]]
"""For some rows, the original and a filled cell beside it."""


@dataclass(frozen=True)
class Likeness:
    """What a column's cells have in common with their originals."""

    is_related: bool
    """The cells share many words with their originals, or clearly more with their own than with another row's."""
    is_prose: bool
    """The cells are sentences, and not labels such as a name, a ward or a code."""
    length_ratio: float
    """The median of a cell's length over its original's."""
    originals_are_prose: bool
    is_prompt: bool
    """The cells are the originals set in the same words, or a few instructions that are repeated."""
    is_repetitive: bool
    """Rows with different originals mostly have the same few cells."""
    are_both_terse: bool
    """Originals and cells are all sentences so short that a rewrite need not keep a word: "Afebrile.", "No fever."."""


def are_numbers(cells: Sequence[str]) -> bool:
    """Return whether most cells are numbers, dates, times or truth values. A stray word doesn't make them text."""
    return 2 * sum(len(cell) < 40 and bool(_NUMBER_OR_DATE.fullmatch(cell)) for cell in cells) > len(cells)


def are_lists(cells: Sequence[str]) -> bool:
    """Return whether most cells are lists or objects, as JSON and Python write them."""
    return 2 * sum(bool(re.match(r"""\[\]\Z|\[[\[{'"]|\{['"]""", cell)) for cell in cells) > len(cells)


def is_prose(cells: Sequence[str]) -> bool:
    """Return whether at least half of the cells have four words or end as a sentence does."""
    sentences = sum(len(cell.split(maxsplit=3)) > 3 or cell.endswith((".", "!", "?")) for cell in cells)
    return bool(cells) and 2 * sentences >= len(cells)


def likeness(pairs: Pairs) -> Likeness:
    originals, cells = zip(*pairs, strict=True)
    different = len(set(originals))
    is_repetitive = different > 1 and 2 * len(set(cells)) <= different
    # Each original and each cell counts once, so that a chat model's repeated refusal doesn't outweigh its rewrites.
    distinct = [
        (original, cell) for cell, original in {cell: original for original, cell in dict(pairs).items()}.items()
    ]
    return Likeness(
        is_related=_is_related(distinct if len(distinct) > 2 else pairs),
        is_prose=is_prose(cells),
        length_ratio=median(len(cell) / len(original) for original, cell in pairs),
        originals_are_prose=is_prose(originals),
        is_prompt=(different > 1 and _is_template(pairs)) or (is_repetitive and all(map(_INSTRUCTION.search, cells))),
        is_repetitive=is_repetitive,
        are_both_terse=all(len(text.split()) < 4 and text.endswith(".") for text in (*originals, *cells)),
    )


def _is_related(pairs: Pairs) -> bool:
    """A free rewrite shares few words with its original, but still more than with the others, row after row."""
    stems = [(_stems(original), _stems(cell)) for original, cell in pairs]
    own = [_overlap(original, cell) for original, cell in stems]
    count = len(stems)
    if fmean(own) >= 0.35 or count == 1:
        return fmean(own) >= 0.2
    # Neighbouring rows are compared too, so that a column that describes whole documents doesn't pass.
    steps = sorted({1, count // 2, count - 1})
    others = [fmean(_overlap(stems[(i + step) % count][0], stems[i][1]) for step in steps) for i in range(count)]
    wins = sum(mine > other for mine, other in zip(own, others, strict=True))
    losses = sum(mine < other for mine, other in zip(own, others, strict=True))
    return 2 * wins >= max(count, 3) and wins >= 3 * losses and fmean(own) >= 1.4 * fmean(others)


def _stems(text: str) -> set[str]:
    return {word[:_STEM_LETTERS] for word in re.findall(r"\w+", text[:_CHARACTERS_READ].casefold())}


def _overlap(first: set[str], second: set[str]) -> float:
    """Return Dice's coefficient: 1 for the same words, and 0 for none in common."""
    return 2 * len(first & second) / (len(first) + len(second) or 1)


def _is_template(pairs: Pairs) -> bool:
    if not all(original in cell for original, cell in pairs):
        return False
    around = [set(cell.replace(original, " ", 1).split()) for original, cell in pairs]
    shared = set.intersection(*around)
    return sum(map(len, shared)) > 3 and 2 * len(shared) >= median(map(len, around))
