"""One Worker's stored answers in the words of their Questions, for the list of Pairs and for exports."""

from collections.abc import Mapping, Sequence
from typing import Any, NotRequired, TypedDict

from annotations.models import Study
from annotations.results.designs.records import shows_keys
from annotations.studies.questions import NOT_SAID, Kind, Question

_SIDES = ("original", "candidate")


class ShownQuestion(TypedDict):
    """A question about one text. Its right answer is null until the study is closed."""

    name: str
    text: str
    key: str | None


class GivenAnswers(TypedDict):
    """What a worker answered beside any choice between two texts."""

    answers: NotRequired[dict[str, str | float]]
    """By question. Those to a comprehension test are left out until the study is closed, since they tell its keys."""
    correct: NotRequired[dict[str, bool]]
    seconds: NotRequired[float | None]


def shown_questions(study: Study, questions: Sequence[Question]) -> list[ShownQuestion]:
    """Return a text's own Questions, with their keys only once the Study can take no more readers."""
    return [
        {"name": each["name"], "text": each["text"], "key": _worded(each, each["key"]) if shows_keys(study) else None}
        for each in questions
    ]


def given_answers(study: Study, own: Sequence[Question], stored: Mapping[str, Any]) -> GivenAnswers:
    """Return stored answers to the Study's Questions and to a text's `own`, with options in place of their numbers.

    An answer about each of two texts is named for its text, as in "fluency (candidate)".
    """
    answers: dict[str, str | float] = {}
    for question in (*study.questions, *(own if shows_keys(study) else ())):
        name, given = question["name"], stored.get(question["name"])
        named = zip((f"{name} ({side})" for side in _SIDES), given, strict=True) if isinstance(given, list) else None
        answers |= {key: _worded(question, value) for key, value in named or [(name, given)] if value is not None}
    if not own:
        return {"answers": answers}
    correct = {each["name"]: stored[each["name"]] == each["key"] for each in own if each["name"] in stored}
    return {"answers": answers, "correct": correct}


def _worded(question: Question, value: Any) -> Any:
    if question["kind"] != Kind.CHOICE:
        return value
    return "The text doesn’t say" if value == NOT_SAID else question["options"][value]


def answers_in_words(given: GivenAnswers) -> list[str]:
    """Return each answer as a phrase, such as "Q1: At night (wrong)"."""
    answers = {name: str(value) for name, value in given.get("answers", {}).items()}
    for name, is_correct in given.get("correct", {}).items():
        mark = "right" if is_correct else "wrong"
        answers[name] = f"{answers[name]} ({mark})" if answers.get(name, mark) != mark else mark
    return [f"{name}: {answer}" for name, answer in answers.items()]
