"""Listing the files in a folder or a zip. A zip is read in place: nothing of it is ever written to disk."""

import io
import stat
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath

from annotations.files.grid import shortened
from annotations.files.text import InputFile, Reading
from simplifier.errors import InputError

MAX_UNPACKED_BYTES = 500_000_000
MAX_ZIP_ENTRIES = 200_000
_NAME_IS_UTF8 = 0x800  # A flag of a zip's entry.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)

Files = dict[PurePosixPath, Callable[[], InputFile]]
"""Each file's path, and a way to read it."""


def folder_name(folder: Path) -> str:
    """Return the name of a folder, even one given as ".", as text that can be stored."""
    return folder.resolve().name.encode(errors="replace").decode()


def folder_files(folder: Path, reading: Reading, shown_under: str = "") -> Files:
    """Return the files at any depth. Messages call each by its path in the folder, with `shown_under` before it."""
    paths = ((_normal(each.relative_to(folder).as_posix()), each) for each in folder.rglob("*") if each.is_file())
    return {
        name: partial(InputFile.at, path, reading, str(shown_under / name))
        for name, path in paths
        if not _is_hidden(name)
    }


def zipped(files: Sequence[InputFile]) -> bytes:
    """Return several files as one zip, so that they can be stored and read as one upload."""
    if repeated := [name for name, count in Counter(file.name for file in files).items() if count > 1]:
        raise InputError(f"Two files are called {repeated[0]}. Put each system's files in a folder, and zip those.")
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for file in files:
            archive.writestr(file.name, file.data)
    return data.getvalue()


def zip_files(file: InputFile) -> Files:
    """Return the files in a zip, without hidden ones. A zip that would unpack to too much is refused."""
    name = file.name
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.data))
    except _ZIP_ERRORS as error:
        raise InputError(f"{name} can't be read as a zip file.") from error
    entries = archive.infolist()
    if len(entries) > MAX_ZIP_ENTRIES:
        raise InputError(f"{name} has more than the limit of {MAX_ZIP_ENTRIES:,} files.")
    # zipfile never returns more than the size that an entry declares, so a false one can't get past this.
    if sum(each.file_size for each in entries) > MAX_UNPACKED_BYTES:
        raise InputError(f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 1_000_000} MB.")
    files: Files = {}
    for entry in entries:
        path = _path_inside(name, entry)
        if path in files:
            raise InputError(f"{name} has the file {path} twice.")
        if not entry.filename.endswith(("/", "\\")) and not _is_hidden(path):
            files[path] = partial(_read_entry, file, archive, entry, path)
    return files


def _path_inside(name: str, entry: zipfile.ZipInfo) -> PurePosixPath:
    """Return an entry's path in the zip `name`. An entry that is a link, or that leads outside, is refused."""
    filename = entry.filename
    if not entry.flag_bits & _NAME_IS_UTF8:  # macOS writes UTF-8 names without saying so.
        with suppress(UnicodeError):
            filename = filename.encode("cp437").decode()
    path = PureWindowsPath(filename)  # It knows both kinds of slash, and drives.
    if path.anchor or ".." in path.parts or stat.S_ISLNK(entry.external_attr >> 16):
        raise InputError(f"{name} is refused: {shortened(entry.filename)} leads outside its folder.")
    return _normal(path.as_posix())


def _read_entry(file: InputFile, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, path: PurePosixPath) -> InputFile:
    # The other methods unpack a whole block at once, however large it turns out to be.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"{file.name} is compressed in an unusual way. Zip the folder again with the default method.")
    try:
        with archive.open(entry) as stream:
            return InputFile.read(str(path), stream, file.reading)
    except _ZIP_ERRORS as error:
        raise InputError(f"{entry.filename} in {file.name} is damaged or needs a password.") from error


def _normal(path: str) -> PurePosixPath:
    """Return a path as text that can be stored, with its accents composed."""
    return PurePosixPath(unicodedata.normalize("NFC", path.encode(errors="replace").decode()))


def _is_hidden(path: PurePosixPath) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in path.parts)
