import re

import pytest
from django.db import transaction
from django.test import Client
from django.urls import get_resolver
from django_scopes import ScopeError, scope

from annotations.actions import accounts
from annotations.actions.corpora.importing import import_corpus
from annotations.actions.datasets import store_upload
from annotations.actions.entrances import add_panel
from annotations.actions.projects import create_project, set_role
from annotations.actions.review.queues import invite
from annotations.actions.review.samples import draw_sample
from annotations.actions.simplify import start_simplifier
from annotations.files.corpora import read_corpus_file
from annotations.models import Credential, Role, Study, Term
from annotations.models.review import Abbreviation
from simplifier.alignment.settings import Settings
from simplifier.errors import InputError
from tests.support.paid import start
from tests.test_studies import join

PAIR = b"SOURCE\tTARGET\nEdema.\tSwelling."
PUBLIC = {
    "api/",
    "judge/<slug:token>/",
    "judge/<slug:token>/<slug:secret>/",
    "review/<slug:token>/",
    "review/<slug:token>/discussion/",
    "healthz",
    "sign-in/",
    "sign-in/<slug:secret>/",
}
PERSONAL = {"", "account/", "sign-out/", "api/projects/", "api/catalogue/"}
OWNER_ONLY = (
    r"POST .*/(members|clear|accept|renew|recruitments|run|approve|reject|bonus|withdraw)/"
    r"|POST .*/(budget|top-up|settle|erase-ids)/"
    r"|POST (api/)?(queues|reviewers)/.*/(invite|revoke)/|POST studies/.*/quote/|GET .*/identified/"
)
RESEARCHER_PAGES = r"GET .*(uploads/|try/|new-|edit|workers|recruit|quote|entrances|batch-files|reports).*"


def routes():
    return [f"{group.pattern}{each.pattern}" for group in get_resolver().url_patterns for each in group.url_patterns]


@transaction.atomic
def status_without_effect(client, method, path):
    status = client.generic(method, path).status_code
    transaction.set_rollback(True)
    return status


def least_role(request):
    if re.fullmatch(OWNER_ONLY, request):
        return Role.OWNER
    if not request.startswith("GET") or re.fullmatch(RESEARCHER_PAGES, request):
        return Role.RESEARCHER
    return Role.REVIEWER if re.fullmatch(r"GET (api/)?projects/<int:pk>/", request) else Role.VIEWER


@pytest.mark.parametrize("route", [route for route in routes() if route not in PUBLIC | PERSONAL])
def test_only_members_with_the_role_get_in(route, make, project, api_for, mturk):
    study = make.study()
    recruitment, worker = start(study, "mturk"), join(study, "w").worker
    sample = draw_sample(dataset=study.dataset)
    rows = {
        "projects": project,
        "uploads": store_upload(project=project, filename="t.txt", data=b"Edema."),
        "datasets": study.dataset,
        "jobs": start_simplifier(dataset=study.dataset),
        "terms": Term.objects.create(project=project, term="edema"),
        "studies": study,
        "ledger": recruitment.ledger.create(project=project, kind="create-hit"),
        "recruitments": recruitment,
        "entrances": add_panel(study=study, name="Panel"),
        "samples": sample,
        "queues": sample.queues.first(),
        "reviewers": invite(sample.queues.first(), name="Reviewer"),
        "corpora": import_corpus(project=project, files=read_corpus_file("a.tsv", PAIR), settings=Settings()),
        "abbreviations": Abbreviation.objects.create(project=project, short="MS"),
    }
    is_api = route.startswith("api/")
    pk = rows[route.removeprefix("api/").split("/")[0]].pk
    kind = "jsonl" if "corpora/" in route else "csv"
    path = "/" + re.sub(
        "<slug:.*?>", kind, route.replace("<int:pk>", str(pk)).replace("<slug:pseudonym>", worker.pseudonym)
    )
    clients = {}
    for role in (None, *reversed(Role)):
        user = accounts.create_user(username=f"user-{role}")
        create_project(owner=user, name="Their own")
        set_role(project=project, username=user.username, role=role)
        clients[role] = api_for(user) if is_api else Client()
        if not is_api:
            clients[role].force_login(user)

    tried = 0
    for method in ("GET", "POST", "PATCH", "DELETE"):
        assert Client().generic(method, path).status_code == (401 if is_api else 302)
        statuses = {role: status_without_effect(client, method, path) for role, client in clients.items()}
        if set(statuses.values()) != {405}:
            tried += 1
            needed = least_role(f"{method} {route}")
            assert {role for role, status in statuses.items() if status != 404} == {
                role for role in Role if role.includes(needed)
            }
    assert tried


def test_lists_show_nothing_of_other_projects(make, api_for, client):
    make.study(name="Confidential")
    outsider = accounts.create_user(username="outsider")
    theirs = create_project(owner=outsider, name="Theirs")
    client.force_login(outsider)

    assert [each["name"] for each in api_for(outsider).get("/api/projects/").json()["results"]] == ["Theirs"]
    assert api_for(outsider).get(f"/api/projects/{theirs.pk}/datasets/").json()["count"] == 0
    assert "Confidential" not in client.get(f"/projects/{theirs.pk}/").text
    assert "Trial" not in client.get("/").text


def test_a_query_outside_a_scope_raises(db):
    with pytest.raises(ScopeError):
        Study.objects.count()
    with scope(project=1):
        assert Study.objects.count() == 0


def test_a_viewer_is_not_given_the_judging_link(make, project, api_for, client):
    study, viewer = make.study(), accounts.create_user(username="viewer")
    set_role(project=project, username="viewer", role="viewer")
    client.force_login(viewer)
    assert study.token not in client.get(f"/studies/{study.pk}/").text
    assert study.token not in api_for(viewer).get(f"/api/studies/{study.pk}/").text


def test_a_project_keeps_an_owner(project, owner):
    with pytest.raises(InputError, match="needs an owner"):
        set_role(project=project, username=owner.username, role="viewer")
    assert project.memberships.get().role == "owner"


def test_a_sign_in_link_works_once_and_there_is_no_default_password(owner):
    link = f"/sign-in/{accounts.issue_credential(user=owner, kind=Credential.Kind.SIGN_IN)}/"
    assert not owner.has_usable_password()
    assert [Client().get(link).url for _ in range(2)] == ["/", "/sign-in/"]


def test_a_password_and_a_token_from_the_account_page_work_until_revoked(owner, client):
    client.force_login(owner)
    password = "a long enough phrase"
    client.post("/account/", {"action": "password", "new_password1": password, "new_password2": password})
    assert Client().post("/sign-in/", {"username": owner.username, "password": password}).status_code == 302

    token = client.post("/account/", {"action": "new-token"}).context["token"]
    headers = {"Authorization": f"Token {token}"}
    assert Client().get("/api/projects/", headers=headers).status_code == 200
    assert Client().get(f"/sign-in/{token}/").url == "/sign-in/"
    assert not Credential.objects.filter(digest=token).exists()
    client.post("/account/", {"action": "revoke-tokens"})
    assert Client().get("/api/projects/", headers=headers).status_code == 401
