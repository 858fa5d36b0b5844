"""Practice pairs and attention checks: what they say, and when a Worker meets them.

A check gives its instruction in the question itself, and needs no memory or knowledge, as crowd platforms require.
"""

import random
from typing import NamedTuple

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotations.models import Assignment, Choice, Participation, Study, StudyPair
from annotations.studies.designs import design_of
from annotations.studies.questions import checked_questions

CHECKED_PAIRS = 40
SHORT_BLOCK = 2


class Practice(NamedTuple):
    texts: tuple[object, object]
    feedback: object


PRACTICE = {
    Choice.B.value: Practice(
        (_("The patient is pyrexial and emetic."), _("The patient has a fever and is throwing up.")),
        _("Most readers choose B there, since it uses everyday words. Go by what you understand yourself."),
    ),
    Choice.SAME.value: Practice(
        (_("Take one pill each morning."), _("Take one pill every morning.")),
        _("Most readers choose “Both are the same” there. It is fine to say so when neither text is easier."),
    ),
}
"""The practice pairs, each under the answer that most readers give."""


def practice_feedback(study: Study, wanted: str) -> str:
    """Return what a Worker is told after a practice pair. Most readers' answer is known only for our own question."""
    if study.has_own_question or study.comparative or study.label_a or study.label_b or study.label_same:
        return gettext("It only showed how the page works. Go by the question and by your own opinion.")
    return str(PRACTICE[wanted].feedback)


def example_assignment(study: Study) -> Assignment:
    """Return an Assignment that is never saved, and shows the Study's kind of page with none of its texts."""
    if design_of(study).compares:
        return Assignment(kind=Assignment.Kind.PRACTICE, wanted=Choice.B)
    hard, easy = map(str, PRACTICE[Choice.B].texts)
    question = {"text": gettext("Does the patient have a fever?"), "options": [gettext("Yes"), gettext("No")]}
    questions = checked_questions([question], language=study.language)
    source = hard if study.show_original else ""
    return Assignment(study_pair=StudyPair(candidate=easy, source=source, questions=questions))


class Extra(NamedTuple):
    """A practice pair or an attention check, which is due once a Worker has dealt with `after_pairs` Pairs."""

    after_pairs: int
    kind: Assignment.Kind
    wanted: str


def check_count(study: Study, pairs: int) -> int:
    """Return how many attention checks go with so many Pairs.

    It takes two failures to exclude, so with fewer than three someone who always presses one button could pass. No
    one button answers a page of Questions, so a block of one or two such pages has only two checks.
    """
    if pairs <= SHORT_BLOCK and not design_of(study).compares:
        return 2
    return 3 if pairs < 20 else 4


def schedule(study: Study, participation: Participation) -> list[Extra]:
    """Return a Worker's Extras in their order. The checks' places are random, and the same at every call."""
    extras = [Extra(0, Assignment.Kind.PRACTICE, wanted) for wanted in PRACTICE if study.practice]
    if study.checks_attention(paid=participation.paid):
        chance, count = random.Random(participation.secret_digest), check_count(study, participation.limit)
        stretch = min(participation.limit, CHECKED_PAIRS) / count
        # Each wants another answer, so that no one button passes two.
        for number, wanted in enumerate(chance.sample(Choice.values, count)):
            # Two checks stand at the two ends of their block, so that they never come together.
            after_pairs = number * participation.limit if count == 2 else int((number + chance.random()) * stretch)
            extras.append(Extra(after_pairs, Assignment.Kind.CHECK, wanted))
    return extras


def attention_check_text(study: Study, wanted: str) -> str:
    label = design_of(study).choice_labels(study)[wanted]
    return gettext("This is an attention check. Please choose “%(answer)s”.") % {"answer": label}


def shown_texts(study: Study, assignment: Assignment) -> tuple[object, object]:
    """Return the texts at A and B. A Design that shows one text has it at B."""
    if assignment.kind == Assignment.Kind.PRACTICE:
        return PRACTICE[assignment.wanted].texts
    if assignment.kind == Assignment.Kind.CHECK:
        return attention_check_text(study, assignment.wanted), attention_check_text(study, assignment.wanted)
    return assignment.texts
