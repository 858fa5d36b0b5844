"""Reviewing the facts of documents: key facts, marks, the two kinds of sample, and the figures."""

import csv
import json

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.datasets.actions.scores import score_dataset
from annotations.files.text import InputFile
from annotations.models import Output, StoredCheck
from annotations.models.review import KeyFact, Review
from annotations.reports.scorecard.card import score
from annotations.review.actions.key_facts import accept_key_fact, draft_key_facts, upload_key_facts, write_key_facts
from annotations.review.actions.queues import invite
from annotations.review.actions.reviewing import give_review
from annotations.review.actions.samples import draw_sample
from annotations.review.key_fact_tables import key_facts_csv
from annotations.review.printing import print_results
from annotations.review.queries.queues import export_reviews, matching_items
from annotations.review.queries.samples import sample_results
from simplifier.errors import InputError
from simplifier.passages import quick_passages
from tests.support.facts import documents, facts_queue, mark
from tests.support.review import Person

pytestmark = pytest.mark.in_project


def table(text):
    return InputFile("facts.csv", text.encode())


def store_check(output, *flagged, score=0.9):
    """Give an Output a Check that flags these passages."""
    passages = quick_passages(output.sentence.text, output.text, "en")
    flags = [
        {"kind": "number", "score": score, "original": None, "rewrite": passages[n]["rewrite"][0], "passage": n}
        for n in flagged
    ]
    output.fact_check = StoredCheck.objects.create(
        project_id=output.project_id,
        key=str(output.pk),
        result={"score": score, "flags": flags, "passages": passages},
        provenance={},
        score=score,
        is_flagged=bool(flags),
    )
    output.save()


def careful(item):
    """Find the wrong dose and the lost warning of `careless`, and nothing else."""
    if "50 mg" not in item.rewrite:
        return {"label": "faultless"}
    marks = [mark(item, "50 mg", "wrong harm"), mark(item, "Return if febrile.", "left-out")]
    return {"label": "faulty", "marks": marks, "fact-1": "wrong", "fact-2": "kept"}


def review_all(queue, name, answer=careful):
    reviewer = invite(queue, name=name)
    for item in queue.items.all():
        give_review(reviewer, item.number, answer(item))


def test_a_table_of_key_facts_adds_each_once_and_can_be_downloaded_and_read_again(make):
    dataset = make.dataset(documents(3))
    file = table('Key fact 1,Key fact 2,id\n=Dose is 5 mg.,"Rest.\nDrink.",note-0\nrest.,,\nNA,Walk.,note-1\n')
    added = upload_key_facts(dataset, file)
    assert [each.text for each in added] == ["=Dose is 5 mg.", "Rest.", "Drink.", "Walk."]
    assert upload_key_facts(dataset, InputFile("again.csv", b"".join(key_facts_csv(dataset)))) == []
    upload_key_facts(dataset, table("ID,FACT\nnote-0,Sleep.\n"), replace=True)
    assert list(KeyFact.objects.values_list("text", "origin")) == [("Walk.", "uploaded"), ("Sleep.", "uploaded")]


def test_a_models_fact_stays_marked_through_a_table_and_a_waiting_draft_hides_no_persons_fact(make):
    dataset = make.dataset(documents(1))
    accepted, _ = draft_key_facts(dataset.sentences.get(), ["Rest.", "Walk."], model="a-model")
    accept_key_fact(accepted)
    assert [each.text for each in upload_key_facts(dataset, table("ID,FACT\nnote-0,walk.\n"))] == ["walk."]
    upload_key_facts(dataset, InputFile("again.csv", b"".join(key_facts_csv(dataset))), replace=True)
    assert list(KeyFact.objects.values_list("text", "origin", "model", "accepted")) == [
        ("Rest.", "drafted", "a-model", True),
        ("walk.", "uploaded", "", True),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ID,FACT\nnote-0,Rest.\nnote-9,Walk.\n", "row 3, column ID: the dataset has no text"),
        ("ID,CLAIM\nnote-0,Rest.\n", "the column FACT is missing"),
        (f"ID,FACT\nnote-0,{'long ' * 200}\n", "row 2, column FACT: A key fact is too long"),
        ("ID,FACT\n" + "".join(f"note-0,Fact {n}.\n" for n in range(41)), "note-0 can have at most 40"),
    ],
)
def test_a_bad_table_of_key_facts_changes_nothing(make, text, cause):
    dataset = make.dataset(documents(1))
    write_key_facts(dataset.sentences.get(), ["Stays."])
    with pytest.raises(InputError, match=cause):
        upload_key_facts(dataset, table(text), replace=True)
    assert [each.text for each in KeyFact.objects.all()] == ["Stays."]


def test_a_draft_counts_only_once_accepted_and_a_sample_keeps_its_own_copy(make, owner, api_for, client):
    dataset, api = make.dataset(documents(1)), api_for(owner)
    good, _ = draft_key_facts(dataset.sentences.get(), ["Take 6 mg.", "Invented."], model="a-model")
    accepted = api.post(f"/api/key-facts/{good.pk}/accept/", {"text": "Take 5 mg."}, format="json").json()
    assert (accepted["origin"], accepted["model"], accepted["accepted_by"]) == ("drafted", "a-model", "owner")
    client.force_login(owner)
    address = f"/datasets/{dataset.pk}/key-facts/"
    assert "Rest." + "!" * 600 in client.post(address, {"original": "note-0", "facts": "Rest." + "!" * 600}).text
    page = client.post(address, {"original": "note-0", "facts": "Rest.\r\n\r\n<b>Walk.</b>\nrest."}, follow=True).text
    [said] = BeautifulSoup(page, "html.parser").select(".notice.success")
    assert said.text == "Key facts added: 2. Already there: 1." and said.find_parent("section")
    api.post(f"/api{address}upload/", {"file": SimpleUploadedFile("f.csv", b"ID,FACT\nnote-0,Drink.\n")})
    queue = draw_sample(dataset=dataset, rubrics=["facts"]).queues.get()
    assert api.delete(f"/api/key-facts/{good.pk}/").status_code == 204
    shown = [each.text for each in Person(queue, "A").open().page.select(".key-fact p")]
    assert shown == ["Take 5 mg.", "Rest.", "<b>Walk.</b>", "Drink."]


def test_an_estimating_sample_has_the_same_originals_for_each_system_and_no_hints(make):
    dataset = make.dataset(documents(12))
    for output in Output.objects.all():
        store_check(output, 2)
    queue = draw_sample(dataset=dataset, rubrics=["facts"], size=9).queues.get()
    items = list(queue.items.order_by("number"))
    assert len(items) == 8 and all(a.original == b.original for a, b in zip(items[::2], items[1::2], strict=True))
    assert {weight for each in items for weight in each.origin["weights"].values()} == {3}
    person = Person(queue, "A").open()
    assert not person.page.select(".hint, .suspect, mark") and person.text("[data-side] p").startswith("Bed")
    assert not any(name in person.html for name in ("careless", "faithful"))


def test_a_hunt_takes_the_most_suspect_first_with_hints_and_enters_no_estimate(make):
    dataset = make.dataset(documents(4))
    score_dataset(dataset)
    for n, output in enumerate(Output.objects.filter(system__name="careless").order_by("sentence")):
        store_check(output, 1, score=0.6 + n / 10)
    sample = draw_sample(dataset=dataset, rubrics=["facts"], hunt=True, size=3)
    queue = sample.queues.get()
    assert [each.original[:5] for each in queue.items.order_by("number")] == ["Bed 3", "Bed 2", "Bed 1"]
    first = Person(queue, "A").open().page.select(".passage")[1]
    assert "Passage 2 of" in first.text and "A number may differ." in first.text and first.select("mark")
    review_all(queue, "B")
    assert sample_results(sample)["fact_review"]["check"]["with_hints"]
    assert score(dataset).card["sources"] == {}


def test_marks_survive_a_reload_a_new_pairing_an_undo_and_a_second_device(make):
    queue = facts_queue(make, systems=["careless"])
    item, laptop = queue.items.get(number=1), Person(queue, "A").open()
    phone, dose = laptop.on_another_device(), mark(item, "50 mg", "wrong harm")
    laptop.send(marks=[dose], later="", **{"fact-1": "wrong", "fact-2": "kept"})
    store_check(Output.objects.get(sentence=item.sentence, text=item.rewrite))
    StoredCheck.objects.update(result={"score": 0, "flags": [], "passages": quick_passages(item.original, "", "en")})
    assert "Wrong · Could harm: 50 mg" in laptop.open().text("#marks")
    phone.send(409, label="faultless")
    assert "50 mg" in phone.text("#current") and "No errors" in phone.text("#other")
    phone.choose("current").send(label="faulty", marks=[dose], **{"fact-1": "wrong", "fact-2": "kept"})
    assert phone.item == 2
    phone.undo()
    checked = [each["value"] for each in phone.page.select("[checked]")]
    assert (phone.item, checked) == (1, [dose, "wrong", "kept"])


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"label": "faulty"}, "Mark the words of each error"),
        ({"label": "faultless", "marks": ["0 3 wrong"]}, "You have marked errors"),
        ({"label": "faultless", "fact-2": "missing"}, "mark the words concerned"),
        ({"label": "faulty", "marks": ["0 3 wrong"], "fact-1": "lost", "fact-2": "kept"}, "Say of each key fact"),
        ({"label": "faulty", "marks": ["0 3 wrong"], "fact-1": "wrong"}, "Say of each key fact"),
        *(({"label": "faulty", "marks": [each]}, "not in the text") for each in ("0 9999 wrong", "3 0 wrong", "0 3 x")),
    ],
)
def test_an_answer_that_contradicts_itself_is_refused(make, answer, cause):
    person = Person(facts_queue(make, 1), "A").send(400, **answer)
    assert cause in person.text("#problem") and not Review.objects.exists()


def test_an_adjudicator_starts_from_all_marks_and_must_decide_a_disputed_fact(make):
    queue = facts_queue(make, 1, systems=["careless"], reviews_per_item=2)
    item = queue.items.get()
    review_all(queue, "A")
    review_all(
        queue, "B", lambda item: careful(item) | {"marks": [mark(item, "Take 50 mg", "wrong")], "fact-1": "kept"}
    )
    rates = sample_results(queue.sample)["systems"]["careless"]["facts"]
    assert (rates["disputed"], rates["harmful_errors"]["value"], rates["facts_kept"]["value"]) == (1, 0.5, 0.75)
    judge = Person(queue, "C", adjudicates=True).open()
    marks = [each["value"] for each in judge.page.select("#marks input")]
    assert sorted(marks) == sorted(careful(item)["marks"])
    assert [each["name"] for each in judge.page.select(".key-fact [checked]")] == ["fact-2"]
    assert not judge.send(later="", **{"fact-1": "kept"}).open().page.select("#marks input")
    judge.send(label="faulty", marks=marks, **{"fact-1": "wrong", "fact-2": "kept"})
    results = sample_results(queue.sample)
    rates = results["systems"]["careless"]["facts"]
    assert (rates["disputed"], rates["harmful_errors"]["value"], rates["facts_kept"]["value"]) == (0, 1, 0.5)
    agreed = [each["agreed"] for each in results["fact_review"]["agreement"]]
    assert agreed == pytest.approx([1, 0, 0.5, 2 / 3])


def test_results_give_each_systems_rates_and_compare_the_check(make, owner, api_for, client, capsys):
    queue = facts_queue(make, 10)
    for n, output in enumerate(Output.objects.filter(system__name="careless").order_by("sentence")[:8]):
        store_check(output, *([1] if n < 5 else [0] if n < 6 else []))
    for n, output in enumerate(Output.objects.filter(system__name="faithful")):
        store_check(output, *([0] if n < 1 else []))
    review_all(queue, "A")
    results = api_for(owner).get(f"/api/samples/{queue.sample_id}/").json()
    careless, faithful = (results["systems"][name]["facts"] for name in ("careless", "faithful"))
    assert [careless[name]["value"] for name in ("facts_kept", "harmful_errors", "errors")] == pytest.approx(
        [0.5, 1, 2]
    )
    assert faithful["facts_kept"]["ci"][1] == faithful["facts_kept"]["value"] == 1
    # With no error in 10 documents, the exact Poisson limit is 0.37.
    assert faithful["harmful_errors"]["ci"] == pytest.approx([0, 0.33], abs=0.04)
    check = results["fact_review"]["check"]
    assert {name: (each["count"], each["of"]) for name, each in check.items() if isinstance(each, dict)} == {
        "documents_caught": (6, 8),
        "false_alarms": (1, 10),
        "among_first_three": (5, 8),
        "errors_caught": (5, 16),
        "harmful_errors_caught": (5, 8),
    }
    assert check["unchecked"] == 2
    client.force_login(owner)
    page = BeautifulSoup(client.get(f"/samples/{queue.sample_id}/").text, "html.parser")
    harmful = page.select_one("#rates a[href*='error=harm'][href*='careless']")
    assert harmful.text == "1.00" and "10 items" in client.get(harmful["href"]).text
    assert len(matching_items(queue, {"key_fact": "wrong"})) == 10
    print_results(results)
    assert "6 of 8" in capsys.readouterr().out
    rows = csv.DictReader(b"".join(export_reviews(queue, "csv")).decode("utf-8-sig").splitlines())
    row = next(each for each in rows if each["label"] == "faulty")
    assert (row["harmful_errors"], row["facts_wrong"], json.loads(row["marks"])[1]["words"]) == ("1", "1", "50 mg")


def test_a_datasets_figures_come_from_the_most_reviewed_sample_and_never_from_a_simulated_one(make):
    queue = facts_queue(make, 4)
    review_all(queue, "A")
    later = draw_sample(dataset=queue.dataset, rubrics=["meaning", "facts"], size=2)
    review_all(later.queues.get(rubric_name="facts"), "B", lambda item: {"label": "faultless"})
    found = score(queue.dataset)
    careless = found.card["systems"]["careless"]
    kept = careless["facts_kept"]
    assert (kept["value"], kept["n"], kept["source"], careless["meaning"]) == (0.5, 4, f"queue-{queue.pk}", None)
    [account] = map(found.reviews.account, found.queues)
    assert (account["reviewed"], account["reviewers"], account["key_facts"]) == (8, 1, {"written": 8})
    assert score(queue.dataset, simulated=True).card["sources"] == {}


def test_meaning_shows_long_texts_as_passages_with_a_word_diff_only_where_few_words_differ(make):
    same = " ".join(f"Wound {n} was cleaned and dressed." for n in range(12))
    row = {"ORIGINAL": f"{same} Mild edema is seen. Pyrexia resolved.", "a": f"{same} Mild swelling is seen. No fever."}
    queues = draw_sample(dataset=make.dataset([row]), rubrics=["meaning", "simplicity"]).queues
    page, whole = (Person(queues.get(rubric_name=each), "A").open().page for each in ("meaning", "simplicity"))
    assert whole.select_one("#rewrite").text == row["a"] and not whole.select("#passages")
    assert len(page.select("[data-side=original]")) == 14
    assert [each.text for each in page.select("#passages :is(del, ins)")] == ["edema", "swelling"]
    assert page.select_one("#whole-texts #rewrite").text == row["a"] and not page.select("#passages select")
