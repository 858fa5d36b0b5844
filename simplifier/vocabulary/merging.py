"""Merge the concepts of several files with union-find, and turn them into entries.

The paper joins any two concepts that share a label. One "cold" or "MS" would then fuse unrelated ones, so here a label
joins concepts only if it is distinctive and no file gives it two meanings, and two concepts that one scheme keeps apart
are never joined. A label that is left in several concepts is ambiguous, and is never replaced.

A file of directed pairs says more than that two labels share a concept. A term that it lists gets its own plainer forms
and theirs in turn, even if the term is itself the plainer form of another.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from simplifier.frequency import zipf
from simplifier.tokens import term_key
from simplifier.vocabulary.entries import Entry, Label
from simplifier.vocabulary.matching import MAX_TERM_TOKENS

# A single word at least this common has everyday senses that a medical vocabulary doesn't list.
EVERYDAY_ZIPF = 4.0
MAX_LABELS = 12
# A pair's plainer form with more words than this is a definition.
MAX_PAIR_WORDS = 10
# "Hearing loss, sensorineural", "Absent/small skull bones" and whole definitions can't stand in a sentence.
_FITS_A_SENTENCE = re.compile(r"(?!.*\b(?:NOS|NEC)\b)[\w'’ -]+")


@dataclass(slots=True)
class _Concept:
    id: str
    sources: list[str]
    schemes: set[str]
    labels: dict[str, str] = field(default_factory=dict)
    lay: set[str] = field(default_factory=set)
    paired: tuple[str, ...] = ()
    """The keys of the terms that have directed pairs in this concept."""


class Merger:
    """Collects the Labels of several files with `add`, and then gives the entries of them all with `entries`."""

    def __init__(self, language: str) -> None:
        self.language = language
        self._concepts: dict[str, _Concept] = {}
        self._links: dict[tuple[str, str], None] = {}
        # By a term's key, and then by the concept in which it has them: its plainer forms, each under its own key.
        self._pairs: dict[str, dict[str, dict[str, str]]] = {}

    def add(self, source: str, labels: Iterable[Label]) -> int:
        """Take in a source's labels, and return how many of them were usable."""
        count = 0
        for label in labels:
            key = term_key(label.text)
            if not key or label.text == r"\N":
                continue
            count += 1
            if (concept := self._concepts.get(label.concept)) is None:
                concept = self._concepts[label.concept] = _Concept(label.concept, [], {label.concept.split(":")[0]})
            if source not in concept.sources:
                concept.sources.append(source)
            text = " ".join(unicodedata.normalize("NFC", label.text).split())
            if label.replaces:
                technical = term_key(label.replaces)
                concept.paired += (technical,)
                self._pairs.setdefault(technical, {}).setdefault(label.concept, {})[key] = text
                if len(text.split()) > MAX_PAIR_WORDS:
                    continue
            concept.labels.setdefault(key, text)
            if label.is_lay:
                concept.lay.add(key)
            self._links.update(dict.fromkeys((label.concept, other) for other in label.same_as))
        return count

    def entries(self) -> Iterator[Entry]:
        """Yield an Entry for each distinctive term, with the labels that may replace it."""
        concepts = self._merged()
        meanings = _by_label(concepts)
        for concept in concepts:
            # The lay labels where a file marks any, else all of them.
            offered = self._usable(
                {k: text for k, text in concept.labels.items() if k in concept.lay or not concept.lay}
            )
            for key, text in concept.labels.items():
                if key in self._pairs:
                    if key not in concept.paired:
                        continue  # The concept that has its pairs gives its entry.
                    others = tuple(self._usable(self._plainer_in_every_sense(key)).values())
                elif key in concept.lay or len(meanings[key]) > 1:
                    others = ()
                else:
                    others = tuple(label for other, label in offered.items() if other != key)
                if self._is_distinctive(key, text) and (others or " " in key):
                    yield Entry(text.lower(), others, concept.id, "+".join(concept.sources))

    def _plainer_in_every_sense(self, key: str) -> dict[str, str]:
        """Return the plainer forms that a term has in every concept that gives it pairs."""
        first, *others = (self._plainer(key, concept) for concept in self._pairs[key])
        return {plain: text for plain, text in first.items() if all(plain in each for each in others)}

    def _plainer(self, key: str, concept: str) -> dict[str, str]:
        """Return all that a concept's pairs lead to from a term, nearest first. The pairs may form a circle."""
        found: dict[str, str] = {}
        waiting = [key]
        while waiting:
            for plain, text in self._pairs.get(waiting.pop(0), {}).get(concept, {}).items():
                if plain != key and plain not in found and len(text.split()) <= MAX_PAIR_WORDS:
                    found[plain] = text
                    waiting.append(plain)
        return found

    def _merged(self) -> list[_Concept]:
        """Join the concepts that are the same, unless one scheme keeps them apart, and return those that remain."""
        if not (joins := self._joins()):
            return list(self._concepts.values())
        from scipy.cluster.hierarchy import DisjointSet  # Slow to import, and one file alone needs no merging.

        groups = DisjointSet(self._concepts)
        for a, b in joins:
            a, b = groups[a], groups[b]
            if self._concepts[a].schemes.isdisjoint(self._concepts[b].schemes):
                groups.merge(a, b)
                kept, absorbed = self._concepts[groups[a]], self._concepts.pop(b if groups[a] == a else a)
                kept.schemes |= absorbed.schemes
                kept.sources += [source for source in absorbed.sources if source not in kept.sources]
                kept.labels = absorbed.labels | kept.labels
                kept.lay |= absorbed.lay
                kept.paired += absorbed.paired
        return list(self._concepts.values())

    def _joins(self) -> list[tuple[str, str]]:
        """Return the pairs of concept IDs that a cross-reference or a shared distinctive label shows to be the same."""
        joins = [(a, b) for a, b in self._links if b in self._concepts]
        for key, sharing in _by_label(self._concepts.values()).items():
            one_meaning_each = len({concept.id.split(":")[0] for concept in sharing}) == len(sharing)
            if len(sharing) > 1 and one_meaning_each and all(self._is_distinctive(key, c.labels[key]) for c in sharing):
                joins += [(sharing[0].id, other.id) for other in sharing[1:]]
        return joins

    def _is_distinctive(self, key: str, text: str) -> bool:
        """Return whether a label is long or rare enough to be taken for a medical term wherever it stands."""
        if " " in key:
            return key.count(" ") < MAX_TERM_TOKENS and len(key) > 7
        return not _is_acronym(text) and len(key) > 3 and zipf(key, self.language) < EVERYDAY_ZIPF

    def _usable(self, labels: dict[str, str]) -> dict[str, str]:
        """Return the labels that can stand in a sentence, or the commonest of them if they are many."""
        usable = {
            key: _in_sentence_case(text)
            for key, text in labels.items()
            if _FITS_A_SENTENCE.fullmatch(text) and not _is_acronym(text)
        }
        if len(usable) > MAX_LABELS:
            return dict(sorted(usable.items(), key=lambda item: -zipf(item[1], self.language))[:MAX_LABELS])
        return usable


def _by_label(concepts: Iterable[_Concept]) -> dict[str, list[_Concept]]:
    found = defaultdict(list)
    for concept in concepts:
        for key in concept.labels:
            found[key].append(concept)
    return found


def _is_acronym(text: str) -> bool:
    return len(text) <= 6 and sum(map(str.isupper, text)) > 1


def _in_sentence_case(label: str) -> str:
    if label.isupper():
        return label.lower()
    return " ".join(word.lower() if _has_a_mere_capital(word) else word for word in label.split())


def _has_a_mere_capital(word: str) -> bool:
    """Return whether a word's capital is only style, unlike those of "X-ray", "IgA" and "Parkinson's"."""
    return word[1:].islower() and word[1:2] != "-" and not word.endswith(("'s", "’s"))
