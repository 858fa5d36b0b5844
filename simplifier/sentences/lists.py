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
    HEADING,
    LABELS,
    NEXT_CHARACTER,
    OPENERS,
    REACH,
    ROMAN,
    ROUTES,
    SHORTEST_WRAPPED_LINE,
    UNITS,
    ends_dose,
    is_abbreviation,
)
from simplifier.tokens import word_set

BULLETS = "•●▪◦‣■□►\uf0b7\uf0a7"  # The last two are Word's bullets, from its symbol fonts.
BULLET = re.compile(rf"(?:[-–—*·][ \t]|[{BULLETS}])[ \t]*")
# Patterns here begin with a punctuation mark and look back from it, which is many times faster than trying each word.
_AFTER_MARKER_NAME = (
    r"(?:(?<=(?<![^\s(#,])[\da-hA-HivxIVX].)|(?<=(?<![^\s(#,])[\divxIVX]{2}.)|(?<=(?<![^\s(#])[ivxIVX]{3}.))"
    r"(?:\)|-)?(?=\s+\S|(?<=\d.)[^\W\d_]{3}|(?<=-)[^\W\d_])"
)
_MARKER_CLOSINGS = (
    re.compile(rf"\.{_AFTER_MARKER_NAME}"),
    re.compile(rf"\){_AFTER_MARKER_NAME}"),
    re.compile(r"-(?<=\d-)(?= +[A-ZÁÉÍÓÚ])"),
)
_MARKER_NAME = re.compile(r"(?:(?<!\S)|(?<=\D,)(?=\d))([(#]?)(\w+)\Z")
# Some exports of transcripts put a comma in place of each line break: "PLAN:,1. Rest.,2. Ice.,ALLERGIES: none".
_COMMA_BEFORE_MARKER = re.compile(r"(?:,|(?:(?<=[:\s])|(?<=\w\w\.)), +)\Z")
_COMMA_AFTER_STOP = re.compile(r",(?<=[.!?],)(?=[A-Z])")
# A heading under which a lone "1." opens a list of one. After "Gravida:" it is a value.
_LIST_HEADING = re.compile(
    r"(?:assessment|plan|diagnos[ei]s|impression|medications?|meds|problems?|recommendations?|procedures?|history|"
    r"allergies|following|for|diagn[oó]sticos?|tratamiento|medicaci[oó]n|antecedentes)\s*:\Z",
    re.I,
)
_BEFORE_VALUE = LABELS | word_set(
    "is was are were of to at by than about over under and or x times from only score scores rated "
    "es era fue de a en y o por hasta"
)
_ANNOUNCES_LIST = word_set("following follows below siguiente siguientes")
_LONGEST_UNPUNCTUATED_ITEM = 200
_LONGEST_LIST = 20
_LONGEST_SKIP = 4


class _Candidate(NamedTuple):
    """Something like "2." or "(b)", which may be a list marker."""

    start: int
    end: int
    value: int
    before: str
    """The text that leads up to it, without the white space at its end."""
    opens_line: bool
    opens_lower_case: bool
    """Whether the text after it opens in lower case."""

    @property
    def follows_stop(self) -> bool:
        return self.before.rstrip(CLOSERS).endswith((".", "!", "?")) and self.word not in BEFORE_NUMBER

    @property
    def stands_apart(self) -> bool:
        """Whether punctuation or a line break parts it from the words before."""
        return self.opens_line or self.follows_stop or self.before.endswith((":", ";"))

    @property
    def word(self) -> str:
        """The word before it, in lower case and without its marks."""
        return self.before.rpartition(" ")[2].lstrip(OPENERS).rstrip(".").lower()

    @property
    def reads_as_value(self) -> bool:
        """Whether the word before it waits for a number, as "type" and "was" do."""
        return not self.stands_apart and self.word in _BEFORE_VALUE and not self.follows_dose

    @property
    def follows_dose(self) -> bool:
        """Whether the words before are a whole prescription, so that a number could add nothing to them."""
        return ends_dose(self.before)

    @property
    def line_above(self) -> str:
        return self.before.rpartition("\n")[2].lstrip()

    @property
    def continues_prose(self) -> bool:
        """Whether it stands within a sentence, as in "(1) fever, (2) cough and (3) rash"."""
        if self.opens_line or self.follows_stop:
            return False
        is_joined = self.before.endswith(",") or self.word in ("and", "or", "y", "o")
        return is_joined or (self.opens_lower_case and self.before.endswith(";"))


class Markers(NamedTuple):
    """The list numbers and letters of one text."""

    items: dict[int, int]
    """The start and end of each marker that opens a sentence."""
    inner_stops: set[int]
    """The last character of each marker whose list runs on within one sentence."""


def after_marker(text: str, start: int, end: int, markers: Markers) -> int:
    """Return where a sentence goes on after its bullet or list number, which is `start` if it has neither."""
    bullet = BULLET.match(text, start, end)
    return bullet.end() if bullet else markers.items.get(start, start)


def list_markers(text: str) -> Markers:
    """Return the list numbers and letters. One counts only as part of a series, since any other may be a value."""
    markers = Markers(_commas_for_line_breaks(text), set())
    series: dict[str, list[_Candidate]] = defaultdict(list)
    for closing in chain.from_iterable(each.finditer(text) for each in _MARKER_CLOSINGS):
        name = _MARKER_NAME.search(text, max(closing.start() - 4, 0), closing.start())
        if name and (place := _place_in_series(name[2])):
            comma = _COMMA_BEFORE_MARKER.search(text, max(name.start() - 4, 0), name.start())
            start = (comma or name).start()
            lead = text[max(start - REACH, 0) : start]
            before = lead.rstrip()
            opens_line = bool(comma) or not before or "\n" in lead[len(before) :] or "\r" in lead[len(before) :]
            following = NEXT_CHARACTER.match(text, closing.end())
            is_lower = bool(following and following[1].islower())
            candidate = _Candidate(start, closing.end(), place[1], before, opens_line, is_lower)
            series[name[1] + place[0] + closing[0][0]].append(candidate)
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


def _commas_for_line_breaks(text: str) -> dict[int, int]:
    """Return the start and end of each comma that stands between two sentences. It is set apart as a bullet is."""
    commas = {}
    for comma in _COMMA_AFTER_STOP.finditer(text):
        word = text[max(comma.start() - 12, 0) : comma.start() - 1].rpartition(" ")[2].lstrip(OPENERS)
        if not is_abbreviation(word) or word.lower() in ROUTES | UNITS or HEADING.match(text, comma.end()):
            commas[comma.start()] = comma.end()
    return commas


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
    """Return whether a candidate is the next marker of the list that so far ends with `last`."""
    step = candidate.value - last.value
    # In "1. Diabetes type 2. 2. Gout" the list goes on at the second "2.".
    rival = next((each for each in upcoming if each.stands_apart), None)
    is_followed = bool(upcoming) and upcoming[0].value == candidate.value + 1
    if candidate.opens_line or candidate.follows_stop:
        # Authors skip and repeat numbers. Letters must be exact, or "C. difficile" would continue a list.
        if not style.endswith(("1.", "1)")) or style == "(1)":
            is_initial = style == "A." and (candidate.opens_lower_case or candidate.start - last.end < 3)
            return step == 1 and not is_initial
        if DANGLES.search(candidate.before[-12:]):  # The number may be a value that was wrapped to the next line.
            return step == 1 and (is_followed or len(candidate.line_above) < SHORTEST_WRAPPED_LINE)
        return 0 <= step <= 2 or (step > 0 and is_followed and candidate.value <= _LONGEST_LIST)
    if candidate.start - last.end > _LONGEST_UNPUNCTUATED_ITEM or style in ("A.", "I."):
        return False
    if candidate.before.endswith(":") or (rival and last.value < rival.value <= candidate.value):
        return False
    if step == 1:
        is_between = bool(rival and rival.value == last.value + 2)
        return candidate.continues_prose or not candidate.reads_as_value or is_between
    # A number that is skipped or repeated with no stop before it needs other evidence.
    if "1" not in style or style == "(1)" or candidate.reads_as_value or candidate.continues_prose:
        return False
    if candidate.follows_dose:
        return 0 <= step <= _LONGEST_SKIP
    return step == 2 and (is_followed or not last.stands_apart)


def _opens_list(candidate: _Candidate, upcoming: Sequence[_Candidate], style: str) -> bool:
    """Return whether a candidate is the first marker of a list. `upcoming` has the next few of its style."""
    second = next(
        (each for n, each in enumerate(upcoming) if _continues_list(candidate, each, upcoming[n + 1 :], style)), None
    )
    if second and second.value != candidate.value + 1 and not second.follows_dose:
        second = None
    is_number = "1" in style
    if candidate.opens_line and (is_number or style.endswith(")")):
        # A list that was cut off from its start, or that changes from bullets to numbers, has no 1.
        line_above = candidate.line_above
        is_resumed = candidate.value <= _LONGEST_LIST and (not line_above or BULLET.match(line_above))
        return bool(candidate.value == 1 or second or is_resumed) and not DANGLES.search(candidate.before[-12:])
    if candidate.opens_line:
        return second is not None and not (style == "A." and candidate.opens_lower_case)
    if candidate.before.endswith(":"):
        has_heading = is_number and _LIST_HEADING.search(candidate.before) is not None
        if candidate.value == 1:
            return has_heading or second is not None
        # A list may go on from an earlier one, but the 3 of "Children: 3. Grandchildren 4." is a value.
        if second is None or not is_number or second.continues_prose:
            return False
        return has_heading or second.follows_dose or second.follows_stop
    if style.startswith("("):
        # Before lower case, "(1)" stands within a sentence, and after a stop it is usually a citation.
        if candidate.value != 1 or second is None or candidate.opens_lower_case:
            return False
        return not candidate.follows_stop or candidate.word in _ANNOUNCES_LIST or second.word in ROUTES
    if candidate.follows_stop:
        return second is not None and (is_number or candidate.value == 1)
    if second is None or not is_number or (candidate.word in LABELS and not candidate.follows_dose):
        return False
    if candidate.value != 1:
        return second.follows_dose and not candidate.reads_as_value and candidate.value <= _LONGEST_LIST
    return second.stands_apart or not (candidate.reads_as_value or candidate.word == second.word)
