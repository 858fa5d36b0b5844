"""Every command as every role, against the roles and audit entries in command_rules.txt."""

from datetime import timedelta
from functools import cached_property
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from django.utils import timezone

from annotations.chat.plans import clear_plan
from annotations.chat.systems import plan_systems
from annotations.core.access import NotFound
from annotations.corpora.actions import draw_batch, import_corpus
from annotations.corpora.files import read_corpus_file
from annotations.corpora.queries import job_of
from annotations.crowds.entrances import add_panel
from annotations.crowds.pay import top_up
from annotations.crowds.quotes import quote
from annotations.crowds.recruitments import pause_recruitment
from annotations.datasets.actions.simplifying import start_simplifier
from annotations.files.text import InputFile
from annotations.jobs.actions import cancel_job
from annotations.jobs.runner import run_to_end
from annotations.judging.exclusions import exclude_worker
from annotations.models import AuditEvent, Recruitment, StringTable, Term, Worker
from annotations.models.review import Abbreviation
from annotations.operations import Role
from annotations.predictions.actions import add_scores
from annotations.projects import accounts
from annotations.projects.actions import set_role
from annotations.review.actions.key_facts import draft_key_facts
from annotations.review.actions.queues import invite
from annotations.review.actions.samples import draw_sample
from annotations.review.actions.writing import import_notes, split_references
from annotations.studies import actions
from laymaker_eval import cli
from simplifier.alignment.settings import Settings
from simplifier.config import Config
from tests.support import paid
from tests.support.designs import drafted_question
from tests.support.middleware import no_scope
from tests.support.review import Person
from tests.support.samples import as_csv, sample_rows
from tests.support.studies import judge_all

pytestmark = pytest.mark.in_project

_LINES = (Path(__file__).parents[1] / "command_rules.txt").read_text().splitlines()
RULES = [tuple(part.strip() for part in line.split("|")) for line in _LINES if not line.startswith("#")]
FILES = {
    "outputs.csv": as_csv(sample_rows()),
    "more.csv": as_csv(
        [{"ORIGINAL": row["ORIGINAL"], "new": row["ORIGINAL"].replace("has", "got")} for row in sample_rows()]
    ),
    "answers.csv": "WORKER,ORIGINAL,CANDIDATE,VERDICT\nw,Patient 0 has dyspnea.,Patient 0 gasps.,S\n",
    "pairs.csv": "SOURCE,TARGET\nPyrexia on day one.,Fever on day one.\nEdema of the leg.,Swelling of the leg.\n",
    "facts.csv": "ORIGINAL,FACT\nPatient 0 has dyspnea.,Breathing is hard.\n",
    "note.txt": "She has edema.",
    "scores.csv": "SYSTEM,ID,ease\nmixed,s0,0.5\n",
    "strings.csv": "English,Your wording\nYes,Oui\n",
    "terms.csv": "term,replacement\nedema,swelling\n",
    "abbreviations.csv": "ABBREVIATION,EXPANSION\nMS,mitral stenosis\n",
}


class Rows:
    """What the rules' words in capitals stand for. Each is made when a rule first names it."""

    feedback = "The answers came far too fast to have been read. " * 3

    def __init__(self, make, project, owner, prolific, request):
        self.request = request
        self.make, self.project, self.owner, self.prolific = make, project, owner, prolific

    @cached_property
    def dataset(self):
        return self.make.dataset()

    @cached_property
    def key_fact(self):
        return draft_key_facts(self.dataset.sentences.first(), ["Breathing is hard."], model="a-model")[0]

    @cached_property
    def job(self):
        return start_simplifier(dataset=self.dataset, config=Config(method="phrase-table"))

    @cached_property
    def cancelled_job(self):
        cancel_job(self.job)
        return self.job

    @cached_property
    def chat_dataset(self):
        self.request.getfixturevalue("fake_chat")
        return self.dataset

    @cached_property
    def chat_model(self):
        self.request.getfixturevalue("fake_chat")
        return "small"

    @cached_property
    def predictor(self):
        return add_scores(self.study, file=InputFile.at(Path("scores.csv")))

    @cached_property
    def drafted_question(self):
        return drafted_question(self.comprehension_draft, self.chat_run)

    @cached_property
    def chat_plan(self):
        return plan_systems(dataset=self.chat_dataset, models=["small"])

    @cached_property
    def chat_run(self):
        return self.chat_plan.runs.get()

    @cached_property
    def cancelled_chat_run(self):
        clear_plan(self.chat_plan, owner=self.owner, digest=self.chat_plan.digest)
        cancel_job(self.chat_run.job)
        return self.chat_run

    @cached_property
    def system(self):
        return self.dataset.systems.last()

    @cached_property
    def term(self):
        return Term.objects.create(project=self.project, term="edema")

    @cached_property
    def strings(self):
        return StringTable.objects.create(project=self.project, language="fr")

    @cached_property
    def draft(self):
        return self.make.draft()

    @cached_property
    def comprehension_draft(self):
        return self.make.draft(design="comprehension")

    @cached_property
    def study(self):
        return self.make.study()

    @cached_property
    def closed_study(self):
        judge_all(self.study, *"abcdefg")
        actions.close_study(self.study)
        return self.study

    @cached_property
    def pilot(self):
        judge_all(pilot := self.make.study(sample_rows(30), judges=3), *"abc")
        return pilot

    @cached_property
    def entrance(self):
        return add_panel(study=self.study, name="Panel")

    @cached_property
    def worker(self):
        judge_all(self.study, "reader")
        return Worker.objects.get().pseudonym

    @cached_property
    def excluded_worker(self):
        exclude_worker(study=self.study, worker=Worker.objects.get(pseudonym=self.worker), reason="No.", by=self.owner)
        return self.worker

    @cached_property
    def quote(self):
        return quote(self.study, platform="prolific")["total_cents"] / 100

    @cached_property
    def recruitment(self):
        paid.sync(started := paid.start(self.study, "prolific", spare=5000))
        return started

    @cached_property
    def paused_recruitment(self):
        pause_recruitment(self.recruitment)
        return self.recruitment

    @cached_property
    def restored_recruitment(self):
        earlier = timezone.now() - timedelta(hours=1)
        Recruitment.objects.filter(pk=self.recruitment.pk).update(restored_at=earlier, old_server_off_at=earlier)
        return self.recruitment

    @cached_property
    def unknown_bonus(self):
        return self.recruitment.ledger.create(project=self.project, kind="bonus", state="unknown")

    @cached_property
    def paid_worker(self):
        """Their slow work waits for a decision, because they came back with the wrong code."""
        started = self.recruitment
        person = paid.arrive(self.prolific).agree().judge(1)
        self.prolific.complete(person.name, "WRONG")
        paid.sync(started)
        return Worker.objects.get().pseudonym

    @cached_property
    def top_up(self):
        started = self.recruitment
        person = paid.arrive(self.prolific).agree().judge()
        self.prolific.advance(600)
        self.prolific.complete(person.name, person.code)
        paid.sync(started)
        return top_up(started)[0]["total_cents"] / 100

    @cached_property
    def sample(self):
        return draw_sample(dataset=self.dataset)

    @cached_property
    def queue(self):
        return self.sample.queues.first()

    @cached_property
    def reviewer(self):
        return invite(self.queue, name="Reviewer")

    @cached_property
    def abbreviation(self):
        return Abbreviation.objects.create(project=self.project, short="MS")

    @cached_property
    def notes(self):
        return import_notes(
            project=self.project, files=[InputFile(f"{n}.txt", b"Bed %d has edema." % n) for n in range(5)]
        )

    @cached_property
    def written_notes(self):
        writer = Person(self.notes, "Writer").open()
        while writer.item:
            writer.send(label="rewritten", text="Puffy.", term=["edema"], lay=["puffiness"])
        return self.notes

    @cached_property
    def split(self):
        return split_references(self.written_notes)

    @cached_property
    def corpus(self):
        files = read_corpus_file(InputFile("pairs.csv", FILES["pairs.csv"].encode()))
        made = import_corpus(project=self.project, files=files, settings=Settings())
        run_to_end(job_of(made), lambda job: None)
        return made

    @cached_property
    def corpus_in_review(self):
        invite(draw_batch(self.corpus, size=1).queue, name="Reviewer")
        return self.corpus

    @cached_property
    def reviewed_corpus(self):
        queue = draw_batch(self.corpus, size=1).queue
        for name in ("One", "Two"):
            Person(queue, name).send(label="accepted", source=["0"], target=["0"])
        return self.corpus


def commands_in(group, path=()):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands_in(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


COMMANDS = dict(commands_in(cli.laymaker))


def name_of(use):
    return next((name for name in COMMANDS if f"{use} ".startswith(f"{name} ")), use)


def test_every_command_has_a_stated_rule():
    assert {name_of(use) for use, _, _ in RULES} == COMMANDS.keys()


@pytest.mark.parametrize("use", [use for use, who, _ in RULES if who == "apart"])
def test_a_command_that_is_not_walked_takes_no_row_of_a_project(use):
    names = [each.name for each in COMMANDS[use].params]
    assert [name for name in names if name in ("pk", "project") or name.endswith("_id")] == []


@pytest.mark.parametrize(
    ("use", "who", "kinds"), [pytest.param(*rule, id=rule[0]) for rule in RULES if rule[1] != "apart"]
)
def test_a_command_needs_its_role_and_leaves_its_audit_entry(
    use, who, kinds, db, make, project, owner, prolific, tmp_path, monkeypatch, request, settings
):
    monkeypatch.setattr("annotations.core.startup.start_django", lambda: None)
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    rows = Rows(make, project, owner, prolific, request)
    values = [getattr(rows, word.lower()) if word.isupper() else word for word in use.split()]
    words = [str(getattr(value, "pk", value)) for value in values]
    set_role(project=project, username=accounts.create_user(username="colleague").username, role="owner")
    settings.QUICK_CHECK = False  # `dataset check` is refused otherwise. No worker runs here, so no model is loaded.

    def run_as(role):
        set_role(project=project, username=owner.username, role=role)
        before = AuditEvent.objects.latest("pk").pk
        with no_scope():
            result = CliRunner().invoke(cli.laymaker, words)
        return result, AuditEvent.objects.filter(pk__gt=before)

    too_low = [] if who == "server" else [None, *(role for role in Role if not role.includes(Role(who)))]
    for role in too_low:
        result, entries = run_as(role)
        assert isinstance(result.exception, NotFound) or "only an owner" in str(result.exception), role
        assert (result.stdout, list(entries)) == ("", []), role
    result, entries = run_as(None if who == "server" else who)
    assert result.exit_code == 0, (result.exception, result.output)
    assert {each.kind for each in entries} == set(kinds.split()) - {"-"}
    assert not entries or entries.earliest("pk").user == owner
