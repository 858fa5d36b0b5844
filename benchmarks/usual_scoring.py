"""The usual way to score a TABLE: sacreBLEU's corpus BLEU, and the SARI of the GEM benchmark's metrics.

`python -P benchmarks/usual_scoring.py TABLE` prints the scores. It runs in an environment of its own, which `scoring`
makes, so it imports nothing of ours.
"""

import csv
import json
import sys
from importlib import import_module
from pathlib import Path
from statistics import fmean

from sacrebleu import corpus_bleu


def score_table(path: Path) -> dict[str, dict[str, float]]:
    # The class's own `compute` wants texts in holders that download a tokenizer, which SARI doesn't use.
    sari = import_module("gem_metrics_fork.sari").SARI()
    with path.open(encoding="utf-8", newline="") as file:
        columns = {name: texts for name, *texts in zip(*csv.reader(file), strict=True) if name != "ID"}
    columns["copy"] = columns.pop("ORIGINAL")
    tokens = {name: [sari.normalize(text) for text in texts] for name, texts in columns.items()}
    references = [[each] for each in tokens["REFERENCE"]]
    return {
        name: {
            "sari": 100 * fmean(map(sari.SARIsent, tokens["copy"], tokens[name], references)),
            "bleu": corpus_bleu(outputs, [columns["REFERENCE"]], force=True).score,
        }
        for name, outputs in columns.items()
    }


if __name__ == "__main__":
    print(json.dumps(score_table(Path(sys.argv[1]))))
