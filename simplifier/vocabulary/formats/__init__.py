"""One streaming loader for each kind of file that users bring. Each yields Labels."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from simplifier.config import LANGUAGES
from simplifier.errors import InputError
from simplifier.vocabulary.entries import Label
from simplifier.vocabulary.formats import delimited, obo, snomed

_LOADERS: dict[str, Callable[[Path, str], Iterator[Label]]] = {
    "chv": delimited.load_chv,
    "umls": delimited.load_umls,
    "obo": obo.load,
    "simpmedlexsp": delimited.load_simpmedlexsp,
}
_ONLY_LANGUAGE = {"chv": "en", "simpmedlexsp": "es"}


class Source(NamedTuple):
    """The Labels of one file, or of several SNOMED CT releases."""

    format: str
    paths: list[Path]
    labels: Iterator[Label]


def open_sources(files: Sequence[tuple[str, Path]], language: str, warn: Callable[[str], None]) -> list[Source]:
    """Return a Source for each (format, path), but one for all SNOMED CT releases, which complete each other."""
    releases = [path for kind, path in files if kind == "snomed"]
    sources = [Source("snomed", releases, snomed.load(releases, language, warn))] if releases else []
    for kind, path in files:
        if (only := _ONLY_LANGUAGE.get(kind, language)) != language:
            raise InputError(f"{path.name}: a {kind} file is in {LANGUAGES[only]}, so it needs --lang {only}.")
        if kind != "snomed":
            sources.append(Source(kind, [path], _LOADERS[kind](path, language)))
    return sources
