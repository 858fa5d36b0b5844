import pytest
from django_scopes import scope

from annotations.chat.systems import plan_systems
from annotations.corpora.actions import import_corpus
from annotations.corpora.files import read_corpus_file
from annotations.crowds.entrances import add_panel
from annotations.datasets.actions.importing import store_upload
from annotations.datasets.actions.simplifying import start_simplifier
from annotations.files.text import InputFile
from annotations.models import StringTable, Term
from annotations.models.review import Abbreviation, Split
from annotations.predictions.actions import add_scores
from annotations.review.actions.key_facts import draft_key_facts
from annotations.review.actions.queues import invite
from annotations.review.actions.samples import draw_sample
from simplifier.alignment.settings import Settings
from tests.support.designs import drafted_question
from tests.support.paid import start

PAIR = b"SOURCE,TARGET\nEdema.,Swelling."


@pytest.fixture
def rows(make, project, mturk, fake_chat):
    """One row of each table that a route can name."""
    with scope(project=project.pk):
        study = make.study()
        sample, recruitment = draw_sample(dataset=study.dataset), start(study, "mturk")
        plan = plan_systems(dataset=study.dataset, models=["small"])
        return {
            "chat-plans": plan,
            "chat-runs": plan.runs.get(),
            "model-judges": add_scores(study, file=InputFile("s.csv", b"SYSTEM,ID,ease\nmixed,s0,0.5")),
            "drafted-questions": drafted_question(study, plan.runs.get()),
            "projects": project,
            "uploads": store_upload(project=project, file=InputFile("t.txt", b"Edema.")),
            "datasets": study.dataset,
            "systems": study.dataset.systems.first(),
            "jobs": start_simplifier(dataset=study.dataset),
            "strings": StringTable.objects.create(project=project, language="fr"),
            "terms": Term.objects.create(project=project, term="edema"),
            "studies": study,
            "recruitments": recruitment,
            "ledger": recruitment.ledger.create(project=project, kind="create-hit"),
            "entrances": add_panel(study=study, name="Panel"),
            "key-facts": draft_key_facts(study.dataset.sentences.first(), ["A fact."], model="a-model")[0],
            "samples": sample,
            "queues": sample.queues.first(),
            "splits": Split.objects.create(
                project=project,
                queue=sample.queues.first(),
                seed=0,
                development_percent=20,
                development=study.dataset,
                test=study.dataset,
            ),
            "reviewers": invite(sample.queues.first(), name="Reviewer"),
            "corpora": import_corpus(
                project=project, files=read_corpus_file(InputFile("a.csv", PAIR)), settings=Settings()
            ),
            "abbreviations": Abbreviation.objects.create(project=project, short="MS"),
        }
