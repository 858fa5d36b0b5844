"""The table of strings: its rows in a language, writing and reading it as a file, and what is missing from it."""

import ast
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.utils.translation import gettext, ngettext

from annotations.core.wording import (
    PLACEHOLDER,
    SHIPPED,
    Strings,
    has_fixed_wording,
    plural_rule,
    speaking,
    uploaded_strings,
)
from annotations.files.exports import csv_rows
from annotations.files.grid import Columns, Row
from annotations.files.tables import read_table
from annotations.files.text import InputFile
from annotations.models import Study
from simplifier.errors import InputError
from simplifier.languages import base_language, language_name

ENGLISH, NUMBER, YOURS = "ENGLISH", "FOR THE NUMBER", "YOUR WORDING"
HEADER = ("English", "For the number", "Present wording", "Your wording", "Where it is used")
MAX_WORDING_CHARACTERS = 2000
# A string's place is that of the first of these that the path of a file which uses it contains.
_PLACES = {
    "review": "Reviewers’ pages",
    "reports": "Reviewers’ pages",
    "corpora": "Reviewers’ pages",
    "mturk": "Mechanical Turk",
    "prolific": "Prolific",
    "questions.py": "Ready-made questions",
    "extras.py": "Practice and attention checks",
    "consent": "Readers’ consent page",
    "withdraw": "Readers’ withdrawal page",
    "annotations/studies": "A study’s default texts and answers",
    "annotations/models": "A study’s default texts and answers",
    "": "Readers’ pages",
}


class Message(NamedTuple):
    """A string that is marked for translation. `plural` is blank unless it follows a count."""

    singular: str
    plural: str
    places: str


class Line(NamedTuple):
    """A row of the table: a Message or, if that follows a count, its form for the count `number`."""

    message: Message
    number: str = ""

    @property
    def english(self) -> str:
        return self.message.singular if self.number in ("", "1") else self.message.plural

    def wording_in(self, strings: Strings) -> str:
        return strings.get(self.message.singular, {}).get(self.number, "")


@cache
def messages() -> list[Message]:
    """Return every marked string. Each catalogue lists them all, with the files that use them."""
    catalogue = Path(settings.LOCALE_PATHS[0], "es/LC_MESSAGES/django.po").read_text("utf-8")
    found = []
    for entry in catalogue.split("\n\n")[1:]:
        fields: dict[str, str] = {}
        paths, keyword = [], ""
        for line in entry.splitlines():
            if line.startswith("#:"):
                paths += line.split()[1:]
            elif line.startswith('"'):
                fields[keyword] += ast.literal_eval(line)
            elif not line.startswith("#"):
                keyword, quoted = line.split(" ", 1)
                fields[keyword] = ast.literal_eval(quoted)
        places = {next(place for part, place in _PLACES.items() if part in path) for path in paths}
        found.append(Message(fields["msgid"], fields.get("msgid_plural", ""), "; ".join(sorted(places))))
    return sorted(found, key=lambda each: ("Reviewers" in each.places, each.places))


@lru_cache(maxsize=100)
def lines_in(language: str) -> list[Line]:
    """Return the table's rows. A string that follows a count has one for each of the language's plural forms."""
    examples: dict[int, str] = {}
    # In a language with one form, that form is shown with the English plural.
    for number in (2, 1, *range(3, 200), 0):
        examples.setdefault(plural_rule(language)(number), str(number))
    numbers = sorted(examples.values(), key=int)
    return [Line(each, number) for each in messages() for number in (numbers if each.plural else [""])]


def table_file(language: str, strings: Strings) -> Iterator[bytes]:
    """Return the CSV file to fill in, with the wording that was uploaded before already in its column."""
    rows = []
    with speaking(language):
        for line in lines_in(language):
            singular, plural, places = line.message
            ours = ngettext(singular, plural, int(line.number)) if plural else gettext(singular)
            yours = line.wording_in(strings)
            rows.append([line.english, line.number, yours or ours, yours, places])
    return csv_rows(HEADER, rows)


def read_strings(file: InputFile, language: str) -> Strings:
    """Return the wording in a filled-in table, or raise InputError with the row and the column of a mistake."""
    columns = Columns(read_table(file, ENGLISH, may_lack=(YOURS, "WHERE IT IS USED")))
    columns.require(ENGLISH, YOURS, hint="Start from the table that you can download for this language.")
    known = {(_plain(line.english), line.number): line for line in lines_in(language)}
    strings: Strings = {}
    for row in columns.rows:
        if not (text := columns.cell(row, YOURS).strip()):
            continue
        line = known.get((_plain(columns.cell(row, ENGLISH)), columns.cell(row, NUMBER).strip().removesuffix(".0")))
        if line is None:
            cause = "our pages have no such string, or none for that number. Download the table again to see them"
            raise columns.error(row, ENGLISH, cause)
        _check_wording(columns, row, line, text)
        if strings.setdefault(line.message.singular, {}).setdefault(line.number, text) != text:
            raise columns.error(row, YOURS, "an earlier row words the same string differently")
    if not strings:
        raise InputError(f"{file.name}: the column Your wording is empty, so there is nothing to upload.")
    return strings


def _plain(english: str) -> str:
    """Return an English string without what a spreadsheet may change in it: spacing and the kind of apostrophe."""
    return " ".join(english.replace("’", "'").split()).lstrip("'")


def _check_wording(columns: Columns, row: Row, line: Line, text: str) -> None:
    if len(text) > MAX_WORDING_CHARACTERS:
        raise columns.error(row, YOURS, f"a string can have at most {MAX_WORDING_CHARACTERS:,} characters")
    wanted, given = set(PLACEHOLDER.findall(line.english)), set(PLACEHOLDER.findall(text))
    if unknown := sorted(given - wanted):
        raise columns.error(row, YOURS, f"the English has no placeholder {unknown[0]}")
    # A plural form may say its count in words, as Arabic does for one and two.
    if (missing := sorted(wanted - given)) and not (line.number in ("0", "1", "2") and len(wanted) == 1):
        raise columns.error(row, YOURS, f"the placeholder {missing[0]} is missing. Copy it exactly as it is")


def count_missing(language: str, strings: Strings) -> int:
    return sum(not line.wording_in(strings) for line in lines_in(language))


def wording_notice(study: Study) -> str:
    """Return what a researcher should know of a draft's pages before opening it, which in English is nothing."""
    language, base = study.language, base_language(study.language)
    name, strings = language_name(language), uploaded_strings(study.project_id, language)
    if study.state == Study.State.DRAFT and has_fixed_wording(study) and study.strings != strings:
        return "The readers’ pages keep the wording of the reused study, and not the project’s present one."
    if not strings and base == "en":
        return ""
    if not strings and base in SHIPPED:
        return (
            f"The readers’ pages and our default texts in {language_name(base)} are model-written, and no translator "
            "has checked them. Have a fluent speaker read them, and upload a table of strings to correct any."
        )
    if not strings:
        return f"We have no pages in {name}, so readers will get English ones unless you upload a table of strings."
    missing, total = count_missing(language, strings), len(lines_in(language))
    rest = f"our model-written {language_name(base)}" if base in SHIPPED and base != "en" else "English"
    gaps = f" It lacks {missing:,} of the {total:,} strings, which will be in {rest}." if missing else ""
    return f"The readers’ pages use this project’s table of strings for {name}, as it is when the study opens.{gaps}"
