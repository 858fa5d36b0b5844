"""How common words are, from wordfreq."""

import math
from functools import lru_cache

from wordfreq import tokenize, word_frequency

UNKNOWN_WORD = math.log(1e-10)


@lru_cache(maxsize=100_000)
def word_frequency_score(label: str, language: str) -> float:
    """Return the paper's WF: the log frequency of the label's rarest word."""
    return math.log(min((word_frequency(word, language) for word in tokenize(label, language)), default=0) + 1e-10)


def listed_words(text: str, language: str) -> list[str]:
    """Return a text's words as wordfreq's list for the language divides them, without numbers, codes and units."""
    return [word for word in tokenize(text, language) if not any(map(str.isdigit, word))]


def zipf(label: str, language: str) -> float:
    """Return WF on the Zipf scale, where 3 is once in a million words and 6 once in a thousand."""
    return word_frequency_score(label, language) / math.log(10) + 9
