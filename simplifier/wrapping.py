"""Read a hard-wrapped text as if it were not wrapped, and find the way back to its offsets.

A line break may end a sentence, as in a list or a file of sentences, or be a wrap inside one. Where the two lines leave
doubt, the text has two readings, and the simplifier makes only the replacements on which both agree.

`simplifier.sentences.lines` also tells wraps from ends, for whoever needs one division into sentences, and so must
answer yes or no. The rules here serve only the simplifier, for which a wrong guess changes words and doubt costs no
more than a replacement, so they may call a break doubtful. Each reading is then divided by those other rules,
which may still join a break that was kept here.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise

import regex

from simplifier.frequency import zipf
from simplifier.tokens import word_set


class Break(Enum):
    """What a line break inside a paragraph does."""

    HARD = "ends a sentence"
    DOUBTFUL = "may be either"
    SOFT = "is a wrap"


_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_ONE_BREAK = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)[^\r\n]*")
_DECOMPOSED = regex.compile(r"\P{M}\p{M}+")
_LIST_ITEM = re.compile(r"(?:[-*•–]|#{1,6}|\d{1,2}[.)]|\(?[a-z]\))\s")
_HEADING = re.compile(r"[A-ZÁÉÍÓÚ][\w/&]*(?: [\w/&]+){0,4}:")
_FULL_STOP = re.compile(r"[.!?][\"”')\]]*\Z")
_ANY_STOP = re.compile(r"[.!?](?:\s|\Z)")
_ABBREVIATION = re.compile(r"(?:\w\.[\w-]{1,5}|\b(?:[A-Z]|Drs?|Mrs?|Ms|Prof|Sra?|Dra|St|vs|etc|approx))\.\Z")
_BROKEN_WORD = re.compile(r"\w[-\u2010]\Z")
# No sentence ends with one of these.
_LEADS_ON = {
    "en": word_set("a an the and or nor but of with for from by at to than his their its both"),
    "es": word_set("el la los las un una y e o u ni de del al a con sin por para en que su sus"),
}
# A line counts as full if its next word would have taken it past this share of the longest line near it.
_FULL_SHARE, _NEAR_LINES = 0.85, 3
# A capitalised word this common opens a sentence. A rarer one may be the name of a drug or a person.
_ORDINARY_ZIPF = 3.5


@dataclass(frozen=True)
class Reading:
    """A text with some line breaks joined and its accents composed."""

    text: str
    _starts: Sequence[int]
    _source_starts: Sequence[int]
    """Where each stretch begins in `text` and in the source. Within a stretch their offsets differ by a constant."""

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """Return the offsets in the source of `text[start:end]`."""
        return self._source_offset(start), self._source_offset(end)

    def _source_offset(self, offset: int) -> int:
        stretch = bisect_right(self._starts, offset) - 1
        return self._source_starts[stretch] + offset - self._starts[stretch]


def readings(text: str, language: str) -> list[Reading]:
    """Return the text with its doubtful breaks joined and, if it has any, also the text with them kept."""
    breaks = list(_breaks(text, language))
    joined = [_read(text, [(start, end) for start, end, kind in breaks if kind != Break.HARD])]
    if any(kind == Break.DOUBTFUL for _, _, kind in breaks):
        joined.append(_read(text, [(start, end) for start, end, kind in breaks if kind == Break.SOFT]))
    return joined


def _read(text: str, wraps: list[tuple[int, int]]) -> Reading:
    """Return the Reading in which these wraps are joined."""
    changes = [(start, end, "" if _BROKEN_WORD.match(text[max(start - 2, 0) : start]) else " ") for start, end in wraps]
    if not unicodedata.is_normalized("NFC", text):
        letters = (each for each in _DECOMPOSED.finditer(text) if not each[0][0].isspace())
        changes += [(each.start(), each.end(), unicodedata.normalize("NFC", each[0])) for each in letters]
    pieces, starts, source_starts = [], [0], [0]
    for start, end, written in sorted(changes):
        pieces.append(text[source_starts[-1] : start] + written)
        starts.append(starts[-1] + len(pieces[-1]))
        source_starts.append(end)
    return Reading("".join(pieces) + text[source_starts[-1] :], starts, source_starts)


def _breaks(text: str, language: str) -> Iterator[tuple[int, int, Break]]:
    """Yield each break inside a paragraph, with the spaces around it."""
    paragraphs: list[list[re.Match[str]]] = []
    for line in _LINE.finditer(text):
        if paragraphs and _ONE_BREAK.fullmatch(text, paragraphs[-1][-1].end(), line.start()):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    for lines in paragraphs:
        for number in range(len(lines) - 1):
            near = [line[0] for line in lines[max(number - _NEAR_LINES, 0) : number + _NEAR_LINES + 2]]
            line, following = lines[number], lines[number + 1]
            yield line.end(), following.start(), _kind(line[0], following[0], near, language)


def _kind(line: str, following: str, near: list[str], language: str) -> Break:
    """Return what the break between two lines does. `near` has them and the lines around them."""
    last, first = line.rsplit(maxsplit=1)[-1], following.split(maxsplit=1)[0]
    if _BROKEN_WORD.search(last) and first[0].isalnum():
        return Break.SOFT
    if last in _LEADS_ON[language]:
        return Break.DOUBTFUL if _LIST_ITEM.match(following) or _HEADING.match(following) else Break.SOFT
    width = max(map(len, near))
    all_are_full = all(_is_full(one, other, width) for one, other in pairwise(near))
    if _ABBREVIATION.search(last):
        return Break.DOUBTFUL
    if _FULL_STOP.search(last):  # In running prose a sentence can end at the margin, and its paragraph go on.
        is_prose = all_are_full and any(each[-1].isalpha() for each in near[:-1]) and any(". " in each for each in near)
        is_next_sentence = first.istitle() and not _HEADING.match(following)
        return Break.SOFT if is_prose and is_next_sentence else Break.HARD
    is_full = len(near) == 2 or _is_full(line, following, width)
    is_punctuated = any(_ANY_STOP.search(each) for each in near)
    if len(near) > 2 and not is_punctuated:  # Either one long sentence, or a list with no marks.
        both_open = line[0].isupper() and first[0].isupper() and not line.isupper()
        is_full = all_are_full and not both_open
    if _LIST_ITEM.match(following):
        # The end of a wrapped sentence, as in "for day\n3. She", looks like the next item of a list.
        return Break.DOUBTFUL if is_full and first[0].isdigit() and not _LIST_ITEM.match(line) else Break.HARD
    if _HEADING.match(following) or line.startswith("#"):
        return Break.HARD
    if first[0].islower() or last.endswith(","):
        return Break.DOUBTFUL if is_full or is_punctuated else Break.HARD
    opens_a_sentence = first.istitle() and not last.istitle() and zipf(first, language) >= _ORDINARY_ZIPF
    return Break.DOUBTFUL if is_full and not opens_a_sentence else Break.HARD


def _is_full(line: str, following: str, width: int) -> bool:
    """Return whether the first word of the following line would hardly have fitted on a line of this width."""
    return len(f"{line} {following.split(maxsplit=1)[0]}") > _FULL_SHARE * width
