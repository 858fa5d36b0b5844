"""Whether a rewrite loses or adds a number, unit, negation, doubt, side or drug.

The simplifier refuses any replacement that fails this, and every system's outputs are flagged by it. It compares word
lists, so it can miss a changed meaning and can flag a faithful paraphrase.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from simplifier.checks import checked_text
from simplifier.config import LANGUAGES
from simplifier.languages import Tool, base_language, language_code, require
from simplifier.tokens import words

Fact = tuple[str, str]
"""A kind and its value, which is "*" for a negation or a doubt."""

NEGATION: Fact = ("negation", "*")
# The word lists' name for those words that imply a negation so plainly that they can take the place of a "no".
_PLAIN_NEGATION: Fact = ("negation", "plainly")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*|(?<![\w.])\.\d+")
_NEGATING_PREFIX = re.compile(r"\b(?:non-?|un|in|im|ir|a(?=fe|sy|ty|tr))([a-z]{4,})")
_THOUSANDS = {"en": ",", "es": "."}
# Spanish also groups digits with a space, as in "10 000".
_GROUPING_SPACE = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:[ \u00a0\u2009\u202f]\d{3})+(?!\d)")
_JOINTS = re.compile(r"(?<=\d)(?=[^\W\d])|(?<=q)(?=\d)|-")
_SENTENCE_END = re.compile(r"[;!?\n]|\.(?!\w)")
_OR = re.compile(r"\b(?:n?or|ni)\b")
_NEXT_ITEM = re.compile(rf"(?:, *)?{_OR.pattern}|,(?!\d)")
_SPELLINGS = ((r"\s?n['’]t\b", " not"), (r"\bw/o\b", "without"), (r"\b(?:sp?|c)?o2\b", "gas"), (r"febrile\b", "fever"))


@dataclass(frozen=True)
class _Lists:
    """The word lists of one language. `stated` has the facts that each word states."""

    stated: dict[str, list[Fact]]
    implied: dict[Fact, re.Pattern[str]]
    """Words that can stand for a fact without stating it: "b.i.d." holds a 2."""


@cache
def _lists(language: str) -> _Lists:
    stated: dict[str, list[Fact]] = {}
    implied = {}
    for name in (language, "drugs"):
        for line in (Path(__file__).with_name("fact_words") / f"{name}.txt").read_text("utf-8").splitlines():
            if not line or line.startswith("#"):
                continue
            head, _, listed = line.partition(": ")
            kind, _, value = head.removesuffix(" ~").partition(" ")
            if head.endswith("~"):
                implied[kind, value] = re.compile(rf"(?<![\w-])(?:{listed})(?!\w)")
                continue
            for word in listed.split():
                stated.setdefault(word, []).append((kind, value or word))
    return _Lists(stated, implied)


class _Reading(NamedTuple):
    """A text in lower case and in its usual spellings, with how often it states each fact."""

    plain: str
    facts: Counter[Fact]


@lru_cache(maxsize=20_000)
def _read(text: str, language: str) -> _Reading:
    plain = unicodedata.normalize("NFC", text).lower()
    for spelling, usual in _SPELLINGS:
        plain = re.sub(spelling, usual, plain)
    if language == "es":
        plain = _GROUPING_SPACE.sub(lambda grouped: "".join(grouped[0].split()), plain)
    facts = [("number", number_in_digits(number, language)) for number in _NUMBER.findall(plain)]
    follows_number = False
    for word in words(_JOINTS.sub(" ", plain)):
        found, follows_number = _facts_of(word, follows_number, language)
        facts += found
    return _Reading(plain, Counter(facts))


def number_in_digits(number: str, language: str) -> str:
    """Return the number with no mark between thousands, a point for decimals and no idle zeros.

    "1.000" is one in English and a thousand in Spanish. Spanish "1,000" is one in Spain and a thousand in Mexico, so
    it stays as it is written and equals neither.
    """
    mark = re.escape(_THOUSANDS[language])
    if re.fullmatch(rf"[1-9]\d{{0,2}}(?:{mark}\d{{3}})+(?:(?!{mark})[.,]\d+)?", number):
        number = number.replace(_THOUSANDS[language], "")
    if language == "es" and not re.fullmatch(r"[1-9]\d{0,2},\d{3}", number):
        number = number.replace(",", ".")
    if decimal := re.fullmatch(r"(\d*)\.(\d*?)0*", number):
        return f"{decimal[1] or 0}.{decimal[2]}".removesuffix(".")
    return number


@lru_cache(maxsize=100_000)
def _facts_of(word: str, follows_number: bool, language: str) -> tuple[list[Fact], bool]:
    """Return the facts that a word states, and whether the word is a number."""
    lists = _lists(language)
    found = lists.stated.get(word) or ([("drug", word)] if lists.implied["drug", ""].fullmatch(word) else [])
    # "Day" and "L" are units only after a number.
    facts = [("unit" if kind == "measure" else kind, v) for kind, v in found if kind != "measure" or follows_number]
    return facts, word.isdigit() or any(kind == "number" for kind, _ in found)


def is_drug(word: str, language: str) -> bool:
    """Return whether a word in lower case is the name of a medicine, by a list of names and of their endings."""
    return ("drug", word) in _facts_of(word, False, language)[0]


def fact_changes(original: str, rewrite: str, language: str = "en") -> list[str]:
    """Return each fact that the rewrite loses or adds, such as "loses number 5" or "adds negation".

    The list is empty if the two texts state the same facts.
    """
    if not isinstance(language, str) or language not in LANGUAGES:
        require(Tool.FACTS, code := language_code(language))
        language = base_language(code)
    if checked_text("original", original) == checked_text("rewrite", rewrite):
        return []
    (old, before), (new, after) = _read(original, language), _read(rewrite, language)
    changes = []
    for fact, count in (before - after).items():
        if not _is_said_otherwise(fact, count, original, rewrite, language, is_lost=True):
            changes.append(f"loses {_named(fact)}")
    for fact, count in (after - before).items():
        if not _is_said_otherwise(fact, count, rewrite, original, language, is_lost=False):
            changes.append(f"adds {_named(fact)}")
    if after[NEGATION] == before[NEGATION] and _drops_a_prefix(old, new, language):
        changes.append("loses negation")
    return changes


def _named(fact: Fact) -> str:
    kind, value = fact
    return kind if value == "*" else f"{kind} {value}"


def _is_said_otherwise(fact: Fact, count: int, text: str, other: str, language: str, *, is_lost: bool) -> bool:
    """Return whether `other`, which states `fact` `count` times fewer than `text` does, still says it."""
    if _read(other, language).facts[fact]:
        # Naming a side or a drug once is enough, and one "no" covers a list with "or".
        if fact != NEGATION:
            return True
        listed = _further_items_negated(other, language) - _further_items_negated(text, language)
        return max(listed, 0) + _implied(fact, other, text, language) >= count
    # Many words can be explained with a "no", but few can take the place of one.
    return _implied(_PLAIN_NEGATION if fact == NEGATION and is_lost else fact, other, text, language) >= count


def _further_items_negated(text: str, language: str) -> int:
    """Return how many items share a negation with the item before them: two in "no fever, cough or pain"."""
    items = 0
    for sentence in _SENTENCE_END.split(_read(text, language).plain):
        negations = (
            word for word in re.finditer(r"\w+", sentence) if NEGATION in _facts_of(word[0], False, language)[0]
        )
        if (first := next(negations, None)) and _OR.search(rest := sentence[first.end() :]):
            items += len(_NEXT_ITEM.findall(rest))
    return items


def _implied(fact: Fact, text: str, other: str, language: str) -> int:
    """Return how many words that imply the fact are in `text` and not in `other`."""
    pattern = _lists(language).implied.get(fact)
    if pattern is None:
        return 0
    return (Counter(pattern.findall(text.lower())) - Counter(pattern.findall(other.lower()))).total()


def _drops_a_prefix(original: str, rewrite: str, language: str) -> bool:
    """Return whether a word has lost its negating prefix ("unable" became "able") and nothing else says no."""
    prefixed = [match for match in _NEGATING_PREFIX.finditer(original) if match[1] in rewrite]
    if not prefixed:
        return False
    old, new = set(words(original)), set(words(rewrite))
    dropped = any(match[0] not in new and match[1] in new - old for match in prefixed)
    return dropped and not _implied(_PLAIN_NEGATION, rewrite, original, language)


def keeps_stated_facts(term: str, label: str, language: str) -> bool:
    """Return whether a label changes no fact of its term, and states outright each one that the term does.

    This is stricter than `fact_changes`, which accepts a word that only implies the fact.
    """
    return _read(term, language).facts <= _read(label, language).facts and not fact_changes(term, label, language)
