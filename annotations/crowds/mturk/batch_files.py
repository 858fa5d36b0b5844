"""The files that post a Study's open Seats through Mechanical Turk's website, without the API."""

import csv
import io
import random
import zipfile
from collections import defaultdict

from django.http import StreamingHttpResponse

from annotations.core.transfers import attachment
from annotations.crowds.mturk.hits import as_html, page_layout
from annotations.crowds.quotes import open_work
from annotations.models import Study
from simplifier.errors import InputError


def batch_archive(study: Study) -> bytes:
    """A zip of the layout, and an input file for each number of assignments, since a batch has only one."""
    if study.state != Study.State.OPEN or study.simulated:
        raise InputError("Batch files can be made only for an open study with real workers.")
    chance, by_seats = random.Random(study.seed), defaultdict(list)
    for pair, seats in open_work(study):
        texts = [as_html(pair.original), as_html(pair.candidate)]
        by_seats[seats].append(texts if study.sides == Study.Sides.ORIGINAL_AT_A else chance.sample(texts, 2))
    if not by_seats:
        raise InputError("There is nothing to post: every seat is filled, held or already in a HIT.")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("layout.html", page_layout(study))
        for seats, rows in by_seats.items():
            table = io.StringIO()
            csv.writer(table).writerows([["text_a", "text_b"], *rows])
            archive.writestr(f"input-{seats}-assignments.csv", table.getvalue())
    return packed.getvalue()


def batch_response(study: Study) -> StreamingHttpResponse:
    return attachment(f"study-{study.pk}-batch-files.zip", iter([batch_archive(study)]))
