"""The n-grams of many sentences at once, as arrays. SARI and BLEU are both sums over them."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from simplifier.metrics.evaluation import Array

ORDERS = 4
_tokenize = Tokenizer13a()


class Ngrams(NamedTuple):
    """The n-grams of one length. Each distinct n-gram of each sentence is a column."""

    counts: Array
    """How often each n-gram occurs in the sentence's first text, in its second, and so on."""
    sentence: Array
    size: int

    def sums(self, values: Array) -> Array:
        """Return each sentence's total of the values, of which there is one for each n-gram."""
        return np.bincount(self.sentence, values, self.size)


@lru_cache(maxsize=100_000)
def _tokens(piece: str) -> list[str]:
    # An accent can be typed as part of its letter or after it, and the word is the same.
    return _tokenize(unicodedata.normalize("NFC", piece)).split()


def count_ngrams(sentences: Sequence[Sequence[str]]) -> Iterator[Ngrams]:
    """Yield the n-grams of each length from 1 to 4. A sentence is given as its texts, such as output and references."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    # No 13a rule looks across a space, and words repeat far more often than texts do.
    texts = [list(chain.from_iterable(map(_tokens, text.split(" ")))) for each in sentences for text in each]
    lengths = np.array([len(each) for each in texts], dtype=int)
    tokens = np.fromiter(map(numbers.__getitem__, chain.from_iterable(texts)), int)
    sentence = np.repeat([number for number, each in enumerate(sentences) for _ in each], lengths)
    version = np.repeat([place for each in sentences for place in range(len(each))], lengths)
    ends = np.repeat(lengths.cumsum(), lengths)
    starts, grams, versions = np.arange(len(tokens)), sentence, max(map(len, sentences))
    for last in range(ORDERS):
        fits = starts + last < ends[starts]
        starts = starts[fits]
        # An n-gram is numbered by the shorter one that it extends, or at first by its sentence, and by its last token.
        distinct, grams = np.unique(grams[fits] * len(numbers) + tokens[starts + last], return_inverse=True)
        owner = np.empty_like(distinct)
        owner[grams] = sentence[starts]
        counts = np.bincount(version[starts] * len(distinct) + grams, minlength=versions * len(distinct))
        yield Ngrams(counts.reshape(versions, len(distinct)), owner, len(sentences))
