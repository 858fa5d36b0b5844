"""What a researcher's pages do with a file, or a step, that is not as expected."""

import pytest
from django.test import Client

from annotations.models import Study


@pytest.mark.in_project
def test_a_refused_study_keeps_what_was_typed(make, owner, client):
    client.force_login(owner)
    path = f"/datasets/{make.dataset().pk}/new-study/"
    filled = {field.name: field.value() for field in client.get(path).context["form"] if field.value()}

    typed = {"design": "head-to-head", "systems": ["twin"], "consent": "What our board approved."}
    page = client.post(path, filled | typed)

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
