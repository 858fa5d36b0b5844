from pathlib import Path

import click

from laymaker_eval.cli.common import start


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write everything to a zip. It is consistent even while the server runs."""
    start()
    from laymaker_eval.backups import write_backup

    click.echo(f"Wrote {write_backup(file):,} rows to {click.format_filename(file)}.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Load a backup into an installation that has no projects, on SQLite or PostgreSQL."""
    start()
    from django_scopes import scopes_disabled

    from annotations.models import Job, Recruitment
    from laymaker_eval.backups import restore_backup

    click.echo(f"Restored {restore_backup(file):,} rows.")
    with scopes_disabled():
        for pk in Recruitment.objects.filter(job__state=Job.State.RUNNING).values_list("pk", flat=True):
            click.echo(f"Once the old server is off, run `laymaker crowd reconcile {pk}` to go on paying.", err=True)
