"""Reading the rows of a plain table, or of a platform's results file, as judgements."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import combinations
from typing import NamedTuple

from annotations.crowds.imports.columns import (
    LEFT_OUT,
    MEANINGS,
    answer_meanings,
    answer_value,
    batch_format,
    can_share,
    column_numbers,
    folded_header,
)
from annotations.crowds.platforms import BatchRow, ResultsFormat
from annotations.files.grid import NO_VALUE, Row, Table, plain_name, shortened
from annotations.files.model_marks import MODEL, marking_columns, models_of_rows
from annotations.judging.answers import Response
from simplifier.cells import as_truth
from simplifier.errors import InputError
from simplifier.metrics.display import listed
from simplifier.text import canonical

MAX_NAME_CHARACTERS = 200
_PLAIN_ROW = BatchRow()
_OFFSETS = {"PST": "-0800", "PDT": "-0700", "UTC": "+0000", "GMT": "+0000"}
_TIME_FORMATS = ("%a %b %d %H:%M:%S %z %Y", "%Y-%m-%d %H:%M:%S %z")


class ImportedJudgement(NamedTuple):
    place: str
    worker: str
    meaning: str
    texts: tuple[str, str] | None
    """The texts at A and B. Without them, `system` and `sentence` name the pair."""
    original_first: bool | None
    side_known: bool
    """Whether the file says which text stood at A. If not, the original is read as if it had."""
    system: str
    sentence: str
    document: str
    assignment: str
    rejected: bool
    page: Response
    """The other fields that our own page sent with the answer, in a batch that was posted with it."""
    started_at: datetime | None
    answered_at: datetime | None


@dataclass(frozen=True)
class JudgementFile:
    name: str
    batch_route: str | None
    """The workers' route, if it is a platform's results file."""
    records: list[ImportedJudgement]
    """The rows that people gave."""
    model_records: list[ImportedJudgement]
    """The rows that a model gave, with its name as their `worker`."""
    is_our_export: bool
    columns: dict[str, str]
    """The header of each role's column."""

    def describe_roles(self) -> str:
        roles = f"{self.name} was read as {'; '.join(f'{role}: {name}' for role, name in self.columns.items())}."
        return f"{roles} {self.describe_models()}".strip()

    def describe_models(self) -> str:
        """Say which of the file's rows are taken for a model's, or return "" if none is."""
        if not (names := list(dict.fromkeys(shortened(each.worker) for each in self.model_records))):
            return ""
        return f"The answers of {listed(names[:5])} are a model’s: they are stored as predictions, and fill no seat."


def to_judgements(
    table: Table, columns: Mapping[str, str], answers: Mapping[str, str], given_by: str = ""
) -> JudgementFile:
    """Read and check every row. `columns` has headers by role, and `answers` has meanings by answer.

    `given_by` is what the researcher says of who gave the answers, if anything.
    """
    numbers, marking = column_numbers(table, columns), marking_columns(table.header)
    _check_columns(table, numbers, needs_worker=not (given_by == MODEL or marking))
    meanings, batch = answer_meanings(table, numbers, answers), batch_format(table)
    names = list(map(folded_header, table.header))
    records, model_records = [], []
    shows_sides = _shows_sides(numbers, meanings)
    workers = [numbers["worker"]] if "worker" in numbers else []
    for row, model in zip(table.rows, models_of_rows(table, workers, given_by), strict=True):
        if model:
            model_records.append(_record(table, row, names, numbers, meanings, batch, shows_sides, model))
        else:
            if "worker" not in numbers:
                _check_columns(table, numbers)
            records.append(_record(table, row, names, numbers, meanings, batch, shows_sides))
    return JudgementFile(
        table.name,
        batch.route if batch else None,
        records,
        model_records,
        is_our_export={"systems", "sentences", "judged_at"} <= set(table.header),
        columns={role: table.header[number] for role, number in numbers.items()},
    )


def has_gain_columns(table: Table) -> bool:
    """Return whether the names of a table's columns show all that a judgement of gain needs."""
    try:
        _check_columns(table, column_numbers(table, {}))
    except InputError:
        return False
    return True


def refuse_simulated(table: Table, row: Row, mark: str) -> None:
    """Refuse a row whose `mark`, its cell in a column SIMULATED, says that no person gave it."""
    if as_truth(mark):
        raise InputError(f"{table.name}, row {row.number} is simulated, and can't be imported as a real judgement.")


def _check_columns(table: Table, numbers: Mapping[str, int], *, needs_worker: bool = True) -> None:
    unused = [name for number, name in enumerate(table.header) if name and number not in numbers.values()]
    # A batch's own columns come last, after some thirty of the platform's.
    likely = [name for name in unused if name.casefold().startswith(("input.", "answer."))] or unused
    choice = f" These have no role yet: {', '.join(map(shortened, likely[:12]))}." if likely else ""
    for role in ("worker", "answer") if needs_worker else ("answer",):
        if role not in numbers:
            raise InputError(f"{table.name}: say which column is the {role}.{choice}")
    ways = ({"original", "candidate"}, {"text_a", "text_b"}, {"system", "sentence"})
    if not any(way <= numbers.keys() for way in ways):
        raise InputError(
            f"{table.name}: say which columns name the pair: original and candidate, text_a and text_b, "
            f"or system and sentence.{choice}"
        )
    for role, other in combinations(numbers, 2):
        if numbers[role] == numbers[other] and not can_share(role, other):
            raise InputError(
                f"{table.name}: the column {shortened(table.header[numbers[role]])} has two roles, {role} and {other}. "
                "Give one of them another column, or none."
            )


def _record(
    table: Table,
    row: Row,
    names: list[str],
    numbers: Mapping[str, int],
    meanings: Mapping[str, str | None],
    batch: ResultsFormat | None,
    shows_sides: bool,
    model: str = "",
) -> ImportedJudgement:
    cells = {role: row.cells[number] for role, number in numbers.items()}
    if model:
        cells["worker"] = model
    named = dict(zip(names, row.cells, strict=True))

    def error(role: str, cause: str) -> InputError:
        return InputError(f"{table.place(row, numbers[role])}: {cause}.")

    refuse_simulated(table, row, named.get("simulated", ""))
    meaning = meanings[answer_value(cells["answer"])]
    if meaning is None:
        raise error("answer", f"say what “{shortened(cells['answer'])}” means: {', '.join(MEANINGS)}")
    if named.get("status") == "Survey Preview" or named.get("distributionchannel") == "preview":
        meaning = "skip"  # Qualtrics exports the researcher's own trial runs with the rest.
    if not cells["worker"] and (batch or meaning not in LEFT_OUT):
        raise error("worker", "it is blank")
    for role in cells.keys() & {"worker", "system"}:
        if len(cells[role]) > MAX_NAME_CHARACTERS:
            raise error(role, f"it is longer than {MAX_NAME_CHARACTERS} characters")
    for role in cells.keys() & {"candidate", "text_a", "text_b"}:
        if cells[role] in NO_VALUE - {""} and meaning not in LEFT_OUT:
            raise error(role, f"{cells[role]} marks a missing text, which nobody can have judged")
    side = answer_value(cells.get("side", ""))
    needs_side = "side" in cells and meaning in ("a", "b")
    if side not in ("a", "b") and (needs_side or (side and meaning not in LEFT_OUT)):
        raise error("side", f"“{shortened(side)}” is not A or B")
    if not side and {"text_a", "text_b", "original"} <= cells.keys():
        sides = {canonical(cells["text_a"]): "a", canonical(cells["text_b"]): "b"}
        side = sides.get(canonical(cells["original"]), cells["original"].casefold())
        if side not in ("a", "b"):
            raise error("original", "it is neither of the two texts, nor A or B")
    if not side and {"text_a", "text_b", "candidate"} <= cells.keys():
        sides = {canonical(cells["text_a"]): "b", canonical(cells["text_b"]): "a"}
        side = sides.get(canonical(cells["candidate"]), "")
    texts, original_first = _texts(cells, side)
    batch_row = batch.read_row(named) if batch else _PLAIN_ROW
    if batch_row.is_garbled:
        meaning = "skip"
    return ImportedJudgement(
        place=f"{table.name}, row {row.number}",
        worker=cells["worker"],
        meaning=meaning,
        texts=texts,
        original_first=original_first,
        side_known=bool(side) or shows_sides,
        system=cells.get("system", ""),
        sentence=cells.get("sentence", ""),
        document="" if cells.get("document", "") in NO_VALUE else plain_name(cells["document"]),
        assignment=batch_row.assignment,
        rejected=batch_row.rejected,
        page=batch_row.page,
        started_at=read_time(named.get("accepttime", "")),
        answered_at=read_time(named.get("submittime") or named.get("judgedat", "")),
    )


def _shows_sides(numbers: Mapping[str, int], meanings: Mapping[str, str | None]) -> bool:
    """Return whether the file tells the sides without a column for them: by texts as shown, or by answers A and B."""
    return {"text_a", "text_b"} <= numbers.keys() or ("side" not in numbers and bool({"a", "b"} & {*meanings.values()}))


def _texts(cells: Mapping[str, str], side: str) -> tuple[tuple[str, str] | None, bool | None]:
    """Return the row's texts at A and B if it has them, and whether the original is at A if that is known."""
    if {"text_a", "text_b"} <= cells.keys():
        return (cells["text_a"], cells["text_b"]), side == "a" if side else None
    if {"original", "candidate"} <= cells.keys():
        texts = cells["original"], cells["candidate"]
        return (texts[::-1] if side == "b" else texts), side != "b"
    return None, side != "b"


def read_time(cell: str) -> datetime | None:
    """Return the time in a cell, or None if it has no zone or its spelling is ambiguous.

    Times only ever feed the speeding flag, so a doubtful one is better left out.
    """
    if not cell:
        return None
    cell = re.sub(r"\b(?:P[SD]T|UTC|GMT)\b", lambda zone: _OFFSETS[zone[0]], cell)
    for spelling in _TIME_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(cell, spelling)
    with suppress(ValueError):
        return moment if (moment := datetime.fromisoformat(cell)).tzinfo else None
    return None
