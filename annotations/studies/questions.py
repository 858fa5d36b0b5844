"""A Question: one thing that is asked of a reader or an expert, and the sets of them that come ready-made.

The same Questions rate a text, test its comprehension, make a questionnaire and make an expert's rubric.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from enum import StrEnum
from typing import Any, NotRequired, TypedDict

from django.utils.translation import gettext

from annotations.core.wording import in_language
from annotations.files.grid import shortened
from annotations.studies.operations import READY_SETS
from simplifier.errors import InputError

MAX_QUESTIONS, MAX_OPTIONS = 30, 12
MAX_NAME_CHARACTERS, MAX_TEXT_CHARACTERS = 60, 1000
SLIDER_END = 100
NOT_SAID = -1
"""Stands for "The text doesn't say" wherever the number of an option would, as an answer or as a key."""


class Kind(StrEnum):
    CHOICE = "choice"
    """One of several options, which have no order."""
    SCALE = "scale"
    """A Likert scale, with one option for each point. The labels of the middle points may be blank."""
    SLIDER = "slider"
    """A whole number from 0 to 100. Its two options label the ends."""
    TEXT = "text"
    COMPARISON = "comparison"
    """A, B or neither more than the other, about the two texts of a Pair. Its three options are the labels."""


class Question(TypedDict):
    """One thing that is asked. `name` heads its results, and `text` is what the reader sees."""

    name: str
    kind: str
    text: str
    options: list[str]
    start: int
    """The value of a scale's first point."""
    of_each: bool
    """Whether a page with two texts asks it of each text, as against once about both."""
    required: bool
    key: NotRequired[int]
    """The number of the right option, from 0, or NOT_SAID."""
    drafted_by: NotRequired[str]
    """The name of the model that drafted it, if one did. A researcher has accepted it, and may have edited it."""
    ends: NotRequired[list[float]]
    """Only in imported ratings: the lowest and the highest rating that the file states or, failing that, holds."""
    offers_not_said: NotRequired[bool]
    """Only in an imported comprehension test: whether its readers could say that the text doesn't."""


def offered_ends(question: Question) -> tuple[int, int]:
    """Return the lowest and the highest answer that a scale or a slider offers on a page."""
    if question["kind"] == Kind.SLIDER:
        return 0, SLIDER_END
    return question["start"], question["start"] + len(question["options"]) - 1


def scale_ends(question: Question) -> list[float]:
    """Return the lowest and the highest answer to a scale or a slider, which an imported one takes from its file."""
    return question.get("ends") or list(offered_ends(question))


def _scale(name: str, text: str, low: str, high: str) -> dict[str, Any]:
    return {"name": name, "kind": Kind.SCALE, "text": text, "options": [low, "", "", "", high]}


def _agreement(name: str, statement: str) -> dict[str, Any]:
    return _scale(name, statement, gettext("Strongly disagree"), gettext("Strongly agree"))


def _three_aspects() -> list[dict[str, Any]]:
    return [
        _agreement("simplicity", gettext("The text is easy to understand.")),
        _agreement("fluency", gettext("The text reads naturally and has no grammatical errors.")),
        _agreement("meaning", gettext("The text keeps the meaning of the original.")),
    ]


def _plaba() -> list[dict[str, Any]]:
    """Return the four axes on which the PLABA track of TREC 2024 judged adaptations, in our own words."""
    statements = {
        "accuracy": gettext("All that the text says agrees with the original."),
        "completeness": gettext("The text leaves out nothing important from the original."),
        "simplicity": gettext("A reader without medical training can understand the text."),
        "brevity": gettext("The text is no longer than it needs to be."),
    }
    options = [gettext("Disagree"), gettext("Partly agree"), gettext("Agree")]
    return [
        {"name": name, "kind": Kind.SCALE, "text": text, "options": options, "start": -1}
        for name, text in statements.items()
    ]


def _age() -> list[dict[str, Any]]:
    bands = ["18–29", "30–44", "45–59", "60–74", "75+"]
    return [{"name": "age band", "text": gettext("How old are you?"), "options": bands, "required": False}]


def _health_literacy() -> list[dict[str, Any]]:
    return [
        {
            "name": "health literacy",
            "text": gettext("How often do you need help to understand written information about your health?"),
            "options": [gettext("Never or rarely"), gettext("Sometimes"), gettext("Often or always")],
            "required": False,
        }
    ]


_READY: dict[str, Callable[[], list[dict[str, Any]]]] = {
    "simplicity-fluency-meaning": _three_aspects,
    "simplicity-fluency": lambda: _three_aspects()[:2],
    "plaba": _plaba,
    "age": _age,
    "health-literacy": _health_literacy,
}


def checked_questions(
    given: Sequence[Mapping[str, Any] | str], *, language: str, kinds: Collection[Kind] = tuple(Kind)
) -> list[Question]:
    """Return whole, valid Questions. Each given one is a mapping of a Question's keys, or the name of a ready set.

    A ready set is worded in `language`. A Question of a kind outside `kinds` is refused.
    """
    expanded: list[Mapping[str, Any]] = []
    for each in given:
        if not isinstance(each, str):
            expanded.append(each)
        elif each in READY_SETS:
            with in_language(language):
                expanded += _READY[each]()
        else:
            raise InputError(f"There is no ready set of questions {shortened(each)}. Choose from {', '.join(_READY)}.")
    if len(expanded) > MAX_QUESTIONS:
        raise InputError(f"A page can have at most {MAX_QUESTIONS} questions, not {len(expanded)}.")
    questions: dict[str, Question] = {}
    for number, each in enumerate(expanded, 1):
        try:
            question = checked_question(each, f"Q{number}", kinds)
        except InputError as error:
            raise InputError(f"Question {number}: {error}") from None
        if questions.setdefault(question["name"].casefold(), question) is not question:
            raise InputError(f"Two questions have the name {shortened(question['name'])}. Rename one.")
    return list(questions.values())


def with_ready_names(questions: Sequence[Question], language: str) -> list[Question | str]:
    """Return the Questions with the name of a ready set in place of each run of them that is that set, unchanged."""
    ready = {name: checked_questions([name], language=language) for name in _READY}
    named: list[Question | str] = []
    rest = list(questions)
    while rest:
        name = next((name for name, some in ready.items() if rest[: len(some)] == some), None)
        named.append(name or rest[0])
        del rest[: len(ready[name]) if name else 1]
    return named


def needing_the_original(questions: Sequence[Question], language: str) -> list[Question]:
    """Return those of our ready Questions that can't be answered without knowing which text is the original."""
    ready = checked_questions(["simplicity-fluency-meaning"], language=language)
    ready += checked_questions(["plaba"], language=language)
    texts = {each["text"] for each in ready if each["name"] in ("meaning", "accuracy", "completeness")}
    return [each for each in questions if each["text"] in texts]


def checked_question(given: Mapping[str, Any], usual_name: str, kinds: Collection[Kind]) -> Question:
    """Return one whole, valid Question. An error's message goes on from the words that say where the Question is."""
    if not isinstance(given, Mapping):
        raise InputError("it must be an object with a text, or the name of a ready set.")
    if unknown := sorted(set(given) - set(Question.__annotations__)):
        raise InputError(f"a question has no {shortened(str(unknown[0]))}.")
    kind, options = given.get("kind", Kind.CHOICE), given.get("options", [])
    if kind not in list(kinds):
        raise InputError(f"its kind must be one of {', '.join(kinds)} here.")
    if not isinstance(options, list):
        raise InputError("its options must be a list of texts.")
    question = Question(
        name=_text(given.get("name", ""), "name", MAX_NAME_CHARACTERS) or usual_name,
        kind=str(kind),
        text=_text(given.get("text", ""), "text", MAX_TEXT_CHARACTERS),
        options=[_text(each, "option", MAX_TEXT_CHARACTERS) for each in options],
        start=given.get("start", 1),
        of_each=given.get("of_each", kind in (Kind.SCALE, Kind.SLIDER)),
        required=given.get("required", kind != Kind.TEXT),
    )
    if not question["text"]:
        raise InputError("it has no text.")
    if type(question["start"]) is not int or abs(question["start"]) > SLIDER_END:
        raise InputError(f"its scale must start at a whole number within ±{SLIDER_END}.")
    if not (isinstance(question["of_each"], bool) and isinstance(question["required"], bool)):
        raise InputError("of_each and required must be true or false.")
    _check_options(Kind(kind), question["options"])
    if (key := given.get("key")) is not None:
        if kind != Kind.CHOICE or type(key) is not int or not NOT_SAID <= key < len(options):
            raise InputError("its key must be the number of one of its options, from 0, or -1 for “doesn’t say”.")
        question["key"] = key
    if drafted_by := _text(given.get("drafted_by", ""), "drafted_by", MAX_TEXT_CHARACTERS):
        question["drafted_by"] = drafted_by
    return question


def _text(value: object, what: str, most: int) -> str:
    if not isinstance(value, str):
        raise InputError(f"its {what} must be a text.")
    if len(value) > most:
        raise InputError(f"its {what} can have at most {most:,} characters.")
    return " ".join(value.split())


def _check_options(kind: Kind, options: list[str]) -> None:
    if kind in (Kind.CHOICE, Kind.SCALE) and not 2 <= len(options) <= MAX_OPTIONS:
        raise InputError(f"a {kind} needs from 2 to {MAX_OPTIONS} options, not {len(options)}.")
    if kind is Kind.CHOICE and not (all(options) and len({each.casefold() for each in options}) == len(options)):
        raise InputError("its options must all be different, and none can be blank.")
    if kind is Kind.SLIDER and len(options) not in (0, 2):
        raise InputError("a slider takes two labels, one for each end, or none.")
    if kind is Kind.COMPARISON and options and not (len(options) == 3 and all(options)):
        raise InputError("a comparison takes three labels (for A, for B and for no difference), or none.")
    if kind is Kind.TEXT and options:
        raise InputError("free text has no options.")
