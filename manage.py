#!/usr/bin/env python
"""Django's own commands, for development. Users run `laymaker`."""

import os

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "laymaker_eval.settings")
    execute_from_command_line()
