"""Starting a process that gunicorn or Celery runs."""

import sys

from django.db import connections

from annotations.core.cli import start
from laymaker_eval.cli.undecodable import check_environment
from laymaker_eval.logs import capture_stray_output
from simplifier.errors import LaymakerError


def start_service() -> None:
    try:
        check_environment()
        start(check_every_page=True)
    except LaymakerError as error:
        sys.exit(f"laymaker: {' '.join(str(error).split())}")
    connections.close_all()  # Forked workers must not share the connection that checked the migrations.
    capture_stray_output()
