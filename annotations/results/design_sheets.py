"""The tables of comparisons, ratings and comprehension tests, for pages, commands and downloads."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from annotations.files.sheets import Column, Sheet
from simplifier.metrics.comparisons import Comparison
from simplifier.metrics.designs.comparisons import ComparisonResults, SystemStrength
from simplifier.metrics.designs.comprehension import LEAST_ANSWERS_TO_FLAG, ComprehensionResults, SystemAccuracy
from simplifier.metrics.designs.means import Agreement
from simplifier.metrics.designs.ratings import RatingResults, SystemChoices
from simplifier.metrics.display import format_count, format_gain, format_p, format_share


def _with_interval(name: str, show: Callable[[float], str], interval: str = "95% interval") -> list[Column]:
    return [Column(name, show), Column(interval, show, is_interval=True)]


def _counts(*names: str) -> list[Column]:
    return [Column(name, format_count) for name in names]


def _signed_share(share: float) -> str:
    return format_share(share).replace("-", "−")


_SYSTEM, _QUESTION, _GROUP = Column("System"), Column("Question"), [Column("By"), Column("Group")]
_SECONDS = "{:,.1f}".format
_STRENGTH = [*_with_interval("Strength", format_gain), *_counts("Wins", "Losses", "Ties", "Neither")]
_MEAN = [*_with_interval("Mean", format_gain), *_counts("Ratings")]
_SHARE = [_SYSTEM, Column("Option"), *_with_interval("Share", format_share), *_counts("Answers")]
_ANSWERS = Column("Answers", format_count)
_ACCURACY = [
    *_with_interval("Accuracy", format_share),
    *_with_interval("Difference", _signed_share, "Its 95% interval"),
    _ANSWERS,
]
_AGREEMENT = [Column(name, format_gain) for name in ("Agreement of two readers", "Fleiss’ κ", "Krippendorff’s α")]
_EXPLORING = "These are for exploring: the intervals are not corrected for the number of groups."
_STRICTER = "The tests are stricter than the intervals, which can leave out zero without establishing a difference."


def comparison_sheets(results: ComparisonResults) -> dict[str, Sheet]:
    """Return the tables of a ranking that have rows, by key."""
    tiers, agreement = _tier_numbers(results["tiers"]), results["agreement"]
    return _by_key(
        Sheet(
            "ranking",
            "Ranking",
            [_SYSTEM, *_STRENGTH, *_counts("Tier")],
            [[name, *_strength_cells(each), tiers.get(name)] for name, each in results["systems"].items()],
            "Bradley–Terry strengths, in log-odds: a lead of 0.4 wins 60% of comparisons, and a lead of 1 wins 73%. "
            "A tie is half a win, and the ties include the answer “neither”.",
        ),
        Sheet(
            "win-matrix",
            "Win rate against each system",
            [_SYSTEM, *(Column(f"Against {name}", format_share) for name in results["matrix"])],
            [
                [name, *(row[other]["win_rate"] if other in row else None for other in results["matrix"])]
                for name, row in results["matrix"].items()
            ],
            "A tie is half a win.",
        ),
        Sheet(
            "win-rates",
            "Win rates with intervals",
            [_SYSTEM, Column("Against"), *_with_interval("Win rate", format_share), *_counts("Wins", "Losses", "Ties")],
            [
                [name, other, each["win_rate"], each["ci"], each["wins"], each["losses"], each["ties"]]
                for name, row in results["matrix"].items()
                for other, each in row.items()
            ],
            "From the direct comparisons of the two alone.",
        ),
        Sheet(
            "comparisons",
            "Differences in strength",
            _test_columns(format_gain),
            [_test_cells(each) for each in results["between"]],
            f"Holm’s correction is over all these tests. {_STRICTER}",
        ),
        Sheet(
            "agreement",
            "Agreement",
            _AGREEMENT,
            [] if agreement["raw_agreement"] is None else [_agreement_cells(agreement)],
            "Between readers of the same two texts.",
        ),
        Sheet(
            "by-group",
            "Ranking by groups of readers",
            [*_GROUP, _SYSTEM, *_STRENGTH],
            [
                [group["by"], group["group"], name, *_strength_cells(each)]
                for group in results["by_group"]
                for name, each in group["systems"].items()
            ],
            _EXPLORING,
        ),
    )


def rating_sheets(results: RatingResults) -> dict[str, Sheet]:
    """Return the tables of ratings and of unordered choices that have rows, by key."""
    scales, choices = results["questions"].values(), results["choices"].values()
    agreements = [(each["wording"], each["agreement"]) for each in scales]
    agreements += [(each["wording"], each["agreement"]) for each in choices]
    return _by_key(
        Sheet(
            "ratings",
            "Mean ratings",
            [_QUESTION, _SYSTEM, *_MEAN, *_counts("Tier")],
            [
                [scale["wording"], name, each["mean"], each["ci"], each["n"], _tier_numbers(scale["tiers"])[name]]
                for scale in scales
                for name, each in scale["systems"].items()
            ],
            "Every system in a tier is established to be rated higher than all those in later tiers.",
        ),
        Sheet(
            "choices",
            "Options chosen",
            [_QUESTION, *_SHARE],
            [[choice["wording"], *cells] for choice in choices for cells in _share_rows(choice["systems"])],
        ),
        Sheet(
            "distribution",
            "Distribution of the ratings",
            [_QUESTION, _SYSTEM, Column("Rating"), *_counts("Ratings"), Column("Share", format_share)],
            [
                [scale["wording"], name, point, count, count / each["n"]]
                for scale in scales
                for name, each in scale["systems"].items()
                for point, count in each["distribution"].items()
            ],
            "A band of a long scale includes its lower end, and the last band both its ends.",
        ),
        Sheet(
            "comparisons",
            "Paired tests",
            [_QUESTION, *_test_columns(format_gain)],
            [[scale["wording"], *_test_cells(each)] for scale in scales for each in scale["between"]],
            f"Holm’s correction is over the tests of one question. {_STRICTER}",
        ),
        Sheet(
            "agreement",
            "Agreement",
            [_QUESTION, *_AGREEMENT],
            [[wording, *_agreement_cells(each)] for wording, each in agreements if each["raw_agreement"] is not None],
            "Between readers of the same output. On a scale, α is ordinal, and the other two count only equal ratings.",
        ),
        Sheet(
            "by-group",
            "Mean ratings by groups of readers",
            [_QUESTION, *_GROUP, _SYSTEM, *_MEAN],
            [
                [scale["wording"], group["by"], group["group"], name, each["mean"], each["ci"], each["n"]]
                for scale in scales
                for group in scale["by_group"]
                for name, each in group["systems"].items()
            ],
            _EXPLORING,
        ),
        Sheet(
            "choices-by-group",
            "Options chosen by groups of readers",
            [_QUESTION, *_GROUP, *_SHARE],
            [
                [choice["wording"], group["by"], group["group"], *cells]
                for choice in choices
                for group in choice["by_group"]
                for cells in _share_rows(group["systems"])
            ],
            _EXPLORING,
        ),
    )


def comprehension_sheets(results: ComprehensionResults) -> dict[str, Sheet]:
    """Return the tables of a comprehension test that have rows, by key."""
    systems, tiers, questions = results["systems"], _tier_numbers(results["tiers"]), results["by_question"]
    asked = [
        [" / ".join(filter(None, [each["document"], each["item"]])), each["wording"]] for each in results["by_question"]
    ]
    control = results["control"]
    difference = f"The difference is from {control}. " if control else ""
    return _by_key(
        Sheet(
            "accuracy",
            "Questions answered correctly",
            [_SYSTEM, *_ACCURACY, *_counts("Tier")],
            [
                [name, *_accuracy_cells(each, is_control=name == control), tiers.get(name)]
                for name, each in systems.items()
            ],
            f"{difference}The tiers are of the rewrites.",
        ),
        Sheet(
            "unanswerable",
            "Answers of “The text doesn’t say”",
            [_SYSTEM, *_with_interval("Share", format_share)],
            [
                [name, each["unanswerable"], each["unanswerable_ci"]]
                for name, each in systems.items()
                if each["unanswerable"] is not None
            ],
        ),
        Sheet(
            "reading-time",
            "Reading time",
            [_SYSTEM, *_with_interval("Median seconds", _SECONDS)],
            [
                [name, each["seconds"], each["seconds_ci"]]
                for name, each in systems.items()
                if each["seconds"] is not None
            ],
        ),
        Sheet(
            "comparisons",
            "Paired tests",
            _test_columns(_signed_share),
            [_test_cells(each) for each in (*results["against_control"], *results["between"])],
            "Holm’s correction is over the tests against the control, and separately over those between rewrites. "
            + _STRICTER,
        ),
        Sheet(
            "by-question",
            "Accuracy by question",
            [
                *(Column("Text"), _QUESTION, *_counts("Answers"), *_with_interval("Accuracy", format_share)),
                *(Column("Doesn’t say", format_share), Column("Median seconds", _SECONDS)),
                *(Column(f"With {name}", format_share) for name in systems),
            ],
            [
                [
                    *(*names, each["n"], each["accuracy"], each["ci"], each["unanswerable"], each["seconds"]),
                    *(own["correct"] / own["n"] if (own := each["systems"].get(name)) else None for name in systems),
                ]
                for names, each in zip(asked, questions, strict=True)
            ],
            "Readers who had no text count only in their own column." if results["no_text"] else "",
        ),
        Sheet(
            "flagged-questions",
            "Questions that everyone or no one got right",
            [Column("Text"), _QUESTION, Column("Got it right"), *_counts("Answers")],
            [[*names, each["flag"], each["n"]] for names, each in zip(asked, questions, strict=True) if each["flag"]],
            f"Among the questions with {LEAST_ANSWERS_TO_FLAG} answers or more.",
        ),
        Sheet(
            "by-group",
            "Comprehension by groups of readers",
            [*_GROUP, _SYSTEM, *_ACCURACY, Column("Doesn’t say", format_share), Column("Median seconds", _SECONDS)],
            [
                [
                    *(group["by"], group["group"], name, *_accuracy_cells(each, is_control=name == control)),
                    *(each["unanswerable"], each["seconds"]),
                ]
                for group in results["by_group"]
                for name, each in group["systems"].items()
            ],
            _EXPLORING,
        ),
    )


def with_unanswered_arms(accuracy: Sheet, arms: Iterable[str]) -> Sheet:
    """Return the table of accuracy with an empty row for each of these arms that it lacks, so that none is missed."""
    answered = {name for name, *_ in accuracy.rows}
    empty = [0 if column == _ANSWERS else None for column in accuracy.columns[1:]]
    return replace(accuracy, rows=[*accuracy.rows, *([name, *empty] for name in arms if name not in answered)])


def _by_key(*sheets: Sheet) -> dict[str, Sheet]:
    return {sheet.key: sheet for sheet in sheets if sheet.rows}


def _tier_numbers(tiers: Sequence[Sequence[str]]) -> dict[str, int]:
    return {name: number for number, tier in enumerate(tiers, 1) for name in tier}


def _test_columns(show: Callable[[float], str]) -> list[Column]:
    verdict = [Column("p", format_p), Column("p (Holm)", format_p), Column("Established")]
    return [_SYSTEM, Column("Against"), *_with_interval("Difference", show), *verdict]


def _test_cells(test: Comparison) -> list[object]:
    verdict = [test["p"], test["adjusted_p"], "yes" if test["established"] else "no"]
    return [test["system"], test["against"], test["difference"], test["ci"], *verdict]


def _strength_cells(system: SystemStrength) -> list[object]:
    return [system["strength"], system["ci"], system["wins"], system["losses"], system["ties"], system["neither"]]


def _accuracy_cells(system: SystemAccuracy, *, is_control: bool) -> list[object]:
    difference = [None, None] if is_control else [system["difference"], system["difference_ci"]]
    return [system["accuracy"], system["ci"], *difference, system["n"]]


def _agreement_cells(agreement: Agreement) -> list[object]:
    return [agreement["raw_agreement"], agreement["fleiss_kappa"], agreement["krippendorff_alpha"]]


def _share_rows(systems: Mapping[str, SystemChoices]) -> Iterable[list[object]]:
    for name, system in systems.items():
        for option, each in system["options"].items():
            yield [name, option, each["share"], each["ci"], each["count"]]
