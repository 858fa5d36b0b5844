"""A Study's counted judgements as a file."""

from collections.abc import Iterator
from typing import Any

from django.http import Http404, StreamingHttpResponse
from django_scopes import scope

from annotations.core.downloads import attachment
from annotations.files.exports import csv_lines, json_lines
from annotations.models import Study, Worker
from annotations.results.gain_files import UNJUDGED
from annotations.results.pairs import PAIRS_PER_READ, describe_pairs
from annotations.studies.evaluation import require_opened
from annotations.studies.selection import study_sentences
from simplifier.metrics.evaluation import numbered
from simplifier.text import canonical

JUDGEMENT_COLUMNS = (
    *("pair", "worker", "original", "candidate", "verdict", "systems", "sentences", "side", "choice", "route"),
    *("verified", "simulated", "judged_at", "original_rating", "candidate_rating"),
)
GAIN_COLUMNS = (
    "SYSTEM",
    "SENTENCE",
    "WORKER",
    "VERDICT",
    "ORIGINAL",
    "JUDGES",
    "SIMULATED",
    "PAIR",
    "SIDE",
    "DOCUMENT",
)


def export_judgements(study: Study, format: str, *, with_ids: bool = False) -> Iterator[bytes]:
    """A stream in the format jsonl, csv or gain. It can be read after the caller's scope has ended.

    Only an owner may ask for it `with_ids`.
    """
    require_opened(study)
    if format == "gain":
        design = _design_columns(study)
        rows = (row | {key: each[str(row["SYSTEM"])] for key, each in design.items()} for row in _gain_rows(study))
        return csv_lines((*GAIN_COLUMNS, *design), rows)
    columns = (*JUDGEMENT_COLUMNS, *(["worker_id"] if with_ids else []))
    ids = dict(Worker.objects.values_list("pseudonym", "external_id")) if with_ids else {}
    rows = (pair | vote | {"worker_id": ids.get(vote["worker"])} for pair in _all(study) for vote in pair["votes"])
    records = ({key: row[key] for key in columns} for row in rows)
    return json_lines(records) if format == "jsonl" else csv_lines(columns, records)


def _all(study: Study) -> Iterator[dict[str, Any]]:
    after = 0
    while True:
        with scope(project=study.project_id):
            pairs = list(study.pairs.filter(pk__gt=after).order_by("pk")[:PAIRS_PER_READ])
            described = describe_pairs(study, pairs)
        if not pairs:
            return
        yield from described
        after = pairs[-1].pk


def _design_columns(study: Study) -> dict[str, dict[str, object]]:
    """By column, each System's value."""
    systems = list(study.systems.all())
    if study.design == Study.Design.BEST:
        return {"STOPPED": {each.name: study.stopped.get(str(each.pk), 0) for each in systems}}
    return {"BASELINE": {systems[1].name: systems[0].name}} if study.design == Study.Design.HEAD_TO_HEAD else {}


def _gain_rows(study: Study) -> Iterator[dict[str, object]]:
    """What `laymaker gain` needs to give the Study's figures again."""
    with scope(project=study.project_id):
        sentences = study_sentences(study, "label", "text", "document")
        systems = list(study.systems.all())[study.design == Study.Design.HEAD_TO_HEAD :]
    texts = {label: text for label, text, _ in sentences}
    documents = {label: document for label, _, document in sentences}
    unchanged = {system.name: dict.fromkeys(texts) for system in systems}
    originals = dict(zip(texts, (numbered(map(canonical, texts.values())) + 1).tolist(), strict=True))

    def row(system: str, label: str, vote: dict[str, str], pair: object = "") -> dict[str, object]:
        values = (
            system,
            label,
            vote.get("worker", ""),
            vote["verdict"],
            originals[label],
            study.judges,
            study.simulated,
        )
        return dict(zip(GAIN_COLUMNS, (*values, pair, vote.get("side") or "", documents[label]), strict=True))

    for pair in _all(study):
        for system, labels in pair["sentences"].items():
            for label in labels:
                del unchanged[system][label]
                for vote in pair["votes"] or [{"verdict": UNJUDGED}]:
                    yield row(system, label, vote, pair["pair"])
    for system, labels in unchanged.items():
        yield from (row(system, label, {"verdict": "U"}) for label in labels)


_STUDY_FILES = {"jsonl": "judgements.jsonl", "csv": "judgements.csv", "gain": "gain-table.csv"}


def export_response(study: Study, format: str) -> StreamingHttpResponse:
    if format not in _STUDY_FILES:
        raise Http404
    filename = f"study-{study.pk}-{'simulated-' if study.simulated else ''}{_STUDY_FILES[format]}"
    return attachment(filename, export_judgements(study, format))


def identified_response(study: Study) -> StreamingHttpResponse:
    return attachment(f"study-{study.pk}-judgements-with-ids.csv", export_judgements(study, "csv", with_ids=True))
