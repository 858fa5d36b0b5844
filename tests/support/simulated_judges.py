"""Simulated models that judge, beside simulated people who judge a random part of the same pairs."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from simplifier.metrics import RatingAnswer
from simplifier.metrics.assisted.predicted import predicted_gains, predicted_ratings
from simplifier.metrics.assisted.results import assisted_results
from simplifier.metrics.designs.answers import Prediction
from simplifier.metrics.evaluation import UNCHANGED, VERDICTS
from tests.support.simulated_studies import Crowd, in_documents, judge, random_layout

GAINS = {"a": 0.15, "b": 0.05}
JUDGE_KINDS = ("good", "useless", "flattering")


class Setting(NamedTuple):
    """A study of the two systems of GAINS, of whose pairs people judge the share `judged`."""

    sentences: int = 600
    judged: float = 0.25
    judges: int = 3
    workers: int = 40
    documents: int | None = None
    shared: float = 0.2

    def __str__(self):
        where = f" in {self.documents} documents" if self.documents else ""
        return f"{self.sentences} sentences{where}, {self.judged:.0%} judged {self.judges}×, {self.workers} workers"


def varied(chance, layout, spread=1.5):
    """Give each pair a gain of its own, which a model can then know. The population's gains stay as they were."""
    outputs, decisive, means = layout.outputs, layout.easier + layout.harder, layout.easier - layout.harder
    of_clusters = chance.normal(size=outputs.clusters.max() + 1)[outputs.pair_clusters]
    effects = spread * (0.4 * of_clusters + np.sqrt(1 - 0.4**2) * chance.normal(size=len(means)))
    gains = means + (decisive - np.abs(means)) * np.tanh(effects)
    return replace(layout, easier=(decisive + gains) / 2, harder=(decisive - gains) / 2)


def answers_of(chance, kind, truths, favoured):
    """Return a model's predictions from −1 to 1. A flattering one likes everything, and the `favoured` most."""
    noise = chance.normal(size=len(truths))
    if kind == "useless":
        return np.clip(0.5 * noise, -1, 1)
    return np.clip(truths + 0.15 * noise + (0.4 + 0.3 * favoured if kind == "flattering" else 0), -1, 1)


def on_a_random_part(chance, study, share):
    """Keep the votes on a random part of the pairs, as in a study that serves its pairs in random order."""
    is_judged = chance.permutation(study.pair_count) < round(share * study.pair_count)
    return study.with_votes(study.votes[is_judged[study.votes.pair]])


def gain_study(chance, kind, setting):
    """Return an Evaluation and a model's prediction for each of its pairs. A flattering model favours b."""
    layout = random_layout(chance, setting.sentences, GAINS, shared=setting.shared)
    layout = varied(chance, in_documents(chance, layout, setting.documents) if setting.documents else layout)
    crowd = Crowd(setting.workers, pair_spread=0, document_spread=0.1)
    study = on_a_random_part(chance, judge(chance, layout, crowd, judges=setting.judges), setting.judged)
    favoured = np.isin(np.arange(study.pair_count), study.systems["b"])
    return study, answers_of(chance, kind, layout.easier - layout.harder, favoured)


def rating_study(chance, kind, setting):
    """Return ratings from 1 to 5 of a random part of the outputs, and a model's of all. Both true means are 3."""
    count, answers, predictions = setting.sentences, [], []
    hardness, leanings = chance.normal(size=count), 0.3 * chance.normal(size=setting.workers)
    for system in GAINS:
        truths = np.tanh(0.5 * hardness + 0.5 * chance.normal(size=count))
        predicted = 3 + 2 * answers_of(chance, kind, truths, system == "b")
        predictions += [Prediction(item=n, system=system, prediction=each) for n, each in enumerate(predicted.tolist())]
        items = chance.permutation(count)[: round(setting.judged * count), None]
        workers = Crowd(setting.workers).panels(chance, len(items), setting.judges)
        scores = 3 + 1.5 * truths[items] + leanings[workers] + 0.7 * chance.normal(size=workers.shape)
        rows = np.column_stack([np.repeat(items, setting.judges), workers.ravel(), scores.round().clip(1, 5).ravel()])
        answers += [RatingAnswer(item=int(n), worker=w, system=system, rating=r) for n, w, r in rows.tolist()]
    return answers, predictions


class Performance(NamedTuple):
    """How the assisted intervals of many studies did. Widths are shares of the people's own."""

    covered: float
    difference_covered: float
    widest: float
    mean_width: float
    added_nothing: float


def performance(kind, setting, studies, *, ratings=False):
    """Return how often the assisted intervals cover the truth, and how wide they are."""
    chance, covered, differences, widths, idle = np.random.default_rng(JUDGE_KINDS.index(kind)), [], [], [], []
    truths = dict.fromkeys(GAINS, 3) if ratings else GAINS
    for _ in range(studies):
        if ratings:
            found = assisted_results(predicted_ratings(*rating_study(chance, kind, setting), (1, 5)))
        else:
            found = assisted_results(predicted_gains(*gain_study(chance, kind, setting)))
        (lead,) = found["between"]
        covered += [each["ci"][0] <= truths[name] <= each["ci"][1] for name, each in found["systems"].items()]
        differences.append(lead["ci"][0] <= truths[lead["system"]] - truths[lead["against"]] <= lead["ci"][1])
        figures = [*found["systems"].values(), lead]
        widths += [np.ptp(each["ci"]) / np.ptp(each["people"]["ci"]) for each in figures]
        idle += [each["adds_nothing"] for each in figures]
    return Performance(np.mean(covered), np.mean(differences), max(widths), np.mean(widths), np.mean(idle))


def gain_rows(study, predictions):
    """Return a study as the rows of a file of judgements, and those of a file of predictions."""
    judged, predicted, votes = [], [], study.votes
    for system, pairs in study.systems.items():
        for sentence, pair in enumerate(pairs.tolist()):
            output, own = {"SYSTEM": system, "SENTENCE": sentence}, votes[votes.pair == pair]
            cast = [(f"w{worker}", VERDICTS[verdict]) for worker, verdict in zip(own.worker, own.verdict, strict=True)]
            for worker, verdict in cast or [("", "U" if pair == UNCHANGED else "PENDING")]:
                judged.append(output | {"WORKER": worker, "VERDICT": verdict, "PAIR": f"p{pair}"})
            if pair != UNCHANGED:
                predicted.append(output | {"PREDICTION": round(float(predictions[pair]), 3)})
    return judged, predicted
