"""Paid studies on a platform that fails at random, with the job killed at random, checked against the fake's books.

Run as `python -m tests.support.fault_runs FIRST_SEED COUNT` in an installation of its own. It prints JSON.
"""

# ruff: noqa: E402

import json
import os
import random
import signal
import sys
import warnings
from collections import Counter
from contextlib import suppress
from decimal import Decimal

from laymaker_eval.home import start_django

start_django()

from django.conf import settings
from django.db import connection
from django.utils import timezone
from django_scopes import scope

from annotations.actions import exclusions, studies
from annotations.actions.accounts import first_user
from annotations.actions.crowd import payments, recruitments
from annotations.actions.crowd.ledger import CREATING
from annotations.actions.crowd.sync import settle
from annotations.actions.datasets import import_dataset
from annotations.actions.projects import create_project
from annotations.files.datasets import read_dataset
from annotations.jobs.runner import run_next_chunk
from annotations.models import Judgement, Worker
from annotations.platforms.mturk import client as mturk_client
from annotations.platforms.prolific import client as prolific_client
from annotations.queries.crowd import committed_cents
from annotations.queries.pay import top_up
from annotations.queries.plan import plan_study
from simplifier.errors import LaymakerError
from tests.support.fake_mturk import FakeMTurk
from tests.support.fake_prolific import FakeProlific
from tests.support.fake_service import DAY
from tests.support.paid import arrive, let_time_pass, start
from tests.support.samples import as_csv, sample_rows

ROUGH_ROUNDS, CALM_ROUNDS = 9, 14
KINDS = ("create-hit", "create-study", "create-qualification", "publish", "add-places", "approve", "reject", "bonus")
# Short, so that a stalled reply really outlasts the client's patience.
mturk_client.TIMEOUT_SECONDS = prolific_client.TIMEOUT_SECONDS = 0.25
settings.PUBLIC_URL = "http://127.0.0.1"
warnings.simplefilter("ignore", DeprecationWarning)


class Run:
    def __init__(self, seed, fake, platform):
        self.chance, self.fake, self.platform = random.Random(seed), fake, platform
        self.tally, self.bonuses, self.people = Counter(), 0, []
        self.opening, self.withheld = fake.balance, 0

    def play(self, project):
        chance, fake = self.chance, self.fake
        file = read_dataset("t.csv", as_csv(sample_rows(chance.randint(2, 3))).encode())
        dataset = import_dataset(project=project, name="t", file=file)
        self.study = study = studies.create_study(dataset=dataset, judges=chance.choice([2, 3]), masters=False)
        studies.clear_study(study, owner=first_user(), digest=plan_study(study).digest)
        studies.open_study(study)
        self.recruitment = start(study, self.platform, spare=chance.choice([0, 30, 300, 3000]))
        fake.chaos, fake.stall_seconds = (random.Random(chance.random()), chance.choice([0.05, 0.15, 0.3])), 0.4
        self.prepare()
        for _ in range(ROUGH_ROUNDS):
            self.one_pass(kill_at=chance.randint(1, 90) if chance.random() < 0.5 else None)
            self.crowd_acts(rough=True)
            with suppress(LaymakerError):
                self.owner_acts()
        self.calm_down()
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
        self.tally["kills"] += os.WIFSIGNALED(os.waitpid(child, 0)[1])
        self.recruitment.refresh_from_db()
        self.tally["unknown writes seen"] += self.recruitment.ledger.filter(state__in=["unknown", "sending"]).count()
        self.tally["crashes"] += self.recruitment.job.error.startswith("Unexpected")
        self.tally["times over budget"] += self.spent() > self.recruitment.budget_cents

    def owner_acts(self):
        chance, recruitment, owner = self.chance, self.recruitment, first_user()
        workers = list(Worker.objects.filter(submissions__recruitment=recruitment).distinct().order_by("pk"))
        about, roll = {"study": self.study, "worker": chance.choice(workers or [None])}, chance.random()
        if chance.random() < 0.4:
            let_time_pass(recruitment)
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
            payments.approve_all(recruitment)
        elif roll < 0.6:
            payments.reject_worker(**about, feedback="This work was chosen at random by a test. " * 3)
        elif roll < 0.7:
            payments.pay_top_up(recruitment, owner=owner, confirmed_cents=top_up(recruitment)[0]["total_cents"])
        else:
            self.bonuses += 1
            for _ in range(2):  # A double click.
                payments.pay_bonus(**about, owner=owner, cents=chance.choice([5, 10]), reason=f"No. {self.bonuses}")

    def calm_down(self):
        """The platform recovers, and an owner settles what reading it could not."""
        recruitment, self.fake.chaos = self.recruitment, None
        self.refill()
        for number in range(CALM_ROUNDS):
            self.fake.advance(400)
            if number == 2:
                self.crowd_acts(rough=False)
                recruitments.stop_recruitment(recruitment)
            if number == 6:
                self.fake.advance(22 * DAY)
            let_time_pass(recruitment)
            self.one_pass()
            for entry in recruitment.ledger.filter(state="unknown", kind__in=CREATING):
                with suppress(LaymakerError):
                    settle(entry, owner=first_user(), arrived=False)
            recruitment.job.refresh_from_db()
            if recruitment.job.state == "done":
                return
        self.tally["jobs that never ended"] += 1

    def refill(self):
        self.fake.balance, self.withheld = self.fake.balance + self.withheld, 0

    def booked(self, kind):
        return sorted((each["target"], each["cents"]) for each in self.fake.books if each["kind"] == kind)

    def violations(self):
        ledger = self.recruitment.ledger.select_related("submission")
        automatic = {target for target, _ in self.booked("auto-approve")}
        for kind in KINDS:
            done = ledger.filter(kind=kind, state="done")
            ours = sorted(
                (each.submission.remote_id if each.submission else each.remote_id, each.cents) for each in done
            )
            # An approval whose reply was lost can't be told from the platform's own.
            ours = [each for each in ours if kind != "approve" or each[0] not in automatic]
            self.tally["ledgers unequal to the books"] += ours != self.booked(kind)
            self.tally["writes"] += len(ours)
        tags = [hit["RequesterAnnotation"] for hit in getattr(self.fake, "hits", {}).values()]
        bonuses = ledger.filter(kind="bonus").count()
        self.tally["duplicates"] += (
            len(tags) - len(set(tags))
            + max(len(self.booked("create-study")) - 1, 0)
            + len(self.booked("approve")) - len(set(self.booked("approve")))
            + self.fake.repeats["approve"] * (not automatic)
            + max(len(self.booked("bonus")) - bonuses, 0)
        )  # fmt: skip
        self.tally["times over budget"] += committed_cents(self.recruitment) > self.recruitment.budget_cents
        stored = Counter(Judgement.objects.filter(superseded=False).values_list("worker__external_id", flat=True))
        self.tally["judgements lost"] += (self.submitted() - stored).total()
        self.tally["judgements"] += stored.total()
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

    def spent(self):
        return (self.opening - self.fake.balance - self.withheld) * 100

    def submitted(self):
        everything = Counter(each["WorkerId"] for rows in self.fake.assignments.values() for each in rows)
        return everything - self.garbled


class OnProlific(Run):
    def prepare(self):
        fake, chance = self.fake, self.chance
        fake.page_size, fake.publishing_seconds = chance.choice([1, 2, 20]), chance.choice([0, 100])
        fake.bonus_delay, fake.rejection_frees_place = chance.choice([0, 300]), chance.random() < 0.7

    def crowd_acts(self, rough):
        fake, chance = self.fake, self.chance
        for _ in range(chance.randint(1, 4) if fake.studies else 0):
            careless = {"style": lambda texts: "a"} if chance.random() < 0.2 else {}
            if not (person := arrive(fake, **careless)):
                break
            self.people.append(person)
            while person.status == 503:
                person.open()
            roll = chance.random() if rough else 1
            if "I agree" in person.page:
                person.agree().judge(2 if roll < 0.2 else 100)
            if roll < 0.1:
                fake.return_(person.name)
            elif roll < 0.3:
                fake.time_out(person.name)
            elif roll > 0.4:  # The others stay active for now, though they have finished here.
                fake.complete(person.name, chance.choice([person.code, person.code, "WRONG", None]))
        for person in self.people:
            if chance.random() < 0.3:
                fake.complete(person.name, person.code)
        fake.advance(chance.choice([60] * 15 + [22 * DAY]))

    def drain(self):
        self.fake.balance, self.withheld = 0, self.withheld + self.fake.balance

    def spent(self):
        return self.opening - self.fake.balance - self.withheld

    def submitted(self):
        return Counter(
            person.submission["participant"] for person in self.people for texts in person.seen if texts[0] != texts[1]
        )


def run(seed):
    kind, fake, platform = (OnMTurk, FakeMTurk(), "mturk") if seed % 2 else (OnProlific, FakeProlific(), "prolific")
    if platform == "mturk":
        settings.MTURK_ENDPOINT, settings.MTURK_ACCESS_KEY, settings.MTURK_SECRET_KEY = fake.env.values()
    else:
        settings.PROLIFIC_ENDPOINT, settings.PROLIFIC_TOKEN, settings.PROLIFIC_WORKSPACE = fake.env.values()
    project = create_project(owner=first_user(), name=f"Seed {seed}")
    with fake, scope(project=project.pk):
        return kind(seed, fake, platform).play(project)


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    print(json.dumps({seed: run(seed) for seed in range(first, first + count)}))
