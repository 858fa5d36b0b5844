"""What is particular to a results file from Mechanical Turk's requester website."""

import json
import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime

from annotations.files.column_names import folded
from annotations.files.grid import Row, Table

# The website writes these two in the header and leaves them off every row.
UNWRITTEN_COLUMNS = ("APPROVE", "REJECT")
_OFFSETS = {"PST": "-0800", "PDT": "-0700", "UTC": "+0000", "GMT": "+0000"}
_TIME_FORMATS = ("%a %b %d %H:%M:%S %z %Y", "%Y-%m-%d %H:%M:%S %z")


def folded_header(column: str) -> str:
    """Equal for "WorkerId", "Worker ID" and "worker_id". The fields of a form keep their own spelling."""
    return column.casefold() if column.casefold().startswith("answer.") else folded(column)


def is_batch(table: Table) -> bool:
    return {"workerid", "assignmentid"} <= set(map(folded_header, table.header))


def read_time(cell: str) -> datetime | None:
    """None if it has no zone or its spelling is ambiguous. Times only ever feed the speeding flag."""
    if not cell:
        return None
    cell = re.sub(r"\b(?:P[SD]T|UTC|GMT)\b", lambda zone: _OFFSETS[zone[0]], cell)
    for spelling in _TIME_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(cell, spelling)
    with suppress(ValueError):
        return moment if (moment := datetime.fromisoformat(cell)).tzinfo else None
    return None


def with_plain_answers(table: Table) -> Table:
    """Add a column for each question that a crowd-form stored as JSON, or as one true-or-false column an option."""
    added = [_plain_answers(dict(zip(table.header, row.cells, strict=True))) for row in table.rows]
    names = [name for name in dict.fromkeys(name for row in added for name in row) if name not in table.header]
    rows = [
        Row(row.number, row.cells + [extra.get(name, "") for name in names])
        for row, extra in zip(table.rows, added, strict=True)
    ]
    return Table(table.name, table.header + names, rows, table.titles)


def _plain_answers(cells: dict[str, str]) -> dict[str, str]:
    answers = {name: cell for name, cell in cells.items() if name.casefold().startswith("answer.")}
    with suppress(ValueError, AttributeError, TypeError, RecursionError):
        (form,) = json.loads(answers.get("Answer.taskAnswers", ""))
        for question, value in form.items():
            options = value.items() if isinstance(value, dict) else [("", value)]
            answers |= {f"Answer.{question}.{option}".rstrip("."): str(each) for option, each in options}
    ticked: dict[str, list[str]] = defaultdict(list)
    for name, cell in answers.items():
        question, _, option = name.rpartition(".")
        if "." in question and cell.casefold() == "true":
            ticked[question].append(option)
    plain = {name: cell for name, cell in answers.items() if cell.casefold() not in ("true", "false")}
    return {question: "|".join(options) for question, options in ticked.items()} | plain
