"""The evidence about one passage: what the entailment model is asked, and the numbers that are weighed for a score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simplifier.faithfulness.clues import Clue, Side, clues_in
from simplifier.faithfulness.pairing import ORIGINAL, REWRITE, SIDES
from simplifier.faithfulness.quantities import Quantity
from simplifier.faithfulness.reading import Span, Word, is_heading, plain

Question = tuple[str, str]
"""A premise, and a hypothesis that should follow from it."""

SIDE_NAMES = ("original", "rewrite")
CONTENT_WORD = 0.25
_TITLE = 8
# Up to these strengths, a Clue is common in faithful rewrites. Only what lies above them makes it a clear one.
_FAINT = {"swap": 0.3, "negation of a word lost": 0.55, "negation of a word added": 0.55}
# Log odds below this all count as nothing, so that a model which overlooks an error cannot outvote a rule that sees it.
_HARMLESS = -3.0


class Answer(NamedTuple):
    """What the model makes of one Question.

    `odds` are the logarithms of the probabilities of entailment, neutrality and contradiction. `suspicion` has, for
    each token of the hypothesis at `offsets`, the log odds that the premise does not support it.
    """

    odds: np.ndarray
    offsets: np.ndarray
    suspicion: np.ndarray


@dataclass
class Evidence:
    """One passage of an original and its rewrite. `sentences` has each side's own sentences in its whole text."""

    sentences: tuple[list[Span], list[Span]]
    sides: tuple[Side, Side]

    @cached_property
    def is_settled(self) -> bool:
        """Whether the passage needs no judging: it is the same in both texts, or is only a heading or a rule."""
        original, rewrite = (plain(side.own.text).lower().split() for side in self.sides)
        if original and rewrite:
            return original == rewrite
        return all(map(is_heading, self.sides[ORIGINAL if original else REWRITE].own.text.split("\n")))

    def question(self, side: int) -> Question | None:
        """Return the Question whether this side's sentences follow from the other text, if it has any to judge."""
        if self.is_settled or not self.sides[side].own.text:
            return None
        return self.sides[1 - side].context.for_the_model[0], self.sides[side].own.for_the_model[0]

    def answers(self, known: Mapping[Question, Answer]) -> list[Answer | None]:
        """Return the Answer to each side's Question, with its tokens placed in that side's own sentences."""
        found = [known[question] if (question := self.question(side)) else None for side in SIDES]
        return [
            answer and answer._replace(offsets=side.own.places_of(answer.offsets))
            for side, answer in zip(self.sides, found, strict=True)
        ]

    @cached_property
    def clues(self) -> list[Clue]:
        return clues_in(*self.sides)

    def features(self, answers: Sequence[Answer | None]) -> dict[str, float]:
        """Return the numbers that the score weighs, by name, given the Answer to each side's Question."""
        features: dict[str, float] = {}
        for clue in self.clues:
            features[clue.name] = max(features.get(clue.name, 0), clue.strength)
        for name, faint in _FAINT.items():
            features[f"clear {name}"] = 2 * max(features.get(name, 0) - faint, 0)
        own = [self._own_features(side, answer) for side, answer in zip(SIDES, answers, strict=True)]
        for name, each in zip(SIDE_NAMES, own, strict=True):
            features |= {f"{name}: {feature}": value for feature, value in each.items()}
        for name in ("suspicion", "suspicion beside equal numbers", "contradicted"):
            features[f"highest {name}"] = max(each.get(name, 0) for each in own)
        original, rewrite = self.sides
        is_first = original.whole.text.startswith(original.own.text)
        features["may be a title"] = float(is_first and not rewrite.own.text and len(original.own.words) <= _TITLE)
        return features

    def _own_features(self, side: int, answer: Answer | None) -> dict[str, float]:
        """Return the features that say whether one side's sentences are supported by the other text."""
        if answer is None:
            return {"is empty": 1.0}
        own, other = self.sides[side].own, self.sides[1 - side]
        content = [word for word in own.words if word.rarity > CONTENT_WORD]
        alone = [word for word in content if not other.context.has(word)]
        nowhere = [word for word in alone if not other.whole.has(word)]
        kept = [each for each in own.quantities if any(map(each.equals, other.own.quantities))]
        suspicion = np.maximum(answer.suspicion - _HARMLESS, 0) / 2
        entailed, neutral, contradicted = answer.odds
        weight = sum(word.rarity for word in content) + 1
        features = {
            "suspicion": suspicion.max(initial=0),
            "suspicion of three": np.sort(suspicion)[-3:].sum() / 3,
            "suspicion of a new word": suspicion[_tokens_in(nowhere, answer)].max(initial=0),
            "suspicion beside equal numbers": suspicion[~_tokens_in(kept, answer)].max(initial=0),
            "not entailed": max(np.logaddexp(neutral, contradicted) - entailed - _HARMLESS, 0) / 4,
            "contradicted": max(contradicted - np.logaddexp(neutral, entailed) - _HARMLESS, 0) / 4,
            "share of words not in the context": 2 * sum(word.rarity for word in alone) / weight,
            "share of words not in the text": 2 * sum(word.rarity for word in nowhere) / weight,
            "words not in the text": np.log1p(sum(word.rarity for word in nowhere)),
            "length": np.log1p(len(own.words)) - 3,
        }
        if not other.own.text:
            features["unpartnered and not entailed"] = features["not entailed"]
        return {name: float(value) for name, value in features.items()}


def _tokens_in(found: Sequence[Word | Quantity], answer: Answer) -> np.ndarray:
    """Return whether each token of an Answer is part of one of these words or quantities."""
    is_inside = np.zeros(len(answer.offsets), dtype=bool)
    for each in found:
        is_inside |= (answer.offsets[:, 0] < each.end) & (each.start < answer.offsets[:, 1])
    return is_inside
