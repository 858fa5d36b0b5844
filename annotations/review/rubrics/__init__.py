"""What a Queue can ask. A rubric is a subclass of `Rubric` in a module of its own, and a line in `annotations.wiring`.

Holding Items, saving, undoing, adjudication, agreement, exports and the pages are shared, and ask the rubric for all
that differs: the fields of its form, its measures and its wording. Every process loads the rubrics when it starts, so
they import numpy and the like only inside functions.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol, Self, TypedDict

from django.contrib.humanize.templatetags.humanize import intcomma
from django.core.paginator import Page
from django.http import QueryDict
from django.urls import reverse
from django.utils.translation import gettext

from annotations.files.text import NOT_TEXT, with_plain_breaks
from annotations.models import Dataset
from annotations.models.review import Hold, Item, Queue, Review, Reviewer, Sample
from annotations.review.passages import few_differences, is_long
from annotations.review.queries.outcomes import Outcome, QuestionAgreement
from annotations.studies.questions import Question
from simplifier.differences import Difference, cut, differences
from simplifier.errors import InputError
from simplifier.metrics.agreement import Level
from simplifier.metrics.display import UNKNOWN

MAX_COMMENT_CHARACTERS = 2000

Answer = Mapping[str, Any]
"""A `label` and the rubric's other fields, as the Reviewer filled them in."""
Results = Mapping[str, Any]
"""A Sample's results or a Queue's summary, with the keys that their rubrics have added."""
Paginate = Callable[[Sequence[Any]], Page]
"""Returns the page of a list that the request asks for."""
Button = Callable[[Reviewer, int, Answer], str | None]
"""Acts on the numbered Item with what is in its form, and returns the message that confirms it, if it has one."""


class Shown(Protocol):
    """What a Reviewer sees of an Item."""

    original: Any
    rewrite: Any
    context: Any
    link: Any


class Wording(TypedDict):
    """An Answer as review/answer.html shows it."""

    label: str
    tags: list[str]
    lines: list[tuple[str, str]]


class Comparison(TypedDict):
    """Two texts, each cut into pieces at the places where they differ."""

    differences: Sequence[Difference]
    original: Sequence[tuple[str, str]]
    rewrite: Sequence[tuple[str, str]]


class Drawn(NamedTuple):
    """One System's reviewed Items, how many of its Outputs each stands for, and the Document that each comes from."""

    outcomes: Sequence[Outcome]
    weights: Sequence[float]
    documents: Sequence[str]


@dataclass(frozen=True)
class Filter:
    """A way to choose among a Queue's Items by one value, on the page, in the API and in `review items`."""

    test: Callable[[Outcome, str], bool]
    text: Callable[[str], str] | None = None
    """Returns what the page calls the filter with this value. By default that is its name and the value."""
    choices: Sequence[str] = ()


class Cell(TypedDict):
    """One System's Measure as a page shows it, with the address of the Items behind it."""

    name: str
    text: str
    interval: str
    n: int
    link: str


@dataclass(frozen=True)
class Measure:
    """A column of a Sample's results: the share of one label or, without a label, the rubric's `mean` rating."""

    heading: str
    title: str
    rubric: str
    label: str | None = None
    ticks: tuple[int, ...] = ()
    """The points that the chart of a mean marks, from one end of its scale to the other. By default, 0 upwards."""

    @property
    def legend(self) -> str:
        """What the note under a table says of this column. Several columns can share it."""
        return self.title

    def of(self, system: Results) -> Results:
        """Return the `value` and its `ci` from one System's results."""
        rates = system[self.rubric]
        return rates["labels"][self.label] if self.label else rates["mean"]

    def scaled(self, system: Results) -> tuple[float | None, list[float] | None]:
        """Return the value and its interval, with shares in percent."""
        factor, found = 100 if self.label else 1, self.of(system)
        return found["value"] and factor * found["value"], found["ci"] and [factor * end for end in found["ci"]]

    def show(self, scaled: float | None) -> str:
        return UNKNOWN if scaled is None else f"{scaled:.{1 if self.label else 2}f}"

    def text(self, system: Results) -> str:
        return self.show(self.scaled(system)[0])

    def interval(self, system: Results) -> str:
        return " to ".join(map(self.show, self.scaled(system)[1] or ()))

    def cell(self, results: Results, name: str) -> Cell:
        system = results["systems"][name]
        return Cell(
            name=name,
            text=self.text(system),
            interval=self.interval(system),
            n=system[self.rubric]["n"],
            link=items_link(results, self.rubric, system=name, label=self.label, reviews=None if self.label else 1),
        )


@dataclass(frozen=True)
class Rubric:
    """A question about each Item of a Queue. As it stands, it asks for one of `labels` about a System's Output."""

    name: str
    title: str
    question: str
    labels: dict[str, str]
    level: Level = "nominal"
    """How Krippendorff's α compares two labels."""
    buttons: dict[str, Button] = field(default_factory=dict, init=False, compare=False)
    """What the rubric's own buttons do, by their names in its form."""

    is_of_outputs: ClassVar[bool] = True
    """Whether a Sample can be drawn for it."""
    is_default: ClassVar[bool] = False
    """Whether a Sample gets it when no rubrics are chosen."""
    takes_questions: ClassVar[bool] = False
    """Whether it asks the Questions that are stored with its Queue. A Sample gets it by being given Questions."""
    pairs_originals: ClassVar[bool] = False
    """Whether a Sample that has it draws originals, each with every System's rewrite, and not single Outputs."""
    derived: ClassVar[tuple[str, ...]] = ()
    """The details that `read` works out, which nobody fills in."""
    passive_buttons: ClassVar[tuple[str, ...]] = ()
    """The buttons that only keep what is in the form and show the Item again."""
    reasons: ClassVar[Mapping[str, str]] = {}
    """The words for each value of the detail `reason`."""
    filters: ClassVar[Mapping[str, Filter]] = {}
    """Its own filters, beside those that every Queue has."""
    source_columns: ClassVar[Mapping[str, Any]] = {"rewrite": str, "systems": dict[str, float]}
    """What lists and exports say of an Item, each with its type: `rewrite`, `systems`, and keys of its `origin`."""
    detail_columns: ClassVar[tuple[str, ...]] = ()
    """The details that an export has."""
    printed_details: ClassVar[tuple[str, ...]] = ()
    """The details that `review items` prints after a label."""
    printed_counts: ClassVar[tuple[str, ...]] = ()
    """The keys of `queue_results` that `review progress` prints with the Queue's size."""
    verb: ClassVar[str] = "review"
    """What people are invited to do."""
    items_name: ClassVar[str] = "Items"
    scripts: ClassVar[tuple[str, ...]] = ()
    """The static files that the Reviewer's pages need beside review.js."""
    queue_template: ClassVar[str] = "review/queue.html"
    item_template: ClassVar[str] = "review/item_texts.html"
    sample_template: ClassVar[str] = ""
    """Its own sections of a Sample's page. They get `sample_context` as `own`."""
    details_record: ClassVar[type | None] = None
    """The TypedDict of the details that it stores, for the API's schema."""
    rates_record: ClassVar[type | None] = None
    """The TypedDict that `rates` returns, for the API's schema."""
    results_record: ClassVar[type | None] = None
    """The TypedDict that `sample_results` or `queue_results` returns, for the API's schema."""

    def asking(self, questions: Sequence[Question]) -> Self:
        """Return the rubric of a Queue that has these Questions."""
        return self

    def item_contexts(self, dataset: Dataset) -> Callable[[str], dict[str, Any]]:
        """Return the function that gives each Item of a new Sample its `context`, from its original."""
        return lambda original: {}

    # The form.

    @property
    def template(self) -> str:
        """The Reviewer's form and guideline. It extends review/screen.html."""
        return f"review/rubrics/{self.name}.html"

    def form_context(self, hold: Hold, typed: Answer, disputed: Sequence[Review], form: QueryDict) -> dict[str, Any]:
        """Return what `template` needs. It must not have the Item itself, which knows its Systems.

        `disputed` has the others' answers, if this Reviewer may see them, and `form` is what they have just sent.
        """
        item = hold.item
        return {
            "texts": compared(item.original, item.rewrite),
            "answers": [self.worded(each.label, each.details) for each in disputed],
        }

    def posted(self, form: QueryDict) -> Answer:
        """Return the Answer in a form, unchecked. The caller drops its blank fields."""
        return {"label": form.get("label")}

    def check_form(self, form: QueryDict) -> None:
        """Refuse a form that is sent as the answer, for a reason that its Answer alone does not show."""

    def read(self, item: Shown, answer: Answer) -> tuple[str, dict[str, Any]]:
        """Check an Answer, and return the label and the details to store. Together they are an Answer again."""
        return one_of(self.labels, answer.get("label"), gettext("Choose one of the answers.")), {}

    def as_typed(self, label: str, details: Answer) -> dict[str, Any]:
        """Return a checked Answer as its form would send it, without blank fields or what `read` worked out."""
        return {"label": label} | {name: value for name, value in details.items() if value and name not in self.derived}

    def agree(self, answers: Sequence[Answer]) -> bool:
        """Return whether these checked Answers need no adjudicator."""
        return len({answer["label"] for answer in answers}) == 1

    def needs_doctor(self, item: Item, answers: Sequence[Answer]) -> bool:
        """Return whether only a doctor may settle an Item that has these checked Answers."""
        return False

    # The wording.

    def invitation(self, reviewer: Reviewer) -> str:
        """Return the paragraph of an invitation that says what is asked of this person."""
        if reviewer.adjudicates:
            asked = gettext("Would you settle our reviewers’ disagreements on their %(aspect)s?")
        else:
            asked = gettext("Would you judge their %(aspect)s?")
        purpose = gettext("We are checking rewrites of medical text for patients.")
        return f"{purpose} {asked % {'aspect': _within_a_sentence(self.title)}}"

    def label_text(self, label: str) -> str:
        text = self.labels.get(label, label)
        return gettext(text) if text.lower() == label.lower() else f"{label}: {_within_a_sentence(text)}"

    def wording(self, label: str, lines: Mapping[str, Any], tags: Sequence[str] = ()) -> Wording:
        """Return a Wording with those of the named `lines` that are not blank."""
        shown = [(name, text) for name, text in lines.items() if text]
        return Wording(label=label and self.label_text(label), tags=list(tags), lines=shown)

    def worded(self, label: str, details: Answer) -> Wording:
        """Return a checked Answer in words."""
        return self.wording(label, {})

    def worded_form(self, item: Item, typed: Answer) -> Wording:
        """Return in words what is in a form, which may be unfinished and has not been checked."""
        return self.worded(typed.get("label", ""), typed)

    def source_name(self, item: Mapping[str, Any]) -> str:
        """Return the name that stands beside a described Item's rewrite."""
        return ", ".join(item.get("systems", ()))

    def printed(self, label: str, details: Answer) -> list[str]:
        """Return the parts of a checked Answer that `review items` prints."""
        return [label, *filter(None, map(details.get, self.printed_details))]

    def exported(self, review: Answer) -> dict[str, Any]:
        """Return its own columns of an export, from a described Review and its details. An empty one gives blanks."""
        return {column: review.get(column, "") for column in self.detail_columns}

    # The results of a Sample, for a rubric of Outputs.

    def measures(self) -> list[Measure]:
        """Return its columns in a Sample's tables and charts. By default these are the share of each label."""
        return [
            Measure(f"{label} %", f"{label}: {_within_a_sentence(text)}", self.name, label)
            for label, text in self.labels.items()
        ]

    def rates(self, drawn: Drawn) -> Results:
        """Return one System's figures, beside the share of each label."""
        return {}

    def question_agreement(self, found: Sequence[Outcome]) -> list[QuestionAgreement]:
        """Return the agreement on each of its Questions, if it takes any."""
        return []

    def sample_results(self, sample: Sample, reviewed: Sequence[Outcome]) -> Results:
        """Return the keys that it adds to every Sample's results. `reviewed` is empty if the Sample doesn't ask it."""
        return {}

    def sample_context(self, results: Results, paginate: Paginate) -> dict[str, Any]:
        return {}

    def print_sample(self, results: Results) -> None:
        """Print what `review results` says after the table of measures."""

    # The results of a Queue that is not part of a Sample.

    def queue_results(self, queue: Queue, found: Sequence[Outcome]) -> Results:
        """Return the keys that it adds to a Queue's summary. `found` has all the Items, reviewed or not."""
        return {}

    def queue_context(self, summary: Results, paginate: Paginate) -> dict[str, Any]:
        """Return what `queue_template` needs beside what every Queue's page gets."""
        return {}

    def print_queue(self, summary: Results) -> None:
        """Print what `review progress` says after the agreement."""

    def reason_rows(self, counts: Mapping[str, int]) -> list[tuple[str, str, int]]:
        """Return each reason that was given, with its words and its count."""
        return [(reason, self.reasons[reason], count) for reason, count in counts.items() if count]


RUBRICS: dict[str, Rubric] = {}
"""Every rubric by its name. `annotations.wiring` fills it, in the order in which they are offered and shown."""


def register_rubric(rubric: Rubric) -> None:
    RUBRICS[rubric.name] = rubric


def rubric_of(queue: Queue) -> Rubric:
    return RUBRICS[queue.rubric_name].asking(queue.questions)


def rubrics_in(results: Results) -> list[Rubric]:
    """Return the rubric of each Queue in a Sample's results."""
    return [RUBRICS[name].asking(results["progress"][name]["questions"]) for name in results["queues"]]


def output_rubrics() -> dict[str, Rubric]:
    """Return the rubrics that a Sample can be drawn for, by name."""
    return {name: rubric for name, rubric in RUBRICS.items() if rubric.is_of_outputs}


def fixed_rubrics() -> dict[str, Rubric]:
    """Return those of the rubrics of Outputs that are chosen by name, since they need no Questions."""
    return {name: rubric for name, rubric in output_rubrics().items() if not rubric.takes_questions}


def default_rubrics() -> list[str]:
    return [name for name, rubric in output_rubrics().items() if rubric.is_default]


def one_of(allowed: Collection[str], value: object, refusal: str) -> str:
    """Return `value` if it is allowed, and otherwise raise `refusal`."""
    if not isinstance(value, str) or value not in allowed:
        raise InputError(refusal)
    return value


def typed_text(what: str, text: str, limit: int = MAX_COMMENT_CHARACTERS) -> str:
    """Check a typed text, and return it trimmed and with plain line breaks. A refusal calls it `what`."""
    if len(text) > limit:
        refusal = gettext("%(what)s is too long: %(length)s characters, and the limit is %(limit)s.")
        raise InputError(refusal % {"what": what, "length": intcomma(len(text)), "limit": intcomma(limit)})
    if control := NOT_TEXT.search(text):
        refusal = gettext("%(what)s has the character %(character)s, which is not text.")
        raise InputError(refusal % {"what": what, "character": f"U+{ord(control[0]):04X}"})
    return text.replace("\r\n", "\n").strip()


def posted_texts(form: QueryDict, *names: str) -> dict[str, str]:
    """Return the named text fields of a form, with plain line breaks."""
    return {name: with_plain_breaks(form.get(name, "")) for name in names}


def compared(original: str, rewrite: str) -> Comparison:
    """Return two texts with their differences. Long ones in which most words differ get none."""
    found = (few_differences if is_long(original, rewrite) else differences)(original, rewrite)
    return Comparison(
        differences=found,
        original=cut(original, [each.before_span for each in found]),
        rewrite=cut(rewrite, [each.after_span for each in found]),
    )


def unmarked(original: str, rewrite: str) -> Comparison:
    """Return two texts in the form that `compared` gives them, without looking for their differences."""
    return Comparison(differences=[], original=cut(original, []), rewrite=cut(rewrite, []))


def items_link(results: Results, rubric: str, **filters: object) -> str:
    """Return the address of the Items of a Sample's Queue that pass those of the filters that are not None."""
    query = {name: str(value) for name, value in filters.items() if value is not None}
    return reverse("queue-items", args=[results["queues"][rubric]], query=query)


def _within_a_sentence(name: str) -> str:
    """Return a name translated or, in English, in lower case. A translation keeps its capitals, which German needs."""
    translated = gettext(name)
    return name.lower() if translated == name else translated
