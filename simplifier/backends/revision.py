"""Names for the exact weights that were used."""

import hashlib
from collections.abc import Iterable
from pathlib import Path


def content_digest(paths: Iterable[Path]) -> str:
    """Return a short SHA-256 digest of the files' contents."""
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{digest.hexdigest()[:16]}"


def revision_of(name: str) -> str | None:
    """Return the digest of a folder's weights, or the commit of a model from the hub, or None if it is not cached.

    The commit is the name of the model's folder in the cache.
    """
    from huggingface_hub import try_to_load_from_cache

    if Path(name).is_dir():
        return content_digest(sorted(path for path in Path(name).iterdir() if path.suffix in (".safetensors", ".bin")))
    config = try_to_load_from_cache(name, "config.json")
    return Path(config).parent.name if isinstance(config, str) else None
