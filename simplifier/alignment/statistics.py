"""CLARA-MeD's corpus statistics, from counts that add up over documents."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from simplifier.metrics.readability import flesch_kincaid, inflesz, syllables, words_of

READABILITY = {"en": ("Flesch-Kincaid grade", flesch_kincaid), "es": ("Inflesz", inflesz)}
_WORD = re.compile(r"\S*\w\S*")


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


def text_statistics(totals: Mapping[str, int], language: str) -> dict[str, Any]:
    """Return the statistics of the documents whose counts add up to `totals`."""
    counts = Counter(totals)
    return {
        **{name: counts[name] for name in ("texts", "sentences", "words")},
        "sentences_per_text": _spread(counts["texts"], counts["sentences"], counts["squared_sentences"]),
        "words_per_sentence": _spread(counts["sentences"], counts["words"], counts["squared_words"]),
        "readability": READABILITY[language][1]([counts[name] for name in ("sentences", "spoken_words", "syllables")]),
    }


def _spread(count: int, total: int, squares: int) -> dict[str, float | None]:
    """Return the mean and the standard deviation of `count` numbers, from their sum and the sum of their squares."""
    return {
        "mean": total / count if count else None,
        "sd": math.sqrt((count * squares - total**2) / (count * (count - 1))) if count > 1 else None,
    }


def format_spread(spread: Mapping[str, float | None]) -> str:
    """Return a mean and its standard deviation as "12.3 ± 4.5", leaving out whichever is unknown."""
    return " ± ".join(f"{spread[name]:,.1f}" for name in ("mean", "sd") if spread[name] is not None) or "–"
