"""The quick pairing of two texts, and the intervals of a review of documents."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simplifier.metrics.reviewed import ExpertAnswer, reviewed_mean
from simplifier.passages import quick_passages
from simplifier.sentences import sentence_spans

TEXTS = st.lists(st.sampled_from(["No edema. ", "Take 5 mg. ", "Rest\n\n", "… ", "腿肿。", "?! "]), max_size=45).map(
    "".join
)


@given(TEXTS, TEXTS)
def test_quick_passages_hold_every_sentence_once_and_in_order(original, rewrite):
    passages = quick_passages(original, rewrite, "en")
    for side, text in (("original", original), ("rewrite", rewrite)):
        assert [tuple(span) for each in passages for span in each[side]] == sentence_spans(text, "en")


def test_quick_passages_follow_a_split_and_an_omission():
    original = "Warfarin was held, and aspirin was commenced. Renal function is stable. Review in clinic in June."
    rewrite = "We paused your warfarin. You now take aspirin. Come to the clinic in June."
    shapes = [(len(each["original"]), len(each["rewrite"])) for each in quick_passages(original, rewrite, "en")]
    assert shapes == [(1, 2), (1, 0), (1, 1)]


def width(answers):
    low, high = reviewed_mean(answers)["ci"]
    return high - low


def test_a_second_equal_review_leaves_as_much_room_for_unseen_errors():
    once = [ExpertAnswer(0, 1, n, "A") for n in range(30)]
    twice = once + [each._replace(reviewer="B") for each in once]
    assert reviewed_mean(once)["ci"] == pytest.approx([0, 1 - 0.025 ** (1 / 30)])
    assert reviewed_mean(twice)["ci"] == pytest.approx(reviewed_mean(once)["ci"])


def test_an_interval_widens_where_documents_or_enough_reviewers_differ():
    apart = [ExpertAnswer(2 * (n % 6 < 3), 1, n, "A") for n in range(60)]
    by_document = [each._replace(document=f"note {each.original % 6}") for each in apart]
    by_reviewer = [each._replace(reviewer=each.original % 6) for each in apart]
    assert min(width(by_document), width(by_reviewer)) > 3 * width(apart)
    assert width([each._replace(document="the only note") for each in apart]) == width(apart)
    assert [reviewed_mean(each)["allows_for_reviewers"] for each in (apart, by_reviewer)] == [False, True]
