"""Files for a study to start from, and workers who judge it through the actions, with no server."""

from datetime import timedelta

from django.utils import timezone

from annotations.datasets.actions.importing import outputs_table
from annotations.files.datasets import read_dataset_table, to_dataset
from annotations.files.roles import ColumnRole, guess_roles
from annotations.files.text import InputFile, Reading
from annotations.judging.actions import advance
from annotations.judging.admission import give_consent
from annotations.models import Choice, Seat
from annotations.results.queries import study_results
from tests.support.crowd import choose
from tests.support.paid import Participant
from tests.support.samples import as_csv

ONE_PAIR = [{"ORIGINAL": "Edema.", "out": "Swelling."}]


def join(study, name):
    give_consent(study=study, worker_id=name, secret=name)
    return advance(study=study, secret=name).current


def answer(study, name, assignment, choice=None):
    choice = Choice(choice or choose(name, *assignment.texts))
    return advance(study=study, secret=name, answer=(assignment.key, choice)).current


def judge_all(study, *names):
    seen = []
    for name in names:
        assignment = join(study, name)
        while assignment:
            seen.append(assignment)
            assignment = answer(study, name, assignment)
    return seen


def let_holds_expire():
    Seat.objects.filter(state="held").update(deadline=timezone.now() - timedelta(seconds=1))


def counted(study):
    return study_results(study)["judgements"]


def on_link(study, name, **options):
    return Participant(f"{study.judge_path}?worker={name}", name, **options).agree()


def _confirmed(table, known=None):
    """Read a table as a user would who answers each question about a column with "system"."""
    return to_dataset(table, [each.role or ColumnRole.SYSTEM for each in guess_roles(table, known=known)])


def dataset_of(rows):
    """Return these rows as a file that is ready to import."""
    return _confirmed(read_dataset_table(InputFile("notes.csv", as_csv(rows).encode())))


def more_outputs(study, name, data):
    """Return a file of further outputs for a study's dataset, ready to import."""
    return _confirmed(*outputs_table(study.dataset, InputFile(name, data), Reading()))
