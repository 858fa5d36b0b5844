"""The work for expert review that can be slow, and how long it is expected to take."""

from annotations.jobs.slow import SlowWork, by_sent_files

_SECONDS_TO_IMPORT_A_LINE = 1e-3

IMPORTING_NOTES = SlowWork("Importing the notes", by_sent_files(_SECONDS_TO_IMPORT_A_LINE))
