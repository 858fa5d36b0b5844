"""BLEU (Papineni et al., ACL 2002) with sacreBLEU's defaults, tokens and formula, on counts that add up.

sacreBLEU counts n-grams a sentence at a time and keeps the counts to itself. A test holds ours to its scores.
"""

from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics.bleu import BLEU

from simplifier.metrics.evaluation import Array
from simplifier.metrics.ngrams import ORDERS, count_ngrams


def bleu_counts(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> Array:
    """Return each sentence's matching n-grams by length, all its n-grams, and its nearest reference's length."""
    rows = [[text.rstrip() for text in (output, *wanted)] for output, wanted in zip(outputs, references, strict=True)]
    orders = list(count_ngrams(rows))
    matching = [each.sums(np.minimum(each.counts[0], each.counts[1:].max(axis=0))) for each in orders]
    lengths = np.column_stack([orders[0].sums(each) for each in orders[0].counts]).tolist()
    nearest = [
        min((abs(each - length), each) for each in others[: len(wanted)])[1]
        for (length, *others), wanted in zip(lengths, references, strict=True)
    ]
    return np.column_stack([*matching, *(each.sums(each.counts[0]) for each in orders), nearest])


def bleu_from_counts(counts: Sequence[float], *, one_sentence: bool = False) -> float:
    """Return BLEU, from 0 to 100, from a row of `bleu_counts` or from the sum of several."""
    *grams, wanted = map(int, counts)
    matching, totals = grams[:ORDERS], grams[ORDERS:]
    return min(BLEU.compute_bleu(matching, totals, totals[0], wanted, "exp", effective_order=one_sentence).score, 100.0)


def signature(references: Sequence[Sequence[str]]) -> str:
    """Return the signature that sacreBLEU gives for its default settings and these references."""
    metric, sizes = BLEU(), {len(each) for each in references if each}
    metric.num_refs = sizes.pop() if len(sizes) == 1 else -1  # sacreBLEU's mark for a number that varies.
    return str(metric.get_signature())
