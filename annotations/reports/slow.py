"""How long making the files of a Study or of a Dataset is expected to take."""

from django.db.models import F, Sum
from django.http import HttpRequest

from annotations.jobs.slow import SlowWork
from annotations.models import Dataset
from annotations.studies.slow import by_seats

_SECONDS_PER_SEAT = 2e-5


def _seconds_for_all_studies(request: HttpRequest, dataset: Dataset) -> float:
    return (dataset.studies.aggregate(seats=Sum(F("pair_count") * F("judges")))["seats"] or 0) * _SECONDS_PER_SEAT


PUBLISHING_STUDY = SlowWork("Making the file", by_seats(_SECONDS_PER_SEAT))
PUBLISHING_SCORECARD = SlowWork("Making the file", _seconds_for_all_studies)
