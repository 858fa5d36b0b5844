"""What a researcher's pages do with a file, or a step, that is not as expected."""

import pytest
from django.test import Client

from annotations.files.datasets import read_dataset_table
from annotations.models import Study
from annotations.web.column_guesses import guessed_roles
from tests.support.samples import as_csv

TEXT = "She reports dyspnea when she climbs the stairs to her flat."


@pytest.mark.parametrize(
    ("row", "roles"),
    [
        ({"No.": "1", "Ward": "Surgery", "Ours": TEXT, "source_text": TEXT}, "note note system original"),
        ({"Sentence": TEXT, "Ours": TEXT, "Comments": TEXT, "Late": ""}, "original system note system"),
        ({"Source": "Letter", "Text": TEXT, "Terse (system)": "Puffed."}, "note original system"),
        ({"Input": "Edema.", "ORIGINAL": "Edema.", "REF": "Swelling."}, "system original reference"),
    ],
)
def test_the_preview_guesses_the_original_and_keeps_labels_from_being_judged(row, roles):
    assert guessed_roles(read_dataset_table("t.csv", as_csv([row]).encode())) == roles.split()


def test_a_refused_study_keeps_what_was_typed(make, owner, client):
    client.force_login(owner)
    path = f"/datasets/{make.dataset().pk}/new-study/"
    filled = {field.name: field.value() for field in client.get(path).context["form"] if field.value()}

    page = client.post(path, filled | {"design": "head-to-head", "consent": "What our board approved."})

    assert "two systems" in page.context["form"].non_field_errors()[0]
    assert "What our board approved.</textarea>" in page.text
    assert not Study.objects.exists()


def test_a_refused_request_gets_one_of_our_pages_that_says_what_to_do(make, owner):
    pause, client = f"/studies/{make.study().pk}/pause/", Client(enforce_csrf_checks=True)
    client.force_login(owner)
    for page, status, advice in (
        (client.get("/", headers={"Host": "tunnel.example.org"}), 400, "LAYMAKER_URL"),
        (client.post(pause), 403, "reload the page"),
        (client.get(pause), 405, "repeat it"),
    ):
        assert (page.status_code, advice in page.text, "style.css" in page.text) == (status, True, True)
