"""Checks on what callers hand the library. Unchecked, a string would pass for a list of its characters."""

import unicodedata
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Any, TypeVar

from simplifier.errors import InputError

Settings = TypeVar("Settings")


def with_settings(whole: Settings | None, kind: type[Settings], named: Mapping[str, object]) -> Settings:
    """Return a constructor's settings, which its caller gives either as one object (`whole`) or by name (`named`)."""
    if whole is None:
        return kind(**named)
    if named or not isinstance(whole, kind):
        raise InputError(f'Give the settings by name, as in language="es", or as one {kind.__name__}.')
    return whole


def check_one_of(name: str, value: object, allowed: Collection[str]) -> None:
    """Raise InputError unless the value is one of the allowed strings."""
    if not isinstance(value, str) or value not in allowed:
        raise InputError(f"The {name} must be one of {', '.join(allowed)}, not {value}.")


def is_missing(value: object) -> bool:
    """Return whether a value is None, NaN, or another of the marks that numpy and pandas put in an empty cell."""
    # pandas' NA and numpy's masked can't be compared with anything, and neither library has to be loaded here.
    if value is None or type(value).__name__ in ("NAType", "MaskedConstant"):
        return True
    return not isinstance(value, Iterable) and bool(value != value)


def as_label(value: Hashable) -> Hashable:
    """Return a rating or a name in the form in which it is compared: None if it is missing, and text in NFC."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value)
    return None if is_missing(value) else value


def checked_text(name: str, value: object) -> str:
    """Return the value of the argument called `name`, or raise InputError if it is not a string."""
    if not isinstance(value, str):
        raise InputError(f"`{name}` must be a string, not {type(value).__name__}.")
    return value


def checked_list(name: str, values: object) -> list[Any]:
    """Return a list of any iterable, such as a generator or a data frame's column. Refuse a string or a mapping."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"`{name}` must be a list, even of one, not {type(values).__name__}.")
    return list(values)


def checked_texts(name: str, values: object) -> list[str]:
    """Return the values as a list, or raise InputError unless all of them are strings."""
    return [checked_text(f"{name}[{place}]", each) for place, each in enumerate(checked_list(name, values))]


def checked_corpus(
    originals: object, outputs: object, references: object
) -> tuple[list[str], list[str], list[list[str]]]:
    """Return the originals, outputs and references as three lists of the same length, or raise InputError.

    A missing output becomes blank. Each sentence may be given a list of references, one reference or None. Blank
    references are left out.
    """
    sources = checked_texts("originals", originals)
    made = checked_texts("outputs", ["" if is_missing(each) else each for each in checked_list("outputs", outputs)])
    wanted = [None] * len(sources) if references is None else checked_list("references", references)
    if not sources:
        raise InputError("`originals` is empty, so there is nothing to score.")
    for name, column in (("outputs", made), ("references", wanted)):
        if len(column) != len(sources):
            raise InputError(
                f"`{name}` needs an entry for each of the {len(sources)} originals, and has {len(column)}."
            )
    return sources, made, [_references(f"references[{place}]", each) for place, each in enumerate(wanted)]


def checked_documents(documents: object, sentences: int) -> list[str]:
    """Return the name of each sentence's document, which is blank where it has none. A name may be a number."""
    names = [None] * sentences if documents is None else checked_list("documents", documents)
    if len(names) != sentences:
        raise InputError(f"`documents` needs an entry for each of the {sentences} sentences, and has {len(names)}.")
    return ["" if name is None else str(name) for name in map(as_label, names)]


def _references(name: str, given: object) -> list[str]:
    """Return one sentence's references as a list, without the missing and blank ones."""
    listed = [given] if isinstance(given, str) or is_missing(given) else checked_list(name, given)
    texts = checked_texts(name, ["" if is_missing(each) else each for each in listed])
    return [each for each in texts if each.strip()]
