"""A second opinion on doubtful pairs: whether the lay sentence follows from the professional one.

Likeness cannot tell a free rewrite from another statement on the same subject, and an entailment model often can. It
takes several times as long for a pair as the encoder does for a sentence, so only the doubtful pairs go to it.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import logit

from simplifier.alignment.candidates import Candidates, value_at
from simplifier.backends import entailment_model_name, load_entailment_model

# Asking about pairs outside these probabilities takes longer, and finds hardly any more links.
_LEAST, _MOST = 0.2, 0.8
_LIKELY = 0.5


def is_doubtful(chances: np.ndarray) -> np.ndarray:
    """Return whether each probability is far enough from both 0 and 1 for a second opinion to be worth its time."""
    return (chances > _LEAST) & (chances < _MOST)


def _questions(
    candidates: Candidates, chances: np.ndarray, source: Sequence[str], target: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """Yield the premise and the hypothesis of each doubtful candidate.

    A lay sentence that merges two professional ones follows from neither alone, but each follows from it. So where it
    is likely to be linked to a neighbour of the professional sentence, the question is turned round.
    """
    beside = np.maximum(*(value_at(chances, candidates.moved(step, 0)) for step in (-1, 1)))
    for k in np.flatnonzero(is_doubtful(chances)):
        professional, lay = source[candidates.source[k]], target[candidates.target[k]]
        yield (lay, professional) if beside[k] > _LIKELY else (professional, lay)


def opinions(
    candidates: Candidates, chances: np.ndarray, source: Sequence[str], target: Sequence[str], language: str
) -> np.ndarray:
    """Return a row of evidence for each candidate whose probability in `chances` is doubtful.

    A row has the log odds of a link, those of entailment and of contradiction against neither, and a 1 for the bias.
    """
    pairs = list(_questions(candidates, chances, source, target))
    odds = np.zeros((len(pairs), 3))
    if pairs:
        for index, inference in load_entailment_model(entailment_model_name(language)).infer(pairs):
            odds[index] = inference.odds
    entailment, neutral, contradiction = odds.T
    so_far = logit(chances[is_doubtful(chances)])
    return np.column_stack([so_far, entailment - neutral, contradiction - neutral, np.ones(len(pairs))])
