"""Keeping slow results about the last few opened Studies in memory, in ways that can never show an outdated one."""

import hashlib
import pickle
from collections.abc import Callable
from functools import lru_cache, wraps
from types import SimpleNamespace
from typing import Any, TypeVar, cast

from annotations.models import Study

Found = TypeVar("Found")
STUDIES_REMEMBERED = 3
"""A scorecard reads a Study for each of its columns."""


@lru_cache(maxsize=STUDIES_REMEMBERED)
def _memory_of(*identity: object) -> dict[object, tuple[bytes, Any]]:
    return {}


def unless_same(study: Study, name: object, inputs: object, compute: Callable[[], Found]) -> Found:
    """Return what `compute` gives, or what it gave the last time under this name if the `inputs` were the same.

    The inputs must hold all that the result depends on and that can change, such as the votes themselves, freshly
    read. So no code that changes a vote has to know of this memory. Callers must not change the result.
    """
    if study.state == Study.State.DRAFT:
        return compute()
    digest = hashlib.sha256()
    pickler = pickle.Pickler(SimpleNamespace(write=digest.update), protocol=5)
    pickler.fast = True  # Equal inputs then give equal bytes, whichever of their parts are one object.
    pickler.dump(inputs)
    memory = _memory_of(study.pk, study.seed, study.frozen_at, study.pair_count)
    last_digest, found = memory.get(name, (b"", None))
    if last_digest != digest.digest():
        found = compute()
        memory[name] = digest.digest(), found
    return cast(Found, found)


def once_per_study(read: Callable[[Study], Found]) -> Callable[[Study], Found]:
    """Remember the result of a function that reads only what is fixed once a Study opens, such as its texts."""
    return wraps(read)(lambda study: unless_same(study, read, (), lambda: read(study)))


def forget_studies() -> None:
    """Drop all that is remembered, which quotes the Studies' texts, as an erasure requires."""
    _memory_of.cache_clear()
