"""A user's table of abbreviations and what they stand for."""

import unicodedata

from annotations.datasets.term_files import MAX_TERM_CHARACTERS
from annotations.files.columns import Columns
from annotations.files.tables import read_table
from annotations.files.text import InputFile, check_text
from simplifier.abbreviations import MAX_SENSES
from simplifier.errors import InputError

MAX_ABBREVIATION_CHARACTERS = 30
MAX_ABBREVIATION_ROWS = 20_000


def _add_senses(listed: dict[str, list[str]], place: str, short: str, expansions: str) -> None:
    """`expansions` has "|" between several. Blank, it lists the abbreviation as one to leave alone."""
    short = " ".join(unicodedata.normalize("NFC", short).split())
    if not short:
        raise InputError(f"{place}: the abbreviation is blank.")
    check_text(f"{place}: the abbreviation", short, MAX_ABBREVIATION_CHARACTERS)
    senses = [" ".join(each.split()) for each in expansions.split("|") if each.strip()]
    for sense in senses:
        check_text(f"{place}: the expansion", sense, MAX_TERM_CHARACTERS)
    listed[short] = list(dict.fromkeys([*listed.get(short, []), *senses]))
    if len(listed[short]) > MAX_SENSES:
        raise InputError(f"{place}: {short} has more than the limit of {MAX_SENSES} expansions.")


def one_abbreviation(short: str, expansions: str) -> dict[str, list[str]]:
    listed: dict[str, list[str]] = {}
    _add_senses(listed, "The entry", short, expansions)
    return listed


def read_abbreviations(file: InputFile) -> dict[str, list[str]]:
    name, table = file.name, read_table(file, "ABBREVIATION")
    if len(table.rows) > MAX_ABBREVIATION_ROWS:
        raise InputError(f"{name} has more than the limit of {MAX_ABBREVIATION_ROWS:,} rows of abbreviations.")
    columns = Columns(table)
    columns.require("ABBREVIATION", "EXPANSION")
    listed: dict[str, list[str]] = {}
    for row in table.rows:
        _add_senses(
            listed, f"{name}, row {row.number}", columns.value(row, "ABBREVIATION"), columns.optional(row, "EXPANSION")
        )
    return listed
