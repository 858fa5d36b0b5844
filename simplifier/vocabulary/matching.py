"""Find terms in text: whole words, left to right, longest first, without overlaps."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from simplifier.tokens import Token, tokenize
from simplifier.vocabulary.entries import LEXICON, NO_ALTERNATIVE, OWN, Entry, Layer

MAX_TERM_TOKENS = 12
NO_TOKEN = Token("", "", 0, 0)


@dataclass(frozen=True)
class Match:
    """A term in its sentence: `tokens[first:last + 1]`."""

    text: str
    tokens: Sequence[Token]
    first: int
    last: int
    entry: Entry

    @property
    def start(self) -> int:
        return self.tokens[self.first].start

    @property
    def end(self) -> int:
        return self.tokens[self.last].end

    @property
    def term(self) -> str:
        return self.text[self.start : self.end]

    def before(self, distance: int = 1) -> Token:
        """Return the token this far before the term, or an empty one if the sentence has none."""
        return self.tokens[self.first - distance] if distance <= self.first else NO_TOKEN

    def after(self, distance: int = 1) -> Token:
        """Return the token this far after the term, or an empty one if the sentence has none."""
        return self.tokens[self.last + distance] if self.last + distance < len(self.tokens) else NO_TOKEN

    def has_its_case(self) -> bool:
        """Return whether the text has the capitals that the entry asks for, if it asks for any."""
        return not self.entry.is_cased or _spelling(self.term) == _spelling(self.entry.term)


def _spelling(term: str) -> list[str]:
    return unicodedata.normalize("NFC", term).split()


class Vocabulary:
    """Finds the terms of several Layers in a text.

    A term belongs to the first layer that lists it. One written with capitals ("COPD") matches only as written.
    """

    def __init__(self, layers: Sequence[Layer]) -> None:
        self.layers = layers

    def find(self, text: str) -> list[Match]:
        """Return the terms in the text, in order and without overlaps."""
        tokens = tokenize(text)
        spans = [_keys_from(tokens, first) for first in range(len(tokens))]
        keys = {key for from_token in spans for key in from_token}
        by_layer = [layer.lookup(keys) for layer in self.layers]
        known = set().union(*by_layer)
        found = []
        for first, from_token in enumerate(spans):
            for extra in reversed([extra for extra, key in enumerate(from_token) if key in known]):
                entries = (each.get(from_token[extra], ()) for each in by_layer)
                rivals = ([Match(text, tokens, first, first + extra, entry) for entry in each] for each in entries)
                if match := _most_trusted(rivals):
                    found.append(match)
        own = [match for match in found if match.entry.source == OWN and match.entry.labels]
        matches: list[Match] = []
        for match in found:
            if (not matches or match.first > matches[-1].last) and not any(_hides(match, each) for each in own):
                matches.append(match)
        return matches


def _hides(match: Match, own: Match) -> bool:
    """Return whether the match would take words from a user's own term without the right to.

    Only the lexicon's longer terms have that right, because half of one must not change alone.
    """
    if match.entry.source == OWN or match.last < own.first or own.last < match.first:
        return False
    return not (match.entry.source == LEXICON and match.first <= own.first and own.last <= match.last)


def _most_trusted(by_layer: Iterable[list[Match]]) -> Match | None:
    """Return the first layer's match for some words. One marked NO_ALTERNATIVE counts only if there is no other."""
    fallback = None
    for of_layer in by_layer:
        spelled = (match for match in of_layer if match.has_its_case())
        match = max(spelled, key=lambda each: each.entry.is_cased, default=None)
        if match and match.entry.pos != NO_ALTERNATIVE:
            return match
        fallback = fallback or match
    return fallback


def _keys_from(tokens: Sequence[Token], first: int) -> list[str]:
    """Return the key of every term that could start at this token, the shortest first."""
    keys = [tokens[first].key]
    for token in tokens[first + 1 : first + MAX_TERM_TOKENS]:
        keys.append(f"{keys[-1]} {token.key}")
    return keys
