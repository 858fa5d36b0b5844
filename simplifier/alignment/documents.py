"""A pair of documents as sentences and paragraphs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from simplifier.sentences import sentence_spans, unwrapped

Form = Literal["documents", "row", "pairs"]
_LINE_BREAK, _BLANK_LINE = re.compile("\n"), re.compile(r"\n\s*\n")


@dataclass(frozen=True)
class Text:
    """One document, divided into sentences."""

    sentences: Sequence[str]
    """A blank sentence keeps its number and is never linked."""
    paragraphs: Sequence[int]
    """The paragraph that each sentence is in, counted from 0."""

    def units(self, unit: str) -> Sequence[str]:
        """Return the texts that links join: the sentences or, if `unit` is "paragraph", the paragraphs."""
        if unit == "sentence":
            return self.sentences
        paragraphs = groupby(zip(self.paragraphs, self.sentences, strict=True), key=lambda each: each[0])
        return [" ".join(sentence for _, sentence in members if sentence) for _, members in paragraphs]


@dataclass(frozen=True)
class DocumentPair:
    """A professional document (`source`) and its lay version (`target`), ready to align."""

    name: str
    source: Text
    target: Text
    collection: str = ""
    """Where the pair comes from, such as drug leaflets."""
    is_aligned: bool = False
    """Whether sentence n of one side is known to go with sentence n of the other."""


@dataclass(frozen=True)
class RawPair:
    """Two texts as they were imported.

    `form` says how they came: as two "documents", as one "row" of a table, or as "pairs", in which line n of one text
    goes with line n of the other.
    """

    name: str
    collection: str
    source: str
    target: str
    form: Form = "documents"

    def split(self, language: str, *, presplit: bool = False) -> DocumentPair:
        """Return the pair divided into sentences. With `presplit`, each line is one sentence."""
        sides = self.source, self.target
        if self.form == "pairs":
            source, target = (listed(each.split("\n")) for each in sides)
        else:
            source, target = (split_text(each, language, presplit=presplit) for each in sides)
        # Whoever put two sentences in one row of a table has paired them. Two files are only on the same subject.
        is_aligned = self.form == "pairs" or (
            self.form == "row" and len(source.sentences) == len(target.sentences) == 1
        )
        return DocumentPair(self.name, source, target, self.collection, is_aligned)


def listed(sentences: Sequence[str]) -> Text:
    """Return a Text of sentences that are already divided, each as a paragraph of its own."""
    return Text(sentences, range(len(sentences)))


def split_text(text: str, language: str, *, presplit: bool = False) -> Text:
    """Divide a text into sentences and paragraphs. With `presplit`, each line is one sentence.

    Blank lines divide the paragraphs. In a text without any, each line is a paragraph.
    """
    text = text.rstrip()
    spans = [line.span() for line in re.finditer("^.*$", text, re.M)] if presplit else sentence_spans(text, language)
    divider = _BLANK_LINE if _BLANK_LINE.search(text.lstrip()) else _LINE_BREAK
    sentences = [text[start:end].strip() if presplit else unwrapped(text[start:end]) for start, end in spans]
    paragraphs: list[int] = []
    number, last_end = 0, None
    for sentence, (start, end) in zip(sentences, spans, strict=True):
        if sentence:
            if last_end is not None and divider.search(text, last_end, start):
                number += 1
            last_end = end
        paragraphs.append(number)
    return Text(sentences, paragraphs)
