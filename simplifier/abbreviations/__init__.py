"""Writing out the abbreviations in a note. The built-in lists are model-written and not clinically validated."""

import re
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import TypedDict

from simplifier.definitions import Introduction, introductions
from simplifier.sentences import closes_sentence
from simplifier.tokens import term_key, tokenize

Senses = Mapping[str, Sequence[str]]
"""Each abbreviation's expansions. One with several is ambiguous, and one with none is left as written."""

MAX_SENSES = 6
# A capital A inside a sentence is a name, as in "hepatitis A".
_ARTICLE = re.compile(r"(?:\AAn?|(?<![\w-])an?)(?= \Z)")
_POST_OFFICE_BOX = re.compile(r"p\.? ?o\.? box\b", re.I)
_OPENS_BRACKET = re.compile(r"\s*[(\[]\s*(?:[\w., ]{1,16} )?[\"“'‘«]?\Z")
_BRACKETED = re.compile(r"\s*[(\[]\s*[\"“'‘«]?([^()\[\]]{1,200})")


class Occurrence(TypedDict):
    """An abbreviation at `text[start:end]`, with the senses that it may have there."""

    start: int
    end: int
    senses: list[str]


def builtin_abbreviations(language: str) -> dict[str, list[str]]:
    """Return the built-in abbreviations of a language, each with its senses."""
    lines = Path(__file__).with_name(f"{language}.tsv").read_text("utf-8").splitlines()
    rows = (line.partition("\t") for line in lines if not line.startswith("#"))
    return {short: senses.split("|") if senses else [] for short, _, senses in rows}


class Expander:
    """Finds the listed abbreviations in a sentence, and writes out those that have one sense.

    It matches whole words in their exact case, except that an entry in lower case also matches with a capital.
    """

    def __init__(self, senses: Senses, language: str) -> None:
        capitalised = {short.capitalize(): each for short, each in senses.items() if short.islower()}
        self._senses = {_key(short): list(each) for short, each in (capitalised | dict(senses)).items()}
        self._longest = max(map(len, self._senses), default=0)
        self._language = language
        self._defined: Senses = {}

    def with_definitions(self, defined: Senses) -> "Expander":
        """Return an Expander for one text, in which what the text defines takes the place of the listed senses."""
        if not defined:
            return self
        # The list's plural would bring back the sense that the text has replaced.
        own: dict[tuple[str, ...], list[str]] = {_key(f"{short}s"): [] for short in defined}
        for short, senses in defined.items():
            # "No" and "as" are also words, so a short form like them is left as it is written.
            may_be_word = sum(map(str.isupper, short)) < 2 or (short == "NO" and " " not in senses[0])
            own[_key(short)] = [] if may_be_word else list(senses)
        expander = copy(self)
        expander._senses, expander._defined = self._senses | own, defined
        expander._longest = max(self._longest, *map(len, own))
        return expander

    def with_doubts(self, doubts: Iterable[Introduction]) -> "Expander":
        """Return an Expander for one text, which leaves a short form that the text introduces with other words.

        After "the pain scale (BP)", nothing says that BP is blood pressure. A short form with several senses is still
        found, because the writer chooses its sense.
        """
        left: dict[tuple[str, ...], list[str]] = {}
        for doubt in doubts:
            senses = self._senses_of(doubt.short)
            if len(senses) == 1 and doubt.short not in self._defined and not _has_words(doubt.words, senses[0]):
                left[_key(doubt.short)] = []
        if not left:
            return self
        expander = copy(self)
        expander._senses = self._senses | left
        return expander

    def expand(self, sentence: str) -> tuple[str, list[Occurrence]]:
        """Return the sentence with its unambiguous abbreviations written out, and the ambiguous ones left in it."""
        certain = [each for each in self._find(sentence) if len(each["senses"]) == 1]
        text = write_out(sentence, certain, [each["senses"][0] for each in certain], self._language)
        return text, [each for each in self._find(text) if len(each["senses"]) > 1]

    def _senses_of(self, short: str) -> list[str]:
        return self._senses.get(_key(short), [])

    def _find(self, text: str) -> list[Occurrence]:
        """Return the listed abbreviations in the text, apart from those that the text is introducing."""
        tokens, found, first = tokenize(text), [], 0
        keys = tuple(token.text for token in tokens)
        while first < len(tokens):
            stops = range(min(first + self._longest, len(tokens)), first, -1)
            stop = next((stop for stop in stops if keys[first:stop] in self._senses), None)
            if stop:
                senses = self._senses[keys[first:stop]]
                found.append(Occurrence(start=tokens[first].start, end=tokens[stop - 1].end, senses=senses))
            first = stop or first + 1
        introduced = {
            each.start
            for each in (introductions(text) if found else [])
            if each.short in self._defined
            or any(_has_words(each.words, sense) for sense in self._senses_of(each.short))
        }
        return [
            each
            for each in found
            if each["start"] not in introduced
            and not (self._is_in_definition(text, each) or _POST_OFFICE_BOX.match(text, each["start"]))
        ]

    def _is_in_definition(self, text: str, occurrence: Occurrence) -> bool:
        """Return whether the abbreviation stands beside its sense: "mitral stenosis (MS)", "MS (mitral stenosis)"."""
        start, end = occurrence["start"], occurrence["end"]
        senses = [sense.casefold() for sense in occurrence["senses"]]
        if (bracketed := _BRACKETED.match(text, end)) and any(map(bracketed[1].casefold().startswith, senses)):
            return True
        opening = _OPENS_BRACKET.search(text, max(start - 24, 0), start)
        if opening is None:
            return False
        return text[: opening.start()].casefold().endswith(tuple(senses))


def _has_words(text: str, words: str) -> bool:
    return f" {term_key(words)} " in f" {term_key(text)} "


def _key(short: str) -> tuple[str, ...]:
    return tuple(token.text for token in tokenize(short))


def write_out(text: str, occurrences: Sequence[Occurrence], senses: Sequence[str], language: str) -> str:
    """Return the text with each sense in its occurrence's place. An empty sense leaves the abbreviation."""
    for occurrence, sense in reversed(list(zip(occurrences, senses, strict=True))):
        if not sense:
            continue
        before, after = text[: occurrence["start"]], text[occurrence["end"] :]
        if not before and sense.split()[0].islower():
            sense = sense[0].upper() + sense[1:]
        if text[occurrence["end"] - 1] == "." and closes_sentence(after):
            after = f".{after}"  # The last stop of "b.i.d." also ended the sentence.
        joint = " " if after[:1].isalnum() else ""  # As in "w/food".
        text = (_with_article(before, sense) if language == "en" else before) + sense + joint + after
    return text


def _with_article(before: str, sense: str) -> str:
    """Return the text before a sense, with a last "a" or "an" changed to suit that sense."""
    article = _ARTICLE.search(before)
    if article is None:
        return before
    from simplifier.grammar.english.nouns import article_for  # It loads a dictionary, which few sentences need.

    return f"{before[: article.start() + 1]}{article_for(sense)[1:]} "
