"""SNOMED CT releases in RF2, Snapshot or Full.

An extension, such as the Spanish one, describes the International edition's concepts and can retire its rows. So all
the releases are read as one, in which the latest row of each ID holds.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from simplifier.config import LANGUAGES
from simplifier.errors import InputError
from simplifier.vocabulary.entries import Label
from simplifier.vocabulary.formats.delimited import named_rows, without_tag

FULLY_SPECIFIED_NAME = "900000000000003001"
_KIND = "an RF2 file"
_ADD_THE_EDITION = "An extension needs the International edition beside it, so give that folder with --snomed too."


def load(releases: Sequence[Path], language: str, warn: Callable[[str], None]) -> Iterator[Label]:
    """Yield a Label for each active description, in the language, of an active concept.

    Each of `releases` is a folder with one release or several, or a description file beside its concept file.
    """
    descriptions = [file for path in releases for file in _descriptions(path)]
    concepts = [file for path in releases for file in _files(path if path.is_dir() else path.parent, "Concept")]
    if not concepts:
        raise InputError(f"{releases[0].name} has no sct2_Concept_Snapshot or _Full file. {_ADD_THE_EDITION}")
    # Inactive concepts keep active descriptions, so both must be checked.
    is_active = {id: active for active, (id,) in _current(concepts, ("id",))}
    by_language: Counter[str] = Counter()
    unknown = 0
    for active, (concept, code, kind, term) in _current(descriptions, ("conceptId", "languageCode", "typeId", "term")):
        if not active:
            continue
        written_in = code[:2].lower()
        by_language[written_in] += 1
        if written_in != language:
            continue
        if concept not in is_active:
            unknown += 1
        elif is_active[concept]:
            yield Label(f"SNOMED:{concept}", without_tag(term) if kind == FULLY_SPECIFIED_NAME else term)
    _report_left_out(by_language, unknown, language, warn)


def _report_left_out(by_language: Counter[str], unknown: int, language: str, warn: Callable[[str], None]) -> None:
    """Warn of the descriptions that were left out, or raise InputError if they show that the wrong files were given."""
    wanted = by_language.pop(language, 0)
    if by_language and not wanted:
        raise InputError(
            f"SNOMED CT's descriptions here are in {', '.join(sorted(by_language))}, and none is in {language}. "
            f"--lang chooses among {', '.join(LANGUAGES)}, and Spanish needs the Spanish extension."
        )
    if unknown:
        cause = f"{unknown:,} of SNOMED CT's {wanted:,} descriptions in {language} are of concepts that no file lists"
        if 2 * unknown > wanted:
            raise InputError(f"{cause}. {_ADD_THE_EDITION}")
        warn(f"{cause}, and were left out. An extension needs the International edition that it was made for.")
    # English comes with every edition, so only an extension's language can have been meant.
    for code in by_language.keys() & LANGUAGES.keys() - {"en"}:
        warn(f"SNOMED CT's {by_language[code]:,} descriptions in {code} were left out. --lang {code} takes those.")


def _descriptions(path: Path) -> list[Path]:
    if not path.is_dir() and path.suffix.lower() != ".zip":
        return [path]
    found = _files(path, "Description") if path.is_dir() else []
    if not found:
        raise InputError(
            f"{path.name} has no sct2_Description_Snapshot or _Full file. Give the unpacked release's folder."
        )
    return found


def _files(folder: Path, component: str) -> list[Path]:
    """Return the Snapshot files, and the Full ones of the releases that have no Snapshot. Both give the same rows."""
    snapshots, full = (sorted(folder.rglob(f"sct2_{component}_*{kind}*.txt*")) for kind in ("Snapshot", "Full"))
    names = {path.name for path in snapshots}
    return snapshots + [path for path in full if path.name.replace("Full", "Snapshot") not in names]


def _current(paths: list[Path], columns: tuple[str, ...]) -> Iterator[tuple[bool, list[str]]]:
    """Yield whether each ID's latest row is active, and its values. Two passes keep only the dates in memory."""
    paths = sorted(set(paths), key=lambda path: (path.name, path))  # The order of the options must decide nothing.
    latest: dict[str, int] = {}
    for path in paths:
        for id, time in named_rows(path, "\t", ("id", "effectiveTime"), _KIND):
            latest[_id(path, id)] = max(_date(path, time), latest.get(id, 0))
    for path in paths:
        for id, time, active, *values in named_rows(path, "\t", ("id", "effectiveTime", "active", *columns), _KIND):
            if active not in ("0", "1"):
                raise InputError(f"{path.name}, column active: {active[:20]!r} is not 0 or 1.")
            if _date(path, time) == latest.get(id):
                del latest[id]  # A national edition repeats the International edition's rows.
                yield active == "1", values


def _id(path: Path, id: str) -> str:
    if not id.isdigit():
        raise InputError(f"{path.name}, column id: {id[:20]!r} is not an ID. Has a spreadsheet rounded it?")
    return id


def _date(path: Path, time: str) -> int:
    if time and not (time.isascii() and time.isdigit()):
        raise InputError(f"{path.name}, column effectiveTime: {time[:20]!r} is not a date like 20200131.")
    return int(time or 99999999)  # A row that is not yet released has none.
