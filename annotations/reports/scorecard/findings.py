"""What a scorecard supports, in words. Nothing is claimed on the strength of a figure's point estimate alone."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from annotations.reports.scorecard.records import (
    EASIER,
    FACTS_KEPT,
    HARMFUL_ERRORS,
    MEANING,
    MEASURES,
    UNDERSTOOD,
    Cell,
    Difference,
    Finding,
    Row,
    cell_in,
    in_points,
)
from simplifier.metrics.display import listed

FAITHFUL_SHARE = 0.95
"""A System is less faithful than the original if a whole interval of meaning or facts kept lies below this share."""
_FAITHFULNESS = (MEANING, FACTS_KEPT, HARMFUL_ERRORS)
_LESS_UNDERSTOOD, _LESS_FAITHFUL = "less understood", "less faithful"

Ahead = Mapping[str, Collection[tuple[str, str]]]
"""By column, each two Systems of which one source establishes that the first does better."""


def findings(rows: Mapping[str, Row], ahead: Ahead) -> list[Finding]:
    """Return a Finding for each System, those with a trade-off first."""
    found = [_finding(name, row, rows, ahead) for name, row in rows.items()]
    return sorted(found, key=lambda each: not each["trade_off"])


def _finding(name: str, row: Row, systems: Collection[str], ahead: Ahead) -> Finding:
    ease, understanding, losses = _direction(row["easier"]), _direction(row["understood"]), list(_losses(row))
    gains = ["easier"] * (ease > 0) + ["better understood"] * (understanding > 0)
    costs = ["harder"] * (ease < 0) + [_LESS_UNDERSTOOD] * (understanding < 0) + [_LESS_FAITHFUL] * bool(losses)
    sentences = []
    if gains or costs:
        but = f", but {listed(costs)}" if gains and costs else ""
        sentences.append(f"{name} is {listed(gains or costs)} than the original{but}.")
    if understanding < 0 and (difference := _difference(row["understood"])):
        sentences.append(f"Its readers’ share of right answers differs by {in_points(difference)}.")
    if losses:
        sentences.append(f"Experts found {listed(losses)}.")
    elif _is_faithful(row):
        sentences.append(f"Experts found {name} faithful, with at least {FAITHFUL_SHARE:.0%} kept.")
    between = list(_trade_offs_between(name, systems, ahead))
    sentences += between
    cells = [cell for column in (EASIER, UNDERSTOOD, *_FAITHFULNESS) if (cell := cell_in(row, column))]
    if sentences and any("unfinished" in cell["cautions"] for cell in cells):
        sentences.append("Not all of its studies and reviews are finished, so this can change.")
    unknown = " ".join(_unknown(row, is_settled=(bool(ease), bool(understanding), bool(losses) or _is_faithful(row))))
    trade_off = bool(between) or (ease > 0 and bool(costs))
    return Finding(system=name, trade_off=trade_off, text=" ".join(sentences), unknown=unknown)


def _direction(cell: Cell | None) -> int:
    """Return 1 or −1 if a Cell is established to be above or below the original's figure, and otherwise 0."""
    difference = _difference(cell)
    if not (difference and difference["established"]):
        return 0
    return 1 if difference["value"] > 0 else -1


def _difference(cell: Cell | None) -> Difference | None:
    return cell["against_original"] if cell else None


def _losses(row: Row) -> Iterator[str]:
    """Yield a phrase for each interval that shows a System to be less faithful than the original."""
    if (cell := row["meaning"]) and cell["ci"] and cell["ci"][1] < FAITHFUL_SHARE:
        yield f"that {_with_interval(cell)} of its changed outputs kept the meaning"
    if (cell := row["facts_kept"]) and cell["ci"] and cell["ci"][1] < FAITHFUL_SHARE:
        yield f"that it kept {_with_interval(cell)} of the key facts"
    if (cell := row["harmful_errors"]) and cell["ci"] and cell["ci"][0] > 0:
        yield f"that it made {_with_interval(cell)} errors per document that could harm"


def _is_faithful(row: Row) -> bool:
    """Return whether every interval of what a System keeps is high, and nobody saw an error that could harm."""
    shares = [cell for cell in (row["meaning"], row["facts_kept"]) if cell]
    is_harmful = row["harmful_errors"] and row["harmful_errors"]["value"] > 0
    return bool(shares) and not is_harmful and all(cell["ci"] and cell["ci"][0] >= FAITHFUL_SHARE for cell in shares)


def _with_interval(cell: Cell) -> str:
    measure = MEASURES[cell["measure"]]
    return f"{measure.show(cell['value'])} ({measure.interval(cell['ci'])})"


def _trade_offs_between(name: str, systems: Collection[str], ahead: Ahead) -> Iterator[str]:
    """Yield the sentences that name the Systems than which this one is easier, but less understood or faithful."""
    others = defaultdict(list)
    for other in systems:
        if (name, other) in ahead[EASIER]:
            behind = [column for column in (UNDERSTOOD, *_FAITHFULNESS) if (other, name) in ahead[column]]
            costs = dict.fromkeys(_LESS_UNDERSTOOD if column == UNDERSTOOD else _LESS_FAITHFUL for column in behind)
            others[listed(list(costs))].append(other)
    for phrase, names in others.items():
        if phrase:
            yield f"{name} is easier than {listed(names)}, but {phrase}."


def _unknown(row: Row, is_settled: tuple[bool, bool, bool]) -> Iterator[str]:
    """Yield the sentences that say which of the three questions have no answer, and why."""
    against_original = [_difference(row["easier"]), _difference(row["understood"])]
    is_measured = [*against_original, any(cell_in(row, column) for column in _FAITHFULNESS)]
    questions = ("easier than the original", "better or less understood than the original", "faithful")
    open_ones = [each for each in zip(questions, is_measured, is_settled, strict=True) if not each[2]]
    if unsettled := [f"whether it is {question}" for question, measured, _ in open_ones if measured]:
        yield f"The figures don’t settle {', or '.join(unsettled)}."
    if unmeasured := [f"whether it is {question}" for question, measured, _ in open_ones if not measured]:
        yield f"Nothing here measures {', or '.join(unmeasured)}."
