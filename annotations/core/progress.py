"""How far a long action has got. Actions say so here, and it costs them nothing unless a Job is listening."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")
REPORT_SECONDS = 0.25


class Progress(NamedTuple):
    """The step that an action is at. A step that can't count its items has a `total` of 0."""

    step: str
    done: int = 0
    total: int = 0
    seconds: float = 0
    """How long the `done` items took."""


_listener: ContextVar[Callable[[Progress], None] | None] = ContextVar("listener", default=None)


@contextmanager
def reported_to(listener: Callable[[Progress], None]) -> Iterator[None]:
    """Have the actions that run inside this block report their progress to `listener`."""
    earlier = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(earlier)


def is_followed() -> bool:
    """Return whether a Job is doing this work for a member, and so listens to its progress."""
    return _listener.get() is not None


def begin_step(step: str) -> None:
    """Say that a step begins whose items can't be counted."""
    if listener := _listener.get():
        listener(Progress(step))


def tracked(items: Iterable[Item], step: str, total: int) -> Iterable[Item]:
    """Return the items, so that reading them reports how many of `total` the step has been through."""
    listener = _listener.get()
    return _reporting(items, Progress(step, total=total), listener) if listener else items


def _reporting(items: Iterable[Item], start: Progress, listener: Callable[[Progress], None]) -> Iterator[Item]:
    began = reported = time.monotonic()
    listener(start)
    for done, item in enumerate(items):
        if (now := time.monotonic()) - reported > REPORT_SECONDS:
            listener(start._replace(done=done, seconds=now - began))
            reported = now
        yield item
    listener(Progress("Finishing"))
