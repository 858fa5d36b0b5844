"""A sentence's terms in the built-in lexicon's lay words, which is what its partner is likely to use."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from simplifier.vocabulary.lexicon import load_lexicon
from simplifier.vocabulary.matching import Vocabulary

# A longer sentence has other words to go by, and would be slow to encode twice.
MAX_REWORDED_CHARACTERS = 130


class Gloss(NamedTuple):
    """A sentence's terms in the built-in lexicon's lay words, which its partner is likely to use."""

    words: str
    """Every lay form of every term."""
    reworded: str
    """The sentence with its terms replaced, whatever that does to its grammar. A long sentence is left as it is."""


@cache
def _lexicon(language: str) -> Vocabulary:
    return Vocabulary([load_lexicon(language)])


@lru_cache(maxsize=20_000)
def gloss(sentence: str, language: str) -> Gloss:
    """Return the lay forms of a sentence's terms, and the sentence reworded with them."""
    words: list[str] = []
    reworded = sentence
    for match in reversed(_lexicon(language).find(sentence)):
        labels = [re.sub(r" ?\(.*?\)", "", label) for label in match.entry.labels]  # Brackets hold a label's grammar.
        words += labels
        if labels and len(sentence) <= MAX_REWORDED_CHARACTERS:
            reworded = reworded[: match.start] + labels[0] + reworded[match.end :]
    return Gloss(" ".join(words), reworded.capitalize() if sentence.isupper() else reworded)
