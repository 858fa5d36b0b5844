"""The prediction-powered estimate with a tuned weight: PPI++ (Angelopoulos, Duchi and Zrnic, 2023).

    estimate = people's mean + weight × (model's mean where nobody judged − model's mean where people did)

People judge a random part, so the bracket is zero on average however wrong the model is. It only takes out the luck of
which texts they drew. We depart from the paper in three ways:

- The variance is that of `clustered`, over documents and workers, and the weight makes its part over documents least.
- Each cluster's error is measured with the weight that the other clusters give, so a lucky fit narrows nothing.
- Where the model would add next to nothing, the weight is zero and the estimate is the people's own.
"""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from simplifier.metrics.clustered import Estimate, Influence, dot, effective_count
from simplifier.metrics.evaluation import Array

LEAST_CLUSTERS = 10
"""With fewer judged documents or texts than this, a weight would be a guess."""
LEAST_WORTH = 1.05
"""The model counts only if it makes people's judgements worth this many times as much."""
_NO_SPREAD = 1e-20

Reason = Literal["no predictions", "all judged", "too few judged", "no better"]
"""Why a model adds nothing."""


@dataclass(frozen=True)
class Correction:
    """The model's mean over all that it predicted less its mean where people judged, and what adds to its error."""

    value: float
    of_votes: Array
    """What each vote's prediction adds to the error."""
    of_clusters: Array
    """What each cluster adds to the error through the mean over all predictions."""
    is_predicted: Array
    """For each vote, whether it counts in the mean and has a prediction."""
    unjudged: float
    """The share of the predictions that nobody has judged."""

    def __sub__(self, other: "Correction") -> "Correction":
        return Correction(
            self.value - other.value,
            self.of_votes - other.of_votes,
            self.of_clusters - other.of_clusters,
            self.is_predicted | other.is_predicted,
            max(self.unjudged, other.unjudged),
        )


def correction(weights: Array, units: Array, sizes: Array, predictions: Array, clusters: Array) -> Correction:
    """Return the correction of a mean. A unit is what one prediction is about, such as a pair.

    `weights` and `units` have an entry for each vote: its weight in the people's mean, and its unit. The others have
    one for each unit: how often it counts in the mean, its prediction or NaN, and its cluster.

    Units without a prediction are left out of both of the model's means. Giving them the average would claim a gain
    from a model that had seen only what people judged.
    """
    is_known, cluster_count = ~np.isnan(predictions), clusters.max(initial=0) + 1
    weights, sizes, predictions = weights * is_known[units], sizes * is_known, np.nan_to_num(predictions)
    if not (total := float(weights.sum())):
        return Correction(0.0, np.zeros(len(units)), np.zeros(cluster_count), weights > 0, float(sizes.any()))
    shares = sizes / sizes.sum()
    where_judged, everywhere = dot(weights, predictions[units]) / total, dot(shares, predictions)
    return Correction(
        value=total * (everywhere - where_judged),
        of_votes=weights * (where_judged - predictions[units]),
        of_clusters=np.bincount(clusters, total * shares * (predictions - everywhere), cluster_count),
        is_predicted=weights > 0,
        unjudged=float(shares[np.bincount(units, weights, len(shares)) == 0].sum()),
    )


class Assistance(NamedTuple):
    """An estimate that a model assisted, or the people's own with the reason why the model adds nothing."""

    estimate: Estimate | None
    weight: float = 0.0
    worth: float = 1.0
    """How many times as many judgements people alone would need for an interval as narrow."""
    reason: Reason | None = None


def assist(people: Influence, model: Correction, alpha: float) -> Assistance:
    """Return the people's mean as the model corrects it. Its interval at `alpha` is never wider than theirs."""
    alone, cells = people.estimate(), people.evaluation.cells
    if not model.unjudged:
        return Assistance(alone, reason="all judged" if model.is_predicted.any() else "no predictions")
    judged = np.bincount(cells.cluster[cells.of_vote], np.abs(people.weights) * model.is_predicted)
    if alone is None or not judged.any() or round(effective_count(judged)) < LEAST_CLUSTERS:
        return Assistance(alone, reason="too few judged")
    corrected, weight = _corrected(people, model)
    found = corrected.estimate()
    if found and weight and alone.spread.over_clusters >= LEAST_WORTH * found.spread.over_clusters:
        found = replace(found, value=min(max(found.value, found.extremes[0]), found.extremes[1]))
        (low, high), (assisted_low, assisted_high) = alone.interval(alpha), found.interval(alpha)
        if (worth := ((high - low) / (assisted_high - assisted_low)) ** 2) >= LEAST_WORTH:
            return Assistance(found, weight, worth)
    return Assistance(alone, reason="no better")


def _corrected(people: Influence, model: Correction) -> tuple[Influence, float]:
    """Return the corrected mean, and the weight from 0 to 1 that makes its variance over clusters least."""
    cells, count = people.evaluation.cells, max(len(people.mix_errors), len(model.of_clusters))
    mix_errors, of_clusters = (np.pad(each, (0, count - len(each))) for each in (people.mix_errors, model.of_clusters))
    of_cells = np.bincount(cells.of_vote, model.of_votes)
    of_people = np.bincount(cells.cluster, people.errors, count) + mix_errors
    of_model = np.bincount(cells.cluster, of_cells, count) + of_clusters

    def slope(products: Array | float, squares: Array | float) -> Array:
        # The correction compares the judged units with all, and the paper's weight compares them with the rest.
        return np.clip(-products / np.maximum(squares, _NO_SPREAD), 0, 1 / model.unjudged) * (squares > _NO_SPREAD)

    products, squares = dot(of_people, of_model), dot(of_model, of_model)
    overall, from_others = (
        float(slope(products, squares)),
        slope(products - of_people * of_model, squares - of_model**2),
    )
    corrected = replace(
        people,
        value=people.value + overall * model.value,
        errors=people.errors + from_others[cells.cluster] * of_cells,
        mix_errors=mix_errors + from_others * of_clusters,
    )
    return corrected, overall * model.unjudged
