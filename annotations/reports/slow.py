"""How long making the files of a Study or of a Dataset is expected to take."""

from django.db.models import F, Sum
from django.http import HttpRequest

from annotations.jobs.slow import SlowWork
from annotations.models import Dataset, Study

_SECONDS_PER_SEAT, _SECONDS_TO_ARCHIVE_A_SEAT = 1.5e-5, 4.5e-5


def _seconds_for_all_studies(request: HttpRequest, dataset: Dataset) -> float:
    return (dataset.studies.aggregate(seats=Sum(F("pair_count") * F("judges")))["seats"] or 0) * _SECONDS_PER_SEAT


def _seconds_for_study(request: HttpRequest, study: Study) -> float:
    is_archive = request.path.endswith("/archive.zip")
    return study.pair_count * study.judges * (_SECONDS_TO_ARCHIVE_A_SEAT if is_archive else _SECONDS_PER_SEAT)


PUBLISHING_STUDY = SlowWork("Making the file", _seconds_for_study)
PUBLISHING_SCORECARD = SlowWork("Making the file", _seconds_for_all_studies)
