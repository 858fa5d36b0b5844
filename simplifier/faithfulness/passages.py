"""Two texts as passages that are ready to be judged, each with the sentences that it needs around it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

from simplifier.alignment.links import ScoredPair
from simplifier.faithfulness.clues import Side
from simplifier.faithfulness.evidence import Evidence
from simplifier.faithfulness.pairing import ORIGINAL, REWRITE, SIDES, WORDS_IN_CONTEXT, Group, pair_up, sentences_of
from simplifier.faithfulness.reading import Reading, is_heading

# A word that stands in more sentences than this does not point to any of them.
_TELLING = 3
# The missing words that a further sentence must supply, in the units of `Word.rarity`.
_WORTH_READING = 0.55
_WORDS_IN_A_PLEASANTRY = 30
# A heading is taken to govern at most this many sentences, which is a long list.
_REACH_OF_A_HEADING = 8


class _Text:
    """A whole text, whose sentences are known by their numbers."""

    def __init__(self, text: str, language: str) -> None:
        self.text, self.language = text, language
        self.spans = sentences_of(text, language)
        self.sentences = [text[start:end] for start, end in self.spans]
        self.whole = Reading(text, self.spans, language)

    def reading(self, numbers: Sequence[int]) -> Reading:
        if len(numbers) == len(self.spans):
            return self.whole
        return Reading(self.text, [self.spans[number] for number in numbers], self.language)

    def is_pleasantry(self, number: int) -> bool:
        """Return whether a sentence is a greeting or a closing, such as "Here is a simpler version:"."""
        sentence = self.reading([number])
        return (
            bool(sentence.find("pleasantries"))
            and len(sentence.words) <= _WORDS_IN_A_PLEASANTRY
            and not any(map(str.isdigit, sentence.text))
            and not sentence.drugs
        )

    def heading_over(self, number: int) -> list[int]:
        """Return the heading that a sentence stands under, if there is one. "Aspirin" means little without "Stop:"."""
        above = range(number - 1, max(number - 1 - _REACH_OF_A_HEADING, -1), -1)
        return [each for each in above if is_heading(self.sentences[each])][:1]

    @cached_property
    def _sentences_with(self) -> dict[str, set[int]]:
        found = defaultdict(set)
        for word in self.whole.words:
            for meaning in word.meanings:
                found[meaning].add(self.whole.sentence_at(word.start))
        return found

    def supplier(self, wanted: Reading, context: Reading) -> list[int]:
        """Return the sentence that has most of the words of `wanted` which `context` lacks, if one has enough."""
        supplied: Counter[int] = Counter()
        for word in wanted.words:
            if not context.has(word):
                having = [self._sentences_with.get(meaning, set()) for meaning in word.meanings]
                for number in set().union(*(each for each in having if len(each) <= _TELLING)):
                    supplied[number] += round(100 * word.rarity)
        ranked = sorted(supplied, key=lambda number: (-supplied[number], number))
        return [number for number in ranked[:1] if supplied[number] >= 100 * _WORTH_READING]

    def widened(self, context: list[int], more: Sequence[int]) -> list[int]:
        """Return the context with those further sentences for which it has room."""
        for number in more:
            wider = sorted({*context, number})
            if sum(len(self.sentences[each].split()) for each in wider) <= WORDS_IN_CONTEXT:
                context = wider
        return context


def passages_of(
    original: str, rewrite: str, language: str, align: Callable[[Sequence[str], Sequence[str]], list[ScoredPair]]
) -> list[Evidence]:
    """Return the passages of two texts, in the original's order. `align` is the one that `pair_up` needs."""
    texts = _Text(original, language), _Text(rewrite, language)
    groups = pair_up(texts[ORIGINAL].sentences, texts[REWRITE].sentences, align)
    group_of = [{number: group for group in groups for number in group.own[side]} for side in SIDES]
    passages = []
    for group in groups:
        own = [texts[side].reading([n for n in group.own[side] if not texts[side].is_pleasantry(n)]) for side in SIDES]
        first, second = (
            Side(own[side], _context(texts[side], side, group, group_of[1 - side], own[1 - side]), texts[side].whole)
            for side in SIDES
        )
        spans = [[texts[side].spans[number] for number in group.own[side]] for side in SIDES]
        passages.append(Evidence((spans[ORIGINAL], spans[REWRITE]), (first, second)))
    return passages


def _context(text: _Text, side: int, group: Group, group_of_other: dict[int, Group], other: Reading) -> Reading:
    """Return the sentences of one text that may support what the `other` text says in a passage."""
    context = group.context[side]
    if len(context) == len(text.spans):
        return text.whole
    if not group.own[side]:
        # A sentence without a partner often goes on with the subject of the sentence before it.
        before = group_of_other.get(group.own[1 - side][0] - 1)
        context = text.widened(context, before.own[side] if before else [])
    context = text.widened(context, text.supplier(other, text.reading(context)))
    if group.own[side]:
        context = text.widened(context, text.heading_over(group.own[side][0]))
    return text.reading(context)
