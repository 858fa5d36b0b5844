"""When two texts count as the same."""

import unicodedata

import regex

_SPACE_BY_PUNCTUATION = regex.compile(r" (?:(?=[\p{P}\p{S}])|(?<=[\p{P}\p{S}] ))")


def canonical(text: str) -> str:
    """Return the text in a form in which texts that differ only in spacing or Unicode composition are equal."""
    return _SPACE_BY_PUNCTUATION.sub("", " ".join(unicodedata.normalize("NFC", text).split()))
