"""Each reader gets one version of a text, and answers questions that have a right answer."""

from collections.abc import Sequence
from typing import cast

from django.utils.translation import gettext_noop

from annotations.models import Assignment, Study, StudyPair, System
from annotations.models.tokens import digest
from annotations.studies.designs.base import ORIGINAL, OneTextDesign, Plan, PlannedPair, Use, Versions, questions_digest
from annotations.studies.fields import Field, shuffled_fields
from simplifier.metrics.designs.answers import NO_TEXT
from simplifier.text import canonical

_WORDING = {
    "question": gettext_noop("Read the text, then answer the questions."),
    "instructions": gettext_noop(
        "You will read medical texts and answer questions about what they say. We are testing the texts, not you: a "
        "wrong answer never affects your pay. Please don't look anything up, and don't use an AI tool."
    ),
    "debrief": gettext_noop(
        "Different readers got different wordings of each text, and some were written by computer programs. Your "
        "answers show which wordings help. The texts may contain errors, so don't rely on them for your health."
    ),
}


class Comprehension(OneTextDesign):
    """The arms are the original, each System and, if asked for, no text. Each arm has its own Seats for each text.

    Seats are served a round at a time in random order, which assigns readers to arms at random and in balance.
    """

    name = "comprehension"
    settings = ("closed_book", "no_text")
    one_reading = has_text_questions = True

    def check(self, study: Study, systems: Sequence[System], sentences: int) -> None:
        self.refuse_names(systems, ORIGINAL, NO_TEXT)

    def add_pairs(self, plan: Plan, study: Study, sentences: Sequence[Versions]) -> None:
        """Add every arm of each Sentence that has Questions. The other Sentences are left out of the Study."""
        asked = dict(study.text_questions.values_list("sentence", "questions")) if study.pk else {}
        plan.left_out = [each.sentence_id for each in sentences if each.sentence_id not in asked]
        sentences = [each for each in sentences if each.sentence_id in asked]
        plan.size = len(sentences)
        for each, number in zip(sentences, _reading_numbers(sentences), strict=True):
            questions = asked[each.sentence_id]
            arms = {ORIGINAL: each.original} | each.outputs | ({NO_TEXT: ""} if study.no_text else {})
            for arm, text in arms.items():
                key = digest(self.name, canonical(each.original), canonical(text), questions_digest(questions))
                plan.add(PlannedPair(key, "", text, number, questions=questions), Use(each.sentence_id, arm))

    def why_empty(self) -> str:
        return "None of the study's texts has questions yet, so it can't be opened."

    def wording(self, study: Study) -> dict[str, str]:
        return super().wording(study) | _WORDING

    def fields(self, study: Study, assignment: Assignment) -> list[Field]:
        pair = cast(StudyPair, assignment.study_pair)
        return shuffled_fields(pair.questions, seed=study.seed + assignment.key, has_text=bool(pair.candidate))


def _reading_numbers(sentences: Sequence[Versions]) -> list[int]:
    """Return a number for each Sentence, which is shared by those of one Document and those with the same original.

    A reader gets only one Sentence with each number, since one passage can give away the answers about the next.
    """
    merged: dict[int, int] = {}

    def root(number: int) -> int:
        while number in merged:
            number = merged[number]
        return number

    first_in: dict[str, int] = {}
    for each in sentences:
        if each.document:
            first, own = root(first_in.setdefault(each.document, each.original_number)), root(each.original_number)
            if first != own:
                merged[max(first, own)] = min(first, own)
    return [root(each.original_number) for each in sentences]
