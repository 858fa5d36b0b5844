"""What each kind of Job does."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import cast

from annotations.actions.hits import sync_batch
from annotations.actions.scores import score_dataset
from annotations.actions.simplify import publish_system, simplify_sentences
from annotations.models import Chunk, Dataset, HitBatch, Job, System


@dataclass(frozen=True)
class Handler:
    run: Callable[[Chunk], bool]
    """Does a Chunk's work, and says whether that is finished."""
    when_all_done: Callable[[Job], None] | None = None
    poll_every: timedelta | None = None
    """Set for work that waits on the outside world. It is run again until finished, whatever goes wrong."""


def _simplify(chunk: Chunk) -> bool:
    simplify_sentences(system=cast(System, chunk.job.system), start=chunk.start, stop=chunk.stop)
    return True


def _score(chunk: Chunk) -> bool:
    score_dataset(cast(Dataset, chunk.job.dataset))
    return True


HANDLERS: dict[str, Handler] = {
    Job.Kind.SIMPLIFY: Handler(_simplify, when_all_done=lambda job: publish_system(cast(System, job.system))),
    Job.Kind.SCORE: Handler(_score),
    Job.Kind.MTURK: Handler(
        lambda chunk: sync_batch(cast(HitBatch, chunk.job.batch)), poll_every=timedelta(seconds=20)
    ),
}
