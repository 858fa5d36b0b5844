"""The demo's studies of the designs beyond gain, and its model judge."""

import pytest

from annotations import demo
from annotations.datasets.actions.importing import import_dataset
from annotations.demo import simulation
from annotations.files.datasets import read_dataset
from annotations.models import Seat, Study
from annotations.models.review import Sample
from annotations.predictions.actions import remove_predictor
from annotations.reports.publishing import study_files
from annotations.reports.scorecard.card import score
from annotations.reports.scorecard.records import COLUMNS
from annotations.results.planning import plan_size
from annotations.studies.designs import DESIGNS

pytestmark = pytest.mark.in_project


def test_an_interrupted_demo_ends_with_every_design_and_full_results(project, owner, client, monkeypatch):
    answer, count = simulation._answer, iter(range(10_000))

    def interrupted(*arguments):
        if next(count) in (60, 300):
            raise KeyboardInterrupt
        return answer(*arguments)

    monkeypatch.setattr(simulation, "_answer", interrupted)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            demo.add_other_designs(project, owner)
    demo.add_other_designs(project, owner)

    to_try, finished = (list(Study.objects.filter(simulated=each)) for each in (False, True))
    assert sorted(each.design for each in to_try) == sorted(set(DESIGNS) - {"gain"})
    assert all("I agree: start" in client.get(each.judge_path, follow=True).text for each in to_try)
    assert [each.state for each in finished] == ["closed"] * 4
    assert not Seat.objects.filter(study__simulated=True).exclude(state=Seat.State.FILLED).exists()
    assert all(plan_size(pilot=each.pk)["simulated"] for each in finished)

    dataset = finished[0].dataset
    card = score(dataset, simulated=True).card
    assert all(row[column] for row in card["systems"].values() for column in COLUMNS)
    said = {each["system"]: each["text"] for each in card["findings"] if each["trade_off"]}
    assert "plain" not in said and said["brief"].startswith("brief is easier than the original, but less faithful.")
    assert score(dataset).card["sources"] == {}

    client.force_login(owner)
    simulated, *to_review = Sample.objects.order_by("pk")
    assert "Harmful errors per document" in client.get(f"/samples/{simulated.pk}/").text
    assert [each.is_representative for each in to_review] == [True, False]


def test_the_demos_model_judge_is_marked_as_simulated_and_stays_removed(project, owner, api_for):
    dataset = import_dataset(project=project, name="Sentences", file=read_dataset(demo.SENTENCES, demo.REFERENCE))
    for _ in range(2):
        demo.add_model_judge(dataset, owner)
    study = Study.objects.get()
    (judge,) = api_for(owner).get(f"/api/studies/{study.pk}/results/").json()["model_judges"]
    assert (study.simulated, judge["simulated"], judge["texts"]) == (True, True, dataset.size)
    (found,) = judge["questions"][0]["assisted"]["systems"].values()
    assert found["worth"] > found["judgements"]
    assert "a random number generator" in study_files(study, ["methods.txt"])["methods.txt"].decode()

    remove_predictor(study.predictors.get())
    demo.add_model_judge(dataset, owner)
    assert not study.predictors.exists()
