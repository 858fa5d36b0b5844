"""Varied tables to time the product on, made from the public development data.

No original comes twice, so nothing gains from remembering a text. The originals are real. Their rewrites are real
where the data has them, and are otherwise made up by a seeded program, like all the votes: they serve for timing only.
"""

import csv
import json
import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from simplifier.text import canonical
from tests.support import SHARED_DATA
from tests.support.samples import published_rows

Row = dict[str, str]
SENTENCES = 1000
"""The paper's size. Its seven columns of rewrites make about three pairs of each sentence."""
WORKERS, JUDGES = 200, 7
_SENTENCE_END = re.compile(r"(?<=[a-z)][.?!])\s+(?=[A-Z])")
_REWRITES_OF_A_SENTENCE = (1, 2, 3, 3, 3, 3, 3, 4, 4, 5)


class _Original(NamedTuple):
    text: str
    rewrites: tuple[str, ...] = ()


def varied_rows(times: int) -> list[Row]:
    """Return so many times the paper's number of sentences, with a reference and six systems' outputs for each."""
    originals, chance = _originals(), random.Random(0)
    columns = list(published_rows()[0])[2:]
    return [
        {"ID": str(number), "ORIGINAL": original.text, **dict(zip(columns, outputs, strict=True))}
        for number, original in enumerate(chance.sample(originals, SENTENCES * times), 1)
        for outputs in [_outputs(original, len(columns), chance)]
    ]


def whole_documents() -> list[Row]:
    """Return trial abstracts, each with a chat model's rewrite of the whole of it."""
    found = _lines("information-loss/infolossqa-odd.jsonl")
    return [{"ID": str(each["id"]), "ORIGINAL": each["original"], "chat model": each["rewrite"]} for each in found]


def made_up_votes(rows: list[Row]) -> Iterator[Row]:
    """Yield a row of judgements to import for every seat of these rows' study but one, in no order."""
    chance, votes = random.Random(0), []
    seen: set[tuple[str, str]] = set()
    for row in rows:
        for system in list(row)[2:]:
            pair = canonical(row["ORIGINAL"]), canonical(row[system])
            if pair[0] != pair[1] and pair not in seen:
                for worker in chance.sample(range(WORKERS), JUDGES if seen else JUDGES - 1):
                    verdict = chance.choice("SSFEN")
                    votes.append({"SYSTEM": system, "SENTENCE": row["ID"], "WORKER": str(worker), "VERDICT": verdict})
                seen.add(pair)
    yield from chance.sample(votes, len(votes))


def _outputs(original: _Original, count: int, chance: random.Random) -> list[str]:
    """Return so many outputs, of which some are equal and some leave the original unchanged, as real ones do."""
    if len(original.rewrites) == count:
        return list(original.rewrites)
    rewrites, wanted = list(original.rewrites), chance.choice(_REWRITES_OF_A_SENTENCE)
    while len(rewrites) < wanted:
        rewrites.append(_reworded(original.text, chance))
    others = [*rewrites[1:], *chance.choices([*rewrites, original.text, original.text], k=count - len(rewrites))]
    return [rewrites[0], *chance.sample(others, len(others))]


def _reworded(text: str, chance: random.Random) -> str:
    """Return the text with up to three words replaced: by a thesaurus's alternatives where it has any."""
    thesaurus, words = _thesaurus(), text.split()
    known = [place for place, word in enumerate(words) if word.lower() in thesaurus]
    places = [*chance.sample(known, len(known)), chance.randrange(len(words))]
    for place in places[: chance.randint(1, 3)]:
        words[place] = chance.choice(thesaurus.get(words[place].lower()) or chance.choice(_alternatives()))
    return " ".join(words)


@cache
def _thesaurus() -> dict[str, list[str]]:
    entries = _table("vocabulary/cdc-plain-language-thesaurus.tsv")
    return {each["term"].lower(): each["plain_alternatives"].split(", ") for each in entries}


@cache
def _alternatives() -> list[list[str]]:
    return list(_thesaurus().values())


@cache
def _originals() -> list[_Original]:
    """Return every different sentence of the published rows, the notes, the abstracts and the manuals."""
    found = [_Original(row["ORIGINAL"], tuple(row.values())[2:]) for row in published_rows()]
    found += [_Original(row["expert"], (row["simple"],)) for row in _table("medeasi/train.tsv")]
    for row in _table("clinical-notes/mts-dialog-train-sections.csv"):
        found += [_Original(text) for text in _SENTENCE_END.split(row["section_text"])]
    for each in _lines("information-loss/infolossqa-odd.jsonl"):
        found += [_Original(text) for text in _SENTENCE_END.split(each["original"])]
    for name, key in (("alignment/plaba-en.jsonl", "source"), ("jargon/jebs-odd.jsonl", "sentences")):
        found += [_Original(text) for each in _lines(name) for text in each[key]]
    found += [_Original(row["ORIGINAL"]) for row in _table("human-studies/reprohum-comparisons.csv")]
    for row in _table("human-studies/ats-eval-comprehension.csv"):
        found += [_Original(text) for text in _SENTENCE_END.split(row["paragraph"])]
    return list({canonical(each.text): each for each in reversed(found) if len(each.text.split()) > 2}.values())


def _table(name: str) -> list[Row]:
    with Path(SHARED_DATA, name).open(encoding="utf-8", newline="") as file:
        if name.endswith(".tsv"):
            return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
        return list(csv.DictReader(file))


def _lines(name: str) -> list[Any]:
    return [json.loads(line) for line in Path(SHARED_DATA, name).read_text("utf-8").splitlines()]
