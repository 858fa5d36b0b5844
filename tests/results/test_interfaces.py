"""What the pages, the API and the commands for results must agree on."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.samples import as_csv
from tests.support.studies import judge_all

RELEASES = sorted((Path(__file__).parents[1] / "stored").iterdir())
ROWS = [{"ORIGINAL": "Edema was noted.", "plain": "Swelling was seen."}]
UNKNOWN_SYSTEM = "The study has no system named nobody."


def test_the_pairs_of_an_unknown_system_are_refused_by_page_api_and_command(make, owner, client, api_for, laymaker):
    client.force_login(owner)
    for study in (make.draft(ROWS), make.study(ROWS)):
        address = f"/studies/{study.pk}/pairs/"
        assert "Swelling was seen." in client.get(address, {"system": "plain"}).text

        page = client.get(address, {"system": "nobody"}, follow=True)
        assert page.redirect_chain
        assert UNKNOWN_SYSTEM in page.text
        reply = api_for(owner).get(f"/api{address}", {"system": "nobody"})
        assert (reply.status_code, reply.json()) == (400, {"detail": UNKNOWN_SYSTEM})

    pk = laymaker.json("study", "create", laymaker.file("t.csv", as_csv(ROWS)))["id"]
    refused = laymaker.run("study", "pairs", pk, "--system", "nobody", status=2)
    assert (refused.stdout, refused.stderr) == ("", f"laymaker: {UNKNOWN_SYSTEM}\n")


def stored_snapshots(release):
    """Return each snapshot of gains that a release stored, with the copy baseline's scores of its dataset."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript((release / "database.sql").read_text("utf-8"))
        rows = database.execute(
            "SELECT results, copy_scores FROM annotations_snapshot "
            "JOIN annotations_study study ON study.id = study_id "
            "JOIN annotations_dataset dataset ON dataset.id = study.dataset_id"
        )
        found = [(json.loads(results), json.loads(scores or "null")) for results, scores in rows]
    return [(results, scores) for results, scores in found if "systems" in results]


@pytest.mark.in_project
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_the_apis_schema_admits_the_results_that_a_release_stored(make, owner, api_for, release):
    snapshots = stored_snapshots(release)
    assert snapshots
    for results, copy_scores in snapshots:
        study = make.study([{"ORIGINAL": "Edema.", **{name: f"Swelling, {name}." for name in results["systems"]}}])
        study.snapshots.create(project_id=study.project_id, number=1, results=results)
        study.dataset.copy_scores = copy_scores
        study.dataset.save(update_fields=["copy_scores"])

        # The tests' middleware checks the reply against the schema.
        reply = api_for(owner).get(f"/api/studies/{study.pk}/results/").json()
        assert (reply["snapshot"], reply["ranking"], reply["copy"]) == (1, results["ranking"], copy_scores)


@pytest.mark.in_project
def test_a_study_without_background_questions_is_grouped_by_route(make, owner, client, api_for):
    judge_all(study := make.study(ROWS), "a")
    client.force_login(owner)
    groups = api_for(owner).get(f"/api/studies/{study.pk}/groups/").json()["groups"]
    assert [each["group"] for each in groups] == ["Link"]
    assert client.get(f"/studies/{study.pk}/groups/").context["groups"] == groups
