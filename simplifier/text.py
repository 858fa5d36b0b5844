"""When two texts count as the same, and where a text's sentences are."""

import re
import unicodedata

import regex
import sentencex

_SPACE_BY_PUNCTUATION = regex.compile(r" (?:(?=[\p{P}\p{S}])|(?<=[\p{P}\p{S}] ))")


def canonical(text: str) -> str:
    """The form in which texts that differ only in spacing or Unicode composition are equal."""
    return _SPACE_BY_PUNCTUATION.sub("", " ".join(unicodedata.normalize("NFC", text).split()))


def sentence_spans(text: str, language: str) -> list[tuple[int, int]]:
    """Offsets of each sentence. A line break always ends one, as it does in a note's headings and lists."""
    return [
        (line.start() + sentence["start_index"], line.start() + sentence["end_index"])
        for line in re.finditer(r"[^\r\n]+", text)
        for sentence in sentencex.get_sentence_boundaries(language, line[0])
    ]
