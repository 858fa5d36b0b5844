"""Named, versioned vocabularies: one SQLite file for each version, which is never changed."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NotRequired, TypedDict

from filelock import FileLock

from simplifier.config import BUILTIN
from simplifier.errors import InputError
from simplifier.home import create_home, home_folder, vocabulary_folder
from simplifier.tokens import term_key
from simplifier.vocabulary.entries import NO_ALTERNATIVE, UNTAGGED, Entry

FORMAT = 1


class VocabularySource(TypedDict):
    """One thing that a vocabulary was built from, with how many labels it gave. A user's own terms name no file."""

    format: str
    file: NotRequired[str]
    labels: int


class AboutVocabulary(TypedDict):
    """What a stored version says of itself. `terms` and `concepts` count those that have a replacement."""

    language: str
    sources: list[VocabularySource]
    terms: int
    concepts: int


class DamagedVocabulary(InputError):
    """A stored vocabulary's file can't be read."""


def _versions(name: str) -> dict[int, Path]:
    return {int(path.stem): path for path in vocabulary_folder(name).glob("*.sqlite3") if path.stem.isdecimal()}


def store_vocabulary(
    name: str, entries: Iterable[Entry], *, language: str, sources: list[VocabularySource]
) -> "StoredLayer":
    """Store the entries as the next version of `name`, and return it. The first entry for a term is the one kept."""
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
            about = AboutVocabulary(language=language, sources=sources, terms=terms, concepts=concepts)
            database.execute("CREATE TABLE about AS SELECT ? AS json", [json.dumps(about)])
            database.execute(f"PRAGMA user_version = {FORMAT}")
        version = max(_versions(name), default=0) + 1
        draft.rename(folder / f"{version}.sqlite3")
    return StoredLayer(f"{name}@{version}")


def stored_references() -> list[str]:
    """Return NAME@VERSION for each stored version. None is opened, so a damaged one doesn't hide the others."""
    names = sorted({path.parent.name for path in home_folder().glob("vocabularies/*/[0-9]*.sqlite3")})
    return [f"{name}@{version}" for name in names for version in sorted(_versions(name))]


def checked_vocabularies() -> tuple[list["StoredLayer"], list[DamagedVocabulary]]:
    """Read every stored version through, and return the sound ones and an error for each of the others."""
    sound, damaged = [], []
    for reference in stored_references():
        try:
            layer = StoredLayer(reference)
            layer.check()
            sound.append(layer)
        except DamagedVocabulary as error:
            damaged.append(error)
    return sound, damaged


class StoredLayer:
    """A Layer that reads one stored version of a vocabulary from its file."""

    def __init__(self, reference: str) -> None:
        """Open the version that `reference` names, which is NAME for the latest one, or NAME@VERSION."""
        self.name, _, version = reference.partition("@")
        versions = {str(number): path for number, path in sorted(_versions(self.name).items())}
        self.version = version or next(reversed(versions), "")
        if self.version not in versions:
            raise InputError(f"There is no vocabulary {reference}. `laymaker vocabulary list` shows those there are.")
        self.reference = f"{self.name}@{self.version}"
        self._path = versions[self.version]
        with self._reading():
            self._database = sqlite3.connect(f"{self._path.as_uri()}?immutable=1", uri=True, check_same_thread=False)
            (about,) = self._database.execute("SELECT json FROM about").fetchone()
            self.about: AboutVocabulary = json.loads(about)

    def check(self) -> None:
        """Raise DamagedVocabulary if any page is damaged. A lookup notices only those that it reads."""
        with self._reading():
            if self._database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("quick_check failed")

    def lookup(self, keys: Collection[str]) -> Mapping[str, Sequence[Entry]]:
        query = "SELECT * FROM entries WHERE key IN (SELECT value FROM json_each(?))"
        with self._reading():
            rows = self._database.execute(query, [json.dumps(list(keys))])
            found = [(key, term, tuple(json.loads(labels)), origin) for key, term, labels, *origin in rows]
        return {
            key: [Entry(term, labels, concept, source, UNTAGGED if labels else NO_ALTERNATIVE)]
            for key, term, labels, (concept, source) in found
        }

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Turn a failure to read the file into a DamagedVocabulary that says what to do."""
        try:
            yield
        except (sqlite3.DatabaseError, ValueError, TypeError) as error:  # Damaged rows fail as JSON or as text.
            raise DamagedVocabulary(
                f"The vocabulary {self.reference} is damaged. Restore its file, vocabularies/{self.name}/"
                f"{self._path.name} in LAYMAKER_HOME, from a backup's zip, or build the vocabulary again and delete "
                "that file."
            ) from error
