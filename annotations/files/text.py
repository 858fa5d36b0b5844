"""A file that a user brings, how they want it read, and its text, within the limits that every importer shares."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, Self

from annotations.files.documents import document_text, is_document, refuse_unreadable
from simplifier.errors import InputError

MAX_FILE_BYTES = 100_000_000
MAX_TEXT_CHARACTERS = 20_000
# A line that is only simplified, and never shown to a worker, can be a whole note.
MAX_LINE_CHARACTERS = 200_000
# Room for the widest row of a table with every character escaped. A longer line could take gigabytes to parse.
MAX_ROW_CHARACTERS = 25_000_000
MAX_ROWS = 500_000
MAX_TERM_CHARACTERS = 200
MAX_ABBREVIATION_CHARACTERS = 30
MAX_REPORT_CHARACTERS = 1000

# Tab, line breaks, vertical tab and form feed are text. A lone surrogate can only come from an escape.
NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\ud800-\udfff]")

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Windows, Western",
    "mac-roman": "Mac, Western",
    "cp850": "DOS, Western",
    "iso8859-15": "ISO Latin-9",
    "cp1250": "Windows, Central European",
    "cp1251": "Windows, Cyrillic",
}
"""The encodings that a page offers. A command or the API can name any other."""
_CERTAIN_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le")
_AMBIGUOUS_ENCODINGS = ("cp1252", "mac-roman")
# Python also has codecs that are no encoding of a file, such as "zlib" and "unicode-escape".
_FILE_CODEC = re.compile(r"ascii|utf-(?!7)|cp\d|iso8859|mac-|koi8|gb|big5|shift_jis|euc_")
_BETWEEN_WORDS = re.compile(rb'[\s,;"]')
_CHARACTERS_AT_ONCE = 1_000_000


class Layout(StrEnum):
    """How the texts stand in a file."""

    AUTO = "auto"
    HEADER = "header"
    NO_HEADER = "no-header"
    LINES = "lines"
    WHOLE = "whole"


@dataclass
class Reading:
    """A user's choices for reading their files, and what the readers had to guess where no choice was made."""

    encoding: str = ""
    sheet: str = ""
    layout: str = Layout.AUTO
    remarks: dict[str, str] = field(default_factory=dict)
    """A sentence for each guess, under its subject, so that a thousand files in one encoding make one remark."""

    def __post_init__(self) -> None:
        if self.layout not in list(Layout):
            raise InputError(f"The layout must be one of {', '.join(Layout)}.")
        if self.encoding:
            self.encoding = _codec_name(self.encoding)


def _codec_name(encoding: str) -> str:
    """Return Python's name for an encoding that a user typed, or refuse one that no text file has."""
    try:
        name = codecs.lookup(encoding).name
    except (LookupError, ValueError):
        name = ""
    if not _FILE_CODEC.match(name):
        raise InputError(f"{encoding[:40]!r} is not a known encoding. Usual ones are {', '.join(ENCODINGS)}.")
    return name


@dataclass(frozen=True)
class InputFile:
    """A file's name and contents. Its text is decoded as a stream, since one emoji makes a string four times larger."""

    name: str
    data: bytes
    reading: Reading = field(default_factory=Reading)
    sheets_seen: list[str] = field(default_factory=list, init=False, repr=False, compare=False)
    """The titles of a workbook's sheets, once it has been read, so that listing them need not open it again."""

    def __post_init__(self) -> None:
        if len(self.data) > MAX_FILE_BYTES:
            raise InputError(f"{self.name} is larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB.")

    @classmethod
    def read(cls, name: str, stream: IO[bytes], reading: Reading) -> Self:
        """Read an open file. Of one that is too large, only enough is read to refuse it."""
        return cls(name, stream.read(MAX_FILE_BYTES + 1), reading)

    @classmethod
    def at(cls, path: str | Path, reading: Reading | None = None, name: str = "") -> Self:
        """Read the file at `path`. Messages call it `name`, or else by the last part of its path."""
        name = (name or Path(path).name).encode(errors="replace").decode()
        try:
            with Path(path).open("rb") as stream:
                return cls.read(name, stream, reading or Reading())
        except OSError as error:
            raise InputError(f"{name} can't be read: {error.strerror}.") from error

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    @cached_property
    def is_document(self) -> bool:
        """Whether the file is from a word processor, whatever its name says."""
        return is_document(self.data)

    def text(self, limit: int = MAX_FILE_BYTES) -> str:
        """Return the text, or its first `limit` characters, with "\\n" for every line ending."""
        return self._open().read(limit).removeprefix("\ufeff")

    def lines(self) -> Iterator[str]:
        """Yield each line with its ending."""
        stream, number = self._open(), 1
        line = stream.readline(MAX_ROW_CHARACTERS).removeprefix("\ufeff")
        while line:
            if len(line) == MAX_ROW_CHARACTERS:
                raise InputError(f"{self.name}, line {number} is past the limit of {MAX_ROW_CHARACTERS:,} characters.")
            yield line
            line, number = stream.readline(MAX_ROW_CHARACTERS), number + 1

    def _open(self) -> IO[str]:
        data, encoding = self._checked_bytes
        return io.TextIOWrapper(io.BytesIO(data), encoding)

    @cached_property
    def _checked_bytes(self) -> tuple[bytes, str]:
        """The bytes of the text and their encoding, after one pass has shown that all of it is text."""
        if not self.data:
            raise InputError(f"{self.name} is empty.")
        refuse_unreadable(self.name, self.data)
        if self.is_document:
            data, encoding = document_text(self.name, self.data).encode(errors="replace"), "utf-8"
        else:
            data, encoding = self.data, self.reading.encoding or _detected_encoding(self.name, self.data)
        _check_all(self.name, data, encoding)
        if encoding in _AMBIGUOUS_ENCODINGS and not (self.reading.encoding or data.isascii()):
            examples = ", ".join(f"“{each.decode(encoding)}”" for each in _words_beyond_ascii(data))
            remark = f"{self.name} is not in UTF-8, and was read as {encoding} ({ENCODINGS[encoding]}): {examples}."
            self.reading.remarks.setdefault(encoding, f"{remark} If that looks wrong, choose another encoding.")
        return data, encoding


def _detected_encoding(name: str, data: bytes) -> str:
    # Text in another encoding is hardly ever valid UTF-8, unless it is UTF-16, which has zero bytes.
    if b"\0" not in data and _is_utf8(data):
        return "utf-8-sig"
    import chardet  # Slow to import, and most files don't need it.

    candidates = _CERTAIN_ENCODINGS + _AMBIGUOUS_ENCODINGS
    # chardet weighs only a file's start, so it is given the first line and the lines that are not ASCII.
    lines = io.BytesIO(data)
    evidence = lines.readline() + b"".join(line for line in lines if not line.isascii())
    found = chardet.detect(evidence, max_bytes=len(evidence), include_encodings=candidates, compat_names=False)
    if not found["encoding"]:
        raise InputError(f"{name} is a binary file, not text. Save it as CSV UTF-8, xlsx, docx or plain text.")
    return found["encoding"]


def _is_utf8(data: bytes) -> bool:
    try:
        for line in io.BytesIO(data):
            line.decode()
    except UnicodeDecodeError:
        return False
    return True


def _check_all(name: str, data: bytes, encoding: str) -> None:
    """Refuse bytes that are not text in this encoding, or that have too many lines."""
    stream, lines = io.TextIOWrapper(io.BytesIO(data), encoding), 1
    try:
        while text := stream.read(_CHARACTERS_AT_ONCE):
            if control := NOT_TEXT.search(text):
                line = lines + text.count("\n", 0, control.start())
                raise InputError(
                    f"{name} is a binary file, not text (line {line} has the control character "
                    f"{ord(control[0]):#04x}). Save it as CSV UTF-8, xlsx, docx or plain text."
                )
            lines += text.count("\n")
    except UnicodeError as error:
        raise InputError(f"{name} is not text in {encoding}. Choose another encoding, or save it as UTF-8.") from error
    if lines > 2 * MAX_ROWS + 100_000:  # Room for the million empty rows that a spreadsheet can leave.
        raise InputError(f"{name} has too many lines; the limit is {MAX_ROWS:,} rows.")


def _words_beyond_ascii(data: bytes) -> list[bytes]:
    """Return a word for each of the first few such characters, by which a user can tell if the encoding is right."""
    places = sorted(place for byte in range(0x80, 0x100) if (place := data.find(byte)) >= 0)[:5]
    words = []
    for place in places:
        before, after = data[max(place - 15, 0) : place], data[place : place + 15]
        words.append(_BETWEEN_WORDS.split(before)[-1] + _BETWEEN_WORDS.split(after)[0])
    return list(dict.fromkeys(words))


def with_plain_breaks(text: str) -> str:
    """Return a text with a line feed for every line ending."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def check_text(place: str, text: str, limit: int = MAX_TEXT_CHARACTERS) -> None:
    """Refuse a text that is too long or has a control character. `place` is what the message calls it."""
    if len(text) > limit:
        raise InputError(f"{place} is too long: {len(text):,} characters, and the limit is {limit:,}.")
    if control := NOT_TEXT.search(text):
        raise InputError(f"{place} has the character U+{ord(control[0]):04X}, which is not text.")


def read_lines(file: InputFile) -> list[str]:
    """Return every line without its ending, blank ones included."""
    lines = [line.removesuffix("\n") for line in file.lines()]
    for number, line in enumerate(lines, 1):
        check_text(f"{file.name}, line {number}", line, MAX_LINE_CHARACTERS)
    return lines


def as_report(text: str) -> str:
    """Return what someone typed or sent as one printable line, cut to a length that can be stored and shown."""
    return "".join(filter(str.isprintable, " ".join(text.split())))[:MAX_REPORT_CHARACTERS]
