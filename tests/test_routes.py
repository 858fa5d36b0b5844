"""Every route as every kind of visitor, against the rules in route_rules.txt."""

import re
from pathlib import Path

import pytest
from django.db import transaction
from django.test import Client
from django.urls import get_resolver

from annotations.corpora.actions import import_corpus
from annotations.corpora.files import read_corpus_file
from annotations.crowds.entrances import add_panel
from annotations.datasets.actions.importing import store_upload
from annotations.datasets.actions.systems import start_simplifier
from annotations.files.text import InputFile
from annotations.models import Role, Term, Worker
from annotations.models.review import Abbreviation, Split
from annotations.projects import accounts
from annotations.projects.actions import create_project, set_role
from annotations.review.actions.queues import invite
from annotations.review.actions.samples import draw_sample
from simplifier.alignment.settings import Settings
from tests.support.paid import start
from tests.test_quality import on_link

PAIR = b"SOURCE,TARGET\nEdema.,Swelling."
METHODS = ("GET", "POST", "PATCH", "DELETE")
_LINES = Path(__file__).with_name("route_rules.txt").read_text().splitlines()
RULES = {route: rule for route, *rule in map(str.split, _LINES) if route != "#"}
PLACEHOLDERS = {"FORMAT": "csv", "KIND": "csv", "NAME": "systems", "TOKEN": "0" * 32, "SECRET": "0" * 32}
PLACEHOLDERS["REST"] = ")"


def table_of(route):
    return route.removeprefix("/api").split("/")[1]


@transaction.atomic
def status_without_effect(client, method, path):
    status = client.generic(method, path).status_code
    transaction.set_rollback(True)
    return status


@pytest.fixture
def rows(make, project, mturk):
    study = make.study()
    sample, recruitment = draw_sample(dataset=study.dataset), start(study, "mturk")
    return {
        "projects": project,
        "uploads": store_upload(project=project, file=InputFile("t.txt", b"Edema.")),
        "datasets": study.dataset,
        "systems": study.dataset.systems.first(),
        "jobs": start_simplifier(dataset=study.dataset),
        "terms": Term.objects.create(project=project, term="edema"),
        "studies": study,
        "recruitments": recruitment,
        "ledger": recruitment.ledger.create(project=project, kind="create-hit"),
        "entrances": add_panel(study=study, name="Panel"),
        "samples": sample,
        "queues": sample.queues.first(),
        "splits": Split.objects.create(
            project=project,
            queue=sample.queues.first(),
            seed=0,
            development_percent=20,
            development=study.dataset,
            test=study.dataset,
        ),
        "reviewers": invite(sample.queues.first(), name="Reviewer"),
        "corpora": import_corpus(
            project=project, files=read_corpus_file(InputFile("a.csv", PAIR)), settings=Settings()
        ),
        "abbreviations": Abbreviation.objects.create(project=project, short="MS"),
    }


def test_every_route_has_a_stated_rule():
    patterns = [
        f"/{group.pattern}{each.pattern}" for group in get_resolver().url_patterns for each in group.url_patterns
    ]
    routes = {re.sub(r"<\w+:(\w+)>", lambda name: name[1].upper().replace("PK", "ID"), each) for each in patterns}
    assert routes == RULES.keys()


@pytest.mark.parametrize("table", sorted({table_of(route) for route in RULES if "/ID/" in route}))
def test_only_members_with_the_stated_role_get_in(table, rows, project, api_for):
    strangers = [Client(), on_link(rows["studies"], "worker").http]
    names = PLACEHOLDERS | {"ID": str(rows[table].pk), "PSEUDONYM": Worker.objects.get().pseudonym}
    if table == "corpora":
        names |= {"FORMAT": "tsv", "KIND": "tsv"}
    pages, tokens = {}, {}
    for role in (None, *Role):
        user = accounts.create_user(username=f"user-{role}")
        create_project(owner=user, name="Their own")
        set_role(project=project, username=user.username, role=role)
        pages[role], tokens[role] = Client(), api_for(user)
        pages[role].force_login(user)

    for route in (each for each in RULES if "/ID/" in each and table_of(each) == table):
        path, is_api = re.sub("[A-Z]+", lambda name: names[name[0]], route), route.startswith("/api/")
        least = dict(each.split(":") for each in RULES[route])
        for method in METHODS:
            assert {each.generic(method, path).status_code for each in strangers} == {401 if is_api else 302}, route
            statuses = {
                role: status_without_effect(each, method, path) for role, each in (tokens if is_api else pages).items()
            }
            if method in least:
                allowed = {role for role in Role if role.includes(least[method])}
                assert {role for role, status in statuses.items() if status != 404} == allowed, (method, route)
            else:
                assert set(statuses.values()) == {405}, (method, route)


@pytest.mark.parametrize("route", [route for route in RULES if "/ID/" not in route])
def test_the_other_routes_need_an_account_or_a_secret(route, db):
    response = Client().get(re.sub("[A-Z]+", lambda name: PLACEHOLDERS[name[0]], route))
    sent_to_sign_in = response.status_code == 401 or response.get("Location", "").startswith("/sign-in/")
    if RULES[route] == ["signed-in"]:
        assert sent_to_sign_in or response.status_code == 405
    elif re.search("TOKEN|SECRET|REST", route):
        assert sent_to_sign_in or response.status_code == 404
    else:
        assert (RULES[route], sent_to_sign_in) == (["public"], False)
