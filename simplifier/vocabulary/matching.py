"""Find terms in text: whole words, left to right, longest first, without overlaps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from simplifier.tokens import Token, tokenize
from simplifier.vocabulary.entries import NO_ALTERNATIVE, Entry, Layer

MAX_TERM_TOKENS = 12
CUE_DISTANCE = 8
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
        return self.tokens[self.first - distance] if distance <= self.first else NO_TOKEN

    def after(self, distance: int = 1) -> Token:
        return self.tokens[self.last + distance] if self.last + distance < len(self.tokens) else NO_TOKEN

    def has_its_case(self) -> bool:
        return not self.entry.is_cased or self.term.split() == self.entry.term.split()

    def has_its_cue(self) -> bool:
        """A cue beyond a comma or a semicolon belongs to another statement."""
        if not self.entry.cues:
            return True
        sides = ((look(n).key for n in range(1, CUE_DISTANCE + 1)) for look in (self.before, self.after))
        return any(not self.entry.cues.isdisjoint(takewhile(lambda key: key not in (",", ";"), side)) for side in sides)


class Vocabulary:
    """A term belongs to the first layer that lists it. One written with capitals ("COPD") matches only as written."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self.layers = layers

    def find(self, text: str) -> list[Match]:
        tokens = tokenize(text)
        spans = [_keys_from(tokens, first) for first in range(len(tokens))]
        keys = {key for from_token in spans for key in from_token}
        by_layer = [layer.lookup(keys) for layer in self.layers]
        known = set().union(*by_layer)
        matches: list[Match] = []
        for first, from_token in enumerate(spans):
            if matches and first <= matches[-1].last:
                continue
            for extra, key in reversed(list(enumerate(from_token))):
                rivals = (
                    [Match(text, tokens, first, first + extra, e) for e in each.get(key, ())] for each in by_layer
                )
                if key in known and (match := _most_trusted(rivals)):
                    matches.append(match)
                    break
        return matches


def _most_trusted(by_layer: Iterable[list[Match]]) -> Match | None:
    fallback = None
    for of_layer in by_layer:
        spelled = sorted((match for match in of_layer if match.has_its_case()), key=lambda m: not m.entry.is_cased)
        match = next((each for each in spelled if each.has_its_cue()), None)
        if match and match.entry.pos == NO_ALTERNATIVE:
            fallback = fallback or match
        elif spelled:
            return match  # Without its cue the term may have another sense, which no later layer would know.
    return fallback


def _keys_from(tokens: Sequence[Token], first: int) -> list[str]:
    keys = [tokens[first].key]
    for token in tokens[first + 1 : first + MAX_TERM_TOKENS]:
        keys.append(f"{keys[-1]} {token.key}")
    return keys
