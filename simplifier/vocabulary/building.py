"""A vocabulary from users' files."""

import os
import warnings
from collections.abc import Callable, Sequence
from itertools import chain, islice
from pathlib import Path

from simplifier.errors import InputError
from simplifier.home import checked_name
from simplifier.vocabulary.formats import open_sources
from simplifier.vocabulary.merging import Merger
from simplifier.vocabulary.own import own_entries
from simplifier.vocabulary.stored import StoredLayer, VocabularySource, store_vocabulary


def build_vocabulary(
    name: str,
    files: Sequence[tuple[str, Path]] = (),
    *,
    terms: Sequence[Sequence[str]] = (),
    language: str = "en",
    on_labels: Callable[[int], None] = lambda count: None,
    warn: Callable[[str], None] = warnings.warn,
) -> StoredLayer:
    """Merge the files into one vocabulary, store it as the next version of `name`, and return that version.

    `files` are (format, path). `terms` are a user's own (term, replacement), which outrank what the files say.
    `on_labels` is told the size of each batch of labels that is read. `warn` is given a sentence for each part of the
    files that had to be left out.
    """
    checked_name(name)
    merger = Merger(language)
    sources: list[VocabularySource] = []
    for kind, paths, stream in open_sources(files, language, warn):
        file, labels = ", ".join(_as_text(path.name) for path in paths), 0
        while batch := list(islice(stream, 10_000)):
            labels += merger.add(_as_text(paths[0].stem) if kind == "obo" else kind, batch)
            on_labels(len(batch))
        if not labels:
            raise InputError(f"{file} has no usable label in the language {language}. Is it really {kind}?")
        sources.append({"format": kind, "file": file, "labels": labels})
    if terms:
        sources.append({"format": "table", "labels": len(terms)})
    entries = chain(own_entries(terms), merger.entries())
    return store_vocabulary(name, entries, language=language, sources=sources)


def _as_text(file_name: str) -> str:
    """Return a file's name in a form that can be stored, even if its bytes are not UTF-8."""
    return os.fsencode(file_name).decode(errors="replace")
