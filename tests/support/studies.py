from datetime import timedelta

from django.utils import timezone

from annotations.judging.actions import advance
from annotations.judging.admission import give_consent
from annotations.models import Choice, Seat
from annotations.results.queries import study_results
from tests.support.crowd import choose
from tests.support.paid import Participant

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
