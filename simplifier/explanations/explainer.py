"""Choose which terms of a simplified text to explain, and with what."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from simplifier import edits
from simplifier.config import Config
from simplifier.documents import Document
from simplifier.edits import Explanation, Replacement, Simplification
from simplifier.explanations import places
from simplifier.explanations.glossary import Found, Glossary, GlossaryEntry, builtin_glossary
from simplifier.explanations.notation import find_notation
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
        """Every term that could be explained where it stands, with its offsets in the document.

        They may overlap. Of two with the same span, the first is the more trusted.
        """
        if not document.sentences:
            return []
        reading = document.sentences[0].reading
        text = reading.text
        own = [*self.own_terms.find(text), *self._defined_terms(text, document)]
        listed = [*self.glossary.find(text), *self._lexicon_terms(document)]
        notation = [each for each in find_notation(text, self.language) if not places.is_in_link(text, each)]
        edges = {edge for each in (*own, *listed) for edge in (each.start, each.end)}

        def well_placed(terms: Iterable[Found]) -> Iterator[Found]:
            for each in terms:
                if not each.entry.explanation or not places.is_misleading(text, each, self.language, edges):
                    yield each

        return [
            Found(*reading.source_span(each.start, each.end), each.spelling, each.entry)
            for each in (*well_placed(own), *notation, *well_placed(listed))
        ]

    def _defined_terms(self, text: str, document: Document) -> Iterator[Found]:
        """The abbreviations that the document defines. Where it does so, they need no explanation."""
        entries = [
            GlossaryEntry([short], ABBREVIATION, self._short_for(long)) for short, long in document.defined.items()
        ]
        for found in Glossary(entries, self.language).find(text):
            long = document.defined[found.spelling].lower()
            around = text[max(found.start - len(long) - 4, 0) : found.end + len(long) + 4].lower()
            yield found._replace(entry=found.entry._replace(explanation="")) if long in around else found

    def _short_for(self, long: str) -> str:
        whole = (each for each in self.glossary.find(long) if each.end - each.start == len(long))
        return ": ".join([_SHORT_FOR[self.language].format(long), *(each.entry.explanation for each in whole)])

    def _lexicon_terms(self, document: Document) -> Iterator[Found]:
        """Terms that have one lay wording in every place, and terms that must stay whole ("lupus anticoagulant")."""
        for sentence in document.sentences:
            for match in self.vocabulary.find(sentence.text):
                entry = match.entry
                if entry.source != LEXICON:
                    continue
                span, term = (sentence.start + match.start, sentence.start + match.end), entry.concept.partition(":")[2]
                if not entry.labels:
                    yield Found(*span, term, GlossaryEntry([term], WORDING, ""))
                elif not entry.senses and not entry.is_cased and zipf(term, self.language) < _KNOWN_ZIPF:
                    label = entry.labels[0].partition(" (")[0]  # A Spanish label ends with its gender.
                    yield Found(*span, term, GlossaryEntry([term], WORDING, label))


def with_explanations(result: Simplification, terms: Sequence[Found], *, inline: bool = False) -> Simplification:
    """Explain those of `terms` that `result` left. `inline` also writes each into the text, after its first use."""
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
    """The terms that overlap no longer one and no replacement, in the order of the text."""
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
            if _SMALL_WORDS.fullmatch(beside):
                edit = replace(edit, meaning=term.entry.explanation)
        yield edit


def _insertions(text: str, explanations: Sequence[Explanation], others: Sequence[Replacement]) -> list[Replacement]:
    """A replacement of no text after each term's first use. Square brackets set it apart from the writer's words."""
    inside_others = {place for each in others for place in range(each.start + 1, each.end)}
    insertions: dict[tuple[str, str], Replacement] = {}
    for each in explanations:
        rest = _REST_OF_THE_WORD.match(text, each.end)
        place = rest.end() if rest and rest.end() not in inside_others else each.end
        insertion = Replacement(place, place, "", f" [{each.explanation}]", f"{SOURCE}:{each.headword}", SOURCE)
        insertions.setdefault((each.headword.lower(), each.explanation), insertion)
    return list(insertions.values())
