"""Steps of a paid study inside the test process."""

import html
import re
from datetime import timedelta

from django.db.models import F
from django.test import Client

from annotations.core.access import first_user
from annotations.crowds.queries import recruitment_status
from annotations.crowds.quotes import quote
from annotations.crowds.recruitments import start_recruitment, sync_soon
from annotations.jobs.runner import run_next_chunk
from annotations.models import Worker
from tests.support.crowd import asked_for, choose, hidden_fields, shown_texts


def start(study, platform, *, spare=0, draft=False, **terms):
    total = quote(study, platform=platform, **terms)["total_cents"]
    money = {"confirmed_cents": total, "budget_cents": total + spare}
    return start_recruitment(study=study, owner=first_user(), platform=platform, draft=draft, **money, **terms)


def sync(recruitment, times=1):
    for _ in range(times):
        sync_soon(recruitment)
        run_next_chunk("platform", recruitment.job)
    recruitment.refresh_from_db()
    return recruitment_status(recruitment)


def let_time_pass(recruitment, hours=2):
    recruitment.ledger.update(sent_at=F("sent_at") - timedelta(hours=hours))


class Participant:
    """Someone on our own pages, who reads carefully unless given another `style`."""

    def __init__(self, link, name="someone", style=None):
        self.link, self.name, self.http = link, name, Client(HTTP_HOST="127.0.0.1")
        self.style = style or (lambda texts: asked_for(texts) or choose(name, *texts))
        self.seen = []
        self.open()

    def open(self, link=None):
        return self._see(self.http.get(link or self.link, follow=True))

    def _see(self, response):
        self.status, self.page = response.status_code, response.text
        self.url = response.redirect_chain[-1][0] if response.redirect_chain else getattr(self, "url", self.link)
        return self

    def agree(self, **background):
        form = hidden_fields(self.page) | {"training": "no"} | background
        return self._see(self.http.post(self.link, form, follow=True))

    def send(self, **fields):
        return self._see(self.http.post(self.url, hidden_fields(self.page) | fields, follow=True))

    @property
    def texts(self):
        return shown_texts(self.page)

    def judge(self, pages=10_000):
        while self.texts and pages:
            self.seen.append(self.texts)
            self.send(choice=self.style(self.texts))
            pages -= 1
        return self

    def skip(self, pairs=10_000):
        """Skip so many pairs, and answer the attention checks that come between them."""
        while self.texts and pairs:
            if wanted := asked_for(self.texts):
                self.send(choice=wanted)
            else:
                self.send(skip="skip")
                pairs -= 1
        return self

    def withdraw(self, **fields):
        return self._see(self.http.post(f"{self.url}?withdraw", fields, follow=True))

    @property
    def code(self):
        found = re.search(r'id="completion-code">(.*?)<', self.page)
        return found and found[1]

    @property
    def return_to(self):
        found = re.search(r'id="return" href="(.*?)"', self.page)
        return found and html.unescape(found[1])


def inattentive(texts):
    """A style that fails every attention check."""
    return "b" if asked_for(texts) == "a" else "a"


def arrive(prolific, study_id=None, **options):
    """A participant who has just taken a place, or None if there is none."""
    if not (started := prolific.start(study_id or list(prolific.studies)[-1])):
        return None
    person = Participant(started[1], started[0], **options)
    person.submission = prolific.submissions[started[0]]
    return person


def give_up(prolific):
    """A participant who stops before their first pair and submits, so that their work is held."""
    person = arrive(prolific).agree().send(stop="1")
    prolific.complete(person.name, person.code)
    return person


def finish_late(prolific, **options):
    person = arrive(prolific, **options).agree().judge()
    prolific.time_out(person.name)
    return person


def take_part(prolific, **options):
    if person := arrive(prolific, **options):
        if "I agree" in person.page:
            person.agree().judge()
        prolific.complete(person.name, person.code)
    return person


def remote(prolific):
    return list(prolific.studies.values())[-1]


def worker(person):
    return Worker.objects.get(external_id=person.submission["participant"])


def kinds(prolific):
    return [each["kind"] for each in prolific.books]
