import pytest
from hypothesis import given
from hypothesis import strategies as st

from simplifier.metrics.automatic import score_system
from simplifier.metrics.gain import gain_from_counts, gains
from simplifier.metrics.sari import corpus_sari
from simplifier.text import canonical
from tests.support.simulated_studies import evaluation_of


def gain_of(*sentences):
    return gains(evaluation_of(system=sentences))["system"]


@given(st.lists(st.none() | st.text("SFEN", min_size=7, max_size=7), min_size=1))
def test_a_finished_study_gives_the_papers_formula(sentences):
    gain = gain_of(*sentences)

    assert sum(gain[key] for key in "SFENU") == 7 * len(sentences)
    assert gain["sg"] == pytest.approx(gain_from_counts(gain)["sg"])
    assert gain["ci"] is None or -1 <= gain["ci"][0] <= gain["sg"] <= gain["ci"][1] <= 1


def test_unjudged_pairs_do_not_drag_the_gain_towards_zero():
    assert gain_of("SS", "", "", None)["sg"] == 0.75


def test_gain_is_unknown_until_something_is_judged_but_zero_if_nothing_changed():
    assert gain_of("", None)["sg"] is None
    assert gain_of(None)["sg"] == 0


def test_unanimous_votes_on_few_sentences_do_not_claim_certainty():
    low, high = gain_of(*["S" * 7] * 5)["ci"]
    assert low < 0.5
    assert high == 1


def test_sari_of_a_worked_example():
    # F1 for add, keep and delete: unigrams 0, 1, 1; bigrams 0, 1, 1; trigrams 0, 0, 1; no 4-grams.
    assert corpus_sari(["a b c"], ["a b x"], [["a b y"]]) == pytest.approx(100 * 5 / 12)


def test_a_repeated_reference_changes_no_score():
    originals, outputs = ["He has edema of the legs today."], ["He has swelling of the legs today."]
    once = score_system(originals, outputs, [["He has swelling in the legs today."]])
    twice = score_system(originals, outputs, [["He has swelling in the legs today."] * 2])
    assert (twice["sari"], twice["bleu"]) == pytest.approx((once["sari"], once["bleu"]))


def test_a_missing_output_scores_as_the_original_and_a_sentence_without_reference_is_left_out():
    originals, references = ["One two three four five.", "Six."], [["One two three four."], []]
    scores = score_system(originals, [None, "Seven."], references)
    assert scores["sari"] == score_system(originals[:1], originals[:1], references[:1])["sari"]
    assert (scores["missing"], scores["unchanged"], scores["scored_sentences"]) == (1, 1, 1)


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("normal .", "normal.", True),
        ("caf\u00e9  (\nleft )", "cafe\u0301(left)", True),
        ("< 5 mg", "<5 mg", True),
        ("Normal.", "normal.", False),
        ("no table", "notable", False),
        ("normal.", "normal", False),
    ],
)
def test_which_texts_are_the_same(a, b, same):
    assert (canonical(a) == canonical(b)) is same
