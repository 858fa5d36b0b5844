"""The figures of a review of facts: each System's rates, the Reviewers' agreement, and how the check compared."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations
from statistics import fmean
from typing import TypedDict

from annotations.datasets.fact_checks import checks_of
from annotations.models import Output
from annotations.models.review import Queue
from annotations.review.marks import KEPT, MARK_KINDS, VERDICTS, Mark, distinct_errors, overlap, side_of
from annotations.review.queries.outcomes import Outcome, StandingReview
from annotations.review.rubrics import Drawn
from simplifier.faithfulness.records import SHOWN_FIRST, Check, Flag
from simplifier.metrics.agreement import conger_kappa, krippendorff_alpha, raw_agreement
from simplifier.metrics.proportion import Estimate, ReviewedMean, weighted_share


class FactRates(TypedDict):
    """One System's figures. `facts_kept` is a share of key facts, and the two means of errors are per document.

    `key_facts` and `marks` count the verdicts and the kinds of error. Where answers differ, each counts in part.
    """

    facts_kept: ReviewedMean
    harmful_errors: ReviewedMean
    errors: ReviewedMean
    key_facts: dict[str, float]
    marks: dict[str, float]


class AgreementOn(TypedDict):
    """How far Reviewers agree on one thing, over the `n` documents, key facts or Marks that two or more judged."""

    on: str
    n: int
    agreed: float | None
    alpha: float | None
    kappa: float | None


class Tally(Estimate):
    """The share that `count` is `of` a number of documents or errors."""

    count: int
    of: int


class CheckComparison(TypedDict):
    """How the check of facts did on the Items that it has `checked`, taking the Reviewers' word for the truth.

    Items on which they still differ about whether there is any error are left out. `with_hints`, the Reviewers saw the
    flags, which flatters the check.
    """

    checked: int
    unchecked: int
    with_hints: bool
    documents_caught: Tally
    false_alarms: Tally
    among_first_three: Tally
    errors_caught: Tally
    harmful_errors_caught: Tally


CHECK_FIGURES = {
    "documents_caught": "Documents with an error that it flagged",
    "false_alarms": "Documents without one that it flagged (false alarms)",
    "among_first_three": "Documents with an error that have a faulty passage among the first three flags",
    "errors_caught": "Errors whose passage it flagged",
    "harmful_errors_caught": "Harmful errors whose passage it flagged",
}


def marks_in(review: StandingReview) -> list[Mark]:
    return review.details.get("marks", [])


def verdicts_in(review: StandingReview) -> list[str]:
    return [each["verdict"] for each in review.details.get("key_facts", ())]


def harmful_in(review: StandingReview) -> int:
    return sum(mark["harm"] for mark in marks_in(review))


def fact_rates(drawn: Drawn) -> FactRates:
    def counted(names: Sequence[str], found: Callable[[StandingReview], Sequence[str]]) -> dict[str, float]:
        counts = [(Counter(found(each)), len(item.deciding)) for item in drawn.outcomes for each in item.deciding]
        return {name: round(math.fsum(count[name] / answers for count, answers in counts), 2) for name in names}

    return FactRates(
        facts_kept=_mean(drawn, lambda each: (verdicts_in(each).count(KEPT), len(verdicts_in(each))), most=1),
        harmful_errors=_mean(drawn, lambda each: (harmful_in(each), 1)),
        errors=_mean(drawn, lambda each: (len(marks_in(each)), 1)),
        key_facts=counted(list(VERDICTS), verdicts_in),
        marks=counted(list(MARK_KINDS), lambda each: [mark["kind"] for mark in marks_in(each)]),
    )


def _mean(drawn: Drawn, ratio: Callable[[StandingReview], tuple[int, int]], most: float = math.inf) -> ReviewedMean:
    """Return the weighted ratio of two counts that `ratio` takes from each deciding review."""
    from simplifier.metrics.reviewed import ExpertAnswer, reviewed_mean  # It loads numpy.

    answers = []
    for outcome, weight, document in zip(*drawn, strict=True):
        # An adjudicator sees only the hard Items, and would pass for a strict Reviewer. So an adjudication counts as
        # the answer of each of the Item's Reviewers.
        adjudication = next((each for each in outcome.reviews if each.is_adjudication), None)
        reviews = outcome.independent or outcome.reviews
        for review in reviews:
            count, of = ratio(adjudication or review)
            if of:
                share = weight * of / len(reviews)
                answers.append(ExpertAnswer(count / of, share, outcome.number, review.reviewer, document))
    return reviewed_mean(answers, most=most)


def fact_agreement(reviewed: Sequence[Outcome]) -> list[AgreementOn]:
    """Return the agreement of the independent answers on errors, on harm, on key facts and on the places marked."""
    shared = [each.independent for each in reviewed if len(each.independent) > 1]
    by_fact = [
        {review.reviewer: verdict for review, verdict in zip(reviews, verdicts, strict=True)}
        for reviews in shared
        for verdicts in zip(*map(verdicts_in, reviews), strict=True)
    ]
    on_labels = {
        "Whether a document has an error": [{each.reviewer: each.label for each in reviews} for reviews in shared],
        "Whether it has a harmful error": [
            {each.reviewer: str(bool(harmful_in(each))) for each in reviews} for reviews in shared
        ],
        "A key fact’s verdict": by_fact,
    }
    matched = [
        any(overlap(mark, each) for each in marks_in(other))
        for reviews in shared
        for own, other in permutations(reviews, 2)
        for mark in marks_in(own)
    ]
    marks = sum(len(marks_in(each)) for reviews in shared for each in reviews)
    agreed = fmean(matched) if matched else None
    on_places = AgreementOn(on="The words of an error", n=marks, agreed=agreed, alpha=None, kappa=None)
    return [*(_agreement_on(name, units) for name, units in on_labels.items()), on_places]


def _agreement_on(name: str, by_reviewer: Sequence[dict[int, str]]) -> AgreementOn:
    units = [list(each.values()) for each in by_reviewer]
    alpha, kappa = krippendorff_alpha(units, "nominal"), conger_kappa(by_reviewer)
    return AgreementOn(on=name, n=len(units), agreed=raw_agreement(units), alpha=alpha, kappa=kappa)


def check_comparison(queue: Queue, reviewed: Sequence[Outcome], *, with_hints: bool) -> CheckComparison:
    decided = {each.number: each for each in reviewed if len(set(each.labels)) == 1}
    found: dict[str, list[tuple[int, bool]]] = {name: [] for name in CHECK_FIGURES}
    checked = 0
    for number, check in _checks(queue):
        if number not in decided:
            continue
        checked += 1
        errors = distinct_errors(mark for each in decided[number].deciding for mark in marks_in(each))
        flags = check["flags"]
        found["documents_caught" if errors else "false_alarms"].append((number, bool(flags)))
        if errors:
            is_early = any(_is_flagged(each, flags[:SHOWN_FIRST], check) for each in errors)
            found["among_first_three"].append((number, is_early))
        for error in errors:
            for name in ["errors_caught", "harmful_errors_caught"] if error["harm"] else ["errors_caught"]:
                found[name].append((number, _is_flagged(error, flags, check)))
    return CheckComparison(
        checked=checked,
        unchecked=len(decided) - checked,
        with_hints=with_hints,
        documents_caught=_tally(found["documents_caught"]),
        false_alarms=_tally(found["false_alarms"]),
        among_first_three=_tally(found["among_first_three"]),
        errors_caught=_tally(found["errors_caught"]),
        harmful_errors_caught=_tally(found["harmful_errors_caught"]),
    )


def _checks(queue: Queue) -> Iterator[tuple[int, Check]]:
    """Yield the number and the Check of each reviewed Item that has one."""
    items = queue.items.filter(reviews__superseded=False)
    numbers = {(sentence, text): n for n, sentence, text in items.values_list("number", "sentence", "rewrite")}
    outputs = Output.objects.filter(sentence__in=items.values("sentence"), fact_check__isnull=False)
    checks = checks_of(outputs)
    for pk, sentence, text in outputs.order_by("-fact_check").values_list("pk", "sentence", "text"):
        if (check := checks.get(pk)) and (number := numbers.pop((sentence, text), None)):
            yield number, check


def _is_flagged(error: Mark, flags: Sequence[Flag], check: Check) -> bool:
    """Return whether the passage of any of these flags holds some of the marked words."""
    sentences = (span for flag in flags for span in check["passages"][flag["passage"]][side_of(error["kind"])])
    return any(start < error["end"] and error["start"] < end for start, end in sentences)


def _tally(found: Sequence[tuple[int, bool]]) -> Tally:
    """Return the share of yeses among answers that each come with the number of their Item."""
    hits = [is_hit for _, is_hit in found]
    share = weighted_share(hits, [1] * len(hits), [str(number) for number, _ in found])
    return {"count": sum(hits), "of": len(hits), **share}
