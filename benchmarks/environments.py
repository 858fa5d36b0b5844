"""Environments of their own for the programs that we measure ourselves against, which are not our dependencies."""

import os
import subprocess
import venv
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_cache_path


def peer_python(package: str, version: str, variable: str, *, only_with: Sequence[str] = ()) -> Path:
    """Return the Python that `variable` names, or else an environment's in the user's cache, made on first use.

    `only_with` names what to install in place of the dependencies that the package declares.
    """
    if chosen := os.environ.get(variable):
        return Path(chosen).absolute()
    folder = user_cache_path("laymaker") / f"{package}-{version}"
    python = folder / "bin" / "python"
    if not (folder / "installed").exists():
        venv.create(folder, clear=True, symlinks=True, with_pip=True)
        install = [str(python), "-I", "-m", "pip", "install", "--quiet"]
        if only_with:
            subprocess.run([*install, *only_with], check=True)
            install.append("--no-deps")
        subprocess.run([*install, f"{package}=={version}"], check=True)
        (folder / "installed").touch()
    return python
