import csv
import io

AWKWARD = 'Take <5 mg & say "ahh" 😀 ]]> <script>alert(1)</script> [bold]now'


def sample_rows(count=4):
    """Per row: a reference, an output equal to it but for spacing, and one that is changed, unchanged or missing."""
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


def as_csv(rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
