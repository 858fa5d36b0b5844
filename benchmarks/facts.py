"""The check of facts: the errors that it finds in cases it was not fitted on, its speed and its memory."""

import csv
import json
import random
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks.fact_cases import PLAIN_NEGATION, Case, Span, read_cases, without_word
from benchmarks.report import Report, seconds_and_megabytes, seconds_for
from simplifier.facts import fact_changes
from simplifier.faithfulness.records import SHOWN_FIRST, Check
from simplifier.tokens import words
from tests.support import SHARED_DATA
from tests.support.installation import temporary_installation

if TYPE_CHECKING:
    from simplifier.faithfulness.checker import Checker

# For each unit, the share of false alarms at which errors are counted, and the least share that must be caught.
TARGETS = {"sentences": (0.1, 0.65), "documents": (0.2, 0.5)}
LONG_NOTE, LONG_NOTES, TIMED_PAIRS = 1000, 30, 80


def run(report: Report) -> None:
    from simplifier.faithfulness.checker import Checker

    notes = read_cases("unseen", "documents", "en")
    memory(report, notes)
    checker = Checker("en")
    speed(report, checker, read_cases("unseen", "sentences", "en")[:TIMED_PAIRS], notes)
    for each in (checker, Checker("es")):
        for unit in TARGETS:
            errors(report, each, unit, read_cases("unseen", unit, each.language))
    deleted_negations(report, checker, notes)
    omissions(report, checker)


def _share(found: Sequence[object]) -> str:
    return f"{sum(map(bool, found))} of {len(found)} ({np.mean(list(map(bool, found))):.0%})"


def errors(report: Report, checker: "Checker", unit: str, cases: Sequence[Case]) -> None:
    if not cases:
        return
    faithful = list(checker.check_all((case.original, case.faithful) for case in cases))
    faulty = list(checker.check_all((case.original, case.faulty) for case in cases))
    alarms, least = TARGETS[unit]
    limit = np.quantile([check["score"] for check in faithful], 1 - alarms, method="higher")
    caught = [bool(check["score"] > limit) for check in faulty]
    name = f"Errors caught in {unit}, {checker.language}, at {alarms:.0%} false alarms ({least:.0%})"
    report.figure(name, _share(caught), bool(np.mean(caught) >= least))
    for kind in sorted({case.kind for case in cases}):
        report.figure(
            f"  {kind}", _share([each for each, case in zip(caught, cases, strict=True) if case.kind == kind])
        )
    flagged = [_share([check["flags"] for check in checks]) for checks in (faulty, faithful)]
    report.figure("  flagged by default", "{} of the faulty, {} of the faithful".format(*flagged))
    quick = [
        _share([fact_changes(case.original, getattr(case, rewrite), case.language) for case in cases])
        for rewrite in ("faulty", "faithful")
    ]
    report.figure("  flagged by the quick check", "{} of the faulty, {} of the faithful".format(*quick))
    if unit == "documents":
        first = [_is_among_first(check, case.source, case.error) for check, case in zip(faulty, cases, strict=True)]
        report.figure("  faulty passage among the first three flags (75%)", _share(first), bool(np.mean(first) >= 0.75))


def _is_among_first(check: Check, source: Span | None, error: Span) -> bool:
    """Return whether the passage of one of the first flags has the error, or the words that the error drops."""
    passages = [check["passages"][flag["passage"]] for flag in check["flags"][:SHOWN_FIRST]]
    return any(
        any(start <= error[1] and error[0] < end for start, end in passage["rewrite"])
        or (source is not None and any(start < source[1] and source[0] < end for start, end in passage["original"]))
        for passage in passages
    )


def _long_note(notes: Sequence[Case], length: int, rng: random.Random) -> tuple[str, str]:
    """Return an original of at least `length` words, made of several notes, and its faithful rewrite."""
    original = rewrite = ""
    for note in rng.sample(list(notes), len(notes)):
        if len(original.split()) < length:
            original, rewrite = f"{original}{note.original}\n\n", f"{rewrite}{note.faithful}\n\n"
    return original, rewrite


def deleted_negations(report: Report, checker: "Checker", notes: Sequence[Case]) -> None:
    rng = random.Random(0)
    for name in ("a copy of the note", "a free rewrite"):
        found = []
        for _ in range(LONG_NOTES):
            original, rewrite = _long_note(notes, LONG_NOTE, rng)
            text = rewrite if name == "a free rewrite" else original
            start, end = rng.choice(list(PLAIN_NEGATION.finditer(text))).span()
            found.append(
                _is_among_first(checker.check(original, without_word(text, (start, end))), None, (start, start))
            )
        label = f"Negation deleted from {name} of 1,000 words, among the first three flags (95%)"
        report.figure(label, _share(found), bool(np.mean(found) >= 0.95))


def omissions(report: Report, checker: "Checker") -> None:
    """Report how well the scores find the sentences of abstracts in which people marked an omission."""
    lines = (SHARED_DATA / "information-loss" / "infolossqa-odd.jsonl").read_text("utf-8").splitlines()
    documents = list(map(json.loads, lines))
    marked, ours, overlap = [], [], []
    for document, check in zip(
        documents, checker.check_all((d["original"], d["rewrite"]) for d in documents), strict=True
    ):
        losses = [
            span for loss in document["losses"] if loss["category"] == "omission" for span in loss["input_idx"] or ()
        ]
        kept = set(words(document["rewrite"].lower()))
        for passage in check["passages"]:
            for start, end in passage["original"]:
                own = words(document["original"][start:end].lower())
                marked.append(any(start < last and first < end for first, last in losses))
                ours.append(passage["score"])
                overlap.append(sum(word not in kept for word in own) / max(len(own), 1))
    report.figure("Sentences in which people marked an omission", _share(marked))
    for name, measure in (("area under the ROC curve", roc_auc_score), ("average precision", average_precision_score)):
        figures = [measure(marked, scores) for scores in (ours, overlap)]
        report.figure(f"  {name}", "{:.3f}, and {:.3f} by word overlap".format(*figures), figures[0] > figures[1])


def speed(report: Report, checker: "Checker", sentences: Sequence[Case], notes: Sequence[Case]) -> None:
    import torch
    from transformers import pipeline

    from simplifier.differences import differences

    pairs = [(case.original, case.faithful) for case in sentences]
    both_ways = [{"text": one, "text_pair": other} for pair in pairs for one, other in (pair, pair[::-1])]
    plain = pipeline("text-classification", model=checker.model, dtype=torch.float32)
    plain(both_ways[:2])
    checker.check(notes[0].original, notes[0].faulty)
    ours = seconds_for(lambda: list(checker.check_all(pairs)))
    peers: dict[str, Callable[[], object]] = {
        "a plain pipeline": lambda: plain(both_ways),
        "a pipeline in batches of 16": lambda: plain(both_ways, batch_size=16),
    }
    for name, peer in peers.items():
        theirs = seconds_for(peer)
        value = f"{ours:.1f} s and {theirs:.1f} s, {theirs / ours:.1f} times as fast"
        report.figure(f"{len(pairs)} pairs, beside {name} (2 times)", value, theirs >= 2 * ours)
    each_word = []
    for length in (400, 4000):
        original, rewrite = _long_note(notes, length, random.Random(length))
        seconds = seconds_for(lambda: checker.check(original, rewrite))  # noqa: B023 - It is called at once.
        each_word.append(seconds / len(original.split()))
        report.figure(f"A note of {len(original.split()):,} words", f"{seconds:.1f} s")
    ratio = each_word[1] / each_word[0]
    report.figure("  time for a word in the long one, against the short one (1.25)", f"{ratio:.2f}", ratio < 1.25)
    original, looping = _long_note(notes, LONG_NOTE, random.Random(0))[0], "You have no pain in the chest. " * 143
    report.figure(
        "The check of a looping output of 1,000 words", f"{seconds_for(lambda: checker.check(original, looping)):.1f} s"
    )
    seconds = seconds_for(lambda: differences(original, looping))
    report.figure("  its word diff (0.2 s)", f"{seconds:.3f} s", seconds < 0.2)


def memory(report: Report, notes: Sequence[Case]) -> None:
    with temporary_installation() as laymaker:
        laymaker.env.pop("LAYMAKER_QUICK_CHECK", None)
        with (laymaker.folder / "notes.csv").open("w", newline="", encoding="utf-8") as file:
            rows = [(note.original, note.faithful) for note in notes] + [_long_note(notes, 2000, random.Random(0))]
            csv.writer(file).writerows([("original", "output"), *rows])
        seconds, peak = seconds_and_megabytes(laymaker, "check", "notes.csv")
    report.figure(f"`laymaker check` on {len(rows)} notes (2,500 MB)", f"{peak:.0f} MB, {seconds:.0f} s", peak < 2500)
