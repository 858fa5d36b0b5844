"""What no route accepts, whatever its serializer says."""

import json
from collections.abc import Mapping
from typing import IO, Any

from django.utils.datastructures import MultiValueDict
from rest_framework import serializers
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

from annotations.core.rows import MAX_SEARCH_CHARACTERS, in_any_case
from annotations.files.text import NOT_TEXT
from simplifier.errors import InputError

MAX_DEPTH = 8
LARGEST_NUMBER = 2**31 - 1  # What an integer column holds on PostgreSQL.


def fault_in(value: object, depth: int = 0) -> str | None:
    """Why a database could not store the value, or a message not quote it."""
    if isinstance(value, str):
        found = NOT_TEXT.search(value)
        return f"It has the character U+{ord(found[0]):04X}, which is not text." if found else None
    if isinstance(value, int | float):
        return None if abs(value) <= LARGEST_NUMBER else f"It must be a number within ±{LARGEST_NUMBER:,}."
    if depth > MAX_DEPTH:
        return "It is nested too deeply."
    return next(filter(None, (fault_in(each, depth + 1) for each in _parts(value))), None)


def _parts(value: object) -> list[Any]:
    if isinstance(value, Mapping):
        return [*value, *(dict(value.lists()) if isinstance(value, MultiValueDict) else value).values()]
    return value if isinstance(value, list) else []


def refuse_faults(data: object) -> None:
    if not isinstance(data, Mapping):
        raise ParseError("The body must be a JSON object.")
    if fault := fault_in(list(data)):
        raise ParseError(f"The name of a field is not valid. {fault}")
    values = data.lists() if isinstance(data, MultiValueDict) else data.items()
    if faults := {name: [fault] for name, value in values if (fault := fault_in(value))}:
        raise serializers.ValidationError(faults)


class BoundedJSONParser(JSONParser):
    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            return super().parse(stream, media_type, parser_context)
        except RecursionError as error:
            raise ParseError("The body is nested too deeply.") from error


class ReadingSerializer(serializers.Serializer):
    """The base of every body with a file. The endpoint takes these fields out, and reads the files by them."""

    takes_several_files = False
    """Whether `file` may be given more than once."""
    encoding = serializers.CharField(required=False, help_text="Such as cp1252 or mac-roman. Default: found out.")
    sheet = serializers.CharField(required=False, help_text="The name or number of a workbook's sheet.")


class NamesField(serializers.CharField):
    """A JSON object of texts, sent as one field of a form."""

    def to_internal_value(self, data: Any) -> Any:
        try:
            names = json.loads(super().to_internal_value(data))
        except (ValueError, RecursionError):
            names = None
        if not isinstance(names, dict) or not all(isinstance(each, str) for each in names.values()):
            raise serializers.ValidationError('It must be a JSON object of texts, such as {"name": "value"}.')
        if fault := fault_in(names):
            raise serializers.ValidationError(fault)
        return names


class FileOrTextSerializer(ReadingSerializer):
    typed: str
    """The field that can stand in for the file."""
    file = serializers.FileField(allow_empty_file=True, required=False)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if ("file" in given) == (self.typed in given):
            raise InputError(f"Give either a file or the field {self.typed}.")
        return given


class Search(serializers.CharField):
    def __init__(self, column: str) -> None:
        help_text = f"Part of the {column}, in any letter case."
        super().__init__(source=f"{column}__regex", required=False, help_text=help_text)

    def to_internal_value(self, data: Any) -> str:
        if len(data) > MAX_SEARCH_CHARACTERS:
            self.fail("max_length", max_length=MAX_SEARCH_CHARACTERS)
        return in_any_case(super().to_internal_value(data))


def one_of(choices: Any) -> serializers.ChoiceField:
    return serializers.ChoiceField(list(choices), required=False)
