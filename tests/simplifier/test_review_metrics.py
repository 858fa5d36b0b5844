"""Agreement and intervals against independent libraries, and the draws' invariants."""

import random
from statistics import fmean

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import binomtest, ttest_1samp

from simplifier.differences import cut, differences
from simplifier.metrics.agreement import cohen_kappa, conger_kappa, fleiss_kappa, krippendorff_alpha, raw_agreement
from simplifier.metrics.proportion import weighted_mean, weighted_share
from simplifier.sampling import draw_stratified, split_groups
from simplifier.tokens import words
from tests.support.agreement import nltk_alpha, nltk_task

LABELS = st.integers(1, 5)


def varied(units):
    return len({label for unit in units if len(unit) > 1 for label in unit}) > 1


@given(st.lists(st.tuples(LABELS, LABELS), min_size=1, max_size=40))
def test_cohens_kappa_and_raw_agreement_are_nltks(pairs):
    assume(varied(pairs))
    assert cohen_kappa(pairs) == pytest.approx(nltk_task(pairs).kappa())
    assert raw_agreement(pairs) == pytest.approx(nltk_task(pairs).avg_Ao())


@given(st.integers(2, 7).flatmap(lambda n: st.lists(st.lists(LABELS, min_size=n, max_size=n), min_size=1)))
def test_fleiss_kappa_is_nltks_pi_for_many_raters(units):
    assume(varied(units))
    assert fleiss_kappa(units) == pytest.approx(nltk_task(units).pi())


@given(st.integers(2, 5).flatmap(lambda n: st.lists(st.lists(LABELS, min_size=n, max_size=n), min_size=1)))
def test_congers_kappa_is_nltks_kappa_for_many_raters(units):
    assume(varied(units))
    assert conger_kappa(dict(enumerate(unit)) for unit in units) == pytest.approx(nltk_task(units).multi_kappa())


def test_congers_kappa_passes_over_lone_labels_and_is_unknown_without_variation():
    pairs = [(1, 1), (1, 2), (2, 2), (2, 2)]
    units = [{"A": a, "B": b} for a, b in pairs] + [{"A": 1}, {"B": 1, "C": None}]
    assert conger_kappa(units) == pytest.approx(cohen_kappa(pairs))
    assert conger_kappa([]) is conger_kappa([{"A": 1, "B": 1}, {"A": 1, "B": 1, "C": 1}]) is None


@pytest.mark.parametrize("level", ["nominal", "ordinal"])
@given(units=st.lists(st.lists(LABELS, max_size=5), min_size=2, max_size=30))
def test_alpha_is_nltks_with_missing_labels(level, units):
    assume(varied(units))
    assert krippendorff_alpha(units, level) == pytest.approx(nltk_alpha(units, level))


@pytest.mark.parametrize("coefficient", [cohen_kappa, fleiss_kappa, krippendorff_alpha])
def test_agreement_without_variation_is_unknown(coefficient):
    assert coefficient([]) is None
    assert coefficient([("G1", "G1")] * 3) is None
    assert coefficient([("G1", "G1"), ("G2", "G2")]) == 1


@given(st.integers(1, 2000).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_a_shares_interval_is_scipys_wilson(counts):
    count, n = counts
    found = weighted_share([1] * count + [0] * (n - count), [2.5] * n)
    assert found["ci"] == pytest.approx(list(binomtest(count, n).proportion_ci(method="wilson")))
    assert found["ci"][0] <= found["value"] <= found["ci"][1]


def test_one_heavy_observation_does_not_pass_for_many():
    found = weighted_share([1, 0, 0], [98, 1, 1])
    assert found["value"] == 0.98
    assert found["ci"][0] < 0.25
    assert weighted_share([], []) == {"value": None, "ci": None}


@given(st.lists(LABELS, min_size=2, max_size=60))
def test_a_means_interval_is_scipys_t(ratings):
    assume(len(set(ratings)) > 1)
    low, high = ttest_1samp(ratings, 0).confidence_interval()
    assert weighted_mean(ratings, [3] * len(ratings), (1, 5))["ci"] == pytest.approx([max(low, 1), min(high, 5)])


STRATA = st.dictionaries(st.sampled_from("ABCD"), st.sets(st.integers(0, 60).map(str)), min_size=1)


@given(STRATA, st.integers(4, 70), st.integers(0, 99))
def test_a_draw_has_the_size_asked_for_and_leaves_out_no_stratum(strata, size, seed):
    drawn = draw_stratified(strata, size, seed)
    assert len(drawn) == min(size, len(set().union(*strata.values())))
    assert all(len(keys & drawn.keys()) >= min(len(keys), size // len(strata)) for keys in strata.values())
    assert all(0 < chance <= 1 for chance in drawn.values())
    assert drawn == draw_stratified({name: sorted(strata[name]) for name in reversed(strata)}, size, seed)


def test_weights_remove_the_bias_that_shared_outputs_would_give():
    # A tenth of the large system's outputs are faulty, and just those are shared with the small one.
    shared = {f"shared {n}" for n in range(60)}
    strata = {"small": shared, "large": shared | {f"own {n}" for n in range(540)}}
    plain, weighted, covered = [], [], []
    for seed in range(200):
        drawn = draw_stratified(strata, 80, seed)
        faults = [key in shared for key in drawn]
        found = weighted_share(faults, [1 / chance for chance in drawn.values()])
        plain.append(fmean(faults))
        weighted.append(found["value"])
        covered.append(found["ci"][0] <= 0.1 <= found["ci"][1])
    assert fmean(plain) > 0.4
    assert fmean(weighted) == pytest.approx(0.1, abs=0.005)
    assert fmean(covered) >= 0.95


@given(st.dictionaries(st.text(max_size=3), st.integers(1, 9), min_size=2), st.floats(0.01, 0.99), st.integers(0, 99))
def test_a_split_is_within_one_group_of_its_share_and_leaves_neither_side_empty(sizes, share, seed):
    chosen = split_groups(sizes, share, seed)
    assert set() < chosen < set(sizes)
    assert abs(sum(sizes[each] for each in chosen) - share * sum(sizes.values())) <= max(sizes.values())


@given(*[st.text("ab .<\n", max_size=30)] * 2)
def test_highlighting_keeps_both_texts_whole_and_leaves_only_shared_words_plain(original, rewrite):
    found = differences(original, rewrite)
    sides = cut(original, [each.before_span for each in found]), cut(rewrite, [each.after_span for each in found])
    assert ["".join(map("".join, side)) for side in sides] == [original, rewrite]
    assert words(" ".join(plain for plain, _ in sides[0])) == words(" ".join(plain for plain, _ in sides[1]))


def test_intervals_of_shares_and_means_hold_when_documents_differ():
    chance, held = random.Random(0), [0, 0]
    for _ in range(600):
        rates = [chance.betavariate(4, 1) for _ in range(20)]
        values, documents = zip(*((chance.random() < rates[n % 20], f"d{n % 20}") for n in range(300)), strict=True)
        found = weighted_share(values, [1] * 300, documents), weighted_mean(values, [1] * 300, (0, 1), documents)
        held = [count + (each["ci"][0] <= 0.8 <= each["ci"][1]) for count, each in zip(held, found, strict=True)]
    assert 0.92 * 600 < min(held) <= max(held) < 0.985 * 600
