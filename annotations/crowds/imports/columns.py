"""Which column of a file of judgements holds what, and what its answers mean."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, TypedDict

from annotations.crowds.platforms import Platform, ResultsFormat, all_platforms
from annotations.crowds.registry import listings
from annotations.files.column_names import folded
from annotations.files.grid import NO_VALUE, Table, shortened
from annotations.files.tables import read_table
from annotations.files.text import InputFile
from simplifier.errors import InputError

ROLES = {
    "worker": "Worker’s ID",
    "answer": "Answer",
    "original": "Original",
    "candidate": "Rewrite",
    "text_a": "Text shown as A",
    "text_b": "Text shown as B",
    "side": "Side of the original (A or B)",
    "system": "System",
    "sentence": "Sentence’s ID",
    "document": "Document that the sentence is from",
}
MEANINGS = {
    "a": "A was easier",
    "b": "B was easier",
    "original": "The original was easier",
    "rewrite": "The rewrite was easier",
    "same": "Both the same",
    "neither": "Neither understood",
    "unchanged": "The system left it unchanged",
    "skip": "Leave out",
}
LEFT_OUT = ("unchanged", "skip")
MAX_DISTINCT_ANSWERS = 50
_USUAL_NAMES = {
    "worker": (
        *("worker", "workerid", "participantid", "participant", "annotator", "judge", "rater"),
        *(column for listing in listings().values() for column in listing.worker_columns),
        # A survey site numbers each response, which stands for the worker where the survey asked for no ID.
        *("responseid", "respondentid"),
    ),
    "answer": ("verdict", "choice", "answer", "response"),
    "original": ("original", "orig", "originaltext", "source", "src", "complex"),
    "candidate": ("candidate", "rewrite", "simplified", "output", "simp", "simple", "simplification"),
    "text_a": ("texta", "text1", "sentencea", "sentence1", "a"),
    "text_b": ("textb", "text2", "sentenceb", "sentence2", "b"),
    "side": ("side", "originalside"),
    "system": ("system",),
    "sentence": ("sentence", "sentenceid"),
    "document": ("document", "documentid", "docid", "noteid"),
}
_USUAL_MEANINGS = {
    **{"s": "rewrite", "f": "original", "e": "same", "n": "neither", "u": "unchanged", "pending": "skip", "": "skip"},
    **{"a is easier": "a", "b is easier": "b", "both are the same": "same", "i understand neither": "neither"},
    **{meaning: meaning for meaning in MEANINGS},
}


class MappingPreview(TypedDict):
    """How a file would be read."""

    rows: int
    is_batch: bool
    """Whether it is a platform's results file."""
    header: list[str]
    columns: dict[str, str | None]
    """The header of each role's column."""
    first_row: dict[str, str]
    answers: dict[str, str | None]
    """The meaning of each answer in the file, where it is known."""


def read_judgement_table(file: InputFile) -> Table:
    """Read a plain table of judgements, or a platform's results file."""
    formats = [each.results_format for each in all_platforms() if each.results_format]
    unwritten = tuple(column for each in formats for column in each.unwritten_columns)
    table = read_table(file, "WORKERID", "WORKER", "RESPONSEID", may_lack=unwritten)
    batch = batch_format(table)
    return batch.with_plain_answers(table) if batch else table


def source_platform(table: Table) -> Platform[Any] | None:
    """Return the platform whose results file this is, or None if it is a plain table."""
    return next(
        (each for each in all_platforms() if each.results_format and each.results_format.recognises(table)), None
    )


def batch_format(table: Table) -> ResultsFormat | None:
    platform = source_platform(table)
    return platform.results_format if platform else None


def folded_header(column: str) -> str:
    """Return a header in a form that is equal for "WorkerId", "Worker ID" and "worker_id".

    The fields of a form, which start with "Answer.", keep their own spelling.
    """
    return column.casefold() if column.casefold().startswith("answer.") else folded(column)


def column_numbers(table: Table, chosen: Mapping[str, str]) -> dict[str, int]:
    """Return the number of each role's column.

    A role that `chosen` leaves out is guessed, and one that it leaves blank has no column.
    """
    numbers = {name.casefold(): number for number, name in enumerate(table.header)}
    for role, name in chosen.items():
        if role not in ROLES:
            raise InputError(f"{shortened(role)} is not a role. The roles are {', '.join(ROLES)}.")
        if name and name.strip().casefold() not in numbers:
            raise InputError(f"{table.name} has no column {shortened(name)}.")
    given = {role: numbers[name.strip().casefold()] for role, name in chosen.items() if name}
    guessed = {
        role: number
        for role, number in _guesses(table).items()
        if role not in chosen and all(can_share(role, other) for other in given if given[other] == number)
    }
    return guessed | given


def can_share(role: str, other: str) -> bool:
    """Return whether one column can have both roles, as when the text shown as A is always the original."""
    return bool({role, other} & {"text_a", "text_b"} and {role, other} & {"original", "candidate"})


def _guesses(table: Table) -> dict[str, int]:
    plain = {re.sub(r"^(input|answer)\.|[\W_]", "", name.casefold()): n for n, name in enumerate(table.header)}
    found = {role: plain[name] for role, names in _USUAL_NAMES.items() for name in reversed(names) if name in plain}
    answers = [n for n, name in enumerate(table.header) if name.casefold().startswith("answer.")]
    if "answer" not in found and len(answers) == 1:
        found["answer"] = answers[0]
    if "answer" not in found:  # A survey calls its questions Q1, Q2 and so on.
        likely = [n for n in range(len(table.header)) if n not in found.values() and _holds_answers(table, n)]
        if len(likely) == 1:
            found["answer"] = likely[0]
    return found


def _holds_answers(table: Table, column: int) -> bool:
    """Return whether all of a column's values are answers in words. A column of single letters could be anything."""
    values = {answer_value(row.cells[column]) for row in table.rows[:1000]} - {""}
    return values <= _USUAL_MEANINGS.keys() and any(len(value) > 1 for value in values)


def answer_meanings(table: Table, columns: Mapping[str, int], chosen: Mapping[str, str]) -> dict[str, str | None]:
    """Return each answer in the file, in small letters, with its meaning or None."""
    if "answer" not in columns:
        return {}
    values = Counter(answer_value(row.cells[columns["answer"]]) for row in table.rows)
    if len(values) > MAX_DISTINCT_ANSWERS:
        name = shortened(table.header[columns["answer"]])
        raise InputError(f"{table.name}: the column {name} has {len(values):,} different values, so it is no answer.")
    if unknown := set(chosen.values()) - {*MEANINGS, ""}:
        raise InputError(f"{shortened(min(unknown))} is not a meaning. The meanings are {', '.join(MEANINGS)}.")
    # Where the file doesn't say which text stood at A, "a" could be either.
    knows_sides = "side" in columns or {"text_a", "text_b"} <= columns.keys()
    usual = {value: meaning for value, meaning in _USUAL_MEANINGS.items() if knows_sides or meaning not in ("a", "b")}
    meanings = usual | {answer_value(value): meaning for value, meaning in chosen.items() if meaning}
    return {value: meanings.get(value) for value, _ in values.most_common()}


def answer_value(cell: str) -> str:
    """Return a cell in small letters and with single spaces, or "" if it marks a missing value."""
    return "" if cell in NO_VALUE else " ".join(cell.casefold().split())


def mapping_preview(table: Table, columns: Mapping[str, str], answers: Mapping[str, str]) -> MappingPreview:
    """Return how the table would be read with these columns and meanings, and guesses for the rest."""
    numbers = column_numbers(table, columns)
    return {
        "rows": len(table.rows),
        "is_batch": source_platform(table) is not None,
        "header": table.header,
        "columns": {role: table.header[numbers[role]] if role in numbers else None for role in ROLES},
        "first_row": {role: shortened(table.rows[0].cells[number]) for role, number in numbers.items()},
        "answers": answer_meanings(table, numbers, answers),
    }
