"""Which words a text negates, and whether the other text states one of them outright."""

from collections.abc import Iterator
from typing import NamedTuple

from simplifier.faithfulness.reading import Reading, Span, Word

_CONTENT_WORD = 0.2
# Each further word after a negation is less surely what it denies.
_FADING = 0.9
# "No fever and chills" may or may not deny the chills.
_AFTER_AND = 0.5
# The other text may deny a word in a way that is not followed here, as in "your chest does not hurt".
_OTHERWISE_SAID = 0.5


class Denial(NamedTuple):
    """How surely a word is negated, from 0 to 1, and by what."""

    sureness: float
    negation: Span


def denials(text: Reading) -> dict[Word, Denial]:
    """Return the content words that a negation reaches: those after it in its clause, or before "is negative"."""
    words = [word for word in text.words if word.rarity > _CONTENT_WORD]
    found = {word: Denial(1, (word.start, word.end)) for word in words if word.denies}
    conjunctions = [start for start, _ in text.find("conjunction")]

    def reach(negation: Span, reached: list[Word]) -> None:
        for distance, word in enumerate(reached):
            first, last = sorted((negation[0], word.start))
            is_after_and = negation[0] < word.start and any(first < each < last for each in conjunctions)
            sureness = _FADING**distance * (_AFTER_AND if is_after_and else 1)
            found[word] = max(Denial(sureness, negation), found.get(word, Denial(0, negation)))

    for span in text.find("negation"):
        clause = text.clause_at(span[0])
        reach(span, [word for word in words if word.start >= span[1] and text.clause_at(word.start) == clause])
    for span in text.find("late_negation"):
        phrase = text.phrase_at(span[0])
        reach(span, [word for word in words[::-1] if word.end <= span[0] and text.phrase_at(word.start) == phrase])
    return found


def affirmed(text: Reading, other: Reading) -> Iterator[tuple[Span, Span, float]]:
    """Yield what `text` denies and `other` states: the place in each, and how sure the difference is, from 0 to 1."""
    denied, others_denied = denials(text), denials(other)
    stated = {word.stem for word in text.words if word not in denied}
    turned = {other.phrase_at(start) for start, _ in other.find("implied_negation")}
    negated_later = {other.clause_at(start): start for start, _ in other.find("negation")}
    for word, (sureness, negation) in denied.items():
        same = [each for each in other.words if each.stem in word.meanings or word.stem in each.meanings]
        if not same or word.stem in stated:
            continue
        theirs = max(others_denied[each].sureness if each in others_denied else 0 for each in same)
        sureness = 0 if theirs > _AFTER_AND else sureness - theirs / 2
        for each in same:
            if other.phrase_at(each.start) in turned or each.start < negated_later.get(other.clause_at(each.start), 0):
                sureness *= _OTHERWISE_SAID
                break
        if sureness > 0:
            place = min(negation[0], word.start), max(negation[1], word.end)
            yield place, (same[0].start, same[0].end), sureness * min(2 * word.rarity, 1)
