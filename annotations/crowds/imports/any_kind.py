"""Previewing and importing a file of whichever kind the user names, for the API and the command."""

from collections.abc import Mapping, Sequence
from typing import Any

from annotations.crowds.imports.actions import ImportOutcome, Track
from annotations.crowds.imports.answer_studies import import_answers
from annotations.crowds.imports.answer_tables import AnswersPreview, answers_preview, read_answer_file, with_kind_hint
from annotations.crowds.imports.columns import MappingPreview, mapping_preview, read_judgement_table
from annotations.crowds.imports.files import JudgementFile, to_judgements
from annotations.crowds.imports.old_studies import import_study
from annotations.crowds.operations import GAIN, KINDS, SETTINGS_OF_KIND
from annotations.files.grid import shortened
from annotations.files.text import InputFile
from annotations.models import Project, Study
from simplifier.errors import InputError
from simplifier.metrics.designs.roles import column_names

Columns = Mapping[str, str | Sequence[str]]
"""By role, the name of a column or the names of several. A blank gives the role no column."""
Meanings = Mapping[str, str]


def preview_file(
    file: InputFile, columns: Columns, answers: Meanings, kind: str = GAIN
) -> MappingPreview | AnswersPreview:
    """Return how a file of this kind would be read."""
    _check(kind, answers, {})
    if kind == GAIN:
        return mapping_preview(read_judgement_table(file), _one_each(columns), answers)
    return answers_preview(file, kind, _without_blanks(columns))


def read_judgements(file: InputFile, columns: Columns, answers: Meanings, given_by: str = "") -> JudgementFile:
    """Return a file's judgements of gain."""
    return to_judgements(read_judgement_table(file), _one_each(columns), answers, given_by)


def import_file(
    *,
    project: Project,
    file: InputFile,
    columns: Columns,
    answers: Meanings,
    kind: str = GAIN,
    given_by: str = "",
    track: Track = iter,
    **settings: Any,
) -> tuple[Study, ImportOutcome]:
    """Make a closed Study from a file of this kind, with the Settings of `IMPORT_AS_STUDY`."""
    _check(kind, answers, settings)
    if kind != GAIN:
        found = read_answer_file(file, kind, _without_blanks(columns), given_by)
        return import_answers(project=project, file=found, **settings)
    try:
        judgements = read_judgements(file, columns, answers, given_by)
    except InputError as refusal:
        raise with_kind_hint(refusal, file) from None
    file.reading.remarks["roles"] = judgements.describe_roles()
    return import_study(project=project, file=judgements, track=track, **settings)


def _check(kind: str, answers: Meanings, settings: Mapping[str, Any]) -> None:
    if kind not in KINDS:
        raise InputError(f"{shortened(kind)} is not a kind of file. The kinds are {', '.join(KINDS)}.")
    if answers and kind != GAIN:
        raise InputError(f"The meanings of answers apply only to the kind {GAIN}.")
    for other, own in SETTINGS_OF_KIND.items():
        for setting in own:
            if other != kind and setting.name in settings:
                raise InputError(f"The setting {setting.name} applies only to the kind {other}.")


def _without_blanks(columns: Columns) -> dict[str, list[str]]:
    return {role: [name for name in column_names(names) if name] for role, names in columns.items()}


def _one_each(columns: Columns) -> dict[str, str]:
    """Return the one column of each role in a file of gain judgements."""
    named = _without_blanks(columns)
    if several := [role for role, names in named.items() if len(set(names)) > 1]:
        raise InputError(f"The role {shortened(several[0])} takes one column in a file of the kind {GAIN}.")
    return {role: names[0] if names else "" for role, names in named.items()}
