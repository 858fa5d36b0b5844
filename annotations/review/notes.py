"""Reads clinical notes and tables of abbreviations, and cuts the notes into the sentences that writers get."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, NamedTuple, TypedDict

from annotations.files.column_names import DOCUMENT_HEADER
from annotations.files.datasets import is_zipped_folder
from annotations.files.delimited import DELIMITERS
from annotations.files.file_sets import read_folder
from annotations.files.folders import zip_files
from annotations.files.grid import NO_VALUE, Columns, Table, plain_text, shortened
from annotations.files.rewrites import ROWS_READ, is_prose
from annotations.files.tables import TABLE_SUFFIXES, read_table
from annotations.files.text import (
    MAX_ABBREVIATION_CHARACTERS,
    MAX_LINE_CHARACTERS,
    MAX_TERM_CHARACTERS,
    InputFile,
    check_text,
)
from annotations.models.review import Abbreviation
from annotations.review.operations import (
    MAX_ITEMS,
    TEXT_COLUMN,
)
from simplifier.abbreviations import MAX_SENSES, Expander, builtin_abbreviations
from simplifier.definitions import Introduction, defined_abbreviations, introductions
from simplifier.errors import InputError
from simplifier.sentences import sentences_without_markers
from simplifier.text import canonical
from simplifier.tokens import term_key

ID_COLUMN = "ID"
MAX_TOTAL_CHARACTERS = 10_000_000
MAX_ABBREVIATION_ROWS = 20_000
MAX_SENTENCE_CHARACTERS = 5000


class Note(NamedTuple):
    label: str
    text: str
    place: str
    """Where it stands, for messages."""


def read_notes(files: Iterable[InputFile], *, blank_lines: bool = False, text_column: str = "") -> list[Note]:
    """Return the notes in documents and tables.

    A text file is one note or, with `blank_lines`, one for each paragraph. Rows that share an ID are one note.
    """
    notes: list[Note] = []
    sources: dict[str, int] = {}
    characters = 0
    for number, file in enumerate(_unpacked(files)):
        column = text_column.strip().upper() or TEXT_COLUMN.default
        for note in _from_table(file, column) if _is_table(file, column) else _from_text(file, blank_lines):
            if sources.setdefault(note.label, number) != number:
                raise InputError(f"{note.place}: an earlier file also has a note called {shortened(note.label)}.")
            notes.append(note)
            characters += len(note.text)
        if characters > MAX_TOTAL_CHARACTERS:
            raise InputError(
                f"{file.name} takes the notes past the limit of {MAX_TOTAL_CHARACTERS:,} characters in all."
            )
    return notes


def _unpacked(files: Iterable[InputFile]) -> Iterator[InputFile]:
    for file in files:
        yield from read_folder(file.name, zip_files(file)).values() if is_zipped_folder(file) else [file]


def _is_table(file: InputFile, text_column: str) -> bool:
    """Return whether a file is a table of notes.

    A note can have tabs in it, so a text file is a table only if its first line names the column of notes.
    """
    if file.is_document:
        return False
    if file.suffix in TABLE_SUFFIXES:
        return True
    names = re.split(f"[{DELIMITERS}]", file.text(1000).lstrip().partition("\n")[0].upper())
    return len(names) > 1 and text_column in (name.strip(' "') for name in names)


def _from_text(file: InputFile, blank_lines: bool) -> list[Note]:
    name, text, stem = file.name, plain_text(file.text(MAX_TOTAL_CHARACTERS + 1)), PurePath(file.name).stem
    check_text(name, text, MAX_TOTAL_CHARACTERS)
    if not text:
        raise InputError(f"{name} is empty.")
    notes = [Note(stem, text, name)]
    if blank_lines:
        notes = [Note(f"{stem}-{n}", each, f"{name}, note {n}") for n, each in enumerate(re.split(r"\n\s*\n", text), 1)]
    for note in notes:
        check_text(note.place, note.text, MAX_LINE_CHARACTERS)
    return notes


def _from_table(file: InputFile, text_column: str) -> list[Note]:
    columns = Columns(table := read_table(file, text_column, header_is_optional=True))
    if text_column == TEXT_COLUMN.default and TEXT_COLUMN.default not in columns.index:
        text_column = _only_column_of_prose(file, table) or text_column
    columns.require(text_column, hint=f"Its columns are: {', '.join(map(shortened, table.header[:10]))}.")
    id_column = next((name for name in (ID_COLUMN, *columns.index) if _names_notes(name, columns)), None)
    return [
        Note(
            columns.value(row, id_column) if id_column else f"{PurePath(file.name).stem}-{number}",
            columns.value(row, text_column),
            table.place(row, columns.index[text_column]),
        )
        for number, row in enumerate(table.rows, 1)
        if columns.cell(row, text_column) not in NO_VALUE - {""}
    ]


def _names_notes(name: str, columns: Columns) -> bool:
    """Return whether a column says which note a row belongs to. A column DOCUMENT can also hold the note itself."""
    if name not in columns.index or name == ID_COLUMN:
        return name in columns.index
    cells = [columns.optional(row, name) for row in columns.rows]
    return bool(DOCUMENT_HEADER.fullmatch(name)) and all(cells) and not is_prose(cells[:ROWS_READ])


def _only_column_of_prose(file: InputFile, table: Table) -> str | None:
    head = table.rows[:ROWS_READ]
    found = [name for i, name in enumerate(table.header) if name and is_prose([row.cells[i] for row in head])]
    if len(found) != 1:
        return None
    file.reading.remarks[f"notes of {file.name}"] = f"The notes of {file.name} were read from its column {found[0]}."
    return found[0].upper()


def _add_senses(listed: dict[str, list[str]], place: str, short: str, expansions: str) -> None:
    """Add an entry to `listed`. `expansions` has "|" between several, and is blank for one to leave as written."""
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
    """Return the senses of each abbreviation in a table with the columns ABBREVIATION and EXPANSION."""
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


@dataclass
class NoteSentence:
    """A sentence of a note, with the `context` and the `origin` that its Item gets."""

    label: str
    text: str
    context: dict[str, Any]
    origin: dict[str, Any]


class ListedAbbreviation(TypedDict):
    """An abbreviation with its senses. A built-in one has no `id`."""

    id: int | None
    short: str
    senses: list[str]


def abbreviation_list(language: str) -> list[ListedAbbreviation]:
    """Return the Project's own abbreviations, then the built-in ones that those don't replace."""
    own = list(Abbreviation.objects.filter(language=language).order_by("short").values("id", "short", "senses"))
    taken = {each["short"] for each in own}
    builtin = builtin_abbreviations(language)
    return [
        *(ListedAbbreviation(id=each["id"], short=each["short"], senses=each["senses"]) for each in own),
        *(ListedAbbreviation(id=None, short=each, senses=list(builtin[each])) for each in builtin if each not in taken),
    ]


def sentences_to_write(notes: Sequence[Note], language: str) -> list[NoteSentence]:
    """Return the notes' sentences, with their abbreviations written out.

    A sentence that recurs is kept once: it would cost the writer twice, and could land on both sides of a split.
    """
    expander = Expander({each["short"]: each["senses"] for each in abbreviation_list(language)}, language)
    numbers = {label: number for number, label in enumerate(dict.fromkeys(each.label for each in notes), 1)}
    kept: dict[str, NoteSentence] = {}
    counts: Counter[str] = Counter()
    split = [_sentences(note) for note in notes]
    defined, doubts = _definitions(notes, split), _doubts(notes)
    for note, sentences in zip(notes, split, strict=True):
        own = expander.with_definitions(defined[note.label]).with_doubts(doubts[note.label])
        for before, written, after in zip(["", *sentences], sentences, [*sentences[1:], ""], strict=False):
            counts[note.label] += 1
            text, ambiguous = own.expand(written)
            check_text(f"{note.place}: a sentence, with its abbreviations written out,", text)
            context = {"language": language, "ambiguous": ambiguous, "before": before, "after": after}
            context["as_written"] = written if written != text else ""
            origin = {"note": note.label, "note_number": numbers[note.label], "as_written": written, "occurrences": 0}
            sentence = NoteSentence(f"{note.label}/{counts[note.label]}", text, context, origin)
            kept.setdefault(canonical(text), sentence).origin["occurrences"] += 1
        if len(kept) > MAX_ITEMS:
            raise InputError(f"{note.place}: the notes pass the limit of {MAX_ITEMS:,} sentences here.")
    if not kept:
        raise InputError("The notes have no sentence.")
    return list(kept.values())


def _definitions(notes: Sequence[Note], sentences: Sequence[Sequence[str]]) -> dict[str, dict[str, list[str]]]:
    """Return what each note, with all its rows, defines. A short form that it defines in two ways has both senses."""
    defined: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for note, its_sentences in zip(notes, sentences, strict=True):
        # The whole text is read too, for a definition that is broken over two short lines.
        for text in (_normalised(note), *its_sentences):
            for short, long in defined_abbreviations(text).items():
                senses = defined[note.label].setdefault(short, [])
                if term_key(long) not in map(term_key, senses) and len(senses) < MAX_SENSES:
                    senses.append(long)
    return defined


def _doubts(notes: Sequence[Note]) -> dict[str, list[Introduction]]:
    """Return the places where each note, with all its rows, introduces a short form without a sure long form."""
    doubts: dict[str, list[Introduction]] = defaultdict(list)
    for note in notes:
        doubts[note.label] += [each for each in introductions(_normalised(note)) if not each.is_definition]
    return doubts


def _normalised(note: Note) -> str:
    return unicodedata.normalize("NFC", note.text).replace("\xa0", " ")


def _sentences(note: Note) -> list[str]:
    """Return a note's sentences, each on one line and without its bullet or list number."""
    sentences, waiting = list[str](), ""
    for found in sentences_without_markers(_normalised(note)):
        each = " ".join(found.split())
        if any(map(str.isalpha, each)):
            sentences.append(waiting + each)
            waiting = ""
        elif any(map(str.isdigit, each)):  # A value on its own line, such as "180/110", belongs with its neighbour.
            if sentences:
                sentences[-1] += f" {each}"
            else:
                waiting += f"{each} "
    for number, sentence in enumerate(sentences, 1):
        check_text(f"{note.place}, sentence {number}", sentence, MAX_SENTENCE_CHARACTERS)
    return sentences
