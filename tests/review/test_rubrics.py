"""A new rubric needs only its own module, its template and a line in the registry."""

import json

import pytest
from bs4 import BeautifulSoup
from django.template import engines
from django.template.loaders.locmem import Loader

from annotations.models.review import Sample
from annotations.review.printing import print_results
from annotations.review.queries.queues import export_reviews, invitation_letter
from annotations.review.queries.samples import sample_results
from annotations.review.rubrics import RUBRICS, Filter, Measure, Rubric, posted_texts, typed_text
from tests.support.review import Person

pytestmark = pytest.mark.in_project

TEMPLATE = """{% extends "review/screen.html" %}
{% block before_choices %}<input name="phrase" value="{{ typed.phrase }}">{% endblock %}
{% block guideline %}Would it frighten a patient?{% endblock %}"""


class Tone(Rubric):
    detail_columns = ("phrase",)
    filters = {
        "phrase": Filter(lambda outcome, phrase: any(each.details["phrase"] == phrase for each in outcome.upheld))
    }

    def posted(self, form):
        return {**super().posted(form), **posted_texts(form, "phrase")}

    def read(self, item, answer):
        label, _ = super().read(item, answer)
        return label, {"phrase": typed_text("The phrase", answer.get("phrase", ""))}

    def worded(self, label, details):
        return self.wording(label, {"Alarming phrase": details.get("phrase")})

    def measures(self):
        return [Measure("Calm %", "Calm: frightens nobody", self.name, "calm")]

    def rates(self, drawn):
        return {"phrases": sum(bool(each.deciding[0].details["phrase"]) for each in drawn.outcomes)}


@pytest.fixture
def tone(monkeypatch):
    monkeypatch.setitem(RUBRICS, "tone", Tone("tone", "Tone", "Is it calm?", {"calm": "Calm", "alarming": "Alarming"}))
    engine = engines["django"].engine
    own = Loader(engine, {"review/rubrics/tone.html": TEMPLATE})
    monkeypatch.setattr(engine, "template_loaders", [own, *engine.template_loaders])


def test_a_rubric_that_the_product_does_not_know_is_reviewed_and_reported(tone, make, owner, client, capsys):
    def page(address):
        return BeautifulSoup(client.get(address).text, "html.parser")

    dataset = make.dataset([{"ORIGINAL": f"Case {n} has edema.", "NTS": f"Case {n} has swelling."} for n in range(4)])
    client.force_login(owner)
    new = f"/datasets/{dataset.pk}/new-sample/"
    assert page(new).select_one("[name=rubrics][value=tone]")
    client.post(new, {"systems": "NTS", "rubrics": "tone", "selection": "all", "size": 4})
    sample = Sample.objects.get()
    queue = sample.queues.get()

    person = Person(queue, "One").answer("calm", "calm", "calm").send(label="alarming", phrase="swelling").undo()
    assert person.text("#question") == "Is it calm?"
    assert person.page.select_one("[name=phrase]")["value"] == "swelling"
    person.send(400, label="G1").send(label="alarming", phrase="swelling")
    assert "judge their tone" in invitation_letter(person.reviewer)

    rates = sample_results(sample)["systems"]["NTS"]["tone"]
    assert (rates["labels"]["calm"]["value"], rates["phrases"]) == (0.75, 1)
    table = page(f"/samples/{sample.pk}/").select_one("#rates")
    assert "Calm %" in table.thead.text
    assert table.tbody.a.text == "75.0"
    assert page(table.tbody.a["href"]).select_one("#count").text == "3 items"
    [answer] = page(f"/queues/{queue.pk}/items/?phrase=swelling").select(".answer")
    assert "Alarming phrase: swelling" in answer.text
    assert page(f"/queues/{queue.pk}/").select_one("#next").text.split()[:4] == ["Every", "item", "is", "settled."]
    assert [json.loads(line)["phrase"] for line in export_reviews(queue, "jsonl")] == ["", "", "", "swelling"]
    print_results(sample_results(sample))
    assert "Calm %" in capsys.readouterr().out
