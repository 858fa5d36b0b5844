"""The project's page and the scorecard in Chromium, as a researcher meets them."""

from django_scopes import scope
from playwright.sync_api import expect

from annotations.demo.simulation import simulate_judgements
from tests.support.browser import inspect, press
from tests.support.designs import document_rows


def test_the_next_step_leads_to_the_scorecard_and_an_empty_cell_to_its_study(
    live_server, new_page, make, owner, project, client, settings
):
    project.is_demo = True
    project.save()
    with scope(project=project.pk):
        simulate_judgements(make.study(document_rows(3), simulated=True, judges=2))
    client.force_login(owner)
    page, name = new_page(), settings.SESSION_COOKIE_NAME
    page.set_default_timeout(20_000)
    page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])

    page.goto(f"{live_server.url}/projects/{project.pk}/")
    press(page, "See the simulated scorecard")
    expect(page.locator("#scorecard-people").get_by_text("n = 6")).to_have_count(3)
    inspect(page, "simulated-scorecard")
    with page.expect_download() as download:
        press(page, "Markdown")
    assert download.value.suggested_filename.endswith("-simulated-scorecard.md")

    press(page, "People’s answers")
    inspect(page, "empty-scorecard")
    page.get_by_role("link", name="Ask readers").first.click()
    press(page, "Save and preview")
    page.go_back()
    page.go_back()
    page.reload()
    expect(page.get_by_role("link", name="Open the draft")).to_have_count(3)


def test_a_small_form_that_is_refused_keeps_what_was_typed(live_server, new_page, owner, project, client, settings):
    client.force_login(owner)
    page, name = new_page(), settings.SESSION_COOKIE_NAME
    page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])
    page.goto(f"{live_server.url}/projects/{project.pk}/")
    for fold in page.locator("details:has(#username) > summary").all():
        fold.click()
    form = page.locator("form:has(input[type=text][name=username])")
    form.locator("[name=username]").fill("nobody-yet")
    form.locator("[name=role]").select_option("researcher")
    form.locator("button").click()

    expect(page.locator(".notice.error")).to_be_visible()
    expect(form.locator("[name=username]")).to_have_value("nobody-yet", timeout=5000)
    expect(form.locator("[name=role]")).to_have_value("researcher", timeout=5000)
    assert form.is_visible() and page.evaluate("sessionStorage.length") == 0
