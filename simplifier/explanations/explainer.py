"""Choose which terms of a simplified text to explain, and with what."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse

from simplifier import edits, guards
from simplifier.config import Config
from simplifier.documents import Document, Sentence
from simplifier.edits import Explanation, Replacement, Simplification
from simplifier.explanations.glossary import Found, Glossary, GlossaryEntry, builtin_glossary
from simplifier.explanations.notation import find_notation
from simplifier.explanations.places import Places
from simplifier.frequency import zipf
from simplifier.vocabulary.entries import LEXICON
from simplifier.vocabulary.matching import Vocabulary

SOURCE = "glossary"
WORDING = "wording"
"""The kind of an explanation that only gives the lay wording which did not fit in the term's place."""
ABBREVIATION = "abbreviation"
"""The kind of an explanation that repeats the text's own definition."""

_SHORT_FOR = {"en": "here, short for “{}”", "es": "aquí, abreviatura de «{}»"}
# The lexicon also rewords what a reader knows, such as "denies". Only a term that is rarer than this is explained.
_KNOWN_ZIPF = 3.5
_REST_OF_THE_WORD = re.compile(r"(?:[-'’]\w{1,30}){0,3}")
_SMALL_WORDS = re.compile(r"(?i)(?:\W|\b(?:an?|the|de|del|al|el|la|los|las|una?|[yeou])\b)*")


class Explainer:
    """Finds the terms of a Document that have an explanation. `with_explanations` adds them to a result."""

    def __init__(self, config: Config, vocabulary: Vocabulary) -> None:
        self.language, self.vocabulary = config.language, vocabulary
        self.glossary = builtin_glossary(self.language)
        blocked = [GlossaryEntry([term.lower()], WORDING, "") for term in config.blocked]
        own = [GlossaryEntry([term], WORDING, label) for term, label in config.terms]
        self.own_terms = Glossary([*blocked, *own], self.language)

    def find(self, document: Document) -> list[Found]:
        """Return every term that could be explained where it stands, with its offsets in the document.

        The terms may overlap. Of two with the same span, the first is the more trusted.
        """
        entries = [
            GlossaryEntry([short], ABBREVIATION, self._short_for(long)) for short, long in document.defined.items()
        ]
        defined = Glossary(entries, self.language)
        return [
            Found(*sentence.source_span(each.start, each.end), each.spelling, each.entry)
            for sentence in document.sentences
            for each in self._in_sentence(sentence, defined)
        ]

    def _in_sentence(self, sentence: Sentence, defined: Glossary) -> list[Found]:
        text = sentence.text
        own = [*self.own_terms.find(text), *(_unless_defined_here(each, sentence) for each in defined.find(text))]
        listed = [*self.glossary.find(text), *self._lexicon_terms(text)]
        places = Places(text, self.language, [*own, *listed])
        return [
            *filter(places.suits, own),
            *filterfalse(places.is_in_address, find_notation(text, self.language)),
            *(each if places.keeps_its_sense(each) else _unexplained(each) for each in filter(places.suits, listed)),
        ]

    def _short_for(self, long: str) -> str:
        """Return the explanation of an abbreviation that stands for `long`, with the glossary's line on that if any."""
        whole = (each for each in self.glossary.find(long) if each.end - each.start == len(long))
        return ": ".join([_SHORT_FOR[self.language].format(long), *(each.entry.explanation for each in whole)])

    def _lexicon_terms(self, text: str) -> Iterator[Found]:
        """Yield the lexicon's rare terms that have one lay wording in every place.

        Terms that must stay whole, such as "lupus anticoagulant", are yielded too, without an explanation.
        """
        matches = self.vocabulary.find(text)
        known = {place for match in matches for place in range(match.first, match.last + 1)}
        for match in matches:
            entry = match.entry
            if entry.source != LEXICON:
                continue
            term = entry.concept.partition(":")[2]
            is_certain = not entry.senses and not entry.is_cased
            if not entry.labels:
                yield Found(match.start, match.end, term, GlossaryEntry([term], WORDING, ""))
            elif (
                is_certain
                and zipf(term, self.language) < _KNOWN_ZIPF
                and not guards.is_half_of_a_term(match, known, self.language)
            ):
                label = entry.labels[0].partition(" (")[0]  # A Spanish label ends with its gender.
                yield Found(match.start, match.end, term, GlossaryEntry([term], WORDING, label))


def _unless_defined_here(found: Found, sentence: Sentence) -> Found:
    """Return a defined abbreviation, without its explanation if it stands beside its own long form."""
    long = sentence.defined[found.spelling].lower()
    reach = len(long) + len(' ("')
    if long in sentence.text[max(found.start - reach, 0) : found.end + reach].lower():
        return _unexplained(found)
    return found


def _unexplained(found: Found) -> Found:
    """Return the term without its explanation. It still keeps any shorter term inside it from being explained."""
    return found._replace(entry=found.entry._replace(explanation=""))


def with_explanations(result: Simplification, terms: Sequence[Found], *, inline: bool = False) -> Simplification:
    """Return `result` with explanations of those `terms` that it did not replace.

    `inline` also writes each explanation into the text, after the term's first use.
    """
    text = result.original
    explanations = [
        Explanation(start, end, text[start:end], entry.explanation, entry.kind, spelling)
        for start, end, spelling, entry in _longest_first(terms, result.replacements, len(text))
        if entry.explanation
    ]
    replacements = list(_with_meanings(text, result.replacements, _longest_first(terms, (), len(text))))
    if inline:
        replacements += _insertions(text, explanations, replacements)
        replacements.sort(key=lambda each: (each.start, each.end))
    return Simplification(text, edits.apply(text, replacements), replacements, explanations)


def _longest_first(terms: Sequence[Found], replacements: Sequence[Replacement], length: int) -> list[Found]:
    """Return the terms that overlap no longer term and no replacement, in the order of the text."""
    replaced, taken = bytearray(length), bytearray(length)
    for edit in replacements:
        replaced[edit.start : edit.end] = b"\1" * (edit.end - edit.start)
    chosen = []
    for term in sorted(terms, key=lambda each: each.start - each.end):
        span = slice(term.start, term.end)
        if not any(taken[span]) and not (term.entry.explanation and any(replaced[span])):
            taken[span] = b"\1" * (term.end - term.start)
            chosen.append(term)
    return sorted(chosen, key=lambda each: each.start)


def _with_meanings(text: str, replacements: Sequence[Replacement], terms: Sequence[Found]) -> Iterator[Replacement]:
    """Give a replacement the glossary's explanation, if it replaced that one term and at most an article beside it."""
    for edit in replacements:
        index = bisect_left(terms, edit.start, key=lambda each: each.start)
        term = terms[index] if index < len(terms) else None
        if term and term.end <= edit.end and term.entry.kind != WORDING:
            beside = f"{text[edit.start : term.start]} {text[term.end : edit.end]}"
            if _SMALL_WORDS.fullmatch(beside) and term.entry.explanation not in edit.replacement.lower():
                edit = replace(edit, meaning=term.entry.explanation)
        yield edit


def _insertions(text: str, explanations: Sequence[Explanation], others: Sequence[Replacement]) -> list[Replacement]:
    """Return an insertion, which replaces no text, for the explanation after each term's first use.

    Square brackets set it apart from the writer's words.
    """
    inside_others = {place for each in others for place in range(each.start + 1, each.end)}
    insertions: dict[tuple[str, str], Replacement] = {}
    for each in explanations:
        rest = _REST_OF_THE_WORD.match(text, each.end)
        place = rest.end() if rest and rest.end() not in inside_others else each.end
        # After "biopsy-proven", the reader must be told which word is meant.
        written = f" [{each.explanation}]" if place == each.end else f" [{each.headword}: {each.explanation}]"
        insertion = Replacement(place, place, "", written, f"{SOURCE}:{each.headword}", SOURCE)
        insertions.setdefault((each.headword.lower(), each.explanation), insertion)
    return list(insertions.values())
