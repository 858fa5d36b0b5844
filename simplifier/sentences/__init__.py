"""Where the sentences of an English or Spanish medical text are. Notes, the aligner and the simplifier all ask here.

A full stop in such text also ends doses, initials and list numbers, and a citation may follow it. The text is read in
three steps: its list markers are found, then the line breaks that only wrap a line, and then the stops within each
line or list item. Every rule looks at a bounded stretch of text, so the time is linear. The word lists are
model-written.
"""

import re

from simplifier.sentences.lines import blocks_of
from simplifier.sentences.lists import Markers, after_marker, list_markers
from simplifier.sentences.stops import closes_sentence, sentences_of_block
from simplifier.sentences.words import Span

__all__ = ["RULES_VERSION", "closes_sentence", "sentence_spans", "sentences_without_markers", "unwrapped"]

RULES_VERSION = 1
"""It is part of the signature of a score that counts sentences. Raise it when a change here moves such scores."""
_CONJUNCTION = re.compile(r"(?:and|or|y|o)\b")


def sentence_spans(text: str, language: str) -> list[tuple[int, int]]:
    """Return the start and end of each sentence, with its bullet or list number. Only white space lies between them.

    The languages share one set of rules, since Spanish texts cite English ones and use the same Latin.
    """
    return _spans(text, list_markers(text))


def sentences_without_markers(text: str) -> list[str]:
    """Return each sentence on one line, and without its bullet or list number."""
    markers = list_markers(text)
    return [
        unwrapped(text[after_marker(text, start, end, markers) : end].strip()) for start, end in _spans(text, markers)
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


def _spans(text: str, markers: Markers) -> list[Span]:
    spans: list[Span] = []
    for start, end in blocks_of(text, markers.items):
        spans += sentences_of_block(text, start, end, markers)
    return spans
