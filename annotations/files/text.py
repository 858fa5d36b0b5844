"""Bytes to lines of text, within the limits that every importer shares."""

import re
from typing import IO

from simplifier.errors import InputError

MAX_FILE_BYTES = 100_000_000
MAX_TEXT_CHARACTERS = 20_000
# A line that is only simplified, and never shown to a worker, can be a whole note.
MAX_LINE_CHARACTERS = 200_000
MAX_ROWS = 500_000

# Tab, line breaks, vertical tab and form feed are text. A lone surrogate can only come from a JSON escape.
NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\ud800-\udfff]")
_UTF8_READ_AS_WINDOWS = re.compile("[ÂÃÎ][\xa0-\xbf]|â[€‰†]|ðŸ")


def read_limited(file: IO[bytes]) -> bytes:
    """All of a file within the limit; of a larger one, just enough for `check_size` to refuse it."""
    return file.read(MAX_FILE_BYTES + 1)


def check_size(name: str, data: bytes) -> None:
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB.")


def with_plain_breaks(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decode(name: str, data: bytes) -> str:
    """The text, with "\\n" for every line ending."""
    from bs4 import UnicodeDammit  # Slow to import, and most commands and web processes read no file.

    check_size(name, data)
    if not data:
        raise InputError(f"{name} is empty.")
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    text = with_plain_breaks(text)
    if control := NOT_TEXT.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise InputError(
            f"{name} is a binary file, not text (line {line} has the control character {ord(control[0]):#04x}). "
            "Save it as CSV UTF-8, xlsx or plain text."
        )
    if not data.isascii() and (garbled := _UTF8_READ_AS_WINDOWS.search(text)) and garbled[0].encode() not in data:
        raise InputError(f"{name} mixes UTF-8 with another encoding, which would garble its text. Save it as UTF-8.")
    if text.count("\n") > 2 * MAX_ROWS + 100_000:  # Room for the million empty rows that a spreadsheet can leave.
        raise InputError(f"{name} has too many lines; the limit is {MAX_ROWS:,} rows.")
    return text


def check_text(place: str, text: str, limit: int = MAX_TEXT_CHARACTERS) -> None:
    if len(text) > limit:
        raise InputError(f"{place} is too long: {len(text):,} characters, and the limit is {limit:,}.")
    if control := NOT_TEXT.search(text):
        raise InputError(f"{place} has the character U+{ord(control[0]):04X}, which is not text.")


def read_lines(name: str, data: bytes) -> list[str]:
    """Every line, blank ones included."""
    text = decode(name, data)
    lines = text.removesuffix("\n").split("\n")
    for number, line in enumerate(lines, 1):
        check_text(f"{name}, line {number}", line, MAX_LINE_CHARACTERS)
    return lines
