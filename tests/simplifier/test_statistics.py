"""The statistics, on simulated studies and on examples that can be worked by hand."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from simplifier.errors import InputError
from simplifier.metrics.analysis import Evidence, analyse, headline
from simplifier.metrics.breakdowns import by_sentences, by_workers, column_groups, length_groups
from simplifier.metrics.comparisons import holm, rank
from simplifier.metrics.correlation import Score, averaged_score, correlations
from simplifier.metrics.evaluation import Evaluation, Votes, document_numbers
from simplifier.metrics.gain import gain_from_counts, gains, influence
from simplifier.metrics.looks import alpha_per_look, p_over_looks
from simplifier.metrics.planner import goal_of, paper_rates, pilot_rates, plan
from simplifier.metrics.reliability import reliability
from simplifier.metrics.replacements import replacement_effects, replacements_between
from simplifier.metrics.search import clearly_behind
from tests.support.error_rates import (
    FIRST_VOTES,
    document_coverage,
    document_power,
    error_rates,
    first_misses,
    pilot_power,
    search_rates,
)
from tests.support.simulated_studies import Crowd, evaluation_of, judge, published_layout, random_layout

THREE_VOTES = Votes.of([(pair, pair, 0, pair % 2) for pair in range(3)])


def simulated(true_gains, sentences=300, crowd=None, seed=0, **layout):
    chance = np.random.default_rng(seed)
    return judge(chance, random_layout(chance, sentences, true_gains, **layout), crowd or Crowd(60))


@pytest.mark.parametrize(
    ("crowd", "finished"),
    [
        (Crowd(7, differing=False), 1),
        (Crowd(7, skewed=True), 1 / 3),
        (Crowd(20), 1),
        (Crowd(200, skewed=True), 1 / 3),
    ],
    ids=str,
)
def test_intervals_cover_the_truth_and_equal_systems_are_rarely_called_different(crowd, finished):
    found = error_rates(crowd, finished, studies=250, seed=100)
    assert 0.925 <= found["gain"] <= 0.98
    assert 0.925 <= found["difference"] <= 0.98
    assert found["false"] <= 0.07


@pytest.mark.parametrize("setting", FIRST_VOTES, ids=lambda setting: setting.name)
def test_the_first_few_votes_give_an_interval_that_rarely_misses(setting):
    assert max(first_misses(setting, votes, studies=150) for votes in (3, 5, 12, 30)) <= 0.07


def test_three_votes_for_a_rewrite_establish_nothing():
    results = headline(evaluation_of(a=[""] * 55 + [None] * 45).with_votes(THREE_VOTES))
    low, high = results["systems"]["a"]["ci"]
    assert low < 0 < 0.55 < high
    assert results["findings"] == ["a is not established to be easier or harder than the original."]


@pytest.mark.parametrize("uneven", [False, True])
def test_intervals_cover_the_truth_on_twenty_documents_only_if_they_allow_for_them(uneven):
    found = document_coverage(20, uneven, studies=250)
    assert min(found["gain"], found["difference"]) >= 0.925
    assert found["ignored"] < 0.91


def test_a_text_in_several_documents_joins_one_and_a_text_in_none_is_its_own():
    assert document_numbers("xyxzw", ["b", "b", "a", "", ""]).tolist() == [0, 1, 0, 2, 3]
    assert document_numbers("xy", ["", None]) is None


def test_one_document_gives_no_interval_and_the_findings_say_why():
    results = headline(replace(simulated({"a": 0.2}, 30), documents=np.zeros(30, dtype=int)))
    assert results["systems"]["a"]["ci"] is None
    assert "on two documents or more" in results["findings"][-1]


def test_where_only_sentences_differ_the_interval_is_students():
    points = np.random.default_rng(0).choice([1, -1, 0], 40)
    # So many workers that none judges twice, and the two of a pair agree.
    rows = [(pair, 2 * pair + w, (1, -1, 0).index(each), 0) for pair, each in enumerate(points) for w in range(2)]
    study = Evaluation({"a": np.arange(40)}, np.arange(40), Votes.of(rows), judges=2)
    assert gains(study)["a"]["ci"] == pytest.approx(stats.ttest_1samp(points, 0).confidence_interval(), abs=0.01)


def test_a_p_value_is_the_level_at_which_the_interval_reaches_zero():
    for study in (simulated({"a": 0.1}), evaluation_of(a=["SSS"] * 8)):
        estimate = influence(study, "a").estimate()
        assert estimate.interval(estimate.p)[0] == pytest.approx(0, abs=1e-6)


def test_few_workers_who_agree_by_luck_establish_no_more_than_the_sentences_do():
    for seed in range(30):
        study = simulated({"a": 0.1}, 30, Crowd(7, differing=False), seed, changed=1)
        assert influence(study, "a").estimate().p >= stats.ttest_1samp(study.pair_gains, 0).pvalue - 1e-9


def test_shared_outputs_make_a_difference_more_precise_than_either_gain():
    study = simulated({"a": 0.01, "b": 0}, shared=0.9)
    assert np.ptp(rank(study)["between"][0]["ci"]) < 0.6 * np.ptp(gains(study)["a"]["ci"])


def test_holms_correction():
    assert holm([0.01, None, 0.04, 0.03, 0.005]) == pytest.approx([0.03, None, 0.06, 0.06, 0.02])


def test_tiers_and_findings_say_what_is_and_is_not_established():
    results = headline(simulated({"good": 0.2, "twin": 0.2, "idle": 0, "bad": -0.2}))
    assert [set(tier) for tier in results["ranking"]["tiers"]] == [{"good", "twin"}, {"idle"}, {"bad"}]
    first, second = results["ranking"]["tiers"][0]
    assert [finding.partition(". ")[0] for finding in results["findings"]] == [
        f"{first} and {second} are each better than idle and bad.",
        f"No difference is established between {first} and {second}",
        "idle is better than bad.",
        f"{first} and {second} made the text easier than the original.",
        "bad made the text harder than the original.",
        "idle is not established to be easier or harder than the original.",
    ]


def test_a_system_that_can_be_told_from_neither_neighbour_keeps_them_in_one_tier():
    ups, downs = ["SSE", "SES", "ESS"] * 10, ["FFE", "FEF", "EFF"] * 10
    results = headline(evaluation_of(high=ups, unsure=["SSS", "FFF", *[""] * 28], low=downs))
    assert results["ranking"]["tiers"] == [["high", "unsure", "low"]]
    assert results["findings"][0] == "high is better than low."


def test_head_to_head_is_suggested_only_near_the_ceiling():
    def is_suggested(gain):
        findings = headline(simulated({"a": gain, "b": gain}, changed=1, decisive=0.9))["findings"]
        return any("head-to-head" in each for each in findings)

    assert (is_suggested(0.75), is_suggested(0.3)) == (True, False)


def test_head_to_head_gives_wins_ties_and_mirrored_gains():
    results = headline(replace(evaluation_of(new=["SSFE", "SSSN", None, "SSEF"] * 20), baseline="old", judges=4))
    shares = {key: [(each["system"], each["share"]) for each in rows] for key, rows in results["head_to_head"].items()}
    assert shares["outcomes"] == [("old", 2 / 16), ("new", 7 / 16), (None, 7 / 16)]
    assert shares["win_rates"] == [("old", 5.5 / 16), ("new", 10.5 / 16)]
    old, new = results["systems"].values()
    assert (old["S"], old["sg"], old["ci"][0]) == (new["F"], -new["sg"], -new["ci"][1])


SENTENCES = st.lists(st.none() | st.text("SFEN", max_size=4), min_size=6, max_size=6)


@given(st.lists(SENTENCES, min_size=1, max_size=3), st.integers(1, 6), st.booleans())
def test_no_study_however_small_gives_nan_or_an_interval_without_its_estimate(systems, size, is_search):
    study = evaluation_of(**{str(n): sentences[:size] for n, sentences in enumerate(systems)})
    study = replace(study, stopped={} if is_search else None)
    evidence = Evidence(
        study,
        sentence_groups={"parity": [str(n % 2) for n in range(size)]},
        replacements=[[("edema", "swelling")]] * study.pair_count,
        scores={"score": Score(dict.fromkeys(study.systems, np.arange(size) / 2), dict.fromkeys(study.systems, 1.0))},
    )
    results = json.loads(json.dumps(analyse(evidence), allow_nan=False))
    assert results["findings"]
    for gain in results["systems"].values():
        assert gain["ci"] is None or -1 <= gain["ci"][0] <= gain["sg"] <= gain["ci"][1] <= 1


@pytest.mark.parametrize(("looks", "threshold"), [(1, 1.960), (2, 2.178), (5, 2.413), (7, 2.485)])
def test_thresholds_over_repeated_looks_keep_their_level(looks, threshold):
    alpha = alpha_per_look(0.05, looks)
    assert stats.norm.isf(alpha / 2) == pytest.approx(threshold, abs=0.001)
    assert p_over_looks(alpha, looks) == pytest.approx(0.05, rel=0.001)
    walks = np.random.default_rng(0).normal(size=(100_000, looks)).cumsum(axis=1) / np.sqrt(np.arange(1, looks + 1))
    assert (np.abs(walks).max(axis=1) > threshold).mean() == pytest.approx(0.05, abs=0.003)


def test_a_search_drops_the_clearly_worse_and_widens_its_intervals():
    study = simulated({"a": 0.2, "b": 0.2, "c": -0.1})
    search = replace(study, stopped={})
    assert clearly_behind(search) == ["c"]
    assert np.ptp(gains(search)["a"]["ci"]) > 1.2 * np.ptp(gains(study)["a"]["ci"])
    assert rank(search)["between"][0]["p"] > rank(study)["between"][0]["p"]


def test_a_search_rarely_drops_one_of_equal_systems():
    layout = random_layout(np.random.default_rng(0), 100, dict.fromkeys("abc", 0))
    assert search_rates(layout, Crowd(40), studies=120)["dropped"] <= 0.06


def test_a_searchs_findings_and_counts_agree_with_its_drops():
    true_gains = {"a": 0.25, "b": 0.05, "c": 0, "d": -0.05, "e": -0.1}
    found = search_rates(random_layout(np.random.default_rng(0), 100, true_gains, shared=0.3), Crowd(8), studies=40)
    assert found["contradicted"] == 0
    assert found["left"] < 4


def test_a_search_claims_its_drops_and_nothing_else():
    study = simulated({"a": 0.3, "b": 0.25, "c": -0.2})
    undecided, ended = (headline(replace(study, stopped=stopped)) for stopped in ({}, {"b": 7, "c": 1}))
    assert undecided["ranking"]["tiers"] == [["a", "b", "c"]]
    assert undecided["findings"][0].startswith("a, b and c are still tied for the best.")
    assert ended["ranking"]["tiers"] == [["a"], ["b"], ["c"]]
    assert ended["findings"][:3] == [
        "a is the best: every other system is established to be behind.",
        "b is behind a, and was dropped after 7 rounds of 7.",
        "c is behind a and b, and was dropped after 1 round of 7.",
    ]


@given(st.lists(st.none() | st.text("SFEN", max_size=7), min_size=1))
def test_a_searchs_counts_give_its_gain_however_unevenly_it_is_judged(sentences):
    gain = gains(replace(evaluation_of(a=sentences), stopped={}))["a"]
    assert sum(gain[verdict] for verdict in "SFEN") == pytest.approx(sum(len(each or "") for each in sentences))
    assert gain["sg"] is None or gain_from_counts(gain)["sg"] == pytest.approx(gain["sg"])


def test_a_search_of_the_published_systems_keeps_the_best_for_half_the_judgements(shared_data):
    found = search_rates(published_layout(shared_data / "laymaker" / "test-odd.csv"), Crowd(200), studies=40)
    assert (found["used"] <= 0.55, found["left"] <= 2.5, found["kept"] >= 0.97) == (True, True, True)


def test_the_planners_power_from_a_pilot_is_the_simulated_power():
    stated, found = pilot_power(goal_of(difference=0.1, workers=30), Crowd(30), shared=0.2, studies=400)
    assert found == pytest.approx(stated, abs=0.06)


def test_the_planners_power_holds_for_sentences_in_documents():
    stated, found = document_power(studies=150)
    assert found == pytest.approx(stated, abs=0.1)


def test_an_unfinished_pilot_gives_the_rates_of_a_finished_one_or_is_refused():
    chance, crowd = np.random.default_rng(1), Crowd(200, differing=False, pair_spread=2)
    layout = random_layout(chance, 20_000, {"a": 0.1, "b": 0}, shared=0.2)
    whole = judge(chance, layout, crowd)
    is_judged = chance.random(whole.pair_count)[whole.votes.pair]
    rates = pilot_rates(whole.with_votes(whole.votes[is_judged < 0.55]))
    assert (rates["sentence"], rates["noise"]) == pytest.approx(tuple(pilot_rates(whole).values())[:2], rel=0.1)
    with pytest.raises(InputError, match="needs half of them"):
        pilot_rates(whole.with_votes(whole.votes[is_judged < 0.45]))


def test_a_plan_is_the_least_that_has_the_power_and_adds_up():
    planned = plan(paper_rates(changed=0.5), goal_of(seconds=18, hourly_pay=10, fee_percent=50))
    needed, powers = planned["needed"], [point["power"] for point in planned["curve"]]
    assert needed["power"] == pytest.approx(0.8, abs=0.005)
    assert needed["detectable"] == pytest.approx(0.05, rel=0.01)
    assert needed["judgements"] == 7 * needed["sentences"]
    assert needed["cost"] == pytest.approx(needed["judgements"] * 0.075)
    assert powers == sorted(powers)
    assert plan(paper_rates(systems=6, changed=0.5), goal_of())["needed"]["sentences"] > 1.5 * needed["sentences"]


def test_a_plan_says_when_too_few_workers_can_never_find_the_difference():
    assert plan(paper_rates(), goal_of(difference=0.01, workers=7))["needed"] is None


def test_the_planner_refuses_what_it_cannot_use():
    with pytest.raises(InputError, match="pilot is too small"):
        pilot_rates(evaluation_of(a=["SF", "SS"], b=["EE", None]))
    with pytest.raises(InputError, match="detect must be from"):
        goal_of(difference=float("nan"))


def test_reliability_is_high_where_pairs_differ_and_nil_where_votes_are_noise():
    clear, noise = (reliability(simulated({"a": 0}, 600, Crowd(50, False, pair_spread=s), decisive=1)) for s in (2, 0))
    # With so many votes alike, Spearman-Brown gives the reliability of seven from the agreement of two.
    expected = 7 * clear["fleiss_kappa"] / (1 + 6 * clear["fleiss_kappa"])
    assert clear["split_half"] == pytest.approx(expected, abs=0.02)
    assert clear["krippendorff_alpha"] > 0.5
    assert abs(noise["krippendorff_alpha"]) < 0.03
    assert noise["split_half"] < 0.15


def test_split_half_reliability_is_the_mean_over_halvings_whatever_the_numbering():
    study, chance = simulated({"a": 0.1}, 200), np.random.default_rng(0)
    points = study.votes.points[np.argsort(study.votes.pair)].reshape(-1, 7)
    halvings = (chance.permuted(points, axis=1) for _ in range(300))
    r = np.mean([stats.pearsonr(each[:, :3].mean(1), each[:, 3:].mean(1)).statistic for each in halvings])
    renumbered = study.with_votes(replace(study.votes, worker=chance.permutation(60)[study.votes.worker]))
    assert reliability(study)["split_half"] == reliability(renumbered)["split_half"]
    assert reliability(study)["split_half"] == pytest.approx(2 * r / (1 + r), abs=0.01)


def test_side_bias_is_found_and_is_unknown_where_the_original_never_moves():
    study = simulated({"a": 0.2})
    votes = study.votes
    low, high = reliability(study)["side_bias_ci"]
    assert low < 0 < high
    # A tenth of the votes go to A whatever it says, which is F where the original is there.
    is_lazy = np.arange(len(votes)) % 10 == 0
    biased = reliability(study.with_votes(replace(votes, verdict=np.where(is_lazy, 1 - votes.side, votes.verdict))))
    assert 0 < biased["side_bias_ci"][0] < 0.2 < biased["side_bias_ci"][1]
    assert reliability(study.with_votes(replace(votes, side=0 * votes.side)))["side_bias"] is None


def test_results_are_given_with_and_without_excluded_workers():
    results = analyse(Evidence(evaluation_of(a=["SS", "SS"]), excluded=Votes.of([(0, 9, 1, 0), (1, 9, 1, 0)])))
    assert results["systems"]["a"]["sg"] == 1
    assert results["with_excluded"]["systems"]["a"]["sg"] == pytest.approx(1 / 3)
    assert (results["with_excluded"]["workers"], results["with_excluded"]["judgements"]) == (1, 2)


def test_gain_within_groups_of_sentences_and_of_workers():
    study = evaluation_of(a=["SF", "SS", None, "FF"])
    groups = [*by_sentences(study, "x", ["10", "9", "9", "10"]), *by_workers(study, "y", ["lay", "nurse"])]
    assert [(each["group"], each["size"], each["systems"][0]["sg"]) for each in groups] == [
        ("9", 2, 0.5),
        ("10", 2, -0.5),
        ("lay", 1, 0.25),
        ("nurse", 1, -0.25),
    ]


def test_how_columns_and_lengths_are_grouped():
    assert column_groups(["eye", " eye", None, "MRN 4711"]) == ["eye", "eye", "(blank)", "(other)"]
    assert set(column_groups([*map(str, range(1, 41))])) == {"1 to 10", "11 to 20", "21 to 30", "31 to 40"}
    assert length_groups(["No edema .", "No edema.", "No edema seen today"]) == ["2 words", "2 words", "4 words"]


def test_replacements_are_found_and_ordered_from_help_to_harm():
    texts = [
        ("Has edema .", "has swelling."),
        ("No edema, no myocardial infarction", "No swelling, no heart attack"),
        ("Pain is normal", "Pain is unremarkable"),
        ("Fever", "Heat"),
    ]
    effects = replacement_effects(evaluation_of(a=["SS", "SE", "FF", ""]), [replacements_between(*t) for t in texts])
    assert [tuple(each[key] for key in ("term", "replacement", "pairs", "alone", "sg")) for each in effects] == [
        ("edema", "swelling", 2, 1, 0.75),
        ("myocardial infarction", "heart attack", 1, 0, 0.5),
        ("normal", "unremarkable", 1, 1, -1),
    ]


def test_correlations_agree_with_scipy():
    study, chance = simulated({"a": 0.2, "b": 0, "c": -0.1, "d": 0.1, "e": -0.2}), np.random.default_rng(1)
    by_pair = (study.pair_gains + chance.normal(size=study.pair_count)).round(1)
    by_system = {"a": 3.0, "b": 1.0, "c": 2.0, "d": 2.5, "e": 0.0}
    score = Score({name: by_pair[pairs] for name, pairs in study.systems.items()}, by_system)
    (found,) = correlations(study, {"x": score})
    assert found["spearman"] == pytest.approx(stats.spearmanr(by_pair, study.pair_gains).statistic)
    assert found["ci"] == pytest.approx(stats.pearsonr(by_pair, study.pair_gains).confidence_interval(), abs=0.04)
    human = [each["sg"] for each in gains(study).values()]
    over_systems = stats.pearsonr(human, list(by_system.values()))
    assert found["pearson"] == pytest.approx(over_systems.statistic)
    assert found["pearson_ci"] == pytest.approx(over_systems.confidence_interval())


def test_a_correlation_of_too_few_different_points_is_withheld():
    study = simulated(dict.fromkeys("abcd", 0))
    twins = replace(study, systems={**study.systems, "twin": study.systems["a"]})
    score = averaged_score({name: np.random.default_rng(0).normal(size=300) + len(name) for name in twins.systems})
    (found,) = correlations(twins, {"x": score})
    assert (found["systems"], found["pearson"], found["spearman"] is None) == (4, None, False)
    (found,) = correlations(evaluation_of(a=["SS", "SE", "FF"]), {"x": averaged_score({"a": [3, 2, 1]})})
    assert found["spearman"] is None
