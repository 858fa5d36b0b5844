"""Computing and storing automatic scores and flags, once for each System since its Outputs never change."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, cast

from django.db import transaction
from django.db.models import QuerySet

from annotations.core.bulk import insert
from annotations.datasets.fact_checks import count_outputs
from annotations.datasets.queries import selected_positions, sentences_at
from annotations.files.column_names import ID_HEADER
from annotations.files.datasets import COPY_BASELINE
from annotations.files.text import InputFile
from annotations.jobs.actions import enqueue
from annotations.models import Dataset, Job, Lane, Measured, Output, Selection, Study, System, UploadedScore
from annotations.models.datasets import StoredScores
from simplifier.errors import InputError
from simplifier.facts import fact_changes
from simplifier.languages import METRIC_TOOLS, Tool, base_language, knows, limits

if TYPE_CHECKING:
    from annotations.datasets.score_files import OutputScores
    from simplifier.metrics.measurements import Measurements

FLAGS_PER_WRITE = 200


def request_scores(dataset: Dataset) -> Job:
    """Start a Job that computes the scores that the Dataset lacks."""
    return enqueue(Job(project_id=dataset.project_id, kind=Job.Kind.SCORE, lane=Lane.COMPUTE, dataset=dataset, total=1))


def forget_scores(dataset: Dataset) -> None:
    """Have all of a Dataset's scores computed again, as they must be when its references change."""
    _delete_scores(dataset)
    request_scores(dataset)


@transaction.atomic
def _delete_scores(dataset: Dataset) -> None:
    dataset.measured.all().delete()
    dataset.systems.update(scores=None)
    dataset.copy_scores = None
    dataset.save(update_fields=["copy_scores"])


def score_dataset(dataset: Dataset) -> None:
    """Compute the scores that the Dataset's Systems, and the Selections of its opened Studies, don't have yet."""
    unscored: list[System | None] = list(dataset.systems.filter(ready=True, measured=None))
    if not dataset.measured.filter(system=None).exists():
        unscored.append(None)
    for system, scores, measured in _scored(dataset, None, unscored):
        if system and dataset.copy_scores and dataset.copy_scores.get("signatures") != scores["signatures"]:
            # An earlier version measured the others, and scores that stand side by side must come from one method.
            _delete_scores(dataset)
            score_dataset(dataset)
            return
        _store(dataset, system, scores, measured)
    _score_selections(dataset)
    _recount_flags(dataset)


def _opened_selections(dataset: Dataset) -> QuerySet[Selection]:
    return Selection.objects.filter(study__dataset=dataset).exclude(study__state=Study.State.DRAFT)


def _score_selections(dataset: Dataset) -> None:
    for selection in _opened_selections(dataset).filter(scores__isnull=True):
        selection.scores, selection.measurements = {}, {}
        for system, scores, measured in _scored(dataset, selection.positions, [*selection.study.systems.all(), None]):
            name = system.name if system else COPY_BASELINE
            selection.scores[name], selection.measurements[name] = scores, measured
        selection.save(update_fields=["scores", "measurements"])


def _recount_flags(dataset: Dataset) -> None:
    """Bring `flagged` in the stored scores up to date with the full check, which ends long after they are computed."""
    if not Output.objects.filter(system__dataset=dataset, fact_check__isnull=False).exists():
        return
    for system in dataset.systems.filter(ready=True):
        flagged = count_outputs(system).flagged
        if system.scores and system.scores.get("flagged") != flagged:
            scored = dataset.systems.filter(pk=system.pk, scores__isnull=False)
            scored.update(scores=system.scores | {"flagged": flagged})
    for selection in _opened_selections(dataset).filter(scores__isnull=False).defer("measurements"):
        stored = selection.scores or {}
        recounted = {
            system.name: stored[system.name] | {"flagged": count_outputs(system, selection.positions).flagged}
            for system in selection.study.systems.filter(name__in=stored)
        }
        if stored | recounted != stored:
            selection.scores = stored | recounted
            selection.save(update_fields=["scores"])


def _scored(
    dataset: Dataset, positions: Sequence[int] | None, systems: Sequence[System | None]
) -> Iterator[tuple[System | None, StoredScores, "Measurements"]]:
    """Yield each System with its summary and measurements, on the Sentences at `positions` or else on all.

    In `systems`, None stands for the copy baseline, which leaves every original unchanged.
    """
    if not systems:
        return
    from simplifier.metrics.automatic import Scorer  # The web process never needs sacreBLEU.

    ids, originals, documents = zip(*sentences_at(dataset, positions, "pk", "text", "document"), strict=True)

    def texts_of(system: System) -> list[str | None]:
        outputs = dict(system.outputs.values_list("sentence", "text"))
        return [outputs.get(pk) for pk in ids]

    columns = [texts_of(system) for system in dataset.systems.filter(kind=System.Kind.REFERENCE, ready=True)]
    references = [[text for column in columns if (text := column[i])] for i in range(len(originals))]
    scorer = Scorer(originals, references, dataset.language, documents)
    for system in systems:
        texts = texts_of(system) if system else originals
        measured = scorer.measure(texts)
        scores = cast(StoredScores, scorer.summary(texts, measured))
        if not knows(Tool.FACTS, dataset.language):
            scores["flagged"] = None
            scores["language_limits"] = limits(dataset.language, [*METRIC_TOOLS, Tool.FACTS])
        elif system:
            by_id = dict(zip(ids, originals, strict=True))
            scores["flagged"] = _flag_outputs(system, by_id, base_language(dataset.language))
        else:
            scores["flagged"] = 0
        yield system, scores, measured


@transaction.atomic
def _store(dataset: Dataset, system: System | None, scores: StoredScores, measured: "Measurements") -> None:
    if system:
        system.scores = scores
        system.save(update_fields=["scores"])
    else:
        dataset.copy_scores = scores
        dataset.save(update_fields=["copy_scores"])
    insert(Measured, [Measured(project_id=dataset.project_id, dataset=dataset, system=system, measurements=measured)])


def _flag_outputs(system: System, originals: dict[int, str], language: str) -> int:
    """Store the facts that the System's Outputs seem to change, and return how many Outputs change any.

    `originals` has the text of each Sentence to check, by its primary key.
    """
    flagged = [
        Output(pk=pk, flags=flags)
        for pk, sentence_id, text in system.outputs.values_list("pk", "sentence", "text")
        if sentence_id in originals and (flags := fact_changes(originals[sentence_id], text, language))
    ]
    for start in range(0, len(flagged), FLAGS_PER_WRITE):
        Output.objects.bulk_update(flagged[start : start + FLAGS_PER_WRITE], ["flags"])
    return len(flagged)


def scores_in_file(dataset: Dataset, file: InputFile, controls: Sequence[str] = ()) -> dict[str, "OutputScores"]:
    """Return a file's scores of the Outputs, by name. `controls` are names that it may use beside the Systems'."""
    from annotations.datasets.score_files import read_scores  # It loads numpy, and every command imports this module.

    systems = [*controls, *dataset.systems.filter(ready=True).values_list("name", flat=True)]
    labels = list(dataset.sentences.order_by("position").values_list("label", flat=True))
    notes = dataset.sentences.order_by("position").values_list("notes", flat=True)
    other_ids = {name: [each[name] or "" for each in notes] for name in notes[0] if ID_HEADER.fullmatch(name)}
    return read_scores(file, systems, labels, other_ids)


def upload_scores(study: Study, file: InputFile) -> None:
    """Store a file's scores with the Study's Dataset.

    A score that a System has under the same name is replaced, except on Sentences that neither the Study nor the file
    has: uploading a pilot's scores must not erase those of the rest.
    """
    dataset, positions = study.dataset, selected_positions(study)
    systems = {each.name: each for each in dataset.systems.filter(ready=True)}
    rows = [
        UploadedScore(project_id=dataset.project_id, system=systems[system], name=score, values=values)
        for score, by_system in scores_in_file(dataset, file).items()
        for system, values in by_system.items()
        if any(each is not None for each in values)
    ]
    if positions is not None:
        outside = set(range(dataset.size)).difference(positions)
        for row in rows:
            _keep_earlier_values(row, outside)
    UploadedScore.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["system", "name"], update_fields=["values"]
    )


def _keep_earlier_values(row: UploadedScore, positions: set[int]) -> None:
    """Fill the row's blanks at `positions` from the stored score that it is about to replace."""
    for earlier in row.system.uploaded_scores.filter(name=row.name):
        for position in positions:
            if row.values[position] is None:
                row.values[position] = earlier.values[position]


def remove_score(dataset: Dataset, name: str) -> None:
    """Delete the uploaded score of this name from all of the Dataset's Systems."""
    # PostgreSQL raises an error if it is asked for a text with a NUL in it.
    if "\0" in name or not UploadedScore.objects.filter(system__dataset=dataset, name=name).delete()[0]:
        raise InputError(f"The dataset has no uploaded score named {name}.")
