"""Model-written originals, each with a faithful rewrite and one with a single error. README.md gives the format."""

import json
import re
from dataclasses import dataclass
from os.path import commonprefix
from pathlib import Path

Span = tuple[int, int]
PLAIN_NEGATION = re.compile(r"\b(?:[Nn]o|not|never) (?=\w)")


@dataclass(frozen=True)
class Case:
    """One original with its two rewrites. `source` is the part of the original that the error contradicts or drops."""

    id: str
    language: str
    original: str
    faithful: str
    faulty: str
    kind: str
    source: Span | None

    @property
    def error(self) -> Span:
        """The part of the faulty rewrite that differs from the faithful one. It is empty where words were deleted."""
        start = _same_start(self.faithful, self.faulty)
        return start, len(self.faulty) - _same_start(self.faithful[start:][::-1], self.faulty[start:][::-1])


def _same_start(one: str, other: str) -> int:
    return len(commonprefix([one, other]))  # noqa: RUF071 - These are texts, not paths.


def read_cases(part: str, unit: str, language: str) -> list[Case]:
    """Return the cases of the part "development" or "unseen" whose unit is "sentences" or "documents"."""
    cases = []
    for path in sorted((Path(__file__).parent / part).glob(f"*{unit}.jsonl")):
        for row in map(json.loads, path.read_text("utf-8").splitlines()):
            original, rewrite, error = row["original"], row["rewrite"], row["error"]
            source = None
            if error["source"]:
                start = original.index(error["source"])
                source = start, start + len(error["source"])
            faulty = rewrite.replace(error["find"], error["replace"])
            cases.append(Case(row["id"], row["language"], original, rewrite, faulty, error["kind"], source))
    return [case for case in cases if case.language == language]


def without_word(text: str, span: Span) -> str:
    """Return the text without one word and the space after it. The next word takes over its capital letter."""
    start, end = span
    return text[:start] + (text[end].upper() if text[start].isupper() else text[end]) + text[end + 1 :]
