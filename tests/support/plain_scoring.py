"""SARI written plainly, a sentence at a time. It shares no code with ours."""

from collections import Counter
from collections.abc import Sequence

from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

Ngrams = Counter[tuple[str, ...]]
_tokenize = Tokenizer13a()


def _ngrams(texts: Sequence[str], n: int) -> Ngrams:
    split = [_tokenize(text.lower()).split() for text in texts]
    return Counter(gram for tokens in split for gram in zip(*(tokens[i:] for i in range(n)), strict=False))


def _mean_share(right: Ngrams, whole: Ngrams) -> float:
    return sum(count / whole[gram] for gram, count in right.items()) / len(whole) if whole else 0


def _f1(made: Ngrams, wanted: Ngrams) -> float:
    right = made & wanted
    precision, recall = _mean_share(right, made), _mean_share(right, wanted)
    return 2 * precision * recall / (precision + recall) if right else 0


def plain_sari(original: str, output: str, references: Sequence[str]) -> float:
    total, copies = 0.0, len(references)
    for n in range(1, 5):
        source, made, wanted = _ngrams([original] * copies, n), _ngrams([output] * copies, n), _ngrams(references, n)
        deleted = source - made
        total += _f1(Counter(made.keys() - source.keys()), Counter(wanted.keys() - source.keys()))
        total += _f1(source & made, source & wanted) + _mean_share(deleted - wanted, deleted)
    return 100 * total / 12
