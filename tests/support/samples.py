"""Tables of sentences to import: small made-up ones, and the paper's published rows."""

import csv
import io
import random

from simplifier.text import canonical
from tests.support import SHARED_DATA

PUBLISHED_TABLE = SHARED_DATA / "laymaker" / "test-odd.csv"
AWKWARD = 'Take <5 mg & say "ahh" 😀 ]]> <script>alert(1)</script> [bold]now'


def sample_rows(count=4):
    """Return rows with a reference, its twin but for spacing, and an output that is changed, unchanged or missing."""
    return [
        {
            "ID": f"s{n}",
            "ORIGINAL": f"Patient {n} has dyspnea.",
            "REFERENCE": f"Patient {n} is short of breath.",
            "twin": f"Patient {n} is short of breath .",
            "mixed": [f"Patient {n} gasps.", f"Patient {n} has  dyspnea .", ""][n % 3],
        }
        for n in range(count)
    ]


def published_rows():
    """Return the 500 published test sentences, with the reference and the outputs of the paper's systems."""
    return list(csv.DictReader(PUBLISHED_TABLE.read_text("utf-8").splitlines()))


def paper_sized(times):
    """Return so many times the paper's 1,000 sentences, as numbered copies of the published rows."""
    published = published_rows()
    return [{key: f"{copy} {text}" for key, text in row.items()} for copy in range(2 * times) for row in published]


def made_up_votes(rows):
    """Yield a row of judgements to import for every seat of these rows' study but one."""
    chance, seen = random.Random(0), set()
    for row in rows:
        for system in list(row)[2:]:
            pair = canonical(row["ORIGINAL"]), canonical(row[system])
            if pair[0] != pair[1] and pair not in seen:
                for worker in chance.sample(range(200), 7 if seen else 6):
                    yield {
                        "SYSTEM": system,
                        "SENTENCE": row["ID"],
                        "WORKER": str(worker),
                        "VERDICT": chance.choice("SSFEN"),
                    }
                seen.add(pair)


def as_csv(rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
