"""Exports as HTTP responses, for pages and the API alike."""

import re
from collections.abc import Iterator

from django.db.models import Model
from django.http import Http404, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotations.core.audit import Event, audit
from annotations.corpora.exports import export_pairs
from annotations.crowds.mturk.batch_files import batch_archive
from annotations.datasets.actions.trials import reading_view_of
from annotations.datasets.exports import export_dataset
from annotations.models import Dataset, Job, Study
from annotations.models.corpora import Corpus
from annotations.models.review import Queue
from annotations.results.exports import export_judgements
from annotations.review.queries.items import export_reviews

_CONTENT_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv; charset=utf-8", "zip": "application/zip"}
_CORPUS_TYPES = {"jsonl": _CONTENT_TYPES["jsonl"], "tsv": "text/tab-separated-values; charset=utf-8"}
_STUDY_FILES = {"jsonl": "judgements.jsonl", "csv": "judgements.csv", "gain": "gain-table.csv"}


def audited(response: HttpResponseBase, row: Model) -> HttpResponseBase:
    """Every member's download passes here, so none can be left out of the audit log."""
    if found := re.search(r'^attachment; filename="(.*)"', response.get("Content-Disposition", "")):
        audit(Event.EXPORT, row, f"downloaded {found[1]}")
    return response


def export_response(study: Study, format: str) -> StreamingHttpResponse:
    if format not in _STUDY_FILES:
        raise Http404
    filename = f"study-{study.pk}-{'simulated-' if study.simulated else ''}{_STUDY_FILES[format]}"
    return _attachment(filename, export_judgements(study, format))


def identified_response(study: Study) -> StreamingHttpResponse:
    return _attachment(f"study-{study.pk}-judgements-with-ids.csv", export_judgements(study, "csv", with_ids=True))


def batch_response(study: Study) -> StreamingHttpResponse:
    return _attachment(f"study-{study.pk}-batch-files.zip", iter([batch_archive(study)]))


def reviews_response(queue: Queue, format: str) -> StreamingHttpResponse:
    filename = f"queue-{queue.pk}-{'simulated-' if queue.simulated else ''}{queue.rubric_name}.{format}"
    return _attachment(filename, export_reviews(queue, format))


def dataset_response(dataset: Dataset, format: str) -> StreamingHttpResponse:
    return _attachment(f"dataset-{dataset.pk}.{format}", export_dataset(dataset, format))


def corpus_response(corpus: Corpus, format: str, *, unreviewed: bool = False) -> StreamingHttpResponse:
    filename = f"{'unreviewed-links' if unreviewed else 'aligned'}.{format}"
    return _attachment(filename, export_pairs(corpus, format, unreviewed=unreviewed), _CORPUS_TYPES)


def reading_view_response(job: Job) -> StreamingHttpResponse:
    page = iter([reading_view_of(job).encode()])
    return _attachment(f"reading-view-{job.pk}.html", page, {"html": "text/html; charset=utf-8"})


def _attachment(
    filename: str, content: Iterator[bytes], types: dict[str, str] = _CONTENT_TYPES
) -> StreamingHttpResponse:
    content_type = types.get(filename.rpartition(".")[2])
    if content_type is None:
        raise Http404
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return StreamingHttpResponse(content, content_type=content_type, headers=headers)
