"""The product as a user runs it: the `laymaker` command, with a home and a database of its own.

The migrations take seconds, and the tests make hundreds of installations. So they are run once, in a template, and a
new installation gets a copy of that database.
"""

import atexit
import json
import os
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg2
import requests
from filelock import FileLock

from tests.support.crowd import hidden_fields

ROOT = Path(__file__).parents[2]
LAYMAKER = (sys.executable, "-m", "laymaker_eval")
POSTGRES = os.environ.get("TEST_DATABASE_URL", "")

# The first process of a run owns the folder. Those that it starts, such as pytest's workers, share the templates in it.
_OWNS_TEMPLATES = "TEST_TEMPLATES" not in os.environ
if _OWNS_TEMPLATES:
    os.environ["TEST_TEMPLATES"] = tempfile.mkdtemp(prefix="laymaker_template_")
_TEMPLATES = Path(os.environ["TEST_TEMPLATES"])


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=240, pause=0.1):
    """Call `condition` until it returns something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(pause)
    return value


@contextmanager
def installation(folder, command=LAYMAKER, *, migrated=True):
    """Yield a new Installation: on PostgreSQL if TEST_DATABASE_URL names a server, and otherwise on SQLite.

    Unless it is `migrated`, it starts from nothing, as a user's does.
    """
    if not POSTGRES:
        installed = Installation(folder, "", command)
        if migrated:
            installed.copy_sqlite_template()
        yield installed
        return
    name, template = f"laymaker_{uuid.uuid4().hex}", _postgres_template() if migrated else "template1"
    _on_server(f"CREATE DATABASE {name} TEMPLATE {template}")
    try:
        yield Installation(folder, _url_of(name), command)
    finally:
        _on_server(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def temporary_installation(*, migrated=True):
    """Yield a new Installation in a folder that is removed afterwards."""
    with tempfile.TemporaryDirectory() as folder, installation(Path(folder), migrated=migrated) as installed:
        yield installed


class Installation:
    """The command runs in `folder`, with `env`. An empty `database_url` means the SQLite file in its home."""

    def __init__(self, folder, database_url, command=LAYMAKER):
        self.folder, self.command = folder, list(command)
        ours = ("LAYMAKER_", "CELERY_", "DJANGO_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.env |= {"LAYMAKER_HOME": str(folder / "home"), "DATABASE_URL": database_url}
        self.env["LAYMAKER_QUICK_CHECK"] = "true"  # Else every server would load the model of the full check.

    @property
    def sqlite_file(self):
        return Path(self.env["LAYMAKER_HOME"], "laymaker.sqlite3")

    def copy_sqlite_template(self):
        """Give the home a migrated SQLite database, with the permissions that the product would give both."""
        self.sqlite_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.sqlite_file.touch(mode=0o600, exist_ok=False)
        shutil.copyfile(_sqlite_template(), self.sqlite_file)

    def file(self, name, text):
        """Write a file where the command runs, and return its name."""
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
        """Run a statement without the product, and return its rows as they are stored."""
        url = self.env["DATABASE_URL"]
        with closing(psycopg2.connect(url) if url else sqlite3.connect(self.sqlite_file, timeout=30)) as connection:
            cursor = connection.cursor()
            cursor.execute(sql)
            rows = cursor.fetchall() if cursor.description else []
            connection.commit()
            return rows

    @contextmanager
    def background(self, command, log):
        """Yield a process that writes to the file named `log`, and stop it afterwards."""
        with (self.folder / log).open("w") as out:
            process = subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=out, stderr=subprocess.STDOUT)
        try:
            yield process
        finally:
            process.terminate()
            process.wait(30)

    @contextmanager
    def serving(self, *options):
        """Run the server and yield its address. `server` is then its process, and `sign_in_link` what it printed."""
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
    """Return the outcomes of so many runs of tests.support.fault_runs, which needs a process of its own."""
    command = [sys.executable, "-m", "tests.support.fault_runs", str(first), str(count)]
    done = subprocess.run(command, env=laymaker.env, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def _sqlite_template():
    """Return the file of a migrated SQLite database, which the first caller of the run makes."""
    template = Installation(_TEMPLATES / "sqlite", "")
    with FileLock(_TEMPLATES / "lock"):
        if not (template.folder / "migrated").exists():
            _migrate(template)
    return template.sqlite_file


def _postgres_template():
    """Return the name of a migrated PostgreSQL database, which the first caller of the run makes."""
    template = Installation(_TEMPLATES / "postgres", _url_of(_TEMPLATES.name))
    with FileLock(_TEMPLATES / "lock"):
        if not template.folder.exists():
            _on_server(f"CREATE DATABASE {_TEMPLATES.name}")
        if not (template.folder / "migrated").exists():
            _migrate(template)
    return _TEMPLATES.name


def _migrate(template):
    template.folder.mkdir(exist_ok=True)
    command = [sys.executable, ROOT / "manage.py", "migrate", "--skip-checks", "--verbosity", "0"]
    subprocess.run(command, env=template.env, check=True)
    (template.folder / "migrated").touch()


@atexit.register
def _remove_templates():
    if _OWNS_TEMPLATES:
        has_database = (_TEMPLATES / "postgres").exists()
        shutil.rmtree(_TEMPLATES)
        if has_database:
            _on_server(f"DROP DATABASE {_TEMPLATES.name} WITH (FORCE)")


def _url_of(database):
    return urlsplit(POSTGRES)._replace(path=f"/{database}").geturl()


def _on_server(statement):
    with closing(psycopg2.connect(POSTGRES)) as connection:
        connection.autocommit = True
        connection.cursor().execute(statement)
