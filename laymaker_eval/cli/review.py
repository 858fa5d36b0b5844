import click


@click.group()
def review() -> None:
    """Have experts review outputs and write references."""
