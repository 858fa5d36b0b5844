"""The folder that holds all state, with the vocabularies and models that users made."""

import os
import re
from pathlib import Path

from platformdirs import user_data_path

from simplifier.errors import InputError

NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,79}", re.ASCII)


def home_folder() -> Path:
    return Path(os.environ.get("LAYMAKER_HOME") or user_data_path("laymaker-eval")).expanduser().resolve()


def create_home() -> Path:
    home_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    return home_folder()


def checked_name(name: str) -> str:
    """Return the name of a vocabulary or a model, or raise InputError if it is not safe as a folder's name."""
    if not NAME.fullmatch(name):
        raise InputError(f"{name!r} can't be a name: use letters, digits, '.', '_' and '-', and start with no mark.")
    return name


def vocabulary_folder(name: str) -> Path:
    return home_folder() / "vocabularies" / checked_name(name)


def model_folder(name: str) -> Path:
    return home_folder() / "models" / checked_name(name)


def trained_models() -> list[str]:
    """Return the names of the models whose training has finished."""
    return sorted(each.parent.name for each in home_folder().glob("models/*/training.json"))
