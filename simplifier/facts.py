"""Whether a rewrite loses or adds a number, unit, negation, doubt, side or drug.

The simplifier refuses any replacement that fails this, and every system's outputs are flagged by it. It compares word
lists, so it can miss a changed meaning and can flag a faithful paraphrase.
"""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from simplifier.tokens import words

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*|(?<![\w.])\.\d+")


@dataclass(frozen=True)
class _Lists:
    stated: dict[str, list[tuple[str, str]]]
    """By word, the kinds of fact that it states, each with its value."""
    implied: dict[str, re.Pattern[str]]
    """By kind, words that can stand for such a fact without being listed: "afebrile" holds a negation."""


@cache
def _lists(language: str) -> _Lists:
    stated: dict[str, list[tuple[str, str]]] = {}
    implied = {}
    for name in (language, "drugs"):
        for line in (Path(__file__).with_name("fact_words") / f"{name}.txt").read_text("utf-8").splitlines():
            if not line or line.startswith("#"):
                continue
            head, _, listed = line.partition(": ")
            kind, _, value = head.partition(" ")
            if value == "~":
                implied[kind] = re.compile(rf"(?<![\w-])(?:{listed})(?!\w)")
                continue
            for word in listed.split():
                stated.setdefault(word, []).append((kind, value or word))
    return _Lists(stated, implied)


@lru_cache(maxsize=20_000)
def _stated(text: str, language: str) -> Counter[tuple[str, str]]:
    lists = _lists(language)
    plain = re.sub(r"\s?n['’]t\b", " not", text.lower())
    facts = Counter(("number", re.sub(r",(?=\d{3}\b)", "", number)) for number in _NUMBER.findall(plain))
    for token in words(re.sub(r"(?<=\d)(?=[^\W\d])", " ", plain)):
        for word in token.split("-"):
            facts.update(lists.stated.get(word) or ([("drug", word)] if lists.implied["drug"].fullmatch(word) else []))
    return facts


def fact_changes(original: str, rewrite: str, language: str = "en") -> list[str]:
    """Such as "loses number 5" or "adds negation". Empty if the two texts state the same facts."""
    if original == rewrite:
        return []
    before, after = _stated(original, language), _stated(rewrite, language)
    changes = []
    for verb, surplus, text, other in (
        ("loses", before - after, original, rewrite),
        ("adds", after - before, rewrite, original),
    ):
        for (kind, value), count in surplus.items():
            # Saying a side or a drug once instead of twice changes nothing; one negation less does.
            still_there = kind != "negation" and before[kind, value] and after[kind, value]
            if not still_there and count > _implied(kind, other, text, language):
                changes.append(f"{verb} {kind}" + (f" {value}" if value != "*" else ""))
    return changes


def _implied(kind: str, text: str, other: str, language: str) -> int:
    """How many words that imply a fact of this kind `text` has and `other` lacks."""
    pattern = _lists(language).implied.get(kind)
    if pattern is None or kind == "drug":
        return 0
    return (Counter(pattern.findall(text.lower())) - Counter(pattern.findall(other.lower()))).total()


def keeps_stated_facts(term: str, label: str, language: str) -> bool:
    """Stricter than `fact_changes`: what the term says in so many words, the label must too."""
    return not _stated(term, language) - _stated(label, language) and not fact_changes(term, label, language)
