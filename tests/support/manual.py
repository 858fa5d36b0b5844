"""The manual's examples and commands, and the files that they name. All the texts here are model-written."""

import re
import shlex

from tests.support.corpora import PROSPECTO, files_of, write_folder, zipped
from tests.support.installation import ROOT
from tests.support.samples import as_csv, sample_rows

PAGES = {
    str(path.relative_to(ROOT)): path.read_text("utf-8")
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
}
_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.S | re.M)


def blocks(page, language):
    """Return the text of each of the page's code blocks in a language."""
    return [text for kind, text in _BLOCK.findall(PAGES[page]) if kind == language]


def _arguments(line):
    words = shlex.split(line, comments=True)
    return words[words.index("laymaker") + 1 :] if "laymaker" in words else None


def commands(page):
    """Return what follows `laymaker` in each line of the page's shell examples."""
    lines = (line for block in blocks(page, "sh") for line in block.replace("\\\n", "").splitlines())
    return list(filter(None, map(_arguments, lines)))


def mentions(page):
    """Return the words after `laymaker` of each command, or start of one, and each option in the page's sentences."""
    quoted = re.findall(r"`([^`]+)`", _BLOCK.sub("", PAGES[page]))
    named = [each.removeprefix("laymaker ") for each in quoted if each.startswith(("laymaker ", "--"))]
    return [re.split(r"[\s\[\]]+", each) for each in named]


def _votes(rows):
    return [
        {"SYSTEM": system, "SENTENCE": row["ID"], "WORKER": f"w{worker}", "VERDICT": "SSFEN"[(n * worker + shift) % 5]}
        | {"specialty": ("lungs", "heart")[n % 2]}
        for shift, system in enumerate(("REFERENCE", "mixed"))
        for n, row in enumerate(rows)
        for worker in range(4)
    ]


def answer_files():
    """Return a table of comparisons, one of ratings and one of comprehension answers, by the name of its file."""
    rows = [(n, r, {"ITEM": n, "WORKER": f"w{r}", "age": ("young", "old")[r % 2]}) for n in range(8) for r in range(6)]
    pairs = [{"SYSTEM_A": a, "SYSTEM_B": b} for a, b in (("ours", "chat"), ("chat", "lay"), ("lay", "ours"))]
    tables = {
        "comparisons.csv": [row | pairs[(n + r) % 3] | {"WINNER": ("a", "b", "same")[n * r % 3]} for n, r, row in rows],
        "ratings.csv": [
            row | {"SYSTEM": system, "fluency": 1 + (n + r + len(system)) % 5, "meaning": 1 + n * r % 5}
            for n, r, row in rows
            for system in ("ours", "lay")
        ],
        "answers.csv": [
            row | {"Version": ("original", "ours")[(n + r) % 2], "QUESTION": q, "CORRECT": int((n + q * r) % 3 > 0)}
            for n, r, row in rows
            for q in (1, 2)
        ],
    }
    return {name: as_csv(table) for name, table in tables.items()}


def _prediction_files(rows):
    """Return a model's predictions for the judgements, the ratings and the comparisons, by the name of their file."""
    tables = {
        "predictions.csv": [
            {"SYSTEM": "mixed", "SENTENCE": row["ID"], "PREDICTION": n % 3 - 1} for n, row in enumerate(rows)
        ],
        "predicted-ratings.csv": [
            {"ITEM": n, "SYSTEM": "ours", "QUESTION": "fluency", "PREDICTION": 1 + n % 5} for n in range(20)
        ],
        "predicted-winners.csv": [
            {"ITEM": n, "SYSTEM_A": "ours", "SYSTEM_B": "chat", "PREDICTION": n % 3 - 1} for n in range(20)
        ],
    }
    return {name: as_csv(table) for name, table in tables.items()}


def write_files(folder):
    """Write every file that the manual's commands read."""
    rows = sample_rows(12)
    answers = [
        {"HITId": "3H", "AssignmentId": f"3A{n}", "WorkerId": f"A{n}", "Answer.easier": f"Sentence {n}"}
        | {"Input.text1": rows[0]["ORIGINAL"], "Input.text2": rows[0]["REFERENCE"]}
        for n in (1, 2)
    ]
    release = "id\teffectiveTime\tactive"
    files = {
        "outputs.csv": as_csv(rows),
        "questions.csv": as_csv([{"ID": rows[0]["ID"], "QUESTION": "Who is ill?", "OPTIONS": "He|She", "KEY": "A"}]),
        "summaries/a.txt": "He has edema.\nHe is afebrile.\n",
        "facts.csv": as_csv([{"ID": "a", "FACT": "He has no fever."}]),
        "quiz.csv": as_csv([{"ID": "a", "QUESTION": "Has he a fever?", "OPTIONS": "Yes|No", "KEY": "B"}]),
        "setup.json": '{"format": "laymaker-study-setup", "version": 1, "settings": {"design": "rating"}}',
        "test.orig": "He has edema.\n",
        "test.simp.0": "He has swelling.\n",
        "test.simp.1": "He is swollen.\n",
        "ours.txt": "He has puffiness.\n",
        "notes/a.txt": "He has edema.\nHe is afebrile.\n",
        "rewritten/a.txt": "He has swelling.\nHe has no fever.\n",
        "dev.csv": as_csv(rows[:2]),
        "judgements.csv": as_csv(_votes(rows)),
        "scores.csv": as_csv([{"SYSTEM": "mixed", "ID": row["ID"], "Judge": n % 5} for n, row in enumerate(rows)]),
        "Batch_1_batch_results.csv": as_csv(answers),
        "notes.csv": as_csv([{"text": f"She has had dyspnea for {n} days."} for n in range(2, 7)]),
        "notes.txt": "She has florbitis and dyspnea.\n",
        "lay-texts/posts.txt": "I am short of breath. My legs are swollen.\n",
        "SnomedCT_Release/sct2_Concept_Snapshot_INT.txt": f"{release}\n1\t20200131\t1\n",
        "SnomedCT_Release/sct2_Description_Snapshot-en_INT.txt": (
            f"{release}\tconceptId\tlanguageCode\ttypeId\tterm\n2\t20200131\t1\t1\ten\t3\tFlorbitis\n"
        ),
        "CHV_flatfile.tsv": "C0000001\tflorbitis\tflorbitis\tsore florb\t\tno\tno\tno\n",
        "hp.obo": '[Term]\nid: HP:1\nname: Florbitis\nsynonym: "Sore arm" EXACT layperson []\n',
    }
    write_folder(folder, files | answer_files() | _prediction_files(rows))
    (folder / "leaflets.zip").write_bytes(zipped(files_of(PROSPECTO)))
