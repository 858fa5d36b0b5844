"""How many questions the readers of each version answer correctly, against the readers of the original."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import TypedDict

import numpy as np

from simplifier.errors import InputError
from simplifier.metrics.comparisons import Comparison, corrected, in_tiers
from simplifier.metrics.designs.answers import CONTROL, NO_TEXT, ComprehensionAnswer, ItemAnswer, arm_name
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
from simplifier.metrics.designs.tables import answers_in
from simplifier.metrics.display import counted, format_share, listed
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
    answers = answers_in(records, ComprehensionAnswer, columns)
    spelled = {each.system.casefold(): each.system for each in answers}
    baseline = spelled.get((control or CONTROL).casefold())
    if control and answers and baseline is None:
        raise InputError(f"No version is named {control}. The versions are {', '.join(spelled.values())}.")
    no_text = next((name for name in spelled.values() if arm_name(name) == NO_TEXT), None)
    systems, means, against_control = _accuracies(answers, baseline)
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
        by_question=_by_question(answers, no_text),
        by_group=[],
        findings=[],
    )
    for (by, group), places in AnswerColumns.of(answers, ItemAnswer).places_by_group():
        own = [answers[place] for place in places.tolist()]
        accuracies, _, _ = _accuracies(own, baseline)
        results["by_group"].append(GroupAccuracy(by=by, group=group, workers=worker_count(own), systems=accuracies))
    results["findings"] = list(_findings(results)) if answers else [NO_ANSWERS]
    return results


def _means(answers: Sequence[ComprehensionAnswer], values: Sequence[bool | None]) -> SystemMeans:
    sample = Sample.of(answers, [each.question for each in answers])
    return SystemMeans(sample, np.array([each.system for each in answers]), np.array(values, dtype=float))


def _accuracies(
    answers: Sequence[ComprehensionAnswer], control: str | None
) -> tuple[dict[str, SystemAccuracy], SystemMeans, list[Comparison]]:
    """Return each version's figures, the means that they come from, and the tests against the control."""
    means, by_system = _means(answers, [each.correct for each in answers]), defaultdict(list)
    for each in answers:
        by_system[each.system].append(each)
    offered = [each for each in answers if each.unanswerable is not None]
    unanswerable = _means(offered, [each.unanswerable for each in offered])
    tests, differences = [], dict[str, tuple[float | None, list[float] | None]]()
    if control is not None and control in by_system:
        tests = corrected([means.compare(name, control) for name in means.order if name != control])
        differences = {each["system"]: (each["difference"], each["ci"]) for each in tests}
        differences[control] = 0.0, [0.0, 0.0]
    systems = {}
    for name in means.order:
        difference, difference_ci = differences.get(name, (None, None))
        seconds, seconds_ci = _median_time(by_system[name])
        systems[name] = SystemAccuracy(
            n=len(by_system[name]),
            correct=sum(bool(each.correct) for each in by_system[name]),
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


def _median_time(answers: Sequence[ComprehensionAnswer]) -> tuple[float | None, list[float] | None]:
    """Return the median time of the readings, and its interval from that of the share below it (Woodruff, 1952)."""
    timed = {
        (each.document, each.item, each.worker, each.seconds): each for each in answers if each.seconds is not None
    }
    if not timed:
        return None, None
    readings = list(timed.values())
    seconds = np.array([each.seconds for each in readings], dtype=float)
    median = float(np.median(seconds))
    below = Sample.of(readings).mean(np.ones(len(readings), dtype=bool), (1 + np.sign(median - seconds)) / 2)
    if (ends := interval_of(below)) is None:
        return median, None
    return median, np.quantile(seconds, np.clip(np.array(ends) - below.value + 0.5, 0, 1)).tolist()


def _by_question(answers: Sequence[ComprehensionAnswer], no_text: str | None) -> list[QuestionAccuracy]:
    asked: dict[tuple[Hashable, Hashable, str], list[ComprehensionAnswer]] = defaultdict(list)
    for each in answers:
        asked[each.document, each.item, each.question].append(each)
    return [_question_accuracy(own, no_text) for own in asked.values()]


def _question_accuracy(answers: Sequence[ComprehensionAnswer], no_text: str | None) -> QuestionAccuracy:
    """Return one question's figures. A reader answers it once, so its answers need no clustering."""
    first, tallies = answers[0], dict[str, QuestionTally]()
    for each in answers:
        tally = tallies.setdefault(each.system, QuestionTally(n=0, correct=0))
        tally["n"] += 1
        tally["correct"] += bool(each.correct)
    read = _each_reading_once([each for each in answers if each.system != no_text])
    accuracy = sum(bool(each.correct) for each in read) / len(read) if read else None
    offered = [bool(each.unanswerable) for each in read if each.unanswerable is not None]
    seconds = [each.seconds for each in read if each.seconds is not None]
    flag = None
    if len(read) >= LEAST_ANSWERS_TO_FLAG and accuracy in (0, 1):
        flag = "everyone" if accuracy else "no one"
    return QuestionAccuracy(
        document=None if first.document is None else str(first.document),
        item=str(first.item),
        question=first.question,
        wording=next((each.wording for each in answers if each.wording), first.question),
        n=len(read),
        accuracy=accuracy,
        ci=None if accuracy is None else wilson_interval(accuracy, len(read)),
        unanswerable=sum(offered) / len(offered) if offered else None,
        seconds=float(np.median(seconds)) if seconds else None,
        systems=tallies,
        flag=flag,
    )


def _each_reading_once(answers: Sequence[ComprehensionAnswer]) -> list[ComprehensionAnswer]:
    """Return the answers to one question, without those that repeat a reading under another system's name.

    One reading counts for all the systems that wrote the same text. It is known by its reader, time and answer.
    """
    first_systems: dict[Hashable, str] = {}
    return [
        each
        for each in answers
        if each.worker is None
        or each.seconds is None
        or first_systems.setdefault((each.worker, each.seconds, each.correct), each.system) == each.system
    ]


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
