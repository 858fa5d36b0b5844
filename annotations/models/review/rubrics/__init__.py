"""What a Queue can ask. Each rubric also has a form and a guideline in templates/review/rubrics/."""

from annotations.models.review.rubrics.base import Answer, Rubric
from annotations.models.review.rubrics.link import LINK
from annotations.models.review.rubrics.outputs import GRAMMAR, MEANING, SIMPLICITY
from annotations.models.review.rubrics.reference import REFERENCE

OUTPUT_RUBRICS = {rubric.name: rubric for rubric in (GRAMMAR, MEANING, SIMPLICITY)}
RUBRICS = OUTPUT_RUBRICS | {REFERENCE.name: REFERENCE, LINK.name: LINK}

__all__ = ["GRAMMAR", "LINK", "MEANING", "OUTPUT_RUBRICS", "REFERENCE", "RUBRICS", "SIMPLICITY", "Answer", "Rubric"]
