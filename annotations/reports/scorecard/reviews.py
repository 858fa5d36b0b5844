"""Which expert reviews can fill the columns of grammar, meaning and facts, and the figures that each gives."""

from collections.abc import Iterator
from functools import cache
from itertools import permutations

from django.db.models import Count, Q

from annotations.models import Dataset
from annotations.models.review import Item, Queue
from annotations.reports.scorecard.records import (
    FACTS_KEPT,
    HARMFUL_ERRORS,
    Candidate,
    Cell,
    Figure,
    Reading,
    Source,
    cell_from,
    progress_cautions,
)
from annotations.review.queries.datasets import MEASURES, QueueAccount, expert_figures, queue_account
from annotations.review.queries.samples import sample_rates

RUBRIC_OF = {name: measure.rubric for name, measure in MEASURES.items()}
"""The name of the rubric that fills each of the experts' columns."""


def review_candidates(dataset: Dataset, *, simulated: bool) -> Iterator[tuple[str, Candidate]]:
    """Yield each Queue that can fill a column, with that column's key. A Sample that hunts errors fills none."""
    queues = dataset.queues.filter(sample__ready=True, simulated=simulated, rubric_name__in=RUBRIC_OF.values())
    is_settled = Q(items__state=Item.State.SETTLED)
    for queue in queues.select_related("sample").annotate(
        reviewed=Count("items", filter=is_settled | Q(items__review_count__gt=0)),
        settled=Count("items", filter=is_settled),
    ):
        if not (queue.sample and queue.sample.is_representative):
            continue
        source = Source(
            kind="review",
            id=queue.sample.pk,
            name=queue.sample.name,
            finished=queue.closed or queue.settled == queue.size,
            answers=queue.reviewed,
            planned=queue.size,
        )
        systems = frozenset(each["system"] for each in queue.sample.strata if each["items"])
        candidate = Candidate(f"queue-{queue.pk}", queue, source, systems, progress_cautions(source))
        for column, rubric in RUBRIC_OF.items():
            if rubric == queue.rubric_name and (column != FACTS_KEPT or _has_key_facts(queue)):
                yield column, candidate


def _has_key_facts(queue: Queue) -> bool:
    return queue.items.filter(context__key_facts__0__has_key="text").exists()


class ReviewReader:
    """Reads Queues for one scorecard. It computes a Sample's results once, however many columns they fill."""

    def __init__(self) -> None:
        self._rates = cache(sample_rates)

    def read(self, candidate: Candidate, queue: Queue, column: str) -> Reading:
        figures = expert_figures(self._rates(queue.sample), MEASURES[column])
        cells = {
            name: cell_from(candidate, column, Figure(value=each["value"], ci=each["ci"], n=each["n"]))
            for name, each in figures.items()
            if each["value"] is not None
        }
        return Reading(cells, ahead=_apart(cells, lower_is_better=column == HARMFUL_ERRORS))

    def account(self, queue: Queue) -> QueueAccount:
        """Return how a Queue was reviewed."""
        return queue_account(queue, self._rates(queue.sample))


def _apart(cells: dict[str, Cell], *, lower_is_better: bool) -> frozenset[tuple[str, str]]:
    """Return each two Systems whose intervals don't overlap, the better one first."""
    intervals = {name: ci for name, cell in cells.items() if (ci := cell["ci"])}
    above = [(one, other) for one, other in permutations(intervals, 2) if intervals[one][0] > intervals[other][1]]
    return frozenset((other, one) if lower_is_better else (one, other) for one, other in above)
