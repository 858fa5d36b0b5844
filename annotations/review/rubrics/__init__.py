"""What a Queue can ask."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from annotations.files.text import check_text
from annotations.models.review import Queue
from simplifier.errors import InputError
from simplifier.metrics.agreement import Level

Answer = Mapping[str, Any]
"""A `label` and the rubric's other fields, as the Reviewer filled them in."""

MAX_COMMENT_CHARACTERS = 2000


class Shown(Protocol):
    """What a Reviewer sees of an Item."""

    original: Any
    rewrite: Any
    context: Any
    link: Any


@dataclass(frozen=True)
class Rubric:
    name: str
    title: str
    question: str
    labels: dict[str, str]
    level: Level = "nominal"
    derived: ClassVar[tuple[str, ...]] = ()
    """The details that `read` works out, which nobody fills in."""

    def read(self, item: Shown, answer: Answer) -> tuple[str, dict[str, Any]]:
        """The checked label and details. Together they are an Answer again."""
        return one_of(self.labels, answer.get("label"), "Choose one of the answers."), {}

    def as_typed(self, label: str, details: Answer) -> dict[str, Any]:
        """Return a checked Answer as its form would send it, without blank fields or what `read` worked out."""
        return {"label": label} | {name: value for name, value in details.items() if value and name not in self.derived}

    def agree(self, answers: Sequence[Answer]) -> bool:
        """Whether these checked Answers need no adjudicator."""
        return len({answer["label"] for answer in answers}) == 1


def one_of(allowed: Collection[str], value: object, refusal: str) -> str:
    if not isinstance(value, str) or value not in allowed:
        raise InputError(refusal)
    return value


def typed_text(what: str, text: str, limit: int = MAX_COMMENT_CHARACTERS) -> str:
    check_text(what, text, limit)
    return text.replace("\r\n", "\n").strip()


RUBRICS: dict[str, Rubric] = {}
"""Every rubric by its name. `annotations.wiring` fills it."""


def register_rubric(rubric: Rubric) -> None:
    RUBRICS[rubric.name] = rubric


def rubric_of(queue: Queue) -> Rubric:
    return RUBRICS[queue.rubric_name]
