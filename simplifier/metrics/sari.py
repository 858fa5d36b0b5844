"""Corpus-level SARI (Xu et al., "Optimizing Statistical Machine Translation for Text Simplification", TACL 2016).

Texts are lower-cased and split into 13a tokens. For n-grams of 1 to 4, the added, kept and deleted ones are counted
over the whole corpus, and SARI is the mean of the twelve F1 scores. Xu et al. average over sentences and use precision
alone for deletions, which gives lower figures.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

ORDERS = range(1, 5)
SIGNATURE = "level:corpus|case:lc|tok:13a|ngram:4|del:f1"

_tokenize = Tokenizer13a()
Ngrams = Counter[tuple[str, ...]]


@dataclass
class _Overlap:
    correct: float = 0
    made: float = 0
    wanted: float = 0

    def count(self, made: Ngrams, wanted: Ngrams, weight: float) -> None:
        self.correct += (made & wanted).total() * weight
        self.made += made.total() * weight
        self.wanted += wanted.total() * weight

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.made + self.wanted) if self.correct else 0


def _ngrams(texts: Sequence[str], n: int) -> Ngrams:
    split = [_tokenize(text.lower()).split() for text in texts]
    return Counter(gram for tokens in split for gram in zip(*(tokens[i:] for i in range(n)), strict=False))


def corpus_sari(originals: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """`references` holds each sentence's references, at least one. The result is from 0 to 100."""
    overlaps = []
    for n in ORDERS:
        add, keep, delete = _Overlap(), _Overlap(), _Overlap()
        for original, output, texts in zip(originals, outputs, references, strict=True):
            # Repeating the original and the output puts their counts on the scale of the pooled references.
            copies = len(texts)
            source, made, wanted = _ngrams([original] * copies, n), _ngrams([output] * copies, n), _ngrams(texts, n)
            add.count(Counter(made.keys() - source.keys()), Counter(wanted.keys() - source.keys()), 1)
            keep.count(source & made, source & wanted, 1 / copies)
            delete.count(source - made, source - wanted, 1 / copies)
        overlaps += [add, keep, delete]
    return 100 * sum(each.f1 for each in overlaps) / len(overlaps)
