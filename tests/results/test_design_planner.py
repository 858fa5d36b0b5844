"""The planner for rankings, ratings and comprehension tests, and what it learns from a pilot."""

import random
from statistics import fmean

import numpy as np
import pytest

from annotations.results.planning import plan_size
from annotations.studies import actions
from annotations.studies.plan import plan_study
from annotations.studies.questions import NOT_SAID
from annotations.studies.timing import page_seconds
from simplifier.errors import InputError
from simplifier.metrics import ComparisonAnswer, ComprehensionAnswer, RatingAnswer, plan_comprehension
from simplifier.metrics.designs.pilots import comparison_spread, comprehension_spread, rating_spread
from tests.support.designs import document_rows, open_design, questions_about, read_all
from tests.support.samples import as_csv

pytestmark = pytest.mark.in_project
SLIDER = {"name": "trust", "kind": "slider", "text": "Do you trust it?"}


@pytest.fixture
def planner(project, owner, client, api_for):
    """A function that returns the planner's page and its API's reply for the same settings."""
    client.force_login(owner)
    address, api = f"/projects/{project.pk}/planner/", api_for(owner)

    def ask(draft=None, **settings):
        page = client.get(address, settings | ({"texts": f"draft-{draft.pk}"} if draft else {}))
        assert page.status_code == 200
        return page.text, api.get(f"/api{address}", settings | ({"draft": draft.pk} if draft else {}))

    return ask


def test_a_comprehension_draft_gives_its_texts_arms_questions_and_time(make, planner):
    draft = make.draft(document_rows(8), design="comprehension", judges=4, no_text=True)
    assert planner(draft)[1].json()["goal"]["texts"] == 8
    asked = list(draft.dataset.sentences.all())[:6]
    actions.set_text_questions(draft, {each: questions_about(each.position) for each in asked})
    page, reply = planner(draft, difference=0.15)
    plan, pairs = reply.json(), plan_study(draft).pairs
    seconds = round(fmean(page_seconds(draft, pair) for pair in pairs))
    by_hand = plan_comprehension(difference=0.15, texts=6, systems=4, no_text=1, judges=4, questions=2, seconds=seconds)
    assert (plan["needed"], plan["yours"]["readings"]) == (by_hand["needed"], 4 * len(pairs))
    assert f"It takes {plan['needed']['texts']} texts: {2 * plan['needed']['readings']:,} answers from" in page
    assert "It rests on assumptions" in page
    assert "With your 50 texts" in planner(draft, text_count=50)[0]


def test_rankings_and_ratings_follow_their_drafts(make, planner):
    ranking = planner(make.draft(document_rows(6), design="ranking", pairings=2, judges=5))[1].json()
    assert (ranking["design"], ranking["yours"]["readings"]) == ("ranking", 6 * 2 * 5)
    rating = make.draft(
        document_rows(6), design="rating", show_original=False, questions=["simplicity-fluency", SLIDER]
    )
    goals = [planner(rating, **more)[1].json()["goal"] for more in ({}, {"question": "trust"})]
    assert [(each["systems"], each["deviation"]) for each in goals] == [(4, 1), (4, 25)]
    assert "has no scale or slider named “tone”" in planner(rating, question="tone")[0]


@pytest.mark.parametrize("design", ["best", "head-to-head", "ranking", "rating", "comprehension"])
def test_the_set_up_page_leads_to_the_plan_of_its_design(make, owner, client, design):
    dataset = make.dataset([{"ORIGINAL": "Edema."}])
    client.force_login(owner)
    query = f"?design={design}&amp;texts=dataset-{dataset.pk}"
    assert query in client.get(f"/datasets/{dataset.pk}/new-study/?design={design}").text
    page = client.get(f"/projects/{dataset.project_id}/planner/{query.replace('amp;', '')}").text
    assert f'name="design" value="{design}"' in page
    assert "It takes " in page


@pytest.mark.parametrize(
    ("design", "spread"), [("ranking", "ties"), ("rating", "deviation"), ("comprehension", "accuracy")]
)
def test_a_pilot_gives_the_spread_of_its_own_design_only(make, owner, planner, design, spread):
    pilot, chance = open_design(make, owner, design, document_rows(6), judges=3, seed="pilot"), random.Random(0)

    def first_or_second(assignment, field):
        """Choose by the researcher's order, because a comprehension page shuffles its options anew on each run."""
        places = {option.stored: place for place, option in enumerate(field.options) if option.stored != NOT_SAID}
        return str(places[sorted(places)[chance.randrange(2)]])

    assert "The pilot is too small" in planner(pilot=pilot.pk)[0]
    for number in range(14):
        read_all(pilot, f"r{number}", fill=first_or_second, choice=("a", "b", "same")[number % 3])
    page, reply = planner(pilot=pilot.pk)
    assert {spread, "text_share"} <= set(reply.json()["measured"])
    assert 0.25 < reply.json()["goal"][spread] < 0.6
    assert "The pilot’s answers give" in page
    assert plan_size(pilot=pilot.pk, **{spread: 0.2})["goal"][spread] == 0.2
    for page, reply in (planner(pilot=pilot.pk, design="gain"), planner(make.draft(document_rows()), pilot=pilot.pk)):
        assert reply.status_code == 400
        assert f"is a {design} study, and this plan is for a gain study" in page


def test_the_command_plans_any_design_and_refuses_the_settings_of_another(laymaker):
    assert laymaker.json("plan", "--design", "comprehension")["needed"] == plan_comprehension()["needed"]
    assert "has no setting ties" in laymaker.run("plan", "--design", "rating", "--ties", 0.1, status=2).stderr


def test_an_imported_pilot_without_texts_gives_its_own_systems_and_scale_but_no_time(laymaker):
    rows = [{"item": n // 6, "worker": n % 2, "system": "abc"[n % 3], "rating": n % 11} for n in range(60)]
    laymaker.run("judgements", "import", laymaker.file("r.csv", as_csv(rows)), "--kind", "ratings")
    plan = laymaker.json("plan", "--study", 1)
    assert [plan["goal"][name] for name in ("systems", "difference", "seconds")] == [3, 10 / 16, 30]
    assert "the time for a page is a guess" in plan["notes"][1]


def test_an_imported_pilot_has_its_control_arms_however_its_file_spells_them(laymaker):
    arms = ("Original", "plain", "no_text")
    rows = [{"item": n // 12, "worker": n % 12, "system": arms[n % 3], "correct": int(n % 4 > 0)} for n in range(72)]
    laymaker.run("judgements", "import", laymaker.file("c.csv", as_csv(rows)), "--kind", "comprehension")
    goal = laymaker.json("plan", "--study", 1)["goal"]
    assert [goal[name] for name in ("systems", "no_text", "accuracy")] == [2, 1, 0.75]


def simulated(chance, *, texts=40, readers=30, **variances):
    """Yield a text, an arm, a reader, and the sum of random effects with these variances, for five readers an arm."""
    shapes = {"common": (texts, 1, 1), "text": (texts, 2, 1), "reader": (1, 1, readers), "taste": (1, 2, readers)}
    effects = np.zeros((texts, 2, readers)) + sum(chance.normal(0, v**0.5, shapes[k]) for k, v in variances.items())
    for text in range(texts):
        for place, reader in enumerate(chance.permutation(readers)[:10].tolist()):
            yield text, place % 2, reader, effects[text, place % 2, reader]


def mean_spread(estimate, answers_of):
    found = [estimate(list(answers_of(np.random.default_rng(seed)))) for seed in range(20)]
    return {name: fmean(each[name] for each in found) for name in found[0]}


def test_pilots_recover_the_shares_that_they_were_simulated_with():
    def ratings(chance):
        for text, arm, reader, effect in simulated(chance, common=0.8, text=1, reader=0.6, taste=0.4):
            yield RatingAnswer(
                item=text, system=str(arm), worker=reader, rating=arm + effect + chance.normal(0, 1.2**0.5)
            )

    def comparisons(chance):
        for text, arm, reader, effect in simulated(chance, text=0.035, taste=0.015):
            wins, rival = chance.random() < 0.5 + effect, "bc"[arm]
            first, second, winner = ("a", rival, "ba"[int(wins)]) if reader % 2 else (rival, "a", "ab"[int(wins)])
            yield ComparisonAnswer(item=text, system_a=first, system_b=second, worker=reader, winner=winner)

    def comprehension(chance):
        ease = chance.normal(0, 0.02**0.5, (40, 4))
        for text, arm, reader, effect in simulated(chance, text=0.0125, reader=0.02):
            for question in range(4):
                correct, system = bool(chance.random() < 0.5 + effect + ease[text, question]), ("original", "a")[arm]
                yield ComprehensionAnswer(
                    item=text, system=system, worker=reader, question=str(question), correct=correct
                )

    expected = {
        (rating_spread, ratings): {"deviation": 2, "text_share": 0.25, "taste_share": 0.1, "common_share": 0.2},
        (comparison_spread, comparisons): {"ties": 0, "text_share": 0.14, "taste_share": 0.06},
        (comprehension_spread, comprehension): (
            {"accuracy": 0.5, "text_share": 0.05, "taste_share": 0, "common_share": 0.08, "reader_share": 0.08}
        ),
    }
    for how, shares in expected.items():
        assert mean_spread(*how) == pytest.approx(shares, abs=0.035)


def test_a_pilot_without_spread_or_without_second_readers_says_what_it_cannot_show():
    def answers(rating):
        return [RatingAnswer(item=n // 2, system=str(n % 2), rating=rating(n)) for n in range(60)]

    with pytest.raises(InputError, match="don't vary"):
        rating_spread(answers(lambda n: n % 2))
    assert set(rating_spread(answers(lambda n: n % 5))) == {"deviation", "common_share"}
