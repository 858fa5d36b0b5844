"""The work for expert review that can be slow, and how long it is expected to take."""

from django.http import HttpRequest

from annotations.jobs.slow import SlowWork, by_sent_files
from annotations.models import Dataset

_SECONDS_TO_IMPORT_A_BYTE = 3e-6
"""Notes are split into sentences, so their lines say nothing about the work."""
_SECONDS_TO_DRAW_AN_OUTPUT = 1e-4


def _seconds_to_draw(request: HttpRequest, dataset: Dataset) -> float:
    """Return the time for a Sample of all the Outputs. Showing the form takes none."""
    return dataset.size * dataset.systems.count() * _SECONDS_TO_DRAW_AN_OUTPUT if request.method == "POST" else 0


IMPORTING_NOTES = SlowWork("Importing the notes", by_sent_files(0, per_byte=_SECONDS_TO_IMPORT_A_BYTE))
DRAWING_SAMPLE = SlowWork("Drawing the sample", _seconds_to_draw)
