"""Where the sentences of an English or Spanish medical text are. Notes, the aligner and the simplifier all ask here.

A full stop in such text also ends doses, initials and list numbers, and a citation may follow it. The text is read in
three steps: its list markers are found, then the line breaks that only wrap a line, and then the stops within each
line or list item. Every rule looks at a bounded stretch of text, so the time is linear. The word lists are
model-written.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from simplifier.tokens import word_set

RULES_VERSION = 1
"""It is part of the signature of a score that counts sentences. Raise it when a change here moves such scores."""

Span = tuple[int, int]


def sentence_spans(text: str, language: str) -> list[tuple[int, int]]:
    """Return the start and end of each sentence, with its bullet or list number. Only white space lies between them.

    The languages share one set of rules, since Spanish texts cite English ones and use the same Latin.
    """
    return _spans(text, _list_markers(text))


def sentences_without_markers(text: str) -> list[str]:
    """Return each sentence on one line, and without its bullet or list number."""
    markers = _list_markers(text)
    return [
        unwrapped(text[_after_marker(text, start, end, markers) : end].strip()) for start, end in _spans(text, markers)
    ]


def unwrapped(sentence: str) -> str:
    """Return a sentence on one line. A word that was broken at its hyphen is whole again."""
    lines = sentence.splitlines()
    if len(lines) < 2:
        return sentence
    pieces = [lines[0].strip()]
    for line in map(str.strip, lines[1:]):
        is_broken_word = pieces[-1][-1:] == "-" and pieces[-1][-2:-1].isalnum() and not _CONJUNCTION.match(line)
        pieces += [line] if is_broken_word else [" ", line]
    return "".join(pieces)


def closes_sentence(rest: str) -> bool:
    """Return whether the rest of a sentence, after a stop, is at most closing quotation marks and citations."""
    return _CLOSING.fullmatch(rest) is not None


_CONJUNCTION = re.compile(r"(?:and|or|y|o)\b")
_REACH = 60
"""How many characters before a stop or a marker the rules read."""


def _spans(text: str, markers: "_Markers") -> list[Span]:
    spans: list[Span] = []
    for start, end in _blocks(text, markers.items):
        spans += _sentences_of_block(text, start, end, markers)
    return spans


# Lists

_BULLETS = "•●▪◦‣■□►"
_BULLET = re.compile(rf"(?:[-–—*·][ \t]|[{_BULLETS}])[ \t]*")
# Patterns here begin with a punctuation mark and look back from it, which is many times faster than trying each word.
_AFTER_MARKER_NAME = (
    r"(?:(?<=(?<![^\s(#])[\da-hA-HivxIVX].)|(?<=(?<![^\s(#])[\divxIVX]{2}.)|(?<=(?<![^\s(#])[ivxIVX]{3}.))"
    r"(?:\)|-)?(?=\s+\S|(?<=\d.)[^\W\d_]{3}|(?<=-)[^\W\d_])"
)
_MARKER_STOP, _MARKER_BRACKET = re.compile(rf"\.{_AFTER_MARKER_NAME}"), re.compile(rf"\){_AFTER_MARKER_NAME}")
_MARKER_NAME = re.compile(r"(?<!\S)([(#]?)(\w+)\Z")
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_NEXT_CHARACTER = re.compile(r"\s*(\S)")
# A heading under which a lone "1." opens a list of one. After "Gravida:" it is a value.
_LIST_HEADING = re.compile(
    r"(?:assessment|plan|diagnos[ei]s|impression|medications?|meds|problems?|recommendations?|procedures?|history|"
    r"allergies|following|for|diagn[oó]sticos?|tratamiento|medicaci[oó]n|antecedentes)\s*:\Z",
    re.I,
)
# Words that are named by the number or the letter after them.
_LABELS = word_set(
    "type stage grade class group phase level factor table figure step day week cycle visit section chapter part arm "
    "plan appendix panel schedule category zone lead room bed age aged gravida para vit vitamin vitamins hepatitis hep "
    "influenza flu protein troponin strep streptococcus hemophilia haemophilia immunoglobulin apolipoprotein apo "
    "cystatin penicillin amphotericin polymyxin mitomycin cyclosporine coenzyme medicare child pugh "
    "tipo estadio grado clase grupo fase nivel tabla figura paso día semana ciclo sección apartado anexo vitamina "
    "vitaminas gripe proteína troponina hemofilia inmunoglobulina penicilina anfotericina linfocitos células rayos"
)
_BEFORE_VALUE = _LABELS | word_set(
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
        return self.before.rstrip(_CLOSERS).endswith((".", "!", "?")) and self.word not in _BEFORE_NUMBER

    @property
    def stands_apart(self) -> bool:
        """Whether punctuation or a line break parts it from the words before."""
        return self.opens_line or self.follows_stop or self.before.endswith((":", ";"))

    @property
    def word(self) -> str:
        return self.before.rpartition(" ")[2].lstrip(_OPENERS).rstrip(".").lower()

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


class _Markers(NamedTuple):
    items: dict[int, int]
    """The start and end of each marker that opens a sentence."""
    inner_stops: set[int]
    """The last character of each marker whose list runs on within one sentence."""


_NO_MARKERS = _Markers({}, set())


def _after_marker(text: str, start: int, end: int, markers: _Markers) -> int:
    """Return where a sentence goes on after its bullet or list number, which is `start` if it has neither."""
    bullet = _BULLET.match(text, start, end)
    return bullet.end() if bullet else markers.items.get(start, start)


def _list_markers(text: str) -> _Markers:
    """Return the list numbers and letters. One counts only as part of a series, since any other may be a value."""
    if not (_MARKER_STOP.search(text) or _MARKER_BRACKET.search(text)):
        return _NO_MARKERS
    series: dict[str, list[_Candidate]] = defaultdict(list)
    for closing in chain(_MARKER_STOP.finditer(text), _MARKER_BRACKET.finditer(text)):
        name = _MARKER_NAME.search(text, max(closing.start() - 4, 0), closing.start())
        if name and (place := _place_in_series(name[2])):
            lead = text[max(name.start() - _REACH, 0) : name.start()]
            before = lead.rstrip()
            opens_line = not before or "\n" in lead[len(before) :] or "\r" in lead[len(before) :]
            following = _NEXT_CHARACTER.match(text, closing.end())
            is_lower = bool(following and following[1].islower())
            candidate = _Candidate(name.start(), closing.end(), place[1], before, opens_line, is_lower)
            series[name[1] + place[0] + closing[0][0]].append(candidate)
    markers = _Markers({}, set())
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
    if name.lower() in _ROMAN:
        return "i" if name.islower() else "I", _ROMAN.index(name.lower()) + 1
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
            return 0 <= step <= 2 and not _DANGLES.search(candidate.before[-12:])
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
        is_resumed = candidate.value <= _LONGEST_LIST and (not line_above or _BULLET.match(line_above))
        return bool(candidate.value == 1 or second or is_resumed) and not _DANGLES.search(candidate.before[-12:])
    if candidate.opens_line:
        return second is not None and not (style == "A." and candidate.opens_lower_case)
    if candidate.before.endswith(":"):
        return candidate.value == 1 and bool(second or (is_number and _LIST_HEADING.search(candidate.before)))
    if style.startswith("("):
        # Before lower case, "(1)" stands within a sentence, and after a stop it is usually a citation.
        if candidate.value != 1 or second is None or candidate.opens_lower_case:
            return False
        return not candidate.follows_stop or candidate.word in _ANNOUNCES_LIST or second.word in _ROUTES
    if candidate.follows_stop:
        return second is not None and (is_number or candidate.value == 1)
    if candidate.value != 1 or second is None or not is_number or candidate.word in _LABELS:
        return False
    return second.stands_apart or not (candidate.reads_as_value or candidate.word == second.word)


# Lines

_INNER_BULLET = re.compile(rf"[{_BULLETS}](?<=\s.)")
_HEADING = re.compile(r"[A-ZÁÉÍÓÚ][\w /-]{0,40}:")
_DANGLES = re.compile(
    r"(?<!\S)(?:the|an?|of|to|in|on|at|by|with|without|for|from|and|or|than|about|your|his|her|is|was|were|"
    r"el|la|los|las|una?|del?|al|en|con|sin|para|por|que|su|y|o)\Z"
)
_ENDS_IN_STOP = re.compile(r"[.!?:…][\"'”’»)\]]*(?:\[[\d,– -]{1,20}\]|[⁰¹²³⁴-⁹]{1,3})?\Z")
_HAS_STOP = re.compile(r"[.!?](?<!\..\.)(?!\d)")
_BRACKETED_SHORT_FORM = re.compile(r"\([A-Z][\w-]{1,9}\)")
_WRAPPED_WIDTHS = range(30, 133)
_SHORTEST_WRAPPED_LINE = 45


def _blocks(text: str, items: dict[int, int]) -> list[Span]:
    """Return the stretches that no sentence leaves: the lines, with wrapped ones joined, cut at each list item."""
    lines, position = [], 0
    for line in text.splitlines(keepends=True):
        if length := len(line.rstrip()):
            lines.append((position + len(line) - len(line.lstrip()), position + length))
        position += len(line)
    if len(lines) > 1:
        lines = _without_wraps(text, lines, items)
    bullets = [] if text.isascii() else [bullet.start() for bullet in _INNER_BULLET.finditer(text)]
    if not items and not bullets:
        return lines
    blocks, cuts = [], sorted([*items, *bullets], reverse=True)
    for start, end in lines:
        while cuts and cuts[-1] < end:
            cut = cuts.pop()
            if cut > start:
                blocks.append((start, start + len(text[start:cut].rstrip())))
                start = cut
        blocks.append((start, end))
    return blocks


def _without_wraps(text: str, lines: list[Span], items: dict[int, int]) -> list[Span]:
    """Join the lines that were only broken because the next word did not fit the page."""
    texts = [text[start:end] for start, end in lines]
    # The lines that may go on from the one above. Those of a paragraph, a heading or a list item start afresh.
    doubtful = [
        n
        for n in range(1, len(lines))
        if _may_go_on(texts[n - 1], texts[n])
        and lines[n][0] not in items
        and len(text[lines[n - 1][1] : lines[n][0] + 1].splitlines()) == 2
    ]
    if not doubtful and not items:
        return lines
    width = max(map(len, texts))
    full = {n for n in doubtful if width in _WRAPPED_WIDTHS and _is_full(texts[n - 1], texts[n], width)}
    # Every list has a longest item, so a full line or two prove nothing.
    is_wrapped_text = sum(not texts[n][0].isupper() for n in full) >= max(3, len(lines) / 4)
    joined: set[int] = set()
    for n in reversed(doubtful):
        above, line = texts[n - 1], texts[n]
        is_prose = n + 1 in joined or _HAS_STOP.search(line) is not None
        opens_list = n > 1 and texts[n - 2].endswith(":")
        if (is_wrapped_text and n in full) or _reads_as_wrapped(above, line, is_prose=is_prose and not opens_list):
            joined.add(n)
    # A list number may have a line to itself.
    joined.update(n for n in range(1, len(lines)) if items.get(lines[n - 1][0]) == lines[n - 1][1])
    whole: list[Span] = []
    for number, (start, end) in enumerate(lines):
        whole.append((whole.pop()[0] if number in joined else start, end))
    return whole


def _may_go_on(above: str, line: str) -> bool:
    if above[-1] == ".":
        # After "p.o." or "J." the stop's own rules decide, which they can only do if the lines are joined.
        if not _is_abbreviation(above[-12:-1].rpartition(" ")[2].lstrip(_OPENERS)):
            return False
    elif _ENDS_IN_STOP.search(above[-30:]):
        return False
    return not (_BULLET.match(line) or _HEADING.match(line))


def _is_full(above: str, line: str, width: int) -> bool:
    return len(above) + 1 + len(line.split(maxsplit=1)[0]) > 0.9 * width


def _reads_as_wrapped(above: str, line: str, *, is_prose: bool) -> bool:
    """Return whether two lines show by themselves that they are one. `is_prose`: a stop follows, as in no list."""
    if _DANGLES.search(above[-12:]):
        return line[0].islower() or len(above) >= _SHORTEST_WRAPPED_LINE
    if _BRACKETED_SHORT_FORM.match(line):
        return True
    if len(above) < _SHORTEST_WRAPPED_LINE or not _is_full(above, line, len(line)):
        return False
    if above[-1] == "." and above[-12:-1].rpartition(" ")[2].lower() in _TITLES:
        return True
    return not line[0].isupper() and (is_prose or above[-1] == ",")


# Stops

_CLOSERS = "\"'”’»)]"
_OPENERS = "\"'“‘«([¿¡"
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
_NEXT_WORD = re.compile(rf"\s*(?P<marks>(?:[-–—*] |[{re.escape(_OPENERS)}]){{0,3}})(?P<word>[\w.'’-]{{1,40}}|\S)")
_SPACE_AND_CAPITAL = re.compile(r" [A-Z]")
_UNLISTED_ITEM = re.compile(r"\d{1,2}[.)] +[A-Z]")
_LETTER = re.compile(r"[^\W\d_]")
_LONE_NUMBER = re.compile(r"#?\d{1,2}(?:\.\d{1,2}){0,3}\.")
_YEAR = re.compile(r"(?:19|20)\d\d")
_DOTTED = re.compile(r"(?:[^\W\d_]{1,2}\.){1,4}(?:[^\W\d_]{1,2}|\d[\d-]{0,4}\.?(?:h|hr|hrs)?|day|daily)", re.I)
# These say how or when a medicine is taken, and can also stand before its name: "started on p.o. Keflex".
_ROUTES = word_set("p.o i.v i.m s.c s.q s.l p.r p.r.n q.d b.i.d t.i.d q.i.d q.h.s v.o")
_BEFORE_ROUTE = word_set(
    "on with of to for and or the a some given give gave start started begin began received receiving continue "
    "continued take takes took using use prescribed add added"
)
_MORE_DOSING = re.compile(
    r"(?:BID|TID|QID|PRN|PO\.|IV\.|DAILY|TWICE|ONCE|EVERY|WITH|FOR|AT|AS|X\d*|Q\.?(?:\d\S*|D|HS|AM|PM|OD|DAY)?|"
    r"(?:[A-Z]\.){1,3}[A-Z]|Box|BOX)\.?"
)
_WEEKDAYS = word_set("monday tuesday wednesday thursday friday saturday sunday")
_CONNECTIVES = word_set("e.g i.e eg ie vs cf viz incl esp ej p.ej ee vit")
_TITLES = word_set("dr drs mr mrs ms mx prof st mt rev dra dras sr sra sres srta profa dña sta sto lic")
_BEFORE_NUMBER = word_set(
    "approx aprox ca max máx min mín no nos num núm nº fig figs tab tabs cap caps cáp cáps comp amp p pp pag pág págs "
    "vol ref refs art sec secc apdo tel ext eq suppl q jan feb mar apr jun jul aug sep sept oct nov dec"
)
_UNITS = word_set("mg mcg ml g kg cm mm oz lb lbs tsp tbsp h hr hrs mins wk wks mo mos yr yrs")
_OTHER_ABBREVIATIONS = word_set(
    "al etc inc ltd co corp jr uu ud uds pt pts sp spp subsp var resp dept hosp inj sol susp temp wt ht hx dx neg pos "
    "gtt gtts"
)
_ABBREVIATIONS = _CONNECTIVES | _TITLES | _BEFORE_NUMBER | _UNITS | _OTHER_ABBREVIATIONS
_PLACES = word_set("u.s u.k u.n e.u")
# Words that open sentences and are not names.
_OPENING_WORDS = word_set(
    "he she they we it i you his her their our its your the this that these those there a an in on at for if when "
    "after however most many some all no both patient patients pt but as "
    "take stop continue call return hold follow avoid check recheck start give use resume discontinue "
    "el la los las un una él ella se en es este esta estos estas si por para sin tome paciente"
)
_SPECIES = word_set("pylori coli diff difficile aureus albicans influenzae pneumoniae aeruginosa fib")
_BEFORE_NAME = word_set("by with to from and per see saw por con y según")
_ENDS_IN_LETTERS = re.compile(r"(\w+)\.?(?: [A-Z]\d{0,2},?| and| or| y| o){0,8} \Z")
_FOUR_LETTERS = "|".join(rf"{each}\." for each in sorted(_ABBREVIATIONS) if len(each) == 4 and each.isalpha())
_STOP = re.compile(
    rf"""
    [.!?…(“"](?:
        # Most stops are plain: they follow what can't be an abbreviation or a list number, and a capital follows them.
        (?:(?<=[a-z]{{5}}\.)|(?<=[)\]%]\.)|(?<=\d{{3}}\.)|(?<=\ [a-z]{{4}}\.)(?<!{_FOUR_LETTERS}))
        (?P<plain>\ +)(?=[A-Z])
        | (?<=\()[^()]{{0,200}}[^().!?](?=[.!?]?\))  # No sentence ends within a short aside or quotation.
        | (?<=(?<![^\s(])[“"])[^“”"]{{0,200}}[^“”".!?\s](?=[.!?]?[”"])
        | (?<=[.!?…])(?P<stop>[.!?…]{{0,5}}[{re.escape(_CLOSERS)}]{{0,3}})(?=[\s\[(^†‡*⁰¹²³⁴-⁹\dA-Z])
    )""",
    re.X,
)


def _sentences_of_block(text: str, start: int, limit: int, markers: _Markers) -> list[Span]:
    first = _STOP.search(text, start, limit)
    if first is None:
        return [(start, limit)]
    words_start = _after_marker(text, start, limit, markers)
    spans: list[Span] = []
    for stop in _STOP.finditer(text, max(first.start(), words_start), limit):
        if stop.lastgroup == "plain":
            end, following = stop.span("plain")
        elif stop.lastgroup is None or stop.start() < words_start or stop.start() in markers.inner_stops:
            continue
        else:
            found = _sentence_end(text, stop, words_start, limit)
            after = _NEXT_CHARACTER.match(text, found, limit) if found else None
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
    before = text[max(stop.start() - _REACH, start) : stop.start()]
    token = before.rsplit(maxsplit=1)[-1] if before[-1:].strip() else ""
    word = token.lstrip(_OPENERS).rpartition("/")[2]
    is_abbreviation = stop[0][0] == "." and stop[0][1:2] != "." and _is_abbreviation(word)
    if not is_abbreviation and _SPACE_AND_CAPITAL.match(text, stop.end()):
        return stop.end()
    end = _after_citations(text, stop.end(), word, limit)
    following = _NEXT_WORD.match(text, end, limit)
    if following is None or following["word"] in ",;:)]":
        return None
    if not text[end].isspace():  # A space was left out, as in "stable.She", or it is a name such as "Trials.Gov".
        is_run_on = word.islower() and not is_abbreviation and _opens_sentence(following["word"])
        return end if is_run_on and len(following["word"]) > 1 else None
    has_closed = bool(stop["stop"]) or end > stop.end()
    if is_abbreviation:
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
    if bare is None or word.lower() in _BEFORE_NUMBER or (len(word) == 1 and not word.isupper()):
        return end
    if bare["space"]:
        return bare.end() if bare["next"] and _opens_sentence(bare["next"]) and not _is_abbreviation(word) else end
    if bare["next"] and not bare["next"][0].isupper() and (_is_abbreviation(word) or bare["next"] in _UNITS):
        return end
    is_decimal = not word or (word[-1].isdigit() and not _YEAR.fullmatch(word) and not word.startswith("COVID"))
    return end if is_decimal else bare.end()


def _is_abbreviation(word: str) -> bool:
    """Return whether the stop after a word may be the word's own."""
    if len(word) == 1:
        return word.isalpha()
    if "." in word:
        return _DOTTED.fullmatch(word) is not None
    return word.lower() in _ABBREVIATIONS


def _opens_sentence(word: str) -> bool:
    return word[0].isupper() and word.lower() in _OPENING_WORDS


def _abbreviation_ends_sentence(before: str, word: str, following: re.Match[str], *, has_closed: bool) -> bool:
    """Return whether the stop of the abbreviation `word` is also its sentence's.

    `following` is a match of the next word. `has_closed` says that a closing mark or a citation came before it.
    """
    key, next_word, rest = word.lower(), following["word"], following.start("word")
    if key in _CONNECTIVES and word not in ("EG", "IE", "EJ"):
        return False
    if next_word[0].isdigit():
        if key in _BEFORE_NUMBER or following["marks"]:
            return False
        return key in _UNITS or _UNLISTED_ITEM.match(following.string, rest) is not None
    if not next_word[0].isupper():
        return False
    # In "Ms. A" and "Dr. I", the letter is a name.
    if _opens_sentence(next_word) and not (len(next_word) == 1 and key in _TITLES):
        return True
    if "(" in following["marks"] or "[" in following["marks"]:
        return False
    if has_closed or (word.islower() and _HEADING.match(following.string, rest)):
        return True
    return _ends_before_capital(before, word, next_word)


def _ends_before_capital(before: str, word: str, following: str) -> bool:
    """Return whether the abbreviation `word` ends its sentence before a word with a capital that may be a name."""
    key, previous = word.lower(), "".join(before.split()[-1:]).lstrip(_OPENERS)
    if key in _TITLES:
        # "MS." and "MR." are diagnoses unless the note is in capitals, and "40 ms." is a time.
        is_diagnosis = word in ("MS", "MR", "ST", "SR") and not following.isupper()
        return is_diagnosis or (previous[-1:].isdigit() and word.islower())
    if len(word) == 1:
        return not _is_initial(before, previous, word, following)
    if key in _BEFORE_NUMBER:
        return not (following[1:2].isdigit() or following.rstrip(".").lower() in _ROMAN)
    if "." not in word:
        return bool(previous)  # "Pt." is no sentence by itself.
    if key in _PLACES or _MORE_DOSING.fullmatch(following) or following.rstrip(".").lower() in _WEEKDAYS:
        return False
    if key in _ROUTES:
        return bool(previous) and previous.lower() not in _BEFORE_ROUTE
    are_initials = word.isupper() and all(len(part) == 1 for part in word.split(".")) and key not in ("m.d", "u.s.a")
    return not (are_initials and not previous[-1:].isdigit() and _may_precede_name(previous))


def _is_initial(before: str, previous: str, letter: str, following: str) -> bool:
    """Return whether a letter shortens a name, as in "J. Smith" and "H. Pylori", and unlike in "vitamin D."."""
    if following.lower().rstrip(".") in _SPECIES or not previous:
        return True
    named = _ENDS_IN_LETTERS.search(before.replace("\n", " "))
    if letter.islower() or (named and named[1].lower() in _LABELS):
        return False
    is_next_initial = len(following) == 2 and following.endswith(".")
    return is_next_initial or _may_precede_name(previous)


def _may_precede_name(word: str) -> bool:
    return not word or word.istitle() or word.endswith((",", ":")) or word.lower() in _BEFORE_NAME
