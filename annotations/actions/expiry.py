"""The erasures that come due with time. The job runner and every command carry them out."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.utils import timezone
from django_scopes import scopes_disabled

from annotations.actions.corpora.importing import erase_corpus
from annotations.actions.datasets import discard_upload
from annotations.actions.deletion import ABANDONED_AFTER, erase_dataset
from annotations.actions.flushing import flush_deleted_pages
from annotations.actions.privacy import erase_due_ids, erase_withdrawn_submissions
from annotations.actions.rows import Row
from annotations.models import Dataset, Job, Upload
from annotations.models.corpora import Corpus
from annotations.models.review import Queue, Sample


def erase_expired() -> None:
    """Erase tried texts, unconfirmed uploads, what a crash left half made or half deleted, and IDs whose day has come.

    It writes only if something is due, so that a command which only reads needs no write lock and no free disk.
    """
    cutoff = timezone.now() - ABANDONED_AFTER
    with scopes_disabled():
        _erase_each(Upload.objects.filter(created_at__lt=cutoff), discard_upload, in_upgrade_copies=False)
        _erase_each(Job.objects.filter(kind=Job.Kind.TRY, created_at__lt=cutoff), Job.delete, in_upgrade_copies=False)
        _erase_each(Dataset.objects.filter(ready=False, created_at__lt=cutoff), erase_dataset)
        _erase_each(Corpus.objects.filter(ready=False, created_at__lt=cutoff), erase_corpus)
        _erase_each(Sample.objects.filter(ready=False, created_at__lt=cutoff), Sample.delete)
        _erase_each(Queue.objects.filter(ready=False, sample=None, dataset__created_at__lt=cutoff), Queue.delete)
        erase_due_ids()
        erase_withdrawn_submissions()
        _remove_stray_uploads(cutoff)


def _erase_each(rows: Iterable[Row], erase: Callable[[Row], object], *, in_upgrade_copies: bool = True) -> None:
    if due := list(rows):
        for row in due:
            erase(row)
        flush_deleted_pages(in_upgrade_copies=in_upgrade_copies)


def _remove_stray_uploads(cutoff: datetime) -> None:
    """Remove old uploaded files that have no row, as after a crash between writing the one and the other."""
    for path in Path(settings.MEDIA_ROOT).glob("*"):
        with suppress(FileNotFoundError):
            is_old = path.is_file() and path.stat().st_mtime < cutoff.timestamp()
            if is_old and not Upload.objects.filter(file=path.name).exists():
                path.unlink()
