"""The word diff does work in proportion to its texts, and agrees with difflib on ordinary ones."""

import random
import sys
from difflib import SequenceMatcher

import pytest

from simplifier.differences import cut, differences, moved
from simplifier.metrics.replacements import replacements_between


def looping(size, period):
    """Return a text that repeats `period` words, and a rewrite in which every other word has changed."""
    old = [f"w{n % period}" for n in range(size)]
    return " ".join(old), " ".join("new" if n % 2 else word for n, word in enumerate(old))


def calls_made(work):
    calls = 0

    def count(frame, event, argument):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        work()
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.parametrize("compare", [differences, lambda original, rewrite: moved([(0, 2)], original, rewrite)])
def test_three_times_the_text_takes_about_three_times_the_work(compare):
    short, long = (calls_made(lambda size=size: compare(*looping(size, 100))) for size in (500, 1500))
    assert long < 4 * short


def test_the_edits_of_a_looping_text_take_work_in_proportion_too():
    short, long = (calls_made(lambda size=size: replacements_between(*looping(size, 10))) for size in (300, 900))
    assert long < 4 * short
    assert [after for _, after in replacements_between(*looping(900, 10))] == ["new"] * 450


def test_a_looping_text_still_has_just_its_changed_words_marked():
    original, rewrite = looping(1000, 100)
    found = differences(original, rewrite)
    assert [each.after for each in found] == ["new"] * 500
    assert "".join(map("".join, cut(original, [each.before_span for each in found]))) == original


def test_an_ordinary_note_gets_the_differences_that_difflib_finds():
    chance = random.Random(0)
    old = chance.choices([f"w{n}" for n in range(2000)], [1 / (n + 1) for n in range(2000)], k=1000)
    new = ["lay" if chance.random() < 0.2 else word for word in old[:400] + old[500:]]
    expected = [
        " ".join(old[i:j]) for tag, i, j, _, _ in SequenceMatcher(None, old, new).get_opcodes() if tag != "equal"
    ]
    assert [each.before for each in differences(" ".join(old), " ".join(new))] == expected
