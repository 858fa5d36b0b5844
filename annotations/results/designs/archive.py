"""The files that an archive has for a ranking, ratings or comprehension, and reading them back to the same figures."""

import json
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from annotations.files.exports import csv_rows
from annotations.results.archive import ASKED, Archive, packed
from annotations.results.designs.base import Asking, Records
from annotations.results.designs.families import FAMILIES, figures_of
from annotations.results.designs.tables import GROUP_PREFIX, long_table
from simplifier.errors import InputError
from simplifier.metrics.designs.tables import AnswerRows, parse_answers

ItemKey = tuple[Hashable, Hashable]
"""An item's document and its name."""
_TABLES = {
    "comparisons": "One choice in a row. WINNER is a, b, same or neither, and A and B don't say where a text stood.\n"
    f"{'':21}A row without a WORKER, where others have one, is a tie of two identical outputs",
    "ratings": "One answer to one question in a row, with the ends of its scale",
    "comprehension": "Whether each answer was right, and the seconds that its reading took",
}
_README = """{commands}, of laymaker-eval, computes results.json again from the other files.

study.json           The design and the settings
methods.txt          The methods, as a paragraph
texts.csv            Each system's text of each item, as workers saw it
{files}
Workers, items and documents are numbered for this archive alone. It has no IDs, no times of day and no free text.
"""


def answer_files(records: Records, items: Iterable[ItemKey], results: str, *, simulated: bool) -> dict[str, bytes]:
    """Return an archive's files of these Records, with their figures under the name `results`.

    The items are numbered in the order of `items`, and documents and workers as they first appear.
    """
    item_numbers = _numbers(items)
    documents = _numbers(document for document, _ in item_numbers)
    workers = _numbers(each.worker for own in records.answers.values() for each in own)
    numbered = {
        name: [
            replace(
                each,
                item=item_numbers[each.document, each.item],
                document=documents.get(each.document),
                worker=workers.get(each.worker),
            )
            for each in own
        ]
        for name, own in records.answers.items()
    }
    files = {f"{name}.csv": b"".join(long_table(name, own, simulated=simulated)) for name, own in numbered.items()}
    figures = figures_of(Records(records.asking, numbered))
    return files | {ASKED: json.dumps(records.asking, indent=1).encode(), results: json.dumps(figures).encode()}


def _numbers(names: Iterable[Any]) -> dict[Any, str]:
    """Return a number from 1 for each different name but None."""
    return {name: str(n) for n, name in enumerate((each for each in dict.fromkeys(names) if each is not None), 1)}


def files_explained(records: Records) -> str:
    """Return the lines of a README that say what `answer_files` are."""
    lines = {ASKED: "What workers were asked", **{f"{name}.csv": _TABLES[name] for name in records.answers}}
    return "".join(f"{name:21}{meaning}\n" for name, meaning in lines.items())


def write_answers_archive(
    records: Records,
    texts: Mapping[ItemKey, Mapping[str, str]],
    about: Mapping[str, Any],
    extras: Mapping[str, bytes],
    more_readme: str = "",
) -> bytes:
    """Return the archive of a study that reports no gain.

    `texts` has each item's texts by system, `extras` has more files by name, and `more_readme` has lines about those.
    """
    commands = " or ".join(f"`laymaker analyse {name} ARCHIVE.zip`" for name in records.answers) or "Nothing"
    rows = ((n, *each) for n, own in enumerate(texts.values(), 1) for each in own.items())
    return packed(
        _README.format(commands=commands, files=files_explained(records) + more_readme),
        about,
        {
            **extras,
            "texts.csv": b"".join(csv_rows(("ITEM", "SYSTEM", "TEXT"), rows)),
            **answer_files(records, texts, "results.json", simulated=about["simulated"]),
        },
    )


def read_answers_archive(name: str, data: bytes, family: str) -> tuple[Records, bool]:
    """Return one Family's Records in an archive, and whether they are simulated."""
    archive = Archive(name, data)
    if f"{family}.csv" not in archive.zip.namelist():
        others = [f"laymaker analyse {each}" for each in FAMILIES if f"{each}.csv" in archive.zip.namelist()]
        raise InputError(f"{name} has no {family}. Give it to {' or '.join(others or ['laymaker gain'])}.")
    table = archive.table(f"{family}.csv", ("ITEM",)).table
    rows = [dict(zip(table.header, row.cells, strict=True)) for row in table.rows]
    source = AnswerRows(
        table.name, table.header, rows, lambda place, column: table.place(table.rows[place], table.header.index(column))
    )
    groups = {"group": [column for column in table.header if column.startswith(GROUP_PREFIX)]}
    answers = [
        replace(each, groups={by.removeprefix(GROUP_PREFIX): group for by, group in each.groups.items()})
        for each in (parse_answers(source, FAMILIES[family].kind, groups).answers if rows else [])
    ]
    asking: Asking = archive.json(ASKED, _ASKING_KEYS)
    return Records(asking, {family: answers}), archive.manifest(("format", "simulated"))["simulated"]


def _is_question(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and isinstance(value.get("text"), str)
        and isinstance(value.get("is_comparison"), bool)
        and isinstance(value.get("options"), list)
        and all(isinstance(each, str) for each in value["options"])
    )


_ASKING_KEYS = {
    "choice": lambda value: value is None or isinstance(value, str),
    "word": lambda value: isinstance(value, str),
    "questions": lambda value: isinstance(value, dict) and all(map(_is_question, value.values())),
}
