"""Environments of their own for the programs that we measure ourselves against, which are not our dependencies."""

import os
import subprocess
import venv
from pathlib import Path

from platformdirs import user_cache_path


def peer_python(package: str, version: str, variable: str) -> Path:
    """Return the Python that `variable` names, or else an environment's in the user's cache, made on first use."""
    if chosen := os.environ.get(variable):
        return Path(chosen).absolute()
    folder = user_cache_path("laymaker") / f"{package}-{version}"
    python = folder / "bin" / "python"
    if not (folder / "installed").exists():
        venv.create(folder, clear=True, symlinks=True, with_pip=True)
        subprocess.run([python, "-I", "-m", "pip", "install", "--quiet", f"{package}=={version}"], check=True)
        (folder / "installed").touch()
    return python
