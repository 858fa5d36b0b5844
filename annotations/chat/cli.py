"""The `chat` commands, which run chat models on a stored Dataset."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from annotations.chat import operations
from annotations.core import printing
from annotations.core.cli import format_option, row_of, setting_options, takes, with_options
from annotations.jobs.cli import run_job
from annotations.operations import READ
from simplifier.errors import LaymakerError
from simplifier.metrics.display import counted

if TYPE_CHECKING:
    from annotations.chat.queries import PlanSummary
    from annotations.models import ChatPlan, ChatRun, Dataset

_EXAMPLES_SHOWN = 5
_background_option = click.option("--background", is_flag=True, help="Leave the runs to the server's worker.")
sending_options = with_options(
    click.option("--cleared", is_flag=True, help="As an owner, clear the texts for the endpoint, and send them."),
    _background_option,
)
"""The options of a command that makes a plan and passes it to `send_plan`."""


@click.group()
def chat() -> None:
    """Have chat models rewrite a dataset, and follow what is sent to them."""


def send_plan(plan: ChatPlan, *, cleared: bool, background: bool) -> None:
    """If `cleared`, clear a plan and work on its runs. Otherwise say how to do so."""
    from annotations.chat.plans import clear_plan
    from annotations.core.access import first_user

    if not cleared:
        click.echo(f"Nothing has been sent. `laymaker chat clear {plan.pk}` clears the texts and sends them.", err=True)
        return
    with row_of("ChatPlan", plan.pk, operations.CLEAR_PLAN):
        clear_plan(plan, owner=first_user(), digest=plan.digest)
    if not background:
        _work_on(list(plan.runs.all()))


def _work_on(runs: list[ChatRun]) -> None:
    """Work on each run in this process. One that fails doesn't keep the others from finishing."""
    from annotations.models import Job

    failures = []
    for job in Job.objects.filter(chat_run__in=runs).exclude(state=Job.State.DONE).order_by("pk"):
        try:
            run_job(job)
        except LaymakerError as error:
            failures.append(f"Run {job.chat_run_id} has stopped. {error}")
    if failures:
        raise LaymakerError(" ".join(failures))


def print_plan(plan: ChatPlan, format: str) -> None:
    """Print what a plan sends, what its check for identifiers found, and how far its runs have come."""
    from annotations.chat.queries import plan_summary

    summary = plan_summary(plan)
    if format == "json":
        printing.print_json(summary)
        return
    click.echo(f"Plan {plan.pk}: {plan.title}. {counted(summary['requests'], 'request')} for {plan.address}.")
    _print_identifiers(summary)
    rows = (
        (
            run["id"],
            run["name"],
            run["state"],
            ", ".join(f"{count:,} {reason}" for reason, count in run["missing"].items()) or "none",
            f"{run['answered']:,} of {run['requests']:,}",
            *(f"{tokens:,}" for tokens in (run["tokens"], run["estimated_tokens"], run["token_cap"])),
        )
        for run in summary["runs"]
    )
    printing.print_table(
        ("Run", "Name", "State", "Missing", "Answered", "Tokens", "Estimate", "Cap"), rows, text_columns=4
    )
    for run in summary["runs"]:
        for caution in run["cautions"]:
            click.echo(f"Run {run['id']}: {caution}")
        if run["error"]:
            click.echo(f"Run {run['id']} (job {run['job']}): {run['error']}")


def _print_identifiers(summary: PlanSummary) -> None:
    for finding in summary["identifiers"]:
        examples = "; ".join(each["match"] for each in finding["examples"][:_EXAMPLES_SHOWN])
        click.echo(f"{finding['kind']}? In {counted(finding['texts'], 'text')}: {examples}")
    if summary["identifiers_limit"]:
        click.echo(summary["identifiers_limit"])
    elif not summary["identifiers"]:
        click.echo("The check found nothing like an identifier. It looks for patterns, and can miss a bare name.")


@chat.command()
@format_option()
def catalogue(format: str) -> None:
    """List the endpoints that the environment names, and our prompts."""
    from simplifier.chat.endpoints import endpoints
    from simplifier.chat.rewriting import PROMPTS

    addresses = {name: endpoint.url for name, endpoint in endpoints().items()}
    if format == "json":
        printing.print_json({"endpoints": addresses, "prompts": {n: each.template for n, each in PROMPTS.items()}})
        return
    printing.print_records([{"endpoint": name, "address": url} for name, url in addresses.items()], format)
    for name, prompt in PROMPTS.items():
        click.echo(f"\nThe prompt {name}:\n{prompt.template}")


@chat.command()
@takes("Dataset", operations.PLAN_SYSTEMS)
@setting_options(*operations.PLAN_SYSTEMS.settings)
@sending_options
@format_option()
def rewrite(dataset: Dataset, settings: dict[str, Any], cleared: bool, background: bool, format: str) -> None:
    """Plan a system for each model and prompt, and show the check for identifiers and the estimate of tokens."""
    from annotations.chat.systems import plan_systems

    plan = plan_systems(dataset=dataset, **settings)
    send_plan(plan, cleared=cleared, background=background)
    print_plan(plan, format)


@chat.command()
@takes("ChatPlan", operations.CLEAR_PLAN)
@_background_option
@format_option()
def clear(plan: ChatPlan, background: bool, format: str) -> None:
    """Clear a plan's texts for its address, and send them."""
    send_plan(plan, cleared=True, background=background)
    print_plan(plan, format)


@chat.command("list")
@takes("Dataset", READ)
@format_option()
def list_plans(dataset: Dataset, format: str) -> None:
    """List a dataset's plans."""
    from annotations.chat.queries import plans_of

    printing.print_records(list(plans_of(dataset).values("id", "title", "address", "cleared_at")), format)


@chat.command()
@takes("ChatPlan", READ)
@format_option()
def show(plan: ChatPlan, format: str) -> None:
    """Print a plan, with the progress, the tokens and the missing outputs of its runs."""
    print_plan(plan, format)


@chat.command()
@takes("ChatRun", operations.SET_CAP)
@setting_options(*operations.SET_CAP.settings)
@_background_option
@format_option()
def cap(run: ChatRun, settings: dict[str, int], background: bool, format: str) -> None:
    """Change a run's cap on tokens, and go on where it stopped."""
    from annotations.chat.plans import set_cap
    from annotations.core.access import first_user

    set_cap(run, owner=first_user(), **settings)
    if not background:
        _work_on([run])
    print_plan(run.plan, format)


@chat.command()
@takes("ChatPlan", READ, exports=True)
@format_option("csv", "jsonl")
def export(plan: ChatPlan, format: str) -> None:
    """Print each request of a plan, with its settings, its reply, the model that answered, the date and the tokens."""
    from annotations.chat.queries import export_plan

    sys.stdout.buffer.writelines(export_plan(plan, format))


@chat.command()
@takes("ChatPlan", operations.DELETE_PLAN)
def delete(plan: ChatPlan) -> None:
    """Delete a plan that has not been cleared."""
    from annotations.chat.plans import delete_plan

    delete_plan(plan)
    click.echo("The plan is deleted. Nothing was sent.", err=True)


@chat.command("delete-run")
@takes("ChatRun", operations.DELETE_CHAT_RUN)
def delete_run(run: ChatRun) -> None:
    """Remove a failed or cancelled run, with its replies."""
    from annotations.chat.plans import delete_chat_run

    delete_chat_run(run)
    click.echo(f"{run.name} is removed, with its replies.", err=True)
