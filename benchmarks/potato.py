"""Potato, set up for our task and driven over HTTP. It is GPL, so it only ever runs from an environment of its own."""

import json
import os
import re
import socket
import subprocess
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import requests
from platformdirs import user_cache_path

from tests.support.crowd import CHOICES, choose
from tests.support.installation import free_port, wait_for

PACKAGE, VERSION = "potato-annotation", "2.12.1"
HOST = "127.0.0.1"
CONFIGURATION = {
    "annotation_task_name": "Compare medical texts",
    "task_dir": ".",
    "data_files": ["pairs.jsonl"],
    "output_annotation_dir": "answers",
    "item_properties": {"id_key": "id", "text_key": "text"},
    "list_as_text": {"text_list_prefix_type": "alphabet"},
    "num_annotators_per_item": 7,
    "login": {"type": "url_direct", "url_argument": "worker"},
    "require_password": False,
    "debug": False,
    # Its own pairwise scheme has three answers at most.
    "annotation_schemes": [
        {"annotation_type": "radio", "name": "easier", "description": "Which text is easier?", "labels": CHOICES}
    ],
}

Pair = tuple[str, str]


def interpreter() -> Path:
    """POTATO_PYTHON, or else an environment in the user's cache, made on first use."""
    if chosen := os.environ.get("POTATO_PYTHON"):
        return Path(chosen).absolute()
    folder = user_cache_path("laymaker") / f"potato-{VERSION}"
    python = folder / "bin" / "python"
    if not (folder / "installed").exists():
        venv.create(folder, clear=True, symlinks=True, with_pip=True)
        subprocess.run([python, "-I", "-m", "pip", "install", "--quiet", f"{PACKAGE}=={VERSION}"], check=True)
        (folder / "installed").touch()
    return python


def version(python: Path) -> str:
    script = f"from importlib.metadata import version; print(version({PACKAGE!r}))"
    return subprocess.check_output([python, "-I", "-c", script], text=True).strip()


@contextmanager
def serving(python: Path, folder: Path, pairs: list[Pair]) -> Iterator[tuple[str, int]]:
    """Yields the address and the process id."""
    _write_task(folder, pairs)
    port, log = free_port(), folder / "server.log"
    command = [str(python), "-I", "-m", "potato", "start", "config.yaml", "--host", HOST, "--port", str(port)]
    with log.open("w") as out, subprocess.Popen(command, cwd=folder, stdout=out, stderr=subprocess.STDOUT) as server:
        try:
            wait_for(lambda: server.poll() is not None or _is_listening(port))
            assert server.poll() is None, log.read_text()
            yield f"http://{HOST}:{port}", server.pid
        finally:
            server.kill()


def _write_task(folder: Path, pairs: list[Pair]) -> None:
    folder.mkdir()
    (folder / "config.yaml").write_text(json.dumps(CONFIGURATION))
    items = (json.dumps({"id": str(number), "text": pair}) for number, pair in enumerate(pairs))
    (folder / "pairs.jsonl").write_text("\n".join(items))


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def stored(folder: Path, pairs: list[Pair]) -> Iterator[tuple[Pair, str]]:
    """Each answer in Potato's own files, with the texts that it is about."""
    for state in folder.glob("answers/*/user_state.json"):
        for item, labels in json.loads(state.read_text("utf-8"))["instance_id_to_label_to_value"].items():
            yield from ((pairs[int(item)], choice) for _, choice in labels)


class PotatoWorker:
    """Makes the three calls that Potato's page makes for an answer, and none of the page's other calls."""

    def __init__(self, address: str, name: str, pairs: list[Pair]) -> None:
        self.name, self.http, self.address, self.pairs = name, requests.Session(), address, pairs
        self.http.trust_env = False
        self.url = f"{address}/annotate"
        self._open(f"{address}/?worker={name}")

    @property
    def texts(self) -> Pair:
        return self.pairs[int(self.item)]

    def answer(self) -> None:
        choice = choose(self.name, *self.texts)
        self._post("updateinstance", annotations={f"easier:{choice}": choice}, span_annotations=[])
        self._post("annotate", action="next_instance")
        self._open(self.url)

    def _post(self, path: str, **body: object) -> None:
        # Without this header, moving on would render the next page twice.
        headers = {"X-Potato-Navigation": "1"} if path == "annotate" else {}
        body["instance_id"] = self.item
        self.http.post(f"{self.address}/{path}", json=body, headers=headers, timeout=60).raise_for_status()

    def _open(self, url: str) -> None:
        self.page = self.http.get(url, timeout=60).text
        found = re.search(r'id="instance_id"[^>]*value="(\d+)"', self.page)
        assert found, self.page
        self.item: str = found[1]
