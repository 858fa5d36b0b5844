"""Finding the bullets of a text, and the numbers and letters that mark the items of its lists."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from simplifier.sentences.words import (
    BEFORE_NUMBER,
    CLOSERS,
    DANGLES,
    LABELS,
    NEXT_CHARACTER,
    OPENERS,
    REACH,
    ROMAN,
    ROUTES,
)
from simplifier.tokens import word_set

BULLETS = "•●▪◦‣■□►"
BULLET = re.compile(rf"(?:[-–—*·][ \t]|[{BULLETS}])[ \t]*")
# Patterns here begin with a punctuation mark and look back from it, which is many times faster than trying each word.
_AFTER_MARKER_NAME = (
    r"(?:(?<=(?<![^\s(#])[\da-hA-HivxIVX].)|(?<=(?<![^\s(#])[\divxIVX]{2}.)|(?<=(?<![^\s(#])[ivxIVX]{3}.))"
    r"(?:\)|-)?(?=\s+\S|(?<=\d.)[^\W\d_]{3}|(?<=-)[^\W\d_])"
)
_MARKER_STOP, _MARKER_BRACKET = re.compile(rf"\.{_AFTER_MARKER_NAME}"), re.compile(rf"\){_AFTER_MARKER_NAME}")
_MARKER_NAME = re.compile(r"(?<!\S)([(#]?)(\w+)\Z")
# A heading under which a lone "1." opens a list of one. After "Gravida:" it is a value.
_LIST_HEADING = re.compile(
    r"(?:assessment|plan|diagnos[ei]s|impression|medications?|meds|problems?|recommendations?|procedures?|history|"
    r"allergies|following|for|diagn[oó]sticos?|tratamiento|medicaci[oó]n|antecedentes)\s*:\Z",
    re.I,
)
_BEFORE_VALUE = LABELS | word_set(
    "is was are were of to at by than about over under and or x times from only es era fue de a en y o por hasta"
)
_ANNOUNCES_LIST = word_set("following follows below siguiente siguientes")
_DAILY = re.compile(r"\b(?:a|per|each|every|q\.?|al|por|cada) (?:day|week|día|semana)\Z", re.I)
_LONGEST_UNPUNCTUATED_ITEM = 200
_LONGEST_LIST = 20


class _Candidate(NamedTuple):
    """Something like "2." or "(b)", which may be a list marker."""

    start: int
    end: int
    value: int
    before: str
    """The text that leads up to it, without the white space at its end."""
    opens_line: bool
    opens_lower_case: bool
    """Whether the text after it does."""

    @property
    def follows_stop(self) -> bool:
        return self.before.rstrip(CLOSERS).endswith((".", "!", "?")) and self.word not in BEFORE_NUMBER

    @property
    def stands_apart(self) -> bool:
        """Whether punctuation or a line break parts it from the words before."""
        return self.opens_line or self.follows_stop or self.before.endswith((":", ";"))

    @property
    def word(self) -> str:
        return self.before.rpartition(" ")[2].lstrip(OPENERS).rstrip(".").lower()

    @property
    def reads_as_value(self) -> bool:
        return not self.stands_apart and self.word in _BEFORE_VALUE and not _DAILY.search(self.before)

    @property
    def continues_prose(self) -> bool:
        """Whether it stands within a sentence, as in "(1) fever, (2) cough and (3) rash"."""
        if self.opens_line or self.follows_stop:
            return False
        is_joined = self.before.endswith(",") or self.word in ("and", "or", "y", "o")
        return is_joined or (self.opens_lower_case and self.before.endswith(";"))


class Markers(NamedTuple):
    items: dict[int, int]
    """The start and end of each marker that opens a sentence."""
    inner_stops: set[int]
    """The last character of each marker whose list runs on within one sentence."""


_NO_MARKERS = Markers({}, set())


def after_marker(text: str, start: int, end: int, markers: Markers) -> int:
    """Return where a sentence goes on after its bullet or list number, which is `start` if it has neither."""
    bullet = BULLET.match(text, start, end)
    return bullet.end() if bullet else markers.items.get(start, start)


def list_markers(text: str) -> Markers:
    """Return the list numbers and letters. One counts only as part of a series, since any other may be a value."""
    if not (_MARKER_STOP.search(text) or _MARKER_BRACKET.search(text)):
        return _NO_MARKERS
    series: dict[str, list[_Candidate]] = defaultdict(list)
    for closing in chain(_MARKER_STOP.finditer(text), _MARKER_BRACKET.finditer(text)):
        name = _MARKER_NAME.search(text, max(closing.start() - 4, 0), closing.start())
        if name and (place := _place_in_series(name[2])):
            lead = text[max(name.start() - REACH, 0) : name.start()]
            before = lead.rstrip()
            opens_line = not before or "\n" in lead[len(before) :] or "\r" in lead[len(before) :]
            following = NEXT_CHARACTER.match(text, closing.end())
            is_lower = bool(following and following[1].islower())
            candidate = _Candidate(name.start(), closing.end(), place[1], before, opens_line, is_lower)
            series[name[1] + place[0] + closing[0][0]].append(candidate)
    markers = Markers({}, set())
    for style, candidates in series.items():
        for members in _lists(candidates, style):
            runs_on = len(members) > 1 and members[1].continues_prose
            if style.endswith(".") and not members[0].opens_lower_case:
                runs_on = False  # "1. Digoxin, 2. Ramipril" is a list of entries, in spite of its commas.
            for each in members:
                if runs_on and not (each.opens_line or each.follows_stop):
                    markers.inner_stops.add(each.end - 1)
                else:
                    markers.items[each.start] = each.end
    return markers


def _place_in_series(name: str) -> tuple[str, int] | None:
    """Return the first name of the series that a marker's name belongs to, and its place there from 1."""
    if name.isdecimal():
        return "1", int(name)
    if name.lower() in ROMAN:
        return "i" if name.islower() else "I", ROMAN.index(name.lower()) + 1
    if len(name) == 1:
        return "a" if name.islower() else "A", ord(name.lower()) - ord("a") + 1
    return None


def _lists(candidates: Sequence[_Candidate], style: str) -> list[list[_Candidate]]:
    """Group candidates of one style, such as "1." or "(a)", into lists, and leave out those that belong to none."""
    lists: list[list[_Candidate]] = []
    for number, candidate in enumerate(candidates):
        upcoming = candidates[number + 1 : number + 4]
        if lists and _continues_list(lists[-1][-1], candidate, upcoming, style):
            lists[-1].append(candidate)
        elif _opens_list(candidate, upcoming, style):
            lists.append([candidate])
    return lists


def _continues_list(last: _Candidate, candidate: _Candidate, upcoming: Sequence[_Candidate], style: str) -> bool:
    step = candidate.value - last.value
    if candidate.opens_line or candidate.follows_stop:
        # Authors skip and repeat numbers. Letters must be exact, or "C. difficile" would continue a list.
        if style.endswith("1."):
            return 0 <= step <= 2 and not DANGLES.search(candidate.before[-12:])
        is_initial = style == "A." and (candidate.opens_lower_case or candidate.start - last.end < 3)
        return step == 1 and not is_initial
    if step != 1 or candidate.start - last.end > _LONGEST_UNPUNCTUATED_ITEM or style in ("A.", "I."):
        return False
    # In "1. Diabetes type 2. 2. Gout" the list goes on at the second "2.".
    rival = next((each for each in upcoming if each.stands_apart), None)
    if rival and rival.value == candidate.value:
        return False
    if candidate.before.endswith(":"):
        return False
    return candidate.continues_prose or not candidate.reads_as_value or bool(rival and rival.value == last.value + 2)


def _opens_list(candidate: _Candidate, upcoming: Sequence[_Candidate], style: str) -> bool:
    second = next(
        (each for n, each in enumerate(upcoming) if _continues_list(candidate, each, upcoming[n + 1 :], style)), None
    )
    if second and second.value != candidate.value + 1:
        second = None
    is_number = "1" in style
    if candidate.opens_line and (is_number or style.endswith(")")):
        # A list that was cut off from its start, or that changes from bullets to numbers, has no 1.
        line_above = candidate.before.rpartition("\n")[2].lstrip()
        is_resumed = candidate.value <= _LONGEST_LIST and (not line_above or BULLET.match(line_above))
        return bool(candidate.value == 1 or second or is_resumed) and not DANGLES.search(candidate.before[-12:])
    if candidate.opens_line:
        return second is not None and not (style == "A." and candidate.opens_lower_case)
    if candidate.before.endswith(":"):
        return candidate.value == 1 and bool(second or (is_number and _LIST_HEADING.search(candidate.before)))
    if style.startswith("("):
        # Before lower case, "(1)" stands within a sentence, and after a stop it is usually a citation.
        if candidate.value != 1 or second is None or candidate.opens_lower_case:
            return False
        return not candidate.follows_stop or candidate.word in _ANNOUNCES_LIST or second.word in ROUTES
    if candidate.follows_stop:
        return second is not None and (is_number or candidate.value == 1)
    if candidate.value != 1 or second is None or not is_number or candidate.word in LABELS:
        return False
    return second.stands_apart or not (candidate.reads_as_value or candidate.word == second.word)
