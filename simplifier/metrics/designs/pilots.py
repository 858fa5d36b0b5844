"""What a pilot's answers show about the spread of answers, as settings for the planner of their design.

The parts of the variance are estimated by moments: two answers covary by the parts that they share. A part that the
pilot cannot show, such as that of a text when each text had one reader, is left out, so that its assumption stands.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean

import numpy as np

from simplifier.errors import InputError
from simplifier.metrics.designs.answers import (
    CONTROL,
    ComparisonAnswer,
    ComprehensionAnswer,
    ItemAnswer,
    RatingAnswer,
    arm_name,
)
from simplifier.metrics.designs.comparisons import POINTS_OF_A
from simplifier.metrics.designs.planner import MIN_TEXTS
from simplifier.metrics.evaluation import Array, numbered

LEAST_ANSWERS = 30
_LEAST_COUPLES = 20
"""A covariance from fewer couples of answers is a worse guess than the assumption."""
_MOST_EXPLAINED = 0.95


def comparison_spread(answers: Sequence[ComparisonAnswer]) -> dict[str, float]:
    """Return those of COMPARISON_SETTINGS that a pilot shows."""
    pairings = [frozenset((each.system_a, each.system_b)) for each in answers]
    points = [POINTS_OF_A[each.winner] for each in answers]
    turned = [own if each.system_a < each.system_b else 1 - own for each, own in zip(answers, points, strict=True)]
    parts = _Parts(answers, pairings, turned)
    shares = _shares(
        parts.variance,
        text_share=parts.within_arms(parts.text, parts.worker),
        taste_share=parts.within_arms(parts.worker, parts.text),
    )
    return {"ties": points.count(0.5) / len(points), **shares}


def rating_spread(answers: Sequence[RatingAnswer]) -> dict[str, float]:
    """Return those of RATING_SETTINGS that a pilot shows, from its answers to one question with a scale."""
    parts = _Parts(answers, [each.system for each in answers], [float(each.rating) for each in answers])
    shares = _shares(
        parts.variance,
        text_share=parts.particular_to_arms(parts.text, parts.worker),
        taste_share=parts.particular_to_arms(parts.worker, parts.text),
        common_share=parts.across_arms(parts.text, parts.worker),
    )
    return {"deviation": parts.variance**0.5, **shares}


def comprehension_spread(answers: Sequence[ComprehensionAnswer]) -> dict[str, float]:
    """Return those of COMPREHENSION_SETTINGS that a pilot shows, from the answers of readers who had a text."""
    single = _Parts(answers, [each.system for each in answers], [each.correct for each in answers])
    by_reading = defaultdict(list)
    for each in answers:
        by_reading[each.document, each.item, each.system, each.worker].append(each)
    firsts = [own[0] for own in by_reading.values()]
    scores = [fmean(each.correct for each in own) for own in by_reading.values()]
    parts = _Parts(firsts, [each.system for each in firsts], scores)
    question = numbered((each.document, each.item, each.question) for each in answers)
    shares = _shares(
        single.variance,
        text_share=parts.particular_to_arms(parts.text, parts.worker),
        taste_share=parts.particular_to_arms(parts.worker, parts.text),
        common_share=single.across_arms(question, single.worker),
    )
    same_text, questions = parts.within_arms(parts.text, parts.worker), len(answers) / len(firsts)
    if same_text is not None and questions >= 2:
        # The reader's share is the part of a reading's own variance that more questions would not average away.
        own = (parts.variance - same_text) / single.variance - shares.get("taste_share", 0)
        rest = 1 - sum(shares.values())
        shares["reader_share"] = min(max((own * questions - rest) / (questions - 1), 0), _MOST_EXPLAINED * rest)
    if of_control := [each.correct for each in answers if arm_name(each.system) == CONTROL]:
        return {"accuracy": fmean(of_control), **shares}
    return shares


def _shares(variance: float, **parts: float | None) -> dict[str, float]:
    """Return the known parts as shares of the variance, which leave some of it to chance."""
    shares = {name: max(part / variance, 0.0) for name, part in parts.items() if part is not None}
    excess = max(sum(shares.values()) / _MOST_EXPLAINED, 1)
    return {name: share / excess for name, share in shares.items()}


class _Parts:
    """How answers vary around the mean of their arm, which is a system or a pairing of two."""

    def __init__(self, answers: Sequence[ItemAnswer], arms: Iterable[Hashable], values: Sequence[float]) -> None:
        texts = {(each.document, each.item) for each in answers}
        if len(texts) < MIN_TEXTS or len(answers) < LEAST_ANSWERS:
            raise InputError(
                f"The pilot is too small: a plan needs {LEAST_ANSWERS} readings of {MIN_TEXTS} different texts or "
                "more. Plan from the assumptions until then."
            )
        self.text = numbered((each.document, each.item) for each in answers)
        self.worker = numbered(object() if each.worker is None else each.worker for each in answers)
        self._arm, given = numbered(arms), np.array(values, dtype=float)
        self._errors = given - (np.bincount(self._arm, given) / np.bincount(self._arm))[self._arm]
        # Errors from a mean that was itself estimated covary a little below zero, even if they share nothing.
        unrelated = self._couples(self._arm, apart=self.text) - self._couples(self._arm, self.worker, apart=self.text)
        self._offset = _mean_product(unrelated) or 0.0
        self.variance = float(np.mean(self._errors**2)) - self._offset
        if self.variance < 1e-9:
            raise InputError("The pilot's answers don't vary within any system, so they can't show a spread.")

    def within_arms(self, shared: Array, apart: Array) -> float | None:
        """Return the covariance of two answers of one arm that agree in `shared` and differ in `apart`."""
        found = _mean_product(self._couples(self._arm, shared, apart=apart))
        return None if found is None else found - self._offset

    def across_arms(self, shared: Array, apart: Array) -> float | None:
        """Return the same for two answers of different arms."""
        found = _mean_product(self._across(shared, apart=apart))
        unrelated = self._across(apart=self.text) - self._across(self.worker, apart=self.text)
        return None if found is None else found - (_mean_product(unrelated) or 0.0)

    def particular_to_arms(self, shared: Array, apart: Array) -> float | None:
        """Return the part of the covariance that doesn't cancel in a difference between two arms."""
        within, across = self.within_arms(shared, apart), self.across_arms(shared, apart)
        return None if within is None or across is None else within - across

    def _across(self, *shared: Array, apart: Array) -> Array:
        return self._couples(*shared, apart=apart) - self._couples(self._arm, *shared, apart=apart)

    def _couples(self, *shared: Array, apart: Array) -> Array:
        """Return the sum of the errors' products, and their number, over ordered couples that differ in `apart`."""
        return self._in_groups(*shared) - self._in_groups(*shared, apart)

    def _in_groups(self, *keys: Array) -> Array:
        group = np.zeros(len(self._errors), dtype=int)
        for key in keys:
            _, group = np.unique(group * (key.max() + 1) + key, return_inverse=True)
        return np.array([(np.bincount(group, self._errors) ** 2).sum(), (np.bincount(group) ** 2).sum()])


def _mean_product(couples: Array) -> float | None:
    total, count = couples
    return float(total / count) if count >= 2 * _LEAST_COUPLES else None
