"""Simplification Gain from a file of counts or of single judgements."""

import re
from collections import defaultdict
from dataclasses import dataclass

from annotations.files.exports import without_formula_guard
from annotations.files.grid import Row, Table, shortened
from annotations.files.tables import read_table
from simplifier.errors import InputError
from simplifier.metrics.gain import VERDICTS, Gain, Item, Vote, gain_from_counts, system_gain

COUNTS = (*VERDICTS, "U")
UNJUDGED = "PENDING"
PAPER_JUDGES = 7
# Groups of three after one kind of mark: a count has no decimals, so "1,730" and "1.730" are both 1730.
_COUNT = re.compile(r"[0-9]{1,12}|[1-9][0-9]{0,2}([,. '\xa0\u202f])[0-9]{3}(?:\1[0-9]{3}){0,2}")


@dataclass(frozen=True)
class GainFile:
    systems: dict[str, Gain]
    missing: dict[str, int]
    """By system, the sentences that only other systems have. They count as unchanged."""
    simulated: bool


class _Columns:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.index = {name.upper(): i for i, name in enumerate(table.header)}

    def require(self, *names: str) -> None:
        if missing := [name for name in names if name not in self.index]:
            raise InputError(
                f"{self.table.name}: the column {missing[0]} is missing. Counts need SYSTEM, S, F, E, N and U; "
                "judgements need SYSTEM, SENTENCE, WORKER and VERDICT."
            )

    def optional(self, row: Row, name: str) -> str:
        return without_formula_guard(row.cells[self.index[name]]) if name in self.index else ""

    def value(self, row: Row, name: str) -> str:
        if cell := self.optional(row, name):
            return cell
        raise self.error(row, name, "it is blank")

    def count(self, row: Row, name: str) -> int:
        cell = re.sub(r"[.,]00?$", "", self.value(row, name))
        if not _COUNT.fullmatch(cell):
            raise self.error(row, name, f"{shortened(cell)} is not a count")
        return int(re.sub(r"\D", "", cell))

    def error(self, row: Row, name: str, cause: str) -> InputError:
        return InputError(f"{self.table.place(row, self.index[name])}: {cause}.")


def read_gains(name: str, data: bytes, judges: int | None = None) -> GainFile:
    """An unchanged sentence stands for `judges` judgements: by default the JUDGES column, or what the others have."""
    columns = _Columns(read_table(name, data, "SYSTEM"))
    rows = columns.table.rows
    simulated = [columns.optional(row, "SIMULATED").lower() in ("true", "yes", "1") for row in rows]
    if len(set(simulated)) > 1:
        raise columns.error(rows[simulated.index(not simulated[0])], "SIMULATED", "real and simulated rows can't mix")
    if columns.index.keys() & {"VERDICT", "WORKER"}:
        if not judges and "JUDGES" in columns.index:
            judges = columns.count(rows[0], "JUDGES")
        return _from_judgements(columns, judges, simulated[0])
    return GainFile(_from_counts(columns), {}, simulated[0])


def _from_counts(columns: _Columns) -> dict[str, Gain]:
    columns.require("SYSTEM", *COUNTS)
    gains = {}
    for row in columns.table.rows:
        system = columns.value(row, "SYSTEM")
        if system in gains:
            raise columns.error(row, "SYSTEM", f"{shortened(system)} is repeated")
        gain = gain_from_counts({key: columns.count(row, key) for key in COUNTS})
        if system.lower() not in ("total", "totals", "sum"):
            gains[system] = gain
    return gains


def _from_judgements(columns: _Columns, judges: int | None, simulated: bool) -> GainFile:
    columns.require("SYSTEM", "SENTENCE", "WORKER", "VERDICT")
    votes: dict[str, dict[str, list[Vote] | None]] = defaultdict(dict)
    originals = {}
    for row in columns.table.rows:
        sentences, sentence = votes[columns.value(row, "SYSTEM")], columns.value(row, "SENTENCE")
        originals[sentence] = columns.optional(row, "ORIGINAL") or sentence
        verdict = columns.value(row, "VERDICT").upper()
        if verdict not in (*COUNTS, UNJUDGED):
            raise columns.error(row, "VERDICT", f"{shortened(verdict)} is not one of {', '.join(COUNTS)}")
        so_far = sentences.setdefault(sentence, None if verdict == "U" else [])
        if (so_far is None) != (verdict == "U"):
            raise columns.error(row, "VERDICT", f"sentence {shortened(sentence)} is both unchanged and judged")
        if so_far is not None and verdict != UNJUDGED:
            worker = columns.value(row, "WORKER")
            if any(worker == earlier for earlier, _ in so_far):
                raise columns.error(row, "WORKER", f"{shortened(worker)} judges this output twice")
            so_far.append((worker, verdict))
    sizes = {len(cast) for sentences in votes.values() for cast in sentences.values() if cast}
    judges = judges or (sizes.pop() if len(sizes) == 1 else PAPER_JUDGES)
    # Where no two systems share a sentence, each numbers its own and none is missing.
    shared = sum(map(len, votes.values())) > len(originals)
    gains, missing = {}, {}
    for system, sentences in votes.items():
        items = [Item(originals[each], sentences.get(each)) for each in (originals if shared else sentences)]
        gains[system], missing[system] = system_gain(items, judges), len(items) - len(sentences)
    return GainFile(gains, missing, simulated)
