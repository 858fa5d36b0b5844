"""Key facts as a table: reading one that a researcher made, and writing one that can be read again."""

import re
from collections import defaultdict
from collections.abc import Iterator

from django.http import StreamingHttpResponse

from annotations.core.transfers import attachment
from annotations.files.column_names import folded
from annotations.files.exports import csv_rows
from annotations.files.grid import INVISIBLE, NO_VALUE, Row, Table, plain_name, required_cell, shortened
from annotations.files.model_marks import MAX_NAME_CHARACTERS
from annotations.files.tables import read_table
from annotations.files.text import InputFile, check_text
from annotations.models import Dataset, Sentence
from annotations.models.review import KeyFact
from annotations.review.operations import MAX_KEY_FACT_CHARACTERS
from annotations.studies.question_tables import TextFinder
from simplifier.errors import InputError

_FACT_COLUMN = re.compile(r"(?:key)?facts?\d*")
_KEY_COLUMNS = ("FACT", "KEY FACT", "KEY_FACT", "FACTS", "KEY FACTS", "KEY_FACTS", "FACT 1", "FACT1", "FACT_1")


def checked_fact(text: str) -> str:
    """Return a key fact on one line, or refuse one that is blank, too long or not text."""
    check_text("A key fact", text, MAX_KEY_FACT_CHARACTERS)
    if not (fact := plain_name(text)).strip(INVISIBLE):
        raise InputError("A key fact can’t be blank.")
    return fact


def read_key_facts(dataset: Dataset, file: InputFile) -> dict[Sentence, dict[str, str]]:
    """Return the key facts of each original for which a table has any, each with the model that drafted it or "".

    A row names its original by ID or by text. It may have several columns of facts, and a cell a fact on each line.
    """
    table = read_table(file, *_KEY_COLUMNS)
    columns = [column for column, name in enumerate(table.header) if _FACT_COLUMN.fullmatch(folded(name))]
    if not columns:
        names = ", ".join(map(shortened, table.header[:12]))
        raise InputError(f"{table.name}: the column FACT is missing. Its columns are: {names}.")
    finder = TextFinder(dataset, table, columns)
    found: dict[Sentence, dict[str, str]] = defaultdict(dict)
    sentences: list[Sentence] = []
    for row in table.rows:
        if named := finder.sentences_in(row):
            sentences = named
        elif sentences:  # As under a merged cell.
            file.reading.remarks["facts"] = f"{file.name}: a row that names no text belongs to the text above it."
        else:
            raise InputError(f"{table.place(row, finder.columns[0])} is blank.")
        for column in (each for each in columns if row.cells[each] not in NO_VALUE):
            lines = [line for line in required_cell(table, row, column).splitlines() if line.strip()]
            try:
                facts = [checked_fact(line) for line in lines]
            except InputError as error:
                raise InputError(f"{table.place(row, column)}: {error}") from None
            for sentence in sentences:
                found[sentence] |= dict.fromkeys(facts, _drafting_model(table, row))
    if not found:
        raise InputError(f"{file.name} has no key facts: its column {table.header[columns[0]]} is blank.")
    return found


def _drafting_model(table: Table, row: Row) -> str:
    """Return the model that drafted a row's facts, as our own table says in MADE and MODEL, or else ""."""
    cells = dict(zip(map(folded, table.header), row.cells, strict=False))
    is_drafted = cells.get("made", "").casefold() == KeyFact.Origin.DRAFTED
    return plain_name(cells.get("model", ""))[:MAX_NAME_CHARACTERS] if is_drafted else ""


def key_facts_csv(dataset: Dataset) -> Iterator[bytes]:
    """Return a table with a row for each accepted key fact, and an empty row for each original that has none."""
    facts = defaultdict(list)
    accepted = KeyFact.objects.filter(sentence__dataset=dataset, accepted=True)
    for sentence_id, *cells in accepted.values_list("sentence", "text", "origin", "model"):
        facts[sentence_id].append(cells)
    originals = list(dataset.sentences.order_by("position").values_list("pk", "label", "text"))
    rows = ([label, text, *cells] for pk, label, text in originals for cells in facts.get(pk, [["", "", ""]]))
    return csv_rows(["ID", "ORIGINAL", "FACT", "MADE", "MODEL"], rows)


def key_facts_response(dataset: Dataset) -> StreamingHttpResponse:
    return attachment(f"dataset-{dataset.pk}-key-facts.csv", key_facts_csv(dataset))
