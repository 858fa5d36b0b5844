"""Telling a model's rows from people's in a file of answers, so that they are never counted as people's."""

import re
from collections.abc import Collection, Mapping
from functools import cache

from annotations.files.column_names import folded
from annotations.files.grid import NO_VALUE, Table, plain_name, shortened
from annotations.files.text import InputFile
from simplifier.cells import as_truth
from simplifier.errors import InputError
from simplifier.metrics.display import listed

MODEL, PEOPLE = "model", "people"
MAX_NAME_CHARACTERS = 200
UNNAMED_MODEL = "unnamed model"
LEFT_OUT = "they are left out. `--predictions` sets a model beside people, and `--people` overrules a worker’s name"
NOT_PEOPLES = "these figures say nothing about people"
_JUDGES = ("judge", "rater", "annotator", "worker", "evaluator")
_MACHINE = re.compile(
    rf"(?:large|language)*(?:model|llm|ai|machine|automatic|automated|synthetic|bot)(?:asa?)?(?:{'|'.join(_JUDGES)})?"
)
_PEOPLE = ("", "human", "person", "people", "none", "na", "n/a", "nan", "null", "-")
_YES_OR_NO = {"ismodel": True, "isllm": True, "isai": True, "ishuman": False, "isperson": False}
"""By a column's folded name, the answer that says that a model gave the row."""
_KINDS = tuple(f"{judge}{word}" for judge in _JUDGES for word in ("type", "kind"))
"""The columns that say what kind of judge gave a row."""
_NAMING = ("predictedby", *(f"{judge}model" for judge in _JUDGES))
"""The columns that name the model that gave a row, and are blank for a person."""
# A bare Claude or Gemma can be a person, so these names count only with a version.
_MODEL_NAME = re.compile(
    r"(?:[\w.-]+/)?(?:(?:chatgpt|gpt|llm|deepseek|qwen|mixtral|smollm)(?![a-z]).*"
    r"|(?:meta-)?(?:llama|mistral|gemini|gemma|phi|claude)"
    r"(?:[-:]?[0-9](?:\.[0-9])?[-:].+|-[0-9](?:\.[0-9])?|[0-9]\.[0-9]|-(?:opus|sonnet|haiku|large|small|[0-9]+b).*))"
)


def marking_columns(header: list[str]) -> dict[str, int]:
    """Return the number of each column that can mark a row as a model's, by its folded name."""
    names = (*_YES_OR_NO, *_KINDS, *_NAMING)
    return {folded(name): number for number, name in enumerate(header) if folded(name) in names}


def _model_named(worker: str, marks: Mapping[str, str], given_by: str) -> str:
    """Return the name of the model that gave a row, or "" if a person did. `marks` has its `marking_columns`' cells."""
    for column in _NAMING:
        if marks.get(column, "").casefold() not in _PEOPLE:
            return plain_name(marks[column])[:MAX_NAME_CHARACTERS]
    is_marked = any(as_truth(marks.get(column, "")) == answer for column, answer in _YES_OR_NO.items())
    kinds = [marks.get(column, "").casefold() for column in _KINDS]
    is_of_kind = any(_MACHINE.fullmatch(folded(each)) or _MODEL_NAME.fullmatch(each) for each in kinds)
    looks_so = given_by != PEOPLE and _MODEL_NAME.fullmatch(worker.casefold())
    if is_marked or is_of_kind or given_by == MODEL or looks_so:
        return plain_name(worker)[:MAX_NAME_CHARACTERS] or UNNAMED_MODEL
    return ""


def models_of_rows(table: Table, worker_columns: Collection[int], given_by: str = "") -> list[str]:
    """Return for each of a table's rows the name of the model that gave it, or "" if a person did.

    `given_by` is what the researcher says of the whole file: it overrules a worker's name that only looks like a
    model's, and never a column that says so.
    """
    marking = marking_columns(table.header)
    for column in (number for name, number in marking.items() if name in _YES_OR_NO):
        _require_yes_or_no(table, column)

    @cache
    def model_of(worker: str, *marks: str) -> str:
        return _model_named(worker, dict(zip(marking, marks, strict=True)), given_by)

    return [
        model_of(" ".join(cells[each] for each in worker_columns), *(cells[each] for each in marking.values()))
        for _, cells in table.rows
    ]


def _require_yes_or_no(table: Table, column: int) -> None:
    """Refuse a mark that can't be read, since its row would otherwise count as a person's."""
    for row in table.rows:
        if (cell := row.cells[column]) not in NO_VALUE and as_truth(cell) is None:
            raise InputError(f"{table.place(row, column)}: {shortened(cell)} is neither true nor false.")


def remark_on_models(file: InputFile, models: Collection[str], fate: str) -> None:
    """Tell the user whose answers in a file are taken for a model's, and what is done with them."""
    names = listed([shortened(name) for name in list(models)[:5]])
    file.reading.remarks["models"] = f"{file.name}: the answers of {names} are a model’s, so {fate}."


def only_a_models(filename: str) -> InputError:
    """Return the refusal to make a Study from a file in which no person answered."""
    return InputError(
        f"{filename} has only a model’s answers, and a new study needs people’s. Import votes into a study of the "
        "same texts, or give it ratings as scores, on its tab Model judges or with `laymaker model-judge scores`."
    )
