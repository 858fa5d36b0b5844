"""The example bodies on the API's own page of documentation."""

import pytest

from tests.support.designs import document_rows


@pytest.mark.in_project
def test_the_examples_that_set_up_a_first_study_work_as_they_are_shown(make, owner, api_for, fake_chat):
    api, dataset = api_for(owner), make.dataset(document_rows(2))
    paths = api.get("/api/schema/").json()["paths"]
    for path in ("/api/projects/", *(f"/api/datasets/{{id}}/{each}/" for each in ("studies", "samples", "chat-plans"))):
        example = paths[path]["post"]["requestBody"]["content"]["application/json"]["example"]
        assert api.post(path.format(id=dataset.pk), example, format="json").status_code == 201, (path, example)
