"""Telling the stops that end a sentence from those of abbreviations, initials and numbers."""

import re
from collections.abc import Sequence

from simplifier.sentences.lists import Markers, after_marker
from simplifier.sentences.words import (
    ABBREVIATIONS,
    BEFORE_NUMBER,
    CLOSERS,
    CONNECTIVES,
    HEADING,
    LABELS,
    NEXT_CHARACTER,
    OPENERS,
    REACH,
    ROMAN,
    ROUTES,
    TITLES,
    UNITS,
    Span,
    is_abbreviation,
    opens_sentence,
)
from simplifier.tokens import word_set

_NUMBERS = r"\d{1,3}(?:[,–-] ?\d{1,3}){0,20}"
_SUPERSCRIPTS = r"[⁰¹²³⁴-⁹][⁰¹²³⁴-⁹,˒⁻–-]{0,40}(?<![,–-])"
_CITATION = (
    rf"\[(?:{_NUMBERS}|[a-z]|citation needed|cita requerida)\]|\({_NUMBERS}\)|{_SUPERSCRIPTS}|\^{_NUMBERS}|[†‡]|"
    r"[(\[](?:[A-Z][^()\[\]]{0,120} )?(?:19|20)\d\d[a-z]?[)\]]"
)
_CITATIONS = rf"(?:[,–-]? ?(?:{_CITATION})){{1,12}}"
_CLOSING = re.compile(rf"[\"'”’»]*(?:{_CITATIONS}|{_NUMBERS})?")
_CITED = re.compile(rf"(?:{_CITATIONS}|\*{{1,3}})(?=\s|\Z)")
_BARE_CITATION = re.compile(rf"(?P<space> ?){_NUMBERS}(?=\s+[¿¡]?(?P<next>\w+)|\Z)")
_NEXT_WORD = re.compile(rf"\s*(?P<marks>(?:[-–—*] |[{re.escape(OPENERS)}]){{0,3}})(?P<word>[\w.'’-]{{1,40}}|\S)")
_SPACE_AND_CAPITAL = re.compile(r" [A-Z]")
_UNLISTED_ITEM = re.compile(r"\d{1,2}[.)] +[A-Z]")
_LETTER = re.compile(r"[^\W\d_]")
_LONE_NUMBER = re.compile(r"#?\d{1,2}(?:\.\d{1,2}){0,3}\.")
_YEAR = re.compile(r"(?:19|20)\d\d")
_BEFORE_ROUTE = word_set(
    "on with of to for and or the a some given give gave start started begin began received receiving continue "
    "continued take takes took using use prescribed add added"
)
_MORE_DOSING = re.compile(
    r"(?:BID|TID|QID|PRN|PO\.|IV\.|DAILY|TWICE|ONCE|EVERY|WITH|FOR|AT|AS|X\d*|Q\.?(?:\d\S*|D|HS|AM|PM|OD|DAY)?|"
    r"(?:[A-Z]\.){1,3}[A-Z]|Box|BOX)\.?"
)
_WEEKDAYS = word_set("monday tuesday wednesday thursday friday saturday sunday")
_PLACES = word_set("u.s u.k u.n e.u")
_SPECIES = word_set("pylori coli diff difficile aureus albicans influenzae pneumoniae aeruginosa fib")
_BEFORE_NAME = word_set("by with to from and per see saw por con y según")
_ENDS_IN_LETTERS = re.compile(r"(\w+)\.?(?: [A-Z]\d{0,2},?| and| or| y| o){0,8} \Z")
_FOUR_LETTERS = "|".join(rf"{each}\." for each in sorted(ABBREVIATIONS) if len(each) == 4 and each.isalpha())
_STOP = re.compile(
    rf"""
    [.!?…(“"](?:
        # Most stops are plain: they follow what can't be an abbreviation or a list number, and a capital follows them.
        (?:(?<=[a-z]{{5}}\.)|(?<=[)\]%]\.)|(?<=\d{{3}}\.)|(?<=\ [a-z]{{4}}\.)(?<!{_FOUR_LETTERS}))
        (?P<plain>\ +)(?=[A-Z])
        | (?<=\()[^()]{{0,200}}[^().!?](?=[.!?]?\))  # No sentence ends within a short aside or quotation.
        | (?<=(?<![^\s(])[“"])[^“”"]{{0,200}}[^“”".!?\s](?=[.!?]?[”"])
        | (?<=[.!?…])(?P<stop>[.!?…]{{0,5}}[{re.escape(CLOSERS)}]{{0,3}})(?=[\s\[(^†‡*⁰¹²³⁴-⁹\dA-Z])
    )""",
    re.X,
)


def closes_sentence(rest: str) -> bool:
    """Return whether the rest of a sentence, after a stop, is at most closing quotation marks and citations."""
    return _CLOSING.fullmatch(rest) is not None


def sentences_of_block(text: str, start: int, limit: int, markers: Markers) -> list[Span]:
    """Return the spans of the sentences in `text[start:limit]`, which is one line or list item."""
    first = _STOP.search(text, start, limit)
    if first is None:
        return [(start, limit)]
    words_start = after_marker(text, start, limit, markers)
    spans: list[Span] = []
    for stop in _STOP.finditer(text, max(first.start(), words_start), limit):
        if stop.lastgroup == "plain":
            end, following = stop.span("plain")
        elif stop.lastgroup is None or stop.start() < words_start or stop.start() in markers.inner_stops:
            continue
        else:
            found = _sentence_end(text, stop, words_start, limit)
            after = NEXT_CHARACTER.match(text, found, limit) if found else None
            if after is None:
                continue
            end, following = after.start(), after.start(1)
            if _LONE_NUMBER.fullmatch(text, words_start, end) and _is_unlisted_item(text, stop, spans):
                continue
        _add(spans, text, start, end)
        start = words_start = following
    _add(spans, text, start, limit)
    return spans


def _is_unlisted_item(text: str, stop: re.Match[str], earlier: Sequence[Span]) -> bool:
    """Return whether a number that is a sentence by itself, and in no list, belongs with the words after it.

    A section number opens its line, and a whole number may be a list's. The 6.8 of "It was high. 6.8." is a value.
    """
    return not earlier or "." not in text[stop.start() - 3 : stop.start()].rpartition(" ")[2]


def _add(spans: list[Span], text: str, start: int, end: int) -> None:
    """Add a sentence or, if it has no letter, as a citation or a value has none, extend the one before it."""
    if spans and not text[start].isalpha() and not _LETTER.search(text, start, end):
        start = spans.pop()[0]
    spans.append((start, end))


def _sentence_end(text: str, stop: re.Match[str], start: int, limit: int) -> int | None:
    """Return where the sentence from `start` ends, with its citations, if it ends at this stop."""
    before = text[max(stop.start() - REACH, start) : stop.start()]
    token = before.rsplit(maxsplit=1)[-1] if before[-1:].strip() else ""
    word = token.lstrip(OPENERS).rpartition("/")[2]
    is_shortened = stop[0][0] == "." and stop[0][1:2] != "." and is_abbreviation(word)
    if not is_shortened and _SPACE_AND_CAPITAL.match(text, stop.end()):
        return stop.end()
    end = _after_citations(text, stop.end(), word, limit)
    following = _NEXT_WORD.match(text, end, limit)
    if following is None or following["word"] in ",;:)]":
        return None
    if not text[end].isspace():  # A space was left out, as in "stable.She", or it is a name such as "Trials.Gov".
        is_run_on = word.islower() and not is_shortened and opens_sentence(following["word"])
        return end if is_run_on and len(following["word"]) > 1 else None
    has_closed = bool(stop["stop"]) or end > stop.end()
    if is_shortened:
        ends = _abbreviation_ends_sentence(before[: -len(token)], word, following, has_closed=has_closed)
        return end if ends else None
    if end > stop.end() or not (following["word"].islower() and following["word"].rstrip(".").isalpha()):
        return end
    # Before lower case, a short word may be an unlisted abbreviation. Some writers, though, use no capitals at all.
    may_be_abbreviation = word.isalpha() and len(word) <= 5 and not text[start].islower()
    return None if stop[0] != "." or may_be_abbreviation else end


def _after_citations(text: str, end: int, word: str, limit: int) -> int:
    """Return the end of the citations that follow a stop after `word`, or `end` if there are none."""
    if cited := _CITED.match(text, end, limit):
        following = _NEXT_WORD.match(text, cited.end(), limit)
        # In "It is rare. [3] found that", the citation is the next sentence's subject.
        return end if text[end] == " " and following and following["word"].islower() else cited.end()
    bare = _BARE_CITATION.match(text, end, limit)
    if bare is None or word.lower() in BEFORE_NUMBER or (len(word) == 1 and not word.isupper()):
        return end
    if bare["space"]:
        return bare.end() if bare["next"] and opens_sentence(bare["next"]) and not is_abbreviation(word) else end
    if bare["next"] and not bare["next"][0].isupper() and (is_abbreviation(word) or bare["next"] in UNITS):
        return end
    is_decimal = not word or (word[-1].isdigit() and not _YEAR.fullmatch(word) and not word.startswith("COVID"))
    return end if is_decimal else bare.end()


def _abbreviation_ends_sentence(before: str, word: str, following: re.Match[str], *, has_closed: bool) -> bool:
    """Return whether the stop of the abbreviation `word` is also its sentence's.

    `following` is a match of the next word. `has_closed` says that a closing mark or a citation came before it.
    """
    key, next_word, rest = word.lower(), following["word"], following.start("word")
    if key in CONNECTIVES and word not in ("EG", "IE", "EJ"):
        return False
    if next_word[0].isdigit():
        if key in BEFORE_NUMBER or following["marks"]:
            return False
        return key in UNITS or _UNLISTED_ITEM.match(following.string, rest) is not None
    if not next_word[0].isupper():
        return False
    # In "Ms. A" and "Dr. I", the letter is a name.
    if opens_sentence(next_word) and not (len(next_word) == 1 and key in TITLES):
        return True
    if "(" in following["marks"] or "[" in following["marks"]:
        return False
    if has_closed or (word.islower() and HEADING.match(following.string, rest)):
        return True
    return _ends_before_capital(before, word, next_word)


def _ends_before_capital(before: str, word: str, following: str) -> bool:
    """Return whether the abbreviation `word` ends its sentence before a word with a capital that may be a name."""
    key, previous = word.lower(), "".join(before.split()[-1:]).lstrip(OPENERS)
    if key in TITLES:
        # "MS." and "MR." are diagnoses unless the note is in capitals, and "40 ms." is a time.
        is_diagnosis = word in ("MS", "MR", "ST", "SR") and not following.isupper()
        return is_diagnosis or (previous[-1:].isdigit() and word.islower())
    if len(word) == 1:
        return not _is_initial(before, previous, word, following)
    if key in BEFORE_NUMBER:
        return not (following[1:2].isdigit() or following.rstrip(".").lower() in ROMAN)
    if "." not in word:
        return bool(previous)  # "Pt." is no sentence by itself.
    if key in _PLACES or _MORE_DOSING.fullmatch(following) or following.rstrip(".").lower() in _WEEKDAYS:
        return False
    if key in ROUTES:
        return bool(previous) and previous.lower() not in _BEFORE_ROUTE
    are_initials = word.isupper() and all(len(part) == 1 for part in word.split(".")) and key not in ("m.d", "u.s.a")
    return not (are_initials and not previous[-1:].isdigit() and _may_precede_name(previous))


def _is_initial(before: str, previous: str, letter: str, following: str) -> bool:
    """Return whether a letter shortens a name, as in "J. Smith" and "H. Pylori", and unlike in "vitamin D."."""
    if following.lower().rstrip(".") in _SPECIES or not previous:
        return True
    named = _ENDS_IN_LETTERS.search(before.replace("\n", " "))
    if letter.islower() or (named and named[1].lower() in LABELS):
        return False
    is_next_initial = len(following) == 2 and following.endswith(".")
    return is_next_initial or _may_precede_name(previous)


def _may_precede_name(word: str) -> bool:
    return not word or word.istitle() or word.endswith((",", ":")) or word.lower() in _BEFORE_NAME
