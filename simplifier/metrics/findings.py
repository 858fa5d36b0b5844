"""What a study has and hasn't established, in plain words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from simplifier.metrics.comparisons import Ranking
from simplifier.metrics.display import counted, listed
from simplifier.metrics.evaluation import EASIER, PREFERRED, Evaluation
from simplifier.metrics.gain import Gain
from simplifier.metrics.search import remaining

NEAR_CEILING = 0.6
"""The gain on changed sentences at which about four in five decisive votes are for the rewrite."""
_UNDECIDED = "That doesn’t show that they are equal: more sentences could separate them."


def findings(evaluation: Evaluation, gains: Mapping[str, Gain], ranking: Ranking) -> list[str]:
    """Return the sentences that say what the ranking does and doesn't establish."""
    if not evaluation.pair_count:
        return ["No output differs from the text that it would be compared with, so there is nothing to judge."]
    if not len(evaluation.votes):
        return ["Nothing is judged yet, so nothing is established."]
    if evaluation.baseline is not None:
        return [*_head_to_head(evaluation.baseline, ranking, evaluation.word), *_without_interval(evaluation, gains)]
    ahead = "better than" if evaluation.word == EASIER else "ahead of"
    between = _between(ranking, ahead) if evaluation.stopped is None else _search(evaluation, ranking)
    return [
        *_unranked(ranking),
        *between,
        *_against_zero(ranking, gains, evaluation.word),
        *_without_interval(evaluation, gains),
        *_ceiling(evaluation, ranking),
    ]


def _is(names: Sequence[str]) -> str:
    return f"{listed(names)} {'is' if len(names) == 1 else 'are'}"


def _unranked(ranking: Ranking) -> Iterator[str]:
    if ranking["unjudged"]:
        yield f"{_is(ranking['unjudged'])} not judged yet, and not ranked."


def _between(ranking: Ranking, ahead: str) -> Iterator[str]:
    tiers = ranking["tiers"]
    for number, tier in enumerate(tiers):
        below = [name for later in tiers[number + 1 :] for name in later]
        if below:
            yield f"{_is(tier)} {'each ' if len(tier) > 1 else ''}{ahead} {listed(below)}."
        if len(tier) > 1:
            yield from _within(tier, ranking, ahead)


def _within(tier: Sequence[str], ranking: Ranking, ahead: str) -> Iterator[str]:
    beaten = defaultdict(list)
    for each in ranking["between"]:
        if each["established"] and each["system"] in tier and each["against"] in tier:
            beaten[each["system"]].append(str(each["against"]))
    for name, others in beaten.items():
        yield f"{name} is {ahead} {listed(others)}."
    difference = "other difference" if beaten else "difference"
    yield f"No {difference} is established between {listed(tier)}. {_UNDECIDED}"


def _chose(winner: str, loser: str, word: str) -> str:
    if word == PREFERRED:
        return f"Workers chose {winner} over {loser}."
    return f"Workers found {winner} {word} than {loser}."


def _against_zero(ranking: Ranking, gains: Mapping[str, Gain], word: str) -> Iterator[str]:
    groups = defaultdict(list)
    for each in ranking["against_zero"]:
        if each["established"]:
            outcome = "won" if each["difference"] > 0 else "lost"
        else:
            outcome = "unchanged" if gains[each["system"]]["ci"] == [0, 0] else "unsettled"
        groups[outcome].append(each["system"])
    unsettled = groups.pop("unsettled", [])
    for outcome, names in groups.items():
        if outcome == "unchanged":
            yield f"{listed(names)} changed nothing."
        elif word == EASIER:
            yield f"{listed(names)} made the text {'easier' if outcome == 'won' else 'harder'} than the original."
        elif outcome == "won":
            yield _chose(listed(names), "the original", word)
        else:
            yield _chose("the original", listed(names), word)
    if unsettled and word == EASIER:
        yield f"{_is(unsettled)} not established to be easier or harder than the original."
    elif unsettled:
        yield f"No difference from the original is established for {listed(unsettled)}."


def _without_interval(evaluation: Evaluation, gains: Mapping[str, Gain]) -> Iterator[str]:
    if names := [name for name, gain in gains.items() if gain["sg"] is not None and gain["ci"] is None]:
        unit = "originals" if evaluation.documents is None else "documents"
        yield f"There is no interval for {listed(names)}: that takes votes from two workers, on two {unit} or more."


def _search(evaluation: Evaluation, ranking: Ranking) -> Iterator[str]:
    stopped, left = evaluation.stopped or {}, remaining(evaluation)
    if len(left) == 1:
        yield f"{left[0]} is the best: every other system is established to be behind."
    elif left:
        yield f"{listed(left)} are still tied for the best. {_UNDECIDED}"
    for name in sorted((name for name in evaluation.systems if name in stopped), key=lambda name: -stopped[name]):
        ahead = [each["system"] for each in ranking["between"] if each["established"] and each["against"] == name]
        when = f"dropped after {counted(stopped[name], 'round')} of {evaluation.judges}"
        yield f"{name} is behind {listed(ahead)}, and was {when}." if ahead else f"{name} was {when}."


def _ceiling(evaluation: Evaluation, ranking: Ranking) -> Iterator[str]:
    """Yield a warning if several systems nearly always beat the original, since gain can hardly tell those apart."""
    strong = []
    for each in ranking["against_zero"]:
        changed = evaluation.changed_share(each["system"])
        if (
            each["established"]
            and each["system"] in ranking["tiers"][0]
            and each["difference"] >= NEAR_CEILING * changed
        ):
            strong.append(each["system"])
    if len(strong) > 1:
        yield (
            f"{listed(strong)} are near the ceiling: nearly every rewrite of theirs beats the original. "
            "A head-to-head study of two of them can tell them apart with fewer judgements."
        )


def _head_to_head(baseline: str, ranking: Ranking, word: str) -> Iterator[str]:
    for each in ranking["against_zero"]:
        names = [each["system"], baseline]
        winner, loser = names if each["difference"] > 0 else reversed(names)
        if each["established"]:
            yield _chose(winner, loser, word)
        else:
            yield f"No difference is established between {listed(names)}. {_UNDECIDED}"
