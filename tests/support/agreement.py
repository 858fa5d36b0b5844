"""NLTK's agreement coefficients, as an independent check."""

from collections import Counter

from nltk.metrics import binary_distance
from nltk.metrics.agreement import AnnotationTask


def nltk_task(units, distance=binary_distance):
    data = [(f"rater {rater}", unit, label) for unit, labels in enumerate(units) for rater, label in enumerate(labels)]
    return AnnotationTask(data, distance)


def nltk_alpha(units, level):
    units = [unit for unit in units if len(unit) > 1]
    totals = Counter(label for unit in units for label in unit)

    def ordinal(a, b):
        between = sum(count for label, count in totals.items() if min(a, b) <= label <= max(a, b))
        return (between - (totals[a] + totals[b]) / 2) ** 2

    return nltk_task(units, ordinal if level == "ordinal" else binary_distance).alpha()
