"""A study's evidence as a zip of CSV files, from which every figure that rests on judgements can be computed again.

Sentences, pairs and workers are numbered from 1, and rows keep their order, so even the last digits come out the same.
"""

import csv
import io
import json
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NotRequired, TypedDict

import numpy as np

from annotations.files.exports import csv_rows, without_formula_guard
from annotations.files.grid import Columns, Row, Table
from annotations.files.text import InputFile, Reading
from annotations.results.sheets import Words, words_for
from simplifier.errors import InputError
from simplifier.metrics.analysis import Evidence
from simplifier.metrics.correlation import Score
from simplifier.metrics.evaluation import (
    MAX_JUDGES,
    SIDES,
    UNCHANGED,
    UNKNOWN_SIDE,
    VERDICTS,
    Array,
    Evaluation,
    Votes,
    side_number,
)
from simplifier.metrics.replacements import Replacement

FORMAT = 1
MANIFEST, ASKED = "study.json", "asked.json"
_MAX_NUMBER = 10_000_000
_HEADERS = {
    "sentences.csv": ("SENTENCE", "ORIGINAL", "DOCUMENT"),
    "outputs.csv": ("SYSTEM", "SENTENCE", "PAIR"),
    "pairs.csv": ("PAIR", "ORIGINAL", "CANDIDATE"),
    "judgements.csv": ("PAIR", "WORKER", "VERDICT", "SIDE", "EXCLUDED", "SIMULATED"),
    "sentence-groups.csv": ("BY", "SENTENCE", "GROUP"),
    "worker-groups.csv": ("BY", "WORKER", "GROUP"),
    "replacements.csv": ("PAIR", "TERM", "REPLACEMENT"),
    "scores.csv": ("SCORE", "SYSTEM", "SENTENCE", "VALUE"),
}
_OPTIONAL_COLUMNS = ("DOCUMENT",)
_README = """`laymaker gain ARCHIVE.zip`, of laymaker-eval, computes results.json again from the other files.

study.json           The design and the settings
methods.txt          The methods, as a paragraph
sentences.csv        Sentences with the same ORIGINAL have the same text; with the same DOCUMENT, they come from one
                     note or article. DOCUMENT is blank if the study has none
outputs.csv          The pair that each system made of each sentence; blank if it left the sentence unchanged
pairs.csv            The texts, as workers saw them
judgements.csv       S: the candidate was {chosen}. F: the original was. E: {same}. N: {neither}.
                     SIDE is where the original stood
sentence-groups.csv  Groups of sentences, and worker-groups.csv of workers
replacements.csv     The edits in each pair
scores.csv           Automatic scores: of an output or, without a sentence, of a system
{more}
Workers are numbered for this archive alone. It has no IDs, and no times of answers.
"""


class About(TypedDict):
    """What an archive must say about its study beside the evidence. A writer may add keys for people to read."""

    simulated: bool
    missing: dict[str, int]
    """By system, the number of sentences that it has no output for."""


class _Manifest(About):
    """The keys of study.json that are read again."""

    format: int
    judges: int
    baseline: str | None
    stopped: dict[str, int] | None
    words: NotRequired[Words]


def write_archive(
    evidence: Evidence,
    texts: Sequence[Sequence[str]],
    about: About,
    extras: Mapping[str, bytes],
    words: Words | None = None,
    more_readme: str = "",
) -> bytes:
    """Return the zip of a study's evidence.

    `texts` has each pair's two texts, `extras` has more files by name, and `more_readme` has lines about those.
    """
    evaluation, words = evidence.evaluation, words or words_for(evidence.evaluation.word)
    design = {"judges": evaluation.judges, "baseline": evaluation.baseline, "stopped": evaluation.stopped}
    tables = _tables(evidence, texts, about["simulated"])
    files = {name: b"".join(csv_rows(_HEADERS[name], rows)) for name, rows in tables.items()}
    return packed(_README.format(**words, more=more_readme), {**about, **design, "words": words}, {**extras, **files})


def packed(readme: str, about: Mapping[str, Any], files: Mapping[str, bytes]) -> bytes:
    """Return the zip of these files, after a README and the study.json that holds `about`."""
    if about["simulated"]:
        readme = f"SIMULATED: a random number generator gave these judgements.\n\n{readme}"
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", readme)
        archive.writestr(MANIFEST, json.dumps({"format": FORMAT, **about}, indent=1))
        for name, data in files.items():
            archive.writestr(name, data)
    return zipped.getvalue()


def _tables(
    evidence: Evidence, texts: Sequence[Sequence[str]], simulated: bool
) -> dict[str, Iterable[Sequence[object]]]:
    """Return the rows of each CSV file, by its name."""
    evaluation = evidence.evaluation
    originals = (evaluation.originals + 1).tolist()
    documents = [""] * len(originals) if evaluation.documents is None else (evaluation.documents + 1).tolist()
    return {
        "sentences.csv": zip(range(1, len(originals) + 1), originals, documents, strict=True),
        "outputs.csv": (
            (system, sentence, "" if pair == UNCHANGED else pair + 1)
            for system, pairs in evaluation.systems.items()
            for sentence, pair in enumerate(pairs.tolist(), 1)
        ),
        "pairs.csv": ((pair, *each) for pair, each in enumerate(texts, 1)),
        "judgements.csv": (
            (pair + 1, worker + 1, VERDICTS[verdict], "" if side == UNKNOWN_SIDE else SIDES[side], excluded, simulated)
            for excluded, votes in ((False, evaluation.votes), (True, evidence.excluded))
            for pair, worker, verdict, side in votes.rows().tolist()
        ),
        "sentence-groups.csv": _group_rows(evidence.sentence_groups),
        "worker-groups.csv": _group_rows(evidence.worker_groups),
        "replacements.csv": ((pair, *each) for pair, edits in enumerate(evidence.replacements, 1) for each in edits),
        "scores.csv": (row for name, score in evidence.scores.items() for row in _score_rows(name, score)),
    }


def _group_rows(groups: Mapping[str, Sequence[str]]) -> Iterator[Sequence[object]]:
    return ((by, number, label) for by, labels in groups.items() for number, label in enumerate(labels, 1))


def _score_rows(name: str, score: Score) -> Iterator[Sequence[object]]:
    for system, values in score.outputs.items():
        yield name, system, "", score.systems.get(system, "")
        yield from ((name, system, i + 1, values[i].item()) for i in np.flatnonzero(~np.isnan(values)).tolist())


def is_archive(data: bytes) -> bool:
    with suppress(zipfile.BadZipFile, NotImplementedError, ValueError):
        return MANIFEST in zipfile.ZipFile(io.BytesIO(data)).namelist()
    return False


def read_archive(name: str, data: bytes) -> tuple[Evidence, list[tuple[str, str]], About, Words]:
    """Return the evidence, each pair's two texts, the contents of study.json, and the study's Words."""
    archive = Archive(name, data)
    if ASKED in archive.zip.namelist() and "judgements.csv" not in archive.zip.namelist():
        raise InputError(f"{name} is the archive of a study without gains. Give it to laymaker analyse.")
    about: _Manifest = archive.manifest(_MANIFEST_KEYS)
    words = about.get("words", words_for())  # Earlier releases wrote none.
    if not (isinstance(words, dict) and all(isinstance(words.get(key), str) for key in Words.__annotations__)):
        raise InputError(f"{name}: {MANIFEST} has no words that this version can read.")
    sentences = archive.table("sentences.csv")
    originals = _sentence_numbers(sentences, "ORIGINAL")
    has_documents = any(sentences.cell(row, "DOCUMENT") for row in sentences.rows)
    documents = _sentence_numbers(sentences, "DOCUMENT") if has_documents else None
    systems = _systems(archive.table("outputs.csv"), len(originals))
    if not systems or (about["baseline"] is not None and len(systems) > 1):
        raise InputError(f"{name}: outputs.csv must have at least one system, and only one if there is a baseline.")
    evaluation = Evaluation(
        systems, originals, Votes.of(), about["judges"], about["baseline"], about["stopped"], documents, words["chosen"]
    )
    counted, excluded = _votes(archive.table("judgements.csv"), evaluation.pair_count)
    workers = max(votes.worker.max(initial=-1) for votes in (counted, excluded)) + 1
    evidence = Evidence(
        evaluation.with_votes(counted),
        excluded,
        _groups(archive.table("sentence-groups.csv"), "SENTENCE", len(originals)),
        _groups(archive.table("worker-groups.csv"), "WORKER", workers),
        _replacements(archive.table("replacements.csv"), evaluation.pair_count),
        _scores(archive.table("scores.csv"), len(originals)),
    )
    pairs = archive.table("pairs.csv")
    return evidence, [(pairs.cell(row, "ORIGINAL"), pairs.cell(row, "CANDIDATE")) for row in pairs.rows], about, words


class Archive:
    """An open archive, whose files are checked as they are read."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.zip = name, zipfile.ZipFile(io.BytesIO(data))

    def text(self, member: str) -> str:
        try:
            with self.zip.open(member) as file:
                return InputFile.read(f"{self.name}: {member}", file, Reading()).data.decode("utf-8-sig")
        except (KeyError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, UnicodeError) as error:
            raise InputError(f"{self.name}: {member} is missing or damaged.") from error

    def table(self, member: str, required: Sequence[str] = ()) -> Columns:
        """Return a CSV file, which must have the `required` columns or, without any, those that we write."""
        place = f"{self.name}: {member}"
        lines = enumerate(csv.reader(io.StringIO(self.text(member), "")), 1)
        rows = [Row(number, list(map(without_formula_guard, cells))) for number, cells in lines]
        header, *body = rows or [Row(1, [])]
        columns = Columns(Table(place, header.cells, [row for row in body if row.cells]))
        columns.require(*(name for name in required or _HEADERS[member] if name not in _OPTIONAL_COLUMNS))
        for row in columns.rows:
            if len(row.cells) != len(header.cells):
                raise InputError(f"{place}, row {row.number} has {len(row.cells)} cells, not {len(header.cells)}.")
        return columns

    def json(self, member: str, checks: Mapping[str, Callable[[Any], bool]]) -> Any:
        """Return a JSON file's object, each of whose keys in `checks` must be there and pass its check."""
        try:
            found = json.loads(self.text(member))
        except (ValueError, RecursionError):
            found = None
        for key, is_valid in checks.items():
            if not (isinstance(found, dict) and key in found and is_valid(found[key])):
                raise InputError(f"{self.name}: {member} has no {key} that this version can read.")
        return found

    def manifest(self, keys: Iterable[str]) -> Any:
        return self.json(MANIFEST, {key: _MANIFEST_KEYS[key] for key in keys})


def _are_counts(value: Any) -> bool:
    return isinstance(value, dict) and all(type(each) is int for each in value.values())


_MANIFEST_KEYS: dict[str, Callable[[Any], bool]] = {
    "format": lambda value: value == FORMAT,
    "judges": lambda value: type(value) is int and 1 <= value <= MAX_JUDGES,
    "baseline": lambda value: value is None or isinstance(value, str),
    "stopped": lambda value: value is None or _are_counts(value),
    "simulated": lambda value: isinstance(value, bool),
    "missing": _are_counts,
}


def _index(columns: Columns, row: Row, name: str, count: int) -> int:
    """Return a cell's number, which must be from 1 to `count`, as an index from 0."""
    return columns.count(row, name, 1, count) - 1


def _sentence_numbers(columns: Columns, name: str) -> Array:
    return np.array([_index(columns, row, name, len(columns.rows)) for row in columns.rows], dtype=int)


def _systems(columns: Columns, sentences: int) -> dict[str, Array]:
    """Return, by system, the pair that it made of each sentence."""
    systems: dict[str, Array] = defaultdict(lambda: np.full(sentences, UNCHANGED))
    for row in columns.rows:
        pair = _index(columns, row, "PAIR", len(columns.rows)) if columns.cell(row, "PAIR") else UNCHANGED
        systems[columns.value(row, "SYSTEM")][_index(columns, row, "SENTENCE", sentences)] = pair
    return dict(systems)


def _votes(columns: Columns, pairs: int) -> tuple[Votes, Votes]:
    """Return the counted votes and the excluded votes."""
    counted, excluded, seen = [], [], set()
    for row in columns.rows:
        pair, worker = _index(columns, row, "PAIR", pairs), _index(columns, row, "WORKER", _MAX_NUMBER)
        if (pair, worker) in seen:
            raise columns.error(row, "WORKER", "the worker judges this pair twice")
        seen.add((pair, worker))
        verdict = VERDICTS.index(columns.one_of(row, "VERDICT", VERDICTS))
        vote = pair, worker, verdict, side_number(columns.cell(row, "SIDE"))
        if columns.is_true(row, "EXCLUDED"):
            excluded.append(vote)
        else:
            counted.append(vote)
    return Votes.of(counted), Votes.of(excluded)


def _groups(columns: Columns, unit: str, count: int) -> dict[str, list[str]]:
    """Return, for each grouping, the group of each of the `count` sentences or workers."""
    groups: dict[str, list[str]] = defaultdict(list)
    for row in columns.rows:
        labels = groups[columns.value(row, "BY")]
        if columns.count(row, unit) != len(labels) + 1:
            raise columns.error(row, unit, f"{len(labels) + 1} should come next")
        labels.append(columns.value(row, "GROUP"))
    if any(len(labels) != count for labels in groups.values()):
        raise InputError(f"{columns.table.name} must give a group to each of the {count:,} {unit.lower()}s.")
    return dict(groups)


def _replacements(columns: Columns, pairs: int) -> list[list[Replacement]]:
    by_pair: list[list[Replacement]] = [[] for _ in range(pairs)]
    for row in columns.rows:
        edit = columns.cell(row, "TERM"), columns.cell(row, "REPLACEMENT")
        by_pair[_index(columns, row, "PAIR", pairs)].append(edit)
    return by_pair


def _scores(columns: Columns, sentences: int) -> dict[str, Score]:
    outputs: dict[str, dict[str, Array]] = defaultdict(lambda: defaultdict(lambda: np.full(sentences, np.nan)))
    systems: dict[str, dict[str, float]] = defaultdict(dict)
    for row in columns.rows:
        name, system, value = columns.value(row, "SCORE"), columns.value(row, "SYSTEM"), columns.number(row, "VALUE")
        values = outputs[name][system]
        if columns.cell(row, "SENTENCE"):
            values[_index(columns, row, "SENTENCE", sentences)] = value
        elif value is not None:
            systems[name][system] = value
    return {name: Score(dict(each), systems[name]) for name, each in outputs.items()}
