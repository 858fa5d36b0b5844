"""A researcher adds a model judge and decides on a model's drafts, in Chromium."""

import pytest
from django_scopes import scope

from annotations.jobs.runner import run_next_chunk
from tests.support.browser import expect, inspect, press
from tests.support.designs import document_rows
from tests.support.model_judges import ROWS, TWO_QUESTIONS, quoted_in, shorter
from tests.support.results import take_turns

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def page(live_server, new_page, owner, client):
    client.force_login(owner)
    page = new_page(base_url=live_server.url)
    page.context.add_cookies([{"name": k, "value": v.value, "url": live_server.url} for k, v in client.cookies.items()])
    return page


def run_model(page, name):
    """Fill in the form that plans a model's requests, clear them, and wait for the replies."""
    page.get_by_role("textbox", name="Model").fill("small")
    inspect(page, f"{name}-form")
    press(page, "See what would be sent")
    inspect(page, f"{name}-plan")
    page.get_by_label("These texts may be sent").check()
    with page.expect_navigation():
        press(page, "Clear and send")
    while run_next_chunk("chat"):
        pass
    page.reload()


def test_a_researcher_has_a_model_judge_a_study(page, make, project, fake_chat):
    with scope(project=project.pk):
        study = make.study(ROWS[:40], sample=15, judges=1, seed=1)
        take_turns(study, shorter, workers=8)
    fake_chat.answer = lambda prompt: "Hard to say." if "Patient 7 " in prompt else shorter(*quoted_in(prompt))
    page.goto(f"/studies/{study.pk}/")
    press(page, "Model judges")
    press(page, "Use scores or a model’s votes")
    inspect(page, "judge-scores")
    page.go_back()
    press(page, "Ask a chat model")
    run_model(page, "judge")
    press(page, "Go to the model judges")
    expect(page.get_by_text("the same answer as a person 100")).to_be_visible()
    expect(page.get_by_text("2 are missing.")).to_be_visible()
    inspect(page, "judge-trust")
    page.goto(f"/studies/{study.pk}/")
    expect(page.get_by_role("heading", name="With the model judge “small”")).to_be_visible()
    inspect(page, "judge-results")


def test_a_researcher_decides_on_each_drafted_question(page, make, project, fake_chat):
    with scope(project=project.pk):
        study = make.draft(document_rows(1), design="comprehension")
    fake_chat.answer = lambda prompt: TWO_QUESTIONS
    page.goto(f"/studies/{study.pk}/drafted-questions/")
    run_model(page, "drafts")
    press(page, "Go to the drafts")
    inspect(page, "drafts")
    page.get_by_label("Right answer").first.fill("After food")
    with page.expect_navigation():
        page.get_by_role("button", name="Accept").first.click()
    press(page, "Reject")
    expect(page.get_by_text("0 drafted questions wait")).to_be_visible()
    with scope(project=project.pk):
        assert [each["options"] for each in study.text_questions.get().questions] == [["After food", "At night"]]
