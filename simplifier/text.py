"""When two texts count as the same, and where a text's sentences are."""

import re
import unicodedata

import regex
import sentencex

_SPACE_BY_PUNCTUATION = regex.compile(r" (?:(?=[\p{P}\p{S}])|(?<=[\p{P}\p{S}] ))")
# An abbreviation such as "q.6h.", which sentencex takes for the end of a sentence even in "p.o. Keflex".
_DOTTED = re.compile(r"[^\W\d]\.[\w-]{1,5}\.\s*\Z")
_HEADING = re.compile(r"[A-Z][\w ]{0,40}:")


def canonical(text: str) -> str:
    """The form in which texts that differ only in spacing or Unicode composition are equal."""
    return _SPACE_BY_PUNCTUATION.sub("", " ".join(unicodedata.normalize("NFC", text).split()))


def sentence_spans(text: str, language: str) -> list[tuple[int, int]]:
    """Offsets of each sentence. A line break always ends one, as it does in a note's headings and lists."""
    spans: list[tuple[int, int]] = []
    for line in re.finditer(r"[^\r\n]+", text):
        for number, sentence in enumerate(sentencex.get_sentence_boundaries(language, line[0])):
            start, end = line.start() + sentence["start_index"], line.start() + sentence["end_index"]
            if number and not _HEADING.match(text, start) and _DOTTED.search(text, max(start - 12, 0), start):
                start = spans.pop()[0]
            spans.append((start, end))
    return spans
