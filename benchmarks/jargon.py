"""How much of the jargon that people marked in abstracts is replaced or explained (JEBS, Xia et al., ACL 2025)."""

import json
from collections import Counter
from typing import TypedDict

from benchmarks.report import Report
from simplifier import Simplifier
from tests.support import SHARED_DATA
from tests.support.jargon import tally

LEAST_HELPED, LEAST_ON_TARGET = 0.45, 0.55


class Abstract(TypedDict):
    id: str
    sentences: list[str]
    terms: list[str]


def halves() -> dict[str, list[Abstract]]:
    """Return the abstracts in two halves, split by question number, because those of one question share their terms."""
    lines = (SHARED_DATA / "jargon/jebs-odd.jsonl").read_text("utf-8").splitlines()
    split: dict[str, list[Abstract]] = {"development": [], "held-out": []}
    for abstract in map(json.loads, lines):
        question = int(abstract["id"].partition("_")[0].removeprefix("Q"))
        split["development" if question % 4 == 1 else "held-out"].append(abstract)
    return split


def measure_jargon(report: Report, simplifier: Simplifier) -> None:
    """Report the share of terms helped and of edits on target. The targets are for the held-out half.

    Nobody has read the misses in that half.
    """
    for name, abstracts in halves().items():
        counts = Counter[str]()
        for abstract in abstracts:
            counts += tally(simplifier.simplify("\n".join(abstract["sentences"])), abstract["terms"])
        helped, on_target = counts["helped"] / counts["terms"], counts["on target"] / counts["edits"]
        has_target = name == "held-out"
        report.figure(
            f"Marked terms helped, {len(abstracts)} {name} abstracts" + (" (at least 45%)" if has_target else ""),
            f"{helped:.1%} of {counts['terms']}; {counts['replaced'] / counts['terms']:.1%} by a replacement",
            helped >= LEAST_HELPED if has_target else None,
        )
        report.figure(
            f"Replacements and explanations on target, {name}" + (" (at least 55%)" if has_target else ""),
            f"{on_target:.1%} of {counts['edits']}",
            on_target >= LEAST_ON_TARGET if has_target else None,
        )
