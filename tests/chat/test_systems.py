import json

import pytest

from annotations.chat import sending
from annotations.chat.plans import clear_plan, delete_chat_run, set_cap
from annotations.chat.queries import plan_summary
from annotations.chat.systems import plan_systems, store_system
from annotations.core.erasure import delete_dataset
from annotations.datasets.actions.simplifying import delete_system
from annotations.jobs import runner
from annotations.jobs.actions import cancel_job, resume_job
from annotations.jobs.runner import run_next_chunk
from annotations.models import AuditEvent, ChatPlan, ChatRequest, Chunk, Job, Membership, System, User
from annotations.projects import accounts
from annotations.projects.actions import set_role
from annotations.results.analysis import analyse_study
from annotations.studies.actions import clear_study, create_study, open_study
from annotations.studies.plan import plan_study
from simplifier.chat.client import PROBE
from simplifier.errors import InputError
from tests.support.fake_chat import KEY

pytestmark = pytest.mark.in_project


def work():
    while run_next_chunk("chat"):
        pass


@pytest.fixture
def start(make, owner, fake_chat):
    """Plans and clears a run on a new dataset of `size` texts, and returns its job."""

    def started(size=30, **settings):
        dataset = make.dataset([{"ORIGINAL": f"Patient {n} has edema."} for n in range(size)])
        plan = plan_systems(dataset=dataset, **{"models": ["small"]} | settings)
        clear_plan(plan, owner=owner, digest=plan.digest)
        return Job.objects.filter(chat_run__plan=plan).earliest("pk")

    return started


def assert_whole_and_paid_once(job, fake_chat):
    job.refresh_from_db()
    assert (job.state, job.done, job.system.ready) == ("done", job.total, True)
    outputs = job.system.outputs.values_list("sentence__text", "text")
    assert sorted(outputs) == sorted((each.text, each.text.upper()) for each in job.dataset.sentences.all())
    assert len([each for each in fake_chat.answered if each != PROBE]) == job.total


def test_each_model_and_prompt_becomes_a_system_once_an_owner_has_cleared_it(make, project, owner, api_for, fake_chat):
    texts = ["Mr. Alder has edema {left}.", "She has dyspnea.", "Mr. Alder has edema {left}.", "A long story."]
    dataset, api = make.dataset([{"ORIGINAL": text} for text in texts]), api_for(owner)
    fake_chat.faults_by_text["long story"] = "cut"
    wanted = {"models": ["lab/small", "large"], "prompts": ["plain", '{"a": {0}} {x}\n\n{text}'], "seed": 3}
    plan = api.post(f"/api/datasets/{dataset.pk}/chat-plans/", wanted, format="json").json()
    assert (plan["requests"], plan["identifiers"][0]["examples"][0]["match"]) == (12, "Mr. Alder")
    clear = f"/api/chat-plans/{plan['id']}/clear/"
    assert api.post(clear, {"digest": "another"}).status_code == 400
    guest = accounts.create_user(username="guest")
    set_role(project=project, username="guest", role="owner")
    assert "operator" in api_for(guest).post(clear, {"digest": plan["digest"]}).text
    work()
    assert not fake_chat.received

    assert [api.post(clear, {"digest": plan["digest"]}).status_code for _ in range(2)] == [200, 200]
    work()
    assert run_next_chunk("compute")
    assert fake_chat.url in AuditEvent.objects.get(kind="clearance").summary
    assert len(fake_chat.prompts) == 12
    assert '{"a": {0}} {x}\n\nMr. Alder has edema {left}.' in fake_chat.prompts
    assert 0.5 < fake_chat.tokens / plan["estimated_tokens"] < 1.5

    systems = api.get(f"/api/datasets/{dataset.pk}/").json()["systems"]
    names = ["small (plain)", "large (plain)", "small (own prompt)", "large (own prompt)"]
    assert [each["name"] for each in systems] == names
    assert (systems[0]["config"]["seed"], systems[0]["scores"]["missing"]) == (3, 1)
    assert systems[0]["provenance"]["answered_by"] == {"lab/small-2026-01-01": 3}
    assert (
        sum(each["provenance"][key] for each in systems for key in ("prompt_tokens", "reply_tokens"))
        == fake_chat.tokens
    )
    sentences = api.get(f"/api/datasets/{dataset.pk}/sentences/").json()["results"]
    assert sentences[2]["outputs"]["large (plain)"]["text"] == "MR. ALDER HAS EDEMA {LEFT}."
    assert sentences[3]["outputs"] == dict.fromkeys(names)
    assert sentences[3]["missing"] == dict.fromkeys(names, "cut off")
    exported = b"".join(api.get(f"/api/chat-plans/{plan['id']}/export/jsonl/").streaming_content)
    assert [json.loads(line)["missing"] for line in exported.splitlines()] == ["", "", "cut off"] * 4
    missing = api.get(f"/api/chat-runs/{plan['runs'][0]['id']}/requests/?missing=true").json()["results"]
    assert [each["key"] for each in missing] == ["3"]


def test_a_plan_warns_of_a_run_that_repeats_a_system_or_cannot_end(start, owner, client):
    dataset = start(3).dataset
    work()
    plan = plan_systems(dataset=dataset, models=["small, large,", "large"], prompts=["plain", "minimal"])
    repeats = "This repeats the system small (plain), which has the same model, prompt and settings."
    assert {run["name"]: run["cautions"] for run in plan_summary(plan)["runs"]} == {
        "small (plain)": [repeats],
        "large (plain)": [],
        "small (minimal)": [],
        "large (minimal)": [],
    }
    capped = plan_systems(dataset=dataset, models=["small"], seed=1, token_cap=100)
    client.force_login(owner)
    page = client.get(f"/chat-plans/{capped.pk}/").text
    assert ("The cap is below the estimate" in page, "This repeats" in page) == (True, False)


def test_a_page_holds_fewer_texts_when_they_are_whole_notes(make, owner, client, fake_chat):
    client.force_login(owner)
    for length, on_page in ((100, 50), (1000, 10), (4000, 5)):
        dataset = make.dataset([{"ORIGINAL": f"{n} has edema".ljust(length, ".")} for n in range(51)])
        run = plan_systems(dataset=dataset, models=["small"], prompts=["{text}"]).runs.get()
        for path in (f"/datasets/{dataset.pk}/", f"/chat-runs/{run.pk}/"):
            assert len(client.get(path).context["page"]) == on_page


def test_a_run_that_reaches_its_cap_goes_on_without_paying_twice(start, owner, fake_chat):
    job = start(token_cap=3000)
    work()
    job.refresh_from_db()
    assert (job.state, "cap of 3,000" in job.error) == ("failed", True)
    assert 0 < job.done == len(fake_chat.answered) < 30
    resume_job(job)
    work()
    assert fake_chat.tokens <= 3000
    set_cap(job.chat_run, owner=owner, token_cap=50_000)
    work()
    assert_whole_and_paid_once(job, fake_chat)


def test_a_run_outlasts_a_dead_endpoint_and_never_follows_it_to_another_address(start, fake_chat, monkeypatch):
    job = start()
    fake_chat.hook = lambda prompt: len(fake_chat.answered) > 10 and fake_chat.faults_by_text.update({"": "500"})
    work()
    job.refresh_from_db()
    assert (job.state, "keeps failing" in job.error, KEY in job.error, "edema" in job.error) == (
        "failed",
        True,
        False,
        False,
    )
    assert not ChatRequest.objects.exclude(missing="").exists()

    fake_chat.hook, fake_chat.faults_by_text, sent = None, {}, len(fake_chat.received)
    with monkeypatch.context() as patch:
        patch.setenv("LAYMAKER_CHAT_URL", f"{fake_chat.url}/other/v1")
        resume_job(job)
        work()
    job.refresh_from_db()
    assert ("no longer set" in job.error, len(fake_chat.received)) == (True, sent)
    resume_job(job)
    work()
    assert_whole_and_paid_once(job, fake_chat)


def test_a_cancelled_run_keeps_the_replies_that_were_under_way(start, fake_chat, monkeypatch):
    job, store = start(), sending._store
    monkeypatch.setattr(runner, "NEXT_TURN", runner.timedelta(0))
    with monkeypatch.context() as patch:
        patch.setattr(sending, "_store", lambda *args: (store(*args), cancel_job(job)))
        work()
    job.refresh_from_db()
    assert (job.state, job.done, len(fake_chat.answered), job.system) == ("cancelled", 8, 8, None)
    resume_job(job)
    work()
    store_system(Job.objects.get(pk=job.pk).chat_run)
    assert_whole_and_paid_once(job, fake_chat)
    assert System.objects.count() == 1


def test_a_long_run_lets_a_waiting_one_have_its_turn(start, fake_chat, monkeypatch):
    long, short = start(), start(1)
    monkeypatch.setattr(sending, "TURN_SECONDS", 0)
    run_next_chunk("chat")
    run_next_chunk("chat")
    assert Job.objects.get(pk=short.pk).state == "done"
    assert Job.objects.get(pk=long.pk).done < 30


def test_a_run_whose_first_replies_are_all_unusable_stops_once(start, fake_chat):
    job = start(60)
    fake_chat.faults_by_text[""] = "cut"
    work()
    job.refresh_from_db()
    assert (job.state, "cut off" in job.error, job.done < 30) == ("failed", True, True)
    resume_job(job)
    work()
    assert run_next_chunk("compute")
    assert System.objects.get().scores["missing"] == 60


def test_a_wrong_model_stops_its_own_run_alone_and_nothing_outlives_a_deletion(start, fake_chat):
    job = start(3, models=["unknown", "small", "large"])
    work()
    job.refresh_from_db()
    assert "model's name" in job.error
    small, _ = System.objects.filter(ready=True)
    with pytest.raises(InputError, match="failed or cancelled"):
        delete_chat_run(small.chat_run)
    delete_chat_run(job.chat_run)
    delete_system(small)
    assert ChatRequest.objects.count() == 3
    delete_dataset(job.dataset)
    assert not ChatRequest.objects.exists()


def test_restarts_do_not_count_against_a_run_that_makes_headway(start, fake_chat, monkeypatch):
    job, store = start(60), sending._store

    def store_and_die(*args):
        store(*args)
        raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr(sending, "_store", store_and_die)
        for _ in range(runner.MAX_ATTEMPTS + 1):
            with pytest.raises(SystemExit):
                run_next_chunk("chat")
            Chunk.objects.update(due_at=job.created_at)  # As when its lease has run out.
    work()
    assert System.objects.get(ready=True).outputs.count() == 60


def test_only_an_owner_resumes_a_cancelled_run(start, project, owner, api_for, fake_chat):
    job, colleague = start(), User.objects.create(username="colleague")
    Membership.objects.create(project=project, user=colleague, role="researcher")
    assert api_for(owner).post(f"/api/jobs/{job.pk}/cancel/").json()["state"] == "cancelled"
    assert "Only an owner" in api_for(colleague).post(f"/api/jobs/{job.pk}/resume/").json()["detail"]
    work()
    assert fake_chat.received == []
    assert api_for(owner).post(f"/api/jobs/{job.pk}/resume/").json()["state"] == "running"

    Job.objects.filter(pk=job.pk).update(state=Job.State.FAILED)
    assert api_for(colleague).post(f"/api/jobs/{job.pk}/resume/").json()["state"] == "running"


def test_the_pages_lead_from_a_form_to_a_system_that_the_methods_text_names(make, owner, client, fake_chat):
    client.force_login(owner)
    dataset = make.dataset([{"ORIGINAL": "Take <5 mg."}])
    path, typed = f"/datasets/{dataset.pk}/chat/", {"models": "small", "endpoint": "default", "temperature": "0.5"}
    refused = client.post(path, typed | {"own_prompt": "Make it easy."})
    assert ("must contain {text}" in refused.text, "Make it easy.</textarea>" in refused.text) == (True, True)
    assert "valid choice" in client.post(path, typed | {"prompts": "plain", "endpoint": fake_chat.url}).text
    assert "Take &lt;5 mg." in client.post(path, typed | {"prompts": "plain"}, follow=True).text

    plan = ChatPlan.objects.get()
    clear = f"/chat-plans/{plan.pk}/clear/"
    assert "Tick the box" in client.post(clear, {"digest": plan.digest}, follow=True).text
    assert "texts are cleared" in client.post(clear, {"digest": plan.digest, "cleared": "on"}, follow=True).text
    job = Job.objects.get(chat_run__plan=plan)
    assert "The run is stopped." in client.post(f"/jobs/{job.pk}/cancel/", follow=True).text
    assert "The run goes on where" in client.post(f"/jobs/{job.pk}/resume/", follow=True).text
    work()
    assert "TAKE &lt;5 MG." in client.get(f"/chat-runs/{plan.runs.get().pk}/").text
    study = create_study(dataset=dataset)
    clear_study(study, owner=owner, digest=plan_study(study).digest)
    open_study(study)
    results, today = analyse_study(study).results, plan.runs.get().requests.get().answered_at.date()
    named = f"small (plain) was the chat model small-2026-01-01, asked on {today} at temperature 0.5."
    assert named in results["methods"]
    assert fake_chat.url not in str(results)
