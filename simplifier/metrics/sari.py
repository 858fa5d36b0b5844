"""SARI (Xu et al., "Optimizing Statistical Machine Translation for Text Simplification", TACL 2016).

Texts are lower-cased and split into 13a tokens. For n-grams of 1 to 4, the added, kept and deleted ones are counted
over the whole corpus, and corpus SARI is the mean of the twelve F1 scores. Xu et al. average over sentences and use
precision alone for deletions, which gives lower figures: that is `sentence_sari`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

SIGNATURE = "level:corpus|case:lc|tok:13a|ngram:4|del:f1"
SENTENCE_SIGNATURE = "level:sentence|case:lc|tok:13a|ngram:4|del:precision"

_tokenize = Tokenizer13a()
Ngrams = Counter[tuple[str, ...]]


def _ngrams(texts: Sequence[str], n: int) -> Ngrams:
    split = [_tokenize(text.lower()).split() for text in texts]
    return Counter(gram for tokens in split for gram in zip(*(tokens[i:] for i in range(n)), strict=False))


def _by_order(original: str, output: str, references: Sequence[str]) -> Iterator[tuple[Ngrams, Ngrams, Ngrams]]:
    # Repeating the original and the output puts their counts on the scale of the pooled references.
    copies = len(references)
    for n in range(1, 5):
        yield _ngrams([original] * copies, n), _ngrams([output] * copies, n), _ngrams(references, n)


def sari_counts(original: str, output: str, references: Sequence[str]) -> list[float]:
    """The numerator and denominator of each F1 score, in turn. They add up over sentences."""
    copies = len(references)
    counts: list[float] = []
    for source, made, wanted in _by_order(original, output, references):
        for ours, theirs, weight in (
            (Counter(made.keys() - source.keys()), Counter(wanted.keys() - source.keys()), 1),
            (source & made, source & wanted, 1 / copies),
            (source - made, source - wanted, 1 / copies),
        ):
            counts += [2 * (ours & theirs).total() * weight, (ours.total() + theirs.total()) * weight]
    return counts


def sari_from_counts(counts: Sequence[float]) -> float:
    scores = [both / either if either else 0 for both, either in zip(counts[::2], counts[1::2], strict=True)]
    return 100 * sum(scores) / len(scores)


def corpus_sari(originals: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """`references` holds each sentence's references, at least one. The result is from 0 to 100."""
    rows = (sari_counts(*row) for row in zip(originals, outputs, references, strict=True))
    return sari_from_counts([sum(column) for column in zip(*rows, strict=True)])


def sentence_sari(original: str, output: str, references: Sequence[str]) -> float:
    """SARI as Xu et al. define it for one sentence, from 0 to 100."""
    total = 0.0
    for source, made, wanted in _by_order(original, output, references):
        added, to_add = Counter(made.keys() - source.keys()), Counter(wanted.keys() - source.keys())
        kept, to_keep, deleted = source & made, source & wanted, source - made
        total += _f1(_mean_share(added & to_add, added), _mean_share(added & to_add, to_add))
        total += _f1(_mean_share(kept & wanted, kept), _mean_share(kept & wanted, to_keep))
        total += _mean_share(deleted - wanted, deleted)
    return 100 * total / 12


def _mean_share(good: Ngrams, whole: Ngrams) -> float:
    return sum(count / whole[gram] for gram, count in good.items()) / len(whole) if whole else 0


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0
