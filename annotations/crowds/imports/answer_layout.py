"""Arranging a table's answers as the pages that its readers would have been given here.

Every answer keeps its own systems and counts once. A Worker answers a Pair once, so a second answer to the same thing
gets a second Pair, as does another text by the same system. Equal texts by two systems are never merged.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from annotations.files.grid import shortened
from annotations.models import Study
from annotations.studies.questions import MAX_OPTIONS, NOT_SAID, Kind, Question
from simplifier.errors import InputError
from simplifier.metrics.designs.answers import ComparisonAnswer, ComprehensionAnswer, ItemAnswer, RatingAnswer
from simplifier.metrics.designs.ratings import MOST_OPTIONS

Item = tuple[Hashable, Hashable]
"""A document, or None, and the name of an item in it."""
Asked = TypeVar("Asked", RatingAnswer, ComprehensionAnswer)
_RIGHT, _WRONG = 0, 1


class Marking(NamedTuple):
    """How one comprehension question is marked. A table gives no options, so they are just right and wrong."""

    name: str
    wording: str
    key: int
    offers_not_said: bool

    def question(self) -> Question:
        options = ["Right", "Wrong"] if self.key == _RIGHT else ["Wrong"]
        question = _question(self.name, Kind.CHOICE, options, self.wording)
        question["key"], question["offers_not_said"] = self.key, self.offers_not_said
        return question


class Shown(NamedTuple):
    """What a page showed: a system's text of an item and, in a comparison, its rival's."""

    item: Item
    system: str
    text: str
    rival: str = ""
    rival_text: str = ""
    markings: tuple[Marking, ...] = ()


@dataclass
class Page:
    """All that one reader answered about one Shown, which becomes a Judgement."""

    shown: Shown
    first: ItemAnswer
    """The first of its answers, which says who the reader is."""
    choice: str = ""
    rival_at_a: bool = True
    answers: Mapping[str, float] = field(default_factory=dict)
    seconds: float | None = None


@dataclass(frozen=True)
class Layout:
    """A table's answers in the terms of a Study."""

    design: Study.Design
    pages: list[Page]
    questions: list[Question] = field(default_factory=list)


def item_of(answer: ItemAnswer) -> Item:
    return answer.document, answer.item


def comparison_layout(answers: Sequence[ComparisonAnswer]) -> Layout:
    """Return a page for each comparison. Of two systems the rival is the first by name, on whichever side it stood."""
    pages = []
    for each in answers:
        rival, system = sorted([(each.system_a, each.text_a), (each.system_b, each.text_b)])
        pages.append(Page(Shown(item_of(each), *system, *rival), each, each.winner, rival[0] == each.system_a))
    return Layout(Study.Design.RANKING, pages)


def rating_layout(answers: Sequence[RatingAnswer]) -> Layout:
    """Return a page for each reader's ratings of a text, and Questions whose scales and options are those used."""
    by_question = defaultdict(list)
    for each in answers:
        by_question[each.question].append(each)
    questions = {name: _rating_question(own) for name, own in by_question.items()}

    def stored(answer: RatingAnswer) -> float:
        if isinstance(answer.rating, str):
            return questions[answer.question]["options"].index(answer.rating)
        return int(answer.rating) if answer.rating == int(answer.rating) and abs(answer.rating) < 1e9 else answer.rating

    pages = [
        Page(_shown(own[0]), own[0], answers={each.question: stored(each) for each in own})
        for own in _by_page(answers, lambda answer: None)
    ]
    return Layout(Study.Design.RATING, pages, list(questions.values()))


def _rating_question(answers: Sequence[RatingAnswer]) -> Question:
    name, wording = answers[0].question, next((each.wording for each in answers if each.wording), "")
    if options := sorted({each.rating for each in answers if isinstance(each.rating, str)}):
        return _choice(name, options, wording)
    ratings = [float(each.rating) for each in answers]
    low, high = answers[0].scale_ends or (min(ratings), max(ratings))
    if outside := [each for each in ratings if not low <= each <= high]:
        raise InputError(f"the rating {outside[0]:g} of {shortened(name)} is not on its scale, {low:g} to {high:g}.")
    if (points := math.ceil(high) - math.floor(low) + 1) > MAX_OPTIONS:
        question = _question(name, Kind.SLIDER, [], wording)
    else:
        question = _question(name, Kind.SCALE, [""] * points, wording, start=math.floor(low))
    question["ends"] = [low, high]
    return question


def comprehension_layout(answers: Sequence[ComprehensionAnswer]) -> Layout:
    """Return a page for each reading. "The text doesn't say" is the key wherever it was marked as right."""
    wordings = {(item_of(each), each.question): each.wording for each in reversed(answers) if each.wording}
    unsaid = {(item_of(each), each.question) for each in answers if each.correct and each.unanswerable}

    def marking(answer: ComprehensionAnswer) -> Marking:
        asked = item_of(answer), answer.question
        key = NOT_SAID if asked in unsaid and answer.correct == bool(answer.unanswerable) else _RIGHT
        return Marking(answer.question, wordings.get(asked, ""), key, answer.unanswerable is not None)

    def stored(answer: ComprehensionAnswer, key: int) -> int:
        if answer.unanswerable:
            return NOT_SAID
        return _WRONG if key == _RIGHT and not answer.correct else 0

    pages = []
    for own in _by_page(answers, lambda answer: answer.seconds):
        markings = tuple(map(marking, own))
        given = {marked.name: stored(each, marked.key) for each, marked in zip(own, markings, strict=True)}
        pages.append(Page(_shown(own[0])._replace(markings=markings), own[0], answers=given, seconds=own[0].seconds))
    return Layout(Study.Design.COMPREHENSION, pages)


def _shown(answer: Asked) -> Shown:
    return Shown(item_of(answer), answer.system, answer.text)


def _by_page(answers: Sequence[Asked], also: Callable[[Asked], Hashable]) -> Iterator[list[Asked]]:
    """Yield the answers that share a text, a reader and what `also` returns. A repeated question starts a new page."""
    pages, repeats = defaultdict(list), Counter[Hashable]()
    for each in answers:
        page = _shown(each), each.worker, tuple(each.groups.items()), also(each)
        pages[page, repeats[page, each.question]].append(each)
        repeats[page, each.question] += 1
    return iter(pages.values())


def questionnaire_of(answers: Sequence[ItemAnswer]) -> list[Question]:
    """Return a Question for each way to group readers, and refuse a reader who is in two groups of one way."""
    options: dict[str, set[str]] = defaultdict(set)
    of_workers: dict[tuple[Hashable, str], str] = {}
    for each in answers:
        for by, group in each.groups.items():
            options[by].add(group)
            if each.worker is not None and (earlier := of_workers.setdefault((each.worker, by), group)) != group:
                raise InputError(
                    f"the worker {shortened(str(each.worker))} has both {shortened(earlier)} and {shortened(group)} in "
                    f"the column {shortened(by)}. A reader is in one group: correct it, or leave that column out."
                )
    return [_choice(by, sorted(groups)) for by, groups in options.items()]


def _choice(name: str, options: list[str], wording: str = "") -> Question:
    if len(options) > MOST_OPTIONS:
        raise InputError(
            f"{shortened(name)} has {len(options):,} different values, and the limit is {MOST_OPTIONS}. Leave it out."
        )
    return _question(name, Kind.CHOICE, options, wording)


def _question(name: str, kind: Kind, options: list[str], wording: str, start: int = 1) -> Question:
    return Question(
        name=name, kind=kind.value, text=wording or name, options=options, start=start, of_each=False, required=False
    )
