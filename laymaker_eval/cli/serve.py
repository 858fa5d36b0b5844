import os
import subprocess
from ipaddress import IPv4Address

import click

from annotations.core.cli import start


@click.command()
@click.option("--demo", is_flag=True, help="Add the demo project, unless it is there already.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000)
@click.option(
    "--host",
    type=IPv4Address,
    default="127.0.0.1",
    metavar="ADDRESS",
    help="The IPv4 address to listen on. Beyond this machine, it needs LAYMAKER_SECRET_KEY, LAYMAKER_URL and a proxy.",
)
def serve(demo: bool, port: int, host: IPv4Address) -> None:
    """Run the app, with its background worker."""
    if not host.is_loopback:
        os.environ["LAYMAKER_PRODUCTION"] = "true"
    start(check_every_page=True)
    from annotations.projects.accounts import first_user
    from annotations.projects.cli import sign_in_secret
    from laymaker_eval import server

    def prepare(address: str) -> None:
        if demo:
            # In a process of its own, which takes the language model's memory with it when it ends.
            subprocess.run([*server.LAYMAKER, "project", "demo"], check=False)
        click.echo(f"\nlaymaker-eval is running at {address}/ (Ctrl+C stops it)")
        click.echo(f"Sign in with this one-time link: {address}/sign-in/{sign_in_secret(first_user())}/\n")

    server.serve(str(host), port, prepare=prepare)


@click.command()
@click.argument("lane", type=click.Choice(["compute", "platform"]))
@click.option("--supervised", is_flag=True, hidden=True)
def worker(lane: str, supervised: bool) -> None:
    """Run one lane's background jobs. `serve` does this for you."""
    start()
    from annotations.jobs.runner import work
    from laymaker_eval.logs import capture_stray_output
    from laymaker_eval.server import exit_with_supervisor

    capture_stray_output()
    if supervised:
        exit_with_supervisor()
    work(lane)
