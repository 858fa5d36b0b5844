"""How alike the sentences of two documents are: in meaning, in spelling and in the words that they share.

Word weights come from the language and from the two documents alone, so that a pair's links never depend on what else
is in the corpus.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import sparse
from wordfreq import zipf_frequency

STEM_LETTERS = 5
_ROWS_PER_BLOCK = 500
_WORD = re.compile(r"\d+(?:[.,·]\d+)*|[^\W\d_]+")


class Space:
    """A unit vector for each sentence, the source's first. `stretch` scales each cosine's distance from 1."""

    def __init__(self, vectors: Any, sources: int, stretch: float = 1) -> None:
        self.vectors, self.stretch = vectors, stretch
        self.across = np.empty((sources, vectors.shape[0] - sources), dtype=np.float32)
        """The cosine of each source with each target."""
        targets = vectors[sources:].T
        for start in range(0, sources, _ROWS_PER_BLOCK):
            block = vectors[start : min(start + _ROWS_PER_BLOCK, sources)] @ targets
            self.across[start : start + _ROWS_PER_BLOCK] = self._scaled(
                block.toarray() if sparse.issparse(block) else block
            )

    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return self._scaled(paired_products(self.vectors, self.vectors, first, second))

    def _scaled(self, cosines: np.ndarray) -> np.ndarray:
        return 1 - (1 - cosines) * self.stretch


def paired_products(left: Any, right: Any, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The dot product of row `first[k]` of `left` and row `second[k]` of `right`, for each k."""
    parts = (slice(start, start + 10 * _ROWS_PER_BLOCK) for start in range(0, len(first), 10 * _ROWS_PER_BLOCK))
    return np.concatenate([(left[first[part]] * right[second[part]]).sum(1) for part in parts])


class Wording:
    """Sentences as weighted stems, letter sequences and numbers."""

    def __init__(self, sentences: Sequence[str], language: str) -> None:
        used, words = _incidence(_WORD.findall(unicodedata.normalize("NFC", each).lower()) for each in sentences)
        rarity = sparse.diags_array([_rarity(word, language) for word in words], shape=(len(words),) * 2, dtype=float)
        self.stems = _by_specificity((used @ rarity @ _incidence([_stem(word)] for word in words)[0]).sqrt())
        self.letters = _by_specificity((used @ rarity @ _incidence(map(_letter_sequences, words))[0]).sqrt())
        self.numbers = used[:, [number for number, word in enumerate(words) if word[0].isdigit()]]


def unit_rows(weights: Any) -> Any:
    lengths = np.sqrt((weights * weights).sum(1))
    return (sparse.diags_array(1 / np.maximum(lengths, 1e-9)) @ weights).astype(np.float32)


def _incidence(rows: Iterable[Iterable[str]]) -> tuple[Any, list[str]]:
    """Which row has which item, and the items."""
    items: dict[str, int] = {}
    columns: list[int] = []
    ends = [0]
    for row in rows:
        columns += {items.setdefault(item, len(items)) for item in row}
        ends.append(len(columns))
    return sparse.csr_array((np.ones(len(columns)), columns, ends), shape=(len(ends) - 1, len(items))), list(items)


def _by_specificity(weights: Any) -> Any:
    """Inverse document frequency, levelling off so that a word weighs alike in a short document and a long one."""
    sentences_with = np.bincount(weights.indices, minlength=weights.shape[1])
    weights.data *= np.log1p(min(weights.shape[0] + 8, 100) / np.maximum(sentences_with[weights.indices], 2))
    return weights


@lru_cache(maxsize=100_000)
def _rarity(word: str, language: str) -> float:
    return 0.7 if word[0].isdigit() else min(max((7.5 - zipf_frequency(word, language)) / 4, 0.05), 1) ** 2


def _unaccented(word: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFD", word) if not unicodedata.combining(each))


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    return re.sub("[,·]", ".", word) if word[0].isdigit() else _unaccented(word).removesuffix("s")[:STEM_LETTERS]


@lru_cache(maxsize=20_000)
def _letter_sequences(word: str) -> tuple[str, ...]:
    padded = f" {_unaccented(word)} "
    return tuple(padded[start : start + size] for size in (3, 4) for start in range(len(padded) - size + 1))
