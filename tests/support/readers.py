"""A reader who fills in any design's page from its HTML alone, as a browser would send it."""

import random
from html.parser import HTMLParser

import requests


class _Controls(HTMLParser):
    """The inputs, buttons and text areas of a page, each as its attributes and its tag."""

    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        if tag in ("input", "button", "textarea") and dict(attrs).get("name"):
            self.found.append({"tag": tag, **dict(attrs)})


def filled_in(page, chance):
    """Return the form that a reader sends from this page, with an answer to everything and the main button pressed."""
    form, options = {}, {}
    for control in _Controls(page).found:
        name, kind = control["name"], control.get("type")
        is_answering_button = control["tag"] == "button" and name in ("choice", "read", "send")
        if kind == "hidden":
            form[name] = control.get("value", "")
        elif (kind == "radio" and control["value"]) or is_answering_button:
            options.setdefault(name, []).append(control["value"])
        elif kind == "number":
            form[name] = str(chance.randint(int(control["min"]), int(control["max"])))
        elif control["tag"] == "textarea" and name != "problem":
            form[name] = "It was clear enough."
    return form | {name: chance.choice(values) for name, values in options.items()}


def has_work(page):
    return 'name="assignment"' in page


class Reader:
    """Someone who opens a judging link over HTTP, agrees, and answers at random. It suits no attention check."""

    def __init__(self, link, name):
        self.http, self.chance = requests.Session(), random.Random(name)
        self.http.trust_env = False
        self._see(self.http.get(f"{link}?worker={name}", timeout=120))
        self.answer()

    def answer(self):
        self._see(self.http.post(self.url, filled_in(self.page, self.chance), timeout=120))

    def _see(self, response):
        assert response.status_code == 200, response.text
        self.url, self.page = response.url, response.text
