"""Remote writes: planned → sending → done, failed or unknown. Nothing that may have arrived is ever sent again."""

from collections.abc import Callable

from django.utils import timezone

from annotations.models import LedgerEntry
from annotations.platforms.mturk.client import NotSent, Refused

State = LedgerEntry.State


def move(entry: LedgerEntry, state: State, *, only_from: list[State], **fields: object) -> bool:
    moved = LedgerEntry.objects.filter(pk=entry.pk, state__in=only_from).update(state=state, **fields)
    entry.refresh_from_db()
    return bool(moved)


def send(entry: LedgerEntry, write: Callable[[], str | None]) -> None:
    """Make the write, unless someone else has, and record how it went. Its failure is raised again."""
    if not move(entry, State.SENDING, only_from=[State.PLANNED], sent_at=timezone.now()):
        return
    # Another run may have found this one slow and called it unknown.
    under_way = [State.SENDING, State.UNKNOWN]
    try:
        remote_id = write()
    except NotSent:
        move(entry, State.PLANNED, only_from=under_way)
        raise
    except Refused as error:
        move(entry, State.FAILED, only_from=under_way, error=str(error))
        raise
    except Exception as error:
        move(entry, State.UNKNOWN, only_from=under_way, error=str(error))
        raise
    move(entry, State.DONE, only_from=under_way, remote_id=remote_id or entry.remote_id, error="")
