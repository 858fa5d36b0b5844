"""Building the demo Project. Its sentences are invented and, like its references, model-written."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from django_scopes import scope

from annotations.core.access import projects_of
from annotations.datasets.actions.importing import import_dataset
from annotations.datasets.actions.scores import score_dataset
from annotations.datasets.actions.simplifying import DEFAULT_NAME, start_simplifier
from annotations.datasets.queries import project_config
from annotations.demo.simulation import add_reviews, simulate_judgements
from annotations.files.datasets import read_dataset
from annotations.jobs.actions import resume_job
from annotations.models import Dataset, Job, Study, User
from annotations.projects.actions import create_project
from annotations.studies.actions import clear_study, close_study, create_study, open_study
from annotations.studies.plan import plan_study
from simplifier.errors import LaymakerError

SENTENCES = Path(__file__).with_name("sentences.tsv")
DATASET_NAME = "Invented clinical sentences"
RUNS: dict[str, dict[str, Any]] = {"PhraseTable": {"method": "phrase-table"}, DEFAULT_NAME: {}}


def build_demo(owner: User, *, run_job: Callable[[Job], None]) -> None:
    """Create the owner's demo Project, or add whatever it still lacks after an interrupted start."""
    project = projects_of(owner).filter(is_demo=True).first() or create_project(owner=owner, name="Demo", is_demo=True)
    with scope(project=project.pk):
        dataset = Dataset.objects.filter(ready=True, name=DATASET_NAME).first() or import_dataset(
            project=project,
            name=DATASET_NAME,
            file=read_dataset(SENTENCES, {"model-written reference": "reference"}),
        )
        try:
            for name, settings in RUNS.items():
                _simplify(dataset, name, settings, run_job)
        except LaymakerError as error:
            _add_studies(dataset, owner, suffix=f" (without {DEFAULT_NAME})")
            raise LaymakerError(
                f"The demo lacks the system {DEFAULT_NAME} until a start at which it can run. {error}"
            ) from error
        _add_studies(dataset, owner, suffix="")


def _simplify(dataset: Dataset, name: str, settings: dict[str, Any], run_job: Callable[[Job], None]) -> None:
    """Run a simplifier on the Dataset as the System `name`, or finish an earlier run of it."""
    job = dataset.jobs.filter(system__name=name).first() or start_simplifier(
        dataset=dataset, name=name, config=project_config(language=dataset.language, **settings)
    )
    if job.state != Job.State.DONE:
        resume_job(job)
        run_job(job)


def _add_studies(dataset: Dataset, owner: User, *, suffix: str) -> None:
    """Score the Dataset, and add a finished and an open example of both a Study and a review."""
    score_dataset(dataset)
    finished = _opened(dataset, owner, name=f"A finished study with simulated judgements{suffix}", simulated=True)
    if finished.state == Study.State.OPEN:
        simulate_judgements(finished)
        close_study(finished)
    _opened(dataset, owner, name=f"Try judging{suffix}", pairs_per_worker=20)
    add_reviews(dataset, suffix=suffix)


def _opened(dataset: Dataset, owner: User, *, name: str, **settings: Any) -> Study:
    """Return the Study of this name, after creating, clearing and opening it as far as that is still to do."""
    study = dataset.studies.filter(name=name).first() or create_study(
        dataset=dataset, systems=None, name=name, **settings
    )
    if study.state == Study.State.DRAFT:
        clear_study(study, owner=owner, digest=plan_study(study).digest)
        open_study(study)
    return study
