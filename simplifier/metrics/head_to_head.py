"""Two systems' outputs side by side. The baseline's stands in the original's place, so S is a win for the other."""

from typing import TypedDict

from simplifier.metrics.evaluation import Evaluation
from simplifier.metrics.gain import Gain, influence, interval


class Share(TypedDict):
    system: str | None
    """The system that the share is of, or None for the share of ties."""
    share: float | None
    ci: list[float] | None


class HeadToHead(TypedDict):
    outcomes: list[Share]
    """Each system's wins, and the ties: equal, neither understood, or the same text."""
    win_rates: list[Share]
    """Each system's wins with a tie as half a win, so that equal systems get one half."""


def head_to_head(evaluation: Evaluation) -> HeadToHead | None:
    """Return the wins, the ties and the win rates, or None if the evaluation is not head to head."""
    if evaluation.baseline is None:
        return None
    (system,), baseline = evaluation.systems, evaluation.baseline

    def share(name: str | None, points: tuple[int, ...], scale: float = 1, offset: float = 0) -> Share:
        found = influence(evaluation, system, points)
        ends = interval(found)
        ci = ends and sorted(offset + scale * end for end in ends)
        return Share(system=name, share=offset + scale * found.value if found else None, ci=ci)

    return HeadToHead(
        outcomes=[share(baseline, (0, 1, 0, 0)), share(system, (1, 0, 0, 0)), share(None, (1, 1, 0, 0), -1, 1)],
        win_rates=[share(baseline, (-1, 1, 0, 0), 0.5, 0.5), share(system, (1, -1, 0, 0), 0.5, 0.5)],
    )


def mirrored(gain: Gain) -> Gain:
    """Return the gain that the same judgements give the baseline."""
    other = gain.copy()
    other["S"], other["F"] = gain["F"], gain["S"]
    other["sg"], other["ci"] = gain["sg"] and -gain["sg"], gain["ci"] and [0.0 - end for end in reversed(gain["ci"])]
    return other
