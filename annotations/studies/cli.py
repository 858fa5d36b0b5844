"""Setting up and steering a study."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotations.core import printing
from annotations.core.cli import (
    current_reading,
    format_option,
    given,
    language_option,
    layout_options,
    project_option,
    reading_options,
    row_of,
    takes,
    with_options,
)
from annotations.datasets.cli.inputs import DatasetCommand, DatasetPaths, column_option, paths_argument, takes_dataset
from annotations.datasets.cli.stored import imported
from annotations.jobs import cli
from simplifier.errors import InputError

if TYPE_CHECKING:
    from annotations.models import Study


_cleared_option = click.option(
    "--cleared", is_flag=True, help="As an owner, confirm that the texts identify no patient and workers may see them."
)


# An option left out is None, and leaves the Study's own value.
_settings_options = with_options(
    click.option("--name"),
    click.option("--system", "systems", multiple=True, help="A system to evaluate; repeat for more. Default: all."),
    click.option(
        "--design",
        type=click.Choice(["gain", "best", "head-to-head"]),
        help="best drops systems that fall behind; head-to-head compares two. Default: gain.",
    ),
    click.option("--judges", type=int, help="Judgements of each pair. Default: 7."),
    click.option("--pairs-per-worker", type=int, help="A cap. Default: none."),
    click.option("--hold-seconds", type=int, help="How long a worker keeps an unanswered pair. Default: 600."),
    click.option("--sides", type=click.Choice(["balanced", "original-at-a"]), help="Default: balanced."),
    click.option("--cleanup/--no-cleanup", default=None, help="Remove giveaways from both sides. Default: no."),
    click.option("--sample", type=int, metavar="N", help="Only N sentences, drawn at random, as for a pilot."),
    click.option("--no-sample", is_flag=True, help="All the sentences, which is the default."),
    click.option(
        "--only-differing/--no-only-differing", default=None, help="Only where the systems differ. Default: no."
    ),
    click.option(
        "--reuse", type=int, multiple=True, metavar="STUDY_ID", help="A closed study whose judgements count here too."
    ),
    click.option("--no-reuse", is_flag=True, help="Reuse no study, which is the default."),
    click.option("--masters/--no-masters", default=None, help="On Mechanical Turk. Default: Masters only."),
    click.option("--question", help="What workers are asked."),
    click.option("--instructions", help="What workers read first."),
    click.option("--consent", help="What workers agree to."),
    click.option("--warning", help="The content warning."),
    click.option("--debrief", help="What workers read at the end."),
    click.option("--approval", help="The ethics board and its reference."),
    click.option("--contact", help="Whom workers can ask or complain to."),
    click.option("--checks", type=click.Choice(["paid", "always", "never"]), help="Attention checks. Default: paid."),
    click.option("--practice/--no-practice", default=None, help="Start with two practice pairs. Default: no."),
    click.option("--background/--no-background", default=None, help="Ask the background questions. Default: no."),
    click.option("--ratings/--no-ratings", default=None, help="Also rate each text from 1 to 5. Default: no."),
    click.option("--lay-only/--no-lay-only", default=None, help="Screen out trained paid workers. Default: yes."),
    click.option("--once-per-original/--no-once-per-original", default=None, help="For paid workers. Default: yes."),
)


def _chosen(*, no_sample: bool, no_reuse: bool, **options: Any) -> dict[str, Any]:
    """Return the settings that the options give, by the names that the actions take."""
    settings = given(options)
    unset: dict[str, Any] = ({"sample": None} if no_sample else {}) | ({"reuse": ()} if no_reuse else {})
    for name in unset.keys() & settings.keys():
        raise InputError(f"Give either --{name} or --no-{name}.")
    return settings | unset


@click.group()
def study() -> None:
    """Have people judge systems, and read the results."""


@study.command(cls=DatasetCommand)
@partial(takes_dataset, with_systems=False)
@click.option("--dataset", "dataset_id", type=int, help="An imported dataset, in place of TABLE.")
@project_option
@language_option
@click.option("--simplify", is_flag=True, help="Run our simplifier first, and evaluate it too.")
@_settings_options
@click.option("--open", "open_now", is_flag=True, help="Open the study at once. Needs --cleared.")
@_cleared_option
@format_option()
def create(
    source: DatasetPaths,
    dataset_id: int | None,
    project: int | None,
    lang: str,
    simplify: bool,
    open_now: bool,
    cleared: bool,
    format: str,
    **settings: Any,
) -> None:
    """Create a study of the systems in TABLE, references included.

    With --orig, each --system is a file or a folder of outputs.
    """
    if open_now and not cleared:
        raise InputError("--open shows the texts to workers, so it needs --cleared: your word that they may see them.")
    role = "owner" if cleared else "researcher"
    if source.orig:
        source, settings["systems"] = replace(source, systems=tuple(map(Path, settings["systems"]))), ()
    if source.is_given and dataset_id is None:
        opened = imported(source, project=project, lang=lang, operation=role)
    elif dataset_id is not None and not (source.is_given or project):
        opened = row_of("Dataset", dataset_id, role)
    else:
        raise InputError("Give either TABLE, or --dataset without --project and --column.")
    with opened as dataset:
        from annotations.datasets.actions.simplifying import start_simplifier
        from annotations.datasets.queries import systems_named
        from annotations.studies.actions import NO_PAIRS, create_study, delete_draft, open_study

        if simplify:
            if settings["systems"]:
                systems_named(dataset, settings["systems"])  # A misspelt name is refused before the long run.
            job = start_simplifier(dataset=dataset)
            cli.run_job(job)
            if settings["systems"] and job.system:
                settings["systems"] += (job.system.name,)
        created = create_study(dataset=dataset, **_chosen(**settings))
        summary = study_preview(created)
        if open_now and not summary["pairs"]:
            delete_draft(created)
            raise InputError(NO_PAIRS)
        if cleared:
            _clear(created, summary["digest"])
        if open_now:
            open_study(created)
        print_preview(created, summary, format)


def study_preview(study: Study) -> dict[str, Any]:
    from annotations.studies.plan import plan_study, preview

    return preview(study, plan_study(study))


def _clear(study: Study, digest: str) -> None:
    from annotations.core.access import first_user
    from annotations.studies.actions import clear_study

    with row_of("Study", study.pk, "owner"):
        clear_study(study, owner=first_user(), digest=digest)


def _identity(study: Study) -> dict[str, Any]:
    return {
        "id": study.pk,
        "project": study.project_id,
        "dataset": study.dataset_id,
        "state": study.state,
        "judge_path": study.judge_path,
    }


def print_preview(study: Study, summary: dict[str, Any], format: str) -> None:
    for each in summary["giveaways"]:
        systems = ", ".join(each["systems"])
        click.echo(
            f"Possible giveaway (see --cleanup): {each['label']}, in {each['pairs']} pairs ({systems})", err=True
        )
    for each in summary["identifiers"]:
        examples = "; ".join(example["match"] for example in each["examples"][:3])
        click.echo(f"Possible identifier: {each['kind']}, in {each['texts']} texts ({examples})", err=True)
    for each in summary["reuse"]:
        click.echo(f"Reusing study {each['id']}, {each['name']}: {each['readers']}.", err=True)
    if format == "json":
        printing.print_json(_identity(study) | summary)
        return
    printing.print_record(_identity(study) | {key: n for key, n in summary.items() if isinstance(n, int)}, format)
    click.echo()
    printing.print_table(
        ("System", "Changed", "Unchanged", "Missing"), (list(row.values()) for row in summary["systems"])
    )
    if page := summary["worker_page"]:
        click.echo(f"\nA worker sees: {page['question']}\n  A: {page['texts'][0]}\n  B: {page['texts'][1]}")
        click.echo("  " + " | ".join(page["answers"]))


@study.command()
@takes("Study", "researcher")
@format_option()
def preview(study: Study, format: str) -> None:
    """Show the pairs and judgements needed, giveaways and a worker's page."""
    print_preview(study, study_preview(study), format)


@study.command()
@takes("Study", "researcher")
@_settings_options
@format_option()
def edit(study: Study, format: str, **settings: Any) -> None:
    """Change a draft."""
    from annotations.studies.actions import update_draft

    update_draft(study, **_chosen(**settings))
    print_preview(study, study_preview(study), format)


@study.command("open")
@takes("Study", "researcher")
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
@takes("Study", "researcher")
@click.option("--abandon-hits", is_flag=True, help="Even if HITs are out. Their uncollected answers never count.")
@format_option()
def close(study: Study, abandon_hits: bool, format: str) -> None:
    """End a study for good and store its results."""
    from annotations.studies.actions import close_study

    close_study(study, abandon_hits=abandon_hits)
    if abandon_hits:
        click.echo("Any HITs stay up until a server or `laymaker crowd sync` expires them.", err=True)
    printing.print_record(_identity(study), format)


def _add_step(name: str, action: str, help: str) -> None:
    @study.command(name, help=help)
    @takes("Study", "researcher")
    @format_option()
    def step(study: Study, format: str) -> None:
        from annotations.studies import actions

        getattr(actions, action)(study)
        if study.pk:
            printing.print_record(_identity(study), format)


_add_step("pause", "pause_study", "Stop giving out pairs for now.")
_add_step("replace-link", "replace_link", "Revoke the judging link and make another.")
_add_step("delete", "delete_draft", "Delete a draft.")


@study.command("add-system")
@takes("Study", "researcher")
@paths_argument
@click.option("--system", "systems", multiple=True, help="One of the dataset's systems; repeat for more.")
@with_options(column_option, layout_options, reading_options)
@format_option()
def add_system(
    study: Study, paths: tuple[Path, ...], columns: tuple[str, ...], systems: tuple[str, ...], format: str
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
    draft = add_systems(study, systems=systems, file=outputs)
    print_preview(draft, study_preview(draft), format)
