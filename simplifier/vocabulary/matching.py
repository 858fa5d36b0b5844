"""Find terms in text: whole words, left to right, longest first, without overlaps."""

from collections.abc import Sequence
from dataclasses import dataclass

from simplifier.tokens import Token, tokenize
from simplifier.vocabulary.entries import Entry, Layer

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

    def neighbours(self, distance: int) -> list[str]:
        around = (*self.tokens[max(self.first - distance, 0) : self.first], *self.tokens[self.last + 1 :][:distance])
        return [token.key for token in around]

    def applies(self) -> bool:
        if self.entry.is_cased and self.term.split() != self.entry.term.split():
            return False
        return not self.entry.cues or not self.entry.cues.isdisjoint(self.neighbours(CUE_DISTANCE))


class Vocabulary:
    """A term belongs to the first layer that lists it. One written with capitals ("COPD") matches only as written."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self.layers = layers

    def find(self, text: str) -> list[Match]:
        tokens = tokenize(text)
        spans = [_keys_from(tokens, first) for first in range(len(tokens))]
        keys = {key for from_token in spans for key in from_token}
        entries: dict[str, Sequence[Entry]] = {}
        for layer in reversed(self.layers):
            entries.update(layer.lookup(keys))
        matches: list[Match] = []
        for first, from_token in enumerate(spans):
            if matches and first <= matches[-1].last:
                continue
            found = (
                Match(text, tokens, first, first + extra, entry)
                for extra in reversed(range(len(from_token)))
                for entry in entries.get(from_token[extra], ())
            )
            if longest := next((match for match in found if match.applies()), None):
                matches.append(longest)
        return matches


def _keys_from(tokens: Sequence[Token], first: int) -> list[str]:
    keys = [tokens[first].key]
    for token in tokens[first + 1 : first + MAX_TERM_TOKENS]:
        keys.append(f"{keys[-1]} {token.key}")
    return keys
