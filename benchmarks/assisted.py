"""Does a model's help keep intervals honest, agree with ppi-python, and save judgements on real votes?

ppi-python runs from an environment of its own. PPI_PYTHON can name the Python of one that has it.
"""

import json
import subprocess

import numpy as np

from benchmarks import assisted_votes
from benchmarks.environments import peer_python
from benchmarks.report import Report
from simplifier.metrics.assisted.predicted import predicted_gains
from simplifier.metrics.assisted.results import assisted_results
from simplifier.metrics.evaluation import UNKNOWN_SIDE, Evaluation, Votes
from tests.support.proposals import gain_power, rating_power
from tests.support.simulated_judges import JUDGE_KINDS, Setting, answers_of, performance

STUDIES = 1000
SETTINGS = [
    ("Gain", Setting()),
    ("Gain", Setting(2000, judged=0.2, judges=1, workers=30)),
    ("Gain", Setting(400, judged=0.25, judges=7, workers=20)),
    ("Gain", Setting(600, judged=0.3, documents=30)),
    ("Ratings", Setting(200)),
]
SMALL = Setting(200, judged=0.15, judges=1, workers=10)
PEER_SCRIPT = """
import json, sys, numpy as np, ppi_py
def figures(study):
    parts = [np.array(each, dtype=float) for each in study]
    return np.ravel([ppi_py.ppi_mean_pointestimate(*parts), *ppi_py.ppi_mean_ci(*parts, alpha=0.05)]).tolist()
print(json.dumps([figures(each) for each in json.load(sys.stdin)]))
"""


def run(report: Report) -> None:
    simulations(report)
    beside_the_peer(report)
    proposals(report)
    assisted_votes.run(report)


def simulations(report: Report) -> None:
    for design, setting in [*SETTINGS, ("Gain", SMALL)]:
        for kind in JUDGE_KINDS:
            found = performance(kind, setting, STUDIES, ratings=design == "Ratings")
            covered = found.covered, found.difference_covered
            # On some 15 votes, people's own intervals are wider than they need be, so only too little coverage counts.
            most = 1 if setting == SMALL else 0.98
            report.figure(
                f"{design}, {setting}, a {kind} model",
                f"intervals cover {covered[0]:.1%} and those of differences {covered[1]:.1%}; they are on average "
                f"{found.mean_width:.0%} and at most {found.widest:.0%} as wide as people's",
                min(covered) >= 0.93 and max(covered) <= most and found.widest <= 1.05,
            )


def beside_the_peer(report: Report) -> None:
    """Compare both libraries on 500 of 5,000 independent texts, each judged by another worker."""
    chance, judged, python = np.random.default_rng(0), 500, peer_python("ppi-python", "0.2.3", "PPI_PYTHON")
    numbers = np.arange(10 * judged)
    for kind in JUDGE_KINDS:
        studies, ours = [], []
        for _ in range(100):
            truths = np.tanh(0.3 + 1.5 * chance.normal(size=len(numbers)))
            predictions = answers_of(chance, kind, truths, favoured=False)
            is_harder = chance.uniform(-1, 1, judged) > truths[:judged]
            votes = Votes(numbers[:judged], numbers[:judged], is_harder.astype(int), np.full(judged, UNKNOWN_SIDE))
            study = predicted_gains(Evaluation({"a": numbers}, numbers, votes), predictions)
            figure = assisted_results(study)["systems"]["a"]
            ours.append([figure["value"], *(figure["ci"] or ())])
            studies.append([votes.points.tolist(), predictions[:judged].tolist(), predictions[judged:].tolist()])
        printed = subprocess.check_output([python, "-I", "-c", PEER_SCRIPT], input=json.dumps(studies), text=True)
        (value, low, high), (peer, peer_low, peer_high) = np.transpose(ours), np.transpose(json.loads(printed))
        gaps, widths = np.abs(value - peer), (high - low) / (peer_high - peer_low)
        report.figure(
            f"Beside ppi-python, 100 studies with a {kind} model",
            f"estimates differ by {gaps.mean():.4f} on average and {gaps.max():.4f} at most; our intervals, about "
            f"{np.mean(high - low):.2f} wide, are {widths.min():.1%} to {widths.max():.1%} as wide as theirs",
            bool((gaps <= 0.1 * (high - low)).all() and (np.abs(widths - 1) <= 0.05).all()),
        )


def proposals(report: Report) -> None:
    for name, (mix, found) in {
        "a gain of 0.05": gain_power(STUDIES),
        "a gain of 0.2": gain_power(STUDIES, difference=0.2),
        "a gain of 0.1, 400 sentences": gain_power(STUDIES, difference=0.1, sentences=400),
        "a gain of 0.1, a model": gain_power(STUDIES, difference=0.1, sentences=8000, model_share=0.8, pair_share=0.3),
        "a rating of 0.25": rating_power(STUDIES),
        "a rating of 0.25, 160 texts": rating_power(STUDIES, texts=160),
    }.items():
        report.figure(
            f"The planner's cheapest mix for {name} ({mix['texts']:,} texts judged {mix['judges']}×)",
            f"power stated {mix['power']:.1%}, simulated {found:.1%}",
            abs(mix["power"] - found) <= 0.05,
        )
