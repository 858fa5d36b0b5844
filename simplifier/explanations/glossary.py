"""Terms with their explanations, and every place where a text has one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from simplifier.frequency import zipf

FOLDER = Path(__file__).parent
KINDS = ("test", "procedure", "condition", "anatomy", "drug", "research", "other")
HYPHENS = "-\u2010\u2011\u2013"
# Hyphens are not parts, so that "beta-blocker" and "beta blocker" are one term.
_PART = re.compile(rf"\w+|[^\s{re.escape(HYPHENS)}]")
_WITHIN_A_TERM = re.compile(rf"[{re.escape(HYPHENS)}]|[ \xa0]{{0,2}}")
_WITHOUT_ACCENTS = str.maketrans("áàâäéèêëíîïóôöúüçÁÉÈÍÓÖÚÜ", "aaaaeeeeiiiooouucAEEIOOUU")
_PLURAL_ENDINGS = {
    "en": (("s", ""), ("ses", "s"), ("xes", "x"), ("hes", "h"), ("ies", "y"), ("ses", "sis")),
    "es": (("s", ""), ("es", ""), ("ces", "z"), ("ones", "ón")),
}
# A word that is this common, and commoner than what it seems the plural of, is a word of its own, as "stats" is.
_OWN_WORD_ZIPF = 4.2
_SHORTEST_SINGULAR = 4


class GlossaryEntry(NamedTuple):
    """One row of the glossary. Without an explanation it only keeps others from explaining the term."""

    spellings: Sequence[str]
    kind: str
    explanation: str


class Found(NamedTuple):
    """`text[start:end]` is `spelling`, or a plural of it."""

    start: int
    end: int
    spelling: str
    entry: GlossaryEntry


def written_entries(language: str) -> list[GlossaryEntry]:
    """Return the rows of the built-in glossary's files for a language."""
    entries = []
    for path in sorted((FOLDER / language).glob("*.tsv")):
        _header, *rows = (line for line in path.read_text("utf-8").splitlines() if not line.startswith("#"))
        for term, kind, explanation in (row.split("\t") for row in rows):
            entries.append(GlossaryEntry(term.split("|"), kind, explanation))
    return entries


@cache
def builtin_glossary(language: str) -> "Glossary":
    return Glossary(written_entries(language), language)


def parts_of(text: str) -> list[str]:
    """Return the words and marks that a match compares, in their own case."""
    return _PART.findall(text.replace("’", "'"))


class Glossary:
    """Finds the spellings of its entries, and their plurals, in a text.

    A word that is listed in lower case matches in any case, and one with capitals as written or all in capitals. A text
    may leave out accents, and may write a hyphen where a spelling has a space or nothing.
    """

    def __init__(self, entries: Iterable[GlossaryEntry], language: str) -> None:
        self.language = language
        self._spellings: dict[str, list[tuple[str, GlossaryEntry]]] = {}
        self._openings: set[str] = set()
        for entry in entries:
            for spelling in entry.spellings:
                self._add(spelling, entry)
                if not spelling.isascii():
                    self._add(spelling.translate(_WITHOUT_ACCENTS), entry, spelling)

    def _add(self, written: str, entry: GlossaryEntry, spelling: str = "") -> None:
        """List an entry under one way of writing it. `spelling` is the glossary's own, if that differs."""
        key = written.lower() if written.isalpha() else " ".join(parts_of(written.lower()))
        self._spellings.setdefault(key, []).append((spelling or written, entry))
        while key := key.rpartition(" ")[0]:
            self._openings.add(key)

    def find(self, text: str) -> Iterator[Found]:
        """Yield every occurrence of a term in an unwrapped text, also those that overlap.

        A search from one word ends when no term opens with the words so far, so the longest term bounds the work.
        """
        parts = list(_PART.finditer(text)) if self._spellings else []
        for first, opening in enumerate(parts):
            keys = [""]
            for last in range(first, len(parts)):
                gap = text[parts[last - 1].end() : parts[last].start()] if last > first else ""
                if not _WITHIN_A_TERM.fullmatch(gap):
                    break
                joints = (" ", "") if gap and gap[0] in HYPHENS else (" ",)
                forms = _forms(parts[last][0], self.language)
                keys = [f"{key}{joint}{form}".lstrip() for key in keys for joint in joints for form in forms]
                if found := self._spelled(text, opening.start(), parts[last].end(), keys):
                    yield found
                # "non" opens no term of its own, but "non-invasive" is "noninvasive".
                may_join = last == first and text.startswith(tuple(HYPHENS), parts[last].end())
                if not (keys := [key for key in keys if may_join or key in self._openings]):
                    break

    def _spelled(self, text: str, start: int, end: int, keys: Sequence[str]) -> Found | None:
        """Return the first term listed under one of the keys whose capitals suit `text[start:end]`, if there is one."""
        for key in keys:
            listed = self._spellings.get(key, ())
            for spelling, entry in sorted(listed, key=lambda each: each[0].islower()):
                if _has_its_case(text[start:end], spelling):
                    return Found(start, end, spelling, entry)
        return None


@lru_cache(maxsize=50_000)
def _forms(part: str, language: str) -> tuple[str, ...]:
    """Return the part in lower case, and then each word that it could be the regular plural of."""
    word = parts_of(part)[0].lower()
    if not word.endswith("s"):
        return (word,)
    if part[:-1].isupper() and len(part) > 2 and part.endswith("s"):  # "ECGs"
        return word, word[:-1]
    singulars = (word.removesuffix(end) + base for end, base in _PLURAL_ENDINGS[language] if word.endswith(end))
    frequency = zipf(word, language)
    return word, *(
        each
        for each in singulars
        if len(each) >= _SHORTEST_SINGULAR
        and not (frequency > _OWN_WORD_ZIPF and frequency > zipf(each, language) + 0.3)
    )


def _has_its_case(term: str, spelling: str) -> bool:
    """Return whether a term in a text has the capitals that the glossary's spelling asks for."""
    if spelling == spelling.lower():
        return True
    written = [part.translate(_WITHOUT_ACCENTS) for part in parts_of(term)]
    listed = parts_of(spelling.translate(_WITHOUT_ACCENTS))
    if len(written) != len(listed):
        return "".join(written) == "".join(listed)
    # "Foley" may be "FOLEY" in a note in capitals, but "Mg" is not "MG", and "AIDS" is no plural of "AID".
    return all(
        own == own.lower() or part in (own, f"{own}s") or (len(own) > 4 and part in (own.upper(), f"{own.upper()}S"))
        for part, own in zip(written, listed, strict=True)
    )
