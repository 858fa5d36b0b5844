"""Named, versioned vocabularies: one SQLite file for each version, which is never changed."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from filelock import FileLock

from simplifier.config import BUILTIN
from simplifier.errors import InputError
from simplifier.home import create_home, home_folder, vocabulary_folder
from simplifier.tokens import term_key
from simplifier.vocabulary.entries import NO_ALTERNATIVE, UNTAGGED, Entry

FORMAT = 1


def _versions(name: str) -> dict[int, Path]:
    return {int(path.stem): path for path in vocabulary_folder(name).glob("[0-9]*.sqlite3")}


def store_vocabulary(name: str, entries: Iterable[Entry], about: dict[str, Any]) -> "StoredLayer":
    """The next version of `name`. The first entry for a term is the one kept."""
    if name == BUILTIN:
        raise InputError(f"The name {BUILTIN} is taken by the built-in vocabulary.")
    folder = vocabulary_folder(name)
    create_home()
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        draft = folder / "draft"
        draft.unlink(missing_ok=True)
        with closing(sqlite3.connect(draft)) as database, database:
            database.execute("CREATE TABLE entries (key PRIMARY KEY, term, labels, concept, source) WITHOUT ROWID")
            database.executemany(
                "INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?, ?)",
                ((term_key(e.term), e.term, json.dumps(e.labels), e.concept, e.source) for e in entries),
            )
            counts = "SELECT count(*), count(DISTINCT concept) FROM entries WHERE labels != '[]'"
            terms, concepts = database.execute(counts).fetchone()
            if not terms:
                raise InputError("No term in those files has an alternative, so there is no vocabulary to keep.")
            about = about | {"terms": terms, "concepts": concepts}
            database.execute("CREATE TABLE about AS SELECT ? AS json", [json.dumps(about)])
            database.execute(f"PRAGMA user_version = {FORMAT}")
        version = max(_versions(name), default=0) + 1
        draft.rename(folder / f"{version}.sqlite3")
    return StoredLayer(f"{name}@{version}")


def stored_vocabularies() -> list["StoredLayer"]:
    names = sorted({path.parent.name for path in home_folder().glob("vocabularies/*/[0-9]*.sqlite3")})
    return [StoredLayer(f"{name}@{version}") for name in names for version in sorted(_versions(name))]


class StoredLayer:
    def __init__(self, reference: str) -> None:
        """`reference` is NAME for the latest version, or NAME@VERSION."""
        self.name, _, version = reference.partition("@")
        versions = {str(number): path for number, path in sorted(_versions(self.name).items())}
        self.version = version or next(reversed(versions), "")
        if self.version not in versions:
            raise InputError(f"There is no vocabulary {reference}. `laymaker vocabulary list` shows those there are.")
        self.reference = f"{self.name}@{self.version}"
        address = f"{versions[self.version].as_uri()}?immutable=1"
        self._database = sqlite3.connect(address, uri=True, check_same_thread=False)
        self.about: dict[str, Any] = json.loads(self._database.execute("SELECT json FROM about").fetchone()[0])

    def lookup(self, keys: Collection[str]) -> Mapping[str, Sequence[Entry]]:
        rows = self._database.execute(
            "SELECT * FROM entries WHERE key IN (SELECT value FROM json_each(?))", [json.dumps(list(keys))]
        )
        return {
            key: [
                Entry(term, tuple(json.loads(labels)), concept, source, NO_ALTERNATIVE if labels == "[]" else UNTAGGED)
            ]
            for key, term, labels, concept, source in rows
        }
