"""The rubric that is made of a researcher's own Questions, which are stored with its Queue.

Every Review has the one label ANSWERED, and its details hold the answers. A choice is stored in its option's words.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, Self, TypedDict

from django.http import QueryDict
from django.utils.translation import gettext, gettext_noop

from annotations.files.text import with_plain_breaks
from annotations.models.review import Hold, Item, Review, Reviewer
from annotations.review.printing import print_question_agreement, print_section
from annotations.review.queries.outcomes import Outcome, QuestionAgreement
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
    compared,
    items_link,
)
from annotations.studies.fields import (
    LONG_CHARACTERS,
    Field,
    Option,
    Value,
    fill_in,
    fill_in_as_sent,
    plain_fields,
    read_fields,
)
from annotations.studies.operations import READER_SETS
from annotations.studies.questions import SLIDER_END, Kind, Question, checked_questions, offered_ends
from simplifier.errors import InputError
from simplifier.metrics.agreement import Level, conger_kappa, krippendorff_alpha
from simplifier.metrics.proportion import Estimate, weighted_mean, weighted_share

ANSWERED = "answered"
KINDS = (Kind.CHOICE, Kind.SCALE, Kind.SLIDER, Kind.TEXT)
AGREEING_SPREAD = 0.25
"""The part of a scale's or a slider's length by which two answers can differ and still be the same opinion."""


class QuestionDetails(TypedDict, total=False):
    """The answers by Question name: a choice's option, a scale's or a slider's number, or free text."""

    answers: dict[str, Value]


class QuestionRates(TypedDict):
    """One System's figures for one Question, over the `n` Items that have an answer to it.

    A scale and a slider have a `mean`. A choice and a scale have `shares`, by option or by point.
    """

    n: int
    mean: Estimate | None
    shares: dict[str, Estimate]


class RatesByQuestion(TypedDict):
    answers: dict[str, QuestionRates]


@dataclass(frozen=True)
class QuestionMeasure(Measure):
    """The mean answer to the named Question or, with a `label`, the share of that option."""

    question: str = ""
    meaning: str = ""

    @property
    def legend(self) -> str:
        return f"{self.question}: {self.meaning}"

    def of(self, system: Results) -> Results:
        rates = system[self.rubric]["answers"][self.question]
        return rates["shares"][self.label] if self.label else rates["mean"]

    def cell(self, results: Results, name: str) -> Cell:
        wanted = {"answer": f"{self.question}={self.label}"} if self.label else {"answered": self.question}
        return {
            **super().cell(results, name),
            "n": results["systems"][name][self.rubric]["answers"][self.question]["n"],
            "link": items_link(results, self.rubric, system=name, **wanted),
        }


@dataclass(frozen=True)
class OwnQuestions(Rubric):
    """Asks all of `questions` about an Output on one page. An Answer has what the form sent for each Field."""

    questions: Sequence[Question] = ()

    takes_questions = True
    scripts = ("fields.js", "questions.js")
    details_record, rates_record = QuestionDetails, RatesByQuestion
    sample_template = "review/rubrics/questions_sample.html"
    filters = {
        "answered": Filter(
            lambda outcome, name: bool(_given(name, (each.details for each in outcome.reviews))),
            lambda name: f"With an answer to {name}",
        ),
        "answer": Filter(
            lambda outcome, wanted: any(
                f"{name}={value}" == wanted
                for each in outcome.deciding
                for name, value in each.details.get("answers", {}).items()
            )
        ),
    }

    def asking(self, questions: Sequence[Question]) -> Self:
        return replace(self, questions=questions)

    def fields(self) -> list[Field]:
        """Return a Field for each Question, with nothing filled in."""
        return [_field_storing_words(each) for each in plain_fields(self.questions)]

    @property
    def closed_questions(self) -> list[Question]:
        """The Questions whose answers can be counted and compared, which are all but free text."""
        return [each for each in self.questions if each["kind"] != Kind.TEXT]

    def form_context(self, hold: Hold, typed: Answer, disputed: Sequence[Review], form: QueryDict) -> dict[str, Any]:
        item, fields, others = hold.item, self.fields(), [each.details for each in disputed]
        unanswered = fill_in_as_sent(fields, typed or self._undisputed(others))
        is_long = max(len(item.original), len(item.rewrite)) > LONG_CHARACTERS
        was_refused = "label" in form and form.get("item") == str(item.number)
        # In a rewritten document nearly every word differs, so marks would only make it harder to read.
        unmarked = {"original": item.original, "rewrite": item.rewrite}
        return {
            "texts": unmarked if is_long else compared(item.original, item.rewrite),
            "is_long": is_long,
            "answers": [self.worded(ANSWERED, each) for each in others],
            "in_dispute": [each["text"] for each in self._in_dispute(others)],
            "fields": fields,
            "unanswered": unanswered if was_refused else [],
        }

    def _undisputed(self, others: Sequence[Answer]) -> Answer:
        """Return what an adjudicator's form starts with: the answers on which the Reviewers did not differ at all."""
        given = {each["name"]: set(_given(each["name"], others)) for each in self.closed_questions}
        same = {name: values.pop() for name, values in given.items() if len(values) == 1}
        return self.as_typed(ANSWERED, {"answers": same})

    def posted(self, form: QueryDict) -> Answer:
        sent = {each.name: with_plain_breaks(form.get(each.name, "")) for each in self.fields()}
        return {**super().posted(form), **sent}

    def read(self, item: Shown, answer: Answer) -> tuple[str, dict[str, Any]]:
        label, _ = super().read(item, answer)
        sent = self.as_typed(label, answer) if "answers" in answer else answer
        fields = self.fields()
        answers = read_fields(fields, sent)
        for each in fields:
            is_lost = sent.get(each.name, "").strip() and each.question["name"] not in answers
            if is_lost and each.question["kind"] == Kind.SLIDER:
                raise InputError(gettext("A slider takes a whole number from 0 to 100."))
        return label, {"answers": answers}

    def as_typed(self, label: str, details: Answer) -> dict[str, Any]:
        fields = self.fields()
        fill_in(fields, details["answers"])
        return {"label": label} | {each.name: each.sent for each in fields if each.sent}

    def agree(self, answers: Sequence[Answer]) -> bool:
        return not self._in_dispute(answers)

    def _in_dispute(self, answers: Sequence[Answer]) -> list[Question]:
        return [each for each in self.closed_questions if not _are_alike(each, _given(each["name"], answers))]

    def invitation(self, reviewer: Reviewer) -> str:
        if reviewer.adjudicates:
            asked = gettext("Would you settle the answers on which our reviewers disagree?")
        else:
            asked = gettext("Would you answer a few questions about each?")
        return " ".join([gettext("We are checking rewrites of medical text for patients."), asked])

    def worded(self, label: str, details: Answer) -> Wording:
        given = details["answers"]
        answered = [each for each in self.fields() if each.question["name"] in given]
        lines = [(each.question["text"], _in_words(each, given[each.question["name"]])) for each in answered]
        return Wording(label="" if lines else gettext("No answer"), tags=[], lines=lines)

    def worded_form(self, item: Item, typed: Answer) -> Wording:
        optional = [replace(each, question={**each.question, "required": False}) for each in self.fields()]
        return self.worded(ANSWERED, {"answers": read_fields(optional, typed)})

    def printed(self, label: str, details: Answer) -> list[str]:
        return [f"{name}: {value}" for name, value in details["answers"].items()]

    def exported(self, review: Answer) -> dict[str, Any]:
        # The prefix keeps a Question that is named "label" or "item" apart from the export's own column.
        return {f"answer_{each['name']}": review.get("answers", {}).get(each["name"], "") for each in self.questions}

    def measures(self) -> list[Measure]:
        return [measure for each in self.closed_questions for measure in self._measures_of(each)]

    def _measures_of(self, question: Question) -> list[QuestionMeasure]:
        name, text, options = question["name"], question["text"], question["options"]
        if question["kind"] == Kind.CHOICE:
            return [
                QuestionMeasure(f"{name}: {each} %", f"{text} {each}", self.name, each, question=name, meaning=text)
                for each in options
            ]
        ends = offered_ends(question)
        labels = (options[0], options[-1]) if options else ("", "")
        low, high = map(_numbered, ends, labels)
        title = f"{text} Mean, from {low} to {high}"
        ticks = (0, SLIDER_END // 2, SLIDER_END) if question["kind"] == Kind.SLIDER else range(ends[0], ends[1] + 1)
        return [QuestionMeasure(f"{name}, mean", title, self.name, ticks=tuple(ticks), question=name, meaning=title)]

    def rates(self, drawn: Drawn) -> RatesByQuestion:
        return RatesByQuestion(answers={each.question["name"]: _rates(each, drawn) for each in self.fields()})

    def question_agreement(self, found: Sequence[Outcome]) -> list[QuestionAgreement]:
        return [_agreement(each, found) for each in self.closed_questions]

    def sample_context(self, results: Results, paginate: Paginate) -> dict[str, Any]:
        free = [each for each in self.questions if each["kind"] == Kind.TEXT]
        return {
            "progress": results["progress"][self.name],
            "free_texts": [(each["text"], items_link(results, self.name, answered=each["name"])) for each in free],
        }

    def print_sample(self, results: Results) -> None:
        print_section(
            "Questions", [{key: each.get(key) for key in ("name", "kind", "text")} for each in self.questions]
        )
        print_question_agreement(results["progress"][self.name])


OWN_QUESTIONS = OwnQuestions(
    "questions",
    gettext_noop("Questions"),
    gettext_noop("Answer these questions about the rewrite"),
    {ANSWERED: "Answered"},
)


def experts_questions(given: Sequence[Mapping[str, Any] | str], language: str) -> list[Question]:
    """Return valid Questions about one Output. Each given one is a Question's keys, or the name of a ready set."""
    if about_readers := [each for each in given if each in READER_SETS]:
        raise InputError(f"The ready set {about_readers[0]} asks about a reader, and not about a text.")
    return checked_questions(given, language=language, kinds=KINDS)


def _field_storing_words(field: Field) -> Field:
    if field.question["kind"] != Kind.CHOICE:
        return field
    return replace(field, options=[Option(each.label, each.label) for each in field.options])


def _given(name: str, reviews: Iterable[Answer]) -> list[Any]:
    """Return the answers to the named Question in these Reviews' details, without those that left it open."""
    return [each["answers"][name] for each in reviews if name in each.get("answers", ())]


def _are_alike(question: Question, values: Sequence[Any]) -> bool:
    if question["kind"] == Kind.CHOICE or not values:
        return len(set(values)) <= 1
    low, high = offered_ends(question)
    return max(values) - min(values) <= AGREEING_SPREAD * (high - low)


def _numbered(point: Value, label: str) -> str:
    number = str(point).replace("-", "−")
    return f"{number} ({label})" if label else number


def _in_words(field: Field, value: Value) -> str:
    if field.question["kind"] != Kind.SCALE:
        return str(value)
    return _numbered(value, next(each.label for each in field.options if each.stored == value))


def _rates(field: Field, drawn: Drawn) -> QuestionRates:
    question, is_free = field.question, field.question["kind"] == Kind.TEXT
    answers: list[list[Any]] = []
    weights: list[float] = []
    documents: list[str] = []
    for outcome, weight, document in zip(*drawn, strict=True):
        reviews = outcome.reviews if is_free else outcome.deciding
        if given := _given(question["name"], (each.details for each in reviews)):
            answers.append(given)
            weights.append(weight)
            documents.append(document)
    shares = {
        str(option.stored): weighted_share(
            [each.count(option.stored) / len(each) for each in answers], weights, documents
        )
        for option in field.options
    }
    has_mean = question["kind"] in (Kind.SCALE, Kind.SLIDER)
    mean = weighted_mean(list(map(fmean, answers)), weights, offered_ends(question), documents) if has_mean else None
    return QuestionRates(n=len(answers), mean=mean, shares=shares)


def _agreement(question: Question, found: Sequence[Outcome]) -> QuestionAgreement:
    name = question["name"]
    by_reviewer = (
        {each.reviewer: value for each in outcome.independent for value in _given(name, [each.details])}
        for outcome in found
    )
    shared = [each for each in by_reviewer if len(each) > 1]
    units = [list(each.values()) for each in shared]
    level: Level = "nominal" if question["kind"] == Kind.CHOICE else "ordinal"
    return QuestionAgreement(
        name=name,
        text=question["text"],
        items=len(units),
        agreed=fmean(_are_alike(question, each) for each in units) if units else None,
        alpha=krippendorff_alpha(units, level),
        level=level,
        # Two people hardly ever pick the very same one of a slider's 101 numbers, and κ counts nothing else.
        kappa=None if question["kind"] == Kind.SLIDER else conger_kappa(shared),
    )
