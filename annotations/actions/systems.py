"""Removing a System that was added by mistake, or a run that did not finish."""

from django.db import transaction
from django.utils import timezone

from annotations.core.audit import Event, audit
from annotations.core.bulk import in_turns
from annotations.core.flushing import flush_deleted_pages
from annotations.core.rows import lock
from annotations.datasets.actions.scores import forget_scores
from annotations.models import Chunk, Job, Output, Study, System
from simplifier.errors import InputError


def delete_system(system: System) -> None:
    """Delete a System with its Outputs and scores. One that a Study or an expert review rests on is refused."""
    dataset = system.dataset
    with transaction.atomic():
        lock(dataset)
        _require_unused(system)
        system.jobs.all().delete()
        # From here on nothing shows or uses it. Should the rest be cut short, deleting it again finishes that.
        system.ready = False
        system.save(update_fields=["ready"])
        if system.kind == System.Kind.REFERENCE:
            forget_scores(dataset)
        audit(Event.ERASURE, dataset, f"deleted system {system.pk}")
    for ids in in_turns(list(system.outputs.values_list("pk", flat=True))):
        Output.objects.filter(pk__in=ids).delete()
    system.delete()
    flush_deleted_pages()


def _require_unused(system: System) -> None:
    dataset, name = system.dataset, system.name
    if study := system.studies.exclude(frozen_at=None).first():
        raise InputError(f"The study “{study.name}” has been opened with {name}, so the system stays.")
    if draft := system.studies.first():
        raise InputError(f"The draft “{draft.name}” has {name}. Take it out of that draft, or delete the draft, first.")
    if system.kind == System.Kind.REFERENCE and dataset.studies.exclude(state=Study.State.DRAFT).exists():
        raise InputError(f"The SARI and BLEU of an opened study rest on the reference {name}, so it stays.")
    for sample in dataset.samples.all():
        if any(each["system"] == name for each in sample.strata):
            raise InputError(f"The expert review “{sample.name}” has outputs of {name}, so the system stays.")
    leased = Chunk.objects.filter(job__dataset=dataset, due_at__gt=timezone.now()).exclude(lease="")
    if system.jobs.filter(state=Job.State.RUNNING).exists() or leased.filter(job__system=system).exists():
        raise InputError(f"{name} is still being made. Cancel its run, wait a moment, then try again.")
    if system.ready and leased.filter(job__kind=Job.Kind.SCORE).exists():
        raise InputError("The dataset's scores are being computed. Try again when they are done.")


def delete_run(job: Job) -> None:
    """Delete a failed or cancelled run of the simplifier or of its tuning, with what it had made."""
    is_stopped = job.state in (Job.State.FAILED, Job.State.CANCELLED)
    if not is_stopped or job.kind not in (Job.Kind.SIMPLIFY, Job.Kind.TUNE):
        raise InputError("Only a failed or cancelled run of the simplifier can be removed.")
    if job.system:
        delete_system(job.system)
    else:
        job.delete()
