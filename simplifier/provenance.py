"""What a rerun needs beside the configuration."""

from importlib.metadata import version
from typing import Any

from simplifier.vocabulary.matching import Vocabulary

_LIBRARIES = ("laymaker-eval", "wordfreq", "lemminflect", "transformers", "torch")


def provenance(vocabulary: Vocabulary | None, model: Any) -> dict[str, Any]:
    """Return the versions of the model, the vocabularies and the libraries, which a rerun needs beside its Config."""
    return {
        "model_revision": model.revision if model else None,
        "vocabularies": {layer.name: layer.version for layer in vocabulary.layers} if vocabulary else {},
        "libraries": {name: version(name) for name in _LIBRARIES},
    }
