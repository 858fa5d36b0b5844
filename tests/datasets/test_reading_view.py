"""The page for a patient, from the library, the command, the Try page and the API."""

import base64
import hashlib
import json

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from django_scopes import scope
from hypothesis import given

from annotations.datasets.actions.simplifying import start_trial
from annotations.jobs.runner import run_next_chunk
from laymaker_eval import cli
from simplifier import Config, Simplifier, render_reading_view
from simplifier.edits import Replacement, Simplification
from tests.support.explanations import TEXTS, build
from tests.support.samples import AWKWARD

NOTE = f"\nShe has dyspnea (on warfarin).\n  Her INR is <5, on warfarin. {AWKWARD}"


def page_of(simplifier, text):
    return BeautifulSoup(render_reading_view(simplifier.simplify(text), simplifier.config), "html.parser")


def card_of(page, word):
    button = page.find("button", attrs={"aria-label": word})
    return page.find(id=button["popovertarget"]).get_text(" ", strip=True)


def test_each_marked_word_opens_to_its_original_and_its_meaning():
    simplifier = build(vocabularies=["builtin"], terms={"florb": "sore <i>spot"})
    page = page_of(simplifier, "She had syncope. A florb, a placebo and two placebos.")
    assert card_of(page, "fainting") == "fainting The original says syncope about syncope Close"
    assert card_of(page, "sore <i>spot") == "sore <i>spot The original says florb Close"
    assert card_of(page, "placebo") == card_of(page, "placebos") == "placebo about placebo Close"
    assert [each.text for each in page.select("#glossary dt, #changes dt")] == ["placebo", "fainting", "sore <i>spot"]
    assert "Not checked by a clinician" in page.select_one(".caution").text


def test_the_page_is_self_contained_and_keeps_the_text_as_text():
    page = page_of(Simplifier(alpha=0), NOTE + "</article><script>alert(1)</script><img src=//example.org>")
    assert page.select("script, img, a, [src]") == []
    assert "url(" not in page.style.text
    assert page.select_one("#original").text.startswith(NOTE)
    digest = base64.b64encode(hashlib.sha256(page.style.text.encode()).digest()).decode()
    assert digest in page.find("meta", attrs={"http-equiv": True})["content"]


@given(TEXTS)
def test_the_page_shows_exactly_the_simplified_text(text):
    simplifier = build(vocabularies=["builtin"], explain_inline=len(text) % 2 == 0)
    page = render_reading_view(simplifier.simplify(text), simplifier.config)
    article = BeautifulSoup(page, "html.parser", preserve_whitespace_tags={"article"}).article
    assert article.text == simplifier.simplify(text).simplified


def test_a_spanish_text_gets_a_spanish_page():
    page = page_of(build("es"), "Se hizo una biopsia.")
    assert (page.html["lang"], card_of(page, "biopsia")) == ("es", "biopsia about biopsia Cerrar")


def test_a_text_that_a_model_rewrote_has_no_marked_words():
    result = Simplification("Edema.", "Swelling.", [Replacement(0, 6, "Edema.", "Swelling.", "prompt", "m")])
    page = BeautifulSoup(render_reading_view(result, Config(method="prompt", model="m")), "html.parser")
    assert (page.article.text, page.button) == ("Swelling.", None)


def test_the_command_writes_the_page_and_explains_inline_once_in_a_file(tmp_path):
    (path := tmp_path / "note.txt").write_text(NOTE, "utf-8")

    def output(*options):
        return CliRunner().invoke(cli.laymaker, ["simplify", str(path), "--alpha", "0", *options]).stdout

    assert "dyspnea" in card_of(BeautifulSoup(output("--format", "html"), "html.parser"), "shortness of breath")
    _, first, second, *_ = map(json.loads, output("--explain-inline", "--format", "jsonl").splitlines())
    assert ("warfarin [" in first["simplified"], "warfarin [" in second["simplified"]) == (True, False)
    assert [each["term"] for each in second["explanations"]][:2] == ["INR", "warfarin"]
    assert first["flags"] == second["flags"] == []


@pytest.fixture
def trial(project):
    with scope(project=project.pk):
        job = start_trial(project=project, text=NOTE, language="en", alpha=0, explain_inline=True)
    while run_next_chunk("compute"):
        pass
    job.refresh_from_db()
    return job


def test_the_page_the_download_and_the_api_give_the_same_reading_view(trial, client, owner, api_for):
    client.force_login(owner)
    shown = client.get(f"/jobs/{trial.pk}/reading/")
    downloads = client.get(f"/jobs/{trial.pk}/reading/download/"), api_for(owner).get(f"/api/jobs/{trial.pk}/reading/")
    assert [each.getvalue() for each in downloads] == [shown.content] * 2
    assert "warfarin [" in BeautifulSoup(shown.text, "html.parser").article.text
    assert trial.result["flags"] == []


@pytest.mark.in_project
def test_a_trial_from_before_there_were_explanations_still_opens(trial, client, owner):
    del trial.params["config"]["explain_inline"], trial.params["given"]["explain_inline"]
    old = {"start": 0, "end": 5, "term": "Edema", "replacement": "Swelling", "concept": "c", "source": "lexicon"}
    old["candidates"] = [{"text": "Swelling", "wf": -11.0, "lm": None, "score": None}]
    trial.result = {"original": "Edema.", "simplified": "Swelling.", "replacements": [old], "flags": []}
    trial.save()
    client.force_login(owner)
    assert "Open the reading view" in client.get(f"/jobs/{trial.pk}/").text
    assert "Edema" in card_of(BeautifulSoup(client.get(f"/jobs/{trial.pk}/reading/").text, "html.parser"), "Swelling")


@pytest.mark.in_project
def test_an_unfinished_trial_says_why_it_has_no_reading_view(project, owner, api_for):
    job = start_trial(project=project, text="Edema.", language="en")
    response = api_for(owner).get(f"/api/jobs/{job.pk}/reading/")
    assert (response.status_code, "once its result is ready" in response.text) == (400, True)
