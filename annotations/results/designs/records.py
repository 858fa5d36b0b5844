"""Reading a stored Study's counted answers (Seat → Judgement → Showing) as the records that the library analyses."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple, TypedDict

from annotations.models import Choice, Study
from annotations.models.tokens import UNNAMED
from annotations.results.designs.base import AskedQuestion, Asking, Records
from annotations.studies.designs import design_of
from annotations.studies.designs.base import ORIGINAL, questions_digest
from annotations.studies.evaluation import counted_seats, require_opened, tie_numbers
from annotations.studies.questions import NOT_SAID, Kind, Question, scale_ends
from simplifier.metrics.designs.answers import ComparisonAnswer, ComprehensionAnswer, RatingAnswer
from simplifier.text import canonical

_WINNERS = {"F": "a", "S": "b", "E": "same", "N": "neither"}
"""The winner that each verdict names, with the rival as system A."""
_TURNED_WINNERS = _WINNERS | {"F": "b", "S": "a"}
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2

WorkerGroups = Mapping[str, Sequence[str]]
"""For each way to group the Workers, the group of each of `Counted.worker_ids`."""


class Shown(NamedTuple):
    """What the answers to a Pair count for. `rival` is blank where one text is shown."""

    item: str
    document: str | None
    system: str
    rival: str


class Reading(NamedTuple):
    """One counted Judgement."""

    pair: int
    worker: int
    pseudonym: str
    route: str
    verified: bool
    source: int
    """The id of the Study that collected it."""
    verdict: str
    answers: dict[str, Any]
    seconds: float | None
    rival_at_a: bool


class Comment(TypedDict):
    """One answer in free text."""

    question: str
    item: str
    system: str
    text: str


@dataclass(frozen=True)
class Counted:
    """The answers that count in a Study just now, and what each counts for."""

    study: Study
    readings: list[Reading]
    shown: dict[int | None, list[Shown]]
    """By the id of a StudyPair. Under None are the comparisons of identical Outputs."""
    questions: dict[int, list[Question]]
    """The Questions about each StudyPair's own text."""
    seats: Counter[int]
    """How many Seats each StudyPair has."""

    @cached_property
    def worker_ids(self) -> list[int]:
        return sorted({each.worker for each in self.readings})

    @property
    def sources(self) -> Counter[int]:
        return Counter(each.source for each in self.readings)

    @property
    def systems(self) -> list[str]:
        """The names of all the systems and arms that are shown, with or without answers."""
        names = (name for own in self.shown.values() for each in own for name in (each.rival, each.system))
        return list(dict.fromkeys(filter(None, names)))

    def records(self, groups: WorkerGroups | None = None) -> Records:
        """Return the answers by Family, each with its Worker's group in every grouping of `groups`."""
        asking = _asking(self.study)
        own = {pk: {by: each[n] for by, each in (groups or {}).items()} for n, pk in enumerate(self.worker_ids)}
        rated = [each for each in self.study.questions if each["kind"] not in (Kind.COMPARISON, Kind.TEXT)]
        compared = [name for name, each in asking["questions"].items() if each["is_comparison"]]
        answers: dict[str, Iterator[Any]] = {
            "comparisons": self._comparisons(asking["choice"], compared, own),
            "comprehension": self._comprehension(own),
            "ratings": (answer for question in rated for answer in self._ratings(question, own)),
        }
        return Records(asking, {name: list(answers[name]) for name in families_of(self.study)})

    def comments(self) -> list[Comment]:
        """Return the answers in free text, by Question."""
        return [
            Comment(question=question["name"], item=shown.item, system=system, text=text)
            for question in self.study.questions
            if question["kind"] == Kind.TEXT
            for reading in self.readings
            for shown, system, text in self._about_systems(reading, question)
        ]

    def _about(self, reading: Reading, shown: Shown, groups: Mapping[int, Mapping[str, str]]) -> dict[str, Any]:
        """Return the fields that every kind of answer has."""
        worker = reading.pseudonym if self.study.has_worker_ids and not reading.pseudonym.startswith(UNNAMED) else None
        return {"item": shown.item, "document": shown.document, "worker": worker, "groups": groups[reading.worker]}

    def _comparisons(
        self, choice: str | None, names: Sequence[str], groups: Mapping[int, Mapping[str, str]]
    ) -> Iterator[ComparisonAnswer]:
        verdicts: dict[str, list[Any]] = {name: [each.answers.get(name) for each in self.readings] for name in names}
        if choice is not None:
            verdicts = {choice: [each.verdict for each in self.readings], **verdicts}
        for question, given in verdicts.items():
            answered = [(reading, verdict) for reading, verdict in zip(self.readings, given, strict=True) if verdict]
            for reading, verdict in answered:
                # Agreement by chance depends on the sides, so an imported answer keeps those that its file had.
                is_turned = bool(self.study.imported_digest) and not reading.rival_at_a
                for shown in self.shown[reading.pair]:
                    yield ComparisonAnswer(
                        **self._about(reading, shown, groups),
                        system_a=shown.system if is_turned else shown.rival,
                        system_b=shown.rival if is_turned else shown.system,
                        winner=(_TURNED_WINNERS if is_turned else _WINNERS)[verdict],
                        question=question,
                    )
            yield from self._ties(question, [groups[reading.worker] for reading, _ in answered])

    def _ties(self, question: str, groups: Sequence[Mapping[str, str]]) -> Iterator[ComparisonAnswer]:
        """Yield the ties of identical Outputs. `groups` has those of the Worker for each answer to the question.

        A tie counts as often as the mean Pair has been answered, so `judges` times in the end. Counting it in full
        from the start would pull early results together. Ties are dealt out to the groups in proportion too.
        """
        times = len(groups) / len(self.seats) if self.seats else self.study.judges
        in_order = sorted(groups, key=lambda each: list(each.values())) or [{}]
        ties = sorted(self.shown[None], key=lambda each: sorted((each.system, each.rival)))
        for shown, numbers in zip(ties, tie_numbers(len(ties), times), strict=True):
            for number in numbers:
                yield ComparisonAnswer(
                    item=shown.item,
                    document=shown.document,
                    # Multiples of the golden ratio fall evenly between 0 and 1 over any stretch of numbers.
                    groups=in_order[int(number * _GOLDEN_RATIO % 1 * len(in_order))],
                    system_a=shown.rival,
                    system_b=shown.system,
                    winner="same",
                    question=question,
                )

    def _about_systems(self, reading: Reading, question: Question) -> Iterator[tuple[Shown, str, Any]]:
        """Yield a Reading's answer to a Question once for each system that it is about."""
        stored, seen = reading.answers.get(question["name"]), set()
        for shown in self.shown[reading.pair]:
            if isinstance(stored, list):
                values = dict(zip((shown.rival, shown.system), stored, strict=True))
            elif shown.rival in ("", ORIGINAL):
                values = {shown.system: stored}
            else:
                values = {" with ".join(sorted((shown.rival, shown.system))): stored}
            for system, value in values.items():
                if value is not None and (shown.item, system) not in seen:
                    seen.add((shown.item, system))
                    yield shown, system, value

    def _ratings(self, question: Question, groups: Mapping[int, Mapping[str, str]]) -> list[RatingAnswer]:
        is_choice = question["kind"] == Kind.CHOICE
        ends = None if is_choice else scale_ends(question)
        return [
            RatingAnswer(
                **self._about(reading, shown, groups),
                system=system,
                question=question["name"],
                rating=question["options"][value] if is_choice else value,
                scale_ends=(ends[0], ends[1]) if ends else None,
            )
            for reading in self.readings
            for shown, system, value in self._about_systems(reading, question)
        ]

    def _comprehension(self, groups: Mapping[int, Mapping[str, str]]) -> Iterator[ComprehensionAnswer]:
        is_imported = bool(self.study.imported_digest)
        without_text = set() if is_imported else set(self.study.pairs.filter(candidate="").values_list("pk", flat=True))
        for reading in self.readings:
            has_text = reading.pair not in without_text
            for question in self.questions[reading.pair]:
                if (given := reading.answers.get(question["name"])) is None:
                    continue
                is_offered = question.get("offers_not_said", True)
                for shown in self.shown[reading.pair]:
                    yield ComprehensionAnswer(
                        **self._about(reading, shown, groups),
                        system=shown.system,
                        question=question["name"],
                        wording=question["text"],
                        correct=given == question["key"],
                        unanswerable=is_unanswerable(self.study, question, given) if has_text and is_offered else None,
                        seconds=reading.seconds if has_text else None,
                    )


def shows_keys(study: Study) -> bool:
    """Return whether results may tell which option is right. They may not while the Study can still take readers."""
    return study.state == Study.State.CLOSED


def is_unanswerable(study: Study, question: Question, given: int) -> bool:
    """Return whether an answer counts as "The text doesn't say". While keys are secret, a right one is only right."""
    return given == NOT_SAID and (shows_keys(study) or question["key"] != NOT_SAID)


def reading_seconds(seconds: float | None, shown_at: datetime, read_at: datetime | None) -> float | None:
    """Return how long a text was read: until it was put away with a closed book, and otherwise until the answer."""
    return (read_at - shown_at).total_seconds() if read_at else seconds


def read_counted(study: Study) -> Counted:
    """Return the answers that count in an opened Study just now."""
    require_opened(study)
    rows = counted_seats(study).order_by("study_pair", "worker")
    readings = []
    for *who, choice, at_a, answers, seconds, shown_at, read_at in rows.values_list(
        *("study_pair", "worker", "worker__pseudonym", "worker__route", "worker__verified"),
        *("judgement__assignment__study", "judgement__choice", "judgement__assignment__original_at_a"),
        *("judgement__answers", "judgement__seconds"),
        *("judgement__assignment__created_at", "judgement__assignment__read_at"),
    ):
        verdict = Choice.verdict(choice, at_a) if choice else ""
        readings.append(Reading._make([*who, verdict, answers, reading_seconds(seconds, shown_at, read_at), at_a]))
    questions = dict(study.pairs.values_list("pk", "questions"))
    seats = Counter(study.seats.values_list("study_pair", flat=True))
    return Counted(study, readings, _shown(study, questions), questions, seats)


def _shown(study: Study, questions: Mapping[int, list[Question]]) -> dict[int | None, list[Shown]]:
    """Return what each StudyPair counts for.

    Sentences with the same text and Questions are one item, since the same answers stand for them all. In an imported
    Study every Sentence is an item, as it was in the file.
    """
    showings = study.showings.order_by("sentence__position", "pk")
    sentences = study.dataset.sentences.filter(pk__in=showings.values("sentence"))
    named = {
        pk: (pk if study.imported_digest else canonical(text), label, document or None)
        for pk, text, label, document in sentences.values_list("pk", "text", "label", "document")
    }
    digests = {pk: questions_digest(each) for pk, each in questions.items() if each and not study.imported_digest}
    first: dict[object, tuple[str, str | None]] = {}
    shown: dict[int | None, dict[Shown, None]] = defaultdict(dict)
    for pair, sentence, system, rival in showings.values_list("study_pair", "sentence", "system", "rival"):
        identity, label, document = named[sentence]
        shown[pair][Shown(*first.setdefault((identity, digests.get(pair)), (label, document)), system, rival)] = None
    return defaultdict(list, {pair: list(each) for pair, each in shown.items()})


def families_of(study: Study) -> list[str]:
    """Return the names of the Families of answers that a Study collects."""
    design, kinds = design_of(study), {each["kind"] for each in study.questions}
    collected = {
        "comparisons": (design.compares and not design.reports_gain) or Kind.COMPARISON in kinds,
        "comprehension": design.has_text_questions,
        "ratings": bool(kinds - {Kind.COMPARISON, Kind.TEXT}),
    }
    return [name for name, is_collected in collected.items() if is_collected]


def _asking(study: Study) -> Asking:
    design, is_known = design_of(study), study.is_question_known
    question = " ".join(study.question.split()) if is_known else ""
    return Asking(
        choice=question if design.compares and not design.reports_gain else None,
        word=study.comparative or (study.finding_word if is_known and not study.has_own_question else ""),
        questions={
            each["name"]: AskedQuestion(
                text=each["text"],
                is_comparison=each["kind"] == Kind.COMPARISON,
                options=each["options"] if each["kind"] == Kind.CHOICE else [],
            )
            for each in study.questions
        },
    )
