import re

import pytest
from django.test import Client
from django_scopes import ScopeError, scope

from annotations.actions import accounts
from annotations.actions.projects import create_project, set_role
from annotations.models import Credential, Study, User
from simplifier.errors import InputError
from tests.test_studies import join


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
    client.post("/account/", {"revoke": Credential.objects.get().pk})
    assert Client().get("/api/projects/", headers=headers).status_code == 401


def test_guessing_locks_one_account_and_not_the_class_behind_the_same_address(db):
    password = "a long enough phrase"
    pupils = [User.objects.create_user(f"pupil-{n}", password=password) for n in range(50)]

    def sign_in(user, typed):
        return Client().post("/sign-in/", {"username": user.username, "password": typed}).status_code

    assert [sign_in(pupils[0], "a guess") for _ in range(10)][-2:] == [200, 429]
    assert sign_in(pupils[0], password) == 429
    assert {(sign_in(each, "a slip"), sign_in(each, password)) for each in pupils[1:]} == {(200, 302)}
    link = f"/sign-in/{accounts.issue_credential(user=pupils[0], kind=Credential.Kind.SIGN_IN)}/"
    assert Client().get(link, follow=True).context["user"] == pupils[0]


def test_a_reset_ends_a_users_password_sessions_and_tokens(owner, api_for, client):
    user = User.objects.create_user("lost", password="a long enough phrase")
    theirs, token = Client(), api_for(user)
    theirs.force_login(user)
    assert theirs.post("/account/reset/", {"username": "owner"}).status_code == 404

    client.force_login(owner)
    link = re.search(r"/sign-in/\w+/", client.post("/account/reset/", {"username": "lost"}, follow=True).text)[0]
    assert (theirs.get("/").status_code, token.get("/api/projects/").status_code) == (302, 401)
    assert Client().get(link).url == "/account/"


def test_an_invitation_makes_one_account_with_its_role(project, owner, api_for):
    def invitation():
        return api_for(owner).post(f"/api/projects/{project.pk}/invitations/", {"role": "viewer"}).json()["path"]

    def join(path, name):
        return Client().post(
            path, {"username": name, **dict.fromkeys(["password1", "password2"], "a long enough phrase")}
        )

    path, revoked = invitation(), invitation()
    assert "taken" in join(path, "Owner").text
    assert (join(path, "first").status_code, join(path, "second").status_code) == (302, 404)
    assert dict(project.memberships.values_list("user__username", "role")) == {"owner": "owner", "first": "viewer"}
    assert not User.objects.get(username="first").is_operator

    set_role(project=project, username="first", role="owner")
    set_role(project=project, username="owner", role="viewer")
    assert join(revoked, "third").status_code == 404


def test_the_audit_log_says_who_cleared_exported_excluded_and_paid(make, project, owner, api_for, client, mturk):
    draft, api = make.draft(), api_for(owner)
    study = f"/api/studies/{draft.pk}"
    api.post(f"{study}/clear/", {"digest": api.get(f"{study}/preview/").json()["digest"]})
    api.post(f"{study}/open/")
    draft.refresh_from_db()
    api.post(f"{study}/workers/{join(draft, 'secret-id').worker.pseudonym}/exclude/", {"reason": "Test."})
    total = api.post(f"{study}/quote/", {"platform": "mturk"}).json()["total_cents"]
    api.post(f"{study}/recruitments/", {"platform": "mturk", "confirmed_cents": total, "budget_cents": total})
    client.force_login(owner)
    client.get(f"/studies/{draft.pk}/export/csv/")

    events = api.get(f"/api/projects/{project.pk}/audit/").json()["results"]
    assert [(each["kind"], each["username"]) for each in reversed(events)] == [
        (kind, "owner") for kind in ("clearance", "exclusion", "payment", "export")
    ]
    page = client.get(f"/projects/{project.pk}/manage/")
    assert "judgements.csv" in page.text
    assert "secret-id" not in page.text
    assert "default-src 'none'" in page["Content-Security-Policy"]
    assert "unsafe" not in page["Content-Security-Policy"]
