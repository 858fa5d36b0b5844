"""A Study's Predictions as a file of their own, in which every row says that a model gave it."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from statistics import fmean
from typing import Literal, TypedDict

from django.core.serializers.json import DjangoJSONEncoder
from django.http import Http404, StreamingHttpResponse
from django_scopes import scope

from annotations.core.transfers import attachment
from annotations.files.exports import csv_lines, json_lines
from annotations.models import Predictor, Study
from annotations.predictions import gain_tables
from annotations.predictions.operations import EXPORT_FORMATS
from annotations.predictions.population import layout_of, predictables, predicted_questions
from annotations.predictions.queries import JudgeReport

_ARCHIVE_EXPLAINED = (
    "model-judges.json    Each model judge's assisted estimates and trust, as the app computed them\n"
    "model-predictions.csv  Models' answers, which people's figures never count. Texts outside the study come last\n"
)
_EXPORTED = ("question", "pair", "side", "verdict", "value", "problem")


class ExportedPrediction(TypedDict):
    """What one model judge says of one output."""

    predicted_by: str
    is_model: Literal[True]
    system: str
    against: str
    """In a ranking, the other system. Its text stands where the original does in other studies."""
    sentence: str | int
    question: str
    prediction: float | None
    """The mean of its answers: a rating, a score, or 1 for the candidate and -1 for the other text."""
    verdict_with_original_at_a: str
    verdict_with_original_at_b: str
    missing_because: str
    simulated: bool


_COLUMNS = list(ExportedPrediction.__annotations__)


def _exported(
    study: Study, predictors: Sequence[Predictor], names: Mapping[int, str | int]
) -> Iterator[ExportedPrediction]:
    """Return a row for each Predictor, Question and Output. `names` has what to call the Sentence at each position.

    The rows can be read after the caller's scope has ended.
    """
    layout = layout_of(study)
    questions = predicted_questions(study)

    def rows_of(predictor: Predictor) -> Iterator[ExportedPrediction]:
        given = defaultdict(list)
        with scope(project=study.project_id):
            for row in predictor.predictions.values_list(*_EXPORTED, named=True):
                given[row.question, row.pair].append(row)
        for question in questions:
            for place, system, rival, pair in predictables(layout):
                if own := given.get((question, pair)):
                    values = [each.value for each in own if each.value is not None]
                    verdicts = {each.side: each.verdict for each in own}
                    yield ExportedPrediction(
                        predicted_by=predictor.name,
                        is_model=True,
                        system=system,
                        against=rival,
                        sentence=names[layout["positions"][place]],
                        question=question,
                        prediction=fmean(values) if values else None,
                        verdict_with_original_at_a=verdicts.get("a", ""),
                        verdict_with_original_at_b=verdicts.get("b", ""),
                        missing_because=" ".join(sorted({each.problem for each in own} - {""})),
                        simulated=predictor.source == Predictor.Source.SIMULATED,
                    )

    return chain.from_iterable(map(rows_of, predictors))


def export_predictions(predictor: Predictor, format: str) -> Iterator[bytes]:
    """Return a Predictor's Predictions in the format csv or jsonl."""
    labels = dict(predictor.study.dataset.sentences.values_list("position", "label"))
    rows = _exported(predictor.study, [predictor], labels)
    return json_lines(rows) if format == "jsonl" else csv_lines(_COLUMNS, rows)


def archived_predictions(
    study: Study, reports: Sequence[JudgeReport], archived: Sequence[str]
) -> tuple[dict[str, bytes], str]:
    """Return the files that a Study's archive gains by its model judges, and the lines of its README about them.

    An archive has no IDs. `archived` has those of the Sentences that it numbers from 1, and the others follow them.
    """
    labels = dict(study.dataset.sentences.order_by("position").values_list("position", "label"))
    numbers = {label: number for number, label in enumerate(dict.fromkeys([*archived, *labels.values()]), 1)}
    predictors = list(study.predictors.filter(pk__in=[each["id"] for each in reports]))
    by_position = {position: numbers[label] for position, label in labels.items()}
    rows, tables = _exported(study, predictors, by_position), gain_tables.gain_tables(study, reports, by_position)
    files = {
        "model-judges.json": json.dumps(reports, cls=DjangoJSONEncoder).encode(),
        "model-predictions.csv": b"".join(csv_lines(_COLUMNS, rows)),
    }
    return files | tables, _ARCHIVE_EXPLAINED + (gain_tables.EXPLAINED if tables else "")


def export_response(predictor: Predictor, format: str) -> StreamingHttpResponse:
    if format not in EXPORT_FORMATS:
        raise Http404
    name = f"study-{predictor.study_id}-model-predictions-{predictor.pk}.{format}"
    return attachment(name, export_predictions(predictor, format))
