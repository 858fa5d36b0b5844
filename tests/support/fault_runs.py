"""Paid studies on a platform that fails at random, with the job killed at random, checked against the fake's books.

Run as `python -m tests.support.fault_runs FIRST_SEED COUNT` in an installation of its own. It prints JSON.
"""

import json
import os
import random
import signal
import sys
import warnings
from collections import Counter
from contextlib import suppress
from decimal import Decimal

from django.conf import settings
from django.db import connection
from django.utils import timezone
from django_scopes import scope

from annotations.core.startup import start_django

# ruff: noqa: E402
start_django()  # The modules below import the models.

from annotations.core.access import first_user
from annotations.crowds import payments, recruitments
from annotations.crowds.ledger import CREATING
from annotations.crowds.mturk import client
from annotations.crowds.pay import top_up
from annotations.crowds.prolific import client as prolific_client
from annotations.crowds.queries import recruitment_status
from annotations.crowds.sync import settle
from annotations.datasets.actions.importing import import_dataset
from annotations.files.datasets import read_dataset
from annotations.files.text import InputFile
from annotations.jobs.runner import run_next_chunk
from annotations.judging import exclusions
from annotations.models import Judgement, Worker
from annotations.projects.actions import create_project
from annotations.studies import actions
from annotations.studies.plan import plan_study
from simplifier.errors import LaymakerError
from tests.support.fake_mturk import FakeMTurk
from tests.support.fake_prolific import READINGS, FakeProlific
from tests.support.fake_service import DAY
from tests.support.fault_tally import Breach, Event, new_tally
from tests.support.paid import arrive, let_time_pass, start
from tests.support.samples import as_csv, sample_rows

ROUGH_ROUNDS, FILLING_ROUNDS, ENDING_ROUNDS = 9, 30, 14
KINDS = ("create-hit", "create-study", "create-qualification", "publish", "add-places", "approve", "reject", "bonus")
# Short, so that a stalled reply really outlasts the client's patience.
client.TIMEOUT_SECONDS = prolific_client.TIMEOUT_SECONDS = 0.25
settings.PUBLIC_URL = "http://127.0.0.1"
warnings.simplefilter("ignore", DeprecationWarning)


class Run:
    def __init__(self, seed, fake, platform):
        self.chance, self.fake, self.platform = random.Random(seed), fake, platform
        self.tally, self.bonuses, self.people, self.approved_on_the_site = new_tally(), 0, [], []
        self.opening, self.withheld = fake.balance, 0
        # What the platform or its website may spend without asking us, such as a late finisher's second place.
        self.outside_cents, self.has_approved_all = 0, False

    def play(self, project):
        chance, fake = self.chance, self.fake
        file = read_dataset(InputFile("t.csv", as_csv(sample_rows(chance.randint(2, 3))).encode()))
        dataset = import_dataset(project=project, name="t", file=file)
        settings = {"judges": chance.choice([2, 3]), "masters": chance.random() < 0.5}
        self.study = study = actions.create_study(dataset=dataset, **settings)
        actions.clear_study(study, owner=first_user(), digest=plan_study(study).digest)
        actions.open_study(study)
        self.recruitment = start(study, self.platform, spare=chance.choice([0, 30, 300, 3000]))
        fake.chaos, fake.stall_seconds = (random.Random(chance.random()), chance.choice([0.05, 0.15, 0.3])), 0.4
        self.prepare()
        for _ in range(ROUGH_ROUNDS):
            self.one_pass(kill_at=chance.randint(1, 90) if chance.random() < 0.5 else None)
            self.crowd_acts(rough=True)
            with suppress(LaymakerError):
                self.owner_acts()
        self.fill()
        self.end()
        return self.violations()

    def one_pass(self, kill_at=None):
        """A real process runs the job, and dies by SIGKILL before or after its nth statement."""
        job = self.recruitment.job
        job.chunks.update(lease="", due_at=timezone.now())
        after = self.chance.random() < 0.5
        connection.close()
        if (child := os.fork()) == 0:
            statements = iter(range(1, 10**9))

            def deadly(execute, *args):
                is_last = next(statements) == kill_at
                result = None if is_last and not after else execute(*args)
                return os.kill(os.getpid(), signal.SIGKILL) if is_last else result

            try:
                with connection.execute_wrapper(deadly):
                    run_next_chunk("platform", job)
            finally:
                os._exit(0)
        self.tally[Event.KILLS] += os.WIFSIGNALED(os.waitpid(child, 0)[1])
        self.recruitment.refresh_from_db()
        self.tally[Event.UNKNOWN_WRITES_SEEN] += self.recruitment.ledger.filter(
            state__in=["unknown", "sending"]
        ).count()
        self.tally[Breach.CRASHES] += self.recruitment.job.error.startswith("Unexpected")
        self.tally[Breach.TIMES_OVER_BUDGET] += self.fall() - self.outside_cents > self.recruitment.budget_cents

    def owner_acts(self):
        chance, recruitment, owner = self.chance, self.recruitment, first_user()
        workers = list(Worker.objects.filter(submissions__recruitment=recruitment).distinct().order_by("pk"))
        about, roll = {"study": self.study, "worker": chance.choice(workers or [None])}, chance.random()
        if chance.random() < 0.4:
            let_time_pass(recruitment)
        if chance.random() < 0.3:
            self.pay_late_finishers()
        if recruitment.state == "paused":
            self.refill()
            recruitments.run_recruitment(recruitment, owner=owner)
        elif roll < 0.1:
            recruitments.pause_recruitment(recruitment)
        elif roll < 0.2:
            self.drain()
        elif not workers:
            return
        elif roll < 0.35:
            exclusions.exclude_worker(**about, reason="Chosen at random.", by=owner)
        elif roll < 0.5:
            self.has_approved_all = True
            payments.approve_all(recruitment)
        elif roll < 0.6:
            payments.reject_worker(**about, feedback="This work was chosen at random by a test. " * 3)
        elif roll < 0.7:
            payments.pay_top_up(recruitment, owner=owner, confirmed_cents=top_up(recruitment)[0]["total_cents"])
        else:
            self.bonuses += 1
            for _ in range(2):  # A double click.
                payments.pay_bonus(**about, owner=owner, cents=chance.choice([5, 10]), reason=f"No. {self.bonuses}")

    def status(self):
        self.recruitment.refresh_from_db()
        return recruitment_status(self.recruitment)

    def calm_pass(self):
        """The platform has recovered, and an owner settles what reading it could not."""
        self.fake.advance(400)
        self.study.seats.filter(state="held").update(deadline=timezone.now())
        let_time_pass(self.recruitment)
        self.one_pass()
        for entry in self.recruitment.ledger.filter(state="unknown", kind__in=CREATING):
            with suppress(LaymakerError):
                settle(entry, owner=first_user(), arrived=False)

    def fill(self):
        """Workers keep coming. Some owners act on what the page says, and the others leave it."""
        self.fake.chaos, is_attentive = None, self.chance.random() < 0.7
        self.refill()
        for _ in range(FILLING_ROUNDS):
            self.calm_pass()
            if not self.study.seats.exclude(state="filled").exists():
                self.tally[Event.STUDIES_FILLED] += 1
                return
            status = self.status()
            self.tally[Breach.OVERDRAFTS_UNEXPLAINED] += self.fall() > status["budget_cents"] and not status["notice"]
            if status["state"] == "paused" or "budget" in status["notice"]:
                if not is_attentive:
                    self.tally[Event.STUDIES_WAITING_FOR_AN_OWNER] += 1
                    return
                self.raise_budget()
                recruitments.run_recruitment(self.recruitment, owner=first_user())
            self.crowd_acts(rough=False)
        self.tally[Breach.STALLS] += 1

    def raise_budget(self):
        status = self.status()
        cents = max(status["committed_cents"], status["budget_cents"]) + 100
        recruitments.set_budget(self.recruitment, owner=first_user(), budget_cents=cents)

    def pay_late_finishers(self):
        """Nobody on Mechanical Turk is one."""

    def end(self):
        recruitment = self.recruitment
        recruitments.stop_recruitment(recruitment)
        for number in range(ENDING_ROUNDS):
            if number == 5:
                self.fake.advance(22 * DAY)
                recruitments.sync_soon(recruitment)
            let_time_pass(recruitment, hours=25)
            self.calm_pass()
            if (status := self.status())["late_finishers"] or "budget" in status["notice"]:
                self.raise_budget()
            with suppress(LaymakerError):
                self.pay_late_finishers()
            recruitment.job.refresh_from_db()
            if recruitment.job.state == "done" and number >= 5:
                return
        self.tally[Breach.JOBS_THAT_NEVER_ENDED] += 1

    def refill(self):
        self.fake.balance, self.withheld = self.fake.balance + self.withheld, 0

    def booked(self, kind):
        return sorted(each["target"] for each in self.fake.books if each["kind"] == kind)

    def violations(self):
        ledger = self.recruitment.ledger.select_related("submission")
        automatic = {*self.booked("auto-approve"), *self.approved_on_the_site}
        for kind in KINDS:
            done = ledger.filter(kind=kind, state="done").exclude(params__has_key="found")
            ours = sorted(each.submission.remote_id if each.submission else each.remote_id for each in done)
            # An approval whose reply was lost can't be told from the platform's own.
            ours = [each for each in ours if kind != "approve" or each not in automatic]
            self.tally[Breach.LEDGERS_UNEQUAL_TO_THE_BOOKS] += ours != self.booked(kind)
            self.tally[Event.WRITES] += len(ours)
        tags = [hit["RequesterAnnotation"] for hit in getattr(self.fake, "hits", {}).values()]
        bonuses = ledger.filter(kind="bonus").count()
        self.tally[Breach.DUPLICATES] += (
            len(tags) - len(set(tags))
            + max(len(self.booked("create-study")) - 1, 0)
            + len(self.booked("approve")) - len(set(self.booked("approve")))
            + (0 if automatic else self.fake.repeats["approve"])
            + max(len(self.booked("bonus")) - bonuses, 0)
        )  # fmt: skip
        status = self.status()
        self.tally[Breach.BOOKS_UNEQUAL_TO_THE_BALANCE] += (status["spent_cents"], status["held_cents"]) != (
            self.fall(),
            0,
        )
        self.tally[Breach.BOOKS_UNEQUAL_TO_THE_BALANCE] += status["committed_cents"] != self.fall()
        self.tally[Event.CENTS_REFUNDED] += sum(ledger.values_list("refunded_cents", flat=True))
        self.check_pay()
        stored = Counter(Judgement.objects.filter(superseded=False).values_list("worker__external_id", flat=True))
        self.tally[Breach.JUDGEMENTS_LOST] += (self.submitted() - stored).total()
        self.tally[Event.JUDGEMENTS] += stored.total()
        return self.tally


class OnMTurk(Run):
    def prepare(self):
        fake, chance = self.fake, self.chance
        fake.page_size, fake.empty_pages = chance.choice([1, 2, 100]), chance.random() < 0.3
        fake.list_lag, fake.approval_lag = chance.choice([0, 0, 60]), chance.choice([0, 60])
        fake.replay_code = chance.choice(["HitAlreadyExists", "HITAlreadyExists"])
        self.garbled = Counter()

    def crowd_acts(self, rough):
        fake, chance = self.fake, self.chance
        names = [f"A{chance.randrange(10**6)}" for _ in range(4)]
        for hit_id in list(fake.hits):
            if chance.random() < 0.15 and (slot := fake.accept(hit_id, "AGONE")):
                fake.abandon(slot)
            if chance.random() < 0.05 and fake.accept(hit_id, names[0]):
                fake.submit(hit_id, names[0], {"choice": "?"})
                self.garbled[names[0]] += 1
        fake.work(names, each=chance.randint(0, 3) if rough else None)
        # Past a token's memory, an automatic approval, or a HIT's end.
        fake.advance(chance.choice([30] * 12 + [2 * DAY, 4 * DAY, 8 * DAY]))

    def drain(self):
        taken = max(self.fake.balance - Decimal("0.15"), 0)
        self.fake.balance, self.withheld = self.fake.balance - taken, self.withheld + taken

    def fall(self):
        return (self.opening - self.fake.balance - self.withheld) * 100

    def check_pay(self):
        """The fake refuses a second approval, and `violations` counts the tries."""

    def submitted(self):
        everything = Counter(each["WorkerId"] for rows in self.fake.assignments.values() for each in rows)
        return everything - self.garbled


class OnProlific(Run):
    def prepare(self):
        fake, chance = self.fake, self.chance
        fake.page_size, fake.publishing_seconds = chance.choice([1, 2, 20]), chance.choice([0, 100])
        fake.bonus_delay, fake.rejection_limit = chance.choice([0, 300]), chance.choice([0, 1, 100])
        fake.vat_rate = chance.choice([0, 0, 0.2])
        self.idlers, self.rewarded = set(), set()

    def crowd_acts(self, rough):
        fake, chance = self.fake, self.chance
        if rough and fake.studies and chance.random() < 0.2:
            fake.reserve(*fake.studies)
        for _ in range(chance.randint(1, 4) if fake.studies else 0):
            careless = {"style": lambda texts: "a"} if rough and chance.random() < 0.2 else {}
            if not (person := arrive(fake, **careless)):
                break
            self.people.append(person)
            self.take_part(person, chance.random() if rough else 1)
        for person in self.people:
            if chance.random() < 0.3 or (not rough and person.submission["status"] == "ACTIVE"):
                self.complete(person, person.code)
            if rough and chance.random() < 0.05 and person.submission["status"] == "AWAITING REVIEW":
                fake.return_(person.name)
        if rough:
            self.researcher_uses_the_site()
        # Nothing can prevent a second payment if the server is off for all of Prolific's 21 days.
        is_at_risk = any(fake.submissions[each]["status"] == "AWAITING REVIEW" for each in self.rewarded)
        fake.advance(chance.choice([60] * 15 + [60 if is_at_risk or not rough else 22 * DAY]))

    def take_part(self, person, roll):
        fake, chance = self.fake, self.chance
        while person.status == 503:
            person.open()
        if "I agree" in person.page and person.agree().texts:
            if chance.random() < 0.1 and roll < 1:
                if "decide whether you are paid" in chance.choice([person.skip, lambda: person.send(stop="1")])().page:
                    self.idlers.add(person.name)
            else:
                person.judge(2 if roll < 0.2 else 100)
        if roll < 0.1:
            fake.return_(person.name)
        elif roll < 0.35:
            fake.time_out(person.name)
        elif roll > 0.45:  # The others stay active for now, though they have finished here.
            self.complete(person, chance.choice([person.code, person.code, "WRONG", None]))

    def complete(self, person, code):
        before = self.fall()
        self.fake.complete(person.name, code)
        self.outside_cents += max(self.fall() - before, 0)

    def researcher_uses_the_site(self):
        fake, chance, before = self.fake, self.chance, self.fall()
        if self.booked("publish") and chance.random() < 0.05:
            fake.adjust(*fake.studies, 7)
        for submission in fake.submissions.values():
            if submission["status"] == "REJECTED" and submission["id"] not in self.rewarded and chance.random() < 0.2:
                fake.undo(submission["id"], "APPROVED")
                self.approved_on_the_site.append(submission["id"])
        self.outside_cents += max(self.fall() - before, 0)

    def pay_late_finishers(self):
        for pseudonym in self.status()["late_finishers"]:
            worker, cents = Worker.objects.get(pseudonym=pseudonym), self.recruitment.reward_cents
            payments.pay_bonus(study=self.study, worker=worker, owner=first_user(), cents=cents, reason="The reward.")
            self.rewarded.add(worker.submissions.get().remote_id)
            self.tally[Event.REWARDS_CONFIRMED_AS_BONUSES] += 1

    def calm_pass(self):
        super().calm_pass()
        for submission in self.fake.submissions.values():
            if submission["return_requested"] and submission["status"] == "AWAITING REVIEW":
                self.fake.return_(submission["id"])
                self.tally[Event.RETURNS_AFTER_A_BONUS] += 1

    def drain(self):
        self.fake.balance, self.withheld = 0, self.withheld + self.fake.balance

    def fall(self):
        return self.opening - self.fake.balance - self.withheld

    def check_pay(self):
        for submission in self.fake.submissions.values():
            rewards = sum(cents >= self.recruitment.reward_cents for cents in submission["bonus_payments"])
            if submission["id"] not in self.rewarded:
                rewards = 0
            self.tally[Breach.WORKERS_PAID_TWICE] += rewards + (submission["status"] == "APPROVED") > 1
        if not self.has_approved_all:
            self.tally[Breach.WORKERS_PAID_FOR_NOTHING] += len(self.idlers & {*self.booked("approve")})

    def submitted(self):
        return Counter(
            person.submission["participant"] for person in self.people for texts in person.seen if texts[0] != texts[1]
        )


def run(seed):
    kind, fake, platform = (OnMTurk, FakeMTurk(), "mturk") if seed % 2 else (OnProlific, FakeProlific(), "prolific")
    if platform == "mturk":
        settings.PLATFORM_VARIABLES = settings.PLATFORM_VARIABLES | fake.env
    else:
        chance = random.Random(-seed)
        vars(fake).update({name: chance.choice(readings) for name, readings in READINGS.items()})
        settings.PLATFORM_VARIABLES = settings.PLATFORM_VARIABLES | fake.env
    project = create_project(owner=first_user(), name=f"Seed {seed}")
    with fake, scope(project=project.pk):
        return kind(seed, fake, platform).play(project)


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    print(json.dumps({seed: run(seed) for seed in range(first, first + count)}))
