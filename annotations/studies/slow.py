"""The work on Studies that can be slow, and how long it is expected to take."""

from collections.abc import Callable

from django.http import HttpRequest

from annotations.jobs.slow import SlowWork
from annotations.models import Study
from annotations.studies.selection import selected_positions

_SECONDS_TO_PLAN_AN_OUTPUT, _SECONDS_TO_WRITE_A_SEAT = 4e-5, 1e-5


def _by_seats(per_seat: float) -> Callable[[HttpRequest, Study], float]:
    """Return the `seconds` of work that takes `per_seat` seconds for each Seat of an opened Study."""
    return lambda request, study: study.pair_count * study.judges * per_seat


def _outputs_to_plan(study: Study) -> int:
    """Return how many Outputs a draft can show. A Study that has been opened has none left to plan."""
    if study.state != Study.State.DRAFT:
        return 0
    return (len(selected_positions(study) or ()) or study.dataset.size) * study.systems.count()


def _seconds_to_preview(request: HttpRequest, study: Study) -> float:
    return _outputs_to_plan(study) * _SECONDS_TO_PLAN_AN_OUTPUT


def _seconds_to_open(request: HttpRequest, study: Study) -> float:
    return _outputs_to_plan(study) * (_SECONDS_TO_PLAN_AN_OUTPUT + study.judges * _SECONDS_TO_WRITE_A_SEAT)


PREVIEWING = SlowWork("Making the preview", _seconds_to_preview)
OPENING = SlowWork("Opening the study", _seconds_to_open)
CLOSING = SlowWork("Closing the study", _by_seats(8e-6))
WITHDRAWING = SlowWork("Erasing the worker’s answers", _by_seats(1.5e-5))
