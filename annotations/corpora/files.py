"""Reading pairs of professional and lay texts from a folder, a zip or a table, and writing aligned.tsv."""

import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from os.path import commonpath
from pathlib import Path, PurePath, PurePosixPath

from annotations.files.documents import ZIP
from annotations.files.exports import without_formula_guard
from annotations.files.folders import Files, folder_files, folder_name, zip_files
from annotations.files.grid import Row, Table, required_cell, shortened
from annotations.files.spreadsheet import is_workbook
from annotations.files.tables import read_table
from annotations.files.text import InputFile, Reading, check_text
from simplifier.alignment.documents import Form, RawPair
from simplifier.alignment.settings import ROWS
from simplifier.errors import InputError

MAX_DOCUMENT_CHARACTERS = 2_000_000
MAX_SENTENCES = 20_000
MAX_NAME_CHARACTERS = 250
ALIGNED_COLUMNS = ("FILE_ID", "SOURCE", "TARGET")
_EMPTY_ZIP = b"PK\x05\x06"
_SUFFIXES = {"source": ".src", "target": ".trg"}
_SIDES = (("SOURCE", "TARGET"), ("PROFESSIONAL", "LAY"), ("ORIGINAL", "REFERENCE"))
_SENTENCE_END = re.compile(r"[.!?]? *\n|[.!?] ")
_ALIGNED_HEADER = "\t".join(ALIGNED_COLUMNS).encode() + b"\n"
# A cell as Python and R write it when its text has a quotation mark.
_QUOTED_CELL = re.compile(r'(?=.+"")"(?:[^"]|"")*"\Z')
# A reader that takes quotation marks off would find a formula in such a cell, or another text than it has.
_MISREAD_WITH_QUOTING = re.compile(rf"""'*(?:"[" ]*[=+\-@]|{_QUOTED_CELL.pattern})""")


@dataclass(frozen=True)
class CorpusFiles:
    """The pairs of documents in a folder or a file, all of which have been checked.

    `pairs` reads them again one at a time, so that their number takes no memory.
    """

    name: str
    pairs: Callable[[], Iterable[RawPair]]
    size: int
    characters: int
    left_out: list[str]
    """A line for each file that lacks a partner or is empty."""


def read_corpus_folder(folder: Path, reading: Reading | None = None) -> CorpusFiles:
    return _from_files(folder_name(folder), folder_files(folder, reading or Reading()))


def read_corpus_file(file: InputFile, rows: str = "auto") -> CorpusFiles:
    """Return the pairs of documents in a zip or a table. `rows` says whether a table has documents or sentences."""
    if rows not in ROWS:
        raise InputError(f"The rows must be one of {', '.join(ROWS)}.")
    if file.data.startswith((ZIP, _EMPTY_ZIP)) and not is_workbook(file):
        return _from_files(file.name, zip_files(file))
    table = read_table(
        replace(file, data=_with_quoting(file.data)),
        *(source for source, _ in reversed(_SIDES)),
        header_is_optional=True,
    )
    if not table.has_header and len(table.header) in (2, 3):  # The columns of aligned.tsv, with or without its first.
        table = replace(table, header=list(ALIGNED_COLUMNS[-len(table.header) :]))
        file.reading.remarks["roles"] = f"{file.name} has no header, and was read as {', '.join(table.header)}."
    pairs = _table_pairs(table, rows)
    return CorpusFiles(_title(file.name), lambda: pairs, len(pairs), sum(map(_characters, pairs)), [])


def _title(filename: str) -> str:
    return PurePath(filename).stem.encode(errors="replace").decode()[:150].strip() or "Corpus"


def _characters(pair: RawPair) -> int:
    return len(pair.source) + len(pair.target)


def _from_files(name: str, files: Files) -> CorpusFiles:
    couples, left_out = _couples(files)
    usable, characters = [], 0
    for paths in couples:
        texts = [_document(files[path]()) for path in paths]
        if empty := [f"{path} is empty." for path, text in zip(paths, texts, strict=True) if not text.strip()]:
            left_out += empty
        else:
            usable.append(paths)
            characters += sum(map(len, texts))
    if not usable:
        cause = " ".join(left_out[:3]) or "They are named source/X.src and target/X.trg."
        raise InputError(f"{name} has no pair of documents. {cause}")
    collections = _collections({source.parents[1] for source, _ in usable}, _title(name))

    def pairs() -> Iterator[RawPair]:
        for source, target in usable:
            texts = (_document(files[path]()) for path in (source, target))
            yield RawPair(source.stem, collections[source.parents[1]], next(texts), next(texts))

    return CorpusFiles(_title(name), pairs, len(usable), characters, left_out)


def _couples(files: Files) -> tuple[list[tuple[PurePosixPath, PurePosixPath]], list[str]]:
    """Return the source and target paths of each document, and a line for each file that is in no such couple."""
    sides: dict[tuple[PurePosixPath, str], dict[str, PurePosixPath]] = defaultdict(dict)
    left_out = []
    for path in sorted(files):
        side = path.parent.name.lower()
        if side in _SUFFIXES or path.suffix.lower() in _SUFFIXES.values():
            check_text(f"The path {shortened(str(path))!r}", str(path), MAX_NAME_CHARACTERS)
            if path.suffix.lower() != _SUFFIXES.get(side):
                left_out.append(f"{path} is not named source/X.src or target/X.trg.")
            elif (other := sides[path.parents[1], path.stem].setdefault(side, path)) != path:
                raise InputError(f"{other} and {path} are the same side of one document. Remove one.")
    left_out += [f"{path} has no partner." for found in sides.values() if len(found) == 1 for path in found.values()]
    return [(found["source"], found["target"]) for found in sides.values() if len(found) == 2], left_out


def _collections(folders: set[PurePosixPath], default: str) -> dict[PurePosixPath, str]:
    """Return the name of each folder's collection, which is its path without what all the paths have in common."""
    shared = PurePosixPath(commonpath(list(folders)))
    return {each: str(each.relative_to(shared)) if each != shared else each.name or default for each in folders}


def _document(file: InputFile) -> str:
    return _within_limits(file.name, unicodedata.normalize("NFC", file.text()) if file.data else "")


def _within_limits(place: str, text: str) -> str:
    check_text(place, text, MAX_DOCUMENT_CHARACTERS)
    if len(_SENTENCE_END.findall(text)) > MAX_SENTENCES:
        raise InputError(f"{place} has more than the limit of {MAX_SENTENCES:,} sentences. Divide it.")
    return text


def _table_pairs(table: Table, rows: str) -> list[RawPair]:
    """Return a table's documents: one for each row or, if the rows are sentence pairs, for each name."""
    columns = {name.upper().replace(" ", "_"): number for number, name in enumerate(table.header)}
    sides = next(([columns[name] for name in names] for names in _SIDES if columns.keys() >= set(names)), None)
    if sides is None:
        found = ", ".join(map(shortened, table.header[:10]))
        raise InputError(f"{table.name} needs the columns SOURCE and TARGET. Its columns are: {found}.")
    form: Form = "pairs" if rows == "pairs" or (rows == "auto" and "FILE_ID" in columns) else "row"
    name_column, collection_column = columns.get("FILE_ID", columns.get("ID")), columns.get("COLLECTION")
    documents: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in table.rows:
        name = str(row.number) if name_column is None else _name(table, row, name_column)
        collection = _title(table.name) if collection_column is None else _name(table, row, collection_column)
        if form == "row" and name_column is not None and (earlier := documents.get((name, collection))):
            raise InputError(
                f"{table.place(row, name_column)}: duplicate ID {shortened(name)}, first used in row "
                f"{earlier[0].number}. If the rows are sentence pairs, say so or name the column FILE_ID."
            )
        documents[name, collection].append(row)
    return [
        RawPair(name, collection, _side(table, members, sides[0], form), _side(table, members, sides[1], form), form)
        for (name, collection), members in documents.items()
    ]


def _name(table: Table, row: Row, column: int) -> str:
    check_text(table.place(row, column), row.cells[column], MAX_NAME_CHARACTERS)
    return _one_line(required_cell(table, row, column))


def _side(table: Table, rows: Sequence[Row], column: int, form: Form) -> str:
    """Return one side of a document, which is one column of its rows."""
    cells = (required_cell(table, row, column) for row in rows)
    text = "\n".join(map(_one_line, cells) if form == "pairs" else cells)
    return _within_limits(f"The document that starts at {table.place(rows[0], column)}", text)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def aligned_tsv(rows: Iterable[Sequence[str]]) -> Iterator[bytes]:
    """Write CLARA-MeD's table, which is read by splitting at line breaks and tabs. No cell is quoted or has either."""
    yield _ALIGNED_HEADER
    for row in rows:
        yield "\t".join(_guarded(_one_line(cell)) for cell in row).encode() + b"\n"


def _guarded(cell: str) -> str:
    """Return a cell with the mark that keeps a spreadsheet from running it, wherever an import takes that off again."""
    return f"'{cell}" if without_formula_guard(f"'{cell}") == cell or _MISREAD_WITH_QUOTING.match(cell) else cell


def _with_quoting(data: bytes) -> bytes:
    """Return a file that `aligned_tsv` wrote as a quoted table, and any other file as it is.

    The reader of tables would otherwise take the marks off a text that is one quotation. A file with the same header
    is quoted already if it has a cell that `aligned_tsv` would have guarded, or a line without three cells.
    """
    if not data.startswith(_ALIGNED_HEADER) or b'"' not in data:
        return data
    quoted = bytearray()
    for line in io.BytesIO(data):
        # Latin-1 gives every byte back as it was, so the file's encoding is still the reader's to find.
        cells = line.rstrip(b"\r\n").decode("latin-1").split("\t")
        if (line.strip() and len(cells) != len(ALIGNED_COLUMNS)) or any(map(_QUOTED_CELL.match, cells)):
            return data
        quoted += "\t".join(map(_quoted, cells)).encode("latin-1") + b"\n"
    return bytes(quoted)


def _quoted(cell: str) -> str:
    if '"' not in cell:
        return cell
    text = cell.removeprefix("'") if _MISREAD_WITH_QUOTING.match(cell) else cell
    return '"' + text.replace('"', '""') + '"'
