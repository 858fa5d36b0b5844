"""How many questions the readers of each version answer correctly, against the readers of the original."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from simplifier.errors import InputError
from simplifier.metrics.columns import by_first_appearance, first_rows
from simplifier.metrics.comparisons import Comparison, corrected, in_tiers
from simplifier.metrics.designs.answers import CONTROL, NO_TEXT, ComprehensionAnswer, arm_name
from simplifier.metrics.designs.by_column import AnswerColumns
from simplifier.metrics.designs.means import (
    NO_ANSWERS,
    Counts,
    ReaderGroup,
    Sample,
    SystemMeans,
    caveats,
    counts_of,
    interval_of,
    tier_findings,
    worker_count,
)
from simplifier.metrics.designs.roles import ColumnMapping
from simplifier.metrics.designs.tables import answer_columns_in
from simplifier.metrics.display import counted, format_share, listed
from simplifier.metrics.evaluation import Array
from simplifier.metrics.proportion import wilson_interval

LEAST_ANSWERS_TO_FLAG = 5
"""With fewer answers than this, it says little about a question that all of them are right or wrong."""


class SystemAccuracy(TypedDict):
    """How the readers of one version did. Shares are of 1, and each has a 95% interval."""

    n: int
    correct: int
    accuracy: float
    ci: list[float] | None
    difference: float | None
    """The accuracy less that of the control, or None if there is no control."""
    difference_ci: list[float] | None
    unanswerable: float | None
    """The share of answers that were "The text doesn't say"."""
    unanswerable_ci: list[float] | None
    seconds: float | None
    """The median time of a reading."""
    seconds_ci: list[float] | None


class QuestionTally(TypedDict):
    """The answers to one question from the readers of one version."""

    n: int
    correct: int


class QuestionAccuracy(TypedDict):
    """How one question was answered. Only `systems` includes the readers who had no text."""

    document: str | None
    item: str
    question: str
    wording: str
    n: int
    accuracy: float | None
    ci: list[float] | None
    unanswerable: float | None
    seconds: float | None
    systems: dict[str, QuestionTally]
    flag: str | None
    """"everyone" or "no one" if that is who got it right, among LEAST_ANSWERS_TO_FLAG answers or more."""


class GroupAccuracy(ReaderGroup):
    """How one group of readers did."""

    systems: dict[str, SystemAccuracy]


class ComprehensionResults(TypedDict):
    """What readers understood of each version."""

    counts: Counts
    control: str | None
    no_text: str | None
    """The names of the control and of the arm without a text as the answers spell them, if they are there."""
    systems: dict[str, SystemAccuracy]
    """The most accurate first."""
    against_control: list[Comparison]
    between: list[Comparison]
    tiers: list[list[str]]
    """`between` and `tiers` are of the rewrites, without the control and the arm with no text."""
    by_question: list[QuestionAccuracy]
    by_group: list[GroupAccuracy]
    findings: list[str]


def analyse_comprehension(
    records: object, columns: ColumnMapping | None = None, *, control: str | None = None
) -> ComprehensionResults:
    """Return each version's accuracy from records with an item, system, question and whether the answer is correct.

    `control` names the version that the others are measured against, in any letter case. By default it is `original`,
    if there is one.
    """
    answers = answer_columns_in(records, ComprehensionAnswer, columns)
    spelled = {name.casefold(): name for name in answers.column("system").different()}
    baseline = spelled.get((control or CONTROL).casefold())
    if control and answers and baseline is None:
        raise InputError(f"No version is named {control}. The versions are {', '.join(spelled.values())}.")
    no_text = next((name for name in spelled.values() if arm_name(name) == NO_TEXT), None)
    marks = _Marks(answers)
    systems, means, against_control = _accuracies(marks, np.arange(len(answers)), baseline)
    rewrites = [name for name in means.order if name not in (baseline, no_text)]
    between = means.between(rewrites)
    results = ComprehensionResults(
        counts=counts_of(answers),
        control=baseline,
        no_text=no_text,
        systems=systems,
        against_control=against_control,
        between=between,
        tiers=in_tiers(rewrites, between),
        by_question=_by_question(answers, marks, no_text),
        by_group=[],
        findings=[],
    )
    for (by, group), places in answers.places_by_group():
        accuracies, _, _ = _accuracies(marks, places, baseline)
        workers = worker_count(answers[places])
        results["by_group"].append(GroupAccuracy(by=by, group=group, workers=workers, systems=accuracies))
    results["findings"] = list(_findings(results)) if answers else [NO_ANSWERS]
    return results


class _Marks:
    """The arrays that the figures of some answers are computed from, with NaN for what is not known."""

    def __init__(self, answers: AnswerColumns[ComprehensionAnswer]) -> None:
        self.sample, self.systems = Sample.of(answers, answers.column("question")), answers.column("system")
        self.correct, self.unanswerable, self.seconds = (
            answers.column(name).array(float) for name in ("correct", "unanswerable", "seconds")
        )
        times = np.unique(self.seconds, return_inverse=True)[1]
        self.reading = by_first_appearance(answers.items, answers.column("worker").numbers(), times)
        """A number that the answers after one reading share. A reading is known by its item, reader and time."""

    def means(self, places: Array, values: Array) -> SystemMeans:
        return SystemMeans(self.sample[places], self.systems[places], values[places])


def _accuracies(
    marks: _Marks, places: Array, control: str | None
) -> tuple[dict[str, SystemAccuracy], SystemMeans, list[Comparison]]:
    """Return each version's figures in the answers at these places, their means, and the tests against the control."""
    unanswerable = marks.means(places[~np.isnan(marks.unanswerable[places])], marks.unanswerable)
    means = marks.means(places, marks.correct)
    tests, differences = [], dict[str, tuple[float | None, list[float] | None]]()
    if control is not None and control in means.means:
        tests = corrected([means.compare(name, control) for name in means.order if name != control])
        differences = {each["system"]: (each["difference"], each["ci"]) for each in tests}
        differences[control] = 0.0, [0.0, 0.0]
    systems = {}
    for name in means.order:
        own = places[means.places[name]]
        difference, difference_ci = differences.get(name, (None, None))
        seconds, seconds_ci = _median_time(marks, own)
        systems[name] = SystemAccuracy(
            n=len(own),
            correct=int(marks.correct[own].sum()),
            accuracy=means.means[name],
            ci=means.intervals[name],
            difference=difference,
            difference_ci=difference_ci,
            unanswerable=unanswerable.means.get(name),
            unanswerable_ci=unanswerable.intervals.get(name),
            seconds=seconds,
            seconds_ci=seconds_ci,
        )
    return systems, means, tests


def _median_time(marks: _Marks, places: Array) -> tuple[float | None, list[float] | None]:
    """Return the median time of the readings, and its interval from that of the share below it (Woodruff, 1952)."""
    timed = places[~np.isnan(marks.seconds[places])]
    if not len(timed):
        return None, None
    readings = timed[np.unique(marks.reading[timed], return_index=True)[1]]
    seconds = marks.seconds[readings]
    median = float(np.median(seconds))
    below = marks.sample[readings].mean(np.ones(len(readings), dtype=bool), (1 + np.sign(median - seconds)) / 2)
    if (ends := interval_of(below)) is None:
        return median, None
    return median, np.quantile(seconds, np.clip(np.array(ends) - below.value + 0.5, 0, 1)).tolist()


def _by_question(
    answers: AnswerColumns[ComprehensionAnswer], marks: _Marks, no_text: str | None
) -> list[QuestionAccuracy]:
    """Return each question's figures. A reader answers it once, so its answers need no clustering."""
    subject = marks.sample.subject
    first = first_rows(subject)
    read = _each_reading_once(answers, marks, np.flatnonzero(marks.systems.where(lambda name: name != no_text)))
    offered, timed = (read[~np.isnan(each[read])] for each in (marks.unanswerable, marks.seconds))

    def totals(places: Array, values: Array | None = None) -> list[int]:
        weights = None if values is None else values[places]
        return list(map(int, np.bincount(subject[places], weights, len(first)).tolist()))

    counts, right = totals(read), totals(read, marks.correct)
    offers, not_said = totals(offered), totals(offered, marks.unanswerable)
    seconds, tallies = _medians(subject[timed], marks.seconds[timed], len(first)), _tallies(marks, len(first))
    worded = np.flatnonzero(answers.column("wording").where(bool))
    subjects, places = np.unique(subject[worded], return_index=True)
    wordings = dict(zip(subjects.tolist(), answers.column("wording")[worded[places]], strict=True))
    names = zip(*(answers.column(name)[first] for name in ("document", "item", "question")), strict=True)
    questions = []
    for number, (document, item, question) in enumerate(names):
        n, flag = counts[number], None
        accuracy = right[number] / n if n else None
        if n >= LEAST_ANSWERS_TO_FLAG and accuracy in (0, 1):
            flag = "everyone" if accuracy else "no one"
        figures = QuestionAccuracy(
            document=None if document is None else str(document),
            item=str(item),
            question=question,
            wording=wordings.get(number, question),
            n=n,
            accuracy=accuracy,
            ci=None if accuracy is None else wilson_interval(accuracy, n),
            unanswerable=not_said[number] / offers[number] if offers[number] else None,
            seconds=seconds[number],
            systems=tallies[number],
            flag=flag,
        )
        questions.append(figures)
    return questions


def _tallies(marks: _Marks, questions: int) -> list[dict[str, QuestionTally]]:
    """Return for each question its answers by system."""
    numbers = by_first_appearance(marks.sample.subject, marks.systems.numbers())
    first, tallies = first_rows(numbers), [dict[str, QuestionTally]() for _ in range(questions)]
    counts, right = np.bincount(numbers).tolist(), np.bincount(numbers, marks.correct).astype(int).tolist()
    subjects = marks.sample.subject[first].tolist()
    for subject, system, n, correct in zip(subjects, marks.systems[first], counts, right, strict=True):
        tallies[subject][system] = {"n": n, "correct": correct}
    return tallies


def _medians(groups: Array, values: Array, size: int) -> list[float | None]:
    """Return the median of the values in each of `size` numbered groups, or None for a group that has none."""
    in_order, counts = values[np.lexsort((values, groups))], np.bincount(groups, minlength=size)
    filled = np.flatnonzero(counts)
    starts, counts = (np.cumsum(counts) - counts)[filled], counts[filled]
    middles = (in_order[starts + (counts - 1) // 2] + in_order[starts + counts // 2]) / 2
    medians: dict[int, float] = dict(zip(filled.tolist(), middles.tolist(), strict=True))
    return [medians.get(group) for group in range(size)]


def _each_reading_once(answers: AnswerColumns[ComprehensionAnswer], marks: _Marks, places: Array) -> Array:
    """Return these places of answers, without those that repeat a reading under another system's name.

    One reading counts for all the systems that wrote the same text. It is known by its reader, time and answer.
    """
    is_known = answers.column("worker").where(lambda each: each is not None) & ~np.isnan(marks.seconds)
    alike = by_first_appearance(
        2 * marks.reading[places] + marks.correct[places].astype(int), marks.sample.subject[places]
    )
    systems = marks.systems.numbers()[places]
    return places[~is_known[places] | (systems == systems[first_rows(alike)][alike])]


def _findings(results: ComprehensionResults) -> Iterator[str]:
    control, no_text, systems = results["control"], results["no_text"], results["systems"]
    if control is None:
        yield f"There are no answers on a version named {CONTROL}, so there is no difference from a control."
    outcomes = defaultdict(list)
    for each in results["against_control"]:
        if each["system"] != no_text:
            direction = "more" if each["difference"] > 0 else "fewer"
            outcomes[direction if each["established"] else None].append(each["system"])
    for direction in ("more", "fewer"):
        if names := outcomes[direction]:
            yield f"Readers of {listed(names)} answered {direction} questions correctly than readers of {control}."
    if names := outcomes[None]:
        yield f"No difference from {control} is established for {listed(names)}."
    ahead = "Readers of {} answered more questions correctly than readers of {}."
    yield from tier_findings(results["tiers"], results["between"], ahead)
    if no_text is not None:
        yield f"With no text, readers got {format_share(systems[no_text]['accuracy'])} right: that much can be guessed."
        for each in results["against_control"]:
            if each["system"] == no_text and not (each["established"] and each["difference"] < 0):
                yield f"It is not established that reading {control} helps at all: the questions may not need the text."
    flags = [each["flag"] for each in results["by_question"]]
    if count := flags.count("everyone"):
        yield f"Everyone found the right answer to {counted(count, 'question')}, which can’t tell the versions apart."
    if count := flags.count("no one"):
        yield f"No one found the right answer to {counted(count, 'question')}. Check the key."
    yield from caveats(results["counts"], {name: each["ci"] for name, each in systems.items()})
