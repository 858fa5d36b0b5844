"""What readers see of each design, without JavaScript."""

import html
import re

import pytest
from django.test import Client
from django.urls import reverse

from annotations.models import Assignment, Judgement, Participation
from tests.support.crowd import hidden_fields
from tests.support.designs import EVERY_KIND, SYSTEMS, document_rows, open_design
from tests.support.paid import Participant

pytestmark = pytest.mark.in_project
ONE_TEXT_KINDS = EVERY_KIND[:4]


class Reader:
    """Someone who has consented on a study's link. `page` is the last page that they were sent."""

    def __init__(self, study, name="w1"):
        self.client, link = Client(), f"{study.judge_path}?worker={name}"
        self.consent = self.client.get(link).text
        self.url = self.client.post(link, hidden_fields(self.consent)).url
        self.get()

    def get(self, query=""):
        self.page = self.client.get(self.url + query).text
        return self.page

    def send(self, status=200, **form):
        response = self.client.post(self.url, hidden_fields(self.page) | form)
        assert response.status_code == status
        self.page = response.text
        return self.page


def words(page):
    return html.unescape(re.sub("<.*?>", " ", page))


def checked(page):
    return dict(re.findall(r'name="(\w+)" value="(\w+)"[^>]* checked', page))


def frame(page):
    """Return a page without its texts and its random keys."""
    return re.sub(r'id="text(-[ab])?".*?</p>|[0-9a-f]{32}', "", page, flags=re.S)


def test_a_comprehension_page_is_the_same_whichever_option_is_right(make, owner, project):
    study = open_design(make, owner, "comprehension", document_rows(1))
    reader = Reader(study)
    for key in (0, -1):
        for pair in study.pairs.all():
            pair.questions = [each | {"key": key} for each in pair.questions]
            pair.save()
        before = reader.page
        assert reader.get() == before


def test_options_are_shuffled_and_nothing_else_tells_the_arms_apart(make, owner, project):
    study = open_design(make, owner, "comprehension", document_rows(1), judges=6)
    pages = [Reader(study, f"w{number}").page for number in range(24)]

    options = r'name="q1" value="(\d)"[^>]*><span[^>]*>(.*?)</span>'
    shown = [re.findall(options, page) for page in pages]
    assert {tuple(value for value, _ in each) for each in shown} == {("0", "1", "2", "3")}
    assert len({[label for _, label in each].index("2") for each in shown}) > 1
    assert {each[-1][1] for each in shown} == {"The text doesn’t say"}
    assert len({re.sub('<span dir="auto">.*?</span>', "", frame(page)) for page in pages}) == 1
    assert not re.search("|".join(("original", *SYSTEMS)), frame(pages[0]), re.I)


def test_questions_about_a_pair_do_not_tell_its_sides_and_are_stored_by_text(make, owner, project):
    study = open_design(make, owner, "gain", document_rows(1, ["plain"]), questions=EVERY_KIND)
    readers = [Reader(study, name) for name in "ab"]
    assert frame(readers[0].page) == frame(readers[1].page)

    for reader in readers:
        plain, other = "ab" if 'id="text-a">In plain' in reader.page else "ba"
        form = {f"q2{plain}": "2", f"q2{other}": "0", f"q3{plain}": "90", f"q3{other}": "0"}
        reader.send(choice=plain, q1="1", q5=str("ab".index(plain)), **form)
    stored = {"tone": 1, "clear": [-1, 1], "trust": [0, 90], "faithful": "S"}
    assert [each.answers for each in Judgement.objects.all()] == [stored, stored]


def test_a_closed_book_is_never_sent_again(make, owner, project):
    reader = Reader(open_design(make, owner, "comprehension", document_rows(1), closed_book=True))
    text = re.search('id="text">(.*?)</p>', reader.page)[1]
    assert "How many pills" not in reader.page + reader.send(400, q1="0", q2="0")

    turned = reader.client.post(reader.url, hidden_fields(reader.page) | {"read": "1"}, HTTP_SEC_FETCH_MODE="navigate")
    assert turned.headers["Clear-Site-Data"] == '"cache"'
    later = [turned.text, reader.send(read="1"), reader.get(), reader.get("?change"), reader.send(400)]
    assert all("How many pills" in page and text not in page for page in later)
    assert "no-store" in reader.client.get(reader.url).headers["Cache-Control"]
    assert "questions about 1 text." in reader.send(q1="0", q2="0")
    assert "Change my last answer" not in reader.page


def test_a_reader_without_a_text_is_asked_to_guess(make, owner, project):
    rows = document_rows(1, ["plain"])
    study = open_design(make, owner, "comprehension", rows, judges=1, no_text=True, closed_book=True)
    [page] = [page for page in (Reader(study, name).page for name in "abc") if 'id="text"' not in page]
    assert "Please guess" in page
    assert "How many pills" in page
    assert "doesn’t say" not in page


def test_a_refused_or_changed_rating_comes_back_filled_in(make, owner, project):
    reader = Reader(open_design(make, owner, "rating", questions=ONE_TEXT_KINDS))
    assert not checked(reader.page)
    assert 'name="q3" value=""' in reader.page

    page = reader.send(400, q2="2", q3="101", q4="<b>Odd</b>", problem="A typo.")
    assert checked(page) == {"q2": "2"}
    assert "&lt;b&gt;Odd&lt;/b&gt;</textarea>" in page
    assert page.count("Please answer this question.") == 2
    assert Assignment.objects.get().report == "A typo."

    reader.send(q1="1", q2="2", q3="0")
    assert checked(reader.get("?change")) == {"q1": "1", "q2": "2"}
    assert 'name="q3" value="0"' in reader.page
    assert "Keep my answer" in reader.send(400, q1="0")
    assert "Text 2 of" in reader.send(q1="0", q2="2", q3="7")
    assert Judgement.objects.get(superseded=False).answers == {"tone": 0, "clear": 1, "trust": 7}


def test_a_refused_questionnaire_keeps_its_answers(make, owner, project, client):
    asked = ["age", {"name": "reads", "text": "Do you read leaflets?", "options": ["Yes", "No"]}]
    link = open_design(make, owner, "rating", questionnaire=asked, background=True).judge_path
    form = hidden_fields(client.get(link).text) | {"about1": "3", "training": "no", "first_language": "Welsh"}

    refused = client.post(link, form)
    assert (refused.status_code, checked(refused.text)) == (400, {"training": "no", "about1": "3"})
    assert 'value="Welsh"' in refused.text
    assert re.findall(r"(you\?|leaflets\?)\s*(\(optional\))?", words(refused.text)) == [
        ("you?", "(optional)"),
        ("leaflets?", ""),
    ]
    client.post(link, form | {"about1": "", "about2": "0"})
    assert Participation.objects.get().profile == {"reads": 0}


@pytest.mark.parametrize("design", ["rating", "comprehension"])
def test_pages_of_one_text_never_speak_of_pairs_and_their_checks_can_be_passed(make, owner, project, design):
    study = open_design(make, owner, design, document_rows(3, ["plain"]), checks="always", watch=True, consent="Ours.")
    reader = Reader(study)
    pages = [reader.consent]
    while 'id="answer"' in reader.page:
        pages.append(reader.page)
        if wanted := re.search("Please choose “(.*?)”", reader.page):
            reader.send(choice=re.search(rf'value="(\w+)" required><span>{wanted[1]}', reader.page)[1], send="1")
        else:
            reader.send(q1="0", q2="0", q3="0", copies="2", send="1")

    assert all("counts how often you copy" in page for page in pages)
    assert ("never costs you any pay" in reader.consent) == (design == "comprehension")
    assert not re.search("pair|Compare|easier", words(" ".join([*pages, reader.page, reader.get("?withdraw")])))
    assert [each.given == each.wanted for each in Assignment.objects.filter(kind="check")] == [True] * 3
    assert {each.copies for each in Assignment.objects.filter(kind="pair")} == {2}


def test_a_study_that_does_not_watch_has_no_counts(make, owner, project):
    reader = Reader(open_design(make, owner, "rating"))
    assert not re.search("copies|tab_leaves|you copy", reader.consent + reader.page)


def test_practice_does_not_teach_our_question_in_a_study_with_its_own(make, owner, project):
    reader = Reader(open_design(make, owner, "gain", question="Which sounds kinder?", practice=True))
    pages = [reader.consent, reader.page, reader.send(choice="a"), reader.send(choice="a")]
    assert "only showed how the page works" in pages[-1]
    assert not re.search("easier|Most readers", " ".join(pages))


@pytest.mark.parametrize("draft", [True, False])
def test_prolifics_preview_shows_both_steps_of_a_closed_book(make, owner, project, publish, prolific, draft):
    publish(open_design(make, owner, "comprehension", closed_book=True), draft=draft)
    researcher = Participant(prolific.preview(*prolific.studies))
    pages = [researcher.page, researcher.send().page, researcher.send(read="1").page, researcher.send(q1="0").page]

    assert ['id="text"' in page for page in pages] == [False, True, False, False]
    assert ['name="q1"' in page for page in pages] == [False, False, True, False]
    assert bool(re.search(r"case \d", " ".join(pages), re.I)) == draft
    assert "pair" not in words(" ".join(pages))
    assert not Assignment.objects.exists()


@pytest.mark.parametrize(("design", "shown"), [("ranking", 'id="text-b"'), ("rating", "Strongly agree")])
def test_a_drafts_preview_draws_the_page_of_its_design(make, owner, project, client, design, shown):
    study = make.draft(document_rows(), design=design)
    client.force_login(owner)
    assert shown in html.unescape(client.get(reverse("study", args=[study.pk])).text)
