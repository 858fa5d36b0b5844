import gc
import json
import os
import shutil
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from django_scopes import scope
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import sync_playwright
from rest_framework.test import APIClient

from annotations.core import access
from annotations.datasets.actions.importing import import_dataset
from annotations.models import Credential
from annotations.projects import accounts
from annotations.projects.actions import create_project
from annotations.results.pairs import export_judgements
from annotations.studies import actions
from annotations.studies.plan import plan_study
from tests.support import SHARED_DATA, paid
from tests.support.browser import DESKTOP
from tests.support.fake_mturk import FakeMTurk
from tests.support.fake_prolific import FakeProlific
from tests.support.installation import installation
from tests.support.samples import sample_rows
from tests.support.studies import dataset_of

hypothesis_settings.register_profile("quick", derandomize=True, deadline=None, max_examples=80, database=None)
hypothesis_settings.load_profile("quick")


@pytest.fixture
def owner(db):
    return access.first_user()


@pytest.fixture
def project(owner):
    return create_project(owner=owner, name="Trial")


@pytest.fixture
def make(project, owner):
    """Builders of the rows that most tests start from. Each opens the project's scope only while it builds."""

    @scope(project=project.pk)
    def dataset(rows=None):
        file = dataset_of(rows or sample_rows())
        return import_dataset(project=project, name="notes", file=file)

    @scope(project=project.pk)
    def draft(rows=None, **settings):
        return actions.create_study(dataset=dataset(rows), **settings)

    @scope(project=project.pk)
    def study(rows=None, **settings):
        opened = draft(rows, **settings)
        actions.clear_study(opened, owner=owner, digest=plan_study(opened).digest)
        actions.open_study(opened)
        return opened

    @scope(project=project.pk)
    def export(study):
        return [json.loads(line) for line in export_judgements(study, "jsonl")]

    return SimpleNamespace(dataset=dataset, draft=draft, study=study, export=export)


@pytest.fixture
def api_for(db):
    def client(user):
        return APIClient(HTTP_AUTHORIZATION=f"Token {accounts.issue_credential(user=user, kind=Credential.Kind.API)}")

    return client


@pytest.fixture
def laymaker(tmp_path, request):
    with installation(tmp_path, migrated=not request.node.get_closest_marker("no_home_yet")) as installed:
        yield installed


@pytest.fixture
def mturk(settings):
    with FakeMTurk() as fake:
        settings.PLATFORM_VARIABLES = settings.PLATFORM_VARIABLES | fake.env
        yield fake


@pytest.fixture
def prolific(settings):
    with FakeProlific() as fake:
        settings.PLATFORM_VARIABLES = settings.PLATFORM_VARIABLES | fake.env
        settings.PUBLIC_URL = "http://testserver"
        yield fake


@pytest.fixture
def publish(prolific):
    def start(study, **terms):
        started = paid.start(study, "prolific", **terms)
        paid.sync(started)
        return started

    return start


@pytest.fixture
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("The public development data is not beside the checkout, in ../shared/data.")
    return SHARED_DATA


@pytest.fixture(scope="session")
def program():
    def find(name):
        if not (path := shutil.which(name)):
            (pytest.fail if os.environ.get("CI_PROGRAMS_INSTALLED") else pytest.skip)(f"{name} is not installed.")
        return path

    return find


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright, pytest.MonkeyPatch.context() as patch:
        # Playwright keeps an event loop open, which Django would take for asynchronous code using the database.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def new_page(browser):
    problems = []

    def open_page(**options):
        page = browser.new_context(**{"viewport": DESKTOP} | options).new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda box: box.accept() if box.type == "confirm" else problems.append(box.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not problems


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    """Run the body of a test that is marked `in_project` in the project's scope, as an interface calls an action.

    Its fixtures, and the requests that it makes, run outside that scope.
    """
    project = pyfuncitem.funcargs.get("project") if pyfuncitem.get_closest_marker("in_project") else None
    with scope(project=project.pk) if project else nullcontext():
        return (yield)


def pytest_collection_modifyitems(items):
    for item in items:
        if {"db", "laymaker", "production"} & set(item.fixturenames) and "new_page" not in item.fixturenames:
            item.add_marker("database")


def pytest_collection_finish():
    """Spare the garbage collector the imported libraries, as the product does. It searched them again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture
def fake_chat(monkeypatch):
    """A FakeChat that the environment names as the default endpoint. Failed requests are sent again at once."""
    from tests.support.fake_chat import FakeChat

    monkeypatch.setattr("simplifier.chat.client.FIRST_WAIT_SECONDS", 0.001)
    with FakeChat() as fake:
        for name, value in fake.environment.items():
            monkeypatch.setenv(name, value)
        yield fake
