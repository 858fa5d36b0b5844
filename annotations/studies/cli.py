"""The commands that set a Study up and steer it. Later features add theirs to the same group."""

from __future__ import annotations

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from annotations.core import printing
from annotations.core.cli import (
    FILE,
    current_reading,
    format_option,
    language_option,
    layout_options,
    project_option,
    reading_options,
    row_of,
    setting_options,
    takes,
    with_options,
)
from annotations.datasets.cli.inputs import DatasetCommand, DatasetPaths, column_option, paths_argument, takes_dataset
from annotations.datasets.cli.stored import imported
from annotations.datasets.operations import READ_KEYS
from annotations.jobs.cli import run_job
from annotations.operations import READ
from annotations.studies.operations import (
    ADD_SYSTEMS,
    ASKING,
    CLEAR,
    DESIGN,
    READY_SETS,
    SET_UP,
    STEER,
    TERMS,
)
from simplifier.errors import InputError

if TYPE_CHECKING:
    from annotations.models import Dataset, Study
    from annotations.studies.plan import StudyPreview, WorkerPage


_cleared_option = click.option(
    "--cleared", is_flag=True, help="As an owner, confirm that the texts identify no patient and workers may see them."
)


@click.group()
def study() -> None:
    """Have people judge systems, and read the results."""


@study.command(cls=DatasetCommand)
@partial(takes_dataset, with_systems=False)
@click.option("--dataset", "dataset_id", type=int, help="An imported dataset, in place of TABLE.")
@project_option
@language_option
@click.option("--simplify", is_flag=True, help="Run our simplifier first, and evaluate it too.")
@click.option("--setup", type=FILE, help="A file that `study setup` saved. The other options win over it.")
@setting_options(*SET_UP.settings, *ASKING)
@click.option("--open", "open_now", is_flag=True, help="Open the study at once. Needs --cleared.")
@_cleared_option
@format_option()
def create(
    source: DatasetPaths,
    dataset_id: int | None,
    project: int | None,
    lang: str,
    simplify: bool,
    setup: IO[bytes] | None,
    open_now: bool,
    cleared: bool,
    format: str,
    settings: dict[str, Any],
) -> None:
    """Create a study of the systems in TABLE, references included.

    With --orig, each --system is a file or a folder of outputs.
    """
    if open_now and not cleared:
        raise InputError("--open shows the texts to workers, so it needs --cleared: your word that they may see them.")
    operation = CLEAR if cleared else SET_UP
    if source.orig:
        source = replace(source, systems=tuple(map(Path, settings.pop("systems", ()))))
    if source.is_given and dataset_id is None:
        opened = imported(source, project=project, lang=lang, operation=operation)
    elif dataset_id is not None and not (source.is_given or project):
        opened = row_of("Dataset", dataset_id, operation)
    else:
        raise InputError("Give either TABLE, or --dataset without --project and --column.")
    with opened as dataset:
        from annotations.datasets.actions.simplifying import start_simplifier
        from annotations.datasets.queries import systems_named
        from annotations.studies.actions import create_study, delete_draft, open_study
        from annotations.studies.designs import design_of

        settings = _with_files_read(settings, dataset, has_table=source.is_given, setup=setup)
        if simplify:
            if "systems" in settings:
                systems_named(dataset, settings["systems"])  # A misspelt name is refused before the long run.
            job = start_simplifier(dataset=dataset)
            run_job(job)
            if "systems" in settings and job.system:
                settings["systems"].append(job.system.name)
        created = create_study(dataset=dataset, **settings)
        summary = study_preview(created)
        if open_now and not summary["pairs"]:
            delete_draft(created)
            raise InputError(design_of(created).why_empty())
        if cleared:
            _clear(created, summary["digest"])
        if open_now:
            open_study(created)
        print_preview(created, summary, format)


def _with_files_read(
    settings: dict[str, Any],
    dataset: Dataset,
    *,
    has_table: bool,
    design: str = DESIGN.default,
    setup: IO[bytes] | None = None,
) -> dict[str, Any]:
    """Return the Settings with those of a set-up's file, and with the Questions in place of the files that hold them.

    `design` applies if they name none. It decides whether --questions names tables of comprehension Questions.
    """
    from annotations.files.text import InputFile, Reading
    from annotations.studies.designs import DESIGNS
    from annotations.studies.question_input import json_in, named_questions
    from annotations.studies.question_tables import read_question_files
    from annotations.studies.setups import with_setup

    named = {name: settings[name] for name in ("questions", "questionnaire") if name in settings}
    if setup:
        file = InputFile.read(Path(setup.name).name, setup, Reading())
        settings = with_setup(json_in(file), settings, dataset=dataset, name=file.name)
    if DESIGNS[settings.get("design", design)].has_text_questions and "questions" in named:
        if not (paths := named.pop("questions")) or not READY_SETS.keys().isdisjoint(paths):
            raise InputError("For a comprehension study, --questions takes a table of questions about each text.")
        # --sheet and --layout describe TABLE. A workbook's sheet of questions is found by its header.
        reading = replace(current_reading(), sheet="", layout="auto") if has_table else current_reading()
        files = [InputFile.at(path, reading) for path in paths]
        settings = settings | {"questions": [], "text_questions": read_question_files(dataset, files)}
    return settings | {name: named_questions(arguments, Reading()) for name, arguments in named.items()}


def study_preview(study: Study) -> StudyPreview:
    from annotations.studies.plan import plan_study, preview

    return preview(study, plan_study(study))


def _clear(study: Study, digest: str) -> None:
    from annotations.core.access import first_user
    from annotations.studies.actions import clear_study

    with row_of("Study", study.pk, CLEAR):
        clear_study(study, owner=first_user(), digest=digest)


def _identity(study: Study) -> dict[str, object]:
    """Return what every command prints about the Study that it worked on."""
    return {
        "id": study.pk,
        "project": study.project_id,
        "dataset": study.dataset_id,
        "state": study.state,
        "judge_path": study.judge_path,
    }


def print_preview(study: Study, summary: StudyPreview, format: str) -> None:
    """Print a draft's preview, with what needs a second look on standard error."""
    for giveaway in summary["giveaways"]:
        where = f"in {giveaway['pairs']} pairs ({', '.join(giveaway['systems'])})"
        click.echo(f"Possible giveaway (see --cleanup): {giveaway['label']}, {where}", err=True)
    for finding in summary["identifiers"]:
        examples = "; ".join(example["match"] for example in finding["examples"][:3])
        click.echo(f"Possible identifier: {finding['kind']}, in {finding['texts']} texts ({examples})", err=True)
    for reason in filter(None, [*summary["language_limits"].values(), summary["wording_notice"]]):
        click.echo(reason, err=True)
    for donor in summary["reuse"]:
        click.echo(f"Reusing study {donor['id']}, {donor['name']}: {donor['readers']}.", err=True)
    for caution in summary["cautions"]:
        click.echo(caution, err=True)
    if format == "json":
        printing.print_json(_identity(study) | dict(summary))
        return
    from annotations.studies.designs import design_of

    terms, has_changes = TERMS[study.design], design_of(study).reports_gain
    counts = {
        key.replace("pair", terms.unit).replace("judgement", terms.answer): count
        for key, count in summary.items()
        if isinstance(count, int) and (has_changes or key != "changed_outputs")
    }
    printing.print_record(_identity(study) | {"design": study.design} | counts, format)
    click.echo(f"\n{summary['summary']}\n")
    if has_changes:
        header, rows = ("System", "Changed", "Unchanged", "Missing"), [list(row.values()) for row in summary["systems"]]
    else:
        header = ("Arm", "Texts", f"{terms.answer.capitalize()}s", "Missing")
        rows = [list(row.values()) for row in summary["arms"]]
    printing.print_table(header, rows)
    if left_out := summary["left_out"]:
        click.echo(f"\nWithout questions: {', '.join(left_out[:20])}{' and more' if left_out[20:] else ''}")
    if page := summary["worker_page"]:
        _print_page(page)


def _print_page(page: WorkerPage) -> None:
    click.echo(f"\nA worker sees: {page['question']}")
    names = ("A", "B") if len(page["texts"]) > 1 else ("Text",)
    for name, text in (("Original", page["source"]), *zip(names, page["texts"], strict=True)):
        if text:
            click.echo(f"  {name}: {text}")
    if page["answers"]:
        click.echo("  " + " | ".join(page["answers"]))
    for before, questions in (("", page["questions"]), ("On joining: ", page["questionnaire"])):
        for question in questions:
            click.echo(f"  {before}{question['text']}  {' | '.join(question['options'])}".rstrip())


@study.command()
@takes("Study", STEER)
@format_option()
def preview(study: Study, format: str) -> None:
    """Show what will be asked and of how many readers, the giveaways and a worker's page."""
    print_preview(study, study_preview(study), format)


@study.command()
@takes("Study", SET_UP)
@setting_options(*SET_UP.settings, *ASKING)
@reading_options
@format_option()
def edit(study: Study, format: str, settings: dict[str, Any]) -> None:
    """Change a draft."""
    from annotations.studies.actions import update_draft

    update_draft(study, **_with_files_read(settings, study.dataset, has_table=False, design=study.design))
    print_preview(study, study_preview(study), format)


@study.command()
@takes("Study", READ, exports=True)
def setup(study: Study) -> None:
    """Print a study's design, settings and questions, as a file for `study create --setup`."""
    from annotations.studies.setups import setup_text

    sys.stdout.buffer.write(setup_text(study).encode())


@study.command()
@takes("Study", READ_KEYS, exports=True)
def questions(study: Study) -> None:
    """Print each text with its comprehension questions and keys, as a table to fill in for --questions."""
    from annotations.studies.text_questions import questions_table

    sys.stdout.buffer.writelines(questions_table(study))


@study.command("open")
@takes("Study", STEER)
@_cleared_option
@format_option()
def open_(study: Study, cleared: bool, format: str) -> None:
    """Open a draft to workers, or resume a paused study."""
    from annotations.studies.actions import open_study

    if cleared:
        _clear(study, study_preview(study)["digest"])
    open_study(study)
    printing.print_record(_identity(study), format)


@study.command()
@takes("Study", STEER)
@click.option("--abandon-hits", is_flag=True, help="Even if HITs are out. Their uncollected answers never count.")
@format_option()
def close(study: Study, abandon_hits: bool, format: str) -> None:
    """End a study for good and store its results."""
    from annotations.studies.actions import close_study

    close_study(study, abandon_hits=abandon_hits)
    if abandon_hits:
        click.echo("Any HITs stay up until a server or `laymaker crowd sync` expires them.", err=True)
    printing.print_record(_identity(study), format)


@study.command()
@takes("Study", STEER)
@format_option()
def pause(study: Study, format: str) -> None:
    """Stop giving out pairs for now."""
    from annotations.studies.actions import pause_study

    pause_study(study)
    printing.print_record(_identity(study), format)


@study.command("replace-link")
@takes("Study", STEER)
@format_option()
def replace_link(study: Study, format: str) -> None:
    """Revoke the judging link and make another."""
    from annotations.studies import actions

    actions.replace_link(study)
    printing.print_record(_identity(study), format)


@study.command()
@takes("Study", SET_UP)
@format_option()
def delete(study: Study, format: str) -> None:
    """Delete a draft."""
    from annotations.studies.actions import delete_draft

    delete_draft(study)


@study.command("add-system")
@takes("Study", ADD_SYSTEMS)
@paths_argument
@setting_options(*ADD_SYSTEMS.settings)
@with_options(column_option, layout_options, reading_options)
@format_option()
def add_system(
    study: Study, paths: tuple[Path, ...], columns: tuple[str, ...], settings: dict[str, list[str]], format: str
) -> None:
    """Draft a closed study again with more systems, so that only their new pairs need judging.

    TABLE has the originals or their IDs, and a column for each new system. It can also be one system's file with a line
    for each sentence, or its folder of documents.
    """
    from annotations.datasets.actions.importing import read_outputs
    from annotations.studies.follow_ups import add_systems, require_extendable

    require_extendable(study)
    given = DatasetPaths(paths, columns)
    outputs = read_outputs(study.dataset, given.source(), current_reading(), given.roles()) if paths else None
    draft = add_systems(study, systems=settings.get("systems", ()), file=outputs)
    print_preview(draft, study_preview(draft), format)
