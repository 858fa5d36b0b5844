"""CLARA-MeD's corpus statistics, from counts that add up over documents."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypedDict

from simplifier.metrics.readability import flesch_kincaid, inflesz, syllables, words_of

READABILITY = {"en": ("Flesch-Kincaid grade", flesch_kincaid), "es": ("Inflesz", inflesz)}
_WORD = re.compile(r"\S*\w\S*")


class Spread(TypedDict):
    """A mean and its standard deviation. Each is None where there are too few numbers for it."""

    mean: float | None
    sd: float | None


class TextStatistics(TypedDict):
    """The size and the style of one side of a corpus. READABILITY names the formula for each language."""

    texts: int
    sentences: int
    words: int
    sentences_per_text: Spread
    words_per_sentence: Spread
    readability: float | None


def count_text(sentences: Sequence[str], language: str) -> Counter[str]:
    """Return the counts of one document. Their sum over documents is what `text_statistics` takes."""
    lengths = [length for each in sentences if (length := len(_WORD.findall(each)))]
    spoken = [word for each in sentences for word in words_of(each)]
    return Counter(
        texts=1,
        sentences=len(lengths),
        squared_sentences=len(lengths) ** 2,
        words=sum(lengths),
        squared_words=sum(length**2 for length in lengths),
        spoken_words=len(spoken),
        syllables=sum(syllables(word, language) for word in spoken),
    )


def text_statistics(totals: Mapping[str, int], language: str) -> TextStatistics:
    """Return the statistics of the documents whose counts add up to `totals`."""
    counts = Counter(totals)
    _name, formula = READABILITY[language]
    return {
        "texts": counts["texts"],
        "sentences": counts["sentences"],
        "words": counts["words"],
        "sentences_per_text": _spread(counts["texts"], counts["sentences"], counts["squared_sentences"]),
        "words_per_sentence": _spread(counts["sentences"], counts["words"], counts["squared_words"]),
        "readability": formula([counts["sentences"], counts["spoken_words"], counts["syllables"]]),
    }


def _spread(count: int, total: int, squares: int) -> Spread:
    """Return the mean and the standard deviation of `count` numbers, from their sum and the sum of their squares."""
    return {
        "mean": total / count if count else None,
        "sd": math.sqrt((count * squares - total**2) / (count * (count - 1))) if count > 1 else None,
    }


def format_spread(spread: Spread) -> str:
    """Return a mean and its standard deviation as "12.3 ± 4.5", leaving out whichever is unknown."""
    return " ± ".join(f"{number:,.1f}" for number in (spread["mean"], spread["sd"]) if number is not None) or "–"
