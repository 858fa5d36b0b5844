"""The product as a user runs it: the `laymaker` command, with a home and a database of its own."""

import json
import os
import re
import socket
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg2
import requests

from tests.support.crowd import hidden_fields


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=240, pause=0.1):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(pause)
    return value


@contextmanager
def _database():
    """A new PostgreSQL database if TEST_DATABASE_URL names a server, else "" for SQLite."""
    server = os.environ.get("TEST_DATABASE_URL")
    if not server:
        yield ""
        return
    name = f"laymaker_{uuid.uuid4().hex}"
    with closing(psycopg2.connect(server)) as connection:
        connection.autocommit = True
        connection.cursor().execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            connection.cursor().execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def installation(folder, command=(sys.executable, "-m", "laymaker_eval")):
    with _database() as url:
        yield Installation(folder, url, command)


class Installation:
    def __init__(self, folder, database_url, command):
        self.folder, self.command = folder, list(command)
        ours = ("LAYMAKER_", "CELERY_", "DJANGO_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.env |= {"LAYMAKER_HOME": str(folder / "home"), "DATABASE_URL": database_url}

    def file(self, name, text):
        (self.folder / name).write_text(text, "utf-8")
        return name

    def run(self, *args, status=0, input=None):
        done = subprocess.run(
            [*self.command, *map(str, args)], env=self.env, cwd=self.folder, input=input, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return done

    def json(self, *args):
        return json.loads(self.run(*args, "--format", "json").stdout)

    def lines(self, *args, **options):
        return [json.loads(line) for line in self.run(*args, "--format", "jsonl", **options).stdout.splitlines()]

    def query(self, sql):
        """Rows as they are stored, read without the product."""
        url, file = self.env["DATABASE_URL"], Path(self.env["LAYMAKER_HOME"], "laymaker.sqlite3")
        with closing(psycopg2.connect(url) if url else sqlite3.connect(file, timeout=30)) as connection:
            cursor = connection.cursor()
            cursor.execute(sql)
            return cursor.fetchall()

    @contextmanager
    def background(self, command, log):
        with (self.folder / log).open("w") as out:
            process = subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=out, stderr=subprocess.STDOUT)
        try:
            yield process
        finally:
            process.terminate()
            process.wait(30)

    @contextmanager
    def serving(self, *options):
        """Yields the address. `sign_in_link` is the one that the server printed."""
        log = self.folder / "server.log"
        with self.background([*self.command, "serve", "--port", "0", *options], log.name) as self.server:
            link = r"(http://\S+?)/sign-in/\w+/"
            wait_for(lambda: re.search(link, log.read_text()) or self.server.poll() is not None, 600)
            printed = re.search(link, log.read_text())
            assert printed, log.read_text()
            self.sign_in_link = printed[0]
            assert requests.get(f"{printed[1]}/healthz", timeout=30).status_code == 200
            yield printed[1]
        assert not re.search('Traceback|"exception"', log.read_text()), log.read_text()

    def sign_in(self, page, link=None):
        """Sign in a browser's page, by default with the link that the server printed."""
        page.goto(link or self.sign_in_link)
        with page.expect_navigation():
            page.get_by_role("button", name="Sign in").click()

    def sign_in_session(self, session):
        """Sign in a session of the requests library with the link that the server printed."""
        session.post(self.sign_in_link, hidden_fields(session.get(self.sign_in_link).text)).raise_for_status()


def fault_runs(laymaker, first, count):
    command = [sys.executable, "-m", "tests.support.fault_runs", str(first), str(count)]
    done = subprocess.run(command, env=laymaker.env, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
