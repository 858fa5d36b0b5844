"""What a rerun needs beside the configuration."""

from importlib.metadata import version
from typing import Protocol, TypedDict

from simplifier.vocabulary.matching import Vocabulary

_LIBRARIES = ("laymaker-eval", "wordfreq", "lemminflect", "transformers", "torch")


class Provenance(TypedDict):
    """The versions that made a System's Outputs. Those of vocabularies and libraries are listed by name."""

    model_revision: str | None
    vocabularies: dict[str, str]
    libraries: dict[str, str]


class _Model(Protocol):
    @property
    def revision(self) -> str | None: ...


def provenance(vocabulary: Vocabulary | None, model: _Model | None) -> Provenance:
    """Return the versions of the model, the vocabularies and the libraries, which a rerun needs beside its Config."""
    return {
        "model_revision": model.revision if model else None,
        "vocabularies": {layer.name: layer.version for layer in vocabulary.layers} if vocabulary else {},
        "libraries": {name: version(name) for name in _LIBRARIES},
    }
