"""One side of a passage as the rules read it: its words, clauses, quantities and the lay words for its terms."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from simplifier.alignment.similarity import lexicon_of, rarity, stem
from simplifier.explanations.glossary import builtin_glossary
from simplifier.facts import is_drug
from simplifier.faithfulness.quantities import Quantity, quantities_in
from simplifier.faithfulness.words import whole_words, word_lists

Span = tuple[int, int]

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_SENTENCE_END = re.compile(r"[;!?\n]|\.(?!\w)")
_PAUSE = re.compile(r",(?!\d)|[()]| [-–—] |—")
_MARKUP = re.compile(r"[*_#`•]|^ *[-–](?= )", re.MULTILINE)
_WORDS_IN_A_HEADING = 8


def plain(text: str) -> str:
    """Return the text on one line and without Markdown's marks. Every character keeps its place."""
    return _MARKUP.sub(lambda mark: " " * len(mark[0]), text).replace("\n", " ")


def is_heading(line: str) -> bool:
    """Return whether a line only names what follows, as "## Your medicines", "**Plan**" and "RESULTS:" do."""
    line = line.strip()
    if not any(map(str.isalnum, line)):
        return True
    if any(map(str.isdigit, line)):
        return False
    words = len(plain(line).split())
    is_marked = line.startswith("#") or line.endswith((":", ":**")) or (line.startswith("**") and line.endswith("**"))
    return (is_marked and words <= _WORDS_IN_A_HEADING) or (line.isupper() and words == 1)


class Word(NamedTuple):
    """A word at `text[start:end]`. `meanings` has its own stem, and the stems of the lay words for its term.

    A word `denies` its meanings if those lay words have a negation, as "afebrile" is "without fever".
    """

    start: int
    end: int
    stem: str
    rarity: float
    meanings: frozenset[str]
    denies: bool


class Reading:
    """Some sentences of a text, joined by line breaks. All places are in the joined text, which is `self.text`."""

    def __init__(self, whole: str, sentences: Sequence[Span], language: str) -> None:
        self.language, self._sentences = language, sentences
        # A line break inside a sentence becomes a space, so that each one left ends a sentence.
        self.text = "\n".join(re.sub(r"\s", " ", whole[start:end]) for start, end in sentences)
        self._starts = list(accumulate((end - start + 1 for start, end in sentences), initial=0))

    def sentence_at(self, place: int) -> int:
        """Return the number of the sentence at a place."""
        return bisect_right(self._starts, place) - 1

    def place_in_whole(self, span: Span) -> list[int]:
        """Return where a span lies in the whole text. It ends no later than the sentence in which it starts."""
        number = self.sentence_at(span[0])
        first, last = self._sentences[number]
        shift = first - self._starts[number]
        return [min(span[0] + shift, last), min(span[1] + shift, last)]

    def find(self, name: str) -> list[Span]:
        """Return the places of the words in one of the language's lists."""
        return self.matches(word_lists(self.language)[name])

    def matches(self, pattern: str) -> list[Span]:
        """Return the places of the whole words that match a pattern."""
        return [match.span() for match in whole_words(pattern).finditer(self.text)]

    @cached_property
    def quantities(self) -> list[Quantity]:
        return quantities_in(self.text, self.language)

    @cached_property
    def numbers(self) -> set[tuple[float | None, str]]:
        """Each number in the text with its unit, to look one up without comparing it with every quantity."""
        lines = self.text.split("\n")
        return {(each.number, each.unit) for line in lines for each in quantities_in(line, self.language)}

    @cached_property
    def drugs(self) -> dict[str, Span]:
        """The medicines that the text names, each with its place."""
        named = ((match[0].lower(), match.span()) for match in _WORD.finditer(self.text))
        return {name: span for name, span in named if is_drug(name, self.language)}

    @cached_property
    def words(self) -> list[Word]:
        terms = [
            (each.start, each.end, " ".join(each.entry.labels)) for each in lexicon_of(self.language).find(self.text)
        ]
        terms += [
            (each.start, each.end, each.entry.explanation) for each in builtin_glossary(self.language).find(self.text)
        ]
        lay: dict[int, list[str]] = {}
        for start, end, wording in terms:
            for match in _WORD.finditer(self.text, start, end):
                lay.setdefault(match.start(), []).append(wording.lower())
        return [self._word(match, lay.get(match.start(), [])) for match in _WORD.finditer(self.text)]

    def _word(self, match: re.Match[str], wordings: Sequence[str]) -> Word:
        word = match[0].lower()
        negation = whole_words(word_lists(self.language)["negation"])
        lay = _WORD.findall(negation.sub("", " ".join(wordings)))
        meanings = {stem(each) for each in lay if rarity(each, self.language) > 0.2}
        denies = bool(wordings and negation.match(wordings[0]))
        return Word(*match.span(), stem(word), rarity(word, self.language), frozenset({stem(word), *meanings}), denies)

    @cached_property
    def for_the_model(self) -> tuple[str, np.ndarray]:
        """The text as the entailment model reads it, and for each of its characters the span here that it stands for.

        A term such as "afebrile" is put in lay words, because the model does not see the negation in it.
        """
        text, places = plain(self.text), np.arange(len(self.text))[:, None] + (0, 1)
        negation = whole_words(word_lists(self.language)["negation"])
        for term in reversed(lexicon_of(self.language).find(self.text)):
            lay = next(iter(term.entry.labels), "").split(" (")[0]  # Brackets hold a label's grammar.
            if negation.match(lay) and not negation.search(text[term.start : term.end]):
                text = text[: term.start] + lay + text[term.end :]
                places = np.vstack([places[: term.start], [(term.start, term.end)] * len(lay), places[term.end :]])
        return text, places

    def places_of(self, tokens: np.ndarray) -> np.ndarray:
        """Return the spans here of tokens whose spans in the text `for_the_model` are given."""
        places = self.for_the_model[1]
        return np.column_stack([places[np.minimum(tokens[:, 0], len(places) - 1), 0], places[tokens[:, 1] - 1, 1]])

    @cached_property
    def stems(self) -> set[str]:
        return {word.stem for word in self.words}

    @cached_property
    def meanings(self) -> set[str]:
        return {each for word in self.words for each in word.meanings}

    def has(self, word: Word) -> bool:
        """Return whether this text has a word of the other text, as it is, in lay words or as the term for it."""
        return word.stem in self.meanings or not self.stems.isdisjoint(word.meanings)

    @cached_property
    def _clause_ends(self) -> list[int]:
        ends = [match.start() for match in _SENTENCE_END.finditer(self.text)]
        return sorted(ends + [start for start, _ in self.find("clause_ends")])

    @cached_property
    def _pauses(self) -> list[int]:
        pauses = [match.start() for match in _PAUSE.finditer(self.text)]
        return sorted(pauses + [start for start, _ in self.find("joins")] + self._clause_ends)

    def clause_at(self, place: int) -> int:
        """Return the number of the clause at a place. A list with commas is one clause, which one "no" can negate."""
        return bisect_right(self._clause_ends, place)

    def phrase_at(self, place: int) -> int:
        """Return the number of the phrase at a place. A comma or an "and" ends a phrase."""
        return bisect_right(self._pauses, place)
