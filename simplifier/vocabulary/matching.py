"""Find a vocabulary's terms in text: whole words, left to right, longest first, without overlaps."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ahocorasick_rs import AhoCorasick

from simplifier.vocabulary.concepts import Concept, Source

# A hyphen joins words: replacing half of "non-tender" or "post-operative" would garble it.
_JOINS_WORD = re.compile(r"[\w\-\u0300-\u036f]")


@dataclass(frozen=True, slots=True)
class Match:
    start: int
    end: int
    concept: Concept


def _fold(text: str) -> str:
    # "İ" is the one letter whose lower case is longer, which would shift every later offset.
    return text.replace("İ", "I").lower()


class Vocabulary:
    """A term belongs to the first source that lists it. One written with capitals ("COPD") matches only as written."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = {source.name: source.version for source in sources}
        entries: dict[str, tuple[str, Concept]] = {}
        for source in sources:
            for concept in source.concepts:
                for term in concept.terms:
                    entries.setdefault(_fold(term), (term, concept))
        self._entries = list(entries.values())
        self._automaton = AhoCorasick(list(entries))

    def find(self, text: str) -> list[Match]:
        hits = self._automaton.find_matches_as_indexes(_fold(text), overlapping=True)
        matches: list[Match] = []
        for index, start, end in sorted(hits, key=lambda hit: (hit[1], -hit[2])):
            term, concept = self._entries[index]
            overlaps = matches and start < matches[-1].end
            inside_word = (start and _JOINS_WORD.match(text, start - 1)) or _JOINS_WORD.match(text, end)
            if not overlaps and not inside_word and (term.islower() or text[start:end] == term):
                matches.append(Match(start, end, concept))
        return [match for match in matches if match.concept.lay_labels]
