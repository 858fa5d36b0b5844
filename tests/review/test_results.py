"""Drawing a Sample, and its figures."""

import csv
import json
from statistics import fmean

import pytest
from bs4 import BeautifulSoup
from django_scopes import scope

from annotations.datasets.actions.scores import score_dataset
from annotations.datasets.actions.simplifying import start_simplifier
from annotations.datasets.queries import project_config
from annotations.demo.simulation import simulate_judgements, simulate_reviews
from annotations.jobs.runner import run_to_end
from annotations.models.review import Item, Queue, Sample
from annotations.results.queries import study_results
from annotations.review.actions.queues import invite
from annotations.review.actions.reviewing import give_review
from annotations.review.actions.samples import draw_sample
from annotations.review.queries.queues import export_reviews
from annotations.review.queries.samples import sample_results
from annotations.review.rubrics import rubric_of
from annotations.studies import actions
from annotations.studies.plan import plan_study
from simplifier.errors import InputError
from tests.support.agreement import nltk_alpha, nltk_task

pytestmark = pytest.mark.in_project


def rows(count=40):
    """`twin` is `eager` but for spacing, and `shy` shares a quarter of it. Every fifth of `eager` loses its number."""
    eager = [f"Bed {n if n % 5 else 'there'} has swelling." for n in range(count)]
    return [
        {
            "ORIGINAL": f"Bed {n} has edema.",
            "REFERENCE": f"Bed {n} is swollen.",
            "eager": eager[n],
            "twin": eager[n].replace(".", " ."),
            "shy": [eager[n], f"Bed {n} has  edema .", "", f"Bed {n} has edema."][n % 4],
        }
        for n in range(count)
    ]


def label_all(queue, name, answer):
    reviewer = invite(queue, name=name)
    for item in queue.items.all():
        give_review(reviewer, item.number, answer(item))


def by_number(item):
    return (
        {"label": "changed", "kinds": ["number"], "harm": True} if "there" in item.rewrite else {"label": "preserved"}
    )


def test_a_shared_output_is_reviewed_once_and_counts_for_each_system(make):
    sample = draw_sample(dataset=make.dataset([*rows(), rows()[0]]), rubrics=["meaning"])
    assert (sample.size, sample.selection) == (40, "all")
    label_all(sample.queues.get(), "One", by_number)
    systems = sample_results(sample)["systems"]
    assert {name: (each["outputs"], each["meaning"]["n"]) for name, each in systems.items()} == {
        "eager": (41, 40),
        "twin": (41, 40),
        "shy": (11, 10),
    }
    shares = [each["meaning"]["labels"]["preserved"]["value"] for each in systems.values()]
    assert shares == pytest.approx([32 / 41, 32 / 41, 8 / 11])


def test_the_seed_decides_the_sample_and_every_rubric_gets_the_same(make):
    def drawn(seed):
        sample = draw_sample(dataset=make.dataset(rows()), size=12, seed=seed)
        grammar, meaning = (list(each.items.order_by("number").values_list("original")) for each in sample.queues.all())
        assert grammar == meaning
        assert len(grammar) == 12
        return grammar

    assert drawn(1) == drawn(1) != drawn(2)


def test_flagged_outputs_have_their_own_queue_and_leave_the_samples_estimate_alone(make, owner, client):
    dataset = make.dataset(rows())
    sample = draw_sample(dataset=dataset, size=20, rubrics=["meaning"])
    label_all(sample.queues.get(), "One", by_number)
    before = sample_results(sample)
    with pytest.raises(InputError, match="still being checked"):
        draw_sample(dataset=dataset, flagged=True)
    score_dataset(dataset)
    flagged = draw_sample(dataset=dataset, flagged=True, rubrics=["meaning"])
    label_all(flagged.queues.get(), "One", by_number)

    assert flagged.size == 8
    assert sample_results(flagged)["systems"]["eager"]["meaning"]["labels"]["changed"]["value"] == 1
    assert sample_results(sample) == before
    client.force_login(owner)
    assert "Flagged outputs only" in client.get(f"/samples/{flagged.pk}/").text


def test_a_dispute_counts_half_each_way_until_it_is_adjudicated(make):
    sample = draw_sample(dataset=make.dataset(rows(2)), systems=["eager"], rubrics=["grammar"], reviews_per_item=2)
    queue = sample.queues.get()
    label_all(queue, "First", lambda item: {"label": "G1"})
    label_all(queue, "Second", lambda item: {"label": "G3" if item.number == 1 else "G1"})

    def shares():
        return [each["value"] for each in sample_results(sample)["systems"]["eager"]["grammar"]["labels"].values()]

    assert shares() == [0.75, 0, 0.25]
    give_review(invite(queue, name="Third", adjudicates=True), 1, {"label": "G2"})
    assert shares() == [0.5, 0.5, 0]


def test_a_third_person_who_rates_two_items_hardly_moves_the_headline_kappa(make, owner, client):
    sample = draw_sample(dataset=make.dataset(rows()), systems=["eager"], rubrics=["grammar"], reviews_per_item=2)
    queue = sample.queues.get()
    label_all(queue, "First", lambda item: {"label": "G1" if item.number % 2 else "G2"})
    label_all(queue, "Second", lambda item: {"label": "G1" if item.number % 2 or item.number > 36 else "G2"})
    client.force_login(owner)

    def headline():
        return BeautifulSoup(client.get(f"/queues/{queue.pk}/").text, "html.parser").select_one("#kappa").text

    assert float(headline()) == 0.9
    third = invite(queue, name="Third")
    for number in (1, 2):
        give_review(third, number, {"label": "G1"})
    agreement = sample_results(sample)["progress"]["grammar"]["agreement"]
    assert [each["kappa"] for each in agreement["batches"]] == pytest.approx([0.9, 0, 0])
    assert (headline(), agreement["kappa_mean"]) == ("0.87", pytest.approx(agreement["kappa"]))


def test_neighbouring_ratings_are_averaged(make):
    sample = draw_sample(dataset=make.dataset(rows(2)), systems=["eager"], rubrics=["simplicity"], reviews_per_item=2)
    label_all(sample.queues.get(), "First", lambda item: {"label": "4"})
    label_all(sample.queues.get(), "Second", lambda item: {"label": str(3 + item.number)})
    assert sample_results(sample)["systems"]["eager"]["simplicity"]["mean"]["value"] == 4.25


@pytest.fixture
def simulated(make, owner, project):
    with scope(project=project.pk):
        study = make.draft(rows(), simulated=True, judges=2)
        actions.clear_study(study, owner=owner, digest=plan_study(study).digest)
        actions.open_study(study)
        simulate_judgements(study)
        rubrics = ["grammar", "meaning", "simplicity"]
        sample = draw_sample(
            dataset=study.dataset, size=25, rubrics=rubrics, reviews_per_item=2, batch_size=10, simulated=True
        )
        grammar, meaning, simplicity = sample.queues.all()
        simulate_reviews(meaning, lambda item, chance: by_number(item))
        for queue in (grammar, simplicity):
            simulate_reviews(queue, lambda item, chance: {"label": chance.choice(list(rubric_of(item.queue).labels))})
        return sample


def test_the_figures_equal_a_count_of_the_export(simulated):
    results = sample_results(simulated)
    for queue in simulated.queues.all():
        exported = list(csv.DictReader(b"".join(export_reviews(queue, "csv")).decode("utf-8-sig").splitlines()))
        assert {each["simulated"] for each in exported} == {"true"}
        final = {each["item"]: each for each in exported if each["deciding"] == "true"}.values()
        for name, system in results["systems"].items():
            own = [(each["label"], weights[name]) for each in final if name in (weights := json.loads(each["systems"]))]
            for label, found in (
                system[queue.rubric_name]["labels"].items() if queue.rubric_name != "simplicity" else ()
            ):
                assert found["value"] == pytest.approx(fmean([a == label for a, _ in own], [w for _, w in own]))

        units = {}
        for each in exported:
            if each["adjudication"] == "false":
                units.setdefault((each["batch"], each["item"]), []).append(each["label"])
        agreement = results["progress"][queue.rubric_name]["agreement"]
        assert agreement["alpha"] == pytest.approx(nltk_alpha(units.values(), rubric_of(queue).level))
        first_batch = [unit for (batch, _), unit in units.items() if batch == "1"]
        assert [each["items"] for each in agreement["batches"]] == [10, 10, 5]
        assert agreement["batches"][0]["kappa"] == pytest.approx(nltk_task(first_batch).kappa())


def test_the_table_downloads_for_a_paper(simulated, owner, client):
    client.force_login(owner)
    results, files = sample_results(simulated), {}
    for format in ("csv", "md", "tex"):
        response = client.get(f"/samples/{simulated.pk}/table/{format}/")
        assert "simulated" in response["Content-Disposition"]
        files[format] = response.getvalue().decode("utf-8-sig")
    row = next(each for each in csv.DictReader(files["csv"].splitlines()) if each["System"] == "shy")
    shy = results["systems"]["shy"]
    preserved = shy["meaning"]["labels"]["preserved"]
    assert [float(row[name]) for name in ("Gain", "M %", "M %, 95% CI, low", "Simplicity")] == pytest.approx(
        [shy["gain"]["sg"], 100 * preserved["value"], 100 * preserved["ci"][0], shy["simplicity"]["mean"]["value"]]
    )
    assert all(f"{100 * preserved['value']:.1f}" in files[format] for format in ("md", "tex"))
    assert client.get(f"/samples/{simulated.pk}/table/xml/").status_code == 404
    unreviewed = draw_sample(dataset=simulated.dataset)
    assert "| shy | – |" in client.get(f"/samples/{unreviewed.pk}/table/md/").getvalue().decode()


def test_every_count_on_the_dashboard_opens_just_its_items(simulated, owner, client):
    client.force_login(owner)

    def page(path):
        return BeautifulSoup(client.get(path).text, "html.parser")

    def listed(link):
        return int(page(link["href"]).select_one("#count").text.split()[0])

    dashboard = page(f"/samples/{simulated.pk}/")
    assert "Simulated labels" in dashboard.text
    counts = [each for each in dashboard.select("a[href*='/items/']") if each.text.isdigit()]
    counts += page(f"/queues/{simulated.queues.first().pk}/").select(".list a[href*='/items/'], dd a[href*=state]")
    assert len(counts) > 25
    assert [listed(each) for each in counts] == [int(each.text) for each in counts]
    shy = sample_results(simulated)["systems"]["shy"]["grammar"]["labels"]
    assert [listed(each) for each in dashboard.select("#rates a[href*='shy&label=G']")] == [
        each["items"] for each in shy.values()
    ]
    assert len(dashboard.select(".scatter circle")) == 3


@pytest.mark.parametrize("size", [4, 16])
def test_the_pages_make_as_many_queries_at_any_size(size, make, owner, client, django_assert_max_num_queries):
    sample = draw_sample(dataset=make.study(rows(size)).dataset, reviews_per_item=2)
    queue = sample.queues.get(rubric_name="meaning")
    client.force_login(owner)
    with django_assert_max_num_queries(28):
        assert "No reviews yet" in client.get(f"/samples/{sample.pk}/").text
    for name in "AB":
        label_all(queue, name, by_number)
    pages = {f"/samples/{sample.pk}/": 36, f"/queues/{queue.pk}/": 23, f"/queues/{queue.pk}/items/": 14}
    for path, most in pages.items():
        with django_assert_max_num_queries(most):
            assert client.get(path).status_code == 200


def test_gains_come_from_a_study_of_ease_against_the_original_whatever_else_was_run_since(simulated, owner, client):
    def finished(**settings):
        study = actions.create_study(dataset=simulated.dataset, simulated=True, judges=1, sample=4, **settings)
        actions.clear_study(study, owner=owner, digest=plan_study(study).digest)
        actions.open_study(study)
        simulate_judgements(study)
        actions.close_study(study)
        return study

    with_questions = finished(questions=["simplicity-fluency"])
    finished(design="rating")
    finished(design="head-to-head", systems=["eager", "shy"])
    finished(question="Which is more faithful?", comparative="more faithful")
    results = sample_results(simulated)
    assert results["study"] == with_questions.pk
    assert results["systems"]["eager"]["gain"]["sg"] == study_results(with_questions)["systems"]["eager"]["sg"]
    client.force_login(owner)
    assert client.get(f"/samples/{simulated.pk}/").status_code == 200


def test_simulated_and_real_never_meet(simulated, client):
    study = simulated.dataset.studies.get()
    gain = sample_results(simulated)["systems"]["eager"]["gain"]
    assert gain == {name: study_results(study)["systems"]["eager"][name] for name in ("sg", "ci")}
    actions.close_study(study)
    assert sample_results(simulated)["systems"]["eager"]["gain"] == gain
    assert client.get(simulated.queues.first().reviewers.first().path).status_code == 404
    with pytest.raises(InputError, match="never mix"):
        invite(simulated.queues.first(), name="A person")

    real = draw_sample(dataset=simulated.dataset)
    assert sample_results(real)["systems"]["eager"]["gain"] is None
    with pytest.raises(InputError, match="no gains"):
        sample_results(real, study.pk)
    with pytest.raises(InputError, match="marked as simulated"):
        simulate_reviews(real.queues.first(), lambda item, chance: {"label": "G1"})


def test_the_replacement_that_reviewers_point_to_is_blamed_and_can_be_blocked(make, project, owner, client):
    def run():
        job = start_simplifier(dataset=dataset, config=project_config(language="en", method="phrase-table"))
        run_to_end(job, lambda _: None)
        return job.system

    dataset = make.dataset([{"ORIGINAL": f"Bed {n} has edema and then dyspnea."} for n in range(4)])
    assert "edema" not in run().outputs.first().text
    sample = draw_sample(dataset=dataset, rubrics=["meaning"])
    answers = [{"differences": ["0"]}, {"words": "Edema"}, {}, {"label": "preserved"}]
    label_all(sample.queues.get(), "One", lambda item: {"label": "changed"} | answers[item.number - 1])

    def ranked():
        return [(r["term"], r["changed"], r["reviewed"], r["blocked"]) for r in sample_results(sample)["replacements"]]

    assert ranked() == [("edema", 3, 4, False), ("dyspnea", 1, 4, False)]
    client.force_login(owner)
    client.post(f"/samples/{sample.pk}/block/", {"term": "edema"})
    assert ranked()[0] == ("edema", 3, 4, True)
    assert "edema" in run().outputs.first().text


def test_every_faulty_replacement_can_be_seen_and_blocked(make, owner, client, api_for):
    terms = [f"{first}{second}itis" for first in "abcdefgh" for second in "abcdefg"]
    dataset = make.dataset([{"ORIGINAL": f"Has {term}.", "NTS": "Has pain."} for term in terms])
    sample = draw_sample(dataset=dataset, rubrics=["meaning"])
    label_all(sample.queues.get(), "One", lambda item: {"label": "changed"})
    assert [each["term"] for each in api_for(owner).get(f"/api/samples/{sample.pk}/").json()["replacements"]] == terms

    def table(response):
        return BeautifulSoup(response.text, "html.parser").select_one("#replacements")

    client.force_login(owner)
    first = table(client.get(f"/samples/{sample.pk}/"))
    second = table(client.get(f"/samples/{sample.pk}/" + first.select_one("nav a")["href"]))
    assert [each["value"] for each in (*first.select("button"), *second.select("button"))] == terms
    blocked = table(client.post(second.select("form")[-1]["action"], {"term": terms[-1]}, follow=True))
    assert blocked.select("tr")[-1].text.split() == [terms[-1], "→", "pain1", "of", "1", "Blocked"]


def test_a_replacement_is_listed_without_its_article_so_that_blocking_it_holds_everywhere(make):
    rows = [{"ORIGINAL": "An infarct was seen.", "NTS": "A stroke was seen."}]
    item = draw_sample(dataset=make.dataset(rows), rubrics=["meaning"]).queues.get().items.get()
    assert item.origin["replacements"] == [["infarct", "stroke"]]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"size": 2}, "at least 3"),
        ({"size": -1}, "at least 3"),
        ({"systems": ["absent"]}, "no finished system named absent"),
        ({"systems": []}, "at least one system"),
        ({"rubrics": ["reference"]}, "rubrics grammar, meaning, simplicity"),
        ({"reviews_per_item": 6}, "reviews_per_item"),
        ({"batch_size": 0}, "batch_size"),
        ({"seed": -1}, "seed"),
        ({"sise": 10}, "no such field"),
    ],
)
def test_bad_settings_name_their_cause_and_leave_nothing(make, owner, api_for, settings, cause):
    response = api_for(owner).post(f"/api/datasets/{make.dataset(rows()).pk}/samples/", settings, format="json")
    assert response.status_code == 400
    assert cause in response.text
    assert not any(model.objects.exists() for model in (Sample, Queue, Item))


def test_a_review_is_run_through_the_api(make, project, owner, api_for, client):
    api, dataset = api_for(owner), make.dataset(rows())
    sample, spare = (
        api.post(f"/api/datasets/{dataset.pk}/samples/", {"size": 10}, format="json").json() for _ in range(2)
    )
    assert api.delete(f"/api/samples/{spare['id']}/").status_code == 204
    assert api.get(f"/api/datasets/{dataset.pk}/samples/").json()["results"] == [sample]
    assert api.get(f"/api/projects/{project.pk}/queues/").json()["count"] == 2

    queue = f"/api/queues/{sample['queues']['meaning']}"
    invited = api.post(f"{queue}/invite/", {"name": "=One"}).json()
    path = api.post(f"/api/reviewers/{invited['id']}/renew/").json()["path"]
    client.post(path, {"item": 1, "label": "changed", "comment": "=1+1"})
    assert api.get(f"/api/samples/{sample['id']}/").json()["systems"]["eager"]["meaning"]["n"] == 1
    assert [each["item"] for each in api.get(f"{queue}/items/?label=changed").json()["results"]] == [1]
    assert api.get(f"{queue}/items/?lable=changed").status_code == 400
    assert b"'=1+1" in b"".join(api.get(f"{queue}/export/csv/").streaming_content)
    assert api.get(f"{queue}/export/xml/").status_code == 404
    assert api.patch(f"{queue}/", {"closed": True}, format="json").json()["closed"]
    assert api.post(f"/api/reviewers/{invited['id']}/revoke/").json()["path"] is None


def test_errors_that_come_by_whole_documents_widen_the_interval(make):
    def width(table):
        sample = draw_sample(dataset=make.dataset(table), systems=["eager"], rubrics=["meaning"])
        label_all(sample.queues.get(), "One", by_number)
        low, high = sample_results(sample)["systems"]["eager"]["meaning"]["labels"]["preserved"]["ci"]
        return high - low

    assert width([row | {"DOCUMENT": f"note {n % 10}"} for n, row in enumerate(rows())]) > 1.8 * width(rows())
