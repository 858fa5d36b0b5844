"""The results of stored ranking, rating and comprehension studies, and of a study's own questions."""

import json

import pytest
from django.test import Client

from annotations.results.queries import study_results
from annotations.studies import actions
from tests.support.designs import EVERY_KIND, document_rows, open_design, read_all

pytestmark = pytest.mark.in_project

SETTINGS = {
    "ranking": {"questions": EVERY_KIND},
    "rating": {"questions": EVERY_KIND[:4]},
    "comprehension": {"no_text": True, "closed_book": True},
    "gain": {"questions": EVERY_KIND},
}


def varied(assignment, field):
    if field.question["kind"] == "text":
        return "A private remark"
    return str((assignment.pk * 7 // 3 + field.index) % (len(field.options) or 100))


def answered(make, owner, design, **settings):
    study = open_design(make, owner, design, document_rows(3), judges=2, **SETTINGS[design] | settings)
    read_all(study, *(f"reader {n}" for n in range(10 if design == "comprehension" else 2)), fill=varied)
    return study


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.mark.parametrize("design", SETTINGS)
def test_closing_stores_the_results_that_the_page_and_the_api_showed(make, owner, project, api_for, design):
    study = answered(make, owner, design)
    running = study_results(study)
    assert running["judgements"]["counted"] == running["judgements"]["needed"] > 0

    actions.close_study(study)

    closed = api_for(owner).get(f"/api/studies/{study.pk}/results/").json()
    changing = dict.fromkeys(("state", "snapshot", "snapshot_at"))
    assert closed["snapshot"] == 1
    assert json.dumps(closed | changing) == json.dumps(running | changing)
    page = signed_in(owner).get(f"/studies/{study.pk}/").text
    assert ('id="table-accuracy"' if design == "comprehension" else "Mean rating: trust") in page
