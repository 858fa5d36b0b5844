"""How far a language's pages are worded, and by whom."""

from collections.abc import Iterator
from typing import TypedDict

from annotations.core.strings import count_missing, lines_in, table_file
from annotations.core.wording import SHIPPED, uploaded_strings
from annotations.models import Project, StringTable
from simplifier.languages import base_language, direction, language_name


class TableSummary(TypedDict):
    """An uploaded table. Its `missing` strings are shown in the language `falls_back_to`."""

    id: int
    language: str
    name: str
    direction: str
    strings: int
    missing: int
    falls_back_to: str


def summary_of(table: StringTable) -> TableSummary:
    language, base = table.language, base_language(table.language)
    return {
        "id": table.pk,
        "language": language,
        "name": language_name(language),
        "direction": direction(language),
        "strings": len(lines_in(language)) - count_missing(language, table.strings),
        "missing": count_missing(language, uploaded_strings(table.project_id, language)),
        "falls_back_to": base if base in SHIPPED else "en",
    }


def table_summaries() -> list[TableSummary]:
    return [summary_of(table) for table in StringTable.objects.order_by("language")]


def language_choices() -> dict[str, str]:
    """Return the name of each language in which the Project has pages, by its code."""
    return {code: language_name(code) for code in [*SHIPPED, *StringTable.objects.values_list("language", flat=True)]}


def table_to_fill(project: Project, language: str) -> Iterator[bytes]:
    return table_file(language, uploaded_strings(project.pk, language))
