"""Where later features plug into earlier ones: rubrics, Jobs' handlers, signals' receivers and platforms' routes.

Every process loads this module when Django starts. Each function therefore imports its feature only when it is called,
so that a short command does not wait for numpy or boto3.
"""

from datetime import timedelta
from functools import partial
from typing import Any, cast

from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils.translation import gettext

from annotations.chat.purposes import uses_replies
from annotations.core import signals
from annotations.core.erasure import erase_unused_checks
from annotations.jobs.actions import Commit, handles
from annotations.judging.gates import Gate, finds_gates
from annotations.models import ChatRun, Chunk, Dataset, Job, Recruitment, Study, System
from annotations.models.corpora import Corpus
from annotations.models.review import Reviewer
from annotations.review.rubrics import Answer, register_rubric
from annotations.review.rubrics.facts import FACTS
from annotations.review.rubrics.grammar import GRAMMAR
from annotations.review.rubrics.link import LINK
from annotations.review.rubrics.meaning import MEANING
from annotations.review.rubrics.questions import OWN_QUESTIONS
from annotations.review.rubrics.reference import REFERENCE
from annotations.review.rubrics.simplicity import SIMPLICITY
from annotations.studies.routes import WorkerRoute, supplies_routes

register_rubric(GRAMMAR)
register_rubric(MEANING)
register_rubric(SIMPLICITY)
register_rubric(FACTS)
register_rubric(OWN_QUESTIONS)
register_rubric(REFERENCE)
register_rubric(LINK)


def _nothing_more(job: Job) -> None:
    """Serve as the Commit of a Chunk whose handler has stored everything itself."""


@handles(Job.Kind.SIMPLIFY)
def _simplify(chunk: Chunk) -> Commit:
    from annotations.datasets.actions.simplifying import publish_system, simplify_sentences

    system = cast(System, chunk.job.system)
    simplify_sentences(system=system, start=chunk.start, stop=chunk.stop)
    return lambda job: publish_system(system) if job.state == Job.State.DONE else None


@handles(Job.Kind.SCORE)
def _score(chunk: Chunk) -> Commit:
    from annotations.datasets.actions.scores import score_dataset

    score_dataset(cast(Dataset, chunk.job.dataset))
    return _nothing_more


@handles(Job.Kind.CHECK)
def _check(chunk: Chunk) -> Commit:
    from annotations.datasets.actions.checking import check_next_outputs, store_step

    return partial(store_step, step=check_next_outputs(cast(Dataset, chunk.job.dataset)))


@handles(Job.Kind.TRY)
def _try(chunk: Chunk) -> Commit:
    from annotations.datasets.actions.simplifying import run_trial

    result = run_trial(chunk.job)

    def keep_result(job: Job) -> None:
        job.result = result

    return keep_result


@handles(Job.Kind.TUNE)
def _tune(chunk: Chunk) -> Commit:
    from annotations.datasets.actions.simplifying import add_to_tuning, tune_sentences

    return partial(add_to_tuning, counts=tune_sentences(chunk.job, chunk.start, chunk.stop))


@handles(Job.Kind.SEARCH, poll_every=timedelta(seconds=5))
def _search(chunk: Chunk) -> Commit | None:
    from annotations.studies.search import follow_search

    return _nothing_more if follow_search(chunk.job) else None


@handles(Job.Kind.CROWD, poll_every=timedelta(seconds=20))
def _crowd(chunk: Chunk) -> Commit | None:
    from annotations.crowds.sync import finish_sync, sync_recruitment

    return finish_sync if sync_recruitment(cast(Recruitment, chunk.job.recruitment)) else None


@handles(Job.Kind.ALIGN)
def _align(chunk: Chunk) -> Commit:
    from annotations.corpora.aligning import add_tallies, align_documents

    return partial(add_tallies, tallies=align_documents(cast(Corpus, chunk.job.corpus), chunk.start, chunk.stop))


@handles(Job.Kind.CHAT)
def _chat(chunk: Chunk) -> Commit | None:
    from annotations.chat.sending import work_on_run

    def count_once(job: Job) -> None:
        job.done = job.total  # Each reply was counted as it came.

    return count_once if work_on_run(chunk.job) else None


@handles(Job.Kind.REQUEST)
def _request(chunk: Chunk) -> Commit:
    from annotations.jobs.requests import answer

    try:
        answer(chunk.job)
    finally:
        _forget_cached_texts()  # A job worker is not told when a Project is deleted.
    return _nothing_more


@uses_replies("system")
def _store_chat_system(run: ChatRun) -> None:
    from annotations.chat.systems import store_system

    store_system(run)


@uses_replies("judge")
def _store_model_judge(run: ChatRun) -> None:
    from annotations.predictions.asking import store_judge

    store_judge(run)


@uses_replies("questions")
def _store_drafted_questions(run: ChatRun) -> None:
    from annotations.predictions.drafting import store_questions

    store_questions(run)


@uses_replies("key facts")
def _store_drafted_key_facts(run: ChatRun) -> None:
    from annotations.predictions.drafting import store_key_facts
    from annotations.review.actions.key_facts import draft_key_facts

    store_key_facts(run, draft_key_facts)


@receiver(signals.project_deleted)
def _forget_cached_texts(**signal: Any) -> None:
    from annotations.studies.remembered import forget_studies

    forget_studies()


@receiver(post_delete, sender=Dataset)
def _erase_checks_of_dataset(instance: Dataset, **signal: Any) -> None:
    erase_unused_checks(instance.project_id)


@receiver(signals.study_closing)
def _stop_recruiting(study: Study, abandon_hits: bool, **signal: Any) -> None:
    from annotations.crowds.recruitments import stop_for_closing

    stop_for_closing(study, abandon_hits=abandon_hits)


@receiver(signals.results_final)
def _store_results(study: Study, **signal: Any) -> None:
    from annotations.results.queries import take_snapshot

    take_snapshot(study)


@receiver(signals.minute_passed)
def _read_late_outcomes(**signal: Any) -> None:
    from annotations.crowds.sync import wake_for_outcomes

    wake_for_outcomes()


@supplies_routes
def _platforms_routes() -> list[WorkerRoute]:
    from annotations.crowds.registry import listings

    return [route for listing in listings().values() for route in listing.routes]


@finds_gates
def _platforms_gate(route: str) -> Gate | None:
    from annotations.crowds.platforms import platforms_by_route

    platform = platforms_by_route().get(route)
    return platform.gate if platform else None


def _refer_to_doctor(reviewer: Reviewer, number: int, answer: Answer) -> None:
    from annotations.corpora.reviewing import refer_to_doctor

    refer_to_doctor(reviewer, number, answer.get("comment", ""))


def _add_link(reviewer: Reviewer, number: int, answer: Answer) -> str:
    from annotations.corpora.reviewing import add_link

    if add_link(reviewer, number, answer):
        return gettext("That link is in the review now. Go on with this pair.")
    return gettext("You or the reviewers of its batch have accepted that link already. Go on with this pair.")


LINK.buttons.update(refer=_refer_to_doctor, add=_add_link)
