"""A trigram model with interpolated modified Kneser-Ney smoothing (Chen and Goodman, 1998), as KenLM builds it."""

import gzip
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from simplifier.backends.ngram import END, START, UNKNOWN
from simplifier.tokens import words

Gram = tuple[str, ...]
ORDER = 3
_SMALL_CORPUS_DISCOUNTS = [0.5, 1.0, 1.5]


def write_trigram(sentences: Iterable[str], path: Path) -> None:
    """Estimate a trigram model from the sentences, and write it as a gzipped ARPA file."""
    counts = _adjusted_counts(sentences)
    counts[0][UNKNOWN,] = 0
    probabilities: list[dict[Gram, float]] = []
    backoffs: dict[Gram, float] = {}
    for of_order in counts:
        discounts = [0.0, *_discounts(of_order)]
        totals: dict[Gram, int] = defaultdict(int)
        taken: dict[Gram, float] = defaultdict(float)
        for gram, count in of_order.items():
            totals[gram[:-1]] += count
            taken[gram[:-1]] += discounts[min(count, 3)]
        backoffs |= {context: taken[context] / total for context, total in totals.items()}
        lower: dict[Gram, float] = probabilities[-1] if probabilities else {(): 1 / len(of_order)}
        probabilities.append(
            {
                gram: (count - discounts[min(count, 3)]) / totals[gram[:-1]] + backoffs[gram[:-1]] * lower[gram[1:]]
                for gram, count in of_order.items()
            }
        )
    probabilities[0][START,] = 1e-99  # Never predicted, but it carries a backoff weight.
    _write_arpa(probabilities, backoffs, path)


def _adjusted_counts(sentences: Iterable[str]) -> list[Counter[Gram]]:
    """Return Kneser-Ney's counts of the unigrams, the bigrams and the trigrams.

    Below the top order an n-gram counts the different words seen before it, unless it opens a sentence.
    """
    counts: list[Counter[Gram]] = [Counter() for _ in range(ORDER)]
    for sentence in sentences:
        tokens = [START, *words(sentence), END]
        counts[2].update(zip(tokens, tokens[1:], tokens[2:], strict=False))
        counts[1][START, tokens[1]] += 1
    for order in (1, 0):
        counts[order].update(gram[1:] for gram in counts[order + 1])
    return counts


def _discounts(counts: Counter[Gram]) -> list[float]:
    """Return what is taken off a count of one, of two, and of three or more."""
    seen = Counter(counts.values())
    if not all(seen[times] for times in range(1, 5)):
        return _SMALL_CORPUS_DISCOUNTS
    scale = seen[1] / (seen[1] + 2 * seen[2])
    discounts = [times - (times + 1) * scale * seen[times + 1] / seen[times] for times in (1, 2, 3)]
    return discounts if min(discounts) > 0 else _SMALL_CORPUS_DISCOUNTS


def _write_arpa(probabilities: list[dict[Gram, float]], backoffs: dict[Gram, float], path: Path) -> None:
    with gzip.open(path, "wt", encoding="utf-8", compresslevel=1) as file:
        file.write("\\data\\\n")
        file.writelines(f"ngram {order}={len(grams)}\n" for order, grams in enumerate(probabilities, 1))
        for order, grams in enumerate(probabilities, 1):
            file.write(f"\n\\{order}-grams:\n")
            for gram, probability in grams.items():
                backoff = f"\t{math.log10(backoffs[gram]):.6f}" if gram in backoffs else ""
                file.write(f"{math.log10(probability):.6f}\t{' '.join(gram)}{backoff}\n")
        file.write("\n\\end\\\n")
