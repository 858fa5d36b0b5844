"""What a chat model is asked as a judge, and how its reply is read.

A prompt has what a reader's page has: the Study's instructions, its question and the texts. It names no System.
"""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TypeVar

from annotations.studies.questions import Kind, Question, scale_ends

Answer = TypeVar("Answer")

UNREADABLE = "The reply is not one of the answers."
CONTRADICTORY = "The reply gives more than one answer."
_MOST_LINES = 200
_MARKUP = re.compile(r"[*_`\"“”„«»()\[\]#>]|^\s*[-•]\s+")
_LEAD_IN = re.compile(
    r"(?:(?:my|the) )?(?:final )?(?:answer|choice|verdict|rating|score)(?: is:?| would be:?| ?[:=]) ?(.*)"
)
# After a bare answer, a reason may follow a mark. A colon is no such mark, since "Text A: …" only repeats a text.
_REASON = r"(?: ?[.!]| ?[.,;] (?P<reason>.+)| (?:[-–—]|because) (?P<because>.+))?"
_CHOICE = re.compile(rf"(?:text |option )?(?P<answer>a|b|same|neither){_REASON}")
_NUMBER = re.compile(rf"(?P<answer>[+-]?[0-9]{{1,4}})(?:\.0+)?(?: ?(?:/|out of) ?(?P<top>[0-9]{{1,4}}))?{_REASON}")
_STARTS_WITH_ANSWER = re.compile(
    r"(?:or )?(?:(?:text )?b\b|text a\b|(?:a|same|neither)(?:$|[.,])|[+-]?[0-9]+(?:$|[.,]))"
)


class UnreadableReply(Exception):
    """Raised for a reply that gives no single answer. Its message is the reason, and never quotes the reply."""


def quoted(heading: str, text: str) -> str:
    """Return a user's text as a prompt shows it, set apart from what is asked."""
    return f'{heading}:\n"""\n{text}\n"""'


def _prompt(instructions: str, source: str, *parts: str) -> str:
    return "\n\n".join(filter(None, [instructions, source and quoted("Original", source), *parts]))


def pair_prompt(instructions: str, question: str, labels: Mapping[str, str], source: str, a: str, b: str) -> str:
    """Return the prompt that asks for a choice between two texts. `labels` has the words on readers' buttons."""
    options = "\n".join(f"{choice.upper()} = {label}" for choice, label in labels.items())
    ask = f"{question}\n{options}\n\nReply with only one of these words: A, B, SAME or NEITHER."
    return _prompt(instructions, source, quoted("Text A", a), quoted("Text B", b), ask)


def _labelled_points(question: Question) -> dict[float, str]:
    points = scale_ends(question) if question["kind"] == Kind.SLIDER else range(question["start"], 1000)
    return {point: label for point, label in zip(points, question["options"], strict=False) if label}


def rating_prompt(instructions: str, question: Question, source: str, text: str) -> str:
    """Return the prompt that asks one scale or slider about one text."""
    low, high = scale_ends(question)
    points = "".join(f"\n{point:g} = {label}" for point, label in _labelled_points(question).items())
    ask = f"{question['text']}{points}\n\nReply with only one whole number from {low:g} to {high:g}."
    return _prompt(instructions, source, quoted("Text", text), ask)


def _plain(text: str) -> str:
    """Return a line in small letters, with single spaces and without quotation marks, brackets or Markdown."""
    return " ".join(_MARKUP.sub(" ", text).replace("−", "-").casefold().split())


def _one_answer(reply: str, read_line: Callable[[str], Answer | None]) -> Answer:
    """Return the one answer that a reply's lines give. Lines that begin as "Answer:" does count before any others."""
    with suppress(ValueError, RecursionError):
        found = json.loads(reply.strip().removeprefix("```json").strip("`"))
        if isinstance(found, dict):
            reply = "\n".join(f"{key}: {value}" for key, value in found.items())
    lines = [_plain(line) for line in reply.splitlines()[-_MOST_LINES:]]
    announced = [match[1] for line in lines if (match := _LEAD_IN.fullmatch(line)) and match[1]]
    answers = {answer for line in announced or lines if (answer := read_line(line)) is not None}
    if len(answers) != 1:
        raise UnreadableReply(CONTRADICTORY if answers else UNREADABLE)
    return answers.pop()


def _bare_answer(pattern: re.Pattern[str], line: str) -> re.Match[str] | None:
    """Match an answer with any reason after it, unless that reason starts with another answer, as in "A, B"."""
    match = pattern.fullmatch(line)
    return None if match and _STARTS_WITH_ANSWER.match(match["reason"] or match["because"] or "") else match


def read_choice(reply: str, labels: Mapping[str, str]) -> str:
    """Return the choice in a reply: a, b, same or neither."""
    spellings = {
        _plain(spelling).rstrip("."): choice
        for choice, label in labels.items()
        for spelling in (label, f"text {label}", *(f"{choice}{mark} {label}" for mark in (" =", ":", ".", " -", "")))
    }

    def read_line(line: str) -> str | None:
        sentence = line.partition(". ")[0].partition(" because ")[0].rstrip(".,! ")
        spelled = spellings.get(line.rstrip(". ")) or spellings.get(sentence.removesuffix(" to understand"))
        return spelled or (match["answer"] if (match := _bare_answer(_CHOICE, line)) else None)

    return _one_answer(reply, read_line)


def read_rating(reply: str, question: Question) -> float:
    """Return the rating in a reply, which must be on the Question's scale."""
    low, high = scale_ends(question)
    spellings = {
        _plain(spelling): point
        for point, label in _labelled_points(question).items()
        for spelling in (label, *(f"{point:g}{mark} {label}" for mark in (" =", ":", "")))
    }

    def read_line(line: str) -> float | None:
        if (point := spellings.get(line.rstrip(". "))) is not None:
            return point
        match = _bare_answer(_NUMBER, line)
        return int(match["answer"]) if match and int(match["top"] or high) == high else None

    if not low <= (rating := _one_answer(reply, read_line)) <= high:
        raise UnreadableReply("The reply’s number is not on the scale.")
    return float(rating)
