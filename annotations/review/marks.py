"""The errors that a Reviewer marks in the two texts, and their verdicts on key facts, as they are sent and stored.

A Mark is a place in a text, and not in a passage, so it stays right when the passages are paired anew.
"""

import re
from collections.abc import Iterable
from typing import Literal, TypedDict

from django.utils.translation import gettext_noop

Side = Literal["original", "rewrite"]
LEFT_OUT, WRONG, UNSUPPORTED = "left-out", "wrong", "unsupported"
MARK_KINDS = {
    LEFT_OUT: gettext_noop("Left out"),
    WRONG: gettext_noop("Wrong"),
    UNSUPPORTED: gettext_noop("Unsupported"),
}
KEPT, MISSING = "kept", "missing"
VERDICTS = {KEPT: gettext_noop("Kept"), MISSING: gettext_noop("Missing"), WRONG: gettext_noop("Wrong")}

_SENT = re.compile(rf"([0-9]{{1,6}}) ([0-9]{{1,6}}) ({'|'.join(MARK_KINDS)})( harm)?")


class Mark(TypedDict):
    """One error. What is `left-out` lies in the original, and what is `wrong` or `unsupported` lies in the rewrite.

    `start` and `end` count characters in that text, and `words` is what stands between them.
    """

    kind: str
    start: int
    end: int
    words: str
    harm: bool


class FactVerdict(TypedDict):
    """A key fact, and whether the rewrite has it `kept`, `missing` or `wrong`."""

    fact: str
    verdict: str


def side_of(kind: str) -> Side:
    """Return the text in which Marks of this kind lie. Each error so has one place, and is counted once."""
    return "original" if kind == LEFT_OUT else "rewrite"


def as_sent(mark: Mark) -> str:
    """Return a Mark as a form sends it, such as "12 30 wrong harm"."""
    return f"{mark['start']} {mark['end']} {mark['kind']}{' harm' if mark['harm'] else ''}"


def read_mark(sent: str, original: str, rewrite: str) -> Mark | None:
    """Return the Mark that a form sent, or None if that names no words of these texts."""
    if not (found := _SENT.fullmatch(sent)):
        return None
    start, end, kind = int(found[1]), int(found[2]), found[3]
    text = original if side_of(kind) == "original" else rewrite
    if end > len(text) or not text[start:end].strip():
        return None
    return Mark(kind=kind, start=start, end=end, words=text[start:end], harm=bool(found[4]))


def overlap(first: Mark, second: Mark) -> bool:
    """Return whether two Marks share a word, and so are taken for the same error."""
    is_same_text = side_of(first["kind"]) == side_of(second["kind"])
    return is_same_text and first["start"] < second["end"] and second["start"] < first["end"]


def distinct_errors(marks: Iterable[Mark]) -> list[Mark]:
    """Return Marks of which no two overlap. Of those that do, one that could harm stays, and else the shortest."""
    kept: list[Mark] = []
    for mark in sorted(marks, key=lambda each: (not each["harm"], each["end"] - each["start"])):
        if not any(overlap(mark, each) for each in kept):
            kept.append(mark)
    return sorted(kept, key=lambda each: (side_of(each["kind"]), each["start"]))
