"""Reading a table of comparisons, ratings or comprehension answers for an import, and showing how it is read."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypedDict

from annotations.crowds.imports.columns import mapping_preview, read_judgement_table
from annotations.crowds.imports.files import MAX_NAME_CHARACTERS, has_gain_columns, refuse_simulated
from annotations.crowds.operations import GAIN, KIND
from annotations.files.answers import ROWS_TO_GUESS_FROM, answer_rows, answers_of, read_answer_table, split_by_model
from annotations.files.grid import Columns, Table, shortened
from annotations.files.model_marks import only_a_models, remark_on_models
from annotations.files.text import MAX_TEXT_CHARACTERS, InputFile, check_text
from simplifier.errors import InputError
from simplifier.metrics.designs.answers import ComparisonAnswer, ComprehensionAnswer, ItemAnswer, RatingAnswer
from simplifier.metrics.designs.roles import ColumnMapping
from simplifier.metrics.designs.tables import AnswerTable, guessed_columns, roles_of

RECORDS: dict[str, type[ItemAnswer]] = {
    "comparisons": ComparisonAnswer,
    "ratings": RatingAnswer,
    "comprehension": ComprehensionAnswer,
}
"""The record of each kind of table, by the name that `laymaker analyse` has for it."""
_ROLE_LABELS = {
    "item": "Item: the ID of the original text",
    "worker": "Worker’s ID",
    "document": "Document that the item is from",
    "group": "Reader’s group",
    "original": "Original text",
    "system": "System’s name",
    "systems": "Answers about the system that heads the column",
    "system_a": "System at A",
    "system_b": "System at B",
    "winner": "Winner",
    "question": "Question",
    "wording": "Question’s full wording",
    "rating": "Rating",
    "scale_ends": "Ends of the scale, such as “1 to 5”",
    "correct": "Whether the answer was correct",
    "answer": "Answer, to compare with the key",
    "key": "Key: the right answer",
    "unanswerable": "Whether they chose “The text doesn’t say”",
    "seconds": "Seconds of reading",
    "text": "System’s text",
    "text_a": "Text at A",
    "text_b": "Text at B",
}
_NAME_ROLES = ("worker", "system", "system_a", "system_b")


@dataclass(frozen=True)
class AnswerFile:
    """The answers in a file, which are all of one of the RECORDS."""

    name: str
    answers: list[Any]
    unanswered: int
    """How many cells for an answer were empty."""
    of_models: dict[str, list[Any]] = field(default_factory=dict)
    """The answers that models gave, by the name of each. They are not among `answers`."""


class AnswerCounts(TypedDict):
    """What a table of answers holds. `workers` is 0 if it names none."""

    answers: int
    unanswered: int
    items: int
    workers: int
    systems: list[str]


class AnswersPreview(TypedDict):
    """How a table of comparisons, ratings or comprehension answers would be read."""

    kind: str
    rows: int
    header: list[str]
    columns: dict[str, list[str]]
    """The columns of each role that has any."""
    first_row: dict[str, str]
    """The start of each column's first cell, by its header."""
    counts: AnswerCounts | None
    problem: str
    """Why the table can't be imported with these columns, in which case there are no counts."""


def role_labels(kind: str) -> dict[str, str]:
    """Return what a page calls each role that a column can have in this kind of table."""
    return {role: _ROLE_LABELS[role] for role in roles_of(RECORDS[kind]).names}


def read_answer_file(file: InputFile, kind: str, columns: ColumnMapping, given_by: str = "") -> AnswerFile:
    """Return a file's answers as `laymaker analyse` reads them, and refuse those that can't be stored.

    `given_by` is what the researcher says of who gave the answers, if anything.
    """
    tables = split_by_model(read_answer_table(file, columns), RECORDS[kind], columns, given_by)
    if "" not in tables:
        raise only_a_models(file.name)
    found = _storable(file, tables.pop(""), kind, columns)
    if tables:
        fate = "left out" if RECORDS[kind] is ComprehensionAnswer else "stored as predictions"
        remark_on_models(file, tables, f"they are {fate}")
    quiet = replace(file, reading=replace(file.reading, remarks={}))
    of_models = {name: _storable(quiet, table, kind, found.columns).answers for name, table in tables.items()}
    return AnswerFile(file.name, found.answers, found.unanswered, of_models)


def _storable(file: InputFile, table: Table, kind: str, columns: ColumnMapping) -> AnswerTable[Any]:
    found, cells = answers_of(file, table, RECORDS[kind], columns), Columns(table)
    limits = {
        table.header.index(name): MAX_NAME_CHARACTERS // len(names) if role in _NAME_ROLES else MAX_TEXT_CHARACTERS
        for role, names in found.columns.items()
        for name in names
    }
    for row in table.rows:
        refuse_simulated(table, row, cells.cell(row, "SIMULATED"))
        for column, limit in limits.items():
            if len(row.cells[column]) > limit:
                check_text(table.place(row, column), row.cells[column], limit)
    for name in found.columns.get("systems", ()):
        check_text(f"{table.name}, the name of the column {shortened(name)}", name, MAX_NAME_CHARACTERS)
    return found


def answers_preview(file: InputFile, kind: str, columns: ColumnMapping) -> AnswersPreview:
    """Return how the file would be read with these columns, and guesses for the roles that they leave out."""
    table = read_answer_table(file, columns)
    preview = AnswersPreview(
        kind=kind,
        rows=len(table.rows),
        header=[name for name in table.header if name],
        columns=guessed_columns(answer_rows(table), RECORDS[kind], columns),
        first_row={name: shortened(cell) for name, cell in zip(table.header, table.rows[0].cells, strict=True) if name},
        counts=None,
        problem="",
    )
    try:
        found = _storable(file, table, kind, columns)
    except InputError as refusal:
        preview["problem"] = str(refusal)
        return preview
    preview["counts"] = AnswerCounts(
        answers=len(found.answers),
        unanswered=found.unanswered,
        items=len({(each.document, each.item) for each in found.answers}),
        workers=len({each.worker for each in found.answers} - {None}),
        systems=list(dict.fromkeys(name for each in found.answers for name in texts_by_system(each))),
    )
    return preview


def texts_by_system(answer: Any) -> dict[str, str]:
    """Return the one or two texts that an answer is about, by their systems' names. Those not given are blank."""
    if isinstance(answer, ComparisonAnswer):
        return {answer.system_a: answer.text_a, answer.system_b: answer.text_b}
    return {answer.system: answer.text}


def guessed_kind(file: InputFile) -> str:
    """Return the kind of answers that a file seems to hold. It is gain unless another kind fits better."""
    file = replace(file, reading=replace(file.reading, remarks={}))  # A guess leaves no remarks for the user.
    is_named = is_understood = False
    with suppress(InputError):
        is_named = has_gain_columns(judgements := read_judgement_table(file))
        is_understood = is_named and all(mapping_preview(judgements, {}, {})["answers"].values())
    # Only comparisons name two systems, whereas almost any numbers can be read as ratings.
    kinds = ["comparisons", *([] if is_understood else ["comprehension"]), *([] if is_named else ["ratings"])]
    with suppress(InputError):
        table = read_answer_table(file, {})
        start = replace(table, rows=table.rows[:ROWS_TO_GUESS_FROM])
        for kind in kinds:
            with suppress(InputError):
                answers_of(file, start, RECORDS[kind], {})
                return kind
    return GAIN


def with_kind_hint(refusal: InputError, file: InputFile) -> InputError:
    """Return a refusal to read a file as gain judgements, with the kind of table that it seems to be instead."""
    if (kind := guessed_kind(file)) == GAIN:
        return refusal
    return InputError(f"{refusal} The file seems to be of another kind: set {KIND.name} to {kind}.")
