"""Lists of Questions as the API and the commands take them. `checked_questions` then checks what they hold."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotations.core.api_input import fault_in
from annotations.core.schema import json_field, schema_of
from annotations.files.grid import shortened
from annotations.files.text import InputFile, Reading
from annotations.operations import Setting
from annotations.studies.operations import READY_SETS
from annotations.studies.questions import MAX_QUESTIONS, Kind, Question
from simplifier.errors import InputError

MAX_JSON_BYTES = 2_000_000

_QUESTION = schema_of(Question)
GIVEN_QUESTION = _QUESTION | {
    "properties": _QUESTION["properties"] | {"kind": {"type": "string", "enum": [kind.value for kind in Kind]}},
    "required": ["text"],
}
"""The schema of a Question in a request, where all but its text has a default."""


@extend_schema_field({"oneOf": [GIVEN_QUESTION, {"type": "string", "enum": list(READY_SETS)}]})
class _QuestionOrSet(serializers.Field):
    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, str | dict):
            raise serializers.ValidationError("It must be a question or the name of a ready set.")
        return data


def questions_field(setting: Setting) -> serializers.Field:
    """Return the request's field for a Setting that lists Questions and names of ready sets."""
    return serializers.ListField(
        child=_QuestionOrSet(), required=False, max_length=MAX_QUESTIONS, help_text=setting.description
    )


def shown_questions_field() -> serializers.Field:
    """Return the reply's field for stored Questions."""
    return json_field(schema_of(list[Question]), read_only=True)


def named_questions(arguments: Sequence[str], reading: Reading) -> list[Any]:
    """Return what a command's option names: ready sets, and JSON files that each list Questions or ready sets."""
    given: list[Any] = []
    for argument in arguments:
        if argument in READY_SETS:
            given.append(argument)
            continue
        if not Path(argument).exists():
            raise InputError(f"{shortened(argument)} is neither a file nor a ready set ({', '.join(READY_SETS)}).")
        file = InputFile.at(argument, reading)
        if not isinstance(listed := json_in(file), list):
            raise InputError(
                f'{file.name} must hold a list of questions, such as [{{"kind": "text", "text": "Why?"}}].'
            )
        given += listed
    return given


def json_in(file: InputFile) -> Any:
    """Return the value in a small JSON file."""
    if len(file.data) > MAX_JSON_BYTES:
        raise InputError(f"{file.name} is larger than the limit of {MAX_JSON_BYTES // 1_000_000} MB.")
    try:
        value = json.loads(file.text())
    except json.JSONDecodeError as error:
        raise InputError(f"{file.name} is not valid JSON (line {error.lineno}: {error.msg}).") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file.name} is nested too deeply, or has too long a number.") from error
    if fault := fault_in(value):
        raise InputError(f"{file.name} is not valid. {fault}")
    return value
