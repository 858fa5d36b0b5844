"""Reading a user's table of terms and replacements: two columns, with or without a header."""

import gzip
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from typing import NamedTuple, TypedDict

from annotations.files.grid import HEAD_ROWS, SPREADSHEET_ERRORS, Row, shortened
from annotations.files.tables import read_rows
from annotations.files.text import MAX_FILE_BYTES, MAX_ROWS, MAX_TERM_CHARACTERS, InputFile, check_text
from simplifier.errors import InputError

# A replacement with more words than this, and than twice its term's, explains the term and can't stand in its place.
MAX_REPLACEMENT_WORDS = 8
ROWS_NAMED = 50
# A table with more unusable rows than this is a glossary, whose few rows that pass are short definitions.
MAX_UNUSED_SHARE = 0.99

_GZIP = b"\x1f\x8b"
_TERM_HEADER = re.compile(
    r"(?:(?:technical|medical|clinical|complex|difficult|source|original) ?)?(?:terms?|words?|phrases?|jargon)?"
    r"|original|from|instead of|abbreviations?|acronyms?|t[eé]rminos?(?: t[eé]cnicos?| m[eé]dicos?)?"
)
_LAY_HEADER = re.compile(
    r"(?:lay|plain|simple|simplified|patient|everyday|replacement|alternative|target|definition|meaning|synonym"
    r"|expansion|explanation|sencillo|alternativa|sin[oó]nimo|definici[oó]n).*|to|use|try|senses?"
    r"|t[eé]rminos? (?:sencillo|llano|coloquial).*"
)
_DEFINITION_HEADER = re.compile(r"defini|explanation")
_LIST_HEADER = re.compile(r"\b(?:alternatives|synonyms|replacements|alternativas|sin[oó]nimos)\b")
_BRACKETS = re.compile(r"\([^()]*\)")
_ENUMERATION = re.compile(r", (?:and|or|like|including|which|y|o|como)\b|\b(?:such as|etc|e\.g)\b")
# The last stop of "Vit. C q.d." or "Type 2 D.M." ends no sentence.
_SENTENCE_END = re.compile(r"""(?<!\.\w)\.["”)]?$""")

_BLANK = "a term or its replacement is blank"
_LONG_TERM = f"the term is longer than {MAX_TERM_CHARACTERS} characters"
_DEFINITION = "a definition or a remark can't take a term's place in a sentence"


class LeftOut(TypedDict):
    """A row of a table of terms that was not used, or not all of it."""

    row: int
    term: str
    reason: str
    partly: bool
    """Whether other replacements in the row were kept."""


@dataclass(frozen=True)
class TermTable:
    """The usable terms of the file `name`, and the rows that were left out."""

    name: str
    terms: list[tuple[str, str]] = field(default_factory=list)
    """(term, replacement) for each replacement of each row."""
    left_out: list[LeftOut] = field(default_factory=list)

    def warnings(self) -> list[str]:
        """Return a sentence for each reason to leave rows out, which counts and names them."""
        groups: dict[tuple[bool, str], list[LeftOut]] = defaultdict(list)
        for each in self.left_out:
            groups[each["partly"], each["reason"]].append(each)
        return [
            f"{self.name}: left out {'part of ' if partly else ''}{len(rows):,} {'row' if len(rows) == 1 else 'rows'}, "
            f"because {reason}: {_named(rows)}."
            for (partly, reason), rows in sorted(groups.items())
        ]


def _named(rows: list[LeftOut]) -> str:
    named = ", ".join(f"row {each['row']} ({each['term']})".removesuffix(" ()") for each in rows[:ROWS_NAMED])
    return named if len(rows) <= ROWS_NAMED else f"{named} and {len(rows) - ROWS_NAMED:,} more"


class _Layout(NamedTuple):
    """Where a table's terms stand: the index of its first row of data, and those of its two columns."""

    first_row: int = 0
    term: int = 0
    replacement: int = 1
    width: int = 2
    """How many cells a row may have. Columns besides the two hold the user's notes, and need a header."""
    heading: str = ""
    """The name of the column of replacements."""


def given_terms(file: InputFile | None, term: str, replacement: str) -> TermTable:
    """Return the terms of a request, which has either a file of them or one typed term."""
    if file and term:
        raise InputError("Type a term or choose a table of them, but not both.")
    if file:
        return read_terms(file)
    if not term:
        raise InputError("Type a term, or choose a table of them.")
    return TermTable("", [(term, replacement)])


def read_terms(file: InputFile) -> TermTable:
    """Return a table's terms, and the rows that can't be used. A table with next to no usable row is refused."""
    name, rows = file.name, _rows(file)
    layout = _layout(rows)
    rows = rows[layout.first_row :]
    if not 0 < len(rows) <= MAX_ROWS:
        raise InputError(f"{name} must have from 1 to {MAX_ROWS:,} terms, and has {len(rows):,}.")
    if layout.heading.startswith("sense"):
        raise InputError(
            f"{name} lists the senses that its terms can have, but a replacement is made in every sense. Keep the "
            "terms that have one meaning in your texts, and name the column REPLACEMENT."
        )
    table = TermTable(name)
    for row in rows:
        _add_row(table, row, layout)
    unused = [each for each in table.left_out if not each["partly"]]
    if len(unused) > MAX_UNUSED_SHARE * len(rows):
        raise InputError(
            f"{name}: {len(unused):,} of its {len(rows):,} rows can't be used. In {_named(unused[:1])}, "
            f"{unused[0]['reason']}. Each row needs a term and a few words to replace it."
        )
    return table


def _rows(file: InputFile) -> list[Row]:
    if file.data.startswith(_GZIP):
        try:
            with gzip.open(BytesIO(file.data)) as stream:
                # One byte past the limit is enough for InputFile to refuse it.
                file = InputFile(file.name.removesuffix(".gz"), stream.read(MAX_FILE_BYTES + 1), file.reading)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{file.name} is a damaged gzip file.") from error
    if file.data.startswith(b"format-version:"):
        raise InputError(
            f"{file.name} is an OBO ontology, not a table. `laymaker vocabulary build NAME --obo` reads it."
        )
    return read_rows(file, "TERM")


def _layout(rows: list[Row]) -> _Layout:
    """Find the two columns by their names. Without a header they are the first two."""
    for index, row in enumerate(rows[:HEAD_ROWS]):
        names = [re.sub(r"[\s_-]+", " ", _cell(row, column).lower()) for column in range(len(row.cells))]
        terms = [column for column, each in enumerate(names) if each and _TERM_HEADER.fullmatch(each)]
        lay = [column for column, each in enumerate(names) if _LAY_HEADER.fullmatch(each)]
        if terms and lay:
            # A glossary can have both a definition and a lay term.
            replacement = min(lay, key=lambda column: bool(_DEFINITION_HEADER.match(names[column])))
            return _Layout(index + 1, terms[0], replacement, len(names), names[replacement])
    return _Layout()


def _cell(row: Row, column: int) -> str:
    return " ".join(row.cells[column].split()) if column < len(row.cells) else ""


def _add_row(table: TermTable, row: Row, layout: _Layout) -> None:
    """Add a row's usable replacements to the table, and note why any were left out."""
    place = f"{table.name}, row {row.number}"
    if any(row.cells[layout.width :]):
        raise InputError(f"{place} must have two cells, a term and its replacement. Further columns need a header.")
    term, cell = _cell(row, layout.term), _cell(row, layout.replacement)
    check_text(place, term + cell, MAX_FILE_BYTES)
    offered = [each.strip() for each in _alternatives(cell, layout) if each.strip()]
    kept: list[str]
    if not (term and offered) or {term, cell} & SPREADSHEET_ERRORS:
        kept, reason = [], _BLANK
    elif len(term) > MAX_TERM_CHARACTERS:
        kept, reason = [], _LONG_TERM
    else:
        kept = [each for each in offered if _can_replace(term, each, layout)]
        reason = _DEFINITION if kept != offered else ""
    table.terms.extend((term, each) for each in kept)
    if reason:
        table.left_out.append(LeftOut(row=row.number, term=shortened(term), reason=reason, partly=bool(kept)))


def _alternatives(cell: str, layout: _Layout) -> Iterator[str]:
    """Split a cell at "|" and, under a heading such as "alternatives", at semicolons and commas too."""
    for part in cell.split("|"):
        if not _LIST_HEADER.search(layout.heading) or _is_a_sentence(part.strip()):
            yield part
            continue
        for phrase in _split_outside_brackets(part, ";"):
            yield from _split_at_commas(phrase)


def _split_at_commas(phrase: str) -> list[str]:
    """Split a phrase into alternatives at its commas.

    An enumeration such as "swelling, pain, and heat" stays whole. So does everything from a piece as long as a
    definition onwards, because the commas after it may belong to that definition.
    """
    if _ENUMERATION.search(phrase):
        return [phrase]
    pieces = _split_outside_brackets(phrase, r",(?!\d)")
    for place, piece in enumerate(pieces):
        if len(piece.split()) > MAX_REPLACEMENT_WORDS:
            return [*pieces[:place], ",".join(pieces[place:])]
    return pieces


def _split_outside_brackets(text: str, separator: str) -> list[str]:
    return re.split(rf"{separator}(?![^()]{{0,{MAX_TERM_CHARACTERS}}}\))", text)


def _is_a_sentence(text: str) -> bool:
    return text[:1].isupper() and bool(_SENTENCE_END.search(text))


def _can_replace(term: str, text: str, layout: _Layout) -> bool:
    """Return whether `text` could stand in the term's place in a sentence, as a definition or a remark can't."""
    if _LIST_HEADER.search(layout.heading) and (_BRACKETS.search(text) or _ENUMERATION.search(text)):
        return False  # In a thesaurus, these restrict an alternative to one sense, or list examples.
    most_words = max(MAX_REPLACEMENT_WORDS, 2 * len(term.split()))
    return len(text) <= MAX_TERM_CHARACTERS and len(text.split()) <= most_words and not _is_a_sentence(text)
