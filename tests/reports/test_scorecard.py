"""A dataset's scorecard: which source fills each cell, where an empty one leads, and what is published with it."""

import csv
import io
import json
import zipfile

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from django.test import Client

from annotations.chat.plans import clear_plan
from annotations.chat.systems import plan_systems
from annotations.datasets.actions.scores import score_dataset
from annotations.demo.simulation import simulate_judgements
from annotations.files.text import InputFile
from annotations.judging.withdrawal import withdraw
from annotations.models import System, Worker
from annotations.operations import Role
from annotations.projects.accounts import create_user
from annotations.projects.actions import set_role
from annotations.reports.methods import _check, prompt_paragraphs, review_paragraphs, scorecard_paragraph
from annotations.reports.next_step import next_step
from annotations.reports.paper import paper_files
from annotations.reports.publishing import share_report, study_files
from annotations.reports.scorecard.card import score
from annotations.results.gain_files import read_gains
from annotations.results.queries import study_results
from annotations.review.actions.key_facts import write_key_facts
from annotations.review.actions.queues import invite
from annotations.review.actions.reviewing import give_review
from annotations.review.actions.samples import draw_sample
from annotations.review.rubrics.facts import fact_field
from annotations.studies import actions
from laymaker_eval import cli
from simplifier.errors import InputError
from tests.support.designs import document_rows, questions_about, read_all
from tests.support.results import open_draft
from tests.support.studies import answer, join

pytestmark = pytest.mark.in_project


@pytest.fixture
def dataset(make):
    return make.dataset(document_rows(6))


def judged(dataset, owner, *, readers="uv", close=True, **settings):
    """Return a study whose readers always find "brief" the easier, and otherwise see no difference."""
    study = actions.create_study(dataset=dataset, **{"judges": 2} | settings)
    open_draft(study, owner)
    for name in readers:
        page = join(study, name)
        while page:
            sides = [side for side, text in zip("ab", page.texts, strict=True) if "brief" in text]
            page = answer(study, name, page, [*sides, "same"][0])
    if close:
        actions.close_study(study)
    return study


def reviewed(dataset, *, items=None, **settings):
    """Return a sample in which one reviewer finds a harmful error in all of "brief", and none elsewhere."""
    sample = draw_sample(dataset=dataset, name="Private name", **settings)
    for queue in sample.queues.all():
        reviewer = invite(queue, name="Dr Private")
        for item in queue.items.order_by("number")[:items]:
            faulty = {"marks": ["0 4 left-out harm"], "label": "faulty", "comment": "Private"}
            faulty |= {fact_field(0): "missing", fact_field(1): "kept"}
            answers = {
                "grammar": [{"label": "G1"}] * 2,
                "meaning": [{"label": "preserved"}, {"label": "changed", "harm": True, "comment": "Private"}],
                "facts": [{"label": "faultless"}, faulty],
            }
            give_review(reviewer, item.number, answers[queue.rubric_name]["brief" in item.rewrite])
    return sample


def column(card, key):
    return {name: row[key] and (row[key]["source"], *row[key]["cautions"]) for name, row in card["systems"].items()}


def test_a_full_scorecard_has_each_sources_own_figures_and_publishes_nothing_private(dataset, owner, api_for):
    for sentence in dataset.sentences.all():
        write_key_facts(sentence, ["Private fact one.", "Private fact two."])
    gain, sample = judged(dataset, owner), reviewed(dataset, rubrics=["grammar", "meaning", "facts"])
    asked = {each: questions_about(each.position) for each in dataset.sentences.all()}
    test = actions.create_study(
        dataset=dataset, name="Private test", design="comprehension", judges=1, text_questions=asked
    )
    open_draft(test, owner)
    read_all(test, *"wxyz")
    score_dataset(dataset)
    chat = {"config": {"model": "m-1", "prompt": "Private prompt: {text}", "temperature": 0}, "kind": "chat"}
    dates = {"first_reply_at": "2026-03-04T10:00:00+00:00", "last_reply_at": "2026-03-04T10:05:00+00:00"}
    provenance = {"address": "http://127.0.0.1/v1", "answered_by": {"m-1-03": 6}, **dates}
    System.objects.filter(name="brief").update(**chat, provenance=provenance)

    card = api_for(owner).get(f"/api/datasets/{dataset.pk}/scorecard/").json()
    brief, own = card["systems"]["brief"], study_results(gain)["systems"]["brief"]
    assert (brief["easier"]["value"], brief["easier"]["ci"], brief["easier"]["n"]) == (1, own["ci"], 12)
    accuracies = study_results(test)["comprehension"]["systems"]
    assert brief["understood"]["value"] == accuracies["brief"]["accuracy"]
    assert card["original"]["understood"]["value"] == accuracies["original"]["accuracy"]
    assert brief["understood"]["cautions"] == ["unfinished"]
    experts = [(brief[key]["value"], brief[key]["n"]) for key in ("grammar", "meaning", "facts_kept", "harmful_errors")]
    assert experts == [(1, 6), (0, 6), (pytest.approx(0.5), 6), (pytest.approx(1), 6)]
    assert list(brief["automatic"]) == ["flesch_kincaid", "flagged_provisionally"]

    files = paper_files(score(dataset), ["archive.zip", "methods.txt", "scorecard.csv"])
    methods, archive = files["methods.txt"].decode(), zipfile.ZipFile(io.BytesIO(files["archive.zip"]))
    for said in ("We evaluated", "We tested the comprehension", "For facts, 1 reviewer", "m-1-03", "4 March 2026"):
        assert said in methods
    assert "Private prompt: {text}" in methods and "Dr Private" not in methods
    again = read_gains(InputFile("study.zip", archive.read(f"study-{gain.pk}.zip"))).results()
    assert again["systems"]["brief"]["ci"] == brief["easier"]["ci"]
    rows = {row["System"]: row for row in csv.DictReader(io.StringIO(files["scorecard.csv"].decode("utf-8-sig")))}
    assert [float(rows["brief"][f"Meaning, {end}"]) for end in ("low", "high")] == brief["meaning"]["ci"]

    of_study = zipfile.ZipFile(io.BytesIO(study_files(gain, ["archive.zip"])["archive.zip"]))
    reviews = of_study.read("reviews.csv").decode("utf-8-sig")
    assert (
        reviews == archive.read("reviews.csv").decode("utf-8-sig")
        and "Private" not in reviews
        and "pills" not in reviews
    )
    of_facts = [
        row for row in csv.DictReader(io.StringIO(reviews)) if (row["RUBRIC"], row["SYSTEM"]) == ("facts", "brief")
    ]
    assert [(row["REVIEWER"], row["HARMFUL"], row["FACTS_KEPT"]) for row in of_facts] == [("1", "1", "1")] * 6
    own_methods = of_study.read("methods.txt").decode()
    assert [own_methods.count(each) for each in (f"Review {sample.pk}.", "m-1-03", "Private prompt")] == [1, 1, 1]

    share_report(gain)
    downloaded = BeautifulSoup(study_files(gain, ["report.html"])["report.html"], "html.parser")
    assert downloaded.select_one("section")["id"] == "scorecard" and "For meaning, 1 reviewer" in downloaded.text
    public = BeautifulSoup(Client().get(gain.report_path).text, "html.parser")
    assert "We evaluated" in public.text and "Private" not in str(public)
    assert not public.select("#scorecard") and "reviewer" not in public.text


def test_one_source_leads_a_column_and_another_fills_only_its_gaps(dataset, owner):
    pilot = judged(dataset, owner, systems=["brief", "wordy"], sample=2, seed="1")
    main = judged(dataset, owner, systems=["plain", "brief"])
    running = judged(dataset, owner, readers="u", close=False)
    judged(dataset, owner, sample=2, question="Which is more faithful?")
    keys = [f"study-{each.pk}" for each in (pilot, main, running)]

    assert column(score(dataset).card, "easier") == {
        "plain": (keys[1],),
        "brief": (keys[1],),
        "wordy": (keys[0], "other-source"),
    }
    assert set(column(score(dataset, easier=running.pk).card, "easier").values()) == {(keys[2], "unfinished")}
    assert b"(a) It comes from another study" in paper_files(score(dataset), ["scorecard.md"])["scorecard.md"]
    said = f"“Easier” are from study {main.pk}, but from study {pilot.pk} for wordy, and so are not comparable there."
    assert said in scorecard_paragraph(score(dataset))
    with pytest.raises(InputError, match=f"no study {running.pk + 1} with people’s answers"):
        score(dataset, easier=running.pk + 1)

    withdraw(study=main, worker=Worker.objects.get(external_id="u"))
    cell = score(dataset, easier=main.pk).card["systems"]["brief"]["easier"]
    assert (cell["n"], cell["cautions"]) == (6, ["closed-early"])


@pytest.mark.parametrize(
    ("settings", "measure"),
    [
        ({"design": "ranking"}, "strength"),
        ({"design": "head-to-head", "systems": ["plain", "brief"]}, "net-preference"),
        ({"design": "rating", "show_original": False}, "rating"),
    ],
)
def test_simulated_answers_of_any_design_make_a_marked_scorecard_of_their_own(make, owner, settings, measure):
    study = make.study(document_rows(2), simulated=True, judges=2, **settings)
    simulate_judgements(study)
    assert score(study.dataset).card["sources"] == {}
    simulated = score(study.dataset, simulated=True)
    cell = simulated.card["systems"]["brief"]["easier"]
    assert (cell["measure"], bool(cell["against_original"])) == (measure, measure == "rating")
    names = ["scorecard.csv", "scorecard.tex", "methods.txt", "report.html"]
    assert all(b"simulated" in data.lower() for data in paper_files(simulated, names).values())


def test_an_empty_cell_leads_to_what_fills_it_for_those_who_may(dataset, owner, project, client):
    def ways(system):
        page = BeautifulSoup(client.get(f"/datasets/{dataset.pk}/scorecard/").text, "html.parser")
        [row] = [each for each in page.select("#scorecard-people tbody tr") if each.th.text == system]
        return [cell.a and (cell.a.text, cell.a["href"]) for cell in row.select("td")]

    def ticked(address):
        page = BeautifulSoup(client.get(address.partition("#")[0]).text, "html.parser")
        return [box["value"] for box in page.select("[name=systems][checked], [name=rubrics][checked], [name=design]")]

    judged(dataset, owner, systems=["plain"], sample=2)
    reviewed(dataset, systems=["plain"], rubrics=["meaning"], items=1)
    waiting = draw_sample(dataset=dataset, rubrics=["grammar"]).queues.get()
    client.force_login(owner)
    easier, understood, grammar, meaning, facts, harm = ways("brief")
    assert ticked(easier[1]) == ["brief"]
    assert ticked(understood[1]) == ["comprehension", "plain", "brief", "wordy"]
    assert grammar == ("Awaits answers", f"/queues/{waiting.pk}/")
    assert ticked(meaning[1]) == ["plain", "brief", "meaning"]
    assert (facts[0], client.get(facts[1]).status_code) == ("Add key facts", 200)
    assert ticked(harm[1])[-1] == "facts"

    viewer = create_user(username="viewer")
    set_role(project=project, username="viewer", role=Role.VIEWER)
    client.force_login(viewer)
    assert [each for each in ways("brief") if each] == [grammar]


def test_the_command_prints_the_table_and_writes_the_figure(dataset, owner, tmp_path, monkeypatch):
    def run(*words):
        return CliRunner().invoke(cli.laymaker, ["scorecard", str(dataset.pk), *words], catch_exceptions=False).stdout

    monkeypatch.setattr("annotations.core.startup.start_django", lambda: None)
    judged(dataset, owner, systems=["brief"])
    assert "n = 12" in run() and "Nothing here measures" in run()
    assert json.loads(run("--format", "json"))["systems"]["brief"]["easier"]["value"] == 1
    assert run("--format", "tex").startswith("% Needs")
    run("--out", str(tmp_path / "paper"), "--file", "scorecard.svg")
    assert "1.00, n = 12" in (tmp_path / "paper/scorecard.svg").read_text("utf-8")


def test_a_projects_page_shows_the_next_step_and_folds_old_work_away(make, owner, project, client):
    def page():
        return BeautifulSoup(client.get(f"/projects/{project.pk}/").text, "html.parser")

    def step():
        return page().select_one("#next-step a").text

    client.force_login(owner)
    assert "First step: add a dataset" in page().text
    dataset = make.dataset(document_rows(2))
    actions.create_study(dataset=dataset, simulated=True)
    assert step() == "Ask readers"
    draft = actions.create_study(dataset=dataset)
    assert step() == "Open the draft"
    actions.delete_draft(draft)
    study = judged(dataset, owner, close=False)
    assert "has all its answers" in page().text
    actions.close_study(study)
    assert page().select_one("#next-step a")["href"].endswith("rubric=meaning")
    draw_sample(dataset=dataset)
    assert step() == "Open the queue"

    for _ in range(12):
        make.draft(document_rows(1))
    crowded = page()
    assert len(crowded.select(".list li")) - len(crowded.select("details .list li")) == 4 + 6 + 1
    assert len(crowded.select("li a[href^='/studies/']")) == 14


def test_the_next_step_for_documents_is_one_review_of_their_facts(make, owner):
    dataset = make.dataset([{name: " ".join([text] * 20) for name, text in row.items()} for row in document_rows(2)])
    study = judged(dataset, owner, readers="u", close=False)
    actions.pause_study(study)
    assert "is paused" in next_step(may_start=True).text
    actions.close_study(study)
    assert next_step(may_start=True).address.endswith("rubric=facts")
    invite(draw_sample(dataset=dataset, rubrics=["facts"]).queues.get(), name="One")
    assert [next_step(may_start=each).label for each in (True, False)] == ["Test readers", "See the scorecard"]


def test_the_next_step_follows_rewrites_that_are_on_their_way(make, owner, fake_chat):
    dataset = make.dataset([{"ORIGINAL": "He has edema."}])
    assert next_step(may_start=True).label == "Get rewrites"
    plan = plan_systems(dataset=dataset, models=["small"])
    assert next_step(may_start=True).address == f"/chat-plans/{plan.pk}/"
    clear_plan(plan, owner=owner, digest=plan.digest)
    assert next_step(may_start=True).label == "See the progress"


def test_every_form_of_the_scorecard_says_which_system_lacks_outputs(make):
    rows = document_rows(4)
    assert score(make.dataset(rows)).card["missing"] == {}
    dataset = make.dataset([*(row | {"brief": ""} for row in rows[:3]), rows[3]])
    score_dataset(dataset)
    scored = score(dataset)
    assert scored.card["missing"] == {"brief": 3}
    assert scored.card["systems"]["brief"]["automatic"]["flagged_provisionally"]["n"] == 1
    files = paper_files(scored, ["scorecard.csv", "scorecard.md", "scorecard.tex", "methods.txt", "report.html"])
    table = csv.DictReader(io.StringIO(files.pop("scorecard.csv").decode("utf-8-sig")))
    assert {row["System"]: row["Missing outputs"] for row in table if row["Missing outputs"] != "0"} == {"brief": "3"}
    assert [name for name, data in files.items() if b"brief lacks 3 outputs" not in data] == []


def test_the_methods_of_an_unfinished_review_tell_its_plan_from_what_was_done(dataset):
    reviewed(dataset, items=1, rubrics=["grammar"], reviews_per_item=2)
    (paragraph,) = review_paragraphs(score(dataset))
    assert "For grammar, 1 reviewer answered" in paragraph
    assert "The plan was for 2 reviewers to judge each output. Only 1 of the 18 outputs has been reviewed." in paragraph


def test_the_methods_leave_out_a_comparison_with_the_check_that_has_no_outputs():
    def said(caught, false_alarms):
        tallies = {"documents_caught": caught, "false_alarms": false_alarms}
        check = {name: {"count": count, "of": of} for name, (count, of) in tallies.items()}
        return " ".join(_check({"check": check | {"checked": 1}})).partition("flagged ")[2]

    assert said((0, 0), (1, 3)) == "1 of the 3 outputs in which they found no error."
    assert said((2, 2), (0, 0)) == "2 of the 2 outputs in which they found an error."


def test_each_step_from_a_project_to_a_closed_study_is_confirmed(make, owner, client):
    def confirmation(path, **data):
        page = BeautifulSoup(client.post(path, data, follow=True).text, "html.parser")
        return page.select_one("main > .notice.success[role=alert]").text

    client.force_login(owner)
    assert confirmation("/", name="Lab") == "The project “Lab” is created."
    study = make.study(document_rows(1))
    for step, word in (("pause", "paused"), ("open", "is open"), ("replace-link", "new link"), ("close", "closed")):
        assert word in confirmation(f"/studies/{study.pk}/{step}/")
    assert "is deleted" in confirmation(f"/datasets/{make.dataset(document_rows(1)).pk}/delete/")


def test_a_prompt_that_systems_share_is_quoted_once():
    prompts = {"a": "Plainly: {text}", "b": "Briefly: {text}", "c": "Plainly: {text}"}
    systems = [System(name=name, kind=System.Kind.CHAT, config={"prompt": each}) for name, each in prompts.items()]
    assert prompt_paragraphs(systems) == [
        "The prompt of a and c, with {text} for the original, was: “Plainly: {text}”",
        "The prompt of b, with {text} for the original, was: “Briefly: {text}”",
    ]


def test_the_table_for_a_paper_leaves_out_the_rubrics_that_no_expert_was_asked(dataset):
    reviewed(dataset, rubrics=["meaning"])
    table = paper_files(score(dataset), ["scorecard.md"])["scorecard.md"].decode()
    assert [each in table for each in ("Understood", "Meaning", "Grammar", "Facts kept")] == [True, True, False, False]


def test_a_second_study_of_a_dataset_is_offered_a_name_of_its_own(dataset, owner, client):
    def offered():
        return client.get(f"/datasets/{dataset.pk}/new-study/?design=comprehension").context["form"]["name"].value()

    client.force_login(owner)
    assert offered() == dataset.name
    actions.create_study(dataset=dataset)
    assert offered() == f"{dataset.name}, comprehension"
