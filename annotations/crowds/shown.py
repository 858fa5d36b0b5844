"""What a Worker was shown and what they answered, in words that a researcher can read, whatever the Design."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypedDict

from django.db.models import QuerySet

from annotations.models import Study, StudyPair
from annotations.studies.designs import design_of
from annotations.studies.fields import Answers, Value
from annotations.studies.questions import NOT_SAID, Kind, Question


class ShownTexts(TypedDict):
    """A Pair's texts, and whose each is. Where the Design shows one text, `original` and `original_by` are blank."""

    source: str
    original: str
    candidate: str
    original_by: str
    candidate_by: str


class GivenAnswer(TypedDict):
    name: str
    question: str
    answer: str
    right: bool | None
    """Whether it is the key. None for a Question that has no key."""


def shown_texts(study: Study, pairs: QuerySet[StudyPair]) -> dict[int, ShownTexts]:
    """Return the texts of these Pairs, by their ids."""
    design = design_of(study)
    authors: dict[int | None, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    if not design.reports_gain:
        for pair, rival, system in study.showings.filter(study_pair__in=pairs).values_list(
            "study_pair", "rival", "system"
        ):
            authors[pair][0].add(rival)
            authors[pair][1].add(system)
    usual = [system.name for system in study.systems.all()] if design.has_baseline else ["Original", "Rewrite"]
    found = {}
    for pk, source, original, candidate in pairs.values_list("pk", "source", "original", "candidate"):
        first, second = (", ".join(sorted(names)) for names in authors[pk]) if pk in authors else usual
        found[pk] = ShownTexts(
            source=source, original=original, candidate=candidate, original_by=first, candidate_by=second
        )
    return found


def given_answers(questions: Sequence[Question], answers: Answers, by: Sequence[str] = ()) -> list[GivenAnswer]:
    """Return stored answers with their Questions and labels. `by` says whose the original and the candidate are."""
    given = []
    for question in questions:
        if (stored := answers.get(question["name"])) is None:
            continue
        if isinstance(stored, list):
            of_each = zip(by, stored, strict=True)
            worded = "; ".join(f"{name}: {_worded(question, each, by)}" for name, each in of_each if each is not None)
        else:
            worded = _worded(question, stored, by)
        right = stored == question["key"] if "key" in question else None
        given.append(GivenAnswer(name=question["name"], question=question["text"], answer=worded, right=right))
    return given


def _worded(question: Question, value: Value, by: Sequence[str]) -> str:
    if question["kind"] == Kind.COMPARISON:
        return {"F": by[0], "S": by[1]}.get(str(value), "No difference")
    if question["kind"] == Kind.CHOICE:
        return "The text doesn’t say" if value == NOT_SAID else question["options"][int(value)]
    if question["kind"] == Kind.SCALE and (label := question["options"][int(value) - question["start"]]):
        return f"{value} ({label})"
    return str(value)
