from __future__ import annotations

from decimal import Decimal, InvalidOperation
from typing import TYPE_CHECKING, Any

import click

from laymaker_eval.cli import output
from laymaker_eval.cli.common import format_option, takes
from simplifier.errors import UnavailableError

if TYPE_CHECKING:
    from annotations.models import LedgerEntry, Study


def _cents(context: click.Context, parameter: click.Parameter, dollars: str) -> int:
    try:
        cents = Decimal(dollars.removeprefix("$")) * 100
        if cents == int(cents):
            return int(cents)
    except (InvalidOperation, ValueError, OverflowError):
        pass
    raise click.BadParameter(f"{dollars} is not an amount in dollars, such as 0.05.")


_reward_option = click.option("--reward", default="0.05", callback=_cents, help="US dollars for each judgement.")


@click.group()
def mturk() -> None:
    """Collect judgements on Mechanical Turk.

    AWS announced that the service closes on 2026-09-30, so it may no longer answer.
    """


@mturk.command()
@takes("Study", "researcher")
@_reward_option
@format_option()
def quote(study: Study, reward: int, format: str) -> None:
    """What posting the open seats would cost."""
    from annotations.queries import mturk

    record: dict[str, Any] = mturk.quote(study, reward)
    if format == "table":
        record = {
            key.removesuffix("_cents"): f"${value / 100:.2f}" if key.endswith("_cents") else value
            for key, value in record.items()
        }
    output.print_record(record, format)


@mturk.command()
@takes("Study", "owner")
@_reward_option
@click.option("--confirm", required=True, callback=_cents, help="The quote's total in US dollars.")
@format_option()
def post(study: Study, reward: int, confirm: int, format: str) -> None:
    """Confirm the cost and post one HIT for each pair."""
    from annotations.actions.accounts import first_user
    from annotations.actions.mturk import post_hits

    batch = post_hits(study=study, owner=first_user(), reward_cents=reward, confirmed_cents=confirm)
    _sync(study, format)
    if unposted := batch.hits.exclude(entry__state="done").count():
        raise UnavailableError(f"{unposted} HITs are not known to be posted. `laymaker mturk ledger` says why.")


@mturk.command()
@takes("Study", "researcher")
@format_option()
def collect(study: Study, format: str) -> None:
    """Fetch new answers. Safe to repeat; a running server does it by itself."""
    from annotations.actions.mturk import collect_now

    collect_now(study)
    _sync(study, format)


@mturk.command()
@takes("Study", "researcher")
@format_option()
def stop(study: Study, format: str) -> None:
    """Expire the HITs and give their seats back."""
    from annotations.actions.mturk import stop_batches

    stop_batches(study)
    _sync(study, format)


@mturk.command()
@takes("Study", "researcher")
@format_option()
def ledger(study: Study, format: str) -> None:
    """List every write to the platform and its state."""
    entries = study.ledger.order_by("pk").values("id", "kind", "key", "state", "cents", "remote_id", "error")
    output.print_records(list(entries), format)


@mturk.command("not-sent")
@takes("LedgerEntry", "owner")
def not_sent(entry: LedgerEntry) -> None:
    """Declare that an unknown HIT never arrived, which frees its seats."""
    from annotations.actions.accounts import first_user
    from annotations.actions.mturk import declare_not_sent

    declare_not_sent(entry, owner=first_user())


def _sync(study: Study, format: str) -> None:
    from annotations.jobs.runner import run_one_pass
    from annotations.models import Job
    from annotations.queries.mturk import mturk_status

    click.echo("Talking to Mechanical Turk…", err=True)
    for job in Job.objects.filter(batch__study=study, state=Job.State.RUNNING):
        run_one_pass(job)
    status = mturk_status(study)
    if format == "json":
        output.print_json(status)
    else:
        answers = sum(batch["answers"] for batch in status["batches"])
        output.print_record({f"HITs {state}": n for state, n in status["hits"].items()} | {"answers": answers}, format)
    for problem in status["problems"]:
        click.echo(f"{problem['entries']} {problem['state']}: {problem['error']}", err=True)
    for batch in status["batches"]:
        if batch["error"]:
            raise UnavailableError(batch["error"])
