"""What the API reads from a request: its token, its page, and fields that are made from Settings or shared.

DRF’s settings name classes here, so this module must not import DRF’s views.
"""

import json
from collections.abc import Mapping, Sequence
from typing import IO, Any

from django.utils.datastructures import MultiValueDict
from rest_framework import serializers
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed, ParseError
from rest_framework.pagination import PageNumberPagination
from rest_framework.parsers import JSONParser

from annotations.core.rows import MAX_SEARCH_CHARACTERS, in_any_case
from annotations.files.text import NOT_TEXT
from annotations.models import Credential, User
from annotations.models.tokens import digest
from annotations.operations import ENCODING, SHEET, Setting, Type
from simplifier.errors import InputError

MAX_DEPTH = 8
MAX_LIST_ITEMS = 1000
LARGEST_NUMBER = 2**31 - 1  # What an integer column holds on PostgreSQL.
PAGE_SIZE, MAX_PAGE_SIZE = 200, 1000


def fault_in(value: object, depth: int = 0) -> str | None:
    """Return why a database could not store the value or a message not quote it, or None if both can."""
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
    """Refuse a body or query with a value that no route accepts, whatever its serializer says."""
    if not isinstance(data, Mapping):
        raise ParseError("The body must be a JSON object.")
    if fault := fault_in(list(data)):
        raise ParseError(f"The name of a field is not valid. {fault}")
    values = data.lists() if isinstance(data, MultiValueDict) else data.items()
    if faults := {name: [fault] for name, value in values if (fault := fault_in(value))}:
        raise serializers.ValidationError(faults)


class BoundedJSONParser(JSONParser):
    """A JSON parser that refuses a body which is nested too deeply for Python to read."""

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            return super().parse(stream, media_type, parser_context)
        except RecursionError as error:
            raise ParseError("The body is nested too deeply.") from error


def field_for(setting: Setting) -> serializers.Field:
    """Return the serializer field for a Setting."""
    options: dict[str, Any] = {"required": setting.required, "help_text": setting.description}
    if setting.many:
        return serializers.ListField(child=_one_value(setting), max_length=MAX_LIST_ITEMS, **options)
    if setting.clearable:
        options |= {"allow_blank": True} if setting.empty_value == "" else {"allow_null": True}
    return _one_value(setting, **options)


def _one_value(setting: Setting, **options: Any) -> serializers.Field:
    if setting.fixed_choices:
        return serializers.ChoiceField(list(setting.fixed_choices), **options)
    limits = {"min_value": setting.minimum, "max_value": setting.maximum}
    field, particulars = {
        Type.TEXT: (serializers.CharField, {"max_length": setting.max_length}),
        Type.LONG_TEXT: (serializers.CharField, {"max_length": setting.max_length}),
        Type.INTEGER: (serializers.IntegerField, limits),
        Type.NUMBER: (serializers.FloatField, limits),
        Type.YES_NO: (_YesNoField, {}),
        Type.MONEY: (serializers.IntegerField, limits | {"min_value": setting.minimum or 0}),
        Type.DATE: (serializers.DateField, {}),
    }[setting.type]
    return field(**particulars, **options)


class _YesNoField(serializers.BooleanField):
    default_empty_html = serializers.empty  # DRF would take a form that leaves the field out for a no.


class SettingsSerializer(serializers.Serializer):
    """A serializer with a field for each of `settings`, in their order. A field that a subclass declares wins."""

    settings: Sequence[Setting] = ()

    def get_fields(self) -> dict[str, serializers.Field]:
        return {setting.name: field_for(setting) for setting in self.settings} | super().get_fields()


class ReadingSerializer(SettingsSerializer):
    """The base of every body with a file. The endpoint takes these fields out, and reads the files by them."""

    takes_several_files = False
    """Whether `file` may be given more than once."""
    encoding = field_for(ENCODING)
    sheet = field_for(SHEET)


class NamesField(serializers.CharField):
    """A JSON object of texts, sent as one field of a form."""

    def to_internal_value(self, data: Any) -> Any:
        try:
            names = json.loads(super().to_internal_value(data))
        except (ValueError, RecursionError):
            names = None
        if not isinstance(names, dict) or not all(map(self.is_value, names.values())):
            raise serializers.ValidationError('It must be a JSON object of texts, such as {"name": "value"}.')
        if fault := fault_in(names):
            raise serializers.ValidationError(fault)
        return names

    def is_value(self, value: object) -> bool:
        return isinstance(value, str)


class FileOrTextSerializer(ReadingSerializer):
    """The base of a body with either a file or a typed field in its place."""

    typed: str
    """The field that can stand in for the file."""
    file = serializers.FileField(allow_empty_file=True, required=False)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if ("file" in given) == (self.typed in given):
            raise InputError(f"Give either a file or the field {self.typed}.")
        return given


class Search(serializers.CharField):
    """A filter by part of a column’s text. Its valid value can go straight to `filter`."""

    def __init__(self, column: str) -> None:
        help_text = f"Part of the {column}, in any letter case."
        super().__init__(source=f"{column}__regex", required=False, help_text=help_text)

    def to_internal_value(self, data: Any) -> str:
        if len(data) > MAX_SEARCH_CHARACTERS:
            self.fail("max_length", max_length=MAX_SEARCH_CHARACTERS)
        return in_any_case(super().to_internal_value(data))


def one_of(choices: Any) -> serializers.ChoiceField:
    """Return an optional filter field with these choices."""
    return serializers.ChoiceField(list(choices), required=False)


class HashedTokenAuthentication(TokenAuthentication):
    """Authentication by a token of which only the digest is stored."""

    def authenticate_credentials(self, key: str) -> tuple[User, int]:
        """Return the token's User, and the ID of its Credential, which becomes the request's `auth`."""
        tokens = Credential.objects.filter(kind=Credential.Kind.API, digest=digest(key), user__is_active=True)
        token = tokens.select_related("user").first()
        if token is None:
            raise AuthenticationFailed("That token is not valid.")
        return token.user, token.pk


class Paging(PageNumberPagination):
    page_size, max_page_size, page_size_query_param = PAGE_SIZE, MAX_PAGE_SIZE, "page_size"


class PageSerializer(serializers.Serializer):
    """The parameters that choose a page. They are checked here, since `Paging` passes over a bad size in silence."""

    page = serializers.IntegerField(min_value=1, default=1)
    page_size = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_SIZE, default=PAGE_SIZE)
