"""A Study's full analysis: the results, with all that takes too long for a page that refreshes itself."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from annotations.files.datasets import COPY_BASELINE
from annotations.models import Judgement, Output, Selection, Study, System, UploadedScore
from annotations.results.methods import methods_paragraph, study_facts
from annotations.results.queries import (
    GROUPINGS,
    NOT_GIVEN,
    OTHER,
    SMALLEST_GROUP,
    described,
    results_of,
    worker_groups,
)
from annotations.studies.evaluation import Numbered, answer_columns, as_votes, evaluate
from annotations.studies.reuse import with_earlier_studies
from annotations.studies.selection import study_sentences
from simplifier.identifiers import find_identifiers
from simplifier.metrics.analysis import Evidence, details
from simplifier.metrics.breakdowns import BY_LENGTH, column_groups, length_groups
from simplifier.metrics.correlation import Score, averaged_score, measured_scores
from simplifier.metrics.evaluation import Votes
from simplifier.metrics.measurements import Measurements, compare_measurements
from simplifier.metrics.replacements import Replacement, recorded_replacements, replacements_between


@dataclass(frozen=True)
class Analysis:
    results: dict[str, Any]
    evidence: Evidence
    texts: list[tuple[str, str]]
    """Of each Pair."""


def analyse_study(study: Study, *, quoting: bool = True, replacement_ends: int | None = None) -> Analysis:
    """Without `quoting`, nothing in it comes from the Dataset's texts or notes."""
    found = evaluate(study)
    excluded = _excluded_votes(study, found)
    measured = _measured(study, found.systems)
    texts = list(study.pairs.order_by("pk").values_list("original", "candidate")) if quoting else []
    evidence = Evidence(
        found.evaluation,
        excluded,
        sentence_groups=_sentence_groups(study, quoting),
        worker_groups=_worker_groups(found, excluded=len(np.unique(excluded.worker))),
        replacements=_replacements(study, found, texts) if quoting else (),
        scores=_scores(found, measured),
    )
    results = described(study, results_of(study, found)) | details(evidence, replacement_ends)
    results |= {"automatic": compare_measurements(measured) if measured else None, "facts": study_facts(study, found)}
    return Analysis(results | {"methods": methods_paragraph(results["facts"], results)}, evidence, texts)


def _excluded_votes(study: Study, found: Numbered) -> Votes:
    """Their Workers are numbered after the counted ones."""
    workers = study.exclusions.filter(undone_at=None).values("worker")
    if not workers:
        return Votes.of()
    answers = Judgement.objects.filter(
        study_pair__study__in=with_earlier_studies(study), worker__in=workers, superseded=False
    )
    rows = answers.order_by("pk").values_list("study_pair__pair", "worker", *answer_columns())
    numbers = {pk: n for n, pk in enumerate(study.pairs.order_by("pk").values_list("pair", flat=True))}
    latest = {(numbers[pair], worker): answer for pair, worker, *answer in rows if pair in numbers}
    pair, worker, verdict, side = (
        np.array([(*key, *answer) for key, answer in latest.items()], dtype=int).reshape(-1, 4).T
    )
    _, worker = np.unique(worker, return_inverse=True)
    return as_votes(pair, worker + len(found.worker_ids), verdict, side)


def _sentence_groups(study: Study, quoting: bool) -> dict[str, list[str]]:
    texts, notes = zip(*study_sentences(study, "text", "notes"), strict=True)
    cells = {name: [each[name] for each in notes] for name in sorted(notes[0]) if quoting}
    # No owner has cleared the notes, and their values become the names of groups in what is published.
    columns = {name: column_groups(values) for name, values in cells.items() if not _identifies(name, values)}
    if BY_LENGTH in columns:
        columns[f"{BY_LENGTH} (uploaded)"] = columns.pop(BY_LENGTH)
    return {BY_LENGTH: length_groups(texts), **columns}


def _identifies(name: str, values: Sequence[str | None]) -> bool:
    return any(next(find_identifiers(f"{name}: {value}"), None) for value in list(dict.fromkeys(values))[:200])


def _worker_groups(found: Numbered, excluded: int) -> dict[str, list[str]]:
    """Without a background that so few gave that it would point to a person."""
    groupings = {by: worker_groups(found, by) + [NOT_GIVEN] * excluded for by in GROUPINGS}
    return {
        GROUPINGS[by]: groups
        for by, groups in groupings.items()
        if by == "route"
        or all(size >= SMALLEST_GROUP for name, size in Counter(groups).items() if name not in (NOT_GIVEN, OTHER))
    }


def _replacements(study: Study, found: Numbered, texts: Sequence[tuple[str, str]]) -> list[list[Replacement]]:
    """Those that the simplifier recorded where there are any, and otherwise the difference between the texts."""
    recorded = {}
    if found.evaluation.baseline is None:  # They are edits of the original, which head to head nobody sees.
        outputs = Output.objects.filter(system__in=found.systems, replacements__isnull=False).order_by("-system")
        names = {each.pk: each.name for each in found.systems}
        numbers = {position: number for number, position in enumerate(found.positions)}
        for system, position, edits in outputs.values_list("system", "sentence__position", "replacements"):
            if edits and position in numbers:
                recorded[found.evaluation.systems[names[system]][numbers[position]]] = recorded_replacements(edits)
    return [recorded.get(pair) or each for pair, each in enumerate(_differences(tuple(texts)))]


@lru_cache(maxsize=1)  # A researcher goes from one of a Study's pages and files to the next, and its texts stay.
def _differences(texts: tuple[tuple[str, str], ...]) -> list[list[Replacement]]:
    return [replacements_between(*each) for each in texts]


def forget_texts() -> None:
    _differences.cache_clear()


def _measured(study: Study, systems: Sequence[System]) -> dict[str, Measurements]:
    """With the copy first. Empty until all are computed."""
    names = {None: COPY_BASELINE} | {each.pk: each.name for each in systems}
    if study.is_selective:
        own = Selection.objects.values_list("measurements", flat=True).get(study=study)
        return {name: own[name] for name in names.values()} if own else {}
    rows = study.dataset.measured.filter(system__in=systems) | study.dataset.measured.filter(system=None)
    stored: dict[int | None, Measurements] = dict(rows.values_list("system", "measurements"))
    return {name: stored[pk] for pk, name in names.items()} if len(stored) == len(names) else {}


def _scores(found: Numbered, measured: dict[str, Measurements]) -> dict[str, Score]:
    systems, scores = found.systems, {}
    if measured:
        references = [each.name for each in systems if each.kind == System.Kind.REFERENCE]
        scores = measured_scores(
            {each.name: measured[each.name] for each in systems}, measured[COPY_BASELINE], references
        )
    uploaded: dict[str, dict[str, list[float | None]]] = defaultdict(dict)
    for name, system, values in (
        UploadedScore.objects.filter(system__in=systems).order_by("pk").values_list("name", "system__name", "values")
    ):
        uploaded[name][system] = [values[position] for position in found.positions]
    return scores | {name: averaged_score(values) for name, values in uploaded.items()}


def uploaded_score_names(study: Study) -> list[str]:
    return sorted(set(UploadedScore.objects.filter(system__in=study.systems.all()).values_list("name", flat=True)))
