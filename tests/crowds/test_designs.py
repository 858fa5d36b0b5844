"""Recruiting, pay and the evidence about workers, in every design."""

import csv
import io
import random
import zipfile
from datetime import date

import pytest
from django.test import Client

from annotations.core.erasure import delete_dataset, delete_project, purge_deleted_projects
from annotations.crowds.entrances import add_panel, invite
from annotations.crowds.evidence import reported_pairs, study_workers, worker_evidence
from annotations.crowds.imports.actions import import_judgements
from annotations.crowds.mturk.website import batch_archive
from annotations.crowds.prolific.study import default_filters
from annotations.crowds.quotes import quote
from annotations.judging.admission import enrol_worker
from annotations.judging.answers import OutsideAnswer, Response, store_answers
from annotations.judging.exclusions import exclude_worker, restore_worker
from annotations.judging.withdrawal import schedule_erasure, withdraw
from annotations.models import Assignment, Judgement, Participation, Showing, TextQuestions, Worker
from annotations.studies import actions
from annotations.studies.plan import plan_study, preview
from simplifier.errors import InputError
from tests.support import many_readers, paid
from tests.support.designs import document_rows, open_design, questions_about, read_all
from tests.support.imports import batch, read
from tests.support.quality import flags_for
from tests.support.readers import filled_in, has_work
from tests.support.studies import ONE_PAIR

pytestmark = pytest.mark.in_project
QUESTIONS = [
    {"name": "trust", "kind": "comparison", "text": "Which do you trust?"},
    {"name": "tone", "kind": "scale", "text": "Is it kind?", "options": ["No", "", "Yes"]},
    {"name": "why", "kind": "text", "text": "Why?"},
]


def long_rows(count, words=2000):
    return [
        {name: f"{text} {'word ' * words}" for name, text in row.items()} for row in document_rows(count, ["plain"])
    ]


def work(person, **extra):
    """Agree and answer every page at random, but pass the checks. Return the kinds of the pages."""
    chance, kinds = random.Random(person.name), []
    person.agree(**filled_in(person.page, chance) | {"training": "no"})
    while has_work(person.page):
        form = filled_in(person.page, chance) | extra
        shown = Assignment.objects.get(key=form["assignment"])
        kinds.append(shown.kind)
        person.send(**form | ({"choice": shown.wanted} if shown.wanted else {}))
    return kinds


def test_prolific_fills_a_comprehension_study_of_long_texts_with_one_paid_reading_each(make, owner, prolific, publish):
    study = open_design(make, owner, "comprehension", long_rows(2), judges=2, watch=True, questionnaire=["age"])
    offer = quote(study, platform="prolific")
    assert (offer["block"], offer["units"]) == (1, 8)
    assert 11 <= offer["minutes"] <= 14 and offer["hourly_cents"] >= 900
    recruitment = publish(study)
    remote = paid.remote(prolific)
    assert remote["name"] == study.question and "copy text or leave this tab" in remote["description"]
    assert remote["maximum_allowed_time"] >= 2000 / 60 + offer["minutes"]
    while person := paid.arrive(prolific):
        assert work(person) == ["check", "pair", "check"]
        prolific.complete(person.name, person.code)
        assert not has_work(person.open().page)
    status = paid.sync(recruitment, 3)
    assert (status["places"], status["submissions"]["approved"]) == (8, 8)
    assert study.seats.filter(state="filled").count() == study.seats.count() == 8
    assert {tuple(each["flags"]) for each in study_workers(study)} == {("speeding",)}


def test_short_documents_take_as_many_places_as_readers_and_a_leaver_is_replaced(make, owner, prolific, publish):
    study = open_design(make, owner, "comprehension", document_rows(3), judges=1, no_text=True)
    offer = quote(study, platform="prolific")
    assert (offer["units"], offer["block"]) == (preview(study, plan_study(study))["least_workers"], 3) == (5, 3)
    recruitment = publish(study, spare=1000)
    paid.give_up(prolific)
    for _ in range(3):
        while person := paid.arrive(prolific):
            assert work(person).count("pair") == 3
            prolific.complete(person.name, person.code)
        status = paid.sync(recruitment, 2)
    assert (status["places"], status["submissions"]["approved"]) == (6, 5)
    assert not study.seats.exclude(state="filled").exists()


def test_the_reader_of_the_longest_text_still_earns_the_minimum(make, owner, prolific):
    rows = [*long_rows(1, 3000), *long_rows(4, 1000)[1:]]
    offer = quote(open_design(make, owner, "comprehension", rows), platform="prolific")
    assert offer["block"] == 1
    assert offer["reward_cents"] * 3600 / (3000 * 0.3) >= {"USD": 800, "GBP": 600}[offer["currency"]]


def test_a_regional_language_is_named_as_prolific_knows_it():
    assert default_filters("pt-br")[0] == "fluent-languages = Portuguese"


def test_a_paid_panel_gets_one_long_text_and_an_invitation_gets_them_all(make, owner):
    study = open_design(make, owner, "comprehension", long_rows(3), closed_book=True)
    person = paid.Participant(f"{add_panel(study=study, name='Panel').path_with_id}p")
    work(person)
    assert person.code
    work(paid.Participant(invite(study=study, names=["patient"])[0].path))
    assert [each["answered"] for each in study_workers(study)] == [1, 3]


@pytest.mark.parametrize(
    ("design", "chosen", "reason"),
    [("rating", {}, "compare two texts"), ("comprehension", {}, "compare two texts"), ("gain", {"watch": True}, "tab")],
)
def test_what_a_hit_cannot_carry_is_refused_before_any_price(make, owner, mturk, design, chosen, reason):
    study = open_design(make, owner, design, **chosen)
    for attempt in (lambda: quote(study, platform="mturk"), lambda: batch_archive(study)):
        with pytest.raises(InputError, match=reason):
            attempt()


@pytest.mark.parametrize("swapped", [0, 1])
def test_a_hit_carries_the_original_the_questions_and_the_questionnaire(make, owner, mturk, swapped):
    settings = {"questions": QUESTIONS, "questionnaire": ["age"], "show_original": True, "comparative": "kinder"}
    study = open_design(make, owner, "ranking", document_rows(1), judges=1, question="Which is kinder?", **settings)
    recruitment = paid.start(study, "mturk")
    paid.sync(recruitment)
    hit_id, hit = next(iter(mturk.hits.items()))
    page = mturk.page(hit_id)
    assert hit["Title"] == "Which is kinder?" and "A is kinder" in page and "tablets postprandially" in page
    assert {"q1", "q2a", "q2b", "q3", "about1"} <= set(filled_in(page, random.Random(0)))
    form = {"choice": "a", "swapped": str(swapped), "consent": "v1", "q1": "0", "q2a": "2", "q2b": "0", "about1": "1"}
    mturk.submit(hit_id, "A1", form)
    paid.sync(recruitment)
    stored = Judgement.objects.get()
    original_at_a = recruitment.hits.get(study_pair=stored.study_pair).original_first != swapped
    assert stored.answers == ({"trust": "F", "tone": [3, 1]} if original_at_a else {"trust": "S", "tone": [1, 3]})
    assert Participation.objects.get().profile == {"age band": 1}


def test_batch_files_carry_them_too(make, owner):
    study = open_design(make, owner, "ranking", document_rows(1), judges=1, questions=QUESTIONS, show_original=True)
    archive = zipfile.ZipFile(io.BytesIO(batch_archive(study)))
    layout, inputs = (archive.read(name).decode() for name in archive.namelist())
    cells = next(csv.DictReader(io.StringIO(inputs)))
    assert "${above}" in layout and "postprandially" in cells["above"]
    sent = {"Answer.choice": "a", "Answer.swapped": 1, "Answer.q2a": 2, "Answer.q2b": 0, "Answer.q3": "Warmer."}
    row = {"AssignmentId": "3A", "WorkerId": "A1"} | {f"Input.{name}": cell for name, cell in cells.items()} | sent
    assert import_judgements(study=study, file=read(batch(row)))["counted"] == 1
    stored = Judgement.objects.get()
    original_at_a = stored.study_pair.original == cells["text_b"]
    assert stored.answers == {"tone": [3, 1] if original_at_a else [1, 3], "why": "Warmer."}
    with pytest.raises(InputError, match="one text"):
        import_judgements(study=open_design(make, owner, "rating", ONE_PAIR), file=read(batch(row)))


def test_an_outside_answer_needs_no_choice_where_one_text_is_shown(make, owner):
    study = open_design(make, owner, "rating", ONE_PAIR)
    pair, worker = study.pairs.get(), enrol_worker(study=study, route="import", external_id="w")
    given = [
        OutsideAnswer(pair, worker, str(n), True, Response(), answers=each)
        for n, each in enumerate([{}, {"fluency": 4}])
    ]
    assert store_answers(study, given) == {"counted": 1, "unusable": 1}
    assert Judgement.objects.get().answers == {"fluency": 4}


def test_one_long_page_shows_speeding_and_one_short_page_does_not():
    def flags(seconds, words):
        return flags_for(1, seconds=seconds, words=words)

    assert (flags(20, 2000), flags(400, 2000), flags(0.5, 40)) == (["speeding"], [], [])


def test_straight_lining_is_flagged_and_wrong_answers_are_not(make, owner):
    rating, test = open_design(make, owner, "rating"), open_design(make, owner, "comprehension")
    read_all(rating, "flat")
    read_all(rating, "varied", fill=lambda assignment, field: field.name[1])
    read_all(test, "wrong", fill=lambda assignment, field: str(len(field.options) - 1))
    assert ["straight-lining" in each["flags"] for each in study_workers(rating)] == [True, False]
    details = worker_evidence(test, Worker.objects.get(external_id="wrong"))
    assert details["flags"] == []
    given = {(each["answer"], each["right"]) for page in details["answers"] for each in page["given"]}
    assert given == {("The text doesn’t say", False)}


@pytest.mark.parametrize("design", ["gain", "head-to-head", "ranking", "rating", "comprehension"])
def test_a_worker_is_shown_excluded_restored_and_erased(make, owner, api_for, design):
    asks = {} if design == "comprehension" else {"questions": QUESTIONS[design == "rating" :]}
    rows = document_rows(2, ["plain", "brief"])
    study = open_design(make, owner, design, rows, watch=True, questionnaire=["age"], **asks)
    work(paid.Participant(f"{study.judge_path}?worker=w"), copies="2", tab_leaves="1", problem="A typo.")
    worker, answered = Worker.objects.get(), Judgement.objects.count()
    details = api_for(owner).get(f"/api/studies/{study.pk}/workers/{worker.pseudonym}/").json()
    assert (details["copies"], details["tab_leaves"], details["excluded"]) == (2 * answered, answered, None)
    assert details["questionnaire"][0]["name"] == "age band" and len(reported_pairs(study)) == answered
    browser = Client(HTTP_HOST="127.0.0.1")
    browser.force_login(owner)
    assert "A typo." in browser.get(f"/studies/{study.pk}/workers/").text
    page = browser.get(f"/studies/{study.pk}/workers/{worker.pseudonym}/").text
    assert details["answers"][0]["given"][0]["question"] in page

    exclude_worker(study=study, worker=worker, reason="A test", by=owner)
    assert study_workers(study)[0]["counted"] == 0
    restore_worker(study=study, worker=worker)
    assert study_workers(study)[0]["counted"] == answered
    schedule_erasure(study, date(2000, 1, 1))
    assert Worker.objects.get().external_id == ""
    withdraw(study=study, worker=worker)
    assert not any(model.objects.exists() for model in (Judgement, Assignment, Participation))


def test_questions_and_showings_go_with_their_draft_dataset_and_project(make, owner, project):
    for delete in (actions.delete_draft, lambda draft: delete_dataset(draft.dataset)):
        draft = make.draft(document_rows(), design="comprehension")
        actions.set_text_questions(draft, {draft.dataset.sentences.first(): questions_about(0)})
        delete(draft)
        assert not TextQuestions.objects.exists()
    read_all(open_design(make, owner, "comprehension"), "w")
    delete_project(project, confirmation=project.name)
    purge_deleted_projects()
    assert not (Showing._base_manager.exists() or TextQuestions._base_manager.exists())


def test_readers_at_once_fill_a_comprehension_study_exactly(laymaker):
    settings = {"design": "comprehension", "judges": 2, "closed_book": True}
    [study] = many_readers.open_studies(laymaker, [settings], documents=2, hold_seconds=1)
    with laymaker.serving() as address:
        ended = many_readers.fill(laymaker, address, study, readers=6)
    assert (ended.wanted, ended.filled, ended.is_exact) == (16, 16, True)
    assert many_readers.widest_gap(laymaker, study, "'filled'") == many_readers.second_versions(laymaker, study) == 0
