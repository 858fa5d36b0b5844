"""Replacements and explanations as spans of the original, kept through several rounds of rewriting."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any


@dataclass(frozen=True)
class Candidate:
    """One way to write a term, with its word frequency score, its language model score, and their weighted sum.

    `lm` and `score` are None where word frequency settled the choice without the model.
    """

    text: str
    wf: float
    lm: float | None
    score: float | None


@dataclass(frozen=True)
class Replacement:
    """`original[start:end]`, which reads `term`, became `replacement`. Candidates are the last round's, best first."""

    start: int
    end: int
    term: str
    replacement: str
    concept: str
    source: str
    candidates: tuple[Candidate, ...] = ()
    meaning: str = ""
    """The glossary's explanation of `term`, if it has one."""


@dataclass(frozen=True)
class Explanation:
    """`original[start:end]`, which reads `term`, stays as it is and means `explanation`."""

    start: int
    end: int
    term: str
    explanation: str
    kind: str
    headword: str
    """The name that every form of the term shares, such as "biopsy" for "Biopsies"."""


@dataclass(frozen=True)
class Simplification:
    """`simplified` is `original` with the replacements applied. Both lists are in the order of the text."""

    original: str
    simplified: str
    replacements: list[Replacement]
    explanations: list[Explanation] = field(default_factory=list)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Simplification":
        """Read what `dataclasses.asdict` wrote. A result from before there were explanations has none."""
        replacements = [
            Replacement(**each | {"candidates": tuple(Candidate(**one) for one in each["candidates"])})
            for each in stored["replacements"]
        ]
        explanations = [Explanation(**each) for each in stored.get("explanations", ())]
        return cls(stored["original"], stored["simplified"], replacements, explanations)

    def without_insertions(self) -> str:
        """Return the simplified text without inline explanations, whose words state no facts about the patient."""
        return apply(self.original, [each for each in self.replacements if each.term])


def by_line(result: Simplification) -> list[Simplification]:
    """Return one result for each line of the original, with offsets in that line.

    No replacement may span a line break. An explained term that is wrapped keeps the part on its last line, and its
    explanation then names the whole term.
    """
    lines = result.original.split("\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    replacements: list[list[Replacement]] = [[] for _ in lines]
    explanations: list[list[Explanation]] = [[] for _ in lines]
    for edit in result.replacements:
        number = bisect_right(starts, edit.start) - 1
        replacements[number].append(replace(edit, start=edit.start - starts[number], end=edit.end - starts[number]))
    for each in result.explanations:
        number = bisect_right(starts, each.end) - 1
        end, part = each.end - starts[number], each.term.rpartition("\n")[2].lstrip()
        text = each.explanation if part == each.term else f"{each.headword}: {each.explanation}"
        explanations[number].append(replace(each, start=end - len(part), end=end, term=part, explanation=text))
    return [
        Simplification(line, apply(line, of_line), of_line, explained)
        for line, of_line, explained in zip(lines, replacements, explanations, strict=True)
    ]


def with_term_kept(edit: Replacement) -> Replacement:
    """Return the replacement with its term after it in brackets: "a heart attack (myocardial infarction)"."""
    stop = "." if edit.replacement.endswith(".") else ""
    term = re.sub(r"(?i)\A(?:(?:an?|de|del|al|el|la|los|las|una?|[yeou]) )+", "", edit.term)
    return replace(edit, replacement=f"{edit.replacement.removesuffix('.')} ({term}){stop}")


def pieces(text: str, replacements: Sequence[Replacement]) -> Iterator[str]:
    """Yield the unchanged stretches of the text and the replacements between them, in turn."""
    position = 0
    for each in replacements:
        yield text[position : each.start]
        yield each.replacement
        position = each.end
    yield text[position:]


def apply(text: str, replacements: Sequence[Replacement]) -> str:
    """Return the text with the replacements made. They must be in order and must not overlap."""
    return "".join(pieces(text, replacements))


@dataclass(frozen=True)
class _Touched:
    """A stretch of the text between two rounds that either of them edited."""

    start: int
    end: int
    edit: Replacement
    growth_before: int = 0
    growth_after: int = 0


def compose(original: str, earlier: Sequence[Replacement], later: Sequence[Replacement]) -> list[Replacement]:
    """Return two rounds of replacements as one list with offsets in the original.

    The offsets of `later` refer to the text after `earlier`. Replacements that overlap become one.
    """
    stretches = [_Touched(each.start, each.end, each, growth_after=_growth(each)) for each in later]
    shift = 0
    for each in earlier:
        start = each.start + shift
        stretches.append(_Touched(start, start + len(each.replacement), each, growth_before=_growth(each)))
        shift += _growth(each)

    final = apply(apply(original, earlier), later)
    composed = []
    before = after = 0
    for group in _overlapping(stretches):
        start, final_start = group[0].start - before, group[0].start + after
        before += sum(each.growth_before for each in group)
        after += sum(each.growth_after for each in group)
        group_end = max(each.end for each in group)
        term, text = original[start : group_end - before], final[final_start : group_end + after]
        last = next((each.edit for each in group if each.edit in later), group[0].edit)
        if term != text:
            composed.append(
                Replacement(start, start + len(term), term, text, last.concept, last.source, last.candidates)
            )
    return composed


def _growth(edit: Replacement) -> int:
    """Return by how many characters a replacement lengthens the text."""
    return len(edit.replacement) - (edit.end - edit.start)


def _overlapping(stretches: list[_Touched]) -> list[list[_Touched]]:
    groups: list[list[_Touched]] = []
    for stretch in sorted(stretches, key=lambda each: each.start):
        if groups and stretch.start < max(each.end for each in groups[-1]):
            groups[-1].append(stretch)
        else:
            groups.append([stretch])
    return groups
