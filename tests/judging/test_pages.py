import re

import pytest
from django.test import Client

from annotations.models import Participation
from annotations.studies.actions import pause_study, replace_link
from tests.support.crowd import hidden_fields, shown_texts
from tests.support.samples import AWKWARD


def consent(client, study, worker="w1"):
    link = f"{study.judge_path}?worker={worker}"
    return client.post(link, hidden_fields(client.get(link).text), follow=True)


def test_the_page_shows_text_as_typed_and_does_not_tell_which_is_the_original(make):
    study = make.study([{"ORIGINAL": AWKWARD, "secret-system": "Line one.\nLine two."}])
    pages = [consent(Client(), study, worker).text for worker in "ab"]

    assert shown_texts(pages[0]) == shown_texts(pages[1])[::-1]
    assert set(shown_texts(pages[0])) == {AWKWARD, "Line one.\nLine two."}
    frames = {re.sub(r'id="text-[ab]".*?</p>|[0-9a-f]{32}', "", page, flags=re.S) for page in pages}
    assert len(frames) == 1
    assert not re.search("<script>|secret-system|original", pages[0], re.I)


def test_a_closed_tab_resumes_at_the_same_pair_but_another_browser_cannot(make, client):
    study = make.study()
    first = consent(client, study)

    assert hidden_fields(client.get(f"{study.judge_path}?worker=w1", follow=True).text) == hidden_fields(first.text)
    assert consent(Client(), study).status_code == 409


@pytest.mark.in_project
def test_judging_works_without_cookies_even_if_consent_is_sent_twice(make):
    study = make.study([{"ORIGINAL": "Edema.", "out": "Swelling."}])
    form = hidden_fields(Client().get(study.judge_path).text)
    (url,) = {Client(enforce_csrf_checks=True).post(study.judge_path, form).url for _ in range(2)}

    done = Client(enforce_csrf_checks=True).post(url, hidden_fields(Client().get(url).text) | {"choice": "a"})
    assert Participation.objects.get().completion_code in done.text


@pytest.mark.in_project
def test_nothing_is_shown_or_stored_before_consent(make, client):
    assert "dyspnea" not in client.get(f"{make.study().judge_path}?worker=w1").text
    assert not Participation.objects.exists()


def test_a_bad_answer_is_refused_and_the_pair_kept(make, client):
    page = consent(client, make.study())
    url, form = page.redirect_chain[-1][0], hidden_fields(page.text)
    for bad in (form, form | {"choice": "c"}, {"choice": "a"}, {"choice": "a", "assignment": "\0"}):
        assert client.post(url, bad).status_code == 400
    assert hidden_fields(client.get(url).text) == form


def test_drafts_simulations_and_revoked_links_do_not_open(make, client):
    study = make.study()
    personal, revoked = consent(client, study).redirect_chain[-1][0], study.judge_path
    replace_link(study)
    for path in (make.draft().judge_path, make.study(simulated=True).judge_path, revoked, personal):
        assert client.get(path).status_code == 404
    assert shown_texts(client.get(f"{study.judge_path}?worker=w1", follow=True).text)


@pytest.mark.in_project
def test_a_paused_study_says_so(make, client):
    study = make.study()
    consent(client, study)
    pause_study(study)
    for worker in ("w1", "new"):
        assert "paused" in client.get(f"{study.judge_path}?worker={worker}", follow=True).text


def test_a_dead_link_says_what_to_do_in_the_browsers_language(db, client):
    spanish, other = (client.get("/judge/gone/", headers={"Accept-Language": each}).text for each in ("es-MX", "it"))
    assert "Pida uno nuevo" in spanish
    assert 'lang="en"' in other
    assert "for a new one" in other
