"""The commands `crowd`, `link`, `judgements` and `workers`."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from annotations.core import printing
from annotations.core.cli import (
    FILE,
    MONEY,
    Command,
    current_reading,
    format_option,
    project_option,
    read_file,
    reading_options,
    row_of,
    setting_options,
    start,
    takes,
)
from annotations.crowds import operations
from annotations.crowds.registry import listings
from annotations.operations import Operation
from annotations.projects.cli import target_project
from simplifier.errors import InputError, UnavailableError
from simplifier.metrics.display import format_money

if TYPE_CHECKING:
    from annotations.models import Entrance, LedgerEntry, Recruitment, Study, Worker

REFRESH_SECONDS = 1
_LISTED = ("worker", "route", "answered", "counted", "checks_failed", "flags", "excluded", "completion_code")

# Links and files


@click.group()
def link() -> None:
    """Links for other panels, and personal invitations."""


def _print_links(entrances: Sequence[Entrance], format: str) -> None:
    from django.conf import settings

    rows = [
        {"id": each.pk, "route": each.route, "name": each.name, "link": settings.PUBLIC_URL + each.path}
        | {"link_with_id": settings.PUBLIC_URL + each.path_with_id}
        for each in entrances
    ]
    if format == "table":
        rows = [{key: row[key] for key in ("id", "route", "name")} | {"link": row["link_with_id"]} for row in rows]
    printing.print_records(rows, format)


@link.command()
@takes("Study", operations.ADD_PANEL)
@click.argument("name")
@setting_options(
    *(each for each in operations.ADD_PANEL.settings if each not in (operations.PANEL_NAME, operations.PAID))
)
@click.option("--paid/--unpaid", default=operations.PAID.default, help=operations.PAID.description)
@format_option()
def panel(study: Study, name: str, paid: bool, settings: dict[str, Any], format: str) -> None:
    """Make a link for a panel such as CloudResearch Connect."""
    from annotations.crowds.entrances import add_panel

    _print_links([add_panel(study=study, name=name, paid=paid, **settings)], format)


@link.command()
@takes("Study", operations.INVITE)
@click.argument("names", nargs=-1, required=True)
@format_option()
def invite(study: Study, names: tuple[str, ...], format: str) -> None:
    """Make a personal link for each name or code."""
    from annotations.crowds import entrances

    _print_links(entrances.invite(study=study, names=names), format)


@link.command("list")
@takes("Study", operations.INSPECT)
@format_option()
def list_links(study: Study, format: str) -> None:
    """List the links that work."""
    from annotations.crowds.entrances import LINK_ROUTES

    _print_links(list(study.entrances.filter(revoked=False, route__in=LINK_ROUTES).order_by("pk")), format)


@link.command()
@takes("Entrance", operations.REVOKE_LINK)
def revoke(entrance: Entrance) -> None:
    """Make a link stop working."""
    from annotations.crowds.entrances import revoke_entrance

    revoke_entrance(entrance)


@click.group()
def judgements() -> None:
    """Collect judgements through files."""


for _listing in listings().values():
    for _command in _listing.file_commands:
        judgements.add_command(_command)


_IMPORT_SETTINGS = (*operations.IMPORT_INTO_STUDY.settings, *operations.IMPORT_AS_STUDY.settings)


def _assignments(option: str, values: Sequence[str], *, last: bool) -> dict[str, str]:
    """Return options of the form KEY=VALUE as a dict, split at the first equals sign or at the `last`.

    The side that comes from the user's file may itself hold an equals sign.
    """
    if malformed := [each for each in values if "=" not in each]:
        raise InputError(f"{option} needs an equals sign in {malformed[0]}.")
    return dict(each.rsplit("=", 1) if last else each.split("=", 1) for each in values)


def _with_bar(rows: list[Any]) -> Iterator[Any]:
    with printing.progress_bar(transient=True) as progress:
        yield from progress.track(rows, description="Importing")


@judgements.command("import")
@click.argument("file", type=FILE)
@click.option("--study", "study_id", type=int, help="The study to import into. Default: a new, closed one.")
@project_option
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=NAME",
    help="For gain, the column for worker, answer, original, candidate, text_a, text_b, side, system, sentence or "
    "document. The other kinds have the roles of `laymaker analyse`: repeat one for more columns, or use * in NAME.",
)
@click.option(
    "--answer",
    "answers",
    multiple=True,
    metavar="VALUE=MEANING",
    help="For gain, what an answer means: a, b, original, rewrite, same, neither, unchanged or skip.",
)
@setting_options(*{each.name: each for each in _IMPORT_SETTINGS}.values())
@click.option("--preview", is_flag=True, help="Only show how the columns and answers are read.")
@reading_options
@format_option()
def import_(
    file: IO[bytes],
    study_id: int | None,
    project: int | None,
    columns: tuple[str, ...],
    answers: tuple[str, ...],
    preview: bool,
    format: str,
    settings: dict[str, Any],
) -> None:
    """Import a platform's results file, or a table of judgements, comparisons, ratings or comprehension answers."""
    start()  # The platforms, which recognise their own files, need Django.
    from annotations.crowds.imports.actions import import_judgements
    from annotations.crowds.imports.any_kind import import_file, preview_file, read_judgements
    from annotations.files.answers import column_mapping

    source, kind = read_file(file), settings.get(operations.KIND.name, operations.GAIN)
    roles = _assignments("--column", columns, last=False) if kind == operations.GAIN else column_mapping(columns)
    meanings = _assignments("--answer", answers, last=True)

    def settings_of(operation: Operation) -> dict[str, Any]:
        return {each.name: settings[each.name] for each in operation.settings if each.name in settings}

    if preview:
        printing.print_record(preview_file(source, roles, meanings, kind), format)
    elif study_id is None:
        name = Path(click.format_filename(source.name)).stem[:200] or "Imported"
        with target_project(project, name=name, reuse=True) as target:
            given = settings_of(operations.IMPORT_AS_STUDY)
            study, outcome = import_file(
                project=target, file=source, columns=roles, answers=meanings, track=_with_bar, **given
            )
            printing.print_record({"study": study.pk, "project": target.pk, **outcome}, format)
    elif kind != operations.GAIN:
        raise InputError(f"A file of the kind {kind} becomes a new study, so leave out --study.")
    else:
        judgements = read_judgements(source, roles, meanings, settings.pop("given_by", ""))
        current_reading().remarks["roles"] = judgements.describe_roles()
        with row_of("Study", study_id, operations.IMPORT_INTO_STUDY) as study:
            given = settings_of(operations.IMPORT_INTO_STUDY)
            outcome = import_judgements(study=study, file=judgements, track=_with_bar, **given)
            printing.print_record({"study": study_id, **outcome}, format)


# Recruitments


def print_money(record: Mapping[str, Any], format: str) -> None:
    """Print a record with amounts. A table has them in the record's currency, and leaves out what is empty."""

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
    """Make one pass of the Recruitment's Job in this process, and print how the Recruitment then stands."""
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
    """Show the platform's progress bars, if it has any, and refresh them from another thread."""
    from django.db import connection
    from django_scopes import scope

    from annotations.crowds.platforms import platform_of

    platform = platform_of(recruitment)
    ended, progress = threading.Event(), printing.progress_bar()
    tasks = {label: progress.add_task(label) for label in platform.progress_bars(recruitment)}

    def refresh() -> None:
        for label, (done, total) in platform.progress_bars(recruitment).items():
            progress.update(tasks[label], completed=done, total=total)

    def watch() -> None:
        with scope(project=recruitment.project_id):
            while not ended.wait(REFRESH_SECONDS):
                refresh()
        connection.close()

    if not tasks:
        yield
        return
    with progress:
        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            ended.set()
            refresh()


def _crowd_help() -> str:
    labels = " or ".join(listing.label for listing in listings().values())
    notices = [listing.notice for listing in listings().values() if listing.notice]
    return "\n\n".join([f"Pay for judgements on {labels}.", *notices])


crowd = click.Group("crowd", help=_crowd_help())
_PLATFORM = operations.platform_setting()
_TERMS = (_PLATFORM, *operations.quote_settings())


@crowd.command()
@takes("Study", operations.QUOTE)
@setting_options(*_TERMS)
@format_option()
def quote(study: Study, settings: dict[str, Any], format: str) -> None:
    """What filling the open seats would cost. Spends nothing."""
    from annotations.crowds import quotes

    print_money(quotes.quote(study, **{"platform": _PLATFORM.default} | settings), format)


@crowd.command("start")
@takes("Study", operations.START)
@setting_options(*_TERMS, *operations.START.settings)
@format_option()
def start_recruiting(study: Study, settings: dict[str, Any], format: str) -> None:
    """Confirm a quote and start recruiting."""
    from annotations.core.access import first_user
    from annotations.crowds.recruitments import start_recruitment

    recruitment = start_recruitment(study=study, owner=first_user(), **{"platform": _PLATFORM.default} | settings)
    if warning := recruitment.quote["warning"]:
        click.echo(warning, err=True)
    sync_here(recruitment, format)


@crowd.command("list")
@takes("Study", operations.INSPECT)
@format_option()
def list_recruitments(study: Study, format: str) -> None:
    """List a study's recruitments."""
    rows = study.recruitments.order_by("pk").values("id", "platform", "state", "remote_status", "notice")
    printing.print_records(list(rows), format)


@crowd.command()
@takes("Recruitment", operations.SYNC)
@format_option()
def sync(recruitment: Recruitment, format: str) -> None:
    """Fetch answers, pay, and show how it stands. A running server does this by itself."""
    from annotations.crowds.recruitments import sync_soon

    sync_soon(recruitment)
    sync_here(recruitment, format)


@crowd.command()
@takes("Recruitment", operations.RUN)
@format_option()
def run(recruitment: Recruitment, format: str) -> None:
    """Publish a draft, or go on after a pause."""
    from annotations.core.access import first_user
    from annotations.crowds.recruitments import run_recruitment

    run_recruitment(recruitment, owner=first_user())
    sync_here(recruitment, format)


@crowd.command()
@takes("Recruitment", operations.RECONCILE)
@format_option()
def reconcile(recruitment: Recruitment, format: str) -> None:
    """After a restore, once the old server is off, go on paying."""
    from annotations.core.access import first_user
    from annotations.crowds.recruitments import allow_reconciling

    allow_reconciling(recruitment, owner=first_user())
    sync_here(recruitment, format)


@crowd.command()
@takes("Recruitment", operations.PAUSE)
@format_option()
def pause(recruitment: Recruitment, format: str) -> None:
    """Recruit no one new for now."""
    from annotations.crowds.recruitments import pause_recruitment

    pause_recruitment(recruitment)
    sync_here(recruitment, format)


@crowd.command()
@takes("Recruitment", operations.STOP)
@format_option()
def stop(recruitment: Recruitment, format: str) -> None:
    """Recruit no more. Work under way is still collected and paid."""
    from annotations.crowds.recruitments import stop_recruitment

    stop_recruitment(recruitment)
    sync_here(recruitment, format)


@crowd.command()
@takes("Recruitment", operations.SET_BUDGET)
@click.argument("amount", type=MONEY)
@format_option()
def budget(recruitment: Recruitment, amount: int, format: str) -> None:
    """Set the hard budget."""
    from annotations.core.access import first_user
    from annotations.crowds.recruitments import set_budget

    set_budget(recruitment, owner=first_user(), budget_cents=amount)
    sync_here(recruitment, format)


@crowd.command()
@takes("Recruitment", operations.APPROVE)
@format_option()
def approve(recruitment: Recruitment, format: str) -> None:
    """Approve all the work that is waiting."""
    from annotations.crowds.payments import approve_all

    approve_all(recruitment)
    sync_here(recruitment, format)


@crowd.command("top-up")
@takes("Recruitment", operations.PRICE_TOP_UP)
@setting_options(
    operations.HOURLY,
    replace(operations.CONFIRMED, required=False, help="An owner gives it. Without it nothing is paid."),
)
@format_option()
def top_up(recruitment: Recruitment, settings: dict[str, Any], format: str) -> None:
    """Show the hourly rate earned, and raise it with bonuses."""
    from annotations.core.access import first_user
    from annotations.crowds import pay
    from annotations.crowds.payments import pay_top_up

    if "confirmed_cents" not in settings:
        print_money(pay.top_up(recruitment, **settings)[0], format)
        return
    with row_of("Recruitment", recruitment.pk, operations.PAY_TOP_UP):
        pay_top_up(recruitment, owner=first_user(), **settings)
    sync_here(recruitment, format)


@crowd.command()
@takes("Recruitment", operations.INSPECT)
@format_option()
def ledger(recruitment: Recruitment, format: str) -> None:
    """List every write to the platform and its state."""
    fields = ("id", "kind", "key", "state", "cents", "refunded_cents", "remote_id", "error")
    printing.print_records(list(recruitment.ledger.order_by("pk").values(*fields)), format)


@crowd.command()
@takes("LedgerEntry", operations.SETTLE)
@click.argument("outcome", type=click.Choice(["never-arrived", "paid"]))
def settle(entry: LedgerEntry, outcome: str) -> None:
    """Declare how an unknown write went, after looking on the platform."""
    from annotations.core.access import first_user
    from annotations.crowds.sync import settle as settle_entry

    settle_entry(entry, owner=first_user(), arrived=outcome == "paid")


# Workers


@click.group()
def workers() -> None:
    """Check, exclude and pay a study's workers, who are named by pseudonym."""


def _takes_worker(operation: Operation) -> Callable[[Command], Command]:
    """Add the arguments that name a Study and a Worker in it, and call the command with both."""

    def decorate(command: Command) -> Command:
        @takes("Study", operation)
        @click.argument("pseudonym")
        @wraps(command)
        def run(study: Study, pseudonym: str, **options: Any) -> None:
            from annotations.judging.exclusions import worker_named

            command(study, worker_named(study, pseudonym), **options)

        return run

    return decorate


@workers.command("list")
@takes("Study", operations.LIST_WORKERS)
@setting_options(*operations.LIST_WORKERS.settings)
@format_option()
def list_workers(study: Study, settings: dict[str, Any], format: str) -> None:
    """List the workers with their flags and completion codes."""
    from annotations.crowds.evidence import study_workers

    found: Sequence[Mapping[str, Any]] = study_workers(study, settings.get("id", ""))
    if format == "table":
        columns = (*_LISTED, "copies", "tab_leaves") if study.watch else _LISTED
        found = [{key: each[key] for key in columns} | {"flags": ", ".join(each["flags"])} for each in found]
    printing.print_records(found, format)


@workers.command()
@_takes_worker(operations.INSPECT)
@format_option()
def show(study: Study, worker: Worker, format: str) -> None:
    """Show how one worker worked."""
    from annotations.crowds.evidence import worker_evidence

    evidence = worker_evidence(study, worker)
    if format != "table":
        printing.print_record(evidence, format)
        return
    summary = {key: value for key, value in evidence.items() if key != "answers"}
    printing.print_record(summary | {"questionnaire": _in_one_cell(evidence["questionnaire"])}, format)
    if evidence["answers"]:
        rows = [{**each, "given": _in_one_cell(each["given"])} for each in evidence["answers"]]
        used = [key for key in rows[0] if any(row[key] not in ("", None) for row in rows)]
        printing.print_records([{key: row[key] for key in used} for row in rows], format)


def _in_one_cell(given: Sequence[Mapping[str, Any]]) -> str:
    return "; ".join(f"{each['name']}: {each['answer']}" for each in given)


@workers.command()
@_takes_worker(operations.EXCLUDE)
@setting_options(*operations.EXCLUDE.settings)
def exclude(study: Study, worker: Worker, settings: dict[str, Any]) -> None:
    """Stop counting their answers, and reopen their seats. Their pay is not affected."""
    from annotations.core.access import first_user
    from annotations.judging.exclusions import exclude_worker

    exclude_worker(study=study, worker=worker, by=first_user(), **settings)


@workers.command()
@_takes_worker(operations.RESTORE)
def restore(study: Study, worker: Worker) -> None:
    """Undo an exclusion."""
    from annotations.judging.exclusions import restore_worker

    restore_worker(study=study, worker=worker)


@workers.command()
@_takes_worker(operations.WITHDRAW)
@click.confirmation_option(prompt="Erase this worker's answers and ID for good?")
def withdraw(study: Study, worker: Worker) -> None:
    """Erase their answers and ID, at their request."""
    from annotations.judging import withdrawal

    withdrawal.withdraw(study=study, worker=worker)


def _send(study: Study, worker: Worker) -> None:
    """Send what has just been planned for the Worker, since no server may be running to do it."""
    for recruitment in study.recruitments.filter(submissions__worker=worker).distinct():
        sync_here(recruitment, "table")


@workers.command("approve")
@_takes_worker(operations.APPROVE)
def approve_work(study: Study, worker: Worker) -> None:
    """Approve their waiting work."""
    from annotations.crowds.payments import approve_worker

    approve_worker(study=study, worker=worker)
    _send(study, worker)


@workers.command()
@_takes_worker(operations.REJECT)
@setting_options(*operations.REJECT.settings)
def reject(study: Study, worker: Worker, settings: dict[str, Any]) -> None:
    """Refuse to pay for their waiting work."""
    from annotations.crowds.payments import reject_worker

    reject_worker(study=study, worker=worker, **settings)
    _send(study, worker)


@workers.command()
@_takes_worker(operations.PAY_BONUS)
@setting_options(*operations.PAY_BONUS.settings)
def bonus(study: Study, worker: Worker, settings: dict[str, Any]) -> None:
    """Pay them a bonus out of the budget."""
    from annotations.core.access import first_user
    from annotations.crowds.payments import pay_bonus

    pay_bonus(study=study, worker=worker, owner=first_user(), **settings)
    _send(study, worker)


@workers.command()
@takes("Study", operations.INSPECT)
@format_option()
def reports(study: Study, format: str) -> None:
    """List the pairs that workers reported."""
    from annotations.crowds.evidence import reported_pairs

    printing.print_records(reported_pairs(study), format)


@workers.command("erase-ids")
@takes("Study", operations.ERASE_IDS)
@setting_options(replace(operations.ERASURE_DATE, clearable=False))  # Leaving the option out cancels the date.
def erase_ids(study: Study, settings: dict[str, Any]) -> None:
    """Set the day on which the workers' platform IDs are erased."""
    from annotations.judging.withdrawal import schedule_erasure

    schedule_erasure(study, settings.get("on"))
