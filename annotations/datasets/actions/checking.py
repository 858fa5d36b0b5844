"""Giving a Dataset's Outputs the full check of facts, in the background.

A Dataset has one Job for this, which takes a few unchecked Outputs at a time until none is left. It so picks up a new
System by itself, and other work never waits for more than one short step.
"""

import json
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, cast

from django.db import transaction
from django.db.models import QuerySet

from annotations.core.bulk import in_turns, insert, update_plain
from annotations.core.erasure import erase_unused_checks
from annotations.core.rows import lock
from annotations.datasets.actions.scores import request_scores
from annotations.datasets.fact_checks import why_no_full_check
from annotations.jobs.actions import add_step, resume_job
from annotations.models import Dataset, Job, Lane, Output, StoredCheck
from annotations.models.tokens import digest
from simplifier.errors import InputError
from simplifier.languages import base_language, word_count

if TYPE_CHECKING:
    from simplifier.faithfulness.checker import Checker

OUTPUTS_PER_STEP = 200
WORDS_PER_STEP = 400
"""A step ends once the model has this many words to read, which is about ten sentences and their rewrites."""


class Step(NamedTuple):
    """One Chunk's work: the key of each Output's StoredCheck by the Output's ID, and the checks that are new."""

    keys: dict[int, str]
    new_checks: list[StoredCheck]


def _outputs(dataset: Dataset) -> QuerySet[Output]:
    return Output.objects.filter(system__in=dataset.systems.filter(ready=True))


@transaction.atomic
def request_checks(dataset: Dataset) -> Job | None:
    """Have the Dataset's unchecked Outputs checked. Call this whenever a System gets Outputs or becomes ready.

    The Job is returned, or None if there is nothing to check or the Dataset can't have the full check.
    """
    if why_no_full_check(dataset) or not _outputs(dataset).filter(fact_check=None).exists():
        return None
    new = {"project_id": dataset.project_id, "lane": Lane.COMPUTE, "total": 0}
    job, _ = Job.objects.get_or_create(dataset=dataset, kind=Job.Kind.CHECK, defaults=new)
    lock(job)
    job.total, job.done = _outputs(dataset).count(), _outputs(dataset).filter(fact_check__isnull=False).count()
    add_step(job)
    job.save()
    resume_job(job)
    return job


def start_checks(dataset: Dataset, *, again: bool = False) -> Job | None:
    """Do as `request_checks` does for a member who asks, and say why if the Dataset can't have the full check.

    With `again`, every Output counts as unchecked. One whose StoredCheck came from today's model gets it back at once.
    """
    if reason := why_no_full_check(dataset):
        raise InputError(reason)
    if again:
        for ids in in_turns(list(_outputs(dataset).values_list("pk", flat=True))):
            Output.objects.filter(pk__in=ids).update(fact_check=None)
    return request_checks(dataset)


@lru_cache(maxsize=1)
def _checker(language: str) -> "Checker":
    from simplifier.faithfulness.checker import Checker  # The web process never loads a model.

    return Checker(language)


def check_next_outputs(dataset: Dataset) -> Step:
    """Check the next few Outputs, and store nothing yet. Texts that the Project has had checked need no model."""
    if reason := why_no_full_check(dataset):  # The operator turned the model off after the Job began.
        raise InputError(reason)
    unchecked = _outputs(dataset).filter(fact_check=None).order_by("system", "pk")
    rows = list(unchecked.values_list("pk", "sentence__text", "text")[:OUTPUTS_PER_STEP])
    if not rows:
        return Step({}, [])
    language = base_language(dataset.language)
    checker = _checker(language)
    provenance = checker.provenance()
    made_by = json.dumps([language, provenance], sort_keys=True)
    keys = {pk: digest(made_by, original, rewrite) for pk, original, rewrite in rows}
    stored = set(StoredCheck.objects.filter(key__in=keys.values()).values_list("key", flat=True))
    pairs: dict[str, tuple[str, str]] = {}
    words = 0
    for pk, original, rewrite in rows:
        if keys[pk] not in stored and keys[pk] not in pairs and words < WORDS_PER_STEP:
            pairs[keys[pk]] = original, rewrite
            words += 0 if original == rewrite else word_count(original, rewrite)
    new_checks = [
        StoredCheck(
            project_id=dataset.project_id,
            key=key,
            result=check,
            provenance=provenance,
            score=check["score"],
            is_flagged=bool(check["flags"]),
        )
        for key, check in zip(pairs, checker.check_all(pairs.values()), strict=True)
    ]
    return Step({pk: key for pk, key in keys.items() if key in stored or key in pairs}, new_checks)


def store_step(job: Job, step: Step) -> None:
    """Give the step's Outputs their checks, and keep the Job going if any are left.

    Call it in the transaction that completes the Chunk. An Output that was deleted meanwhile leaves no check behind.
    """
    dataset = cast(Dataset, job.dataset)
    still_there = _outputs(dataset).filter(pk__in=step.keys).select_for_update().values_list("pk", flat=True)
    keys = {pk: step.keys[pk] for pk in still_there}
    insert(StoredCheck, [each for each in step.new_checks if each.key in keys.values()])
    checks = StoredCheck.objects.filter(key__in=keys.values()).select_for_update(no_key=True)
    ids = dict(checks.values_list("key", "pk"))
    linked = [(ids[key], pk) for pk, key in keys.items() if key in ids]
    update_plain(Output, ("fact_check",), linked)
    job.done = min(job.done + len(linked), job.total)
    if _outputs(dataset).filter(fact_check=None).exists():
        add_step(job)
    else:
        job.done = job.total
        request_scores(dataset)  # The scores hold each System's number of flagged Outputs.
        transaction.on_commit(lambda: erase_unused_checks(dataset.project_id))  # Checking again replaces checks.
