"""Keeping slow results about the last few opened Studies in memory, in ways that can never show an outdated one."""

import hashlib
import pickle
from collections.abc import Callable
from functools import lru_cache, wraps
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numpy as np
from django.db.models import QuerySet

from annotations.core.arrays import columns_of, narrowed
from annotations.models import Study
from simplifier.metrics.columns import Column

Found = TypeVar("Found")
STUDIES_REMEMBERED = 3
"""A scorecard reads a Study for each of its columns."""


@lru_cache(maxsize=STUDIES_REMEMBERED)
def _memory_of(*identity: object) -> dict[object, tuple[bytes, Any]]:
    return {}


def _memory(study: Study) -> dict[object, tuple[bytes, Any]]:
    return _memory_of(study.pk, study.seed, study.frozen_at, study.pair_count)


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
    memory = _memory(study)
    last_digest, found = memory.get(name, (b"", None))
    if last_digest != digest.digest():
        found = compute()
        memory[name] = digest.digest(), found
    return cast(Found, found)


def copy_unless_same(study: Study, name: object, inputs: object, compute: Callable[[], Found]) -> Found:
    """Return a copy of what `unless_same` gives, which the caller may change."""
    # Pickled, a result takes less memory, and is copied ten times as fast as by `deepcopy`.
    return cast(Found, pickle.loads(unless_same(study, name, inputs, lambda: pickle.dumps(compute()))))


def once_per_study(read: Callable[[Study], Found]) -> Callable[[Study], Found]:
    """Remember the result of a function that reads only what is fixed once a Study opens, such as its texts."""
    return wraps(read)(lambda study: unless_same(study, read, (), lambda: read(study)))


def judgement_columns(study: Study, rows: QuerySet[Any], key: str, *columns: Any) -> list[Any]:
    """Return what `columns_of` gives for `key` and the columns, reading whole only the rows that are new.

    `key` holds the id of a Judgement, and the columns must be fixed for that Judgement. A Judgement is never edited,
    so its id says all about it. Which ids the rows have is read anew each time.
    """
    memory, name = _memory(study), (rows.model, key, *columns)
    if name in memory and not study.simulated:  # A simulation makes up its Judgements' times afterwards.
        _, known = memory[name]
        (ids,) = columns_of(rows, key)
        new = columns_of(narrowed(rows, key, ids[~np.isin(ids, known[0])]), key, *columns)
        kept = np.flatnonzero(np.isin(known[0], ids) & ~np.isin(known[0], new[0]))
        found = [_joined(old[kept], added) for old, added in zip(known, new, strict=True)]
    else:
        found = columns_of(rows, key, *columns)
    memory[name] = b"", [_in_less_memory(each) for each in found]
    return found


def _joined(old: Any, added: Any) -> Any:
    """Return two parts of a column as one, without the values of any rows that are gone."""
    return (old + added).map(lambda value: value) if isinstance(old, Column) else np.concatenate([old, added])


def _in_less_memory(column: Any) -> Any:
    """Return a column of ids or codes in the smallest type that holds them, and any other column as it is."""
    if isinstance(column, Column) or column.dtype != int:
        return column
    return column.astype(np.min_scalar_type(-1 - column.max(initial=0)))


def forget_studies() -> None:
    """Drop all that is remembered, which quotes the Studies' texts, as an erasure requires."""
    _memory_of.cache_clear()
