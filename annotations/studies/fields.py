"""Questions as the fields of one reader's page, and that page's form read back into the answers that are stored.

A browser sees only a field's number and an option's place on the page. It learns neither a key nor which text is which.
"""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from django.utils.translation import gettext

from annotations.files.text import as_report
from annotations.studies.questions import NOT_SAID, SLIDER_END, Kind, Question
from simplifier.errors import InputError

LONG_CHARACTERS = 900
"""A longer text overfills a phone's screen, so its page is laid out for whole documents."""
Value = int | str
"""A choice's option number from 0, a scale's or a slider's number, a comparison's verdict (S, F or E), or free text."""
Answers = dict[str, Value | list[Value | None]]
"""The answers by Question name. One that is asked of each text has a list: for the original, then the candidate."""


class Option(NamedTuple):
    stored: Value
    label: str
    point: str = ""
    """The number that a scale shows with the label."""


@dataclass
class Field:
    """One input on a page. A form sends the place of the chosen option among `options`, from 0."""

    name: str
    question: Question
    options: list[Option] = field(default_factory=list)
    letter: str = ""
    """The text that it is about, A or B, if the Question is asked of each."""
    index: int = 0
    """That text's place in the stored list."""
    sent: str = ""
    """What a form sent for it earlier, when a reader comes back to change their answer."""


def plain_fields(questions: Sequence[Question], prefix: str = "q") -> list[Field]:
    """Return a Field for each Question, with its options in the researcher's order."""
    return [Field(f"{prefix}{number}", each, _options(each)) for number, each in enumerate(questions, 1)]


def _options(question: Question) -> list[Option]:
    if question["kind"] == Kind.SCALE:
        points = enumerate(question["options"], question["start"])
        return [Option(point, label, str(point).replace("-", "−")) for point, label in points]
    if question["kind"] == Kind.CHOICE:
        return [Option(number, label) for number, label in enumerate(question["options"])]
    return []


def pair_fields(questions: Sequence[Question], *, original_at_a: bool) -> list[Field]:
    """Return the Fields of a page with two texts, whose answers are stored by text and not by side."""
    fields = []
    for each in plain_fields(questions):
        if each.question["kind"] == Kind.COMPARISON:
            labels = each.question["options"] or [gettext("Text A"), gettext("Text B"), gettext("No difference")]
            each.options = list(map(Option, "FSE" if original_at_a else "SFE", labels))
            fields.append(each)
        elif each.question["of_each"]:
            at_a, at_b = (0, 1) if original_at_a else (1, 0)
            fields.append(Field(f"{each.name}a", each.question, each.options, "A", at_a))
            fields.append(Field(f"{each.name}b", each.question, each.options, "B", at_b))
        else:
            fields.append(each)
    return fields


def shuffled_fields(questions: Sequence[Question], *, seed: str, has_text: bool) -> list[Field]:
    """Return the Fields of a comprehension test, with each Question's options shuffled by `seed`.

    "The text doesn't say" comes last. A reader without a text isn't offered it, since they are asked to guess.
    """
    chance, fields = random.Random(seed), plain_fields(questions)
    for each in fields:
        chance.shuffle(each.options)
        if has_text:
            each.options.append(Option(NOT_SAID, gettext("The text doesn’t say")))
    return fields


def read_fields(fields: Sequence[Field], form: Mapping[str, str]) -> Answers:
    """Return the answers in a form, and refuse one that leaves a required Field open."""
    answers: Answers = {}
    for each in fields:
        value = _value(each, form.get(each.name, "").strip())
        if value is None and each.question["required"]:
            raise InputError(gettext("Please answer every question."))
        if value is not None and each.letter:
            cast(list[Value | None], answers.setdefault(each.question["name"], [None, None]))[each.index] = value
        elif value is not None:
            answers[each.question["name"]] = value
    return answers


def fill_in_as_sent(fields: Sequence[Field], form: Mapping[str, str]) -> list[str]:
    """Set each Field's `sent` from a form that was refused, and return the names of the required ones left open."""
    for each in fields:
        each.sent = form.get(each.name, "").strip()
    return [each.name for each in fields if each.question["required"] and _value(each, each.sent) is None]


def _value(field: Field, sent: str) -> Value | None:
    if field.question["kind"] == Kind.TEXT:
        return as_report(sent) or None
    values = range(SLIDER_END + 1) if field.question["kind"] == Kind.SLIDER else [each.stored for each in field.options]
    is_number = sent.isdecimal() and len(sent) <= len(str(SLIDER_END))
    return values[int(sent)] if is_number and int(sent) < len(values) else None


def fill_in(fields: Sequence[Field], answers: Answers) -> None:
    """Set each Field's `sent` to what a form would send for the stored answer."""
    for each in fields:
        stored = answers.get(each.question["name"])
        value = stored[each.index] if isinstance(stored, list) else stored
        if value is not None:
            each.sent = str([option.stored for option in each.options].index(value) if each.options else value)
