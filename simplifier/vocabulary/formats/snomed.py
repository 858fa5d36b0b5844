"""A SNOMED CT release in RF2, Snapshot or Full."""

from collections.abc import Iterator
from pathlib import Path

from simplifier.errors import InputError
from simplifier.vocabulary.formats.rows import Label, named_rows, without_tag

FULLY_SPECIFIED_NAME = "900000000000003001"
_KIND = "an RF2 file"


def load(path: Path, language: str) -> Iterator[Label]:
    """`path` is the release's folder, or a description file that has the concept file beside it."""
    descriptions = _files(path, "Description") if path.is_dir() else [path]
    # Inactive concepts keep active descriptions, so both must be checked.
    active = {row[0] for row in _current(_files(path if path.is_dir() else path.parent, "Concept"), ("id",))}
    for concept, code, kind, term in _current(descriptions, ("conceptId", "languageCode", "typeId", "term")):
        if concept in active and code.startswith(language):
            yield Label(f"SNOMED:{concept}", without_tag(term) if kind == FULLY_SPECIFIED_NAME else term)


def _files(folder: Path, component: str) -> list[Path]:
    for release_type in ("Snapshot", "Full"):
        if found := sorted(folder.rglob(f"sct2_{component}_*{release_type}*.txt*")):
            return found
    raise InputError(
        f"{folder.name} has no sct2_{component}_Snapshot or _Full file. Give the unpacked release's folder."
    )


def _current(paths: list[Path], columns: tuple[str, ...]) -> Iterator[list[str]]:
    """Each ID's latest row, if that is active. Two passes keep only the dates in memory."""
    latest: dict[str, int] = {}
    for path in paths:
        for id, time in named_rows(path, "\t", ("id", "effectiveTime"), _KIND):
            latest[id] = max(_date(path, time), latest.get(id, 0))
    for path in paths:
        for id, time, active, *values in named_rows(path, "\t", ("id", "effectiveTime", "active", *columns), _KIND):
            if active == "1" and _date(path, time) == latest[id]:
                yield values


def _date(path: Path, time: str) -> int:
    if time and not (time.isascii() and time.isdigit()):
        raise InputError(f"{path.name}, column effectiveTime: {time[:20]!r} is not a date like 20200131.")
    return int(time or 99999999)  # A row that is not yet released has none.
