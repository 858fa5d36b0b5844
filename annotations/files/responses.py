"""One worker's answer to one pair, and the fields in which our HIT page sends it."""

from collections.abc import Mapping
from typing import NamedTuple

CHOICES = ("a", "b", "same", "neither")
RATINGS = ("1", "2", "3", "4", "5")
MAX_REPORT_CHARACTERS = 1000
TRAINING_ANSWERS = {"yes": True, "no": False}


class Response(NamedTuple):
    choice: str = ""
    """As shown. Blank if it was skipped or can't be read."""
    swapped: bool = False
    """The page showed its two texts the other way round."""
    ratings: tuple[int, int] | None = None
    check: tuple[str, str] | None = None
    """An attention check's wanted and given answers."""
    report: str = ""
    consent_version: str = ""
    medical_training: bool | None = None
    first_language: str = ""


def ratings_in(fields: Mapping[str, object]) -> tuple[int, int] | None:
    a, b = fields.get("rating_a"), fields.get("rating_b")
    return (int(str(a)), int(str(b))) if a in RATINGS and b in RATINGS else None


def as_report(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))[:MAX_REPORT_CHARACTERS]


def as_language(text: str) -> str:
    return as_report(text).capitalize()[:50]


def hit_response(fields: Mapping[str, str]) -> Response:
    choice, check = fields.get("choice", ""), (fields.get("check_wanted", ""), fields.get("check_given", ""))
    return Response(
        choice=choice if choice in CHOICES and fields.get("swapped") in ("0", "1") else "",
        swapped=fields.get("swapped") == "1",
        ratings=ratings_in(fields),
        check=check if set(check) <= set(CHOICES) else None,
        report=as_report(fields.get("problem", "")),
        consent_version=as_report(fields.get("consent", "")).removeprefix("v")[:16],
        medical_training=TRAINING_ANSWERS.get(fields.get("training", "")),
        first_language=as_language(fields.get("first_language", "")),
    )
