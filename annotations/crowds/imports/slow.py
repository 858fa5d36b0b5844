"""How long reading and importing a file of judgements are expected to take."""

from annotations.jobs.slow import SlowWork, by_sent_files, by_upload

_SECONDS_TO_READ_A_ROW, _SECONDS_TO_IMPORT_A_ROW = 1e-5, 1e-4

READING_JUDGEMENTS = SlowWork("Reading the judgements", by_upload(_SECONDS_TO_READ_A_ROW, imports=False))
IMPORTING_JUDGEMENTS = SlowWork("Importing the judgements", by_upload(_SECONDS_TO_IMPORT_A_ROW, imports=True))
IMPORTING_SENT_JUDGEMENTS = SlowWork("Importing the judgements", by_sent_files(_SECONDS_TO_IMPORT_A_ROW))
