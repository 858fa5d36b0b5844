"""Model-written texts and replies for the tests of model judges and of a model's drafts."""

import re

SIZE, SAMPLE = 120, 45
ROWS = [
    {
        "ID": f"mrn-{n}",
        "ORIGINAL": f"Patient {n} has dyspnea.",
        "mixed": f"Patient {n} gasps." if n % 3 else f"Patient {n} has respiratory insufficiency.",
    }
    for n in range(SIZE)
]
TWO_QUESTIONS = """Here you are:
1. **Question:** When are the pills taken?
Right: After meals
Wrong: At night
Question: What is taken?
Right: Pills
Wrong: Pills
Question: This one has no right answer?
Wrong: No"""


def shorter(a, b):
    return "a" if len(a) < len(b) else "b"


def quoted_in(prompt):
    return re.findall(r'"""\n(.*?)\n"""', prompt, re.S)
