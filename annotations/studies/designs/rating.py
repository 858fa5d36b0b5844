"""Each text by itself, or under its original, with the researcher's own Questions."""

from collections.abc import Sequence

from django.utils.translation import gettext_noop

from annotations.models import Assignment, Study, System
from annotations.models.tokens import digest
from annotations.studies.designs.base import ORIGINAL, OneTextDesign, Plan, PlannedPair, Use, Versions
from annotations.studies.fields import Field, plain_fields
from annotations.studies.questions import Kind
from simplifier.text import canonical

_WORDING = {
    "question": gettext_noop("What do you think of this text?"),
    "instructions": gettext_noop(
        "You will see pieces of medical text. Read each one, then answer the questions about it. We want your own "
        "opinion, and you need no medical knowledge. Please don't look anything up."
    ),
    "debrief": gettext_noop(
        "Some of the texts were written by computer programs. Your answers show which wordings help readers. The "
        "texts may contain errors, so don't rely on them for your health."
    ),
}


class Rating(OneTextDesign):
    name = "rating"
    settings = ("once_per_original", "reuse", "questions", "show_original")
    question_kinds = (Kind.CHOICE, Kind.SCALE, Kind.SLIDER, Kind.TEXT)
    usual_settings = {"show_original": True}
    can_be_extended = True

    def usual_questions(self, study: Study) -> list[str]:
        return ["simplicity-fluency-meaning" if study.show_original else "simplicity-fluency"]

    def check(self, study: Study, systems: Sequence[System], sentences: int) -> None:
        self.refuse_names(systems, ORIGINAL)

    def add_pairs(self, plan: Plan, study: Study, sentences: Sequence[Versions]) -> None:
        """Add every Output. Where the original isn't shown above it, the original is rated too, as the control."""
        for each in sentences:
            source = each.original if study.show_original else ""
            versions = each.outputs if study.show_original else {ORIGINAL: each.original} | each.outputs
            for system, text in versions.items():
                key = digest(self.name, canonical(source), canonical(text))
                plan.add(PlannedPair(key, "", text, each.original_number, source), Use(each.sentence_id, system))

    def why_empty(self) -> str:
        return "The study has no system to rate, so it can't be opened."

    def wording(self, study: Study) -> dict[str, str]:
        return super().wording(study) | _WORDING

    def fields(self, study: Study, assignment: Assignment) -> list[Field]:
        return plain_fields(study.questions)
