"""What vocabularies are made of: the Labels that are read from files, and the Entries that Layers hold."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from simplifier.tokens import term_key

# The `pos` of an entry from a file that gives no part of speech. docs/reference/lexicon.md describes the others.
UNTAGGED = "untagged"
# The `pos` of a term for which a file has no plainer label. It protects the shorter terms in it, unless another layer
# can replace it.
NO_ALTERNATIVE = "no alternative"
# The sources of the built-in lexicon's entries, and of a user's own.
LEXICON, OWN = "lexicon", "own terms"


@dataclass(frozen=True, slots=True)
class Sense:
    """One meaning of a term that has several."""

    wording: str
    """An unambiguous phrase that could stand in the term's place."""
    replace: bool
    """Whether the term's labels are right in this sense."""
    cues: frozenset[str]
    """The keys of words and phrases that are typical of texts in this sense."""
    is_rare: bool = False
    """Whether the sense is so unlikely in medical text that it counts only where its cues stand."""


@dataclass(frozen=True, slots=True)
class Entry:
    """`term` may be replaced by one of `labels`. Without labels it is protected, with every shorter term inside it."""

    term: str
    labels: tuple[str, ...]
    concept: str
    source: str
    pos: str = UNTAGGED
    form: str = ""
    """The inflection that `term` has, and that the labels still need."""
    senses: tuple[Sense, ...] = ()
    """Empty for a term with one meaning. Otherwise the commonest comes first."""

    @property
    def is_cased(self) -> bool:
        """Whether the term has capitals, as "COPD" does, and so matches only as it is written."""
        return self.term != self.term.lower()


class Label(NamedTuple):
    """One name of a concept. A concept's ID starts with its scheme, so that files which use the same one agree."""

    concept: str
    text: str
    is_lay: bool = False
    same_as: tuple[str, ...] = ()
    """IDs of this concept in other schemes."""
    replaces: str = ""
    """The one label that this is the plainer form of, in a file of directed pairs."""


class Layer(Protocol):
    """One source of entries in a Vocabulary. `lookup` returns the entries for those term keys that it lists."""

    name: str
    version: str

    def lookup(self, keys: Collection[str]) -> Mapping[str, Sequence[Entry]]: ...


class MemoryLayer:
    """A Layer that holds all its entries in memory."""

    def __init__(self, name: str, version: str, entries: Sequence[Entry]) -> None:
        self.name, self.version = name, version
        self.entries: dict[str, list[Entry]] = {}
        for entry in entries:
            self.entries.setdefault(term_key(entry.term), []).append(entry)

    def lookup(self, keys: Collection[str]) -> Mapping[str, Sequence[Entry]]:
        return {key: self.entries[key] for key in keys if key in self.entries}
