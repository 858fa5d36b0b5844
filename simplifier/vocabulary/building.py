"""A vocabulary from users' files."""

from collections.abc import Callable, Sequence
from itertools import chain, islice
from pathlib import Path

from simplifier.errors import InputError
from simplifier.home import checked_name
from simplifier.vocabulary.formats import LOADERS
from simplifier.vocabulary.merging import Merger
from simplifier.vocabulary.own import own_entries
from simplifier.vocabulary.stored import StoredLayer, store_vocabulary


def build_vocabulary(
    name: str,
    files: Sequence[tuple[str, Path]] = (),
    *,
    terms: Sequence[Sequence[str]] = (),
    language: str = "en",
    on_labels: Callable[[int], None] = lambda count: None,
) -> StoredLayer:
    """`files` are (format, path). `terms` are a user's own (term, replacement), which outrank what the files say."""
    checked_name(name)
    merger, sources = Merger(language), []
    for kind, path in files:
        stream, labels = LOADERS[kind](path, language), 0
        while batch := list(islice(stream, 10_000)):
            labels += merger.add(path.stem if kind == "obo" else kind, batch)
            on_labels(len(batch))
        if not labels:
            raise InputError(f"{path.name} has no usable label in the language {language}. Is it really {kind}?")
        sources.append({"format": kind, "file": path.name, "labels": labels})
    if terms:
        sources.append({"format": "table", "labels": len(terms)})
    entries = chain(own_entries(terms), merger.entries())
    return store_vocabulary(name, entries, {"language": language, "sources": sources})
