"""Opening the studies of a load test, in a process that has the server's database."""

import json
from types import SimpleNamespace

from django_scopes import scope

from annotations.core.access import first_user
from annotations.datasets.actions.importing import import_dataset
from annotations.projects.actions import create_project
from annotations.studies.actions import create_study
from annotations.studies.designs import design_of
from tests.support.designs import SYSTEMS, document_rows, open_design
from tests.support.studies import dataset_of


def print_opened(wanted, documents):
    """Open a study with each of the settings in the JSON list `wanted`, and print what a load test needs of them."""
    owner, opened = first_user(), []
    project = create_project(owner=owner, name="Load")

    def draft(rows, **settings):
        return create_study(dataset=import_dataset(project=project, name="notes", file=dataset_of(rows)), **settings)

    with scope(project=project.pk):
        for settings in json.loads(wanted):
            rows = document_rows(documents, SYSTEMS[:2] if settings["design"] == "head-to-head" else SYSTEMS)
            study = open_design(SimpleNamespace(draft=draft), owner, rows=rows, **settings)
            one_reading = design_of(study).one_reading
            opened.append(
                {"id": study.pk, "design": study.design, "link": study.judge_path, "one_reading": one_reading}
            )
    print(json.dumps(opened))
