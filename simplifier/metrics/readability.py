"""Readability formulas, on counts that add up over texts. Syllables are counted by spelling rules."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import regex

from simplifier.sentences import sentence_spans

# Letters that touch a digit are a code or a unit ("B12", "5mg"), which no spelling rule can say aloud.
_WORD = regex.compile(r"(?<![\w'’])\p{L}+(?:['’]\p{L}+)*(?!\w)")

_ENGLISH_VOWELS = re.compile(r"[aeiouy]+")
_ENGLISH_SILENT = re.compile(
    r"[^aeiouy]e(?:ly|ments?|ful|fully|less|ness)?$(?<![^aeiouylr]le)(?<![^aeiouyr]re)"
    r"|[^aeiouytd]ed$(?<![^aeiouylr]led)(?<![^aeiouyr]red)"
    r"|[^aeiouyscxzg]es$(?<![^aeiouylr]les)(?<![cs]hes)"
    r"|[gq]ue[sd]?$"
)
_ENGLISH_HIATUS = re.compile(
    r"(?<![cts])i(?=[aou])|(?<=[cts])i(?=at|o[^nru])|(?<![qg])u(?=[ao])|e(?=o(?!n|pl|us))|(?<=[^aeiou])y(?=[aeo])"
    r"|[aeiouy](?=ings?$)|i(?=ers?$|est$|et)|(?<![cts])i(?=en[tc])|(?<=...)e(?=al?$)|s(?=ms?$)"
)
# Two strong vowels, or a stressed i or u beside one, are two syllables. A weak vowel joins its neighbour.
_SPANISH_NUCLEUS = re.compile(r"[iuü]*[aeoáéó](?:h?[iuü](?![aeoáéó]))?|[iuüíú]+|y$(?<![aeou]y)")
_SPANISH_MUTE_U = re.compile(r"(?<=[qg])u(?=[eiéí])")


def words_of(text: str) -> list[str]:
    """Return the text's words in lower case, without numbers, codes and units."""
    return _WORD.findall(unicodedata.normalize("NFC", text).lower())


@lru_cache(maxsize=100_000)
def syllables(word: str, language: str) -> int:
    """Return the number of syllables in a word, which must be in lower case."""
    if language == "es":
        return max(len(_SPANISH_NUCLEUS.findall(_SPANISH_MUTE_U.sub("", word))), 1)
    word = re.sub("['’]", "", word)
    count = len(_ENGLISH_VOWELS.findall(word)) + len(_ENGLISH_HIATUS.findall(word))
    if _ENGLISH_SILENT.search(word):
        count -= 1
    return max(count, 1)


def readability_counts(text: str, language: str) -> list[float]:
    """Return the text's numbers of sentences, words and syllables."""
    text = unicodedata.normalize("NFC", text)
    words = words_of(text)
    sentences = sum(bool(_WORD.search(text, *span)) for span in sentence_spans(text, language))
    return [sentences, len(words), sum(syllables(word, language) for word in words)]


def flesch_kincaid(counts: Sequence[float]) -> float | None:
    """Return the US school grade of an English text. Lower is easier."""
    sentences, words, syllables = counts
    return 0.39 * words / sentences + 11.8 * syllables / words - 15.59 if sentences and words else None


def inflesz(counts: Sequence[float]) -> float | None:
    """Return the Flesch-Szigriszt index of a Spanish text, as the Inflesz scale reads it. Higher is easier."""
    sentences, words, syllables = counts
    return 206.835 - 62.3 * syllables / words - words / sentences if sentences and words else None


FORMULAS = {"en": flesch_kincaid, "es": inflesz}
