"""One streaming loader for each kind of file that users bring. Each yields Labels."""

from collections.abc import Callable, Iterator
from pathlib import Path

from simplifier.vocabulary.formats import chv, obo, simpmedlexsp, snomed, umls
from simplifier.vocabulary.formats.rows import Label

LOADERS: dict[str, Callable[[Path, str], Iterator[Label]]] = {
    "snomed": snomed.load,
    "chv": chv.load,
    "umls": umls.load,
    "obo": obo.load,
    "simpmedlexsp": simpmedlexsp.load,
}
