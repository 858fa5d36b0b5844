"""What experts found about each System of a Dataset, over all its Samples that estimate a rate."""

from collections import Counter
from typing import Literal, TypedDict

from annotations.models import Dataset
from annotations.models.review import Queue, Sample
from annotations.review.queries.facts import AgreementOn, CheckComparison
from annotations.review.queries.outcomes import Agreement
from annotations.review.queries.samples import sample_rates
from annotations.review.rubrics import Measure, Results
from annotations.review.rubrics.facts import FACTS, FACTS_KEPT, HARMFUL_ERRORS, WITHOUT_ERRORS
from annotations.review.rubrics.grammar import GRAMMAR
from annotations.review.rubrics.meaning import M
from simplifier.metrics.proportion import Estimate

FigureName = Literal["grammar", "meaning", "facts_kept", "harmful_errors", "faultless"]
MEASURES: dict[FigureName, Measure] = {
    "grammar": GRAMMAR.measures()[0],
    "meaning": M,
    "facts_kept": FACTS_KEPT,
    "harmful_errors": HARMFUL_ERRORS,
    "faultless": WITHOUT_ERRORS,
}
"""The shares of 1 with no error of grammar, with the meaning preserved and of key facts kept, the harmful errors per
document, and the share of documents without an error. A review of facts gives the last two even without key facts."""


class ExpertFigure(Estimate):
    """A figure from `n` reviewed Items of one Sample. It describes the System's `changed` Outputs, and no others.

    `link` is the address of the Items behind it.
    """

    n: int
    changed: int
    sample: int
    queue: int
    link: str


class QueueAccount(TypedDict):
    """How one Queue was reviewed, for a methods text. `reviewers` and `adjudicators` count those who answered.

    Only a review of facts has the last four. `key_facts` counts the distinct ones by origin.
    """

    queue: int
    sample: int
    sample_name: str
    rubric: str
    selection: str
    seed: int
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


class ExpertResults(TypedDict):
    """Each reviewed System's figures by its name, and the Queues that they come from.

    `waiting` has, for each rubric, the latest Sample that is not settled yet, where an empty cell can lead.
    """

    simulated: bool
    systems: dict[str, dict[FigureName, ExpertFigure]]
    queues: list[QueueAccount]
    waiting: dict[str, int]


def expert_results(dataset: Dataset, *, simulated: bool = False) -> ExpertResults:
    """Return the figures from people's reviews or, if `simulated`, from scripted ones. The two never mix.

    Samples overlap, so they are not pooled. Each figure is from the one in which most of that System's Items have been
    reviewed, or the latest of several. A Sample that hunts errors is passed over.
    """
    samples = dataset.samples.filter(ready=True, simulated=simulated).order_by("pk")
    found = {each.pk: sample_rates(each) for each in samples if each.is_representative}
    systems: dict[str, dict[FigureName, ExpertFigure]] = {}
    for results in found.values():
        for name, measure in MEASURES.items():
            for system in results["systems"] if measure.rubric in results["queues"] else ():
                figure, earlier = _figure(results, measure, system), systems.get(system, {}).get(name)
                if figure["n"] >= (earlier["n"] if earlier else 1):
                    systems.setdefault(system, {})[name] = figure
    used = {figure["queue"] for figures in systems.values() for figure in figures.values()}
    queues = Queue.objects.filter(pk__in=used).select_related("sample")
    return {
        "simulated": simulated,
        "systems": systems,
        "queues": [_account(each, each.sample, found[each.sample.pk]) for each in queues if each.sample],
        "waiting": {
            rubric: pk
            for pk, results in found.items()
            for rubric, progress in results["progress"].items()
            if progress["states"]["settled"] < progress["size"]
        },
    }


def _figure(results: Results, measure: Measure, name: str) -> ExpertFigure:
    system, cell = results["systems"][name], measure.cell(results, name)
    return {
        "value": measure.of(system)["value"],
        "ci": measure.of(system)["ci"],
        "n": cell["n"],
        "changed": system["outputs"],
        "sample": results["id"],
        "queue": results["queues"][measure.rubric],
        "link": cell["link"],
    }


def _account(queue: Queue, sample: Sample, results: Results) -> QueueAccount:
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
        "queue": queue.pk,
        "sample": sample.pk,
        "sample_name": sample.name,
        "rubric": queue.rubric_name,
        "selection": sample.selection,
        "seed": sample.seed,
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
