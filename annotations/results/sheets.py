"""The tables of an analysis. Pages, the report, the commands and the downloads all show these."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from annotations.files.sheets import Column, Sheet
from simplifier.metrics.breakdowns import BY_LENGTH
from simplifier.metrics.correlation import LEAST_SYSTEMS
from simplifier.metrics.display import counted, format_count, format_gain, format_p, format_score, format_share
from simplifier.metrics.gain import gain_from_counts
from simplifier.metrics.measurements import METRICS

Results = Mapping[str, Any]


def _score(value: float) -> str:
    """With the minus sign that gains have."""
    return format_score(value).replace("-", "−")


SEARCH_COUNTS = (
    "In a search, each sentence counts for the system’s mean number of judgements a pair, so a count need not be whole."
)
_SYSTEM, _AGAINST = Column("System"), Column("Against")
_GAIN, _INTERVAL = Column("Gain", format_gain), Column("95% interval", format_gain, is_interval=True)
_SCORE_INTERVAL = _INTERVAL._replace(show=_score)
_TEST = (Column("p", format_p), Column("p (Holm)", format_p), Column("Established"))
_RELIABILITY = {
    "raw_agreement": "Agreement of two workers",
    "fleiss_kappa": "Fleiss’ κ",
    "krippendorff_alpha": "Krippendorff’s α, nominal",
    "ordinal_alpha": "Krippendorff’s α, ordinal",
    "split_half": "Split-half reliability",
    "side_bias": "Side bias, A over B",
}


def count_column(name: str) -> Column:
    return Column(name, format_count)


def ranked(results: Results) -> list[str]:
    """The systems, from the highest gain to the lowest and then the unjudged."""
    systems = results["systems"]
    return sorted(systems, key=lambda name: (systems[name]["sg"] is None, -(systems[name]["sg"] or 0)))


def tier_numbers(results: Results) -> dict[str, int]:
    tiers = [] if results.get("head_to_head") else results.get("ranking", {}).get("tiers", [])
    return {name: number for number, tier in enumerate(tiers, 1) for name in tier}


def length_groups_in(results: Results) -> list[Results]:
    return [group for group in results.get("by_sentences", ()) if group["by"] == BY_LENGTH]


def _gain(results: Results) -> Sheet:
    is_duel = results.get("head_to_head")
    extras: dict[str, Any] = {
        "Tier": tier_numbers(results),
        "Stopped after round": results.get("stopped"),
        "Missing": results.get("missing"),
    }
    extras = {name: values for name, values in extras.items() if values}
    systems = results["systems"]
    return Sheet(
        "gain",
        "Net preference" if is_duel else "Simplification Gain",
        [
            _SYSTEM,
            Column("Net preference", format_gain) if is_duel else _GAIN,
            _INTERVAL,
            *map(count_column, [*"SFENU", *extras]),
        ],
        [
            [
                name,
                *(systems[name][key] for key in ("sg", "ci", *"SFENU")),
                *(each.get(name) for each in extras.values()),
            ]
            for name in (ranked(results) if "ranking" in results else systems)
        ],
        _verdicts_note(results),
    )


def _verdicts_note(results: Results) -> str:
    if results.get("head_to_head"):
        note = (
            "S: this system’s output was easier. F: the other’s was. E: equal. N: neither understood. U: the same text."
        )
    else:
        note = "S: the rewrite was easier. F: the original was. E: equal. N: neither understood. U: unchanged."
    if any(abs((each["sg"] or 0) - (gain_from_counts(each)["sg"] or 0)) > 1e-9 for each in results["systems"].values()):
        note += (
            " Not every pair has all its judgements, so a gain is estimated from those it has, and not from the counts."
        )
    if results.get("stopped") is not None:
        note += f" {SEARCH_COUNTS}"
    return note


def _win_rates(results: Results) -> Sheet:
    duel = results["head_to_head"] or {"outcomes": [], "win_rates": []}
    return Sheet(
        "win-rates",
        "Head to head",
        [_SYSTEM, Column("Measure"), Column("Share", format_share), _INTERVAL._replace(show=format_share)],
        [
            [each["system"], measure if each["system"] else "Ties", each["share"], each["ci"]]
            for measure, key in (("Win rate", "win_rates"), ("Wins", "outcomes"))
            for each in duel[key]
        ],
        "A win rate counts a tie as half a win. Ties are votes for both or neither, and identical outputs.",
    )


def _comparisons(results: Results) -> Sheet:
    ranking, duel = results["ranking"], results["head_to_head"]
    zero = duel["win_rates"][0]["system"] if duel else "(the original)"
    correction = "Holm’s correction is over the tests against the original, and separately over those between systems."
    if results["stopped"] is not None:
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


def _reliability(results: Results) -> Sheet:
    figures = results["reliability"]
    return Sheet(
        "reliability",
        "Agreement and bias",
        [Column("Measure"), Column("Value", format_gain), _INTERVAL],
        [
            [label, figures[key], figures.get(f"{key}_ci")]
            for key, label in _RELIABILITY.items()
            if figures[key] is not None
        ],
        "Readers really differ, so agreement is often low while the mean of several is reliable. Split-half "
        "reliability is that of one pair’s gain. Side bias is how much more a text gains when it is shown at A.",
    )


def _exclusions(results: Results) -> Sheet:
    kept = results["with_excluded"] or {"workers": 0, "judgements": 0, "systems": {}}
    return Sheet(
        "exclusions",
        "With and without excluded workers",
        [
            _SYSTEM,
            _GAIN,
            _INTERVAL,
            _GAIN._replace(name="With the excluded"),
            _INTERVAL._replace(name="Its 95% interval"),
        ],
        [
            [name, *(table[name][key] for table in (results["systems"], kept["systems"]) for key in ("sg", "ci"))]
            for name in kept["systems"]
        ],
        f"Excluded: {counted(kept['judgements'], 'judgement')} from {counted(kept['workers'], 'worker')}.",
    )


def _groups(unit: str) -> Callable[[Results], Sheet]:
    return lambda results: Sheet(
        f"by-{unit}",
        f"Gain by groups of {unit}",
        [Column("By"), Column("Group"), _SYSTEM, count_column(unit.capitalize()), _GAIN, _INTERVAL],
        [
            [group["by"], group["group"], each["system"], group["size"], each["sg"], each["ci"]]
            for group in results[f"by_{unit}"]
            for each in group["systems"]
        ],
        "These are for exploring: the intervals are not corrected for the number of groups.",
    )


def _replacements(results: Results) -> Sheet:
    return Sheet(
        "replacements",
        "Gain by replacement",
        [Column("Term"), Column("Replacement"), *map(count_column, ("Pairs", "Alone", "S", "F")), _GAIN, _INTERVAL],
        [
            [
                each["term"] or "(added)",
                each["replacement"] or "(deleted)",
                *(each[key] for key in ("pairs", "alone", "S", "F", "sg", "ci")),
            ]
            for each in results["replacements"]
        ],
        "From the most net help to the most net harm. A pair’s gain is credited to every edit in it; Alone counts the "
        "pairs with no other edit. The intervals are not corrected for the number of replacements.",
    )


def _metrics(results: Results) -> Sheet:
    automatic, by_system = results["automatic"], defaultdict(list)
    for each in automatic["scores"]:
        by_system[each["system"]].append(each["value"])
    directions = [METRICS[key].reading for key in automatic["signatures"] if METRICS[key].reading]
    return Sheet(
        "metrics",
        "Automatic metrics",
        [_SYSTEM, *(Column(METRICS[key].label, _score) for key in automatic["signatures"])],
        [[name, *values] for name, values in by_system.items()],
        " ".join(["The copy changes nothing.", *directions]),
    )


def _metric_intervals(results: Results) -> Sheet:
    return Sheet(
        "metric-intervals",
        "Intervals of the automatic metrics",
        [Column("Metric"), _SYSTEM, Column("Score", _score), _SCORE_INTERVAL],
        [
            [METRICS[each["metric"]].label, each["system"], each["value"], each["ci"]]
            for each in results["automatic"]["scores"]
        ],
        "Bootstrap intervals over documents or, without any, over originals.",
    )


def _metric_differences(results: Results) -> Sheet:
    return Sheet(
        "metric-differences",
        "Paired differences in automatic metrics",
        [Column("Metric"), _SYSTEM, _AGAINST, Column("Difference", _score), _SCORE_INTERVAL],
        [
            [METRICS[each["metric"]].label, each["system"], each["against"], each["difference"], each["ci"]]
            for each in results["automatic"]["differences"]
        ],
        "Paired bootstrap intervals, not corrected for the number of comparisons.",
    )


def _signatures(results: Results) -> Sheet:
    rows = [[METRICS[key].label, signature] for key, signature in results["automatic"]["signatures"].items()]
    return Sheet("signatures", "Signatures of the metrics", [Column("Metric"), Column("Signature")], rows)


def _correlations(results: Results) -> Sheet:
    return Sheet(
        "correlations",
        "Correlation with the human gain",
        [
            *(Column("Score"), count_column("Pairs"), Column("Spearman’s ρ", format_gain), _INTERVAL),
            *(count_column("Systems"), Column("Pearson’s r", format_gain), _INTERVAL._replace(name="Its 95% interval")),
        ],
        [
            [each[key] for key in ("score", "pairs", "spearman", "ci", "systems", "pearson", "pearson_ci")]
            for each in results["correlations"]
            if each["spearman"] is not None or each["pearson"] is not None
        ],
        "ρ is over judged pairs, with readability and rare words as the change from the original. r is over systems, "
        f"and needs {LEAST_SYSTEMS} different ones.",
    )


# Each table, with the part of the results that it needs.
_SHEETS: list[tuple[str, Callable[[Results], Sheet]]] = [
    ("head_to_head", _win_rates),
    ("systems", _gain),
    ("ranking", _comparisons),
    ("reliability", _reliability),
    ("with_excluded", _exclusions),
    ("by_sentences", _groups("sentences")),
    ("by_workers", _groups("workers")),
    ("replacements", _replacements),
    ("automatic", _metrics),
    ("automatic", _metric_intervals),
    ("automatic", _metric_differences),
    ("correlations", _correlations),
    ("automatic", _signatures),
]


def result_sheets(results: Results) -> dict[str, Sheet]:
    """The tables that these results have rows for, by key."""
    sheets = (
        replace(make(results), simulated=results["simulated"] and part != "automatic")
        for part, make in _SHEETS
        if results.get(part)
    )
    return {sheet.key: sheet for sheet in sheets if sheet.rows}
