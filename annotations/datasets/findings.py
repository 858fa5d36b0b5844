"""What a check of facts found in an output, as the API, the commands and the exports give it. This needs no Django."""

from collections.abc import Iterable, Iterator
from typing import Literal, TypedDict

from annotations.files.exports import csv_rows, json_lines
from simplifier.faithfulness.records import Check, Flag

_CSV_COLUMNS = (
    *("system", "id", "method", "output_score", "kind", "message", "score"),
    *("original_words", "original_start", "original_end", "output_words", "output_start", "output_end"),
)


class Findings(TypedDict):
    """What was found in one output. `flags` has a message for each fact that it seems to change.

    If `method` is "full", `score` runs from 0 to 1 and `places` has each flag's kind, score and offsets, the most
    suspect first. The quick check gives no score and no places.
    """

    flags: list[str]
    score: float | None
    places: list[Flag]
    method: Literal["full", "quick"]


class CheckedOutput(Findings):
    """A system's output for the original that has this `id`, with what was found in it."""

    system: str
    id: str
    original: str
    output: str


def full_findings(check: Check) -> Findings:
    flags = check["flags"]
    return {"flags": [flag["message"] for flag in flags], "score": check["score"], "places": flags, "method": "full"}


def quick_findings(messages: list[str]) -> Findings:
    return {"flags": messages, "score": None, "places": [], "method": "quick"}


def checked_output(system: str, label: str, original: str, output: str, findings: Findings) -> CheckedOutput:
    return {"system": system, "id": label, **findings, "original": original, "output": output}


def export_findings(outputs: Iterable[CheckedOutput], format: str) -> Iterator[bytes]:
    """Return a file in the format jsonl, with a line for each output, or csv, with a row for each flag."""
    if format == "jsonl":
        return json_lines(outputs)
    return csv_rows(_CSV_COLUMNS, (row for output in outputs for row in _rows(output)))


def _rows(output: CheckedOutput) -> list[list[object]]:
    """Return the output's rows under `_CSV_COLUMNS`. One that has no flag still gets a row, for its score."""
    named: list[object] = [output["system"], output["id"], output["method"], output["score"]]
    with_places = [
        [
            *named,
            *(flag["kind"], flag["message"], flag["score"]),
            *_place_cells(output["original"], flag["original"]),
            *_place_cells(output["output"], flag["rewrite"]),
        ]
        for flag in output["places"]
    ]
    nowhere = _place_cells("", None)
    return with_places or [[*named, None, message, None, *nowhere, *nowhere] for message in output["flags"] or [""]]


def _place_cells(text: str, span: list[int] | None) -> list[object]:
    return [text[span[0] : span[1]], *span] if span else [None, None, None]
