"""A Study's full analysis, which adds to its results all that takes too long for a page that refreshes itself."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NotRequired, TypedDict

import numpy as np
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from annotations.datasets.actions.scores import remove_score, upload_scores
from annotations.datasets.queries import note_names
from annotations.files.datasets import COPY_BASELINE
from annotations.files.text import InputFile
from annotations.models import Output, Selection, Study, System, UploadedScore
from annotations.models.tokens import digest
from annotations.predictions.queries import with_judges
from annotations.results.designs.analysis import (
    AnswerAnalysis,
    analyse_answers,
    dividing_groups,
    free_text_sections,
    grouped_records,
)
from annotations.results.designs.base import Records
from annotations.results.designs.records import Comment, Counted, read_counted
from annotations.results.facts import Facts, judgements_by_route, study_facts
from annotations.results.methods import methods_paragraph
from annotations.results.queries import DescribedResults, described, judged_results, result_parts
from annotations.results.readers import NOT_GIVEN, publishable_groups
from annotations.results.sheets import ResultParts
from annotations.studies.designs import design_of
from annotations.studies.evaluation import (
    Numbered,
    answer_code,
    as_votes,
    evaluate,
    standing_judgements,
    verdicts_and_sides,
)
from annotations.studies.remembered import copy_unless_same, judgement_columns, once_per_study, unless_same
from annotations.studies.reuse import with_earlier_studies
from annotations.studies.selection import study_sentences
from simplifier.errors import InputError
from simplifier.identifiers import find_identifiers
from simplifier.metrics.analysis import Details, Evidence, details
from simplifier.metrics.breakdowns import BY_LENGTH, column_groups, length_groups
from simplifier.metrics.correlation import Score, averaged_score, measured_scores
from simplifier.metrics.evaluation import Array, Votes, renumbered
from simplifier.metrics.measurements import ComparedScores, Measurements, compare_measurements
from simplifier.metrics.replacements import PairEdits, recorded_replacements, replacements_between


class AnalysisResults(DescribedResults, Details):
    """A Study's results and their details, its compared automatic scores, and its methods as facts and in words."""

    automatic: ComparedScores | None
    facts: Facts
    methods: str
    free_text: NotRequired[list[Comment]]
    """What workers wrote in answer to the study's own questions, if it has any."""


class UploadedScores(TypedDict):
    """The names of the scores that were uploaded for a study's systems."""

    scores: list[str]


@dataclass(frozen=True)
class Analysis:
    """A Study's analysis, with the evidence that an archive holds."""

    study: Study
    results: AnalysisResults
    evidence: Evidence
    parts: ResultParts
    """The results in the form that tables and charts are made from."""
    counted: Counted | None = None
    """The answers to the Study's own Questions, if it has any."""

    @property
    def records(self) -> Records | None:
        return grouped_records(self.counted) if self.counted else None

    @property
    def texts(self) -> list[tuple[str, str]]:
        """The original and the candidate of each Pair."""
        return list(_texts(self.study))


def analyse_study(
    study: Study, *, quoting: bool = True, replacement_ends: int | None = None
) -> Analysis | AnswerAnalysis:
    """Return a Study's analysis, from the judgements that count just now.

    Without `quoting`, nothing in it comes from the Dataset's texts or notes, or from what Workers wrote. With
    `replacement_ends`, only so many replacements at each end of their list are given, which saves time.
    """
    if not design_of(study).reports_gain:
        return analyse_answers(study, quoting=quoting)
    found = evaluate(study)
    excluded = _excluded_votes(study, found)
    scores, automatic = _automatic(study, found.systems)
    edits = unless_same(study, PairEdits, (), lambda: _replacements(study, found)) if quoting else PairEdits(())
    evidence = Evidence(
        found.evaluation,
        excluded,
        sentence_groups=unless_same(study, _sentence_groups, quoting, lambda: _sentence_groups(study, quoting)),
        worker_groups=_worker_groups(study, found, excluded=len(np.unique(excluded.worker))),
        replacements=edits,
        scores=scores | _uploaded(found),
    )
    headline = described(study, judged_results(study, found))
    figures = _details(study, evidence, replacement_ends, quoting=quoting)
    headline.update(with_judges(study, in_full=True))
    counted, comments = None, []
    if study.questions:
        counted = read_counted(study)
        comments = counted.comments() if quoting else []
        headline["questions"] = counted.figures(dividing_groups(counted))
    facts = study_facts(study, sentences=len(found.positions), sources=found.sources, routes=judgements_by_route(found))
    results: AnalysisResults = {
        **headline,
        **figures,
        "automatic": automatic,
        "facts": facts,
        "methods": methods_paragraph(study, facts, headline, figures),
    }
    parts = replace(result_parts(study, results), details=results, automatic=automatic)
    parts = replace(parts, replacement_count=len(edits.judged(found.evaluation)[0]))
    if study.questions:
        results["free_text"] = comments
        parts = replace(parts, sections=[*parts.sections, *free_text_sections(study, comments)])
    return Analysis(study, results, evidence, parts, counted)


def _details(study: Study, evidence: Evidence, ends: int | None, *, quoting: bool) -> Details:
    """Return the slower figures. Those for a page, which has only the ends of the replacements, are remembered."""
    if ends is None:
        return details(evidence)
    inputs = evidence.evaluation.inputs, evidence.excluded.packed(), evidence.worker_groups, evidence.scores
    return copy_unless_same(study, details, (inputs, quoting, ends), lambda: details(evidence, ends))


def _excluded_votes(study: Study, found: Numbered) -> Votes:
    """Return the votes of the excluded Workers, who are numbered after the counted ones."""
    workers = study.exclusions.filter(undone_at=None).values("worker")
    if not workers:
        return Votes.of()
    columns = "pk", "study_pair__pair", "worker", answer_code()
    found_in = (
        judgement_columns(each, standing_judgements(each).filter(worker__in=workers), *columns)
        for each in Study.objects.filter(pk__in=with_earlier_studies(study))
    )
    ids, identity, worker, code = map(np.concatenate, zip(*found_in, strict=True))
    identities = _pair_identities(study)
    # Of a Worker's answers to one Pair in several Studies, the latest is taken.
    rows = np.argsort(-ids)
    rows = rows[np.isin(identity[rows], identities)]
    rows = rows[np.unique(identity[rows] * (worker.max(initial=0) + 1) + worker[rows], return_index=True)[1]]
    by_identity = np.argsort(identities)
    pair, worker, code = (
        by_identity[np.searchsorted(identities, identity[rows], sorter=by_identity)],
        worker[rows],
        code[rows],
    )
    return as_votes(pair, renumbered(worker)[1] + len(found.worker_ids), *verdicts_and_sides(code))


@once_per_study
def _pair_identities(study: Study) -> Array:
    """Return the id of the Pair behind each StudyPair, in the order of their numbers."""
    return np.array(study.pairs.order_by("pk").values_list("pair", flat=True), dtype=int)


def _sentence_groups(study: Study, quoting: bool) -> dict[str, list[str]]:
    """Return every Sentence's group, by its length and, if `quoting`, by each column of notes."""
    texts, notes = zip(*study_sentences(study, "text", "notes"), strict=True)
    cells = {name: [each[name] for each in notes] for name in sorted(note_names(notes[0], with_keys=False)) if quoting}
    # No owner has cleared the notes, and their values become the names of groups in what is published.
    columns = {name: column_groups(values) for name, values in cells.items() if not _identifies(name, values)}
    if BY_LENGTH in columns:
        columns[f"{BY_LENGTH} (uploaded)"] = columns.pop(BY_LENGTH)
    return {BY_LENGTH: length_groups(texts), **columns}


def _identifies(name: str, values: Sequence[str | None]) -> bool:
    """Return whether a column of notes seems to identify patients, going by its first 200 different values."""
    return any(next(find_identifiers(f"{name}: {value}"), None) for value in list(dict.fromkeys(values))[:200])


def _worker_groups(study: Study, found: Numbered, excluded: int) -> dict[str, list[str]]:
    """Return the groups that may be published, of the counted Workers and then of the excluded ones."""
    groups = publishable_groups(study, found.worker_ids.tolist())
    return {by: each + [NOT_GIVEN] * excluded for by, each in groups.items()}


def _texts(study: Study) -> Iterator[tuple[str, str]]:
    return study.pairs.order_by("pk").values_list("original", "candidate").iterator()


def _replacements(study: Study, found: Numbered) -> PairEdits:
    """Return the edits in each Pair: those that the simplifier recorded, or else the differences between its texts."""
    recorded = {}
    if found.evaluation.baseline is None:  # Recorded edits are of the original, which head to head nobody sees.
        outputs = Output.objects.filter(system__in=found.systems, replacements__isnull=False).order_by("-system")
        names = {each.pk: each.name for each in found.systems}
        numbers = {position: number for number, position in enumerate(found.positions)}
        for system, position, edits in outputs.values_list("system", "sentence__position", "replacements"):
            if edits and position in numbers:
                recorded[found.evaluation.systems[names[system]][numbers[position]]] = recorded_replacements(edits)
    return PairEdits(recorded.get(pair) or replacements_between(*each) for pair, each in enumerate(_texts(study)))


def _automatic(study: Study, systems: Sequence[System]) -> tuple[dict[str, Score], ComparedScores | None]:
    """Return the automatic scores to correlate with the gain, and their comparison, once all are computed."""
    # Reading the stored text to see whether it has changed takes a tenth of the time that decoding it does.
    texts = _measurements(study, systems).values_list(Cast("measurements", TextField()), flat=True).iterator(1)
    stored = [digest(text or "") for text in texts], [(each.pk, each.name, each.kind) for each in systems]

    def compute() -> tuple[dict[str, Score], ComparedScores | None]:
        if not (measured := _measured(study, systems)):
            return {}, None
        references = [each.name for each in systems if each.kind == System.Kind.REFERENCE]
        own = {each.name: measured[each.name] for each in systems}
        return measured_scores(own, measured[COPY_BASELINE], references), compare_measurements(measured, study.language)

    return unless_same(study, _automatic, stored, compute)


def _measurements(study: Study, systems: Sequence[System]) -> QuerySet[Any]:
    """Return the rows whose field `measurements` has those of the Study's Systems and of the copy."""
    if study.is_selective:
        return Selection.objects.filter(study=study)
    return study.dataset.measured.filter(Q(system__in=systems) | Q(system=None))


def _measured(study: Study, systems: Sequence[System]) -> dict[str, Measurements]:
    """Return the measurements of the copy and then of each System, by name, or nothing until all are computed."""
    names = {None: COPY_BASELINE} | {each.pk: each.name for each in systems}
    rows = _measurements(study, systems)
    if study.is_selective:
        own = rows.values_list("measurements", flat=True).get()
        return {name: own[name] for name in names.values()} if own else {}
    stored = {}
    for system, measurements in rows.values_list("system", "measurements").iterator(1):
        for each in measurements.values():
            each["sentences"] = np.array(each["sentences"], dtype=float)  # A list takes four times the memory.
        stored[system] = measurements
    return {name: stored[pk] for pk, name in names.items()} if len(stored) == len(names) else {}


def _uploaded(found: Numbered) -> dict[str, Score]:
    """Return the uploaded scores, by name, to correlate with the gain."""
    uploaded: dict[str, dict[str, list[float | None]]] = defaultdict(dict)
    rows = UploadedScore.objects.filter(system__in=found.systems).order_by("pk")
    for name, system, values in rows.values_list("name", "system__name", "values"):
        uploaded[name][system] = [values[position] for position in found.positions]
    return {name: averaged_score(values) for name, values in uploaded.items()}


def uploaded_scores(study: Study) -> UploadedScores:
    names = UploadedScore.objects.filter(system__in=study.systems.all()).values_list("name", flat=True)
    return {"scores": sorted(set(names))}


def change_scores(study: Study, *, file: InputFile | None = None, remove: str = "") -> None:
    """Store a file of scores, which the analysis correlates with the gain, or remove the score of that name."""
    if not design_of(study).reports_gain:
        raise InputError("Scores are correlated with the gain, and this study has none.")
    if file and not remove:
        upload_scores(study, file)
    elif remove and not file:
        remove_score(study.dataset, remove)
    else:
        raise InputError("Give either a file of scores, or the name of one to remove.")
