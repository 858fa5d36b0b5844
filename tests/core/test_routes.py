"""Every route as every kind of visitor, against the rules in route_rules.txt."""

import re

import pytest
from django.db import transaction
from django.test import Client
from django.urls import get_resolver

from annotations.models import Worker
from annotations.operations import Role
from annotations.projects import accounts
from annotations.projects.actions import create_project, set_role
from tests.support.routes import RULES, table_of
from tests.support.studies import on_link

pytestmark = pytest.mark.in_project

METHODS = ("GET", "POST", "PATCH", "DELETE")
PLACEHOLDERS = {"FORMAT": "csv", "KIND": "csv", "NAME": "systems", "TOKEN": "0" * 32, "SECRET": "0" * 32}
PLACEHOLDERS["REST"] = ")"


@transaction.atomic
def status_without_effect(client, method, path):
    status = client.generic(method, path).status_code
    transaction.set_rollback(True)
    return status


def test_every_route_has_a_stated_rule():
    features = get_resolver().url_patterns
    patterns = [f"/{each.pattern}" for feature in features for each in feature.url_patterns]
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
