"""What rules can tell about a passage: quantities, negations, doubts, sides, drugs and opposites that differ.

An entailment model overlooks most changed numbers and many lost hedges, and these rules do not. Each rule is often
wrong about a free rewrite, so a Clue is only evidence, which `scoring` weighs.
"""

from collections.abc import Iterator
from typing import NamedTuple

from simplifier.faithfulness.negations import affirmed
from simplifier.faithfulness.quantities import Quantity
from simplifier.faithfulness.reading import Reading, Span, Word
from simplifier.faithfulness.swaps import strongest_swap
from simplifier.faithfulness.words import word_lists


class Side(NamedTuple):
    """One text's part in a passage: its own sentences, those with their context, and the whole text."""

    own: Reading
    context: Reading
    whole: Reading


class Clue(NamedTuple):
    """One rule's finding, with a strength from 0 to 1 and its places in the two Sides' own sentences."""

    name: str
    original: Span | None
    rewrite: Span | None
    strength: float = 1.0


def clues_in(original: Side, rewrite: Side) -> list[Clue]:
    """Return what the rules find in a passage."""
    clues = [*_quantities(original, rewrite), *_drugs(original, rewrite), *_opposites(original, rewrite)]
    if swap := strongest_swap(original.own, rewrite.own):
        strength, value = swap
        clues.append(Clue("swap", *value, strength))
    for name, lost in _one_sided(original, rewrite.context, rewrite.own):
        clues.append(Clue(f"{name} lost", lost, None))
    for name, added in _one_sided(rewrite, original.context, original.own):
        clues.append(Clue(f"{name} added", None, added))
    for old, new, strength in affirmed(original.own, rewrite.own):
        clues.append(Clue("negation of a word lost", old, new, strength))
    for new, old, strength in affirmed(rewrite.own, original.own):
        clues.append(Clue("negation of a word added", old, new, strength))
    return clues


def _span(found: Quantity | Word) -> Span:
    return found.start, found.end


def _quantities(original: Side, rewrite: Side) -> Iterator[Clue]:
    """Yield the quantities that have no equal in the other text, in pairs where one may replace the other."""
    lost, added = _unequalled(original.own, rewrite.context), _unequalled(rewrite.own, original.context)
    for old in _unequalled(original.own, rewrite.own):
        for new in _unequalled(rewrite.own, original.own):
            name = "number changed" if old.is_firm and new.is_firm else "count changed"
            if old in lost and new in added and (old.is_like(new) or name == "number changed"):
                yield Clue(name, _span(old), _span(new), 1.0 if old.is_like(new) else 0.6)
            elif (old in lost or new in added) and old.values and old.is_like(new):
                # The equal that one of them has in the context may belong to something else.
                yield Clue(name, _span(old), _span(new), 0.7)
    for old in lost:
        if old.is_firm and not _stands_elsewhere(old, rewrite.whole):
            yield Clue("number lost", _span(old), None)
    for new in added:
        if new.is_firm and not _stands_elsewhere(new, original.whole):
            yield Clue("number added", None, _span(new))


def _unequalled(text: Reading, other: Reading) -> list[Quantity]:
    return [each for each in text.quantities if not any(map(each.equals, other.quantities))]


def _stands_elsewhere(quantity: Quantity, whole: Reading) -> bool:
    return (quantity.number, quantity.unit) in whole.numbers


def _drugs(original: Side, rewrite: Side) -> Iterator[Clue]:
    """Yield the medicines that only one of the texts names."""
    lost, added = (
        [span for name, span in side.own.drugs.items() if name not in other.whole.drugs]
        for side, other in ((original, rewrite), (rewrite, original))
    )
    if added and lost:
        yield Clue("drug changed", lost[0], added[0])
    elif added:
        yield Clue("drug added", None, added[0])
    elif lost:
        yield Clue("drug lost", lost[0], None)


def _opposites(original: Side, rewrite: Side) -> Iterator[Clue]:
    """Yield the places where one text has only one of two opposites, and the other text only the other."""
    lists = word_lists(original.own.language)
    for name, poles in [
        ("side", (lists["left"], lists["right"])),
        *(("opposite", each) for each in lists["opposites"]),
    ]:
        for one, other in (poles, poles[::-1]):
            old = original.own.matches(one)
            new = rewrite.own.matches(other) if old else []
            if new:
                is_gone, is_new = not rewrite.context.matches(one), not original.context.matches(other)
                if is_gone and is_new:
                    yield Clue(name, old[0], new[0])
                elif is_new or (is_gone and name == "side"):
                    yield Clue(name, old[0], new[0], 0.4)


def _one_sided(side: Side, other: Reading, others_own: Reading) -> Iterator[tuple[str, Span]]:
    """Yield the negations and doubts of one text that the other lacks."""
    text = side.own
    negations, others_negations = text.find("negation"), other.find("negation") + other.find("implied_negation")
    if negations and not others_negations:
        yield "negation", negations[0]
    elif len(negations) > len(others_own.find("negation") + others_own.find("implied_negation")):
        yield "one negation of several", negations[-1]
    doubts = text.find("doubt")
    if doubts and not other.find("doubt"):
        yield ("hedge" if other.find("implied_doubt") else "doubt"), doubts[0]
    elif len(doubts) > len(other.find("doubt") + other.find("implied_doubt")):
        yield "hedge", doubts[0]
    certainties = text.find("certainty")
    if certainties and not other.find("certainty") and (others_own.find("doubt") or others_own.find("implied_doubt")):
        yield "certainty", certainties[0]
