"""A scorecard says in words only what its intervals support."""

from collections import defaultdict

import pytest

from annotations.reports.scorecard.findings import findings
from annotations.reports.scorecard.records import COLUMNS


def cell(measure, value, ci, difference=None, established=False, cautions=()):
    against = difference and {
        "value": difference,
        "ci": [difference - 0.1, difference + 0.1],
        "established": established,
    }
    return {"measure": measure, "value": value, "ci": ci, "n": 9, "against_original": against, "cautions": cautions}


def row(**cells):
    return dict.fromkeys(COLUMNS) | cells


EASIER, PERHAPS_EASIER = (cell("gain", 0.3, [0.2, 0.4], 0.3, established) for established in (True, False))
LOSSY = cell("meaning", 0.5, [0.3, 0.7])


@pytest.mark.parametrize(
    ("cells", "trade_off", "said", "unknown"),
    [
        ({"easier": EASIER, "meaning": LOSSY}, True, "x is easier than the original, but less faithful.", "understood"),
        (
            {"easier": EASIER, "understood": cell("accuracy", 0.4, [0.3, 0.5], -0.2, True)},
            True,
            "but less understood. Its readers’ share of right answers differs by −20.0 points (−30.0 to −10.0).",
            "Nothing here measures whether it is faithful.",
        ),
        ({"easier": EASIER, "harmful_errors": cell("harmful_errors", 0.5, [0.1, 0.9])}, True, "could harm", ""),
        (
            {"easier": PERHAPS_EASIER, "meaning": LOSSY},
            False,
            "x is less faithful",
            "don’t settle whether it is easier",
        ),
        (
            {
                "easier": EASIER,
                "meaning": cell("meaning", 0.6, [0.3, 0.96]),
                "understood": cell("accuracy", 0, None, -0.5),
            },
            False,
            "x is easier than the original.",
            "don’t settle whether it is better or less understood than the original, or whether it is faithful.",
        ),
        (
            {"meaning": cell("meaning", 1, [0.96, 1], cautions=["unfinished"])},
            False,
            "95% kept. Not all of its",
            "easier",
        ),
        (
            {"meaning": cell("meaning", 1, [0.96, 1]), "harmful_errors": cell("harmful_errors", 0.01, [0, 0.1])},
            False,
            "",
            "don’t settle whether it is faithful",
        ),
    ],
)
def test_a_system_against_the_original(cells, trade_off, said, unknown):
    [found] = findings({"x": row(**cells)}, defaultdict(set))
    assert (found["trade_off"], said in found["text"], unknown in found["unknown"]) == (trade_off, True, True)
    assert (" but " in found["text"]) == trade_off


def test_a_system_against_the_others():
    ahead = defaultdict(set, easier={("x", "y"), ("x", "z")}, facts_kept={("y", "x")}, grammar={("z", "x")})
    first, *others = findings({name: row() for name in "yzx"}, ahead)
    assert (first["trade_off"], first["text"]) == (True, "x is easier than y, but less faithful.")
    assert [each["text"] for each in others] == ["", ""]
