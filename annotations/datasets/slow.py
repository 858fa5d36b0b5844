"""The work on Datasets that can be slow, and how long it is expected to take."""

from django.http import HttpRequest

from annotations.jobs.slow import SlowWork, by_sent_files, by_upload
from annotations.models import Dataset

_SECONDS_TO_READ_A_ROW, _SECONDS_TO_IMPORT_A_ROW = 5e-5, 1e-4
_SECONDS_TO_ERASE_A_TEXT = 3e-5


def _seconds_to_delete(request: HttpRequest, dataset: Dataset) -> float:
    return dataset.size * (dataset.systems.count() + 1) * _SECONDS_TO_ERASE_A_TEXT


READING_TABLE = SlowWork("Reading the table", by_upload(_SECONDS_TO_READ_A_ROW, imports=False))
IMPORTING_TABLE = SlowWork("Importing the table", by_upload(_SECONDS_TO_IMPORT_A_ROW, imports=True))
IMPORTING_SENT_TABLE = SlowWork("Importing the table", by_sent_files(_SECONDS_TO_IMPORT_A_ROW))
DELETING_DATASET = SlowWork("Deleting the dataset", _seconds_to_delete)
