"""What a Design must say, and the Plan of Pairs in which it says what a Study shows."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.utils.translation import gettext, gettext_noop

from annotations.models import Assignment, Choice, Study, System
from annotations.models.studies import CONSENT, DEBRIEF, INSTRUCTIONS, QUESTION, WARNING
from annotations.models.tokens import digest
from annotations.studies.fields import Field, pair_fields
from annotations.studies.questions import Kind, Question
from simplifier.errors import InputError
from simplifier.metrics.designs.answers import CONTROL, arm_name

ORIGINAL = CONTROL
"""The name under which results list the original texts, beside the Systems."""

_OWN_INSTRUCTIONS = gettext_noop(
    "You will see two versions of a piece of medical text. Read both, then answer the question about them. You need no "
    "medical knowledge. Please don't look anything up."
)


class Versions(NamedTuple):
    """One Sentence's texts as Workers would see them. The original stands in for a missing Output."""

    sentence_id: int
    original: str
    outputs: dict[str, str]
    """Each System's text, by its name."""
    original_number: int
    document: str


class Use(NamedTuple):
    """What the answers to a Pair count for: a Sentence's version by `system`, compared with that by `rival`, if any."""

    sentence_id: int
    system: str
    rival: str = ""


@dataclass
class PlannedPair:
    """What a Seat would show, before anything is stored. StudyPair explains the fields."""

    key: str
    original: str
    candidate: str
    original_number: int
    source: str = ""
    questions: list[Question] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)

    @property
    def systems(self) -> list[str]:
        return list(dict.fromkeys(use.system for use in self.uses))

    def in_both_orders(self) -> list[tuple[str, tuple[str, str]]]:
        """Return each side on which the original can stand, with the texts at A and at B."""
        return [("a", (self.original, self.candidate)), ("b", (self.candidate, self.original))]

    def cleared_texts(self) -> Iterator[str]:
        """Yield all that an owner must clear before Workers see the Pair."""
        yield from (self.original, self.candidate)
        if self.source:
            yield self.source
        yield from _texts_of(self.questions)


def _texts_of(questions: Sequence[Question]) -> Iterator[str]:
    for question in questions:
        yield from (question["text"], *question["options"])


@dataclass
class Plan:
    """All the Pairs of a Study. A Design adds them, and equal ones become one."""

    systems: list[System]
    size: int = 0
    """The number of Sentences."""
    missing: Counter[int] = field(default_factory=Counter)
    """The number of missing Outputs, by System id."""
    ties: list[Use] = field(default_factory=list)
    """The comparisons of two identical Outputs in a ranking, which count as ties and are never shown."""
    by_key: dict[str, PlannedPair] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    """The Study's own Questions and its questionnaire, which an owner clears with the texts."""
    left_out: list[int] = field(default_factory=list)
    """The ids of the Sentences that the Design can't use."""

    def add(self, pair: PlannedPair, use: Use) -> None:
        self.by_key.setdefault(pair.key, pair).uses.append(use)

    @property
    def pairs(self) -> list[PlannedPair]:
        return list(self.by_key.values())

    def cleared_texts(self) -> Iterator[str]:
        for pair in self.by_key.values():
            yield from pair.cleared_texts()
        yield from _texts_of(self.questions)

    @property
    def digest(self) -> str:
        """A digest of the exact texts, so that clearing them covers no others."""
        return digest(*self.cleared_texts())


def questions_digest(questions: Sequence[Question]) -> str:
    """Return a digest that is the same however a database has ordered the Questions' keys."""
    return digest(json.dumps(questions, sort_keys=True))


class Design(ABC):
    """A kind of Study. The defaults here are those of a page with two texts, between which a Worker chooses."""

    name: str
    settings: tuple[str, ...] = ("sides", "ratings", "practice", "once_per_original", "reuse", "questions", "labels")
    """Which of `operations.PARTICULAR_SETTINGS` apply. The others must keep their defaults."""
    usual_settings: Mapping[str, object] = {}
    """The Settings with which a draft starts on taking this Design, where they differ from the defaults."""
    question_kinds: tuple[Kind, ...] = tuple(Kind)
    has_text_questions = False
    """Whether each Sentence has Questions of its own, which are stored as TextQuestions."""
    compares = True
    """Whether a page shows two texts and asks for a Choice. Otherwise it shows one text, with Questions."""
    reports_gain = False
    """Whether its results are gains, which rest on Changes. Those of the other Designs rest on Showings."""
    has_baseline = False
    """Whether the first System's Output stands in the original's place."""
    runs_in_rounds = False
    one_reading = False
    """Whether a Worker never meets an `original_number` twice, and their first answers stand."""
    can_be_extended = False
    """Whether Systems can be added to a closed Study, in a follow-up that reuses its answers."""

    def for_systems(self, count: int) -> "Design":
        """Return the Design that serves a researcher who chose this one for so many Systems."""
        return self

    def usual_questions(self, study: Study) -> list[str]:
        """Return the ready sets that a draft asks until its researcher chooses other Questions."""
        return []

    def check(self, study: Study, systems: Sequence[System], sentences: int) -> None:  # noqa: B027
        """Refuse a draft with these Systems and so many Sentences, if the Design cannot serve it."""

    @staticmethod
    def refuse_names(systems: Sequence[System], *arms: str) -> None:
        """Refuse a System that results could not tell from one of the Design's own arms."""
        for system in systems:
            if arm_name(system.name) in arms:
                raise InputError(f"The name “{system.name}” stands for a control here. Leave that system out.")

    @abstractmethod
    def add_pairs(self, plan: Plan, study: Study, sentences: Sequence[Versions]) -> None:
        """Add to the Plan what the Study's Seats show of these Sentences."""

    def why_empty(self) -> str:
        """Say why a draft without Pairs can't be opened."""
        return "No output differs from the text that it would be compared with, so the study can't be opened."

    def wording(self, study: Study) -> dict[str, str]:
        """Return our English for each text that Workers read, by the name of its Setting. It is translated later."""
        instructions = _OWN_INSTRUCTIONS if study.has_own_question else INSTRUCTIONS
        texts = {"question": QUESTION, "instructions": instructions, "warning": WARNING}
        return texts | {"consent": CONSENT, "debrief": DEBRIEF}

    def fields(self, study: Study, assignment: Assignment) -> list[Field]:
        """Return the Fields that a Worker fills in for a Pair, beside any Choice."""
        return pair_fields(study.questions, original_at_a=assignment.original_at_a)

    def choice_labels(self, study: Study) -> dict[str, str]:
        """Return the label of each Choice in the active language. An attention check asks for one of them too."""
        if not (study.has_own_question or study.comparative):
            usual = [str(label) for label in Choice.labels]
        else:
            usual = [gettext("Text A"), gettext("Text B"), gettext("No difference"), gettext("I can’t tell")]
        if study.comparative and study.language.partition("-")[0] == "en":
            usual[:2] = [f"A is {study.comparative}", f"B is {study.comparative}"]
        own = (study.label_a, study.label_b, study.label_same, study.label_neither)
        return {choice: label or ours for choice, label, ours in zip(Choice.values, own, usual, strict=True)}


class OneTextDesign(Design):
    """A Design whose page shows one text, with Questions about it."""

    compares = False

    def choice_labels(self, study: Study) -> dict[str, str]:
        colours = gettext("Red"), gettext("Green"), gettext("Blue"), gettext("Yellow")
        return dict(zip(Choice.values, colours, strict=True))
