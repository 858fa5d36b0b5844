"""Places where a term must be left as it is, whatever its labels."""

import re

from simplifier.grammar.english.words import FUNCTION_WORDS, classes
from simplifier.grammar.spanish.forms import PREPOSITIONS
from simplifier.tokens import Token, word_set, words
from simplifier.vocabulary.matching import Match

_TITLES = word_set("dr mr mrs ms miss mx prof doctor nurse sister named sr sra srta dra don doña doctora")
_DEGREES = ("md", "m", "do", "rn", "np", "phd")
_INSTITUTIONS = word_set("hospital center centre clinic institute group associates university street avenue road")
_SMALL_WORDS = FUNCTION_WORDS | PREPOSITIONS | {"el", "la", "los", "las", "y", "que", "un", "una"}
_HEADING_TOKENS = 7
_NEAR = 3


def is_protected(match: Match) -> bool:
    return _is_in_heading(match) or _is_in_name(match) or _is_in_code(match) or _is_being_defined(match)


def _is_in_heading(match: Match) -> bool:
    """A few words that open a sentence with a capital and end in a colon, or a Markdown heading."""
    if re.match(r"\s*#{1,6} [A-Z]", match.text):
        return True
    opening = match.tokens[:_HEADING_TOKENS]
    colon = next((index for index, token in enumerate(opening) if token.text == ":"), 0)
    return match.last < colon and not any(token.text[0].isdigit() for token in opening[2:colon])


def _is_in_name(match: Match) -> bool:
    """ "Dr. Patella", "Maria Vena", "Mercy Renal Center"."""
    if not match.term[0].isupper():
        return False
    distance = 1
    while distance < 5 and match.before(distance).key not in _TITLES and _may_be_in_name(match.before(distance)):
        distance += 1
    if match.before(distance).key in _TITLES or (match.after().text == "," and match.after(2).text.lower() in _DEGREES):
        return True
    if match.entry.is_cased or match.term.isupper():
        return False
    if not _INSTITUTIONS.isdisjoint(match.after(n).key for n in (1, 2) if match.after(n).text.istitle()):
        return True
    neighbours = (token for token in (match.before(), match.after()) if token.text.istitle() and token.is_word)
    # Only a name has a capital in the middle of running text.
    return match.before().text.islower() or any(not classes(token.key) for token in neighbours)


def _may_be_in_name(token: Token) -> bool:
    return token.text == "." or token.text[:1].isupper()


def _is_being_defined(match: Match) -> bool:
    """In "chronic kidney disease (CKD)" the brackets introduce the abbreviation."""
    return match.entry.is_cased and (match.before().text, match.after().text) == ("(", ")")


def _is_in_code(match: Match) -> bool:
    """Part of an address, a file name, a unit or a compound that is broken by a mark."""
    before, after = match.text[max(match.start - 2, 0) : match.start], match.text[match.end : match.end + 2]
    if re.search(r"(?:[@\\=#]|\w[.-]|\d/)\Z", before) or re.match(r"[@\\=-]|\.[a-z0-9]", after):
        return True
    is_short = match.entry.is_cased or len(match.term) <= 4
    return is_short and (before.endswith("/") or after.startswith("/"))


def repeats_a_neighbour(written: str, replaced: str, before: str, after: str) -> bool:
    """Whether the replacement would say again what stands beside it: "kidney kidney", "heart attack (heart attack)"."""
    new, old = words(written), set(words(replaced))
    left, right = words(before[-120:]), words(after[:120])
    if left[-1:] == new[:1] or right[:1] == new[-1:]:
        return (new[0] if left[-1:] == new[:1] else new[-1]) not in old
    if any(new.count(word) > 1 for word in old - _SMALL_WORDS if words(replaced).count(word) == 1):
        return True
    added = [word for word in new if word.isalpha() and word not in old and word not in _SMALL_WORDS]
    # Within one phrase a single shared word is a stutter; across a comma or "and" only the whole label is.
    touching = {word.removesuffix("s") for word in (*left[-1:], *right[:1])}
    near = {*left[-_NEAR - len(new) :], *right[: _NEAR + len(new)]}
    return any(word.removesuffix("s") in touching for word in added) or (bool(added) and near.issuperset(added))
