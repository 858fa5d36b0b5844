"""A Study's set-up as a file, from which a draft on any Dataset can start."""

import json
from collections.abc import Mapping
from typing import Any, TypedDict

from annotations.core.api_input import SettingsSerializer
from annotations.files.grid import shortened
from annotations.models import Dataset, Study
from annotations.studies.configuring import our_texts, unused_settings
from annotations.studies.designs import DESIGNS, design_of
from annotations.studies.operations import DESIGN, NAME, QUESTIONNAIRE, QUESTIONS, SET_UP, STORED_SETTINGS
from annotations.studies.question_input import questions_field
from annotations.studies.questions import Question, with_ready_names
from simplifier.errors import InputError

FORMAT, VERSION = "laymaker-study-setup", 1
_SAVED = [name for name in STORED_SETTINGS if name != NAME.name]


SavedValue = str | int | bool | None | list[str | Question]
"""A Setting's value. A list has Questions and the names of ready sets."""


class Setup(TypedDict):
    """A Study's Design, Settings and Questions, and nothing of its Dataset, its Systems or its secrets."""

    format: str
    version: int
    settings: dict[str, SavedValue]


class _SavedSettings(SettingsSerializer):
    settings = [each for each in SET_UP.settings if each.name in _SAVED]
    questions = questions_field(QUESTIONS)
    questionnaire = questions_field(QUESTIONNAIRE)


def setup_of(study: Study) -> Setup:
    """Return a Study's set-up. Our own texts are left out and ready sets are named, so that they suit any language."""
    ours = [name for name, text in our_texts(study).items() if getattr(study, name) == text]
    if study.imported_digest:  # It has only stand-ins for the texts that its file doesn't give.
        ours = [name for name in our_texts(study) if not (name == "question" and study.has_own_question)]
    left_out = {*ours, *unused_settings(design_of(study))}
    settings: dict[str, Any] = {name: getattr(study, name) for name in _SAVED} | {
        "cleanup": bool(study.cleanup),
        "questions": with_ready_names(study.questions, study.language),
        "questionnaire": with_ready_names(study.questionnaire, study.language),
    }
    return {"format": FORMAT, "version": VERSION, "settings": {k: v for k, v in settings.items() if k not in left_out}}


def setup_text(study: Study) -> str:
    """Return a Study's set-up as its file has it, which is laid out for editing by hand."""
    return json.dumps(setup_of(study), indent=2, ensure_ascii=False) + "\n"


def with_setup(setup: object, given: Mapping[str, Any], *, dataset: Dataset, name: str) -> dict[str, Any]:
    """Return the Settings of a set-up under those that were `given` beside it. Messages call it `name`.

    If another Design is given, the saved Settings that it doesn't take are dropped. The researcher's own Questions
    took work to write, so they are dropped only if `given` replaces them.
    """
    saved = _checked(setup, name)
    if given.get("design", saved.get("design")) != saved.get("design"):
        design = DESIGNS[given.get("design", DESIGN.default)]
        unused = unused_settings(design)
        has_own_questions = any(not isinstance(each, str) for each in saved.get("questions", ()))
        if has_own_questions and "questions" in unused and "questions" not in given:
            raise InputError(
                f"{name} has questions of your own, which a {design.name} study can't ask. To go on without them, "
                "delete them from the set-up or replace them: give --questions a table, or the API an empty list."
            )
        saved = {key: value for key, value in saved.items() if key not in unused and value != []}
    if (saved.get("sample") or 0) > dataset.size:
        del saved["sample"]
    return saved | dict(given)


def _checked(setup: object, name: str) -> dict[str, Any]:
    if not (isinstance(setup, dict) and setup.get("format") == FORMAT and isinstance(setup.get("settings"), dict)):
        raise InputError(f"{name} is not a study's set-up. Save one from a study's page, or with `study setup`.")
    if setup.get("version") != VERSION:
        version = shortened(str(setup.get("version")))
        raise InputError(f"{name} has the format's version {version}, and this program reads only version {VERSION}.")
    saved = _SavedSettings(data=setup["settings"])
    if unknown := sorted(set(setup["settings"]) - set(saved.fields)):
        raise InputError(f"{name}: a set-up has no setting {shortened(unknown[0])}.")
    if not saved.is_valid():
        setting, causes = next(iter(saved.errors.items()))
        cause = causes[0] if isinstance(causes, list) else "Each must be a question or the name of a ready set."
        raise InputError(f"{name}, setting {setting}: {cause}")
    return dict(saved.validated_data)
