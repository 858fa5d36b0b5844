"""A text as a whole: its sentences once it is unwrapped, what it defines, and the words around each sentence."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from simplifier.definitions import defined_abbreviations
from simplifier.sentences import sentence_spans
from simplifier.wrapping import Reading, readings

# How many characters on each side of a sentence can tell what it is about.
TOPIC_REACH = 1500
_LINE_BREAK = re.compile(r"[\r\n]")


@dataclass(frozen=True, eq=False)
class Sentence:
    """One sentence of a Document, which is `reading.text[start:end]`.

    `defined` has the abbreviations that the document defines, with their long forms.
    """

    reading: Reading
    start: int
    end: int
    language: str
    defined: Mapping[str, str]

    @cached_property
    def text(self) -> str:
        return self.reading.text[self.start : self.end]

    @cached_property
    def span(self) -> tuple[int, int]:
        """The sentence's offsets in the document."""
        return self.reading.source_span(self.start, self.end)

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """Return the offsets in the document of `text[start:end]`."""
        return self.reading.source_span(self.start + start, self.start + end)

    @property
    def surroundings(self) -> tuple[str, str]:
        """The text before and after the sentence. In a file of independent sentences it is about other things."""
        text = self.reading.text
        return text[max(self.start - TOPIC_REACH, 0) : self.start], text[self.end : self.end + TOPIC_REACH]

    @property
    def paragraph(self) -> tuple[str, str]:
        """The part of the surroundings that is on the sentence's own line, and so surely belongs with it."""
        before, after = self.surroundings
        return _LINE_BREAK.split(before)[-1], _LINE_BREAK.split(after, maxsplit=1)[0]


class Document:
    """A text divided into Sentences, with the abbreviations that it defines."""

    def __init__(self, text: str, language: str, defined: Mapping[str, str] | None = None) -> None:
        """Divide the text. `defined` has the abbreviations that other parts of the same document define."""
        self.text, self.language = text, language
        unwrapped = readings(text, language)
        self.defined = {**(defined or {}), **defined_abbreviations(unwrapped[0].text)}
        self.readings = [
            [Sentence(each, start, end, language, self.defined) for start, end in sentence_spans(each.text, language)]
            for each in unwrapped
        ]
        """The sentences with doubtful line breaks joined and, if there are such breaks, also with them kept."""

    @property
    def sentences(self) -> list[Sentence]:
        """The sentences with the doubtful line breaks joined."""
        return self.readings[0]

    def spans_a_break(self, start: int, end: int) -> bool:
        """Return whether `text[start:end]` has a line break in it."""
        return bool(_LINE_BREAK.search(self.text, start, end))
