"""The product as a public server: its settings, logs and health check, and the whole production stack."""

import json
import logging
import re
import resource
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.db import OperationalError, connection
from playwright.sync_api import Error as BrowserError
from playwright.sync_api import expect

from annotations.jobs import health
from annotations.jobs.runner import run_lane_once
from laymaker_eval.logs import JsonLines
from tests.support.browser import inspect, press
from tests.support.crowd import acknowledged, as_recounted, hidden_fields, join, recount, stored, workers_by_pair
from tests.support.installation import wait_for
from tests.support.samples import as_csv, sample_rows
from tests.support.stacks import DOCKER, Laptop, Production

PUBLIC = {"LAYMAKER_SECRET_KEY": secrets.token_hex(32), "LAYMAKER_URL": "https://judge.example.org"}
PRIVATE = "Patient 7 has dyspnea"


def test_the_deployment_check_is_clean(laymaker):
    command = [sys.executable, DOCKER.parent / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    env = laymaker.env | PUBLIC | {"LAYMAKER_PRODUCTION": "true"}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("LAYMAKER_SECRET_KEY", ""),
        ("LAYMAKER_SECRET_KEY", "change-me" * 7),
        ("LAYMAKER_URL", ""),
        ("LAYMAKER_URL", "https://*"),
        ("LAYMAKER_URL", "http://judge.example.org"),
    ],
)
def test_a_public_server_refuses_to_start_without_a_secret_and_a_host(laymaker, variable, value):
    laymaker.env |= PUBLIC | {variable: value}
    # The port is taken, so that nothing listens in public even if the refusal is broken.
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert variable in laymaker.run("serve", "--host", "0.0.0.0", "--port", port, status=2).stderr
        env = laymaker.env | {"PATH": f"{Path(sys.executable).parent}:/usr/bin", "LAYMAKER_BIND": f"127.0.0.1:{port}"}
        done = subprocess.run([DOCKER / "start", "web"], env=env, capture_output=True, text=True, timeout=60)
    assert (done.returncode, len(done.stderr.splitlines()), variable in done.stderr) == (1, 1, True)


def test_serve_works_behind_a_tunnel_that_adds_no_headers(tmp_path):
    with Laptop.running(tmp_path) as stack, stack.session() as http:
        study = stack.open_study(stack.upload(as_csv(sample_rows())))
        stack.processes["web"].options["env"]["LAYMAKER_URL"] = "https://t.example"
        stack.processes["web"].restart()
        wait_for(stack.is_healthy)
        link = stack.address + study["judge_path"]
        statuses = [
            http.get(link, headers={"Host": host}, allow_redirects=False).status_code
            for host in ("t.example", "other.example")
        ]
    assert statuses == [200, 400]


@pytest.mark.parametrize(
    ("logger", "message", "args", "shown"),
    [
        ("annotations.jobs", "Job %d failed on %s", (3, PRIVATE), "Job 3 failed on …"),
        ("celery.app.trace", "Task raised %(exc)s", ({"exc": PRIVATE},), "Task raised …"),
        ("gunicorn.error", f"Invalid request: {PRIVATE}", (), "…"),
        ("waitress", ValueError(PRIVATE), (), "…"),
    ],
)
def test_a_log_line_says_where_and_what_but_holds_no_values(logger, message, args, shown):
    try:
        try:
            raise OSError(28, PRIVATE)
        except OSError as cause:
            raise KeyError(PRIVATE) from cause
    except KeyError:
        line = JsonLines().format(logging.LogRecord(logger, logging.ERROR, __file__, 1, message, args, sys.exc_info()))
    assert "dyspnea" not in line
    entry = json.loads(line)
    assert entry["message"] == shown
    assert [(each["type"], each["code"]) for each in entry["exception"]] == [
        ("builtins.KeyError", None),
        ("builtins.OSError", 28),
    ]
    assert "test_production.py" in entry["exception"][0]["frames"][0]


@pytest.mark.django_db(transaction=True)
def test_the_health_check_names_what_is_down(client, settings, tmp_path, monkeypatch):
    def failing():
        response = client.get("/healthz?full")
        down = [name for name, is_up in response.json().items() if not is_up]
        assert response.status_code == (503 if down else 200)
        return down

    def refuse(*call):
        raise OperationalError

    settings.HOME = tmp_path
    run_lane_once("compute")
    run_lane_once("requests")
    assert (failing(), client.get("/healthz").status_code) == (["platform"], 200)
    run_lane_once("platform")
    assert failing() == []
    with connection.execute_wrapper(refuse):
        assert (failing(), client.get("/healthz").status_code) == (["database"], 503)
    monkeypatch.setattr(health, "SILENT_SECONDS", 0)
    assert failing() == ["compute", "platform", "requests"]


@pytest.mark.skipif(sys.platform != "linux", reason="Limits another process's files.")
def test_a_worker_sees_that_an_answer_was_not_saved_and_sends_it_again(tmp_path, new_page):
    with Laptop.running(tmp_path) as stack:
        study, web = stack.open_study(stack.upload(as_csv(sample_rows()))), stack.processes["web"]
        page = new_page()
        page.route("**/judge.js", lambda route: route.abort())  # With its script, the page sends again by itself.
        page.goto(join(stack, study, 1)[0].url)

        def choices():
            return sorted(choice for _, choice in stored(stack.laymaker, study).elements())

        # Every write to a file now fails, as on a full disk.
        limits = resource.prlimit(web.running.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(web.running.pid, resource.RLIMIT_FSIZE, (1, limits[1]))
        press(page, "A is easier")
        expect(page.get_by_role("alert")).to_contain_text("couldn’t save your answer")
        inspect(page, "unsaved")
        assert choices() == []
        resource.prlimit(web.running.pid, resource.RLIMIT_FSIZE, limits)
        page.get_by_role("button", name="Send again").click()
        expect(page.locator("#progress")).to_contain_text("Pair 2 ")
        assert choices() == ["a"]

        web.stop()
        with pytest.raises(BrowserError, match="ERR_CONNECTION"), page.expect_navigation():
            press(page, "B is easier")
        web.start()
        wait_for(stack.is_healthy)
        page.reload()
        expect(page.locator("#progress")).to_contain_text("Pair 3 ")
        assert choices() == ["a", "b"]


@pytest.fixture
def production(program):
    if connection.vendor != "postgresql":
        pytest.skip("The production stack is tested with TEST_DATABASE_URL.")
    program("caddy"), program("redis-server")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o711)  # PostgreSQL may run as another user, who can't enter pytest's folders.
        with Production.running(Path(folder), compute_workers=2) as stack:
            yield stack


def test_the_main_job_runs_through_the_production_stack(production):
    rows = sample_rows(6)
    dataset = production.upload(as_csv(rows))
    production.simplify(dataset)
    wait_for(lambda: not production.unfinished_jobs())
    study = production.open_study(dataset)
    workers = join(production, study, 8)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda worker: worker.finish(), workers))

    assert stored(production.laymaker, study) == acknowledged(workers)
    export = production.laymaker.lines("study", "export", study["id"])
    assert [len(set(each)) for each in workers_by_pair(export).values()] == [7] * study["pairs"]
    for row, sentence in zip(rows, production.api("GET", f"datasets/{dataset}/sentences")["results"], strict=True):
        row["laymaker"] = sentence["outputs"]["laymaker"]["text"]
    results = production.api("GET", f"studies/{study['id']}/results")
    assert as_recounted(results) == recount(rows, list(rows[0])[2:], export)

    # One stack serves for all of these, since starting it takes longer than they do.
    check_that_only_https_is_served(production)
    check_that_workers_share_a_job_and_the_platform_lane_takes_none(production)
    check_that_failures_are_shown_and_logged_without_private_data(production, study, workers[0])


def check_that_only_https_is_served(stack):
    with stack.session() as http:
        plain = http.get(f"http://localhost:{stack.plain_port}/", allow_redirects=False)
        assert plain.headers["Location"].startswith("https://localhost")
        page = http.get(f"{stack.address}/sign-in/")
        assert "max-age" in page.headers["Strict-Transport-Security"]
        assert "Secure" in page.headers["Set-Cookie"]
        assert http.get(f"{stack.address}/static/judge.js").ok
        form = hidden_fields(page.text) | {"username": "nurse0", "password": PRIVATE}
        assert http.post(page.url, form, headers={"Origin": stack.address}).status_code == 200


def check_that_workers_share_a_job_and_the_platform_lane_takes_none(stack):
    dataset = stack.upload(as_csv([{"ORIGINAL": row["ORIGINAL"]} for row in sample_rows(3000)]))
    job = stack.simplify(dataset)
    leased = f"SELECT id FROM annotations_chunk WHERE job_id = {job} AND lease != ''"
    wait_for(lambda: len(stack.laymaker.query(leased)) == 2)
    wait_for(lambda: stack.is_healthy("?full"))
    takers = [name for name, log in stack.logs().items() if f"Job {job}: starting" in log]
    assert takers == ["compute-0", "compute-1"]
    stack.api("POST", f"jobs/{job}/cancel")


def check_that_failures_are_shown_and_logged_without_private_data(stack, study, worker):
    with pytest.raises(Exception, match="dyspnea"):
        stack.laymaker.query(f"SELECT '{PRIVATE}'::integer")
    with socket.create_connection(stack.upstream.split(":")) as raw:
        raw.sendall(f"GET {study['judge_path']} {PRIVATE}\r\n\r\n".encode())
        assert b" 400 " in raw.recv(100)
    stack.processes["postgres"].stop(signal.SIGQUIT)
    refused = worker.http.post(worker.url, {"assignment": "a1", "choice": "a"})
    assert (refused.status_code, hidden_fields(refused.text)) == (503, {"assignment": "a1", "choice": "a"})
    assert worker.http.get(worker.link).status_code == 500
    wait_for(lambda: "OperationalError" in stack.logs()["platform"])
    stack.processes["web"].stop()
    down = worker.http.post(worker.url, {"choice": "a"}, headers={"Referer": worker.link})
    assert (down.status_code, "reload this page" in down.text) == (502, True)

    wait_for(lambda: '"status":502' in stack.logs()["proxy"])
    logs = stack.logs()
    assert '"route": "judge/<slug:token>/<slug:secret>/"' in logs["web"]
    tokens = re.findall(r"[0-9a-f]{32}", worker.url)
    for name, log in logs.items():
        for private in ("dyspnea", "nurse", stack.token, stack.laymaker.env["LAYMAKER_SECRET_KEY"], *tokens):
            assert private not in log, name
        if name not in ("postgres", "redis"):
            assert all(json.loads(line) for line in log.splitlines())
