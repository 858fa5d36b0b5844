"""The readers' pages in Chromium: what only JavaScript or a real layout can show."""

import pytest
from django_scopes import scope
from playwright.sync_api import expect

from annotations.models import Assignment, Judgement
from tests.support.browser import PHONE, inspect, keys, press
from tests.support.designs import EVERY_KIND, document_rows, open_design

PARAGRAPH = "The trial gave 212 adults a daily tablet or a dummy, and followed their blood pressure for a year. " * 5
LEAVE_THE_TAB = """() => [true, false].forEach((value) => {
  Object.defineProperty(document, "hidden", { value, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
})"""


def documents():
    """Return two rows whose texts have about 2,000 words each."""
    return [{name: "\n".join([text, *[PARAGRAPH] * 21]) for name, text in row.items()} for row in document_rows(2)]


def start(page, address):
    page.goto(address)
    press(page, "I agree: start")
    expect(page.locator("#progress")).to_be_visible()


def test_a_reader_ranks_rates_and_answers_about_whole_documents(live_server, new_page, make, owner, project):
    with scope(project=project.pk):
        ranking = open_design(make, owner, "ranking", documents(), show_original=True, questions=EVERY_KIND)
        rating = open_design(make, owner, "rating", questionnaire=["age"], watch=True)
        closed = open_design(make, owner, "comprehension", documents(), closed_book=True, watch=True)
    page = new_page(viewport=PHONE)
    page.set_default_timeout(10_000)

    start(page, live_server.url + ranking.judge_path)
    compare_long_texts(page)
    start(page, live_server.url + rating.judge_path)
    inspect(page, "rating")
    keys(page, "4", "5", "1", "Enter")
    start(page, live_server.url + closed.judge_path)
    answer_a_closed_book(page)

    with scope(project=project.pk):
        assert [each.answers for each in Judgement.objects.order_by("pk")][1] == {
            "simplicity": 4,
            "fluency": 5,
            "meaning": 1,
        }
        assert Judgement.objects.get(assignment__study=ranking).answers["why"] == "1 or 2"
        read = Assignment.objects.get(study=closed, read_at__isnull=False)
        assert (read.copies, read.tab_leaves) == (1, 2)


def compare_long_texts(page):
    inspect(page, "ranking-of-documents")
    press(page, "Text A")
    page.evaluate("scrollBy(0, 1000)")
    place = page.evaluate("scrollY")
    press(page, "Questions")
    expect(page.get_by_label("Warm")).to_be_in_viewport()
    press(page, "Text A")
    assert page.evaluate("scrollY") == pytest.approx(place, abs=1)

    for name in ("q1", "q2a", "q2b", "q5"):
        page.locator(f"[name={name}]").first.check()
    page.get_by_role("slider").first.click()
    page.locator("[name=q3b]").press_sequentially("12")
    page.get_by_label("Why?").last.press_sequentially("1 or 2")
    for name in ("q3b", "q2a"):  # The form is complete by now, so a stray key would send it.
        page.locator(f"[name={name}]").first.press("Enter")
    page.keyboard.press("1")
    page.reload()
    expect(page.locator("#progress")).to_contain_text("Pair 1 ")
    assert [page.locator(f"[name=q3{side}]").input_value() for side in "ab"] == ["50", "12"]
    keys(page, "2")


def answer_a_closed_book(page):
    page.locator("#text").select_text()
    page.keyboard.press("Control+c")
    page.evaluate(LEAVE_THE_TAB)
    page.reload()
    press(page, "Go to the questions")
    page.get_by_label("After meals").check()
    page.evaluate(LEAVE_THE_TAB)
    inspect(page, "closed-book-questions")
    page.go_back()
    expect(page.get_by_label("After meals")).to_be_checked()
    assert "212 adults" not in page.content()
    page.get_by_label("None").check()
    page.get_by_role("button", name="Send my answers").focus()
    keys(page, "Enter")
