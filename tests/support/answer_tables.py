"""Comparing an imported study's stored results with the analysis of its file."""

import math


def stored_figures(results, kind):
    """Return the part of a study's results that `laymaker analyse` gives for this kind of table."""
    return results["ranking" if kind == "comparisons" else kind]


def differences(ours, theirs, path=""):
    """Return the paths at which two nested results differ by more than rounding."""
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        return [found for key in ours for found in differences(ours[key], theirs[key], f"{path}/{key}")]
    if isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        pairs = enumerate(zip(ours, theirs, strict=True))
        return [found for number, pair in pairs for found in differences(*pair, f"{path}/{number}")]
    if isinstance(ours, float) and isinstance(theirs, float) and math.isclose(ours, theirs, abs_tol=1e-9):
        return []
    return [] if ours == theirs else [f"{path}: {ours!r:.80} against {theirs!r:.80}"]
