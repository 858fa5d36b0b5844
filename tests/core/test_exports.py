import codecs
import csv
import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from annotations.datasets import queries as datasets_queries
from annotations.datasets.actions.importing import import_dataset
from annotations.datasets.queries import export_dataset
from annotations.files.datasets import DatasetFile, read_dataset
from annotations.files.exports import csv_lines
from annotations.files.roles import output_text
from annotations.files.text import InputFile

pytestmark = pytest.mark.in_project

AWKWARD = ["=1+1", "-5 mg", "'quoted", "'=1", "''@a", "007", "NA", "null", "One.\n- Two.", "+", "a;ORIGINAL;b", '"']
CELLS = st.sampled_from(AWKWARD) | st.text("a1 é😀\"',;|\t\n=+-@\u2028", min_size=1).map(str.strip).filter(bool)
NAMES = st.sampled_from(["llm", "=cmd", "'-x", "ID", "original", "REFERENCE", "ref 2", "a (note)", "a", 'b;"c", d'])


@st.composite
def datasets(draw):
    labels = draw(st.lists(CELLS, min_size=1, max_size=4, unique=True))

    def column(cells):
        return draw(st.lists(cells, min_size=len(labels), max_size=len(labels)))

    def columns(names):
        return {name: column(st.none() | CELLS) for name in names}

    def outputs(names):
        """NA is a missing output unless its original is as short as it is."""
        return {
            name: [cell and output_text(cell, original) for cell, original in zip(cells, originals, strict=True)]
            for name, cells in columns(names).items()
        }

    originals = column(CELLS)
    names, notes = (draw(st.lists(NAMES, max_size=4, unique=True)) for _ in range(2))
    return DatasetFile(labels, originals, outputs(names[::2]), outputs(names[1::2]), columns(notes))


def cells_in(data):
    return [cell for row in csv.reader(io.StringIO(data.decode("utf-8-sig"), "")) for cell in row]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(file=datasets())
@example(file=DatasetFile(AWKWARD, AWKWARD, {"gold": AWKWARD}, {"numbers": ["007"] * len(AWKWARD)}, {"ward": AWKWARD}))
def test_a_dataset_imports_again_unchanged_and_holds_no_formula(project, file):
    dataset = import_dataset(project=project, name="notes", file=file)
    exported = {format: b"".join(export_dataset(dataset, format)) for format in ("csv", "jsonl")}

    assert [read_dataset(InputFile(f"t.{format}", data)) for format, data in exported.items()] == [file, file]
    assert not [cell for cell in cells_in(exported["csv"]) if cell.startswith(("=", "+", "-", "@", "\t", "\r"))]


def test_a_csv_file_is_marked_as_utf8_and_its_numbers_and_blanks_stay_so():
    written = b"".join(csv_lines(["=a", "b", "c"], [{"=a": "=1+1", "b": -0.5, "c": None}]))
    assert written == codecs.BOM_UTF8 + b"'=a,b,c\r\n'=1+1,-0.5,\r\n"


def test_a_dataset_is_read_as_its_export_is_sent(make, owner, api_for, monkeypatch):
    monkeypatch.setattr("annotations.files.exports._ROWS_AT_ONCE", 1)
    monkeypatch.setattr(datasets_queries, "SENTENCES_PER_READ", 1)
    dataset = make.dataset([{"ORIGINAL": "One."}, {"ORIGINAL": "Two."}])
    lines = api_for(owner).get(f"/api/datasets/{dataset.pk}/export/csv/", HTTP_ACCEPT="text/csv").streaming_content
    assert [next(lines), next(lines)][1] == b"1,One.\r\n"
    with CaptureQueriesContext(connection) as queries:
        assert next(lines) == b"2,Two.\r\n"
    assert queries
