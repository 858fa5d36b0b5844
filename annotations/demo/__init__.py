"""Building the demo Project. Its texts are invented and, like its rewrites, questions and key facts, model-written."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from django_scopes import scope

from annotations.core.access import projects_of
from annotations.datasets.actions.importing import import_dataset
from annotations.datasets.actions.scores import score_dataset
from annotations.datasets.actions.simplifying import DEFAULT_NAME, start_simplifier
from annotations.datasets.queries import project_config
from annotations.demo.simulation import (
    UNEVENNESS,
    add_reviews,
    add_reviews_of_facts,
    simulate_judgements,
    simulate_model_judge,
)
from annotations.files.datasets import read_dataset
from annotations.files.text import InputFile
from annotations.jobs.actions import resume_job
from annotations.models import Dataset, Job, Project, Study, User
from annotations.projects.actions import create_project
from annotations.review.actions.key_facts import upload_key_facts
from annotations.studies.actions import clear_study, close_study, create_study, open_study, set_text_questions
from annotations.studies.designs import design_of
from annotations.studies.plan import plan_study
from annotations.studies.question_tables import read_questions
from simplifier.errors import LaymakerError

SENTENCES = Path(__file__).with_name("sentences.tsv")
DATASET_NAME = "Invented clinical sentences"
REFERENCE = {"model-written reference": "reference"}
DOCUMENTS, QUESTIONS = Path(__file__).with_name("documents.tsv"), Path(__file__).with_name("questions.tsv")
KEY_FACTS = Path(__file__).with_name("key_facts.tsv")
DOCUMENTS_NAME = "Twelve invented documents (model-written)"
TO_TRY: dict[str, dict[str, Any]] = {
    "Try finding the best system": {"design": "best"},
    "Try head to head": {"design": "head-to-head", "systems": ["plain", "friendly"]},
    "Try ranking": {"design": "ranking"},
    "Try rating": {"design": "rating"},
    "Try a comprehension test": {"design": "comprehension"},
}
FINISHED: dict[str, dict[str, Any]] = {
    "A finished study of documents": {"design": "gain", "seed": "1"},
    "A finished ranking": {"design": "ranking", "judges": 4, "seed": "2"},
    "A finished rating study": {"design": "rating", "judges": 3, "seed": "3"},
    "A finished comprehension test": {
        "design": "comprehension",
        "judges": 5,
        "seed": "4",
        "no_text": True,
        "questionnaire": ["health-literacy"],
    },
}
RUNS: dict[str, dict[str, Any]] = {"PhraseTable": {"method": "phrase-table"}, DEFAULT_NAME: {}}


def build_demo(owner: User, *, run_job: Callable[[Job], None]) -> None:
    """Create the owner's demo Project, or add whatever it still lacks after an interrupted start."""
    project = projects_of(owner).filter(is_demo=True).first() or create_project(owner=owner, name="Demo", is_demo=True)
    with scope(project=project.pk):
        dataset = _imported(project, DATASET_NAME, SENTENCES, REFERENCE)
        try:
            for name, settings in RUNS.items():
                _simplify(dataset, name, settings, run_job)
        except LaymakerError as error:
            _add_studies(dataset, owner, suffix=f" (without {DEFAULT_NAME})")
            add_other_designs(project, owner)
            raise LaymakerError(
                f"The demo lacks the system {DEFAULT_NAME} until a start at which it can run. {error}"
            ) from error
        _add_studies(dataset, owner, suffix="")
        add_other_designs(project, owner)


def _imported(project: Project, name: str, path: Path, columns: dict[str, str] | None = None) -> Dataset:
    """Return the Dataset of this name, after importing it if that is still to do."""
    stored = Dataset.objects.filter(ready=True, name=name).first()
    return stored or import_dataset(project=project, name=name, file=read_dataset(path, columns))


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
    _finished(dataset, owner, name=f"A finished study with simulated judgements{suffix}")
    _opened(dataset, owner, name=f"Try judging{suffix}", pairs_per_worker=20)
    add_reviews(dataset, suffix=suffix)
    add_model_judge(dataset, owner, suffix=suffix)


def add_model_judge(dataset: Dataset, owner: User, *, suffix: str = "") -> None:
    """Add a finished Study of a random part of the Dataset, with a made-up model judge of all of it."""
    name = f"A sample with a simulated model judge{suffix}"
    simulate_model_judge(_finished(dataset, owner, name=name, unevenness=UNEVENNESS, sample=25, judges=5, seed=1))


def add_other_designs(project: Project, owner: User) -> None:
    """Add the documents, with reviews of their facts and an open Study of each further Design.

    Finished Studies and a finished review, all simulated, fill every column of the documents' scorecard.
    """
    dataset = _imported(project, DOCUMENTS_NAME, DOCUMENTS)
    for name, settings in FINISHED.items():
        _finished(dataset, owner, name=name, **settings)
    for name, settings in TO_TRY.items():
        _opened(dataset, owner, name=name, **settings)
    if not dataset.samples.filter(ready=True).exists():
        upload_key_facts(dataset, InputFile.at(KEY_FACTS))
    score_dataset(dataset)
    add_reviews_of_facts(dataset)


def _finished(dataset: Dataset, owner: User, *, name: str, unevenness: float = 0, **settings: Any) -> Study:
    """Return the simulated Study of this name, after adding, filling and closing it as far as that is still to do."""
    study = _opened(dataset, owner, name=name, simulated=True, **settings)
    if study.state == Study.State.OPEN:
        simulate_judgements(study, unevenness)
        close_study(study)
    return study


def _opened(dataset: Dataset, owner: User, *, name: str, **settings: Any) -> Study:
    """Return the Study of this name, after creating, clearing and opening it as far as that is still to do."""
    study = dataset.studies.filter(name=name).first() or create_study(dataset=dataset, name=name, **settings)
    if study.state == Study.State.DRAFT:
        if design_of(study).has_text_questions and not study.text_questions.exists():
            set_text_questions(study, read_questions(dataset, InputFile.at(QUESTIONS)))
        clear_study(study, owner=owner, digest=plan_study(study).digest)
        open_study(study)
    return study
