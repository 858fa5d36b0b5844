"""Scripted workers on the judging link, and a count of the export that shares no code with the product."""

import html
import random
import re
import time
import zlib
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import requests

CHOICES = ("a", "b", "same", "neither")
ANSWERS = {"A is easier": "a", "B is easier": "b", "Both are the same": "same", "I understand neither": "neither"}
PATIENCE_SECONDS = 120


def asked_for(texts):
    """Return the answer that an attention check wants, or None for any other page."""
    found = re.search("Please choose “(.*)”", texts[0])
    return found and ANSWERS[found[1]]


def opinion(worker, text_a, text_b):
    """Return what this worker thinks of two texts, whichever side each is on: the easier text, "same" or "neither"."""
    texts = sorted((text_a, text_b), key=lambda text: (len(text), text))
    return [texts[0], texts[0], texts[1], "same", "neither"][zlib.crc32(repr((worker, texts)).encode()) % 5]


def choose(worker, text_a, text_b):
    """Return the one of CHOICES that gives this worker's opinion of the texts as they are shown."""
    easier = opinion(worker, text_a, text_b)
    return {text_a: "a", text_b: "b"}.get(easier, easier)


def expected_verdict(worker, original, candidate):
    return {candidate: "S", original: "F", "same": "E", "neither": "N"}[opinion(worker, original, candidate)]


def shown_texts(page):
    return [html.unescape(text) for text in re.findall(r'id="text-[ab]"[^>]*>(.*?)</p>', page, re.S)]


def hidden_fields(page):
    return {name: html.unescape(value) for name, value in re.findall(r'"hidden" name="(\w+)" value="([^"]*)"', page)}


class LinkWorker:
    """A worker who opens a judging link over HTTP and consents. `page` is the last page that they were sent."""

    def __init__(self, link, name):
        self.name, self.http, self.link = name, requests.Session(), f"{link}?worker={name}"
        self.http.trust_env = False
        self.url = self.post(self.link, hidden_fields(self.http.get(self.link, timeout=60).text)).url
        self.sent = []

    def post(self, url, form):
        return self.see(self.http.post(url, form, timeout=60))

    def see(self, response):
        assert response.status_code == 200, response.text
        self.page = response.text
        return response

    @property
    def texts(self):
        return shown_texts(self.page)

    def answer(self):
        self.sent.append(hidden_fields(self.page) | {"choice": choose(self.name, *self.texts)})
        self.post(self.url, self.sent[-1])

    def reopen(self):
        self.see(self.http.get(self.link, timeout=60))


def finish_study(link, *, workers, unruly=False, seconds=600):
    """Run workers at once until none has more to do. Unruly ones also walk away, go back, dawdle and submit twice."""
    deadline = time.monotonic() + seconds

    def work(number):
        chance, worker = random.Random(number), LinkWorker(link, f"w{number}")
        while worker.texts or "may come free" in worker.page:
            assert time.monotonic() < deadline, "the study did not finish"
            roll = chance.random() if unruly else 1
            if not worker.texts:
                time.sleep(0.3)
                worker.reopen()
            elif unruly and number % 4 == 0 and len(worker.sent) >= number // 8:
                break
            elif roll < 0.1 and worker.sent:
                worker.post(worker.url, chance.choice(worker.sent))
            elif roll < 0.2:
                form = hidden_fields(worker.page) | {"choice": choose(worker.name, *worker.texts)}
                with ThreadPoolExecutor(1) as twin:
                    repeat = twin.submit(requests.post, worker.url, form, timeout=60)
                    worker.answer()
                assert repeat.result().status_code == 200
            else:
                time.sleep(2.5 if roll < 0.23 else 0)
                worker.answer()
        return worker

    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(work, range(workers)))


class PersistentWorker(LinkWorker):
    """A worker who sends an answer again until the server confirms it, and remembers what it confirmed."""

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
        """Go on at a server that has taken over, where the path of the worker's own page is still good."""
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
    """Return so many PersistentWorkers, each of whom has consented to the study."""
    return [PersistentWorker(stack.session(), stack.address + study["judge_path"], f"nurse{n}") for n in range(count)]


def acknowledged(workers):
    """Count the answers that the server confirmed to these workers, by assignment and choice."""
    return Counter(answer for worker in workers for answer in list(worker.acknowledged))


def stored(laymaker, study):
    """Count the answers that the database holds for a study, by assignment and choice."""
    return Counter(
        laymaker.query(
            "SELECT a.key, j.choice FROM annotations_judgement j JOIN annotations_assignment a "
            f"ON a.id = j.assignment_id WHERE a.study_id = {study['id']}"
        )
    )


def workers_by_pair(export):
    found = defaultdict(list)
    for judgement in export:
        found[judgement["pair"]].append(judgement["worker"])
    return found


def pairs_with_seven(export):
    """Count the pairs of an export that have exactly seven judgements, by seven different workers."""
    return sum(len(each) == len(set(each)) == 7 for each in workers_by_pair(export).values())


def recount(rows, systems, export, judges=7):
    """Return the paper's table, counted from the uploaded rows and the export's texts alone."""

    def plain(text):
        return re.sub(r"\s*([^\w\s])\s*", r"\1", " ".join(text.split()))

    verdicts = defaultdict(list)
    for judgement in export:
        verdicts[plain(judgement["original"]), plain(judgement["candidate"])].append(judgement["verdict"])
    table = {}
    for system in systems:
        counts = Counter(dict.fromkeys("SFENU", 0))
        for row in rows:
            pair = plain(row["ORIGINAL"]), plain(row[system] or row["ORIGINAL"])
            counts.update({"U": judges} if pair[0] == pair[1] else verdicts[pair])
        table[system] = {**counts, "sg": round((counts["S"] - counts["F"]) / counts.total(), 9)}
    return table


def as_recounted(results):
    """Return the product's results in the form that `recount` gives, so that the two can be compared."""
    return {
        name: {**{key: row[key] for key in "SFENU"}, "sg": round(row["sg"], 9)}
        for name, row in results["systems"].items()
    }
