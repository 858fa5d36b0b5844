"""Reading a file of scores that were computed elsewhere, such as BERTScore, with a row for each output."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from annotations.files.column_names import ID_HEADER
from annotations.files.grid import Columns, plain_name, shortened
from annotations.files.tables import read_table
from annotations.files.text import InputFile
from simplifier.errors import InputError
from simplifier.metrics.measurements import METRICS

MAX_SCORES = 20
_HINT = "A file of scores has the columns SYSTEM and ID, and a column of numbers for each score."

OutputScores = dict[str, list[float | None]]
"""One score's values: under each system's name, a number or None for each sentence."""


def read_scores(
    file: InputFile,
    systems: Collection[str],
    sentences: Sequence[str],
    other_ids: Mapping[str, Sequence[str]] | None = None,
) -> dict[str, OutputScores]:
    """Return the file's scores, by the name of their column.

    `sentences` has the Dataset's IDs in their order. `other_ids` has the cells of each of its note columns whose name
    suggests an ID, such as "Sentence ID", since the file may name sentences by one of those.
    """
    columns = Columns(read_table(file, "SYSTEM"))
    keys = ["ID", *filter(ID_HEADER.fullmatch, columns.index), "SENTENCE"]
    key = next((each for each in keys if each in columns.index), "ID")
    columns.require("SYSTEM", key, hint=_HINT)
    scores: dict[str, OutputScores] = {
        each: defaultdict(lambda: [None] * len(sentences)) for each in _score_names(columns, key)
    }
    columns.check_decimal_marks([each.upper() for each in scores])
    by_name = {plain_name(each).casefold(): each for each in systems} | {plain_name(each): each for each in systems}
    labels = _labels_meant(columns, key, sentences, other_ids or {})
    places = {plain_name(label): place for place, label in enumerate(labels)}
    repeated = {label for label, count in Counter(map(plain_name, labels)).items() if count > 1}
    first_rows: dict[tuple[str, str], int] = {}
    for row in columns.rows:
        written, label = columns.name(row, "SYSTEM"), columns.name(row, key)
        if not (system := by_name.get(written) or by_name.get(written.casefold())):
            raise columns.error(row, "SYSTEM", f"there is no system named {shortened(written)}")
        if label not in places:
            raise columns.error(row, key, f"no sentence has the ID {shortened(label)}")
        if label in repeated:
            raise columns.error(row, key, f"several sentences have {shortened(label)} there. Use the dataset's IDs")
        if (first := first_rows.setdefault((system, label), row.number)) != row.number:
            raise columns.error(row, key, f"this output is already scored in row {first}")
        for score, values in scores.items():
            values[system][places[label]] = columns.number(row, score.upper())
    return {score: dict(values) for score, values in scores.items()}


def _labels_meant(
    columns: Columns, key: str, sentences: Sequence[str], other_ids: Mapping[str, Sequence[str]]
) -> Sequence[str]:
    """Return the labels that the column `key` refers to, so that "Sentence ID" 3 is never taken for the third row."""
    written = {columns.name(row, key) for row in columns.rows}
    are_row_numbers = all(label == str(number) for number, label in enumerate(sentences, 1))
    for name, labels in other_ids.items():
        if name.upper() == key:
            return labels
        if key == "ID" and are_row_numbers and written <= set(labels) and list(labels) != list(sentences):
            raise InputError(
                f"{columns.table.name}: the column ID could hold row numbers, or the dataset's {shortened(name)}. "
                f"Call it SENTENCE for the first, or {shortened(name)} for the second."
            )
    return sentences


def _score_names(columns: Columns, key: str) -> list[str]:
    """Return the names of the columns of scores. One without any number, such as the outputs, is passed over."""
    others = [each for each in columns.table.header if each and each.upper() not in ("SYSTEM", key)]
    others = [each for each in others if not (ID_HEADER.fullmatch(each) or each.startswith("Unnamed: "))]
    names = [each for each in others if columns.has_numbers(each.upper())]
    if not 1 <= len(names) <= MAX_SCORES:
        raise InputError(f"{columns.table.name} must have from 1 to {MAX_SCORES} columns of scores. {_HINT}")
    if taken := [each for each in names if each.casefold() in (metric.label.casefold() for metric in METRICS.values())]:
        raise InputError(
            f"{columns.table.name}: the name {taken[0]} is kept for the built-in metric. Rename that column."
        )
    return names
