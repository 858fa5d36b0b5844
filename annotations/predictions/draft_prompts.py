"""What a chat model is asked when it drafts comprehension questions or key facts, and how its reply is read.

The replies are plain lines, which small models write more reliably than JSON.
"""

import re
from typing import NamedTuple

from annotations.predictions.prompts import quoted
from simplifier.languages import language_name

_LIST_MARK = r"(?:[-•*–]|[0-9]{1,2}[.)])"
_LIST_ITEM = re.compile(rf"{_LIST_MARK} (.+)")
_LABELLED = re.compile(
    rf"(?:{_LIST_MARK} |#+ )?(question|right|correct|wrong)(?: answer)?(?: ?[0-9]{{1,2}})? ?: ?(.+)", re.I
)


class Drafted(NamedTuple):
    """One multiple-choice question as a model wrote it."""

    text: str
    right: str
    wrong: list[str]


def questions_prompt(text: str, count: int, language: str) -> str:
    return (
        f"Write {count} multiple-choice question{'s' * (count > 1)} in {language_name(language)} to test whether a "
        "patient has understood the medical text below. Ask about what matters most to the patient. Use everyday "
        "words, and avoid the text’s own wording, so that nobody can answer by matching words. The text alone must "
        "settle each answer, and common knowledge must not. Make the wrong answers plausible, and as long as the right "
        f"one.\n\n{quoted('Text', text)}\n\n"
        "Write each question in five lines that start with exactly these English words, and write nothing else:\n"
        "Question: …\nRight: …\nWrong: …\nWrong: …\nWrong: …"
    )


def facts_prompt(text: str, count: int, language: str) -> str:
    return (
        f"List the key facts of the medical text below, in {language_name(language)}: at most {count}, and the most "
        "important first. A key fact is one short statement that every rewrite of the text must keep. Keep numbers, "
        f"negations and doubts exactly, and add nothing that the text does not say.\n\n{quoted('Text', text)}\n\n"
        "Write each fact on a line of its own that starts with “- ”, and write nothing else."
    )


def _lines(reply: str) -> list[str]:
    return [" ".join(line.replace("**", "").split()) for line in reply.splitlines()]


def read_questions(reply: str) -> list[Drafted]:
    """Return those of a reply's questions that have exactly one right answer, and at least one wrong one."""
    blocks: list[tuple[str, list[str], list[str]]] = []
    for match in filter(None, map(_LABELLED.fullmatch, _lines(reply))):
        label, text = match[1].casefold(), match[2]
        if label == "question":
            blocks.append((text, [], []))
        elif blocks:
            _, right, wrong = blocks[-1]
            (wrong if label == "wrong" else right).append(text)
    return [Drafted(text, right[0], wrong) for text, right, wrong in blocks if len(right) == 1 and wrong]


def read_facts(reply: str) -> list[str]:
    """Return the items of a reply's list, each once."""
    return list(dict.fromkeys(match[1] for match in map(_LIST_ITEM.fullmatch, _lines(reply)) if match))
