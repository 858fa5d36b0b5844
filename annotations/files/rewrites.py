"""Judging whether the cells of a column read like rewrites of the originals beside them."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from statistics import fmean, median

from simplifier.identifiers import find_identifiers
from simplifier.languages import spaced_out, word_count

ROWS_READ = 200
MANY_SHARED_WORDS = 0.35
# Words that share this many letters count as the same: "swelling" and "swells", "presentó" and "presenta".
_STEM_LETTERS = 4
_CHARACTERS_READ = 2000
_NUMBER_OR_DATE = re.compile(
    r"[\W\d]*\d(?:[\W\d]|(?<=\d)[eT](?=[-+\d])|[AP]M|GMT|UTC)*Z?|[+-]?inf|true|false|[-–.]", re.I
)
_INSTRUCTION = re.compile(
    r":\Z|\A\W*(?:you are|please|simplify|rewrite|explain|make th|put |turn |translate|summari[sz]e|instruction|"
    r"simplifica |reescribe|explica )",
    re.I,
)
_TAG = re.compile(r"</?[a-z]+>")
_CITATION_OR_CODE = re.compile(r"\bet al\b|\bdoi\b|\bPMID|https?://|\b(?:19|20)\d\d[;)]|\A\S*\d\S*\Z", re.I)
_ROWS_SCANNED = 20

Pairs = Sequence[tuple[str, str]]
"""For some rows, the original and a filled cell beside it."""


def are_numbers(cells: Sequence[str]) -> bool:
    """Return whether most cells are numbers, dates, times or truth values. A stray word doesn't make them text."""
    return _is_most(len(cell) < 40 and bool(_NUMBER_OR_DATE.fullmatch(cell)) for cell in cells)


def are_lists(cells: Sequence[str]) -> bool:
    """Return whether most cells are lists or objects, as JSON and Python write them."""
    return _is_most(bool(re.match(r"""\[\]\Z|\[[\[{'"]|\{['"]""", cell)) for cell in cells)


def are_citations_or_codes(cells: Sequence[str]) -> bool:
    """Return whether most cells cite a paper or a web page, or are one word with a digit in it."""
    return _is_most(bool(_CITATION_OR_CODE.search(cell)) for cell in cells)


def is_prose(cells: Sequence[str]) -> bool:
    """Return whether at least half of the cells have four words or end as a sentence does."""
    sentences = sum(word_count(cell[:_CHARACTERS_READ]) > 3 or cell.endswith((".", "!", "?")) for cell in cells)
    return bool(cells) and 2 * sentences >= len(cells)


class Likeness:
    """What a column's cells have in common with their originals.

    Each measure is computed only when it is asked for, since most callers need one or two and some are slow.
    """

    def __init__(self, pairs: Pairs) -> None:
        self.pairs = pairs
        self.originals, self.cells = zip(*pairs, strict=True)

    @cached_property
    def is_related(self) -> bool:
        """Whether the cells share many words with their originals, or clearly more than with other rows' originals."""
        # Each original and each cell counts once, so that a model's repeated refusal doesn't outweigh its rewrites.
        original_of = {cell: original for original, cell in dict(self.pairs).items()}
        distinct = [(original, cell) for cell, original in original_of.items()]
        return _is_related(distinct if len(distinct) > 2 else self.pairs)

    @cached_property
    def shared_words(self) -> float:
        """The mean share of words that a cell and its original have in common."""
        return fmean(_overlap(_stems(original), _stems(cell)) for original, cell in self.pairs)

    @cached_property
    def is_prose(self) -> bool:
        """Whether the cells are sentences, and not labels such as a name, a ward or a code."""
        return is_prose(self.cells)

    @cached_property
    def originals_are_prose(self) -> bool:
        return is_prose(self.originals)

    @cached_property
    def length_ratio(self) -> float:
        """The median of a cell's length over its original's."""
        return median(len(cell) / len(original) for original, cell in self.pairs)

    @cached_property
    def wraps_original(self) -> bool:
        """Whether most cells have their whole original in them, and more."""
        return _is_most(original in cell and len(cell) > len(original) + 5 for original, cell in self.pairs)

    @cached_property
    def is_of_another_form(self) -> bool:
        """Whether most cells have tags or are short fragments, as diagnoses are, while their originals are not."""
        return _is_most(_is_of_another_form(*pair) for pair in self.pairs)

    @cached_property
    def adds_identifiers(self) -> bool:
        """Whether most of the first cells have a name, a date or a record number that their originals lack."""
        return _is_most(_adds_identifiers(*pair) for pair in self.pairs[:_ROWS_SCANNED])

    @cached_property
    def is_repetitive(self) -> bool:
        """Whether rows with different originals mostly have the same few cells."""
        different = len(set(self.originals))
        return different > 1 and 2 * len(set(self.cells)) <= different

    @cached_property
    def is_prompt(self) -> bool:
        """Whether the cells are instructions, repeated or with each original set in them."""
        return (self.wraps_original or self.is_repetitive) and all(map(_INSTRUCTION.search, self.cells))

    @cached_property
    def are_both_terse(self) -> bool:
        """Whether all the texts are sentences so short that a rewrite need keep no word: "Afebrile.", "No fever."."""
        return all(len(text.split()) < 4 and text.endswith(".") for text in (*self.originals, *self.cells))


def _is_related(pairs: Pairs) -> bool:
    """Return whether the cells share enough words with their own originals to be rewrites of them.

    A free rewrite shares few words with its original, but still more than with the others, row after row.
    """
    stems = [(_stems(original), _stems(cell)) for original, cell in pairs]
    own = [_overlap(original, cell) for original, cell in stems]
    count = len(stems)
    if fmean(own) >= MANY_SHARED_WORDS or count == 1:
        return fmean(own) >= 0.2
    # Neighbouring rows are compared too, so that a column that describes whole documents doesn't pass.
    steps = sorted({1, count // 2, count - 1})
    others = [fmean(_overlap(stems[(i + step) % count][0], stems[i][1]) for step in steps) for i in range(count)]
    wins = sum(mine > other for mine, other in zip(own, others, strict=True))
    losses = sum(mine < other for mine, other in zip(own, others, strict=True))
    return 2 * wins >= max(count, 3) and wins >= 3 * losses and fmean(own) >= 1.4 * fmean(others)


def _stems(text: str) -> set[str]:
    return {word[:_STEM_LETTERS] for word in re.findall(r"\w+", spaced_out(text[:_CHARACTERS_READ]).casefold())}


def _overlap(first: set[str], second: set[str]) -> float:
    """Return Dice's coefficient: 1 for the same words, and 0 for none in common."""
    return 2 * len(first & second) / (len(first) + len(second) or 1)


def _is_most(truths: Iterable[bool]) -> bool:
    """Return whether more than half of `truths` are true."""
    listed = list(truths)
    return 2 * sum(listed) > len(listed)


def _is_of_another_form(original: str, cell: str) -> bool:
    """Return whether a cell has tags that its original lacks, or is a short fragment beside a sentence.

    A fragment that starts as its original does is a rewrite that was cut off, and doesn't count.
    """
    if _TAG.search(cell) and not _TAG.search(original):
        return True
    is_fragment = original.endswith(".") and not cell.endswith((".", "!", "?")) and len(cell) < 0.6 * len(original)
    return is_fragment and not original.casefold().startswith(cell.casefold()[:15])


def _adds_identifiers(original: str, cell: str) -> bool:
    """Return whether a cell has a kind of identifier that its original lacks.

    Kinds are compared, and not values, because a rewrite may spell a date another way.
    """
    kinds = [{kind for kind, _ in find_identifiers(text[:_CHARACTERS_READ])} for text in (original, cell)]
    return not kinds[1] <= kinds[0]
