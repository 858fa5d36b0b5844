"""Using Mechanical Turk's requester website in place of its API: the files to post there, and the results it gives."""

import csv
import io
import json
import random
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from django.http import HttpRequest, StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from annotations.core.api import MemberEndpoint
from annotations.core.pages import member_page
from annotations.core.schema import A_FILE
from annotations.core.transfers import attachment
from annotations.crowds.imports.columns import folded_header
from annotations.crowds.mturk import ROUTE
from annotations.crowds.mturk.hits import as_html, obstacle_to_hits, page_layout
from annotations.crowds.mturk.operations import DOWNLOAD_BATCH_FILES
from annotations.crowds.platforms import BatchRow, ResultsFormat
from annotations.crowds.quotes import open_work
from annotations.files.grid import Row, Table
from annotations.judging.answers import hit_response
from annotations.models import Study
from simplifier.errors import InputError
from simplifier.text import canonical


def batch_archive(study: Study) -> bytes:
    """Return a zip of the layout and of the input files that post the Study's open Seats.

    There is an input file for each number of assignments, because a batch can have only one such number.
    """
    if study.state != Study.State.OPEN or study.simulated:
        raise InputError("Batch files can be made only for an open study with real workers.")
    if obstacle := obstacle_to_hits(study) or _obstacle_to_matching(study):
        raise InputError(obstacle)
    above = ["above"] if study.show_original else []
    chance, by_seats = random.Random(study.seed), defaultdict(list)
    for pair, seats in open_work(study):
        texts = [as_html(pair.original), as_html(pair.candidate)]
        row = texts if study.sides == Study.Sides.ORIGINAL_AT_A else chance.sample(texts, 2)
        by_seats[seats].append([*row, as_html(pair.source)] if above else row)
    if not by_seats:
        raise InputError("There is nothing to post: every seat is filled, held or already in a HIT.")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("layout.html", page_layout(study))
        for seats, rows in by_seats.items():
            table = io.StringIO()
            csv.writer(table).writerows([["text_a", "text_b", *above], *rows])
            archive.writestr(f"input-{seats}-assignments.csv", table.getvalue())
    return packed.getvalue()


def _obstacle_to_matching(study: Study) -> str:
    """Return why a batch's results, whose rows are matched by their two texts, could not be imported, or ""."""
    pairs = study.pairs.exclude(source="").values_list("original", "candidate")
    texts = [frozenset(map(canonical, pair)) for pair in pairs]
    if len(set(texts)) == len(texts):
        return ""
    return (
        "Two of this study’s pairs have the same texts under different originals, and a batch’s results could not tell "
        "them apart. Post the HITs through the API, or use another route."
    )


def _batch_response(study: Study) -> StreamingHttpResponse:
    return attachment(f"study-{study.pk}-batch-files.zip", iter([batch_archive(study)]))


@member_page(Study, GET=DOWNLOAD_BATCH_FILES)
def batch_files(request: HttpRequest, study: Study) -> StreamingHttpResponse:
    return _batch_response(study)


class BatchFiles(MemberEndpoint):
    model, operations = Study, {"GET": DOWNLOAD_BATCH_FILES}

    @extend_schema(summary="Download the files for Mechanical Turk's website", responses=A_FILE)
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        return _batch_response(self.row)


class BatchResults(ResultsFormat):
    """The file Batch_…_batch_results.csv."""

    route = ROUTE.name
    unwritten_columns = ("APPROVE", "REJECT")

    def recognises(self, table: Table) -> bool:
        return {"workerid", "assignmentid"} <= set(map(folded_header, table.header))

    def with_plain_answers(self, table: Table) -> Table:
        """Add a column for each question that a crowd-form stored as JSON, or as one true-or-false column an option."""
        added = [_plain_answers(dict(zip(table.header, row.cells, strict=True))) for row in table.rows]
        names = [name for name in dict.fromkeys(name for row in added for name in row) if name not in table.header]
        rows = [
            Row(row.number, row.cells + [extra.get(name, "") for name in names])
            for row, extra in zip(table.rows, added, strict=True)
        ]
        return Table(table.name, table.header + names, rows, table.titles)

    def read_row(self, cells: Mapping[str, str]) -> BatchRow:
        row = BatchRow(cells["assignmentid"], rejected=cells.get("assignmentstatus", "").casefold() == "rejected")
        if "answer.swapped" not in cells:  # The batch was not posted with our layout.
            return row
        fields = {name.removeprefix("answer."): cell for name, cell in cells.items() if name.startswith("answer.")}
        return row._replace(page=hit_response(fields), is_garbled=cells["answer.swapped"] not in ("0", "1"))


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
