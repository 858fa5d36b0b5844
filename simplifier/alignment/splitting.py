"""Sentences of leaflets and abstracts, where a full stop also ends abbreviations, doses and list numbers."""

import re
from collections.abc import Sequence
from itertools import pairwise

from simplifier.text import sentence_spans

_BULLET = "•●▪◦‣■□►"
_MARKER = rf"(?:[-–—*·{_BULLET}]|\(?(?:\d{{1,2}}(?:\.\d{{1,2}})*|[A-Za-z]|[IVX]{{1,4}}|[ivx]{{1,4}})[.)])"
_ONLY_MARKER = re.compile(rf"{_MARKER}\s*")
_ENDS_WITH_NUMBERING = re.compile(r":\s+1\.\s*\Z")
# Model-written. The first kind never ends a sentence, and the second doesn't before a number.
_LEADS_ON = re.compile(r"\b(?:vs|cf|viz|incl|esp|drs?|dras?|sra?|sres|prof|profa|dña|sta|ej)\.\s*\Z", re.I)
_LEADS_TO_NUMBER = re.compile(
    r"\b(?:approx|aprox|ca|m[aá]x|m[ií]n|nos?|n[uú]m|figs?|tabs?|caps?|c[aá]ps|comp|amp|p[aá]gs?|pp|vol|ref|art|sec|secc|"
    r"apdo|tel|jan|feb|apr|aug|sept?|oct|nov|dec|al)\.\s*\Z",
    re.I,
)
_OPENS_IN_LOWER_CASE = re.compile(r"[,;:)\]]|[a-záéíóúüñ]+\b(?![-\d)])")
_DANGLES = re.compile(r" (?:the|an?|of|to|in|with|for|your|el|la|los|las|una?|del?|en|con|para|que|su)\Z")
_WRAPPED_WIDTHS = range(40, 121)


def split_line(line: str, language: str) -> list[str]:
    sentences: list[str] = []
    for item in re.split(rf"(?<=\s)(?=[{_BULLET}])", line):
        pieces: list[str] = []
        for start, end in sentence_spans(item, language):
            if pieces and _carries_on(pieces[-1], item[start:end]):
                pieces[-1] += item[start:end]
            else:
                pieces.append(item[start:end])
        sentences += [piece.strip() for piece in pieces if piece.strip()]
    return sentences


def _carries_on(before: str, after: str) -> bool:
    ending = before[-20:]
    return bool(
        _ONLY_MARKER.fullmatch(before)
        or _ENDS_WITH_NUMBERING.search(ending)
        or _LEADS_ON.search(ending)
        or (_LEADS_TO_NUMBER.search(ending) and re.match(r"[(<>~≤≥]?\d", after))
        # After a short word only: some writers start every sentence in lower case.
        or (_OPENS_IN_LOWER_CASE.match(after) and re.search(r"\b\w{1,6}\.\s*\Z", ending))
    )


def unwrapped(lines: Sequence[str]) -> list[str]:
    """Joins the lines that were only broken because the next word did not fit the page."""
    width = max(map(len, lines))
    full = [width in _WRAPPED_WIDTHS and _is_wrapped(above, line, width) for above, line in pairwise(lines)]
    # Every list has a longest item, so a full line or two prove nothing.
    is_wrapped = sum(full) >= max(3, sum(map(bool, lines)) / 4)
    whole = list(lines[:1])
    for line, follows_full in zip(lines[1:], full, strict=True):
        if follows_full and (is_wrapped or _DANGLES.search(whole[-1][-8:])):
            whole[-1] += f" {line}"
        else:
            whole.append(line)
    return whole


def _is_wrapped(above: str, line: str, width: int) -> bool:
    if not above or not line or re.match(rf"{_MARKER}\s", line) or above[-1] in ".!?:":
        return False
    return not line[0].isupper() and len(above) + 1 + len(line.split()[0]) > 0.95 * width
