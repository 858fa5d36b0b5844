"""The work on Studies that can be slow, and how long it is expected to take."""

from collections.abc import Callable

from django.http import HttpRequest

from annotations.jobs.slow import SlowWork
from annotations.models import Study
from annotations.studies.selection import selected_positions

_SECONDS_TO_PLAN_AN_OUTPUT, _SECONDS_TO_WRITE_A_SEAT = 2e-5, 1e-5


def by_seats(per_seat: float) -> Callable[[HttpRequest, Study], float]:
    """Return the `seconds` of work that takes `per_seat` seconds for each Seat of an opened Study."""
    return lambda request, study: study.pair_count * study.judges * per_seat


def _seconds_to_open(request: HttpRequest, study: Study) -> float:
    """Return the time for a draft in which every Output makes a Pair. A paused Study resumes at once."""
    if study.state != Study.State.DRAFT:
        return 0
    outputs = (len(selected_positions(study) or ()) or study.dataset.size) * study.systems.count()
    return outputs * (_SECONDS_TO_PLAN_AN_OUTPUT + study.judges * _SECONDS_TO_WRITE_A_SEAT)


OPENING = SlowWork("Opening the study", _seconds_to_open)
CLOSING = SlowWork("Closing the study", by_seats(6e-6))
