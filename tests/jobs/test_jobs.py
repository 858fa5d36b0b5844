import sys
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone
from django_scopes import scope

from annotations.datasets.actions.simplifying import start_simplifier
from annotations.jobs import actions, runner
from annotations.jobs.actions import HANDLERS, Handler
from annotations.jobs.runner import run_to_end
from annotations.models import Chunk
from annotations.studies.actions import create_study
from simplifier.config import Config
from simplifier.errors import InputError, LaymakerError
from tests.support.installation import free_port, wait_for
from tests.support.middleware import no_scope
from tests.support.samples import as_csv, sample_rows

pytestmark = pytest.mark.in_project
run_next_chunk = no_scope()(runner.run_next_chunk)  # A worker calls it without any scope.


@pytest.fixture
def job(make, project):
    with scope(project=project.pk):
        return start_simplifier(dataset=make.dataset(sample_rows(60)), config=Config(alpha=0))


def test_a_cancelled_run_stops_is_hidden_and_can_go_on(job):
    run_next_chunk("compute", job)
    actions.cancel_job(job)
    assert (job.state, job.done, run_next_chunk("compute", job)) == ("cancelled", 25, False)
    with pytest.raises(InputError, match="no finished system"):
        create_study(dataset=job.dataset, systems=["laymaker"])

    actions.resume_job(job)
    progress = []
    run_to_end(job, lambda current: progress.append(current.done))
    assert (progress, job.system.ready, job.system.outputs.count()) == ([50, 60], True, 60)


def test_a_dead_workers_chunk_is_run_again_and_counted_once(job):
    abandoned = actions.lease_chunk(lane="compute", job=job)
    while run_next_chunk("compute", job):
        pass
    job.refresh_from_db()
    assert (job.state, job.done) == ("running", 35)

    Chunk.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    run_next_chunk("compute", job)
    actions.complete_chunk(abandoned, lambda job: pytest.fail("committed twice"))
    job.refresh_from_db()
    assert (job.state, job.done, job.system.outputs.count()) == ("done", 60, 60)


def test_losing_the_database_during_a_chunk_does_not_fail_its_job(job, monkeypatch):
    def disconnected(chunk):
        raise OperationalError

    with monkeypatch.context() as patched, pytest.raises(OperationalError):
        patched.setitem(HANDLERS, job.kind, Handler(disconnected, None))
        run_next_chunk("compute", job)
    Chunk.objects.update(due_at=timezone.now())
    job.refresh_from_db()
    run_to_end(job, lambda _: None)
    assert (job.state, job.system.outputs.count()) == ("done", 60)


def test_a_model_that_cannot_be_had_fails_the_job_with_advice_and_no_outputs(make, settings, tmp_path):
    settings.SIMPLIFIER_MODEL = str(tmp_path)
    job = start_simplifier(dataset=make.dataset())
    with pytest.raises(LaymakerError, match=r"could not be downloaded.*LAYMAKER_MODEL"):
        run_to_end(job, lambda _: None)
    assert (job.state, job.system.ready, job.system.outputs.count()) == ("failed", False, 0)


def test_each_run_is_a_new_system(job):
    assert start_simplifier(dataset=job.dataset).system.name == "laymaker 2"


def test_celery_runs_jobs_through_a_broker(laymaker, program):
    port = free_port()
    laymaker.env["CELERY_BROKER_URL"] = f"redis://127.0.0.1:{port}/0"
    redis = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    celery = [
        sys.executable,
        "-m",
        "celery",
        "-A",
        "laymaker_eval.celery",
        "worker",
        "-Q",
        "compute,platform",
        "-c",
        "1",
    ]
    with laymaker.background(redis, "redis.log"):
        dataset = laymaker.json("dataset", "import", laymaker.file("t.csv", as_csv(sample_rows())))
        job = laymaker.json("dataset", "simplify", dataset["id"], "--alpha", 0, "--background")
        assert job["state"] == "running"
        with laymaker.background(celery, "celery.log"):
            wait_for(lambda: laymaker.json("job", "show", job["job"])["state"] == "done")
