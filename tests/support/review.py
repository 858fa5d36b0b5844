"""A scripted reviewer who uses the page as a browser without JavaScript does."""

from copy import copy

from bs4 import BeautifulSoup
from django.db.models import F
from django.test import Client

from annotations.models.review import Hold
from annotations.review.actions.queues import invite
from annotations.review.actions.reviewing import HOLD_TIME


def let_holds_lapse():
    Hold.objects.update(touched_at=F("touched_at") - HOLD_TIME)


class Person:
    def __init__(self, queue, name, *, adjudicates=False):
        self.reviewer = invite(queue, name=name, adjudicates=adjudicates)
        self.client = Client(enforce_csrf_checks=True)
        self.page = None
        self.in_discussion = False

    @property
    def path(self):
        return self.reviewer.path + ("discussion/" if self.in_discussion else "")

    def on_another_device(self):
        return copy(self).open()

    def _see(self, response, status):
        self.html = response.text
        self.page = BeautifulSoup(self.html, "html.parser")
        assert response.status_code == status, self.text("#problem")
        return self

    def open(self, status=200):
        return self._see(self.client.get(self.path), status)

    def send(self, status=200, **fields):
        if self.page is None:
            self.open()
        hidden = {}
        for field in self.page.select("input[type=hidden]"):
            hidden.setdefault(field["name"], []).append(field.get("value", ""))
        return self._see(self.client.post(self.path, hidden | fields), status)

    def answer(self, *labels):
        for label in labels:
            self.send(label=label)
        return self

    def undo(self, status=200):
        return self.send(status, undo=self.page.select_one("[name=undo]")["value"])

    def choose(self, side, status=200):
        return self.send(status, choose=self.page.select_one(f"#{side} [name=choose]")["value"])

    def text(self, selector):
        found = self.page.select_one(selector)
        return found and found.text

    @property
    def item(self):
        field = self.page.select_one("[name=item]")
        return field and int(field["value"])
