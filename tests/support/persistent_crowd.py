"""Scripted workers who send an answer again until the server confirms it, and remember what it confirmed."""

import time
from collections import Counter

import requests

from tests.support.crowd import LinkWorker, choose, hidden_fields

PATIENCE_SECONDS = 120


class PersistentWorker(LinkWorker):
    def __init__(self, http, link, name):
        self.name, self.http, self.link = name, http, f"{link}?worker={name}"
        self.acknowledged, self.failures = [], 0
        self.reopen()
        self.url = self.post(self.link, hidden_fields(self.page)).url

    def post(self, url, form):
        return self._insist("POST", url, form)

    def reopen(self):
        self._insist("GET", self.link)

    def move(self, old_address, new_address):
        """To a server that took over, where the address of the worker's own page still holds."""
        self.link = self.url = self.url.replace(old_address, new_address)
        self.reopen()

    def _insist(self, method, url, form=None):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (response := self._attempt(method, url, form)) is None:
            assert time.monotonic() < deadline, "the server did not come back"
            self.failures += 1
            time.sleep(0.5)
        return self.see(response)

    def _attempt(self, method, url, form):
        try:
            response = self.http.request(method, url, data=form, timeout=60)
        except requests.RequestException:
            return None
        return response if response.status_code < 500 else None

    def answer(self):
        form = hidden_fields(self.page) | {"choice": choose(self.name, *self.texts)}
        self.post(self.url, form)
        self.acknowledged.append((form["assignment"], form["choice"]))

    def finish(self, before_each=lambda: None):
        while self.texts or "may come free" in self.page:
            if self.texts:
                before_each()
                self.answer()
            else:
                time.sleep(0.5)
                self.reopen()


def join(stack, study, count):
    return [PersistentWorker(stack.session(), stack.address + study["judge_path"], f"nurse{n}") for n in range(count)]


def acknowledged(workers):
    return Counter(answer for worker in workers for answer in list(worker.acknowledged))


def stored(laymaker, study):
    return Counter(
        laymaker.query(
            "SELECT a.key, j.choice FROM annotations_judgement j JOIN annotations_assignment a "
            f"ON a.id = j.assignment_id WHERE a.study_id = {study['id']}"
        )
    )
