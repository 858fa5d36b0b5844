"""The work on Corpora that can be slow, and how long it is expected to take."""

from annotations.jobs.slow import SlowWork, by_sent_files

_SECONDS_TO_IMPORT_A_LINE, _SECONDS_TO_ERASE_A_DOCUMENT = 5e-5, 3e-3

IMPORTING_CORPUS = SlowWork("Importing the documents", by_sent_files(_SECONDS_TO_IMPORT_A_LINE))
DELETING_CORPUS = SlowWork("Deleting the corpus", lambda request, corpus: corpus.size * _SECONDS_TO_ERASE_A_DOCUMENT)
