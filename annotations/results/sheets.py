"""The tables of an analysis. Pages, the report, the commands and the downloads all show these."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypedDict

from annotations.files.sheets import Column, Sheet
from annotations.results.sections import Section
from simplifier.metrics.analysis import Conclusions, Details
from simplifier.metrics.breakdowns import BY_LENGTH, Group
from simplifier.metrics.correlation import LEAST_SYSTEMS
from simplifier.metrics.display import counted, format_count, format_gain, format_p, format_score, format_share
from simplifier.metrics.evaluation import EASIER
from simplifier.metrics.gain import Gain, gain_from_counts, verdict_counts
from simplifier.metrics.head_to_head import HeadToHead
from simplifier.metrics.measurements import METRICS, ComparedScores

SEARCH_COUNTS = (
    "In a search, each sentence counts for the system’s mean number of judgements a pair, so a count need not be whole."
)
_SYSTEM, _AGAINST = Column("System"), Column("Against")
_GAIN, _INTERVAL = Column("Gain", format_gain), Column("95% interval", format_gain, is_interval=True)
_SECOND_INTERVAL = _INTERVAL._replace(name="Its 95% interval")
_AUTOMATIC = ("metrics", "metric-intervals", "metric-differences", "signatures")
_TEST = (Column("p", format_p), Column("p (Holm)", format_p), Column("Established"))


class Words(TypedDict):
    """What a study calls the answers to its choice between two texts."""

    chosen: str
    """What the text that a worker chose is, such as "more faithful"."""
    same: str
    neither: str


def words_for(chosen: str = EASIER, same: str = "", neither: str = "") -> Words:
    """Return a study's Words, with ours for any that it doesn't give."""
    usual = "neither understood" if chosen == EASIER else "can’t tell"
    return Words(chosen=chosen, same=same or "equal", neither=neither or usual)


@dataclass(frozen=True)
class ResultParts:
    """What tables and charts are made from. Each source gives the parts that it has: a file of counts has few."""

    simulated: bool
    systems: Mapping[str, Gain] = field(default_factory=dict)
    missing: Mapping[str, int] = field(default_factory=dict)
    conclusions: Conclusions | None = None
    details: Details | None = None
    automatic: ComparedScores | None = None
    sections: Sequence[Section] = ()
    """The results that are no gains: a ranking, ratings, comprehension, or the answers to a study's own questions."""
    words: Words = field(default_factory=words_for)
    replacement_count: int = 0
    """How many replacements there are, if `details` may have only those at the ends of their list."""

    @property
    def measure(self) -> str:
        """The name of the gain. It is one of simplification only if workers chose the easier text."""
        if self.head_to_head:
            return "Net preference"
        return "Simplification Gain" if self.words["chosen"] == EASIER else "Gain"

    @property
    def verdicts_key(self) -> str:
        """The sentences that say what S, F, E and N stand for."""
        one, other = ("this system’s output", "the other’s") if self.head_to_head else ("the rewrite", "the original")
        words = self.words
        return f"S: {one} was {words['chosen']}. F: {other} was. E: {words['same']}. N: {words['neither']}."

    @property
    def ranked(self) -> list[str]:
        """The systems from the highest gain to the lowest, and then those that are not judged yet."""
        return sorted(
            self.systems, key=lambda name: (self.systems[name]["sg"] is None, -(self.systems[name]["sg"] or 0))
        )

    @property
    def head_to_head(self) -> HeadToHead | None:
        return self.conclusions["head_to_head"] if self.conclusions else None

    @property
    def stopped(self) -> Mapping[str, int | None] | None:
        """The round after which a search dropped each system, or None if these are not a search's results."""
        return self.conclusions["stopped"] if self.conclusions else None

    @property
    def tiers(self) -> dict[str, int]:
        """The number of each ranked system's tier, from 1. Head to head there are no tiers."""
        if not self.conclusions or self.head_to_head:
            return {}
        return {name: number for number, tier in enumerate(self.conclusions["ranking"]["tiers"], 1) for name in tier}

    @property
    def has_several_tiers(self) -> bool:
        return len(set(self.tiers.values())) > 1

    @property
    def sentence_groups(self) -> list[Group]:
        return self.details["by_sentences"] if self.details else []

    @property
    def length_groups(self) -> list[Group]:
        return [group for group in self.sentence_groups if group["by"] == BY_LENGTH]


def result_sheets(results: ResultParts) -> dict[str, Sheet]:
    """Return the tables that these results have rows for, by key."""
    sheets = {sheet.key: sheet for make in _SHEETS if (sheet := make(results)) and sheet.rows}
    # Automatic metrics come from the texts alone, so simulated judgements don't make them simulated.
    marked = {key: replace(each, simulated=results.simulated and key not in _AUTOMATIC) for key, each in sheets.items()}
    return marked | {sheet.key: sheet for section in results.sections for sheet in section.sheets}


def count_column(name: str) -> Column:
    return Column(name, format_count)


def _score(value: float) -> str:
    """Format an automatic score with the same minus sign as a gain."""
    return format_score(value).replace("-", "−")


def _gain(results: ResultParts) -> Sheet:
    optional = {"Tier": results.tiers, "Stopped after round": results.stopped, "Missing": results.missing}
    extras = {name: values for name, values in optional.items() if values}
    order = results.ranked if results.conclusions else list(results.systems)
    gains = {name: results.systems[name] for name in order}
    return Sheet(
        "gain",
        results.measure,
        [
            _SYSTEM,
            Column("Net preference", format_gain) if results.head_to_head else _GAIN,
            _INTERVAL,
            *map(count_column, [*"SFENU", *extras]),
        ],
        [
            [
                name,
                gain["sg"],
                gain["ci"],
                *verdict_counts(gain).values(),
                *(each.get(name) for each in extras.values()),
            ]
            for name, gain in gains.items()
        ],
        _verdicts_note(results),
    )


def _verdicts_note(results: ResultParts) -> str:
    note = f"{results.verdicts_key} U: {'the same text' if results.head_to_head else 'unchanged'}."
    gains = [(each["sg"] or 0, gain_from_counts(verdict_counts(each))["sg"] or 0) for each in results.systems.values()]
    if any(abs(estimated - from_counts) > 1e-9 for estimated, from_counts in gains):
        note += (
            " Not every pair has all its judgements, so a gain is estimated from those it has, and not from the counts."
        )
    if results.stopped is not None:
        note += f" {SEARCH_COUNTS}"
    return note


def _win_rates(results: ResultParts) -> Sheet | None:
    if not (duel := results.head_to_head):
        return None
    return Sheet(
        "win-rates",
        "Head to head",
        [_SYSTEM, Column("Measure"), Column("Share", format_share), _INTERVAL._replace(show=format_share)],
        [
            [each["system"], measure if each["system"] else "Ties", each["share"], each["ci"]]
            for measure, shares in (("Win rate", duel["win_rates"]), ("Wins", duel["outcomes"]))
            for each in shares
        ],
        "A win rate counts a tie as half a win. Ties are votes for both or neither, and identical outputs.",
    )


def _comparisons(results: ResultParts) -> Sheet | None:
    if not results.conclusions:
        return None
    ranking, duel = results.conclusions["ranking"], results.head_to_head
    zero = duel["win_rates"][0]["system"] if duel else "(the original)"
    correction = "Holm’s correction is over the tests against the original, and separately over those between systems."
    if results.stopped is not None:
        correction = (
            "Holm’s correction is over the tests against the original. Between systems, a difference is established "
            "only by the search, when it drops the one that is behind. All figures allow for the look after each round."
        )
    return Sheet(
        "comparisons",
        "Paired tests",
        [_SYSTEM, _AGAINST, Column("Difference", format_gain), _INTERVAL, *_TEST],
        [
            [
                *(each["system"], each["against"] or zero, each["difference"], each["ci"]),
                *(each["p"], each["adjusted_p"], "yes" if each["established"] else "no"),
            ]
            for each in (*ranking["against_zero"], *ranking["between"])
        ],
        f"{correction} The tests are stricter than the intervals, which can leave out zero without establishing a "
        "difference.",
    )


def _reliability(results: ResultParts) -> Sheet | None:
    if not results.details:
        return None
    figures = results.details["reliability"]
    rows = [
        ("Agreement of two workers", figures["raw_agreement"], None),
        ("Fleiss’ κ", figures["fleiss_kappa"], None),
        ("Krippendorff’s α, nominal", figures["krippendorff_alpha"], None),
        ("Krippendorff’s α, ordinal", figures["ordinal_alpha"], None),
        ("Split-half reliability", figures["split_half"], None),
        ("Side bias, A over B", figures["side_bias"], figures["side_bias_ci"]),
    ]
    return Sheet(
        "reliability",
        "Agreement and bias",
        [Column("Measure"), Column("Value", format_gain), _INTERVAL],
        [[label, value, ci] for label, value, ci in rows if value is not None],
        "Readers really differ, so agreement is often low while the mean of several is reliable. Split-half "
        "reliability is that of one pair’s gain. Side bias is how much more a text gains when it is shown at A.",
    )


def _exclusions(results: ResultParts) -> Sheet | None:
    if not results.details or not (kept := results.details["with_excluded"]):
        return None
    return Sheet(
        "exclusions",
        "With and without excluded workers",
        [_SYSTEM, _GAIN, _INTERVAL, _GAIN._replace(name="With the excluded"), _SECOND_INTERVAL],
        [
            [name, results.systems[name]["sg"], results.systems[name]["ci"], gain["sg"], gain["ci"]]
            for name, gain in kept["systems"].items()
        ],
        f"Excluded: {counted(kept['judgements'], 'judgement')} from {counted(kept['workers'], 'worker')}.",
    )


def _by_sentences(results: ResultParts) -> Sheet:
    return _groups("sentences", results.sentence_groups)


def _by_workers(results: ResultParts) -> Sheet | None:
    return _groups("workers", results.details["by_workers"]) if results.details else None


def _groups(unit: str, groups: Sequence[Group]) -> Sheet:
    return Sheet(
        f"by-{unit}",
        f"Gain by groups of {unit}",
        [Column("By"), Column("Group"), _SYSTEM, count_column(unit.capitalize()), _GAIN, _INTERVAL],
        [
            [group["by"], group["group"], each["system"], group["size"], each["sg"], each["ci"]]
            for group in groups
            for each in group["systems"]
        ],
        "These are for exploring: the intervals are not corrected for the number of groups.",
    )


def _replacements(results: ResultParts) -> Sheet | None:
    if not results.details:
        return None
    return Sheet(
        "replacements",
        "Gain by replacement",
        [Column("Term"), Column("Replacement"), *map(count_column, ("Pairs", "Alone", "S", "F")), _GAIN, _INTERVAL],
        [
            [
                each["term"] or "(added)",
                each["replacement"] or "(deleted)",
                *(each["pairs"], each["alone"], each["S"], each["F"], each["sg"], each["ci"]),
            ]
            for each in results.details["replacements"]
        ],
        "From the most net help to the most net harm. A pair’s gain is credited to every edit in it; Alone counts the "
        "pairs with no other edit. The intervals are not corrected for the number of replacements.",
    )


def _metrics(results: ResultParts) -> Sheet | None:
    if not results.automatic:
        return None
    automatic, by_system = results.automatic, defaultdict(list)
    for each in automatic["scores"]:
        by_system[each["system"]].append(each["value"])
    directions = [METRICS[key].reading for key in automatic["signatures"] if METRICS[key].reading]
    return Sheet(
        "metrics",
        "Automatic metrics",
        [_SYSTEM, *(Column(METRICS[key].label, _score) for key in automatic["signatures"])],
        [[name, *values] for name, values in by_system.items()],
        " ".join(["The copy changes nothing.", *directions, *automatic.get("language_limits", {}).values()]),
    )


def _metric_intervals(results: ResultParts) -> Sheet | None:
    if not results.automatic:
        return None
    return Sheet(
        "metric-intervals",
        "Intervals of the automatic metrics",
        [Column("Metric"), _SYSTEM, Column("Score", _score), _INTERVAL._replace(show=_score)],
        [
            [METRICS[each["metric"]].label, each["system"], each["value"], each["ci"]]
            for each in results.automatic["scores"]
        ],
        "Bootstrap intervals over documents or, without any, over originals.",
    )


def _metric_differences(results: ResultParts) -> Sheet | None:
    if not results.automatic:
        return None
    return Sheet(
        "metric-differences",
        "Paired differences in automatic metrics",
        [Column("Metric"), _SYSTEM, _AGAINST, Column("Difference", _score), _INTERVAL._replace(show=_score)],
        [
            [METRICS[each["metric"]].label, each["system"], each["against"], each["difference"], each["ci"]]
            for each in results.automatic["differences"]
        ],
        "Paired bootstrap intervals, not corrected for the number of comparisons.",
    )


def _signatures(results: ResultParts) -> Sheet | None:
    if not results.automatic:
        return None
    rows = [[METRICS[key].label, signature] for key, signature in results.automatic["signatures"].items()]
    return Sheet("signatures", "Signatures of the metrics", [Column("Metric"), Column("Signature")], rows)


def _correlations(results: ResultParts) -> Sheet | None:
    if not results.details:
        return None
    return Sheet(
        "correlations",
        "Correlation with the human gain",
        [
            *(Column("Score"), count_column("Pairs"), Column("Spearman’s ρ", format_gain), _INTERVAL),
            *(count_column("Systems"), Column("Pearson’s r", format_gain), _SECOND_INTERVAL),
        ],
        [
            [
                *(each["score"], each["pairs"], each["spearman"], each["ci"]),
                *(each["systems"], each["pearson"], each["pearson_ci"]),
            ]
            for each in results.details["correlations"]
            if each["spearman"] is not None or each["pearson"] is not None
        ],
        "ρ is over judged pairs, with readability and rare words as the change from the original. r is over systems, "
        f"and needs {LEAST_SYSTEMS} different ones.",
    )


_SHEETS: list[Callable[[ResultParts], Sheet | None]] = [
    _win_rates,
    _gain,
    _comparisons,
    _reliability,
    _exclusions,
    _by_sentences,
    _by_workers,
    _replacements,
    _metrics,
    _metric_intervals,
    _metric_differences,
    _correlations,
    _signatures,
]
"""What makes each table, in the order in which they are shown. Each returns None if the results lack its part."""
