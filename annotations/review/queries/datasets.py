"""What a Dataset's scorecard and its methods text take from a Sample's results."""

from collections import Counter
from typing import TypedDict

from annotations.models.review import Queue
from annotations.review.queries.facts import AgreementOn, CheckComparison
from annotations.review.queries.outcomes import Agreement
from annotations.review.rubrics import Measure, Results
from annotations.review.rubrics.facts import FACTS, FACTS_KEPT, HARMFUL_ERRORS
from annotations.review.rubrics.grammar import GRAMMAR
from annotations.review.rubrics.meaning import M
from simplifier.metrics.proportion import Estimate

MEASURES: dict[str, Measure] = {
    "grammar": GRAMMAR.measures()[0],
    "meaning": M,
    "facts_kept": FACTS_KEPT,
    "harmful_errors": HARMFUL_ERRORS,
}
"""The shares of 1 with no error of grammar, with the meaning preserved and of key facts kept, and the harmful errors
per document. A review of facts gives the last even without key facts."""


class ExpertFigure(Estimate):
    """A figure from `n` reviewed Items of one Sample. It describes the System's changed Outputs, and no others."""

    n: int


class QueueAccount(TypedDict):
    """How one Queue was reviewed, for a methods text. `reviewers` and `adjudicators` count those who answered.

    Only a review of facts has the last four. `key_facts` counts the distinct ones by origin.
    """

    size: int
    reviewed: int
    disputed: int
    reviews_per_item: int
    reviewers: int
    adjudicators: int
    blind: bool
    agreement: Agreement
    key_facts: dict[str, int]
    drafting_models: list[str]
    fact_agreement: list[AgreementOn]
    check: CheckComparison | None


def expert_figures(results: Results, measure: Measure) -> dict[str, ExpertFigure]:
    """Return each System's figure for one Measure, from the results of a Sample that has its rubric."""
    return {
        name: ExpertFigure(
            value=measure.of(each)["value"], ci=measure.of(each)["ci"], n=measure.cell(results, name)["n"]
        )
        for name, each in results["systems"].items()
    }


def queue_account(queue: Queue, results: Results) -> QueueAccount:
    """Return how a Queue was reviewed. `results` are those of its Sample."""
    progress = results["progress"][queue.rubric_name]
    people = [each for each in progress["reviewers"] if each["reviewed"]]
    reviewed = queue.items.filter(reviews__superseded=False).distinct()
    of_facts = results["fact_review"] if queue.rubric_name == FACTS.name else {}
    facts = {
        (original, fact["text"]): fact
        for original, context in (reviewed.values_list("original", "context") if of_facts else ())
        for fact in context["key_facts"]
    }
    return {
        "size": queue.size,
        "reviewed": reviewed.values("pk").count(),
        "disputed": progress["states"]["disputed"],
        "reviews_per_item": queue.reviews_per_item,
        "reviewers": sum(not each["adjudicates"] for each in people),
        "adjudicators": sum(each["adjudicates"] for each in people),
        "blind": all(each["blind"] for each in people),
        "agreement": progress["agreement"],
        "key_facts": dict(Counter(each["origin"] for each in facts.values())),
        "drafting_models": sorted({each["model"] for each in facts.values() if each["model"]}),
        "fact_agreement": of_facts.get("agreement", []),
        "check": of_facts.get("check"),
    }
