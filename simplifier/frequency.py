"""How common words are, from wordfreq."""

import math
from functools import lru_cache

from wordfreq import tokenize, word_frequency

UNKNOWN_WORD = math.log(1e-10)


@lru_cache(maxsize=100_000)
def word_frequency_score(label: str, language: str) -> float:
    """Return the paper's WF: the log frequency of the label's rarest word."""
    return math.log(min((word_frequency(word, language) for word in tokenize(label, language)), default=0) + 1e-10)


def zipf(label: str, language: str) -> float:
    """Return WF on the Zipf scale, where 3 is once in a million words and 6 once in a thousand."""
    return word_frequency_score(label, language) / math.log(10) + 9
