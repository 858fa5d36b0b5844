"""A model's drafts of questions and key facts, which count only once a researcher accepts them."""

import pytest

from annotations.core.erasure import delete_dataset
from annotations.models import ChatRun, DraftedQuestion, Membership
from annotations.models.review import KeyFact
from annotations.predictions.drafting import store_questions
from annotations.reports.publishing import study_files
from tests.support.designs import document_rows
from tests.support.model_judges import TWO_QUESTIONS
from tests.support.results import open_draft

pytestmark = pytest.mark.in_project


def test_a_drafted_question_is_asked_only_once_it_is_accepted(make, owner, api, run_model, fake_chat):
    study = make.draft(document_rows(2), design="comprehension")
    fake_chat.answer = lambda prompt: TWO_QUESTIONS if "Case 0" in prompt else "I have no questions."
    run_model(path := f"/api/studies/{study.pk}/drafted-questions/")
    store_questions(run := ChatRun.objects.get())  # As after a kill.
    assert not any("pills" in each for each in fake_chat.prompts)
    assert list(run.params["without_drafts"].values()) == [1]
    good, bad = (f"/api/drafted-questions/{each['id']}" for each in api.get(path).json()["results"])
    assert not study.text_questions.exists()

    assert "can’t be accepted" in api.post(f"{bad}/accept/").json()["detail"]
    assert api.post(f"{bad}/reject/").json()["state"] == "rejected"
    assert [api.post(f"{good}/accept/", {"right": "After food"}).status_code for _ in range(2)] == [200, 200]
    assert (api.post(f"{good}/reject/").status_code, api.get(path).json()["count"]) == (400, 0)
    (question,) = study.text_questions.get().questions
    assert (question["options"][question["key"]], question["drafted_by"]) == ("After food", "small")

    study.refresh_from_db()
    open_draft(study, owner)
    assert "1 was model-drafted, by small" in study_files(study, ["methods.txt"])["methods.txt"].decode()
    assert api.post(path, {"model": "small"}).status_code == 400


def test_a_viewer_gets_no_right_answer_from_the_models_replies(make, owner, api, client, run_model, fake_chat):
    fake_chat.answer = lambda prompt: TWO_QUESTIONS
    plan = run_model(f"/api/studies/{make.draft(document_rows(1), design='comprehension').pk}/drafted-questions/")
    client.force_login(owner)

    def replies():
        return [
            api.get(f"/api/chat-runs/{plan['runs'][0]['id']}/requests/").getvalue(),
            api.get(f"/api/chat-plans/{plan['id']}/export/csv/").getvalue(),
            client.get(f"/chat-runs/{plan['runs'][0]['id']}/", follow=True).getvalue(),
            client.get(f"/chat-plans/{plan['id']}/export/jsonl/", follow=True).getvalue(),
        ]

    assert all(b"After meals" in each for each in replies())
    Membership.objects.update(role="viewer")
    assert all(b"only researchers and owners" in each and b"After meals" not in each for each in replies())


def test_drafted_key_facts_wait_and_all_drafts_go_with_their_dataset(make, run_model, fake_chat):
    study = make.draft(document_rows(2), design="comprehension")
    fake_chat.answer = lambda prompt: (
        "- Take tablets.\n- Eat first.\n- A third." if "facts" in prompt else TWO_QUESTIONS
    )
    run_model(f"/api/datasets/{study.dataset_id}/draft-key-facts/", count=2)
    run_model(f"/api/studies/{study.pk}/drafted-questions/")
    facts = sorted(KeyFact.objects.values_list("text", "model", "accepted"))
    assert facts == sorted([("Take tablets.", "small", False), ("Eat first.", "small", False)] * 2)
    assert DraftedQuestion.objects.count() == 4
    delete_dataset(study.dataset)
    assert not DraftedQuestion.objects.exists()
