"""How alike the sentences of two documents are: in meaning, in spelling and in the words that they share.

Word weights come from the language and from the two documents alone, so that a pair's links never depend on what else
is in the corpus.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from wordfreq import zipf_frequency

from simplifier.vocabulary.lexicon import load_lexicon
from simplifier.vocabulary.matching import Vocabulary

STEM_LETTERS = 5
ROWS_PER_BLOCK = 250
_PAIRS_PER_BLOCK = 5000
_WORD = re.compile(r"\d+(?:[.,·]\d+)*|[^\W\d_]+")
# A longer sentence has other words to go by, and would be slow to encode twice.
MAX_REWORDED_CHARACTERS = 130


class Space:
    """The sentences as unit vectors, dense or sparse. `stretch` scales each cosine's distance from 1."""

    def __init__(self, vectors: Any, stretch: float = 1) -> None:
        self.vectors, self.stretch = vectors, stretch

    def across(self, rows: range, columns: range) -> Iterator[np.ndarray]:
        """Yield the cosine of each sentence in `rows` with each in `columns`, a block of rows at a time."""
        others = self.vectors[columns.start : columns.stop].T
        for start in rows[::ROWS_PER_BLOCK]:
            block = self.vectors[start : min(start + ROWS_PER_BLOCK, rows.stop)] @ others
            yield self._scaled(block.toarray() if sparse.issparse(block) else block)

    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the cosine of sentence `first[k]` with sentence `second[k]`, for each k."""
        return self._scaled(paired_products(self.vectors, self.vectors, first, second))

    def to_mean(self, others: range) -> np.ndarray:
        """Return each sentence's mean cosine with the sentences in `others`."""
        return self._scaled(self.vectors @ self.vectors[others.start : others.stop].mean(0))

    def _scaled(self, cosines: np.ndarray) -> np.ndarray:
        return 1 - (1 - cosines) * self.stretch


def paired_products(left: Any, right: Any, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the dot product of row `first[k]` of `left` and row `second[k]` of `right`, for each k."""
    parts = (slice(start, start + _PAIRS_PER_BLOCK) for start in range(0, len(first), _PAIRS_PER_BLOCK))
    return np.concatenate([(left[first[part]] * right[second[part]]).sum(1) for part in parts])


class Wording:
    """Sentences as weighted letter sequences, stems and numbers. `glossed` adds the stems of terms' lay forms."""

    def __init__(self, sentences: Sequence[str], language: str) -> None:
        glosses = [gloss(each, language).words for each in sentences]
        split = [_WORD.findall(unicodedata.normalize("NFC", each).lower()) for each in (*sentences, *glosses)]
        used, words = _incidence(split)
        self.phrases = _by_specificity(_incidence(map(_phrases, split[: len(sentences)]))[0])
        weighted = (used * np.array([rarity(word, language) for word in words])).tocsr()
        self.jargon = (weighted.sum(1) / np.maximum(used.sum(1), 1))[: len(sentences)]
        """How rare each sentence's words are, on average."""
        own, lay = weighted[: len(sentences)], weighted[len(sentences) :]
        stems = _incidence([stem(word)] for word in words)[0]
        self.letters = _by_specificity((own @ _incidence(map(_letter_sequences, words))[0]).sqrt())
        self.stems = _by_specificity((own @ stems).sqrt())
        self.glossed = _by_specificity((own.maximum(lay) @ stems).sqrt())
        self.numbers = used[: len(sentences), [number for number, word in enumerate(words) if word[0].isdigit()]]


def _phrases(words: Sequence[str]) -> Iterator[str]:
    """Return each pair of neighbouring stems. The sentence's start and end count as stems."""
    return map(" ".join, pairwise(["^", *map(stem, words), "$"]))


def unit_rows(weights: Any) -> Any:
    """Return a sparse matrix with each row scaled to length 1."""
    lengths = np.sqrt((weights * weights).sum(1))
    return (sparse.diags_array(1 / np.maximum(lengths, 1e-9)) @ weights).astype(np.float32)


def _incidence(rows: Iterable[Iterable[str]]) -> tuple[Any, list[str]]:
    """Return a sparse matrix that says which row has which item, and the items in the order of its columns."""
    items: dict[str, int] = {}
    columns: list[int] = []
    ends = [0]
    for row in rows:
        columns += {items.setdefault(item, len(items)) for item in row}
        ends.append(len(columns))
    return sparse.csr_array((np.ones(len(columns)), columns, ends), shape=(len(ends) - 1, len(items))), list(items)


def _by_specificity(weights: Any) -> Any:
    """Scale the weights in place by inverse document frequency, and return them.

    The scale levels off, so that a word weighs alike in a short document and a long one.
    """
    sentences_with = np.bincount(weights.indices, minlength=weights.shape[1])
    weights.data *= np.log1p(min(weights.shape[0] + 8, 100) / np.maximum(sentences_with[weights.indices], 2))
    return weights


@lru_cache(maxsize=100_000)
def rarity(word: str, language: str) -> float:
    """Return a word's weight, from near 0 for the commonest words of the language to 1 for rare ones."""
    return 0.7 if word[0].isdigit() else min(max((7.5 - zipf_frequency(word, language)) / 4, 0.05), 1) ** 2


def _unaccented(word: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFD", word) if not unicodedata.combining(each))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    return re.sub("[,·]", ".", word) if word[0].isdigit() else _unaccented(word).removesuffix("s")[:STEM_LETTERS]


@lru_cache(maxsize=20_000)
def _letter_sequences(word: str) -> tuple[str, ...]:
    padded = f" {_unaccented(word)} "
    return tuple(padded[start : start + size] for size in (3, 4) for start in range(len(padded) - size + 1))


class Gloss(NamedTuple):
    """A sentence's terms in the built-in lexicon's lay words, which its partner is likely to use."""

    words: str
    """Every lay form of every term."""
    reworded: str
    """The sentence with its terms replaced, whatever that does to its grammar. A long sentence is left as it is."""


@cache
def lexicon_of(language: str) -> Vocabulary:
    return Vocabulary([load_lexicon(language)])


@lru_cache(maxsize=20_000)
def gloss(sentence: str, language: str) -> Gloss:
    """Return the lay forms of a sentence's terms, and the sentence reworded with them."""
    words: list[str] = []
    reworded = sentence
    for match in reversed(lexicon_of(language).find(sentence)):
        labels = [re.sub(r" ?\(.*?\)", "", label) for label in match.entry.labels]  # Brackets hold a label's grammar.
        words += labels
        if labels and len(sentence) <= MAX_REWORDED_CHARACTERS:
            reworded = reworded[: match.start] + labels[0] + reworded[match.end :]
    return Gloss(" ".join(words), reworded.capitalize() if sentence.isupper() else reworded)
