"""Applying Settings to a draft, so that those which follow from its Design and its question stay in step."""

from collections import Counter
from typing import Any

from django.utils.translation import gettext

from annotations.core.rows import check
from annotations.core.wording import in_language_of
from annotations.models import Study
from annotations.studies.designs import design_of
from annotations.studies.designs.base import Design
from annotations.studies.operations import PARTICULAR_SETTINGS
from annotations.studies.questions import Kind, checked_questions
from simplifier.errors import InputError
from simplifier.giveaways import CLEANUP_VERSION


def our_texts(study: Study) -> dict[str, str]:
    """Return our wording of each text that a Study's Workers read, in its language and by the name of its Setting."""
    with in_language_of(study):
        return {name: gettext(text) for name, text in design_of(study).wording(study).items()}


def configure(study: Study, settings: dict[str, Any], *, systems: int) -> None:
    """Set the fields of a new or stored draft that has so many Systems, and refuse a value that is not valid.

    A text that is given as None, or is not given and was ours, becomes our wording for the draft as it now is. The
    Design's usual Questions follow in the same way.
    """
    ours_before = our_texts(study)
    was_ours = [name for name, text in ours_before.items() if not study.pk or getattr(study, name) == text]
    if not study.has_own_question:  # Our wording of it may have been corrected since.
        was_ours.append("question")
    for name, text in ours_before.items():
        if name in settings and settings[name] is None:
            settings = {key: value for key, value in settings.items() if key != name}
            was_ours.append(name)
            setattr(study, name, text)
    had_usual = study.questions == checked_questions(design_of(study).usual_questions(study), language=study.language)
    earlier_design = study.design if study.pk else None
    for name, value in settings.items():
        setattr(study, name, _stored(name, value))
    check(study, exclude=("questions", "questionnaire"))
    study.design = design_of(study).for_systems(systems).name
    design = design_of(study)
    if study.design != earlier_design:
        for name, value in design.usual_settings.items():
            if name not in settings:
                setattr(study, name, value)
    if "questions" not in settings and had_usual:
        study.questions = design.usual_questions(study)
    _reset_unused(study, given=settings)
    study.questions = checked_questions(study.questions, language=study.language, kinds=design.question_kinds)
    study.questionnaire = checked_questions(
        study.questionnaire, language=study.language, kinds=(Kind.CHOICE, Kind.SCALE)
    )
    if not (study.questions or design.compares or design.has_text_questions):
        raise InputError(f"A {design.name} study needs at least one question.")
    follows = [name for name in was_ours if name not in settings]
    study.has_own_question = "question" not in follows and study.question != our_texts(study)["question"]
    for name, text in our_texts(study).items():
        if name in follows:
            setattr(study, name, text)
    _require_different_labels(study)


def _require_different_labels(study: Study) -> None:
    """Refuse two buttons with one label, which neither a reader nor an attention check could tell apart."""
    with in_language_of(study):
        labels = Counter(label.casefold() for label in design_of(study).choice_labels(study).values())
    if twice := [label for label, count in labels.items() if count > 1]:
        raise InputError(f"Two buttons would both say “{twice[0]}”. Give each a label of its own.")


def _stored(name: str, value: Any) -> Any:
    if name == "cleanup":
        return CLEANUP_VERSION if value else 0
    # A browser sends line breaks as CRLF, which alone would make the Protocol a different one.
    return value.replace("\r\n", "\n").strip() if isinstance(value, str) else value


def unused_settings(design: Design) -> list[str]:
    """Return the names of the Settings that don't apply to a Design."""
    return [name for word, names in PARTICULAR_SETTINGS.items() if word not in design.settings for name in names]


def _reset_unused(study: Study, given: dict[str, Any]) -> None:
    """Reset the Settings that the Design doesn't take, and refuse a value for one that was just given.

    The researcher's own Questions took work to write, so they go only if they are replaced.
    """
    design, fresh = design_of(study), Study()
    for name in unused_settings(design):
        if name != "reuse" and getattr(study, name) != getattr(fresh, name):
            if name in given:
                raise InputError(f"The setting {name} doesn't apply to a {design.name} study.")
            if name == "questions":
                raise InputError(
                    f"A {design.name} study can't ask the draft's own questions. Save the set-up to keep a copy. Then "
                    "replace them as you change the design: give --questions a table, or the API an empty list."
                )
            setattr(study, name, getattr(fresh, name))
