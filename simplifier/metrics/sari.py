"""SARI (Xu et al., "Optimizing Statistical Machine Translation for Text Simplification", TACL 2016).

Texts are lower-cased and split into 13a tokens. For n-grams of 1 to 4, the added, kept and deleted ones are counted
over the whole corpus, and corpus SARI is the mean of the twelve F1 scores. Xu et al. average over sentences and use
precision alone for deletions, which gives lower figures: that is `sentence_sari`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from simplifier.checks import checked_corpus, checked_text, checked_texts
from simplifier.errors import InputError
from simplifier.metrics.evaluation import Array
from simplifier.metrics.ngrams import Ngrams, count_ngrams

SIGNATURE = "level:corpus|case:lc|tok:13a|ngram:4|del:f1"
SENTENCE_SIGNATURE = "level:sentence|case:lc|tok:13a|ngram:4|del:precision"


class SariCounts(NamedTuple):
    corpus: Array
    """For each sentence, the numerator and denominator of each F1 score in turn. They add up over sentences."""
    sentence: Array
    """Each sentence's own SARI."""


def sari_counts(originals: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]]) -> SariCounts:
    """Return the counts from which corpus SARI is computed, and each sentence's own SARI."""
    rows = zip(originals, outputs, references, strict=True)
    copies = np.array([len(each) for each in references])
    pooled, scores = [], []
    for grams in count_ngrams([[text.lower() for text in (old, new, *wanted)] for old, new, wanted in rows]):
        for operation, made, wanted in _operations(grams, copies[grams.sentence]):
            right, scale = np.minimum(made, wanted), 1 if operation == "add" else copies
            pooled += [2 * grams.sums(right) / scale, grams.sums(made + wanted) / scale]
            if operation == "delete":
                # Xu et al. hold each reference's use of an n-gram against its deletion.
                scores.append(_mean_share(grams, np.maximum(made - grams.counts[2:].sum(axis=0), 0), made))
            else:
                precision, recall = _mean_share(grams, right, made), _mean_share(grams, right, wanted)
                scores.append(_share(2 * precision * recall, precision + recall))
    return SariCounts(np.column_stack(pooled), 100 * np.mean(scores, axis=0))


def _operations(grams: Ngrams, copies: Array) -> Iterator[tuple[str, Array, Array]]:
    """Yield how often the output adds, keeps and deletes each n-gram, and how often the references do."""
    # Repeating the original and the output puts their counts on the scale of the pooled references.
    source, made, wanted = grams.counts[0] * copies, grams.counts[1] * copies, grams.counts[2:].sum(axis=0)
    yield "add", np.sign(made) * (source == 0), np.sign(wanted) * (source == 0)
    yield "keep", np.minimum(source, made), np.minimum(source, wanted)
    yield "delete", np.maximum(source - made, 0), np.maximum(source - wanted, 0)


def _share(part: Array, whole: Array) -> Array:
    return part / np.where(whole, whole, 1)


def _mean_share(grams: Ngrams, right: Array, whole: Array) -> Array:
    return _share(grams.sums(_share(right, whole)), grams.sums(whole > 0))


def sari_from_counts(counts: Sequence[float]) -> float:
    """Return corpus SARI, from 0 to 100, from the sum of some rows of `SariCounts.corpus`."""
    scores = [both / either if either else 0 for both, either in zip(counts[::2], counts[1::2], strict=True)]
    return 100 * sum(scores) / len(scores)


def corpus_sari(originals: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """Return the SARI of a corpus, from 0 to 100. `references` holds each sentence's references, at least one."""
    return sari_from_counts(_checked_counts(originals, outputs, references).corpus.sum(axis=0).tolist())


def sentence_sari(original: str, output: str, references: Sequence[str]) -> float:
    """Return SARI as Xu et al. define it for one sentence, from 0 to 100."""
    row = [checked_text("original", original)], [checked_text("output", output)], [references]
    return float(_checked_counts(*row).sentence[0])


def _checked_counts(
    originals: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]]
) -> SariCounts:
    originals, outputs, references = checked_corpus(originals, checked_texts("outputs", outputs), references)
    if [] in references:
        raise InputError(f"SARI needs a reference for each sentence, and number {references.index([])} has none.")
    return sari_counts(originals, outputs, references)
