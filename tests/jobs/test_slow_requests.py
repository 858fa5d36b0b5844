"""Requests that a Job answers, because their work is expected to be slow. Here all work is."""

import io
import json
import stat
import zipfile
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect

from annotations.core import erasure, spool
from annotations.core.flushing import flush_deleted_pages
from annotations.core.progress import Progress
from annotations.crowds.imports import actions as judgement_imports
from annotations.datasets.actions import importing
from annotations.jobs import health, requests, slow
from annotations.jobs.runner import run_next_chunk
from annotations.jobs.views import time_left
from annotations.models import (
    AuditEvent,
    Chunk,
    Credential,
    Dataset,
    Job,
    Judgement,
    Membership,
    Seat,
    Study,
    Upload,
    User,
    Worker,
)
from annotations.models.corpora import Corpus
from annotations.models.review import Queue, Sample
from annotations.projects.accounts import set_password
from annotations.review.actions import writing
from annotations.studies import follow_ups, seats
from annotations.studies.actions import close_study
from annotations.studies.plan import plan_study
from tests.support.browser import inspect, press
from tests.support.imports import TABLE
from tests.support.middleware import no_scope
from tests.support.samples import as_csv, sample_rows
from tests.support.studies import judge_all

pytestmark = pytest.mark.in_project
ONE_PAIR = [{"ORIGINAL": "Edema.", "lay": "Swelling."}]


class Killed(BaseException):
    """Ends a Job's work as a kill would: the runner records nothing."""


@pytest.fixture(autouse=True)
def everything_is_slow(settings, tmp_path, monkeypatch):
    settings.HOME, settings.MEDIA_ROOT = tmp_path, tmp_path / "uploads"
    monkeypatch.setattr(slow, "QUICK_SECONDS", 1e-12)
    health.beat("requests")


@pytest.fixture
def member(client, owner):
    client.force_login(owner)
    return client


def work():
    with no_scope():
        while run_next_chunk("requests"):
            pass


def soup(response):
    return BeautifulSoup(response.content, "html.parser")


def finish(client, response):
    """Have the worker do the Job that `response` leads to, and return the page on which the browser then ends."""
    assert response.url.endswith("/progress/")
    work()
    return client.get(soup(client.get(response.url)).select_one("a[data-leads-on]")["href"], follow=True)


def upload(client, project, route, text, **fields):
    file = SimpleUploadedFile("données.csv", text.encode())
    return client.post(f"/projects/{project.pk}/{route}/", {"file": file, **fields}).url


def spooled(settings):
    return sorted(path.suffix for path in settings.HOME.glob("spool/*/*"))


def kill_once(monkeypatch, module, name):
    """Kill the worker when the named function returns, and let its lease run out."""
    real = getattr(module, name)

    def dying(*args, **kwargs):
        real(*args, **kwargs)
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(module, name, dying)
        work()
    Chunk.objects.update(due_at=timezone.now())


def test_table_is_previewed_and_imported_by_jobs_that_leave_nothing_sent_behind(member, project, settings):
    address = upload(member, project, "upload", as_csv(sample_rows()))
    assert "données.csv: 4 rows" in finish(member, member.get(address)).text

    sent = member.post(address, {"name": "Notes", "language": "en"})
    waiting = soup(member.get(sent.url))
    assert "Waiting for its turn" in waiting.text and waiting.select_one("noscript meta")["content"] == "1"
    assert not Dataset.objects.exists()
    assert {stat.S_IMODE(path.stat().st_mode) for path in settings.HOME.glob("spool/**/*")} == {0o700, 0o600}

    page = finish(member, sent)
    assert page.request["PATH_INFO"] == f"/datasets/{Dataset.objects.get(name='Notes', size=4, ready=True).pk}/"
    assert not Upload.objects.exists() and ".request" not in spooled(settings)


def test_refused_import_names_the_cell_and_keeps_what_was_typed_on_any_device(member, owner, project):
    address = upload(member, project, "upload", "ORIGINAL,lay\nEdema.,Swelling.\n,Pain.\n")
    typed = {"name": "Ward <3>", "language": "fr", "role-0": "original", "role-1": "reference"}
    phone = Client(enforce_csrf_checks=True)
    phone.force_login(owner)
    page = finish(phone, member.post(address, typed))

    form = soup(page).select_one("main form[method=post]")
    assert "données.csv, row 3, column ORIGINAL is blank" in page.text
    assert form.select_one("[name=name]")["value"] == "Ward <3>"
    assert form.select_one("[name=role-1] [selected]")["value"] == "reference"
    token = form.select_one("[name=csrfmiddlewaretoken]")["value"]
    again = phone.post(page.redirect_chain[-1][0], typed | {"csrfmiddlewaretoken": token})
    assert again.url.endswith("/progress/") and not Dataset.objects.exists()


def test_second_click_and_second_device_join_the_first_job(member, owner, project, make):
    study = make.study(ONE_PAIR)
    address = upload(member, project, "judgements", TABLE, study=study.pk)
    phone = Client()
    phone.force_login(owner)
    first, *others = (each.post(address, {"csrfmiddlewaretoken": id(each)}) for each in (member, member, phone))

    assert {each.url for each in others} == {first.url}
    assert "Importing the judgements is under way" in phone.get(f"/projects/{project.pk}/").text
    work()
    assert "Importing the judgements has ended" in phone.get(f"/projects/{project.pk}/").text
    assert "Rows: 2 counted." in finish(phone, first).text
    assert "Importing the judgements" not in phone.get(f"/projects/{project.pk}/").text
    assert Judgement.objects.count() == 2


def test_upload_that_is_confirmed_twice_with_other_names_is_imported_once(member, project):
    address = upload(member, project, "upload", as_csv(sample_rows()))
    _, second = (member.post(address, {"name": name, "language": "en"}) for name in ("First", "Second"))
    work()
    assert [each.name for each in Dataset.objects.all()] == ["First"]
    assert "Nothing more was done" in member.get(second.url).text


def test_import_that_is_killed_shows_nothing_and_is_then_done_whole(member, project, monkeypatch):
    address = upload(member, project, "upload", as_csv(sample_rows()))
    sent = member.post(address, {"name": "Notes", "language": "en"})
    kill_once(monkeypatch, importing, "_hidden_dataset")
    assert not Dataset.objects.filter(ready=True).exists()
    assert "Storing the rewrites" in member.get(sent.url).text

    finish(member, sent)
    assert Dataset.objects.get(ready=True).sentences.count() == 4


NOTES = ("projects/{project}/notes", "files", "note.txt", "The patient has edema of both legs.")
MORE_OUTPUTS = ("studies/{study}/add-system", "file", "more.csv", "ORIGINAL,brief\nEdema.,Puffiness.\n")
DOCUMENTS = "id,source,target\nd1,The patient has edema.,You have swelling.\n"


@pytest.mark.parametrize(
    ("call", "model", "killed_after"),
    [
        (("projects/{project}/datasets", "file", "t.csv", as_csv(ONE_PAIR)), Dataset, (requests, "_run_view")),
        (("projects/{project}/corpora", "file", "t.csv", DOCUMENTS), Corpus, (requests, "_run_view")),
        (("datasets/{dataset}/samples", "", "", ""), Sample, (requests, "_run_view")),
        (NOTES, Queue, (requests, "_run_view")),
        (NOTES, Dataset, (writing, "import_dataset")),
        (MORE_OUTPUTS, Study, (requests, "_run_view")),
    ],
)
def test_what_a_killed_job_has_stored_is_its_reply_and_is_not_made_again(
    api_for, owner, project, make, monkeypatch, call, model, killed_after
):
    close_study(study := make.study(ONE_PAIR))
    route, field, name, text = call
    before = list(model.objects.values_list("pk", flat=True))
    monkeypatch.setattr(slow, "stand_in_for_worker", lambda job: job.state == "running" and kill_and_work())

    def kill_and_work():
        kill_once(monkeypatch, *killed_after)
        work()

    reply = api_for(owner).post(
        f"/api/{route.format(project=project.pk, dataset=study.dataset_id, study=study.pk)}/",
        {field: SimpleUploadedFile(name, text.encode())} if field else {"name": "Ours"},
    )
    assert reply.status_code in (201, 202), reply.text
    (made,) = model.objects.exclude(pk__in=before)
    assert reply.json()["id"] == (made.queues.get() if killed_after[0] is writing else made).pk


def test_outputs_that_a_kill_left_half_written_are_written_anew(api_for, owner, make, monkeypatch):
    close_study(study := make.study(ONE_PAIR))

    def kill_and_work(job):
        if job.state == "running":
            with monkeypatch.context() as patch:
                patch.setattr(follow_ups.System, "delete", lambda system: None)  # A killed process tidies nothing up.
                kill_once(patch, follow_ups, "write_outputs")
            work()

    monkeypatch.setattr(slow, "stand_in_for_worker", kill_and_work)
    file = SimpleUploadedFile("more.csv", MORE_OUTPUTS[-1].encode())
    assert api_for(owner).post(f"/api/studies/{study.pk}/add-system/", {"file": file}).status_code == 201
    assert study.dataset.systems.get(name="brief", ready=True).outputs.get().text == "Puffiness."


def test_study_says_that_it_has_half_a_file_and_is_not_closed_on_it(member, project, make, monkeypatch):
    study = make.study(ONE_PAIR)
    sent = member.post(upload(member, project, "judgements", TABLE, study=study.pk))
    monkeypatch.setattr(judgement_imports, "ANSWERS_PER_TRANSACTION", 1)
    kill_once(monkeypatch, judgement_imports, "store_answers")
    Chunk.objects.update(due_at=timezone.now() + timedelta(seconds=30))
    assert "count only a part" in member.get(f"/studies/{study.pk}/").text
    assert "only partly imported" in finish(member, member.post(f"/studies/{study.pk}/close/")).text

    Chunk.objects.update(due_at=timezone.now())
    assert "count only a part" not in finish(member, sent).text
    close_study(study)
    assert Seat.objects.filter(state="filled").count() == 2


def test_call_whose_token_is_revoked_while_it_waits_does_nothing(api_for, owner, make, monkeypatch):
    study = make.study(ONE_PAIR)
    monkeypatch.setattr(slow, "stand_in_for_worker", lambda job: (Credential.objects.all().delete(), work()))
    assert "no longer open to you" in api_for(owner).post(f"/api/studies/{study.pk}/close/").json()["detail"]
    assert Study.objects.get().state == "open"


def test_request_whose_member_gets_a_new_password_while_it_waits_does_nothing(member, owner, make):
    study = make.study(ONE_PAIR)
    member.post(f"/studies/{study.pk}/close/")
    set_password(owner, "another long password")
    work()
    assert "no longer open to you" in Job.objects.get(kind="request").error
    assert Study.objects.get().state == "open"


def test_study_is_opened_after_a_kill_and_closed_with_its_clearance_in_the_members_name(
    member, owner, make, monkeypatch
):
    draft = make.draft(ONE_PAIR)
    sent = member.post(f"/studies/{draft.pk}/clear/", {"cleared": "on", "open": 1, "digest": plan_study(draft).digest})
    kill_once(monkeypatch, seats, "insert")
    finish(member, sent)
    draft.refresh_from_db()
    assert (draft.state, draft.cleared_by, Seat.objects.count()) == ("open", owner, 7)

    finish(member, member.post(f"/studies/{draft.pk}/close/"))
    draft.refresh_from_db()
    assert draft.state == "closed"


def test_preview_made_by_a_job_shows_the_waiting_message_and_is_made_anew_on_reloading(member, make):
    draft = make.draft(ONE_PAIR)
    address = f"/studies/{draft.pk}/"
    refused = finish(member, member.post(f"{address}clear/", HTTP_REFERER=address))
    assert "Making the preview" in refused.text and "Tick the box" not in refused.text

    work()
    page = member.get(refused.request["PATH_INFO"].replace("progress", "outcome"), follow=True)
    assert "Tick the box to confirm" in page.text and "Swelling." in page.text
    assert member.get(page.redirect_chain[-1][0]).url == address


def test_sample_is_drawn_and_a_worker_withdrawn_by_jobs(member, make, api_for, owner, monkeypatch):
    study = make.study(ONE_PAIR)
    judge_all(study, "w1")
    finish(member, member.post(f"/studies/{study.pk}/workers/{Worker.objects.get().pseudonym}/withdraw/"))
    assert not Judgement.objects.exists()

    monkeypatch.setattr(slow, "stand_in_for_worker", lambda job: work())
    drawn = api_for(owner).post(f"/api/datasets/{study.dataset_id}/samples/", {"name": "Ours"}, format="json")
    assert (drawn.status_code, study.dataset.samples.get().name) == (201, "Ours")


def test_download_is_logged_once_and_does_not_outlive_an_erasure(member, make, django_capture_on_commit_callbacks):
    study = make.study(ONE_PAIR)
    judge_all(study, "w1")
    address = f"/studies/{study.pk}/files/archive.zip"
    download = finish(member, member.get(address))
    assert "methods.txt" in zipfile.ZipFile(io.BytesIO(download.getvalue())).namelist()
    assert download["Content-Disposition"] == f'attachment; filename="study-{study.pk}-archive.zip"'
    assert AuditEvent.objects.filter(kind="export").count() == 1

    with django_capture_on_commit_callbacks(execute=True):
        flush_deleted_pages()
    assert member.get(download.redirect_chain[-1][0]).url == address


def test_only_the_member_who_asked_gets_the_reply_and_only_while_they_may(member, owner, project, make, settings):
    study = make.study(ONE_PAIR)
    colleague = Client()
    colleague.force_login(user := User.objects.create(username="colleague"))
    Membership.objects.create(project=project, user=user, role="researcher")
    address = f"/studies/{study.pk}/files/methods.txt"
    stored = finish(member, sent := member.get(address)).redirect_chain[-1][0]
    assert colleague.get(sent.url).status_code == 404
    assert colleague.get(sent.url.replace("progress", "outcome")).status_code == 404
    assert colleague.get(stored).url == address

    colleague.post(f"/studies/{study.pk}/close/")
    Membership.objects.filter(user=user).update(role="viewer")
    work()
    study.refresh_from_db()
    assert study.state == "open" and ".request" not in spooled(settings)


@pytest.mark.parametrize("has_script", [True, False])
def test_page_of_progress_moves_on_by_itself(live_server, new_page, member, make, settings, has_script):
    study = make.study(ONE_PAIR)
    page, name = new_page(java_script_enabled=has_script), settings.SESSION_COOKIE_NAME
    page.set_default_timeout(30_000)
    page.context.add_cookies([{"name": name, "value": member.cookies[name].value, "url": live_server.url}])
    waiting = member.post(f"/studies/{study.pk}/close/")
    page.goto(live_server.url + waiting.url)
    expect(page.get_by_text("Waiting for its turn")).to_be_visible()
    if has_script:
        with spool.create(Job.objects.get(kind="request"), spool.Part.PROGRESS) as file:
            file.write(json.dumps([0, *Progress("Storing the judgements", 1000, 4000, 2)]).encode())
        expect(page.get_by_text("About 6 seconds left")).to_be_visible()
        inspect(page, "progress")
    work()
    page.wait_for_url(f"**/studies/{study.pk}/")

    health.beat("requests")
    page.goto(f"{live_server.url}/studies/{study.pk}/publish/")
    press(page, "Download the report")
    page.wait_for_url("**/progress/")
    with page.expect_download() as download:
        work()
    assert download.value.suggested_filename == f"study-{study.pk}-report.html"
    press(page, "Go back")
    page.wait_for_url("**/publish/")


def test_without_a_worker_the_web_process_does_the_work(member, make, settings):
    first, second = make.study(ONE_PAIR), make.study(ONE_PAIR)
    waiting = member.post(f"/studies/{first.pk}/close/")
    (settings.HOME / "requests.heartbeat").unlink()

    assert member.post(f"/studies/{second.pk}/close/").url == f"/studies/{second.pk}/"
    assert soup(member.get(waiting.url)).select_one("a[data-leads-on]")
    for study in (first, second):
        study.refresh_from_db()
        assert study.state == "closed"


def test_api_waits_for_its_job_and_replies_as_it_would_at_once(api_for, owner, project, settings, monkeypatch):
    waits = []
    monkeypatch.setattr(slow, "stand_in_for_worker", lambda job: waits.append(work()))

    def post(text):
        file = SimpleUploadedFile("t.csv", text.encode())
        return api_for(owner).post(f"/api/projects/{project.pk}/datasets/", {"file": file, "name": "Notes"})

    made, refused = post(as_csv(sample_rows())), post("ORIGINAL,lay\nEdema.,Swelling.\n,Pain.\n")
    assert waits and (made.status_code, made.json()["id"]) == (201, Dataset.objects.get(name="Notes").pk)
    assert (refused.status_code, refused.json()) == (400, {"detail": "t.csv, row 3, column ORIGINAL is blank."})
    assert spooled(settings) == [] and not Job.objects.filter(kind="request").exists()


def test_replies_go_after_a_day_and_waiting_requests_with_their_project(member, project, make, settings, monkeypatch):
    study = make.study(ONE_PAIR)
    finish(member, member.get(f"/studies/{study.pk}/files/methods.txt"))
    member.post(f"/studies/{study.pk}/close/")
    monkeypatch.setattr(erasure, "ABANDONED_AFTER", timedelta(seconds=-1))
    erasure.erase_expired()
    assert spooled(settings) == [".request"]

    erasure.delete_project(project, confirmation=project.name)
    erasure.purge_deleted_projects()
    assert spooled(settings) == []


@pytest.mark.parametrize(
    ("progress", "elapsed", "expected"),
    [
        (Progress("Storing", 1000, 4000, 2), 9, "About 6 seconds left at this pace."),
        (Progress("Storing", 10, 4000, 1), 9, "About 7 minutes left at this pace."),
        (Progress("Reading"), 4, "Roughly 1 second left, judging by its size."),
        (Progress("Reading"), 9, "It has taken 9 seconds so far, which is longer than expected."),
    ],
)
def test_time_left_follows_the_pace_or_else_the_size(progress, elapsed, expected):
    assert time_left(progress, elapsed=elapsed, expected=5) == expected
