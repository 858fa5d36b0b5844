"""The commands `model-judge` and `model-draft`."""

from __future__ import annotations

import sys
from typing import IO, TYPE_CHECKING, Any

import click

from annotations.chat.cli import print_plan, send_plan, sending_options
from annotations.core import printing
from annotations.core.cli import FILE, format_option, read_file, reading_options, setting_options, takes
from annotations.operations import READ
from annotations.predictions import operations

if TYPE_CHECKING:
    from annotations.models import ChatPlan, Dataset, DraftedQuestion, Predictor, Study


@click.group("model-judge")
def model_judge() -> None:
    """Have a model or a score predict a study's answers, and see what it adds and how far it can be trusted."""


@model_judge.command()
@takes("Study", operations.PLAN_JUDGE)
@setting_options(*operations.PLAN_JUDGE.settings)
@sending_options
@format_option()
def chat(study: Study, settings: dict[str, Any], cleared: bool, background: bool, format: str) -> None:
    """Plan a chat model's answers about all of the dataset's texts, for the study's systems."""
    from annotations.predictions.asking import plan_judge
    from annotations.predictions.queries import why_no_saving

    plan = plan_judge(study, **settings)
    if caution := why_no_saving(study):
        click.echo(caution, err=True)
    _send(plan, cleared, background, format, f"`laymaker model-judge show {study.pk}` reports on it")


def _send(plan: ChatPlan, cleared: bool, background: bool, format: str, next_step: str) -> None:
    send_plan(plan, cleared=cleared, background=background)
    print_plan(plan, format)
    for run in plan.runs.all():
        for reason, count in run.params.get("without_drafts", {}).items():
            click.echo(f"No draft for {count:,} of the texts. {reason}", err=True)
    click.echo(f"When the run is done, {next_step}.", err=True)


@model_judge.command()
@takes("Study", operations.ADD_SCORES)
@click.argument("file", type=FILE, required=False)
@setting_options(*operations.ADD_SCORES.settings)
@reading_options
@format_option()
def scores(study: Study, file: IO[bytes] | None, settings: dict[str, Any], format: str) -> None:
    """Make a model judge of the scores in FILE (SYSTEM, ID and a column of numbers), or of the dataset's --score."""
    from annotations.datasets.actions.scores import score_dataset
    from annotations.predictions.actions import add_scores
    from annotations.predictions.queries import describe_predictor

    if not file:
        score_dataset(study.dataset)  # No server may be running to compute the automatic metrics.
    predictor = add_scores(study, file=read_file(file) if file else None, **settings)
    printing.print_record(describe_predictor(predictor), format)


@model_judge.command()
@takes("Study", READ)
@format_option()
def show(study: Study, format: str) -> None:
    """Print each model judge's assisted estimates, and how far it can be trusted."""
    from annotations.predictions.findings import assisted_part, trust_part
    from annotations.predictions.queries import judge_reports

    reports = judge_reports(study)
    if format == "json":
        printing.print_json(reports)
        return
    printing.warn_if_simulated(study.simulated)
    if not reports:
        click.echo("The study has no model judge.")
    for report in reports:
        click.echo(f"Model judge {report['id']}: {report['name']}, with {report['predictions']:,} predictions.")
        for reason, count in report["missing"].items():
            click.echo(f"{count:,} missing: {reason}")
        for part in (assisted_part(study, report), trust_part(study, report)):
            click.echo("\n" + "\n".join([part.title, *part.findings]) + "\n")
            for sheet in part.sheets:
                printing.print_sheet(sheet, format)
                click.echo()


@model_judge.command()
@takes("Predictor", operations.DECLARE_OWN)
@setting_options(*operations.DECLARE_OWN.settings)
@format_option()
def own(predictor: Predictor, settings: dict[str, list[str]], format: str) -> None:
    """Say which systems a model judge wrote itself."""
    from annotations.predictions.actions import declare_own_systems
    from annotations.predictions.queries import describe_predictor

    declare_own_systems(predictor, **settings)
    printing.print_record(describe_predictor(predictor), format)


@model_judge.command()
@takes("Predictor", READ, exports=True)
@format_option(*operations.EXPORT_FORMATS)
def export(predictor: Predictor, format: str) -> None:
    """Print a model judge's prediction for each output."""
    from annotations.predictions.exports import export_predictions

    sys.stdout.buffer.writelines(export_predictions(predictor, format))


@model_judge.command()
@takes("Predictor", operations.REMOVE_JUDGE)
def delete(predictor: Predictor) -> None:
    """Remove a model judge with its predictions."""
    from annotations.predictions.actions import remove_predictor

    remove_predictor(predictor)


@click.group("model-draft")
def model_draft() -> None:
    """Have a chat model draft comprehension questions or key facts, which count only once you accept them."""


@model_draft.command()
@takes("Study", operations.PLAN_QUESTIONS)
@setting_options(*operations.PLAN_QUESTIONS.settings)
@sending_options
@format_option()
def questions(study: Study, settings: dict[str, Any], cleared: bool, background: bool, format: str) -> None:
    """Plan drafts of questions about each text of a comprehension study that has not been opened."""
    from annotations.predictions.drafting import plan_questions

    plan = plan_questions(study, **settings)
    _send(plan, cleared, background, format, f"`laymaker model-draft list {study.pk}` lists the drafts")


@model_draft.command()
@takes("Dataset", operations.PLAN_KEY_FACTS)
@setting_options(*operations.PLAN_KEY_FACTS.settings)
@sending_options
@format_option()
def facts(dataset: Dataset, settings: dict[str, Any], cleared: bool, background: bool, format: str) -> None:
    """Plan drafts of key facts for each original. `laymaker review facts` lists, accepts and removes them."""
    from annotations.predictions.drafting import plan_key_facts

    plan = plan_key_facts(dataset, **settings)
    _send(plan, cleared, background, format, f"`laymaker review facts list {dataset.pk}` lists the drafts")


@model_draft.command("list")
@takes("Study", operations.READ_DRAFTS)
@format_option()
def list_drafts(study: Study, format: str) -> None:
    """List the drafted questions that wait for a decision."""
    from annotations.predictions.drafting import describe_draft, waiting_questions

    printing.print_records([describe_draft(each) for each in waiting_questions(study)], format)


@model_draft.command()
@takes("DraftedQuestion", operations.ACCEPT_DRAFT)
@setting_options(*operations.ACCEPT_DRAFT.settings)
@format_option()
def accept(draft: DraftedQuestion, settings: dict[str, Any], format: str) -> None:
    """Accept one drafted question, as it is or corrected."""
    from annotations.predictions.drafting import accept_question, describe_draft

    accept_question(draft, **settings)
    printing.print_record(describe_draft(draft), format)


@model_draft.command()
@takes("DraftedQuestion", operations.REJECT_DRAFT)
def reject(draft: DraftedQuestion) -> None:
    """Reject one drafted question."""
    from annotations.predictions.drafting import reject_question

    reject_question(draft)
