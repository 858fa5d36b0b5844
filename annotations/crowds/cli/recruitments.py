"""Running a Recruitment's Job from a command, and printing how it stands.

Quotes, and steering the paid work that they allow.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from annotations.core import printing
from annotations.core.cli import MONEY, format_option, given, row_of, takes, with_options
from simplifier.errors import UnavailableError
from simplifier.metrics.display import format_money

if TYPE_CHECKING:
    from annotations.models import LedgerEntry, Recruitment, Study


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


_terms = with_options(
    click.option("--platform", type=click.Choice(["prolific", "mturk"]), default="prolific"),
    click.option("--reward", "reward_cents", type=MONEY, help="For a block or a HIT. Default: the recommended rate."),
    click.option("--minutes", type=click.IntRange(1), help="On Prolific, the longest that a block takes. Default: 10."),
    click.option(
        "--filter",
        "filters",
        multiple=True,
        help="On Prolific, `NAME = CHOICE; CHOICE` or `NAME = LOW-HIGH`; repeat for more. Default: fluent in the "
        "study's language, with 95% approval.",
    ),
    click.option("--approval-rate", type=int, help="On Mechanical Turk, the least percentage."),
    click.option("--country", "countries", multiple=True, help="On Mechanical Turk, a two-letter code."),
    click.option("--qualification", "qualifications", multiple=True, help="On Mechanical Turk, an ID to require."),
)


@click.group()
def crowd() -> None:
    """Pay for judgements on Prolific or Mechanical Turk.

    AWS announced that Mechanical Turk closes on 2026-09-30, so it may no longer answer.
    """


@crowd.command()
@takes("Study", "researcher")
@_terms
@format_option()
def quote(study: Study, format: str, **terms: Any) -> None:
    """What filling the open seats would cost. Spends nothing."""
    from annotations.crowds import quotes

    print_money(quotes.quote(study, **given(terms)), format)


@crowd.command()
@takes("Study", "owner")
@_terms
@click.option("--confirm", "confirmed_cents", type=MONEY, required=True, help="The quote's total.")
@click.option(
    "--budget",
    "budget_cents",
    type=MONEY,
    required=True,
    help="The hard limit. Leave room for replacements and bonuses.",
)
@click.option("--draft", is_flag=True, help="Only create Prolific's draft; `laymaker crowd run` publishes it.")
@format_option()
def start(study: Study, format: str, **terms: Any) -> None:
    """Confirm a quote and start recruiting."""
    from annotations.core.access import first_user
    from annotations.crowds.recruitments import start_recruitment

    recruitment = start_recruitment(study=study, owner=first_user(), **given(terms))
    click.echo(recruitment.quote["warning"], err=True, nl=bool(recruitment.quote["warning"]))
    sync_here(recruitment, format)


@crowd.command("list")
@takes("Study", "researcher")
@format_option()
def list_(study: Study, format: str) -> None:
    """List a study's recruitments."""
    rows = study.recruitments.order_by("pk").values("id", "platform", "state", "remote_status", "notice")
    printing.print_records(list(rows), format)


def _add_step(name: str, action: str, help: str, *, spends: bool = False) -> None:
    @crowd.command(name, help=help)
    @takes("Recruitment", "owner" if spends else "researcher")
    @format_option()
    def step(recruitment: Recruitment, format: str) -> None:
        from annotations.core.access import first_user
        from annotations.crowds import recruitments

        getattr(recruitments, action)(recruitment, **({"owner": first_user()} if spends else {}))
        sync_here(recruitment, format)


_add_step("sync", "sync_soon", "Fetch answers, pay, and show how it stands. A running server does this by itself.")
_add_step("run", "run_recruitment", "Publish a draft, or go on after a pause.", spends=True)
_add_step("reconcile", "allow_reconciling", "After a restore, once the old server is off, go on paying.", spends=True)
_add_step("pause", "pause_recruitment", "Recruit no one new for now.")
_add_step("stop", "stop_recruitment", "Recruit no more. Work under way is still collected and paid.")


@crowd.command()
@takes("Recruitment", "owner")
@click.argument("amount", type=MONEY)
@format_option()
def budget(recruitment: Recruitment, amount: int, format: str) -> None:
    """Set the hard budget."""
    from annotations.core.access import first_user
    from annotations.crowds.recruitments import set_budget

    set_budget(recruitment, owner=first_user(), budget_cents=amount)
    sync_here(recruitment, format)


@crowd.command()
@takes("Recruitment", "owner")
@format_option()
def approve(recruitment: Recruitment, format: str) -> None:
    """Approve all the work that is waiting."""
    from annotations.crowds.payments import approve_all

    approve_all(recruitment)
    sync_here(recruitment, format)


@crowd.command("top-up")
@takes("Recruitment", "researcher")
@click.option("--hourly", type=MONEY, help="The rate to reach. Default: the recommended one.")
@click.option("--confirm", type=MONEY, help="As an owner, the top-up's total. Without it nothing is paid.")
@format_option()
def top_up(recruitment: Recruitment, hourly: int | None, confirm: int | None, format: str) -> None:
    """Show the hourly rate earned, and raise it with bonuses."""
    from annotations.core.access import first_user
    from annotations.crowds import pay
    from annotations.crowds.payments import pay_top_up

    if confirm is None:
        print_money(pay.top_up(recruitment, hourly)[0], format)
        return
    with row_of("Recruitment", recruitment.pk, "owner"):
        pay_top_up(recruitment, owner=first_user(), confirmed_cents=confirm, hourly_cents=hourly)
    sync_here(recruitment, format)


@crowd.command()
@takes("Recruitment", "researcher")
@format_option()
def ledger(recruitment: Recruitment, format: str) -> None:
    """List every write to the platform and its state."""
    fields = ("id", "kind", "key", "state", "cents", "refunded_cents", "remote_id", "error")
    printing.print_records(list(recruitment.ledger.order_by("pk").values(*fields)), format)


@crowd.command()
@takes("LedgerEntry", "owner")
@click.argument("outcome", type=click.Choice(["never-arrived", "paid"]))
def settle(entry: LedgerEntry, outcome: str) -> None:
    """Declare how an unknown write went, after looking on the platform."""
    from annotations.core.access import first_user
    from annotations.crowds import sync

    sync.settle(entry, owner=first_user(), arrived=outcome == "paid")
