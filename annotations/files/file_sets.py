"""Joining several files into one Table: line files side by side, documents, or a folder for each system."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os.path import commonpath
from pathlib import PurePosixPath

from annotations.files.column_names import names_original, names_rewrites, original_rank
from annotations.files.folders import Files
from annotations.files.grid import Row, Table, check_shape, plain_text
from annotations.files.json_parquet import JSON_SUFFIXES
from annotations.files.rewrites import MANY_SHARED_WORDS, Likeness, is_prose
from annotations.files.roles import ColumnRole
from annotations.files.tables import TABLE_SUFFIXES, checked_table, is_one_text, read_table, whole_text
from annotations.files.text import MAX_FILE_BYTES, InputFile, Layout
from simplifier.errors import InputError

_LINES_COMPARED = 6
_TEXT_SUFFIXES = (".txt", ".text", ".md", ".docx", ".rtf")
# The names of files that hold no texts. Word keeps ~$name.docx beside a document while that is open.
_ABOUT_THE_FILES = re.compile(r"readme|licen[cs]e|thumbs|desktop|~\$.*", re.I)

Folder = Mapping[PurePosixPath, InputFile]
"""A folder's files once they are read, by their paths in it."""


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
    # Where the originals lie in a folder at the top, each deeper folder, as in outputs/gpt/, is a column too.
    has_top_originals = any(len(path.parts) == 2 and names_original(path.parent.name) for path in folder)
    inner: dict[PurePosixPath, dict[PurePosixPath, InputFile]] = defaultdict(dict)
    for path, file in folder.items():
        top = path.parent if has_top_originals or len(path.parts) < 2 else PurePosixPath(path.parts[0])
        inner[top][path.relative_to(top)] = file
    if len(inner) > 1:
        if loose := [path for path in folder if len(path.parts) == 1]:
            raise InputError(
                f"{name} has a folder for each system, and {loose[0]} beside them. Move or remove that file."
            )
        parts = [Part(top, files) for top, files in inner.items()]
    elif _are_versions(folder):
        parts = [Part(path, file) for path, file in folder.items()]
    else:
        parts = [Part(PurePosixPath(name.removesuffix(".zip") or "documents"), folder)]
    return side_by_side(name, sorted(parts, key=lambda part: not names_original(part.path.name)))


def _are_versions(folder: Folder) -> bool:
    """Return whether a folder's files are versions of the same texts, and not one original each."""
    files = list(folder.values())
    if files[0].reading.layout == Layout.LINES or any(file.suffix in TABLE_SUFFIXES for file in files):
        return True
    originals = [path for path in folder if names_original(path.name)]
    if 0 < len(originals) < len(files):
        # A note can be called "expert opinion.txt", so one such word is not enough.
        is_clear = any(path.suffix.lower() not in _TEXT_SUFFIXES or original_rank(path.name) == 0 for path in originals)
        if is_clear or any(names_rewrites(path.name) for path in folder):
            return True
    if len(files) < 2 or any(map(is_one_text, files)):
        return False
    # Only the first lines are compared, since a line that one file lacks puts the rest out of step.
    first, second = (_lines(file) for file in files[:2])
    # Notes from one template start with the same headings and fields, which are no sentences.
    lines = zip(first[:_LINES_COMPARED], second, strict=False)
    pairs = [(one, other) for one, other in lines if other and is_prose([one]) and ":" not in one[:30]]
    if len(pairs) < 2 or Likeness(pairs).shared_words < MANY_SHARED_WORDS:
        return False
    return all(abs(len(_lines(file)) - len(first)) <= max(2, len(first) / 10) for file in files)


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
        first_leads = roles[0] == ColumnRole.ORIGINAL or names_original(header[0])
        rows = _matched_by_name(header, folders, first_leads)
        header, roles = ["ID", *header], [ColumnRole.ID, *roles]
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
    has_header_row = table.has_header and file.suffix not in (*JSON_SUFFIXES, ".parquet")
    first = 2 + table.titles if has_header_row else 1
    by_number = {row.number: row.cells[0] for row in table.rows}
    return [by_number.get(number, "") for number in range(first, table.rows[-1].number + 1)]


def _matched_by_line(files: Sequence[InputFile]) -> list[Row]:
    """Return a row for each line number at which any file has text. The first file sets the number of lines."""
    columns: list[list[str]] = []
    for file in files:
        columns.append(_lines(file))
        check_shape(file.name, cells=sum(map(len, columns)))
    # Blank lines at the end are either missing outputs or an editor's leftovers.
    filled = [max((number for number, text in enumerate(lines, 1) if text), default=0) for lines in columns]
    for file, lines, last in zip(files, columns, filled, strict=True):
        if not last <= filled[0] <= len(lines):
            unit = "line" if last == 1 else "lines"
            raise InputError(
                f"{file.name} has {last:,} {unit}, but {files[0].name} has {filled[0]:,}. Each file "
                "needs a line for every original, blank where there is no rewrite. If each file is one whole text, "
                "choose the layout “whole”."
            )
    return [Row(number, list(cells)) for number, cells in enumerate(zip(*columns, strict=False), 1) if any(cells)]


def _matched_by_name(names: Sequence[str], folders: Sequence[Folder], first_leads: bool) -> list[Row]:
    """Return a row for each document of the fullest folder. One that another folder lacks is a missing output."""
    columns = [_by_document_name(folder.items()) for folder in folders]
    # Where one folder is known to have the originals, it comes first, and no other can add a document.
    leader = 0 if first_leads else max(range(len(columns)), key=lambda i: len(columns[i]))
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
        if label.casefold() in documents:
            _, other = documents[label.casefold()]
            raise InputError(f"{other.name} and {file.name} are the same document by their names. Remove one.")
        documents[label.casefold()] = (label, file)
    return documents


def _document_text(file: InputFile) -> str:
    if file.suffix in TABLE_SUFFIXES:
        raise InputError(f"{file.name} is a table among documents. Give it alone, or remove it from the folder.")
    return whole_text(file)
