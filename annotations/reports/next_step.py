"""The one step that a Project's page proposes, which leads from a first upload to a full scorecard."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from django.db.models import Avg, Max, Q
from django.db.models.functions import Length
from django.urls import reverse

from annotations.chat.systems import PURPOSE
from annotations.models import Dataset, Job, Study
from annotations.models.review import Queue
from annotations.reports.scorecard.card import column_candidates, has_simulated_answers
from annotations.reports.scorecard.page import address_of, new_source
from annotations.reports.scorecard.records import EASIER, HARMFUL_ERRORS, MEANING, UNDERSTOOD, Candidate
from annotations.review.passages import LONG_CHARACTERS

_QUESTIONS = {
    EASIER: "Find out whether readers find the rewrites in “{}” easier.",
    MEANING: "Have experts check whether the rewrites in “{}” keep the meaning.",
    HARMFUL_ERRORS: "Have experts check whether the rewrites in “{}” keep the facts.",
    UNDERSTOOD: "Find out whether readers understand more of the rewrites in “{}”.",
}


class Step(NamedTuple):
    """What to do next, with the label and the address of the button that does it."""

    text: str
    label: str
    address: str


def next_step(*, may_start: bool) -> Step | None:
    """Return the next step for the Dataset that was last worked on, or None if the Project in scope has none.

    `may_start` says whether the member can set up Studies and reviews.
    """
    datasets = Dataset.objects.filter(ready=True)
    latest = [
        (time, pk)
        for rows in ("", "studies__", "samples__")
        for pk, time in datasets.values_list("pk").annotate(Max(f"{rows}created_at"))
        if time
    ]
    return next(_steps(datasets.get(pk=max(latest)[1]), may_start)) if latest else None


def _steps(dataset: Dataset, may_start: bool) -> Iterator[Step]:
    """Yield the steps that are open for a Dataset, the most pressing first. The last is always its scorecard."""
    name, scorecard = dataset.name, reverse("scorecard", args=[dataset.pk])
    columns = column_candidates(dataset, simulated=False)
    sources = list({each.key: each for own in columns.values() for each in own}.values())
    is_answered = any(each.source["answers"] for each in sources)
    if dataset.project.is_demo and not is_answered and has_simulated_answers(dataset):
        text = f"See what the scorecard of “{name}” looks like with simulated answers."
        yield Step(text, "See the simulated scorecard", f"{scorecard}?simulated=on")
    if may_start:
        if not dataset.systems.filter(ready=True).exists():
            yield _step_to_rewrites(dataset)
        yield from filter(None, map(_awaited_step, sources))
        for column in _columns_to_start(dataset, columns):
            yield Step(_QUESTIONS[column].format(name), *new_source(dataset, column, []))
    running = not all(each.source["finished"] for each in sources)
    state = "fills as answers come in" if running else "shows what is known about each system"
    yield Step(f"The scorecard of “{name}” {state}.", "See the scorecard", scorecard)


def _step_to_rewrites(dataset: Dataset) -> Step:
    """Return the step for a Dataset that has no finished System, which allows for those that are on their way."""
    name, address = dataset.name, reverse("dataset", args=[dataset.pk])
    writes_rewrites = Q(kind=Job.Kind.SIMPLIFY) | Q(chat_run__plan__purpose=PURPOSE)
    if dataset.jobs.filter(writes_rewrites, state=Job.State.RUNNING).exists():
        return Step(f"The rewrites of “{name}” are being written.", "See the progress", address)
    if plan := dataset.chat_plans.filter(ready=True, cleared_at=None, purpose=PURPOSE).order_by("pk").last():
        text = f"Nothing of “{name}” goes to the chat models until an owner clears it."
        return Step(text, "See what would be sent", reverse("chatplan", args=[plan.pk]))
    return Step(f"“{name}” has no rewrites yet.", "Get rewrites", address)


def _columns_to_start(dataset: Dataset, columns: Mapping[str, list[Candidate]]) -> Iterator[str]:
    """Yield a column for each of the three questions that no Study or review of the Dataset asks yet.

    One review of faithfulness is enough: fact by fact for documents, and by one label for sentences.
    """
    if not columns[EASIER]:
        yield EASIER
    if not (columns[MEANING] or columns[HARMFUL_ERRORS]):
        length = dataset.sentences.aggregate(mean=Avg(Length("text"), default=0))["mean"]
        yield HARMFUL_ERRORS if length >= LONG_CHARACTERS else MEANING
    if not columns[UNDERSTOOD]:
        yield UNDERSTOOD


def _awaited_step(candidate: Candidate) -> Step | None:
    """Return the step for which a Study or a Queue is waiting, if it waits for the researchers."""
    row, source, address = candidate.row, candidate.source, address_of(candidate)
    if source["finished"]:
        return None
    if isinstance(row, Queue):
        text = f"Nobody is invited to the review “{row.name}” yet."
        return None if row.reviewers.exists() else Step(text, "Open the queue", address)
    if row.state == Study.State.DRAFT:
        return Step(f"The study “{row.name}” is a draft. Check its preview, and open it.", "Open the draft", address)
    if source["answers"] == source["planned"]:
        return Step(
            f"The study “{row.name}” has all its answers. Close it to fix its results.", "Go to the study", address
        )
    if row.state == Study.State.PAUSED:
        return Step(f"The study “{row.name}” is paused. Resume it, or close it.", "Go to the study", address)
    if not source["answers"]:
        return Step(f"The study “{row.name}” has no answers yet. Send its link to readers.", "Go to the study", address)
    return None
