"""A researcher's own Questions as an expert rubric, and the languages of a Reviewer's pages."""

import csv
import io
import json

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from annotations.demo.simulation import _random_answer, simulate_reviews
from annotations.files.text import InputFile
from annotations.models.review import Sample
from annotations.review.actions.queues import invite
from annotations.review.actions.samples import draw_sample
from annotations.review.actions.writing import import_notes
from annotations.review.printing import print_results
from annotations.review.queries.queues import export_reviews, invitation_letter
from annotations.review.queries.samples import sample_results
from simplifier.errors import InputError
from tests.support.browser import inspect, keys, press
from tests.support.review import Person

pytestmark = pytest.mark.in_project

QUESTIONS = [
    {"name": "label", "text": "Is it <safe>?", "options": ["Safe", "Unsafe"]},
    {"name": "tone", "kind": "scale", "text": "It is calm.", "options": ["Not at all", "", "", "", "Very"]},
    {"name": "trust", "kind": "slider", "text": "How far do you trust it?", "required": False},
    {"name": "why", "kind": "text", "text": "Why?"},
]


@pytest.fixture
def dataset(make):
    return make.dataset([{"ORIGINAL": f"Case {n} has edema.", "NTS": f"Case {n} has swelling."} for n in range(3)])


def answer(person, status=200, **fields):
    return person.send(status, label="answered", **fields)


def test_questions_are_answered_adjudicated_and_reported_in_their_own_words(dataset, owner, client, api_for, capsys):
    def page(address):
        return BeautifulSoup(client.get(address).text, "html.parser")

    api, body = api_for(owner), {"questions": QUESTIONS, "reviews_per_item": 2}
    drawn = api.post(f"/api/datasets/{dataset.pk}/samples/", body, format="json").json()
    assert list(drawn["queues"]) == ["questions"]
    sample = Sample.objects.get()
    queue = sample.queues.get()
    one, two, judge = Person(queue, "One"), Person(queue, "Two"), Person(queue, "Judge", adjudicates=True)
    for first, second in [
        ({"q1": 0, "q2": 4, "q3": 75, "q4": "=Fine"}, {"q1": 0, "q2": 3, "q3": 100, "q4": "Good"}),
        ({"q1": 1, "q2": 0, "q3": 0}, {"q1": 1, "q2": 0}),
        ({"q1": 0, "q2": 0}, {"q1": 0, "q2": 2}),
    ]:
        answer(one, **first)
        answer(two, **second)
    assert [each.state for each in queue.items.order_by("number")] == ["settled", "settled", "disputed"]
    assert judge.open().text("#in-dispute ul") == "It is calm."
    assert [(each["name"], each["value"]) for each in judge.page.select("[checked]")] == [("q1", "0")]
    answer(judge, q1=0, q2=2)

    results = api.get(f"/api/samples/{sample.pk}/").json()
    rates = results["systems"]["NTS"]["questions"]["answers"]
    assert rates["label"]["shares"]["Safe"]["value"] == pytest.approx(2 / 3)
    assert rates["tone"]["mean"]["value"] == pytest.approx((4.5 + 1 + 3) / 3)
    assert (rates["trust"]["n"], rates["trust"]["mean"]["value"]) == (2, 43.75)
    choice, scale, slider = results["progress"]["questions"]["question_agreement"]
    assert (choice["alpha"], choice["kappa"], scale["agreed"], slider["items"]) == (1, 1, pytest.approx(2 / 3), 1)

    client.force_login(owner)
    shown = page(f"/samples/{sample.pk}/")
    assert "label: Safe %" in shown.select_one("#rates").thead.text
    assert "Is it <safe>?" in shown.select_one("#question-agreement").text
    assert page(shown.select_one("#rates tbody a")["href"]).select_one("#count").text == "2 items"
    assert "It is calm. 5 (Very)" in page(shown.select_one("#free-texts a")["href"]).select_one(".answer").text
    [item] = api.get(f"/api/queues/{queue.pk}/items/?answer=label=Unsafe").json()["results"]
    assert item["reviews"][0]["details"] == {"answers": {"label": "Unsafe", "tone": 1, "trust": 0}}
    rows = list(csv.DictReader(io.StringIO(b"".join(export_reviews(queue, "csv")).decode("utf-8-sig"))))
    assert [rows[0][f"answer_{each['name']}"] for each in QUESTIONS] == ["Safe", "5", "75", "'=Fine"]
    print_results(sample_results(sample))
    assert "Agreement on each question" in capsys.readouterr().out


def test_an_unfinished_page_is_kept_and_an_answer_can_be_undone_or_chosen_between(dataset):
    person = Person(draw_sample(dataset=dataset, questions=QUESTIONS).queues.get(), "One")
    assert len(answer(person, 400, q1=1, q4="Hmm").page.select(".errorlist")) == 1
    assert "whole number" in answer(person, 400, q1=1, q2=1, q3=150, q4="Hmm").text("#problem")
    phone = person.on_another_device()
    assert phone.text("[name=q4]") == "Hmm"
    answer(person, q1=1, q2=1, q3=0)
    assert "Is it <safe>? Safe" in answer(phone, 409, q1=0, q2=1).text("#other")
    phone.choose("current").undo()
    assert (phone.item, phone.page.select_one("[name=q3]")["value"]) == (1, "0")


@pytest.mark.parametrize(
    ("settings", "refusal"),
    [
        ({"questions": ["age"]}, "about a reader"),
        ({"questions": [{"kind": "comparison", "text": "Which?"}]}, "Question 1: its kind"),
        ({"rubrics": []}, "or give questions"),
    ],
)
def test_questions_that_an_expert_cannot_answer_are_refused(dataset, settings, refusal):
    with pytest.raises(InputError, match=refusal):
        draw_sample(dataset=dataset, **settings)
    assert not Sample.objects.exists()


def test_scripts_can_settle_questions_beside_a_rubric(dataset):
    asked = {"rubrics": ["grammar"], "questions": ["plaba", *QUESTIONS]}
    sample = draw_sample(dataset=dataset, reviews_per_item=2, simulated=True, **asked)
    for queue in sample.queues.all():
        simulate_reviews(queue, _random_answer)
    assert [each["states"]["settled"] for each in sample_results(sample)["progress"].values()] == [3, 3]
    assert json.loads(next(export_reviews(queue, "jsonl")))["answer_brevity"] in (-1, 0, 1)


def test_a_writer_chooses_any_language_and_is_refused_in_it(project):
    queue = import_notes(project=project, files=[InputFile("note.txt", b"She has edema.")])
    assert "versions simples" in invitation_letter(invite(queue, name="Two", language="fr"))
    person = Person(queue, "One").open()
    assert [each["value"] for each in person.page.select("[name=language]")] == ["en", "es", "fr", "de", "pt"]
    assert person.send(language="de", text="Schwellung").text("[name=text]") == "Schwellung"
    assert "Unverändert lassen" in person.text(".choices")
    assert person.send(400, label="rewritten", text="").text("#problem").startswith("Schreiben Sie die Laienfassung")
    assert person.send(language="zz", text="").page.html["lang"] == "de"


def test_questions_are_typed_in_and_answered_by_keyboard(live_server, new_page, make, owner, client):
    long = "The patient was admitted with edema of both ankles, and improved on furosemide over three days.\n" * 125
    rows = [{"ORIGINAL": each, "NTS": each.replace("edema", "swelling")} for each in (long, "No edema of the ankle.")]
    client.force_login(owner)
    page = new_page()
    page.context.add_cookies([{"name": k, "value": v.value, "url": live_server.url} for k, v in client.cookies.items()])
    page.goto(f"{live_server.url}/datasets/{make.dataset(rows).pk}/new-sample/")
    page.get_by_label("Grammar").uncheck()
    page.get_by_label("Meaning", exact=True).uncheck()
    page.locator("#own-questions summary").click()
    page.locator("[value='add:plaba']").click()
    for place, (kind, text) in enumerate([("Slider from 0 to 100", "Do you trust it?"), ("Free text", "Why?")], 4):
        press(page, kind)
        page.locator(f"#questions-{place}-text").fill(text)
    press(page, "Draw the sample")
    expect(page.get_by_text("No reviews yet")).to_be_visible(timeout=10_000)
    results, queue = page.url, Sample.objects.get().queues.get()

    page.goto(live_server.url + invite(queue, name="One").path)
    inspect(page, "questions-first")
    keys(page, "3", "2", "1", "3", "7", "5", "Enter", "s", "u", "Enter")
    page.keyboard.press("Enter")  # Nothing is answered yet, so it only points to the first question.
    inspect(page, "questions-second")
    keys(page, "1", "1", "1", "1", "0", "Enter", "Enter")
    first, second = (each.details["answers"] for each in queue.reviewers.get().answers.order_by("pk"))
    assert first == {"accuracy": 1, "completeness": 0, "simplicity": -1, "brevity": 1, "Q5": 75, "Q6": "su"}
    assert list(second.values()) == [-1, -1, -1, -1, 0]
    page.goto(results)
    inspect(page, "questions-results")
