"""Which of a table's columns hold multiple-choice questions, told by their names alone and not by their order.

The names in other languages than English are model-written.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

_QUESTION = "(?:question|q|pregunta|frage|pergunta)"
_OPTION = "(?:options?|opt|choices?|answers?|alternative|opci[oó]n)"
_PARTS = {
    "text": re.compile(rf"{_QUESTION}(?: text| stem)?|stem"),
    "name": re.compile(rf"{_QUESTION} (?:name|id|label)|qid"),
    "key": re.compile(
        r"(?:answer )?key|answer|solution|gold answer|(?:correct|right)(?: answer| option| choice)?"
        r"|(?:bonne )?réponse|respuesta(?: correcta)?|clave|(?:richtige )?antwort|resposta(?: correta)?"
    ),
    "options": re.compile(r"(?:answer )?(?:options|choices)|answers|alternatives|opciones|optionen|opções|choix"),
}
_ONE_OPTION = re.compile(rf"(?:{_OPTION} )?([a-l])|{_OPTION} (\d\d?)")
_DISTRACTOR = re.compile(r"(?:distractor|(?:wrong|incorrect)(?: answer)?) ([a-l]|\d\d?)")
# "Q2 key", "Question 2, option A", "2A" and "Option 2 A" have the question's number first; "Key 2" and "A2" last.
_NUMBER_FIRST = re.compile(rf"(?:{_QUESTION} )?(\d\d?) (.+)")
_NUMBER_INSIDE = re.compile(rf"({_OPTION}) (\d\d?) ([a-l]|\d\d?)")
_NUMBER_LAST = re.compile(r"(.+) (\d\d?)")


@dataclass
class QuestionColumns:
    """The columns of one question in each row."""

    parts: dict[str, int] = field(default_factory=dict)
    """The column of its `text`, `name` and `key`, and of its `options` if one cell has them all."""
    options: dict[int, int] = field(default_factory=dict)
    """The column of each option, by the option's letter or number."""
    has_distractors: bool = False
    """Whether the options are only the wrong ones, so that the key's cell holds the right one."""

    @property
    def columns(self) -> list[int]:
        return [*self.parts.values(), *self.options.values()]

    @property
    def has_options(self) -> bool:
        return bool(self.options) or "options" in self.parts


def question_columns(header: Sequence[str]) -> list[QuestionColumns]:
    """Return the columns of each question that a row can have, in the order of the questions' numbers."""
    names = [_words(name) for name in header]
    is_numbered = any(re.fullmatch(rf"{_QUESTION}(?: text)? \d\d?(?: text)?", name) for name in names)
    found: dict[int, QuestionColumns] = {}
    for column, name in enumerate(names):
        number, rest = _split(name) if is_numbered else (0, name)
        question = found.setdefault(number, QuestionColumns())
        if part := next((part for part, pattern in _PARTS.items() if pattern.fullmatch(rest)), None):
            question.parts.setdefault(part, column)
        elif option := _ONE_OPTION.fullmatch(rest) or _DISTRACTOR.fullmatch(rest):
            mark = option[option.lastindex or 1]
            question.options.setdefault(int(mark) if mark.isdecimal() else ord(mark), column)
            question.has_distractors |= option.re is _DISTRACTOR
    return [found[number] for number in sorted(found) if "text" in found[number].parts]


def columns_of_whole_questions(header: Sequence[str]) -> list[int]:
    """Return the columns of the questions that have both options and a key. In a dataset, these are no rewrites."""
    whole = [each for each in question_columns(header) if each.has_options and "key" in each.parts]
    return [column for each in whole for column in each.columns]


def _words(name: str) -> str:
    """Return "Q1_OptionA" as "q 1 option a"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.removesuffix(" (note)"))
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def _split(name: str) -> tuple[int, str]:
    """Return the number of the question that a column belongs to, or 0, and the rest of its name."""
    if found := _NUMBER_FIRST.fullmatch(name):
        return int(found[1]), f"question {found[2]}" if found[2] in ("text", "name", "id") else found[2]
    if found := _NUMBER_INSIDE.fullmatch(name):
        return int(found[2]), f"{found[1]} {found[3]}"
    found = _NUMBER_LAST.fullmatch(name)
    return (int(found[2]), found[1]) if found else (0, name)
