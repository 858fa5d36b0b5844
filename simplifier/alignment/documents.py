"""A pair of documents as sentences and paragraphs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from simplifier.alignment.splitting import split_line, unwrapped

Form = Literal["documents", "row", "pairs"]


@dataclass(frozen=True)
class Text:
    sentences: Sequence[str]
    """A blank one keeps its number and is never linked."""
    paragraphs: Sequence[int]
    """The paragraph that each sentence is in, counted from 0."""

    def units(self, unit: str) -> Sequence[str]:
        if unit == "sentence":
            return self.sentences
        paragraphs = groupby(zip(self.paragraphs, self.sentences, strict=True), key=lambda each: each[0])
        return [" ".join(sentence for _, sentence in members if sentence) for _, members in paragraphs]


@dataclass(frozen=True)
class DocumentPair:
    name: str
    source: Text
    target: Text
    collection: str = ""
    """Where it comes from, such as drug leaflets."""
    is_aligned: bool = False
    """Whether sentence n of one side is known to go with sentence n of the other."""


@dataclass(frozen=True)
class RawPair:
    """Two texts as they were imported. Of the form "pairs", line n of one goes with line n of the other."""

    name: str
    collection: str
    source: str
    target: str
    form: Form = "documents"

    def split(self, language: str, *, presplit: bool = False) -> DocumentPair:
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
    return Text(sentences, range(len(sentences)))


def split_text(text: str, language: str, *, presplit: bool = False) -> Text:
    """Blank lines divide the paragraphs. In a text without any, each line is one."""
    lines = [line.strip() for line in text.rstrip().split("\n")]
    has_blank_lines = bool(re.search(r"\n\s*\n", text.strip()))
    sentences: list[str] = []
    paragraphs: list[int] = []
    number, is_new = -1, True
    for line in lines if presplit else unwrapped(lines):
        number += bool(line) and is_new
        is_new = not line or not has_blank_lines
        found = [line] if presplit else split_line(line, language)
        sentences += found
        paragraphs += [max(number, 0)] * len(found)
    return Text(sentences, paragraphs)
