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
