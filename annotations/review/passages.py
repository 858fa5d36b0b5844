"""An Item's two texts as a Reviewer's page shows them: in passages that say the same thing, word by word."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext_noop

from annotations.datasets.fact_checks import check_of_rewrite
from annotations.models.review import Item
from simplifier.differences import Difference, differences
from simplifier.faithfulness.records import SHOWN_FIRST, Flag, Passage
from simplifier.passages import quick_passages

LONG_CHARACTERS = 400
"""From this length on, two whole texts are hard to compare, so a review of meaning shows passages too."""
HINTS = {
    "number": gettext_noop("A number may differ."),
    "swap": gettext_noop("Two things may be swapped."),
    "negation": gettext_noop("A “no” may be lost or added."),
    "certainty": gettext_noop("The certainty may differ."),
    "contradiction": gettext_noop("The texts may contradict each other."),
    "term": gettext_noop("A term may be wrong."),
    "omission": gettext_noop("Something may be left out."),
    "addition": gettext_noop("Something may be added."),
}
# Chinese, Japanese and Thai put no spaces between words, so there each character can be chosen by itself.
_UNSPACED = r"\u0e01-\u0e30\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"([{_UNSPACED}]|[^\s{_UNSPACED}]+)(\s*)")


@dataclass(slots=True)
class Word:
    """What a tap chooses: `text` from `start` to `end`, with its punctuation. `space` is what follows it."""

    start: int
    end: int
    text: str
    space: str
    differs: bool = False
    is_suspect: bool = False


@dataclass
class ShownPassage:
    """The sentences of each text, as lists of Words. `number` counts the passages in the original's order, from 1."""

    number: int
    original: list[list[Word]]
    rewrite: list[list[Word]]
    hints: list[str] = field(default_factory=list)


def is_long(original: str, rewrite: str) -> bool:
    return max(len(original), len(rewrite)) >= LONG_CHARACTERS


def few_differences(original: str, rewrite: str) -> list[Difference]:
    """Return the differences between two texts, or none if most words differ: marking those would only hinder."""
    found = differences(original, rewrite)
    changed = sum(len(each.before.split()) + len(each.after.split()) for each in found)
    return found if 2 * changed <= len(original.split()) + len(rewrite.split()) else []


def shown_passages(item: Item) -> list[ShownPassage]:
    """Return an Item's passages, as its Check paired them or, until it has one, as a quick method does.

    In a Sample that looks for errors, the passages of the Check's first flags come first and say why. In one that
    estimates a rate no flag or score shows, since the Reviewers would then find mostly what the check finds.
    """
    check = check_of_rewrite(item.sentence_id, item.rewrite) if item.sentence_id else None
    paired = check["passages"] if check else quick_passages(item.original, item.rewrite, item.queue.texts.language)
    passages = [_shown(item, number, each) for number, each in enumerate(paired, 1)]
    with_hints = item.queue.sample is not None and not item.queue.sample.is_representative
    flags = check["flags"][:SHOWN_FIRST] if check and with_hints else []
    for flag in flags:
        _add_hint(passages[flag["passage"]], flag)
    order = dict.fromkeys([*(flag["passage"] for flag in flags), *range(len(passages))])
    return [passages[each] for each in order]


def _shown(item: Item, number: int, passage: Passage) -> ShownPassage:
    original = [_words(item.original, *span) for span in passage["original"]]
    rewrite = [_words(item.rewrite, *span) for span in passage["rewrite"]]
    before, after = ([word for sentence in side for word in sentence] for side in (original, rewrite))
    found = few_differences(*(" ".join(word.text for word in side) for side in (before, after)))
    _show_differences(before, [each.before_span for each in found])
    _show_differences(after, [each.after_span for each in found])
    return ShownPassage(number, original, rewrite)


def _words(text: str, start: int, end: int) -> list[Word]:
    return [Word(*found.span(1), found[1], found[2] and " ") for found in _WORD.finditer(text, start, end)]


def _show_differences(words: Sequence[Word], spans: Sequence[tuple[int, int]]) -> None:
    """Note which Words differ. `spans` count in the text that the Words make with one space between them."""
    differing, place = {each for start, end in spans for each in range(start, end)}, 0
    for word in words:
        word.differs = not differing.isdisjoint(range(place, place + len(word.text)))
        place += len(word.text) + 1


def _add_hint(passage: ShownPassage, flag: Flag) -> None:
    if (hint := HINTS[flag["kind"]]) not in passage.hints:
        passage.hints.append(hint)
    for sentences, span in ((passage.original, flag["original"]), (passage.rewrite, flag["rewrite"])):
        for word in (word for sentence in sentences for word in sentence):
            word.is_suspect |= span is not None and span[0] < word.end and word.start < span[1]
