"""What each kind of Job does."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import cast

from annotations.corpora.aligning import add_tallies, align_documents
from annotations.crowds.sync import finish_sync, sync_recruitment
from annotations.datasets.actions import trials
from annotations.datasets.actions.scores import score_dataset
from annotations.datasets.actions.systems import publish_system, simplify_sentences
from annotations.jobs.actions import Commit
from annotations.models import Chunk, Dataset, Job, Recruitment, System
from annotations.models.corpora import Corpus
from annotations.studies.search import follow_search

# Work that waits on the outside world. It is run again until it is finished, whatever goes wrong.
POLLED: dict[str, timedelta] = {Job.Kind.CROWD: timedelta(seconds=20), Job.Kind.SEARCH: timedelta(seconds=5)}


def _nothing_more(job: Job) -> None:
    pass


def _simplify(chunk: Chunk) -> Commit:
    system = cast(System, chunk.job.system)
    simplify_sentences(system=system, start=chunk.start, stop=chunk.stop)
    return lambda job: publish_system(system) if job.state == Job.State.DONE else None


def _score(chunk: Chunk) -> Commit:
    score_dataset(cast(Dataset, chunk.job.dataset))
    return _nothing_more


def _try(chunk: Chunk) -> Commit:
    result = trials.run_trial(chunk.job)
    return lambda job: setattr(job, "result", result)


def _tune(chunk: Chunk) -> Commit:
    return partial(trials.add_to_tuning, counts=trials.tune_sentences(chunk.job, chunk.start, chunk.stop))


def _align(chunk: Chunk) -> Commit:
    return partial(add_tallies, tallies=align_documents(cast(Corpus, chunk.job.corpus), chunk.start, chunk.stop))


def _crowd(chunk: Chunk) -> Commit | None:
    return finish_sync if sync_recruitment(cast(Recruitment, chunk.job.recruitment)) else None


def _search(chunk: Chunk) -> Commit | None:
    return _nothing_more if follow_search(chunk.job) else None


HANDLERS: dict[str, Callable[[Chunk], Commit | None]] = {
    Job.Kind.SIMPLIFY: _simplify,
    Job.Kind.SCORE: _score,
    Job.Kind.TRY: _try,
    Job.Kind.TUNE: _tune,
    Job.Kind.ALIGN: _align,
    Job.Kind.CROWD: _crowd,
    Job.Kind.SEARCH: _search,
}
"""Each does a Chunk's work, which may happen twice, and returns its Commit or, if it is not finished, None."""
