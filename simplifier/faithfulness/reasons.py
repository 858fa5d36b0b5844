"""Why a passage is flagged: the kind of change, its places in both texts, and a sentence for the reader."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simplifier.faithfulness.evidence import CONTENT_WORD, SIDE_NAMES, Answer, Evidence
from simplifier.faithfulness.pairing import ORIGINAL, REWRITE
from simplifier.faithfulness.reading import Reading, Span, plain
from simplifier.faithfulness.records import Flag, Kind

_CHANGED = "“{original}” may have become “{rewrite}”."
_LOST = "“{original}” may be missing from the rewrite."
_ADDED = "The original may not support “{rewrite}”."
_SWAPPED = "“{rewrite}” may have changed places with something else."
_NEGATION_LOST = "The negation “{original}” may be lost."
_NEGATION_ADDED = "The negation “{rewrite}” may not be in the original."
_SURER = "The rewrite may be surer than the original, which says “{original}”."
_LESS_SURE = "The rewrite says “{rewrite}”, and may be less sure than the original."
_OF_CLUES: dict[str, tuple[Kind, str]] = {
    "number changed": ("number", _CHANGED),
    "count changed": ("number", _CHANGED),
    "number lost": ("number", _LOST),
    "number added": ("number", _ADDED),
    "swap": ("swap", _SWAPPED),
    "drug changed": ("term", _CHANGED),
    "drug added": ("addition", _ADDED),
    "drug lost": ("omission", _LOST),
    "side": ("contradiction", _CHANGED),
    "opposite": ("contradiction", _CHANGED),
    "negation lost": ("negation", _NEGATION_LOST),
    "negation of a word lost": ("negation", _NEGATION_LOST),
    "one negation of several lost": ("negation", "The rewrite has fewer negations than the original."),
    "one negation of several added": ("negation", "The rewrite has more negations than the original."),
    "negation added": ("negation", _NEGATION_ADDED),
    "negation of a word added": ("negation", _NEGATION_ADDED),
    "doubt lost": ("certainty", _SURER),
    "hedge lost": ("certainty", _SURER),
    "doubt added": ("certainty", _LESS_SURE),
    "hedge added": ("certainty", _LESS_SURE),
    "certainty lost": ("certainty", "The original says “{original}”, and the rewrite may be less sure."),
    "certainty added": ("certainty", "The rewrite says “{rewrite}”, and may be surer than the original."),
}
_OF_THE_MODEL: dict[Kind, str] = {
    "number": _CHANGED,
    "swap": _SWAPPED,
    "negation": "A negation may be lost or added where “{original}” became “{rewrite}”.",
    "certainty": "“{rewrite}” may be more or less sure than “{original}”.",
    "contradiction": "“{rewrite}” may contradict “{original}”.",
    "term": _CHANGED,
    "omission": _LOST,
    "addition": _ADDED,
}
# The tokens around the most suspect one belong to its place for as long as their log odds are within this of its own.
_NEARLY_AS_SUSPECT = 2.5
_LONGEST_QUOTE = 60


class _Reason(NamedTuple):
    message: str
    original: Span | None
    rewrite: Span | None


def flag_of(
    evidence: Evidence, answers: Sequence[Answer | None], odds: dict[Kind, float], score: float, passage: int
) -> Flag:
    """Return the Flag of a suspect passage, for the kind of error that has the highest odds."""
    kind = max(odds, key=lambda each: odds[each])
    if answers[ORIGINAL] is None or answers[REWRITE] is None:
        kind = "omission" if answers[ORIGINAL] else "addition"
    by_rule = _by_rule(evidence, kind)
    message, *spans = by_rule or _by_model(evidence, answers, kind)
    if by_rule and kind in ("negation", "certainty"):
        # A rule knows only where the "no" or the "may" stands, and the model knows where it is missing.
        _, *suspect = _by_model(evidence, answers, kind)
        spans = [span or other for span, other in zip(spans, suspect, strict=True)]
    found = list(zip(SIDE_NAMES, (side.own for side in evidence.sides), spans, strict=True))
    quotes = {name: _quote(text, span) for name, text, span in found if span}
    places = [text.place_in_whole(span) if span else None for _, text, span in found]
    return Flag(
        kind=kind,
        message=message.format(**quotes),
        score=score,
        original=places[ORIGINAL],
        rewrite=places[REWRITE],
        passage=passage,
    )


def _by_rule(evidence: Evidence, kind: Kind) -> _Reason | None:
    """Return the best clue to this kind of error, if there is one. A rule finds a place more exactly than the model."""
    clues = [clue for clue in evidence.clues if _OF_CLUES[clue.name][0] == kind]
    clue = max(clues, key=lambda clue: (bool(clue.original and clue.rewrite), clue.strength), default=None)
    return clue and _Reason(_OF_CLUES[clue.name][1], clue.original, clue.rewrite)


def _by_model(evidence: Evidence, answers: Sequence[Answer | None], kind: Kind) -> _Reason:
    old, new = (
        answer and _most_suspect(side.own, answer) for side, answer in zip(evidence.sides, answers, strict=True)
    )
    return _Reason(_OF_THE_MODEL[kind], None if kind == "addition" else old, None if kind == "omission" else new)


def _most_suspect(text: Reading, answer: Answer) -> Span:
    """Return the run of whole words around the token that the other text supports least."""
    if not len(answer.suspicion):
        return 0, len(text.text)
    peak = int(answer.suspicion.argmax())
    sentences = np.array([text.sentence_at(end - 1) for end in answer.offsets[:, 1]])
    outside = (answer.suspicion < answer.suspicion[peak] - _NEARLY_AS_SUSPECT) | (sentences != sentences[peak])
    borders = np.flatnonzero(np.r_[True, outside, True]) - 1
    start, end = (
        answer.offsets[borders[borders < peak].max() + 1, 0],
        answer.offsets[borders[borders > peak].min() - 1, 1],
    )
    words = [
        word.span() for word in re.finditer(r"\w+(?:\S\w+)*%?", text.text) if word.start() < end and start < word.end()
    ]
    return _with_a_content_word(text, (words[0][0], words[-1][1])) if words else (0, len(text.text))


def _with_a_content_word(text: Reading, span: Span) -> Span:
    """Return the span, lengthened if it has only words such as "and", which would tell the reader nothing."""
    if any(map(str.isdigit, text.text[span[0] : span[1]])):
        return span
    following = (word for word in text.words if word.end > span[0] and word.rarity > CONTENT_WORD)
    word = next(following, None)
    if word is None or text.sentence_at(word.start) != text.sentence_at(span[0]):
        return span
    return span[0], max(span[1], word.end)


def _quote(text: Reading, span: Span) -> str:
    words = " ".join(plain(text.text)[span[0] : span[1]].split())
    return words if len(words) <= _LONGEST_QUOTE else words[:_LONGEST_QUOTE].rsplit(" ", 1)[0] + " …"
