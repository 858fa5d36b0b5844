"""Several files as one Table: line files side by side, documents one below the other, or a folder for each system."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os.path import commonpath
from pathlib import PurePosixPath

from annotations.files.folders import Files
from annotations.files.grid import Row, Table, check_shape, plain_text
from annotations.files.rewrites import ROWS_READ, likeness
from annotations.files.roles import ColumnRole, names_original
from annotations.files.tables import TABLE_SUFFIXES, checked_table, is_one_text, read_table, whole_text
from annotations.files.text import MAX_FILE_BYTES, InputFile, Layout
from simplifier.errors import InputError

_TEXT_SUFFIXES = (".txt", ".text", ".md", ".docx", ".rtf")
_ABOUT_THE_FILES = re.compile(
    r"readme|licen[cs]e|thumbs|desktop|~\$.*", re.I
)  # Word keeps ~$name.docx while it is open.

Folder = Mapping[PurePosixPath, InputFile]


@dataclass(frozen=True)
class Part:
    """A file or a folder that becomes one column."""

    path: PurePosixPath
    source: InputFile | Folder
    role: ColumnRole | None = None


def read_folder(name: str, files: Files) -> Folder:
    """Read the files of a folder or a zip, by their paths below the deepest folder that holds them all."""
    paths = sorted((path for path in files if not _ABOUT_THE_FILES.fullmatch(path.stem)), key=_in_reading_order)
    if not paths:
        raise InputError(f"{name} is empty.")
    top = PurePosixPath(commonpath([path.parent for path in paths]))
    folder, size = {}, 0
    for path in paths:
        folder[path.relative_to(top)] = file = files[path]()
        size += len(file.data)
        _check_size(name, size)
    return folder


def _check_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{name}: the files together are larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB.")


def _in_reading_order(path: PurePosixPath) -> list[str]:
    """Return a key that puts "note 2" before "note 10"."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(path).casefold())]


def folder_table(name: str, folder: Folder) -> Table:
    """Return the table that a folder's files make, judging by their names which layout they are in."""
    inner: dict[str, dict[PurePosixPath, InputFile]] = defaultdict(dict)
    for path, file in folder.items():
        top, *rest = path.parts if len(path.parts) > 1 else ("", path.name)
        inner[top][PurePosixPath(*rest)] = file
    if len(inner) > 1:
        if "" in inner:
            loose = next(iter(inner[""]))
            raise InputError(f"{name} has a folder for each system, and {loose} beside them. Move or remove that file.")
        parts = [Part(PurePosixPath(top), files) for top, files in inner.items()]
    elif _are_versions(folder):
        parts = [Part(path, file) for path, file in folder.items()]
    else:
        parts = [Part(PurePosixPath(name.removesuffix(".zip") or "documents"), folder)]
    return side_by_side(name, sorted(parts, key=lambda part: not names_original(part.path.name)))


def _are_versions(folder: Folder) -> bool:
    """Return whether a folder's files are versions of the same texts, and not one original each."""
    files = list(folder.values())
    if files[0].reading.layout == Layout.LINES or 0 < sum(names_original(path.name) for path in folder) < len(files):
        return True
    if len(files) < 2 or any(map(is_one_text, files)):
        return False
    if any(file.suffix in TABLE_SUFFIXES for file in files):
        return True
    # Two notes can have as many lines as each other, but then those lines are not rewrites of one another.
    first, second = (_lines(file) for file in files[:2])
    pairs = [pair for pair in zip(first[:ROWS_READ], second, strict=False) if all(pair)]
    is_even = all(len(_lines(file)) == len(first) for file in files)
    return is_even and len(pairs) > 1 and likeness(pairs).is_related


def side_by_side(name: str, parts: Sequence[Part]) -> Table:
    """Return a table with a column for each part. Folders are matched by their files' names, and files by line."""
    files = [part.source for part in parts if isinstance(part.source, InputFile)]
    folders = [part.source for part in parts if not isinstance(part.source, InputFile)]
    check_shape(name, columns=len(parts))
    _check_size(name, sum(len(file.data) for file in [*files, *(f for each in folders for f in each.values())]))
    header, roles = _column_names([part.path for part in parts]), [part.role for part in parts]
    if files and folders:
        raise InputError(f"{files[0].name} is a file among folders. Give only files, or only folders of documents.")
    if folders:
        header, roles, rows = ["ID", *header], [ColumnRole.ID, *roles], _matched_by_name(header, folders)
    elif any(map(is_one_text, files)):
        rows = [Row(1, [whole_text(file) for file in files])]
    else:
        rows = _matched_by_line(files)
    table = checked_table(name, header, rows)
    return replace(table, stated_roles={column: role for column, role in enumerate(roles) if role})


def _without_text_suffix(path: PurePosixPath) -> PurePosixPath:
    return path.with_suffix("") if path.suffix.lower() in _TEXT_SUFFIXES else path


def _column_names(paths: Sequence[PurePosixPath]) -> list[str]:
    """Name each column after its file. Where two files have one name, as in gpt/out.txt, the folder is added."""
    names = [_without_text_suffix(path).name for path in paths]
    return [
        f"{path.parent.name}/{path.name}".lstrip("/") if names.count(name) > 1 else name
        for path, name in zip(paths, names, strict=True)
    ]


def _lines(file: InputFile) -> list[str]:
    """Return a file's texts in their places. A blank line is a missing text, so it is kept."""
    if file.suffix not in TABLE_SUFFIXES or file.reading.layout == Layout.LINES:
        return [plain_text(line) for line in file.lines()]
    table = read_table(file, "ORIGINAL", header_is_optional=True)
    if len(table.header) > 1:
        raise InputError(
            f"{file.name} is a table of several columns, which can't be joined to other files. Give it alone."
        )
    first = table.rows[0].number if table.has_header else 1
    by_number = {row.number: row.cells[0] for row in table.rows}
    return [by_number.get(number, "") for number in range(first, table.rows[-1].number + 1)]


def _matched_by_line(files: Sequence[InputFile]) -> list[Row]:
    columns: list[list[str]] = []
    for file in files:
        columns.append(_lines(file))
        check_shape(file.name, cells=sum(map(len, columns)))
    # Blank lines at the end are either missing outputs or an editor's leftovers.
    filled = [max((number for number, text in enumerate(lines, 1) if text), default=0) for lines in columns]
    for file, lines, last in zip(files, columns, filled, strict=True):
        if not last <= filled[0] <= len(lines):
            raise InputError(
                f"{file.name} has {last:,} line{'s' * (last != 1)}, but {files[0].name} has {filled[0]:,}. Each file "
                "needs a line for every original, blank where there is no rewrite. If each file is one whole text, "
                "choose the layout “whole”."
            )
    return [Row(number, list(cells)) for number, cells in enumerate(zip(*columns, strict=False), 1) if any(cells)]


def _matched_by_name(names: Sequence[str], folders: Sequence[Folder]) -> list[Row]:
    """Return a row for each document of the fullest folder. One that another folder lacks is a missing output."""
    columns = [_by_document_name(folder.items()) for folder in folders]
    # Where one folder is known to have the originals, it comes first, and no other can add a document.
    leader = 0 if names_original(names[0]) else max(range(len(columns)), key=lambda i: len(columns[i]))
    for documents in columns:
        if strays := [file.name for key, (_, file) in documents.items() if key not in columns[leader]]:
            raise InputError(f"{strays[0]} has no document of the same name in {names[leader]}. Rename or remove it.")
    rows = []
    for number, (key, (label, original)) in enumerate(columns[leader].items(), 1):
        texts = [_document_text(documents[key][1]) if key in documents else "" for documents in columns]
        if not texts[leader]:
            raise InputError(f"{original.name} is empty.")
        rows.append(Row(number, [label, *texts]))
    return rows


def _by_document_name(files: Iterable[tuple[PurePosixPath, InputFile]]) -> dict[str, tuple[str, InputFile]]:
    """Return each file with its name, by that name in small letters: note.docx and Note.txt are one document."""
    documents: dict[str, tuple[str, InputFile]] = {}
    for path, file in files:
        label = str(path.with_suffix("") if re.fullmatch(r"\.[a-z]{2,4}", path.suffix, re.I) else path)
        if (other := documents.setdefault(label.casefold(), (label, file))[1]) is not file:
            raise InputError(f"{other.name} and {file.name} are the same document by their names. Remove one.")
    return documents


def _document_text(file: InputFile) -> str:
    if file.suffix in TABLE_SUFFIXES:
        raise InputError(f"{file.name} is a table among documents. Give it alone, or remove it from the folder.")
    return whole_text(file)
