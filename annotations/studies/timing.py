"""How long a Study's pages are expected to take. Blocks, pay and the planner all rest on these estimates."""

from collections.abc import Sequence

from annotations.models import Study, StudyPair
from annotations.studies.designs import design_of
from annotations.studies.designs.base import PlannedPair
from annotations.studies.questions import Kind, Question
from simplifier.languages import word_count
from simplifier.metrics.pace import SECONDS_A_WORD, seconds_a_pair

SECONDS_TO_ANSWER = {Kind.CHOICE: 4, Kind.SCALE: 4, Kind.COMPARISON: 4, Kind.SLIDER: 5, Kind.TEXT: 30}
"""The time that it takes to answer a Question that has been read."""
SECONDS_TO_RECALL, SECONDS_TO_LOOK_UP = 10, 20
"""The same for a comprehension Question, with the book closed and with the text still there to search."""
SECONDS_TO_CLOSE_THE_BOOK = 3


def page_seconds(study: Study, pair: StudyPair | PlannedPair) -> float:
    """Return the time that it takes to read all that one Seat shows, and to answer all that it asks.

    It leaves out what a Worker does only once, which `joining_seconds` gives.
    """
    compares = design_of(study).compares
    words = word_count(pair.source, pair.original, pair.candidate)
    seconds = seconds_a_pair(words, ratings=study.ratings) if compares else SECONDS_A_WORD * words
    seconds += _asking_seconds(study.questions, texts=2 if compares else 1)
    has_text_at_hand = bool(pair.candidate) and not study.closed_book
    for question in pair.questions:
        seconds += _reading_seconds(question) + (SECONDS_TO_LOOK_UP if has_text_at_hand else SECONDS_TO_RECALL)
    return seconds + (SECONDS_TO_CLOSE_THE_BOOK if study.closed_book and pair.candidate else 0)


def joining_seconds(study: Study) -> float:
    """Return the time that a Worker spends once, on the consent page, the questionnaire and the debrief."""
    words = word_count(study.instructions, study.warning, study.consent, study.debrief)
    return SECONDS_A_WORD * words + questionnaire_seconds(study)


def questionnaire_seconds(study: Study) -> float:
    return _asking_seconds(study.questionnaire, texts=1)


def _asking_seconds(questions: Sequence[Question], *, texts: int) -> float:
    """Return the time that Questions take on a page with so many texts. One that is asked of each is read once."""
    seconds = 0.0
    for question in questions:
        kind = Kind(question["kind"])
        times = texts if question["of_each"] and kind is not Kind.COMPARISON else 1
        seconds += _reading_seconds(question) + times * SECONDS_TO_ANSWER[kind]
    return seconds


def _reading_seconds(question: Question) -> float:
    return SECONDS_A_WORD * word_count(question["text"], *question["options"])
