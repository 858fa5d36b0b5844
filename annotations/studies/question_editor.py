"""The part of a form in which Questions are added, edited, reordered and removed. It needs no JavaScript.

The form holds every Question as it was typed. Each of the editor's buttons sends it, and gets it back with one change.
A page includes `studies/question_editor.html` inside its own form, and stores `editor.checked()` unless `was_changed`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Any, NamedTuple, Self

from django.http import QueryDict

from annotations.studies.operations import READY_SETS
from annotations.studies.questions import MAX_OPTIONS, MAX_QUESTIONS, NOT_SAID, Kind, Question, checked_questions

KIND_LABELS = {
    Kind.CHOICE: "Choice",
    Kind.SCALE: "Likert scale",
    Kind.SLIDER: "Slider from 0 to 100",
    Kind.TEXT: "Free text",
    Kind.COMPARISON: "Comparison of A and B",
}
_FIXED_OPTIONS = {
    Kind.SLIDER: ("Label at 0", "Label at 100"),
    Kind.TEXT: (),
    Kind.COMPARISON: ("Label for A", "Label for B", "Label for no difference"),
}
_FIRST_OPTIONS = {Kind.CHOICE: 4, Kind.SCALE: 5}


class OptionInput(NamedTuple):
    label: str
    text: str
    is_key: bool


@dataclass
class Typed:
    """One Question as it stands in the form, where it may still be incomplete."""

    kind: Kind
    name: str = ""
    text: str = ""
    options: list[str] = field(default_factory=list)
    start: int = 1
    of_each: bool = False
    required: bool = True
    key: int | None = None
    drafted_by: str = ""

    @classmethod
    def blank(cls, kind: Kind) -> Self:
        options = [""] * _FIRST_OPTIONS.get(kind, 0)
        return cls(kind, options=options, of_each=kind in (Kind.SCALE, Kind.SLIDER), required=kind is not Kind.TEXT)

    @classmethod
    def of(cls, question: Question, number: int) -> Self:
        """Return a stored Question. A name that is only its number is left blank, so that it follows a move."""
        name = "" if question["name"] == f"Q{number}" else question["name"]
        values: dict[str, Any] = {**question, "options": list(question["options"])}
        values.update(name=name, kind=Kind(question["kind"]))
        return cls(**values)

    @classmethod
    def posted(cls, data: QueryDict, prefix: str) -> Self:
        start = _whole_number(data.get(f"{prefix}-start", ""))
        return cls(
            Kind(data.get(f"{prefix}-kind", "")),
            name=data.get(f"{prefix}-name", ""),
            text=data.get(f"{prefix}-text", ""),
            options=data.getlist(f"{prefix}-option")[:MAX_OPTIONS],
            start=1 if start is None else start,
            of_each=f"{prefix}-of_each" in data,
            required=f"{prefix}-required" in data,
            key=_whole_number(data.get(f"{prefix}-key", "")),
            drafted_by=data.get(f"{prefix}-drafted_by", ""),
        )

    @property
    def kind_label(self) -> str:
        return KIND_LABELS[self.kind]

    @property
    def can_grow(self) -> bool:
        return self.kind in _FIRST_OPTIONS and len(self.options) < MAX_OPTIONS

    @property
    def is_not_said(self) -> bool:
        return self.key == NOT_SAID

    def inputs(self) -> list[OptionInput]:
        """Return an input for each option or label."""
        labels: Sequence[str]
        if self.kind is Kind.CHOICE:
            labels = [f"Option {letter}" for letter in ascii_uppercase[: len(self.options)]]
        elif self.kind is Kind.SCALE:
            labels = [f"Label of point {number}" for number in range(1, len(self.options) + 1)]
        else:
            labels = _FIXED_OPTIONS[self.kind]
        texts = [*self.options, *[""] * len(labels)]
        return [OptionInput(label, texts[place], place == self.key) for place, label in enumerate(labels)]

    def as_given(self) -> dict[str, Any]:
        """Return what `checked_questions` takes. A choice's blank options are left out, and its key follows."""
        given = dict(vars(self))
        filled = [place for place, text in enumerate(self.options) if text.strip()]
        if self.kind is Kind.CHOICE or (self.kind is not Kind.SCALE and not filled):
            given["options"] = [self.options[place] for place in filled]
        if self.key is not None and self.key != NOT_SAID:
            given["key"] = filled.index(self.key) if self.key in filled else None
        return given


def _whole_number(text: str) -> int | None:
    return int(text) if len(text) < 10 and text.removeprefix("-").isdecimal() else None


class QuestionEditor:
    """The Questions in `data`, after any change that a button asked for, or the `stored` ones if nothing was sent.

    `ready_sets` names the sets on offer. With `two_texts` a Question can be asked of each text, and with `keyed` it has
    a right answer. `prefix` starts the name of every input.
    """

    def __init__(
        self,
        data: QueryDict | None,
        stored: Sequence[Question] = (),
        *,
        language: str,
        kinds: Collection[Kind],
        ready_sets: Collection[str] = (),
        two_texts: bool = False,
        keyed: bool = False,
        prefix: str = "questions",
    ) -> None:
        self.language, self.two_texts, self.keyed, self.prefix = language, two_texts, keyed, prefix
        self.kinds = {kind: KIND_LABELS[kind] for kind in kinds}
        self.ready_sets = {name: READY_SETS[name] for name in ready_sets}
        self.focus: int | None = None
        """The place of the Question that was just changed, where the page then opens."""
        self.was_changed = data is not None and f"{prefix}-change" in data
        """Whether one of the editor's own buttons sent the form, which must then be shown again and not stored."""
        if data is None:
            self.questions = [Typed.of(each, number) for number, each in enumerate(stored, 1)]
            return
        prefixes = (f"{prefix}-{place}" for place in range(MAX_QUESTIONS))
        self.questions = [Typed.posted(data, each) for each in prefixes if data.get(f"{each}-kind") in self.kinds]
        verb, _, target = data.get(f"{prefix}-change", "").partition(":")
        if verb == "add":
            self._add(target)
        elif (place := _whole_number(target)) is not None and 0 <= place < len(self.questions):
            self._change(verb, place)

    @property
    def is_full(self) -> bool:
        return len(self.questions) >= MAX_QUESTIONS

    def checked(self) -> list[Question]:
        """Return the Questions, or raise an InputError that names the first one that is not valid."""
        given = [each.as_given() for each in self.questions]
        return checked_questions(given, language=self.language, kinds=self.kinds)

    def _add(self, what: str) -> None:
        """Add a blank Question of a kind, or those of a ready set that are not there yet."""
        self.focus = len(self.questions)
        if what in self.kinds:
            self.questions.append(Typed.blank(Kind(what)))
        elif what in self.ready_sets:
            names = {each.name.casefold() for each in self.questions}
            ready = checked_questions([what], language=self.language)
            self.questions += [Typed.of(each, 0) for each in ready if each["name"] not in names]
        del self.questions[MAX_QUESTIONS:]

    def _change(self, verb: str, place: int) -> None:
        question, self.focus = self.questions[place], place
        if verb in ("up", "down"):
            self.focus = max(0, place - 1) if verb == "up" else place + 1
            self.questions.insert(self.focus, self.questions.pop(place))
        elif verb == "remove":
            del self.questions[place]
        elif verb == "grow" and question.can_grow:
            question.options.append("")
        elif verb == "shrink" and len(question.options) > 2:
            question.options.pop()
