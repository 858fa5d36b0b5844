"""A Dataset as a table that imports again."""

from collections.abc import Iterator
from typing import Any

from django.http import StreamingHttpResponse
from django_scopes import scope

from annotations.core.downloads import attachment
from annotations.datasets.queries import document_count, with_outputs
from annotations.files.exports import csv_lines, json_lines
from annotations.files.rewrites import ROWS_READ
from annotations.files.roles import ColumnRole, header_for
from annotations.models import Dataset, System

SENTENCES_PER_READ = 500


def export_dataset(dataset: Dataset, format: str) -> Iterator[bytes]:
    """A stream in the format jsonl or csv. It can be read after the caller's scope has ended."""
    systems = {_header(system): system.name for system in dataset.systems.filter(ready=True)}
    notes = {header_for(name, ColumnRole.NOTE): name for name in sorted(dataset.sentences.get(position=0).notes)}
    own = {"ID": "id", **({"DOCUMENT": "document"} if document_count(dataset) else {}), "ORIGINAL": "original"}
    records = (
        {header: each[key] or "" for header, key in own.items()}
        | {header: (each["outputs"].get(name) or {}).get("text", "") for header, name in systems.items()}
        | {header: each["notes"][name] or "" for header, name in notes.items()}
        for each in _sentences(dataset)
    )
    return json_lines(records) if format == "jsonl" else csv_lines([*own, *systems, *notes], records)


def _header(system: System) -> str:
    role = ColumnRole.REFERENCE if system.kind == System.Kind.REFERENCE else ColumnRole.SYSTEM
    first = system.outputs.order_by("sentence__position").values_list("sentence__text", "text")[:ROWS_READ]
    return header_for(system.name, role, list(first))


def _sentences(dataset: Dataset) -> Iterator[dict[str, Any]]:
    for start in range(0, dataset.size, SENTENCES_PER_READ):
        with scope(project=dataset.project_id):
            batch = dataset.sentences.filter(position__gte=start).order_by("position")[:SENTENCES_PER_READ]
            sentences = with_outputs(dataset, list(batch))
        yield from sentences


def dataset_response(dataset: Dataset, format: str) -> StreamingHttpResponse:
    return attachment(f"dataset-{dataset.pk}.{format}", export_dataset(dataset, format))
