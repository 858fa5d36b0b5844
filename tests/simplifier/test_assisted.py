"""The estimate that a model assists, and the measures of how far the model can be trusted."""

import json
from dataclasses import replace

import numpy as np
import pytest

from simplifier.metrics import ComparisonAnswer, analyse_comparisons, analyse_ratings
from simplifier.metrics.assisted.predicted import (
    predicted_comparisons,
    predicted_gains,
    predicted_ratings,
    stretched,
)
from simplifier.metrics.assisted.results import assisted_results
from simplifier.metrics.assisted.trust import trust
from simplifier.metrics.comparisons import rank
from simplifier.metrics.designs.answers import ComparisonPrediction
from simplifier.metrics.evaluation import Evaluation, Votes
from simplifier.metrics.gain import gains
from simplifier.metrics.head_to_head import head_to_head
from tests.support.simulated_judges import JUDGE_KINDS, Setting, gain_study, performance, rating_study
from tests.support.simulated_studies import evaluation_of


@pytest.fixture
def good():
    return gain_study(np.random.default_rng(1), "good", Setting())


def assisted(study, predictions):
    found = assisted_results(predicted_gains(study, predictions))
    json.dumps(found, allow_nan=False)
    return found


@pytest.mark.parametrize("kind", JUDGE_KINDS)
def test_intervals_cover_the_truth_and_are_never_wider_than_peoples(kind):
    found = performance(kind, Setting(), 100)

    assert min(found.covered, found.difference_covered) >= 0.9
    assert found.widest <= 1
    assert found.added_nothing > 0.9 if kind == "useless" else found.mean_width < 0.95


def test_the_estimate_is_the_papers_formula_on_independent_data():
    chance = np.random.default_rng(0)
    verdicts = chance.integers(3, size=2000)
    points = np.take([1, -1, 0], verdicts)
    predictions = points + chance.normal(size=2000)
    votes = Votes(np.arange(400), np.arange(400), verdicts[:400], np.zeros(400, dtype=int))

    found = assisted(Evaluation({"a": np.arange(2000)}, np.arange(2000), votes), predictions)["systems"]["a"]

    weight = np.cov(points[:400], predictions[:400])[0, 1] / (1 + 400 / 1600) / predictions.var()
    assert found["weight"] == pytest.approx(weight, abs=0.03)
    gap = predictions[400:].mean() - predictions[:400].mean()
    assert found["value"] == pytest.approx(points[:400].mean() + found["weight"] * gap)
    assert found["worth"] == pytest.approx(400 / (1 - 0.8 * 0.4), rel=0.15)


def test_peoples_figures_stand_beside_the_assisted_ones(good):
    found = assisted(*good)

    for name, gain in gains(good[0]).items():
        assert found["systems"][name]["people"] == {"value": gain["sg"], "ci": gain["ci"]}
    assert found["between"][0]["people"]["ci"] == rank(good[0])["between"][0]["ci"]
    assert "are worth about" in found["findings"][0]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda study, given: np.full(len(given), 0.3), "no better"),
        (lambda study, given: -given, "no better"),
        (lambda study, given: [None] * len(given), "no predictions"),
        (lambda study, given: np.where(study.sizes > 0, given, np.nan), "all judged"),
        (lambda study, given: np.where(study.sizes > 0, np.nan, given), "too few judged"),
    ],
)
def test_predictions_that_say_nothing_leave_peoples_figure(good, change, reason):
    found = assisted(good[0], change(*good))

    for each in [*found["systems"].values(), *found["between"]]:
        assert (each["reason"], each["weight"], each["worth"]) == (reason, 0, each["judgements"])
        assert {"value": each["value"], "ci": each["ci"]} == each["people"]
    assert found["findings"][0].startswith("The model adds nothing for")


def test_flattery_moves_no_estimate_and_missing_predictions_still_help(good):
    study, predictions = good
    plain, flattered = assisted(study, predictions), assisted(study, predictions + 0.5)
    gappy = assisted(study, np.where(np.arange(len(predictions)) % 5, predictions, np.nan))

    assert flattered["systems"]["a"]["ci"] == pytest.approx(plain["systems"]["a"]["ci"])
    assert gappy["systems"]["a"]["worth"] > gappy["systems"]["a"]["judgements"]


def test_tiny_empty_and_unchanged_studies_have_figures_or_none():
    study = evaluation_of(a=["SS", "SF", "", None], same=[None] * 4, waiting=["", "", "", ""])
    both = np.ones((study.pair_count, 2))

    found = assisted(study, both)

    assert found["systems"]["a"]["reason"] == "too few judged"
    assert (found["systems"]["same"]["value"], found["systems"]["same"]["ci"]) == (0, [0, 0])
    assert "waiting" not in found["systems"]
    assert trust(predicted_gains(study, both))["agreement"]["model"]["value"] == 0.75
    for empty in (study.with_votes(Votes.of()), evaluation_of(same=[None])):
        predicted = predicted_gains(empty, np.ones((empty.pair_count, 2)))
        assert list(assisted_results(predicted)["systems"]) == ["same"]
        assert trust(predicted)["agreement"] is None


def test_head_to_head_gives_both_win_rates(good):
    study = replace(good[0].as_one_system("a", np.arange(good[0].pair_count)), baseline="base")

    rates = assisted(study, good[1])["win_rates"]

    assert rates["a"]["base"]["people"]["ci"] == pytest.approx(head_to_head(study)["win_rates"][1]["ci"])
    assert rates["a"]["base"]["value"] + rates["base"]["a"]["value"] == pytest.approx(1)
    assert not rates["a"]["base"]["adds_nothing"]


def test_ratings_are_assisted_and_a_liking_for_own_outputs_shows():
    answers, predictions = rating_study(np.random.default_rng(0), "flattering", Setting(300))
    study = predicted_ratings(answers, predictions, (1, 5), own=["b"])

    found, people = assisted_results(study), analyse_ratings(answers)["questions"]["rating"]

    assert found["systems"]["b"]["people"]["ci"] == pytest.approx(people["systems"]["b"]["ci"])
    assert np.ptp(found["between"][0]["people"]["ci"]) == pytest.approx(np.ptp(people["between"][0]["ci"]))
    assert found["between"][0]["ci"][0] < 0 < found["between"][0]["ci"][1]
    assert not found["between"][0]["adds_nothing"]
    assert "The model favours its own outputs more than people do." in trust(study)["findings"]


def test_comparisons_are_assisted_whichever_way_round_they_are_written():
    chance, answers, predictions = np.random.default_rng(0), [], []
    for item in range(300):
        for a, b, edge in (("x", "y", 0.5), ("z", "y", -0.5), ("z", "x", -1)):
            lead = np.tanh(edge + chance.normal())
            predictions.append(ComparisonPrediction(item=item, system_a=b, system_b=a, prediction=-lead))
            for worker in chance.choice(30, 3 * (item < 80), replace=False):
                winner = "a" if chance.uniform(-1, 1) < lead else "b"
                answers.append(ComparisonAnswer(item=item, worker=worker, system_a=a, system_b=b, winner=winner))
    study = predicted_comparisons(answers, predictions)

    found, people = assisted_results(study), analyse_comparisons(answers)

    assert found["win_rates"]["z"]["y"]["people"]["ci"] == pytest.approx(people["matrix"]["z"]["y"]["ci"])
    assert found["systems"]["y"]["people"]["value"] == pytest.approx(people["systems"]["y"]["win_rate"])
    assert not any(each["adds_nothing"] for each in found["systems"].values())
    assert (list(trust(study)["ranking"]["systems"]), trust(study)["ranking"]["same"]) == (["x", "y", "z"], 3)


def test_agreement_compares_one_answer_with_one_on_the_same_texts():
    study = evaluation_of(a=["SSF", "EN", "S", "FF"])
    answers = [[1, -1], [0, 0], [1, 1], [None, None]]

    found = trust(predicted_gains(study, answers))

    assert found["agreement"]["texts"] == 2
    assert found["agreement"]["model"]["value"] == pytest.approx((3 * 0.5 + 2) / 5)
    assert found["agreement"]["people"]["value"] == pytest.approx((0.5 + 0.5 + 0 + 2) / 5)
    assert found["consistency"]["value"] == pytest.approx(2 / 3)


def test_each_leaning_is_found_only_where_the_model_has_it(good):
    study, fair = good
    longer_by = np.where(np.arange(len(fair)) % 4, 5, -5)

    def leanings(first, second):
        found = trust(predicted_gains(study, np.column_stack([first, second]), longer_by=longer_by, own=["b"]))
        json.dumps(found, allow_nan=False)
        return {key for key in ("position", "length", "own") if found[key]["beyond"]["ci"][0] > 0}

    wordy, vain = fair + 0.08 * longer_by, fair + 0.5 * np.isin(np.arange(len(fair)), study.systems["b"])
    assert leanings(fair + 0.4, fair + 0.4) == set()
    assert leanings(fair + 0.3, fair - 0.3) == {"position"}
    assert leanings(wordy, wordy) == {"length"}
    assert leanings(vain, vain) == {"own"}


@pytest.mark.parametrize("share", [0, 0.3, 0.8])
def test_the_share_that_a_model_explains_is_that_of_the_texts_and_not_of_noisy_votes(share):
    chance, count = np.random.default_rng(2), 4000
    truths, pairs = chance.choice([-0.6, 0.6], count), np.arange(count).repeat(3)
    is_harder = chance.uniform(-1, 1, len(pairs)) > truths[pairs]
    votes = Votes(pairs, np.arange(len(pairs)) % 50, is_harder.astype(int), pairs % 2)
    study = Evaluation({"a": np.arange(count)}, np.arange(count), votes)
    predictions = np.sqrt(share) * truths + np.sqrt(1 - share) * chance.choice([-0.6, 0.6], count)

    assert trust(predicted_gains(study, predictions))["explained"] == pytest.approx(share, abs=0.05)
    assert trust(predicted_gains(study.with_votes(votes[::3]), predictions))["explained"] is None


def test_scores_of_any_range_are_stretched_over_the_scale():
    assert stretched([30, None, 10, 15]).tolist() == pytest.approx([1, np.nan, -1, -0.5], nan_ok=True)
