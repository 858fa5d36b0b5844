"""Large UTF-8 files, a line at a time."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path

from simplifier.errors import InputError


def stream_lines(path: Path) -> Iterator[str]:
    """Yield a file's lines without their endings. A file whose name ends in .gz is unpacked."""
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            for line in file:
                yield line.rstrip("\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path.name} can't be read: {getattr(error, 'strerror', None) or error}.") from error
