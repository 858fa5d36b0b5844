"""Running a Recruitment's Job from a command, and printing how it stands."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from annotations.core import printing
from simplifier.errors import UnavailableError
from simplifier.metrics.display import format_money

if TYPE_CHECKING:
    from annotations.models import Recruitment

REFRESH_SECONDS = 1


def print_money(record: Mapping[str, Any], format: str) -> None:
    def readable(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return [f"{count:,} {name}" for name, count in value.items() if count]
        return format_money(value, record["currency"]) if key.endswith("_cents") and value is not None else value

    if format == "table":
        shown = {key.removesuffix("_cents"): readable(key, value) for key, value in record.items()}
        hidden = ("resolved_filters", "problems")
        record = {key: value for key, value in shown.items() if value not in ("", [], None) and key not in hidden}
    printing.print_record(record, format)


def sync_here(recruitment: Recruitment, format: str) -> None:
    from annotations.crowds.queries import recruitment_status
    from annotations.jobs.runner import run_one_pass

    with _showing_progress(recruitment):
        run_one_pass(recruitment.job)
    recruitment.refresh_from_db()
    status = recruitment_status(recruitment)
    print_money(status, format)
    for problem in status["problems"]:
        click.echo(f"{problem['entries']} {problem['kind']} {problem['state']}: {problem['error']}", err=True)
    if status["error"]:
        raise UnavailableError(f"{status['error']} `laymaker crowd sync {recruitment.pk}` tries again.")


@contextmanager
def _showing_progress(recruitment: Recruitment) -> Iterator[None]:
    from django.db import connection
    from django_scopes import scope

    from annotations.crowds.queries import hit_progress

    ended, progress = threading.Event(), printing.progress_bar()
    tasks = {"posted": progress.add_task("HITs posted"), "over": progress.add_task("HITs collected")}

    def refresh() -> None:
        counts = hit_progress(recruitment)
        for name, task in tasks.items():
            progress.update(task, completed=counts[name], total=counts["planned"])

    def watch() -> None:
        with scope(project=recruitment.project_id):
            while not ended.wait(REFRESH_SECONDS):
                refresh()
        connection.close()

    if recruitment.platform != "mturk":
        yield
        return
    with progress:
        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            ended.set()
            refresh()
