"""The rubric for whether a document's facts survive: errors marked in the texts, and a verdict on each key fact."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any, TypedDict

from django.http import QueryDict
from django.utils.translation import gettext, gettext_noop

from annotations.models import Dataset
from annotations.models.review import Hold, Item, Review, Reviewer, Sample
from annotations.review.marks import (
    KEPT,
    MARK_KINDS,
    VERDICTS,
    FactVerdict,
    Mark,
    as_sent,
    distinct_errors,
    overlap,
    read_mark,
)
from annotations.review.operations import MAX_KEY_FACTS
from annotations.review.passages import shown_passages
from annotations.review.printing import print_fact_review
from annotations.review.queries.facts import (
    CHECK_FIGURES,
    AgreementOn,
    CheckComparison,
    FactRates,
    check_comparison,
    fact_agreement,
    fact_rates,
    harmful_in,
    marks_in,
    verdicts_in,
)
from annotations.review.queries.key_facts import accepted_by_original
from annotations.review.queries.outcomes import Outcome
from annotations.review.rubrics import (
    Answer,
    Cell,
    Drawn,
    Filter,
    Measure,
    Paginate,
    Results,
    Rubric,
    Shown,
    Wording,
    items_link,
    one_of,
    posted_texts,
    typed_text,
    unmarked,
)
from simplifier.errors import InputError
from simplifier.metrics.display import UNKNOWN
from simplifier.text import canonical

FAULTLESS, FAULTY = "faultless", "faulty"
MAX_MARKS = 300


class FactDetails(TypedDict, total=False):
    """The errors that a Reviewer marked, and their verdict on each of the original's key facts."""

    marks: list[Mark]
    key_facts: list[FactVerdict]
    comment: str


class FactReview(TypedDict):
    """What a review of facts found beside each System's rates. `with_key_facts` counts the Items that have any."""

    with_key_facts: int
    agreement: list[AgreementOn]
    check: CheckComparison


class FactResults(TypedDict, total=False):
    fact_review: FactReview


@dataclass(frozen=True)
class FactMeasure(Measure):
    """The figure that FactRates has under `key`. With a `label` it is a share, and otherwise a mean count."""

    key: str = ""
    filter: tuple[str, str] = ("reviews", "1")
    """The name and the value of the filter that lists the Items behind it."""

    def of(self, system: Results) -> Results:
        return system[self.rubric][self.key]

    def cell(self, results: Results, name: str) -> Cell:
        link = items_link(results, self.rubric, system=name, **dict([self.filter]))
        return {**super().cell(results, name), "n": self.of(results["systems"][name])["n"], "link": link}


FACTS_KEPT = FactMeasure(
    "Facts kept %", "Facts kept: the share of key facts", "facts", KEPT, key="facts_kept", filter=("key_fact", "any")
)
HARMFUL_ERRORS = FactMeasure(
    "Harmful errors", "Harmful errors per document", "facts", key="harmful_errors", filter=("error", "harm")
)
ERRORS = FactMeasure("Errors", "Errors of any kind per document", "facts", key="errors", filter=("label", FAULTY))
WITHOUT_ERRORS = Measure("Faultless %", "Faultless: documents without an error", "facts", FAULTLESS)


def _has_error(outcome: Outcome, kind: str) -> bool:
    if kind == "harm":
        return any(map(harmful_in, outcome.deciding))
    return any(mark["kind"] == kind for each in outcome.deciding for mark in marks_in(each))


def _has_verdict(outcome: Outcome, verdict: str) -> bool:
    return any(verdict in (found, "any") for each in outcome.deciding for found in verdicts_in(each))


class Facts(Rubric):
    """An Answer has `marks` as a form sends them, and `fact-N` for each key fact that has a verdict.

    No key fact starts as kept, or one that nobody had read would raise the share of facts kept. Only the answer that
    there are no errors, whose button says that every key fact is kept, needs no verdicts.
    """

    pairs_originals = True
    scripts = ("facts.js",)
    details_record, rates_record, results_record = FactDetails, FactRates, FactResults
    detail_columns = ("marks", "key_facts", "comment")
    sample_template = "review/rubrics/facts_sample.html"
    filters = {
        "error": Filter(
            _has_error,
            lambda kind: "With a harmful error" if kind == "harm" else f"With something {kind.replace('-', ' ')}",
            [*MARK_KINDS, "harm"],
        ),
        "key_fact": Filter(
            _has_verdict,
            lambda verdict: "With key facts" if verdict == "any" else f"With a key fact that is {verdict}",
            [*VERDICTS, "any"],
        ),
    }

    def item_contexts(self, dataset: Dataset) -> Callable[[str], dict[str, Any]]:
        facts = accepted_by_original(dataset)
        return lambda original: {
            "key_facts": [
                {"text": each.text, "origin": each.origin, "model": each.model}
                for each in facts.get(canonical(original), ())
            ]
        }

    def form_context(self, hold: Hold, typed: Answer, disputed: Sequence[Review], form: QueryDict) -> dict[str, Any]:
        item = hold.item
        filled_in = typed or self._undisputed([each.details for each in disputed])
        return {
            "passages": shown_passages(item),
            "texts": unmarked(item.original, item.rewrite),
            "marks": [(as_sent(each), MARK_KINDS[each["kind"]], each) for each in _marks(item, filled_in)],
            "key_facts": _verdicts(item, filled_in),
            "mark_kinds": MARK_KINDS,
            "verdicts": VERDICTS,
            "answers": [self.worded(each.label, each.details) for each in disputed],
        }

    def _undisputed(self, others: Sequence[Answer]) -> Answer:
        """Return what an adjudicator's form starts with: every error that was found, and the verdicts that agree."""
        marks = distinct_errors(mark for each in others for mark in each["marks"])
        given = ({each["verdict"] for each in row} for row in zip(*(each["key_facts"] for each in others), strict=True))
        verdicts = [{"verdict": each.pop() if len(each) == 1 else ""} for each in given]
        return self.as_typed("", {"marks": marks, "key_facts": verdicts})

    def posted(self, form: QueryDict) -> Answer:
        return {
            **super().posted(form),
            **posted_texts(form, "comment"),
            **{name: form.get(name) for name in map(fact_field, range(MAX_KEY_FACTS))},
            "marks": sorted(set(filter(None, form.getlist("marks")))),
            # It tells a form that an adjudicator has emptied from one that they have not begun.
            "adjudicating": bool(form.get("adjudicating")),
        }

    def read(self, item: Shown, answer: Answer) -> tuple[str, dict[str, Any]]:
        label, _ = super().read(item, answer)
        sent = self.as_typed(label, answer) if "key_facts" in answer else answer
        if len(sent.get("marks", ())) > MAX_MARKS:
            raise InputError(gettext("An answer can have at most %(limit)s marks.") % {"limit": MAX_MARKS})
        marks, verdicts = _marks(item, sent), _verdicts(item, sent)
        if len(marks) < len(sent.get("marks", ())):
            raise InputError(gettext("A mark is not in the text. Reload the page."))
        # Errors are counted from the Marks alone, so that they mean the same with key facts and without.
        if not marks and any(each["verdict"] not in (KEPT, "") for each in verdicts):
            raise InputError(gettext("A key fact is missing or wrong, so mark the words concerned as well."))
        if label == FAULTY and not marks:
            raise InputError(gettext("Mark the words of each error first."))
        if label == FAULTLESS and marks:
            raise InputError(gettext("You have marked errors. Remove them, or save with them."))
        for each in verdicts:
            one_of(VERDICTS, each["verdict"], gettext("Say of each key fact whether it is kept, missing or wrong."))
        comment = typed_text(gettext("The comment"), sent.get("comment", ""))
        return label, {"marks": distinct_errors(marks), "key_facts": verdicts, "comment": comment}

    def as_typed(self, label: str, details: Answer) -> dict[str, Any]:
        verdicts = {fact_field(place): each["verdict"] for place, each in enumerate(details["key_facts"])}
        marks = sorted(map(as_sent, details["marks"]))
        return super().as_typed(label, {"marks": marks, "comment": details.get("comment"), **verdicts})

    def agree(self, answers: Sequence[Answer]) -> bool:
        """Answers agree if they have the same label, verdicts and harmful errors. Harmless errors are averaged."""
        harmful = [[mark for mark in each["marks"] if mark["harm"]] for each in answers]
        return (
            super().agree(answers)
            and all(each["key_facts"] == answers[0]["key_facts"] for each in answers)
            and all(
                any(overlap(mark, each) for each in other) for own, other in permutations(harmful, 2) for mark in own
            )
        )

    def invitation(self, reviewer: Reviewer) -> str:
        if reviewer.adjudicates:
            asked = gettext("Would you settle the answers on which our reviewers disagree?")
        else:
            asked = gettext("Would you mark what each leaves out, gets wrong or adds?")
        return " ".join([gettext("We are checking rewrites of medical text for patients."), asked])

    def label_text(self, label: str) -> str:
        return gettext(self.labels.get(label, label))

    def worded(self, label: str, details: Answer) -> Wording:
        lines = [(_kind_in_words(each), each["words"]) for each in details["marks"]]
        lines += [
            (f"{gettext('Key fact')} · {gettext(VERDICTS[each['verdict']])}", each["fact"])
            for each in details["key_facts"]
            if each["verdict"] in VERDICTS and each["verdict"] != KEPT
        ]
        wording = self.wording(label, {gettext("Comment"): details.get("comment")})
        return {**wording, "lines": [*lines, *wording["lines"]]}

    def worded_form(self, item: Item, typed: Answer) -> Wording:
        return super().worded_form(item, {**typed, "marks": _marks(item, typed), "key_facts": _verdicts(item, typed)})

    def printed(self, label: str, details: Answer) -> list[str]:
        return [label, *(f"{name}: {text}" for name, text in self.worded(label, details)["lines"])]

    def exported(self, review: Answer) -> dict[str, Any]:
        marks, verdicts = review.get("marks", ()), [each["verdict"] for each in review.get("key_facts", ())]
        return {
            "errors": len(marks),
            "harmful_errors": sum(each["harm"] for each in marks),
            **{f"facts_{verdict}": verdicts.count(verdict) for verdict in VERDICTS},
            **super().exported(review),
        }

    def measures(self) -> list[Measure]:
        return [FACTS_KEPT, HARMFUL_ERRORS, ERRORS, WITHOUT_ERRORS]

    def rates(self, drawn: Drawn) -> FactRates:
        return fact_rates(drawn)

    def sample_results(self, sample: Sample, reviewed: Sequence[Outcome]) -> FactResults:
        if (queue := sample.queues.filter(rubric_name=self.name).first()) is None:
            return {}
        review = FactReview(
            with_key_facts=sum(bool(each["key_facts"]) for each in queue.items.values_list("context", flat=True)),
            agreement=fact_agreement(reviewed),
            check=check_comparison(queue, reviewed, with_hints=not sample.is_representative),
        )
        return {"fact_review": review}

    def sample_context(self, results: Results, paginate: Paginate) -> dict[str, Any]:
        review, rates = results["fact_review"], {name: each[self.name] for name, each in results["systems"].items()}

        def counts(name: str, key: str, filter: str) -> list[tuple[str, str]]:
            found = rates[name][key].items()
            return [(f"{n:g}", items_link(results, self.name, system=name, **{filter: each})) for each, n in found]

        return {
            **review,
            "counts": [
                (name, counts(name, "marks", "error") + counts(name, "key_facts", "key_fact")) for name in rates
            ],
            "check_rows": _check_rows(review["check"]),
            "allows_for_reviewers": all(each["errors"]["allows_for_reviewers"] for each in rates.values()),
        }

    def print_sample(self, results: Results) -> None:
        print_fact_review(results, _check_rows(results["fact_review"]["check"]))


FACTS = Facts(
    "facts",
    gettext_noop("Facts"),
    gettext_noop("Does the rewrite keep the facts?"),
    {FAULTLESS: gettext_noop("No errors"), FAULTY: gettext_noop("With errors")},
)


def fact_field(place: int) -> str:
    """Return the name of the form's field for the key fact at this place, counted from 0."""
    return f"fact-{place + 1}"


def _marks(item: Shown, typed: Answer) -> list[Mark]:
    """Return those of a form's Marks that are in the Item's texts."""
    found = (read_mark(each, item.original, item.rewrite) for each in typed.get("marks", ()))
    return sorted(filter(None, found), key=lambda each: each["start"])


def _verdicts(item: Shown, typed: Answer) -> list[FactVerdict]:
    """Return a form's verdict on each of the Item's key facts, unchecked, and blank where it has none yet."""
    facts, unnamed = enumerate(item.context["key_facts"]), KEPT if typed.get("label") == FAULTLESS else ""
    return [FactVerdict(fact=fact["text"], verdict=typed.get(fact_field(place), unnamed)) for place, fact in facts]


def _kind_in_words(mark: Mark) -> str:
    kind = gettext(MARK_KINDS[mark["kind"]])
    return f"{kind} · {gettext('Could harm')}" if mark["harm"] else kind


def _check_rows(check: Results) -> list[dict[str, str]]:
    """Return the comparison with the check as rows of text, for the page and the command."""
    tallies = {title: check[name] for name, title in CHECK_FIGURES.items()}
    return [
        {
            "figure": title,
            "count": f"{each['count']:,} of {each['of']:,}",
            "share": UNKNOWN if each["value"] is None else f"{each['value']:.0%}",
            "interval": " to ".join(f"{end:.0%}" for end in each["ci"] or ()),
        }
        for title, each in tallies.items()
    ]
