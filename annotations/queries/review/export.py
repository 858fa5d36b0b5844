"""A Dataset as a table that imports again."""

from collections.abc import Iterator
from typing import Any

from django_scopes import scope

from annotations.files.exports import csv_lines, json_lines
from annotations.models import Dataset
from annotations.queries.datasets import with_outputs
from simplifier.errors import InputError

SENTENCES_PER_READ = 500


def export_dataset(dataset: Dataset, format: str) -> Iterator[bytes]:
    """A stream in the format jsonl or csv. It can be read after the caller's scope has ended."""
    systems = list(dataset.systems.filter(ready=True).values_list("name", flat=True))
    notes = sorted(dataset.sentences.get(position=0).notes)
    columns = ["ID", "ORIGINAL", *systems, *notes]
    if len({each.casefold() for each in columns}) < len(columns):
        raise InputError("Two columns of this dataset would have the same name, so it can’t be exported as a table.")
    records = ({column: record[column] or "" for column in columns} for record in _records(dataset))
    return json_lines(records) if format == "jsonl" else csv_lines(columns, records)


def _records(dataset: Dataset) -> Iterator[dict[str, Any]]:
    for start in range(0, dataset.size, SENTENCES_PER_READ):
        with scope(project=dataset.project_id):
            batch = dataset.sentences.filter(position__gte=start).order_by("position")[:SENTENCES_PER_READ]
            sentences = with_outputs(dataset, list(batch))
        for each in sentences:
            outputs = {name: output and output["text"] for name, output in each["outputs"].items()}
            yield {"ID": each["id"], "ORIGINAL": each["original"], **outputs, **each["notes"]}
