"""Reading a table of comparisons, ratings or comprehension answers from a study that was run elsewhere."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from annotations.files.grid import NO_VALUE, Columns, Table, cell_text
from annotations.files.model_marks import LEFT_OUT, NOT_PEOPLES, marking_columns, models_of_rows, remark_on_models
from annotations.files.tables import read_table
from annotations.files.text import InputFile
from simplifier.errors import InputError
from simplifier.metrics.designs.roles import ColumnMapping, column_names
from simplifier.metrics.designs.tables import AnswerRows, AnswerTable, Kind, guessed_columns, parse_answers
from simplifier.metrics.display import counted, listed

_KEY_COLUMNS = ("ITEM", "SYSTEM", "WINNER", "PREDICTION")
ROWS_TO_GUESS_FROM = 200


def read_answers(file: InputFile, kind: type[Kind], columns: ColumnMapping | None = None) -> AnswerTable[Kind]:
    """Return the answers in a long or a wide table, as records of `kind`, such as RatingAnswer.

    `columns` gives the columns of some roles, and the others are guessed from the header.
    """
    return answers_of(file, read_answer_table(file, columns or {}), kind, columns or {})


def read_peoples_answers(
    file: InputFile, kind: type[Kind], columns: ColumnMapping, given_by: str = ""
) -> AnswerTable[Kind]:
    """Do as `read_answers` does, but leave out what models gave, unless nobody else answered. A remark says either."""
    table = read_answer_table(file, columns)
    models = split_by_model(table, kind, columns, given_by)
    people = models.pop("", None)
    if models:
        remark_on_models(file, models, LEFT_OUT if people else NOT_PEOPLES)
    return answers_of(file, people or _without_marks(table), kind, columns)


def split_by_model(table: Table, kind: type[Kind], columns: ColumnMapping, given_by: str) -> dict[str, Table]:
    """Split a table into that of each model, by its name, and that of people, whose name is blank."""
    start = replace(table, rows=table.rows[:ROWS_TO_GUESS_FROM])
    workers = [
        table.header.index(each) for each in guessed_columns(answer_rows(start), kind, columns).get("worker", ())
    ]
    rows = defaultdict(list)
    for row, model in zip(table.rows, models_of_rows(table, workers, given_by), strict=True):
        rows[model].append(row)
    if rows.keys() <= {""}:
        return {"": table}
    return {name: replace(_without_marks(table), rows=own) for name, own in rows.items()}


def _without_marks(table: Table) -> Table:
    """Return the table without the headers that mark models, whose 0 and 1 could be taken for a rating."""
    marking = marking_columns(table.header).values()
    return replace(table, header=["" if number in marking else name for number, name in enumerate(table.header)])


def read_answer_table(file: InputFile, columns: ColumnMapping) -> Table:
    """Return the file's table, whose header is the row with one of `columns` or with a usual column of answers."""
    named = [name.upper() for names in columns.values() for name in column_names(names)]
    return read_table(file, *named, *_KEY_COLUMNS)


def answer_rows(table: Table) -> AnswerRows:
    """Return a table in the form that the library reads answers from."""
    return AnswerRows(
        table.name,
        [name for name in table.header if name],
        [dict(zip(table.header, map(cell_text, row.cells), strict=True)) for row in table.rows],
        lambda place, column: table.place(table.rows[place], table.header.index(column)),
        NO_VALUE,
    )


def answers_of(file: InputFile, table: Table, kind: type[Kind], columns: ColumnMapping) -> AnswerTable[Kind]:
    """Do as `read_answers` does, for a file whose table has been read already."""
    found = parse_answers(answer_rows(table), kind, columns)
    numbers = [
        name.upper() for role in ("rating", "systems", "seconds", "prediction") for name in found.columns.get(role, ())
    ]
    Columns(table).check_decimal_marks(numbers)
    if remark := _remark(found, columns):
        file.reading.remarks[f"the columns of {file.name}"] = f"{file.name}: {remark}"
    return found


def column_mapping(entries: Iterable[str]) -> dict[str, list[str]]:
    """Return the mapping in entries such as "item=article". A repeated role has several columns, and "group=" none."""
    mapping: dict[str, list[str]] = {}
    for entry in entries:
        role, equals, column = (part.strip() for part in entry.partition("="))
        if not equals:
            raise InputError(f"Give a column as ROLE=NAME, such as system=Model, and not as {entry}.")
        mapping.setdefault(role.lower(), []).extend(filter(None, [column]))
    return mapping


def _remark(found: AnswerTable[Kind], given: ColumnMapping) -> str:
    """Return which roles were guessed from other names than their own, and how many empty cells were left out."""
    guesses = [
        f"{role} from {listed(names)}"
        for role, names in found.columns.items()
        if role not in given and [name.lower() for name in names] != [role]
    ]
    sentences = [f"read {'; '.join(guesses)}"] if guesses else []
    if found.unanswered:
        sentences.append(f"left out {counted(found.unanswered, 'empty answer')}")
    return f"{', and '.join(sentences)}." if sentences else ""
