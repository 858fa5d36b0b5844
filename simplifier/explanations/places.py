"""Places where a word is spelled like a term but must not be explained as one."""

import re

from simplifier.explanations.glossary import HYPHENS, Found
from simplifier.frequency import zipf
from simplifier.grammar.english.words import FUNCTION_WORDS, classes
from simplifier.tokens import word_set

_REACH = 60
_HYPHEN = f"[{re.escape(HYPHENS)}]"
_WORD = re.compile(r"[^\W\d_]+")
_LINK = re.compile(r"://|www\.|\w@\w|\\|\w\.(?:com|org|net|gov|edu|es|uk|pdf|txt|docx?|html?|jpe?g|png|csv)\b")
_PREFIX = re.compile(r"(?i)\b(?:non|anti|pre|pseudo|seudo|para|peri|semi|hemi|hyper|hypo|hiper|hipo|sub)\s+\Z")
_JOINED_BEFORE = re.compile(rf"(\w+){_HYPHEN}\s*\Z")
_JOINED_AFTER = re.compile(rf"{_HYPHEN}\n?(\w+)")
# Compounds in which a term keeps its own meaning, such as "biopsy-proven" and "post-dialysis".
_HARMLESS_BEFORE = word_set("post dose acting grade onset stage term risk related induced associated guided based")
_HARMLESS_AFTER = word_set(
    "induced related associated based proven confirmed controlled dependent resistant refractory sensitive positive "
    "negative treated free guided containing mediated specific assisted derived infected lowering eluting coated "
    "producing secreting deficient rich naive enhanced exposed adjusted matched"
)
_CHANGES_THE_TERM = re.compile(r"(?i)\s+(?:in[\s-]+situ|insipidus|ins[ií]pida|like)\b(?!\s+(?:an?|the|this|that|to)\b)")

_NAME = r"[A-ZÁÉÍÓÚÑ][\w'’-]{0,30}"
_AFTER_A_TITLE = re.compile(
    rf"\b(?:(?i:dra?|mrs|prof|sra?|srta|doña|don|miss)\.?|Mr\.?|Ms\.?|Mx\.?|MR\.|MS\.|Doctora?|Nurse|named|(?i:name|nombre):)"
    rf"\s+(?:(?:{_NAME}|[A-Z]\.)[^\S\n]+){{0,2}}\Z"
)
_BEFORE_A_DEGREE = re.compile(r",\s+(?:M\.?D|D\.?O|R\.?N|N\.?P|Ph\.?D|PA-C)\b\.?(?!\s*[a-z])")
_BEFORE_A_PLACE = re.compile(
    rf"(?:\s+{_NAME})?\s+(?i:hospital|cent(?:er|re)|clinic|institute|associates|university|college|foundation|society"
    r"|street|avenue|road|lane|boulevard|county)\b"
)
_AFTER_A_PLACE = re.compile(r"\b(?:Hospital|Clínica|Instituto|Universidad|[Cc]alle|[Aa]venida|Plaza)\s+(?:del?\s+)?\Z")
_GENUS = re.compile(r"(?<![\w.])[A-Z]\.\s?\Z")
# Words of a language are at least this common. Abbreviations such as "MRI" and "TAC" are rarer.
_EVERYDAY_ZIPF = {"en": 4.5, "es": 3.9}
_FIRST_NAME_ZIPF = 3.7


def is_misleading(text: str, found: Found, language: str, edges: set[int]) -> bool:
    """Whether the place gives the words another meaning. `edges` has the start and end of every term in the text."""
    before, term, after = _around(text, found)
    return (
        is_in_link(text, found)
        or _is_half_of_a_term(before, term, after, found, edges)
        or (term[0].isupper() and _is_in_name(before, term, after, language))
        or (found.spelling != found.spelling.lower() and _has_capitals_by_chance(before, term, after, language))
    )


def is_in_link(text: str, found: Found) -> bool:
    """Whether the term is part of a web or e-mail address, or of a file's name."""
    before = re.split(r"\s", text[max(found.start - 300, 0) : found.start])[-1]
    after = re.split(r"\s", text[found.end : found.end + _REACH])[0]
    return bool(_LINK.search(before + text[found.start : found.end] + after)) or before.endswith(("#", "@"))


def _around(text: str, found: Found) -> tuple[str, str, str]:
    start, end = found.start, found.end
    return text[max(start - _REACH, 0) : start], text[start:end], text[end : end + _REACH]


def _is_half_of_a_term(before: str, term: str, after: str, found: Found, edges: set[int]) -> bool:
    """As in "non-Hodgkin", "anti TNF", "IL-6", "carcinoma in situ", "H. pylori" and "A/P"."""
    if _PREFIX.search(before) or _CHANGES_THE_TERM.match(after) or (term.islower() and _GENUS.search(before)):
        return True
    if (joined := _JOINED_BEFORE.search(before)) and joined[1].lower() not in _HARMLESS_BEFORE:
        return True
    if (joined := _JOINED_AFTER.match(after)) and joined[1].lower() not in _HARMLESS_AFTER:
        return True
    if len(term) > 4:
        return False
    # A few letters beside a mark are part of some other shorthand, unless a term stands on its other side ("AST/ALT").
    is_tied_before = re.search(r"\w[/&.'’]\Z", before) and found.start - 1 not in edges
    is_tied_after = re.match(r"[/&.][^\W\d]|['’][^s\W]", after) and found.end + 1 not in edges
    return bool(is_tied_before or is_tied_after)


def _is_in_name(before: str, term: str, after: str, language: str) -> bool:
    """As in "Dr. Foley", "Maria Colon", "Allegra Smith, RN" and "12 Dialysis Road"."""
    if _AFTER_A_TITLE.search(before) or _AFTER_A_PLACE.search(before) or _BEFORE_A_DEGREE.match(after):
        return True
    if (place := _BEFORE_A_PLACE.match(after)) and place[0].split()[-1][0].isupper():
        return True
    if " " in term:
        return False
    neighbours = re.findall(r"([^\W\d]+) \Z", before) + re.findall(r"\A ([^\W\d]+)\b(?!:)", after)
    return any(_is_a_common_name(word, term, language) for word in neighbours)


def _is_a_common_name(word: str, term: str, language: str) -> bool:
    """A frequent word, in the term's own case, that the dictionary lacks. Only English has a dictionary here."""
    is_alike = (word.istitle() and term.istitle()) or (word.isupper() and term.isupper() and len(word) > 3)
    if not is_alike or language != "en" or word.lower() in FUNCTION_WORDS or classes(word.lower()):
        return False
    return len(word) > 2 and zipf(word, language) > _FIRST_NAME_ZIPF


def _has_capitals_by_chance(before: str, term: str, after: str, language: str) -> bool:
    """Whether an everyday word only looks like an abbreviation or a brand: "ALL IS WELL", "Ensure that she rests"."""
    if not _is_everyday(term, language):
        return False
    line_before, line_after = before.rpartition("\n")[2], after.partition("\n")[0]
    if not term.isupper():
        return not line_before.strip(" \t-*•") or line_before.rstrip().endswith((".", "!", "?", ":"))
    if not line_before.strip() and after.startswith(":"):  # A heading, such as "ALL:" for allergies.
        return True
    left, right = _WORD.findall(line_before)[-3:], _WORD.findall(line_after)[:3]
    touching = (word for word in (*left[-1:], *right[:1]) if word.isupper() and len(word) > 1)
    return all(word.isupper() for word in (*left, *right)) or any(_is_everyday(word, language) for word in touching)


def _is_everyday(word: str, language: str) -> bool:
    small = word.lower()
    if not small.isalpha() or not re.search("[aeiouyáéíóú]", small):
        return False
    return zipf(small, language) >= _EVERYDAY_ZIPF[language] or (language == "en" and bool(classes(small)))
