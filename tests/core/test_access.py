import re

import pytest
import requests
from django.test import Client
from django_scopes import ScopeError, scope
from playwright.sync_api import expect

from annotations.models import AuditEvent, Credential, Invitation, Study, User
from annotations.models.tokens import digest
from annotations.projects import accounts
from annotations.projects.actions import create_project, invite_member, set_role
from simplifier.errors import InputError
from tests.support.browser import inspect, press
from tests.support.crowd import hidden_fields
from tests.support.studies import join

pytestmark = pytest.mark.in_project

PASSWORD = "a long enough phrase"


def sign_in_link(user):
    return f"/sign-in/{accounts.issue_credential(user=user, kind=Credential.Kind.SIGN_IN)}/"


def shown_secret(response):
    found = re.search(r'id="token">(.*?)<', response.text)
    return found and found[1]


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
    link = sign_in_link(owner)
    assert not owner.has_usable_password()
    assert [Client().post(link).url for _ in range(2)] == ["/", "/sign-in/"]


def test_a_preview_neither_spends_a_link_nor_signs_in(project, owner):
    link, invitation = sign_in_link(owner), invite_member(project=project, role="viewer", by=owner)
    mail_program = Client()
    for path in (link, invitation, link, invitation):
        assert (mail_program.head(path).status_code, mail_program.get(path).status_code) == (200, 200)
    assert mail_program.get("/").status_code == 302

    browser = Client(enforce_csrf_checks=True)
    assert browser.post(link).status_code == 403
    page = browser.get(link)
    assert "Sign in as owner" in page.text
    assert browser.post(link, hidden_fields(page.text), follow=True).context["user"] == owner


def test_a_new_link_or_password_ends_the_links_before_it(owner, client):
    colleagues = sign_in_link(accounts.create_user(username="colleague"))
    lost, second = sign_in_link(owner), sign_in_link(owner)
    assert Client().post(lost).url == "/sign-in/"
    assert client.post(second).url == "/"
    unused = sign_in_link(owner)
    client.post("/account/", {"action": "password", "new_password1": PASSWORD, "new_password2": PASSWORD})
    assert (Client().post(unused).url, Client().post(colleagues).url) == ("/sign-in/", "/account/")
    assert "still signed in as owner" in client.get(unused, follow=True).text


def test_a_password_and_a_token_from_the_account_page_work_until_revoked(owner, client):
    client.force_login(owner)
    client.post("/account/", {"action": "password", "new_password1": PASSWORD, "new_password2": PASSWORD})
    assert Client().post("/sign-in/", {"username": owner.username, "password": PASSWORD}).status_code == 302

    token = shown_secret(client.post("/account/", {"action": "new-token"}, follow=True))
    headers = {"Authorization": f"Token {token}"}
    assert Client().get("/api/projects/", headers=headers).status_code == 200
    assert Client().post(f"/sign-in/{token}/").url == "/sign-in/"
    assert not Credential.objects.filter(digest=token).exists()
    client.post("/account/", {"revoke": Credential.objects.get().pk})
    assert Client().get("/api/projects/", headers=headers).status_code == 401


@pytest.mark.parametrize(
    ("page", "action", "fields", "model"),
    [
        ("/account/", "/account/", {"action": "new-token"}, Credential),
        ("/account/", "/account/reset/", {"username": "colleague"}, Credential),
        ("/projects/ID/manage/", "/projects/ID/invitations/", {"role": "viewer"}, Invitation),
    ],
)
def test_a_form_makes_one_secret_and_shows_it_once(page, action, fields, model, project, owner, client):
    page, action = (each.replace("ID", str(project.pk)) for each in (page, action))
    accounts.create_user(username="colleague")
    client.force_login(owner)
    form = hidden_fields(client.get(page).text) | fields

    shown = client.post(action, form, follow=True)
    secret = re.search("[0-9a-f]{32}", shown_secret(shown))[0]
    assert (shown.redirect_chain, "no-store" in shown["Cache-Control"]) == ([(page, 302)], True)
    assert secret not in client.get(page).text + str(dict(client.session))
    assert "sent already" in client.post(action, form, follow=True).text
    assert list(model.objects.values_list("digest", flat=True)) == [digest(secret)]
    assert shown_secret(client.post(action, hidden_fields(shown.text) | fields, follow=True))


def test_guessing_locks_one_account_and_not_the_class_behind_the_same_address(db):
    pupils = [User.objects.create_user(f"pupil-{n}", password=PASSWORD) for n in range(50)]

    def sign_in(user, typed):
        return Client().post("/sign-in/", {"username": user.username, "password": typed}).status_code

    assert [sign_in(pupils[0], "a guess") for _ in range(10)][-2:] == [200, 429]
    assert sign_in(pupils[0], PASSWORD) == 429
    assert {(sign_in(each, "a slip"), sign_in(each, PASSWORD)) for each in pupils[1:]} == {(200, 302)}
    assert Client().post(sign_in_link(pupils[0]), follow=True).context["user"] == pupils[0]


def test_a_reset_ends_every_way_into_the_account_and_names_whose_link_it_shows(owner, api_for, client):
    user = User.objects.create_user("lost", password=PASSWORD)
    theirs, token = Client(), api_for(user)
    invitation = invite_member(project=create_project(owner=user, name="Theirs"), role="owner", by=user)
    theirs.force_login(user)
    assert theirs.post("/account/reset/", {"username": "owner"}).status_code == 404

    client.force_login(owner)
    assert "would sign you out" in client.post("/account/reset/", {"username": "owner"}, follow=True).text
    page = client.post("/account/reset/", {"username": "lost"}, follow=True)
    assert "signs in as “lost”" in page.text
    assert (theirs.get("/").status_code, token.get("/api/projects/").status_code) == (302, 401)
    assert Client().get(invitation).status_code == 404
    assert Client().post(shown_secret(page)).url == "/account/"


def test_links_and_tokens_in_a_browser(laymaker, new_page):
    laymaker.run("user", "add", "colleague")
    with laymaker.serving():
        page = new_page()
        page.goto(laymaker.sign_in_link)
        inspect(page, "sign-in-link")
        laymaker.sign_in(page)
        press(page, "Account")
        press(page, "Make a token")
        token = page.locator("#token").text_content()
        inspect(page, "new-token")
        page.reload()
        assert token not in page.content()
        page.go_back()
        page.go_forward()
        assert token not in page.content()
        expect(page.get_by_role("button", name="Revoke")).to_have_count(1)

        page.get_by_label("User", exact=True).select_option("colleague")
        press(page, "Make a reset link")
        expect(page.get_by_role("alert")).to_contain_text("signs in as “colleague”")
        inspect(page, "reset-link")
        link = page.locator("#token").text_content()
        page.goto(link)
        expect(page.get_by_text("You are signed in as owner now")).to_be_visible()
        inspect(page, "someone-elses-link")
        laymaker.sign_in(theirs := new_page(java_script_enabled=False), link)
        expect(theirs.get_by_role("heading", name="Signed in as colleague")).to_be_visible()


def test_an_invitation_makes_one_account_with_its_role(project, owner, api_for):
    def invitation():
        return api_for(owner).post(f"/api/projects/{project.pk}/invitations/", {"role": "viewer"}).json()["path"]

    def join(path, name):
        return Client().post(path, {"username": name, **dict.fromkeys(["password1", "password2"], PASSWORD)})

    path, revoked = invitation(), invitation()
    assert "taken" in join(path, "Owner").text
    assert (join(path, "first").status_code, join(path, "second").status_code) == (302, 404)
    assert dict(project.memberships.values_list("user__username", "role")) == {"owner": "owner", "first": "viewer"}
    assert not User.objects.get(username="first").is_operator

    set_role(project=project, username="first", role="owner")
    set_role(project=project, username="owner", role="viewer")
    assert join(revoked, "third").status_code == 404
    set_role(project=project, username="owner", role="owner")
    assert join(revoked, "third").status_code == 404


def test_a_member_who_tries_an_invitation_leaves_it_unused(project, owner, client):
    path = invite_member(project=project, role="researcher", by=owner)
    client.force_login(owner)
    assert "still unused" in client.get(path).text
    client.post(path)

    set_role(project=project, username=(viewer := accounts.create_user(username="viewer")).username, role="viewer")
    client.force_login(viewer)
    client.post(path)
    assert dict(project.memberships.values_list("user__username", "role")) == {"owner": "owner", "viewer": "researcher"}
    assert AuditEvent.objects.latest("pk").user == viewer


def test_the_first_account_reaches_anothers_project_by_command_only(laymaker):
    laymaker.run("project", "create", "Mine")
    theirs = laymaker.json("project", "create", "Theirs")["id"]
    laymaker.run("user", "add", "colleague")
    laymaker.run("project", "member", theirs, "colleague", "owner")
    laymaker.run("project", "member", theirs, "owner", "none")
    assert [(each["name"], each["owners"], each["role"]) for each in laymaker.json("project", "list")] == [
        ("Theirs", ["colleague"], None),
        ("Mine", ["owner"], "owner"),
    ]
    assert [each["name"] for each in laymaker.json("project", "list", "--mine")] == ["Mine"]

    headers = {"Authorization": f"Token {laymaker.run('user', 'token').stdout.strip()}"}
    with laymaker.serving() as address:
        route = f"{address}/api/projects/{theirs}/delete/"
        assert requests.post(route, json={"confirmation": "Theirs"}, headers=headers).status_code == 404
    assert "type its name" in laymaker.run("project", "delete", theirs, "--confirm", "Mine", status=2).stderr
    laymaker.run("project", "delete", theirs, "--confirm", "Theirs")
    assert laymaker.query("SELECT name FROM annotations_project") == [("Mine",)]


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
