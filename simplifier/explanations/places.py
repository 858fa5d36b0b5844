"""Places where a word is spelled like a term but must not be explained as one."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from simplifier import guards
from simplifier.explanations.glossary import HYPHENS, Found
from simplifier.explanations.second_senses import has_another_sense
from simplifier.frequency import zipf
from simplifier.grammar.english.words import FUNCTION_WORDS, classes
from simplifier.tokens import tokenize, word_set
from simplifier.vocabulary.entries import Entry
from simplifier.vocabulary.matching import Match

_REACH = 100
_HYPHEN = f"[{re.escape(HYPHENS)}]"
_WORD = re.compile(r"[^\W\d_]+")
_PREFIX = re.compile(r"(?i)\b(?:non|anti|pre|pseudo|seudo|para|peri|semi|hemi|hyper|hypo|hiper|hipo|sub)\s+\Z")
_JOINED_BEFORE = re.compile(rf"(\w+){_HYPHEN}\s*\Z")
_JOINED_AFTER = re.compile(rf"{_HYPHEN}(\w+)")
# Compounds in which a term keeps its own meaning, such as "biopsy-proven" and "post-dialysis".
_HARMLESS_BEFORE = word_set("post dose acting grade onset stage term risk related induced associated guided based")
_HARMLESS_AFTER = word_set(
    "induced related associated based proven confirmed controlled dependent resistant refractory sensitive positive "
    "negative treated free guided containing mediated specific assisted derived infected lowering eluting coated "
    "producing secreting deficient rich naive enhanced exposed adjusted matched"
)
_CHANGES_THE_TERM = re.compile(r"(?i)\s+(?:in[\s-]+situ|insipidus|ins[ií]pida|like)\b(?!\s+(?:an?|the|this|that|to)\b)")
# After a drug's name, these show a product with a second drug in it, as in "Claritin D" and "Tylenol #3".
_ADDS_A_DRUG = re.compile(r"\s+(?:PM|DM|D|AC|CF|HCTZ?|Plus|Cold|Sinus|(?:#|No\.?) ?[234])\b(?![/.]\w)")

_NAME = r"[A-ZÁÉÍÓÚÑ][\w'’-]{0,30}"
_BEFORE_A_PLACE = re.compile(
    rf"(?:\s+(?:(?:and|&)\s+)?{_NAME}){{0,2}}\s+(?i:hospital|cent(?:er|re)|clinic|institute|associates|university|college|foundation|society"
    r"|group|partners|practice|specialists|consultants|association|academy|council|committee|network|laboratories"
    r"|pharmaceuticals|inc|ltd|llc|street|avenue|road|lane|boulevard|county)\b"
)
_AFTER_A_PLACE = re.compile(
    r"\b(?:Hospital|Clínica|Instituto|Universidad|[Cc]alle|[Aa]venida|Plaza)\s+(?:del?\s+)?\Z"
    r"|\b(?:Academy|Association|Cent(?:er|re)s?|College|Institutes?|Journal|Society|University) (?:of|for) "
    rf"(?:{_NAME} (?:and )?){{0,3}}\Z"
)
_GENUS = re.compile(r"(?<![\w.])[A-Z]\.\s?\Z")
# Words of a language are at least this common. Abbreviations such as "MRI" and "TAC" are rarer.
_EVERYDAY_ZIPF = {"en": 4.5, "es": 3.9}
_FIRST_NAME_ZIPF = 3.7


class Places:
    """Judges, from the words around them, whether the terms found in one sentence should be explained."""

    def __init__(self, text: str, language: str, terms: Iterable[Found]) -> None:
        self.text, self.language = text, language
        self.tokens = tokenize(text)
        self.edges = {edge for term in terms for edge in (term.start, term.end)}

    def suits(self, found: Found) -> bool:
        """Return whether the words have the term's meaning here. A term that is never explained suits every place."""
        if not found.entry.explanation:
            return True
        term = self.text[found.start : found.end]
        before, after = self._around(found)
        has_capitals = found.spelling != found.spelling.lower()
        return not (
            self.is_in_address(found)
            or guards.follows_a_title(self._as_match(found))
            or _is_in_name(before, term, after, self.language)
            or _is_half_of_a_term(before, term, after, found, self.edges)
            or (has_capitals and _has_capitals_by_chance(before, term, after, self.language))
        )

    def keeps_its_sense(self, found: Found) -> bool:
        """Return whether a built-in term shows no sign of a second sense. Own and defined terms need no such check."""
        return self.language != "en" or not has_another_sense(found.spelling, *self._around(found))

    def _around(self, found: Found) -> tuple[str, str]:
        return self.text[max(found.start - _REACH, 0) : found.start], self.text[found.end : found.end + _REACH]

    def is_in_address(self, found: Found) -> bool:
        return guards.is_in_address(self._as_match(found))

    def _as_match(self, found: Found) -> Match:
        """Return the term as a vocabulary's Match, which is what the simplifier's guards take."""
        first = bisect_right(self.tokens, found.start, key=lambda token: token.start) - 1
        last = bisect_left(self.tokens, found.end, key=lambda token: token.end)
        return Match(self.text, self.tokens, first, last, Entry(found.spelling, (), "", ""))


def _is_half_of_a_term(before: str, term: str, after: str, found: Found, edges: set[int]) -> bool:
    """Return whether the term is only part of a longer one.

    Examples are "non-Hodgkin", "anti TNF", "IL-6", "carcinoma in situ", "H. pylori" and "A/P". `edges` has the offsets
    at which the sentence's terms start and end.
    """
    if _PREFIX.search(before) or _CHANGES_THE_TERM.match(after) or (term.islower() and _GENUS.search(before)):
        return True
    if found.entry.kind == "drug" and _ADDS_A_DRUG.match(after):
        return True
    if (joined := _JOINED_BEFORE.search(before)) and joined[1].lower() not in _HARMLESS_BEFORE:
        return True
    if (joined := _JOINED_AFTER.match(after)) and joined[1].lower() not in _HARMLESS_AFTER:
        return True
    if len(term) > 4:
        return False
    # A few letters beside a mark are part of some other shorthand, unless a term stands on its other side ("AST/ALT").
    is_tied_before = re.search(r"\w[/&.'’]\Z", before) and found.start - 1 not in edges
    is_tied_after = re.match(r"[/&.][^\W\d]|['’][^s\W]", after) and found.end + 1 not in edges
    return bool(is_tied_before or is_tied_after)


def _is_in_name(before: str, term: str, after: str, language: str) -> bool:
    """Return whether the term is part of a name, as in "Maria Colon" and "12 Dialysis Road".

    A capital alone shows no name, because notes give one to any drug.
    """
    if not term[0].isupper():
        return False
    if _AFTER_A_PLACE.search(before):
        return True
    if (place := _BEFORE_A_PLACE.match(after)) and place[0].split()[-1][0].isupper():
        return True
    if " " in term:
        return False
    neighbours = re.findall(r"([^\W\d]+) \Z", before) + re.findall(r"\A ([^\W\d]+)\b(?!:)", after)
    return any(_is_a_common_name(word, term, language) for word in neighbours)


def _is_a_common_name(word: str, term: str, language: str) -> bool:
    """Return whether a word beside the term looks like a first name.

    That is a frequent word, with the same capitals as the term, that the dictionary lacks. Only English has a
    dictionary here.
    """
    is_alike = (word.istitle() and term.istitle()) or (word.isupper() and term.isupper() and len(word) > 3)
    if not is_alike or language != "en" or word.lower() in FUNCTION_WORDS or classes(word.lower()):
        return False
    return len(word) > 2 and zipf(word, language) > _FIRST_NAME_ZIPF


def _has_capitals_by_chance(before: str, term: str, after: str, language: str) -> bool:
    """Return whether an everyday word only looks like an abbreviation or a brand: "ALL IS WELL", "Ensure she rests"."""
    if not _is_everyday(term, language):
        return False
    opens_the_sentence = not _WORD.search(before)
    if not term.isupper():
        return opens_the_sentence or before.rstrip().endswith(":")
    if opens_the_sentence and after.startswith(":"):  # A heading, such as "ALL:" for allergies.
        return True
    left, right = _WORD.findall(before)[-3:], _WORD.findall(after)[:3]
    touching = (word for word in (*left[-1:], *right[:1]) if word.isupper() and len(word) > 1)
    return all(word.isupper() for word in (*left, *right)) or any(_is_everyday(word, language) for word in touching)


def _is_everyday(word: str, language: str) -> bool:
    small = word.lower()
    if not small.isalpha() or not re.search("[aeiouyáéíóú]", small):
        return False
    return zipf(small, language) >= _EVERYDAY_ZIPF[language] or (language == "en" and bool(classes(small)))
