"""How many of ReproHum's real votes on paraphrases give the same width of interval, with local predictors' help?

People's votes on a random part of the 200 items are kept, and the predictor judges all. A trained predictor learns only
from the kept votes, and predicts each item from other folds than its own, so its training is paid for. No setting
is fitted to the other votes: scores are only scaled, and the regression has scikit-learn's default penalty.
"""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

import numpy as np
from sacrebleu.metrics.chrf import CHRF

from annotations.files.answers import read_answers
from annotations.files.text import InputFile
from benchmarks.report import Report
from simplifier.alignment.settings import DEFAULT_ENCODER
from simplifier.backends import ENTAILMENT_MODELS
from simplifier.metrics import ComparisonAnswer
from simplifier.metrics.assisted.predicted import LEAD_OF_A, predicted_comparisons
from simplifier.metrics.assisted.results import assisted_results
from simplifier.metrics.assisted.trust import trust
from simplifier.metrics.designs.answers import ComparisonPrediction
from simplifier.metrics.evaluation import Array, numbered
from tests.support import SHARED_DATA

VOTES = SHARED_DATA / "human-studies" / "reprohum-comparisons.csv"
DRAWS, FOLDS = 40, 5
SHARES = (0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.75, 1)
"""The shares of the items that people judge. The widths between them are interpolated."""
Predictor = Callable[[Array], Array]
"""A function that takes a mask of the judged votes, and returns a prediction for every vote."""


def run(report: Report) -> None:
    answers = read_answers(InputFile(VOTES.name, VOTES.read_bytes()), ComparisonAnswer).answers
    items, leads = numbered(each.item for each in answers), np.array([LEAD_OF_A[each.winner] for each in answers])
    scores_a, scores_b = np.split(
        _scores([(a.original, a.text_a) for a in answers] + [(a.original, a.text_b) for a in answers]), 2
    )
    gaps = (scores_a - scores_b) / (scores_a - scores_b).std(axis=0)
    features = np.hstack([gaps, np.sign(gaps)])
    predictors: dict[str, Predictor] = {
        "chrF": lambda judged: np.tanh(gaps[:, 1]),
        "MiniLM's cosine": lambda judged: np.tanh(gaps[:, 0]),
        "DeBERTa's entailment": lambda judged: np.tanh(gaps[:, 2]),
        "a regression on all the features": lambda judged: _cross_fitted(features, leads, items % FOLDS, judged),
    }
    for name, predictor in predictors.items():
        widths = np.array([_widths(answers, items, predictor, share) for share in SHARES])
        needed = {
            share: np.interp(widths[SHARES.index(share), 0], widths[::-1, 1], SHARES[::-1])
            for share in (0.25, 0.5, 0.75)
        }
        report.figure(
            f"ReproHum with {name}: share of the judgements that gives the same width",
            ", ".join(f"{less / share:.0%} where people would judge {share:.0%}" for share, less in needed.items()),
        )
        everything = np.ones(len(answers), dtype=bool)
        found = trust(predicted_comparisons(answers, _records(answers, np.sign(predictor(everything)))))
        if (agreement := found["agreement"]) and agreement["people"]:
            figures = f"{agreement['model']['value']:.1%}, and another person {agreement['people']['value']:.1%}"
            report.figure(f"ReproHum with {name}: agrees with a person", figures)


def _scores(pairs: Sequence[tuple[str, str]]) -> Array:
    """Return measures of how close each paraphrase is to its original. Cosine, chrF and entailment come first."""
    from simplifier.backends.encoder import SentenceEncoder

    distinct, encoder, chrf = list(dict.fromkeys(pairs)), SentenceEncoder(DEFAULT_ENCODER), CHRF(lowercase=True)
    originals, paraphrases = (encoder.encode(texts) for texts in zip(*distinct, strict=True))
    rows = {}
    cosines = (originals * paraphrases).sum(axis=1)
    for (original, text), cosine, entailed in zip(distinct, cosines, _entailment(distinct), strict=True):
        before, after = (each.lower().strip("?.").split() for each in (original, text))
        shared = len(set(before) & set(after))
        rows[original, text] = [
            cosine,
            chrf.sentence_score(text, [original]).score,
            entailed,
            np.arccos(min(cosine, 1)),
            SequenceMatcher(None, before, after).ratio(),
            shared / len(set(before)),
            shared / max(len(set(after)), 1),
            len(set(after)) / max(len(after), 1),
            abs(len(after) - len(before)) / len(before),
        ]
    return np.array([rows[each] for each in pairs])


def _entailment(pairs: Sequence[tuple[str, str]]) -> Array:
    """Return the log-odds that each text follows from the other, averaged over the two directions."""
    from simplifier.backends.entailment import EntailmentModel

    directed = list(dict.fromkeys([*pairs, *((text, original) for original, text in pairs)]))
    found = EntailmentModel(ENTAILMENT_MODELS["en"]).infer(directed)
    odds = {directed[index]: each.odds[0] - np.logaddexp(*each.odds[1:]) for index, each in found}
    return np.array([(odds[original, text] + odds[text, original]) / 2 for original, text in pairs])


def _cross_fitted(features: Array, leads: Array, folds: Array, judged: Array) -> Array:
    """Return each vote's expected lead by a logistic regression on the judged votes of the other folds."""
    from sklearn.linear_model import LogisticRegression

    predictions = np.zeros(len(leads))
    for fold in range(FOLDS):
        training = judged & (folds != fold)
        model = LogisticRegression(fit_intercept=False).fit(features[training], leads[training])
        predictions[folds == fold] = 2 * model.predict_proba(features[folds == fold])[:, 1] - 1
    return predictions


def _records(answers: Sequence[ComparisonAnswer], predictions: Array) -> list[ComparisonPrediction]:
    """Return one prediction for each two texts in each order that people saw them in."""
    shown = {(a.item, a.system_a, a.system_b): each for a, each in zip(answers, predictions.tolist(), strict=True)}
    return [ComparisonPrediction(item=n, system_a=a, system_b=b, prediction=each) for (n, a, b), each in shown.items()]


def _widths(answers: Sequence[ComparisonAnswer], items: Array, predictor: Predictor, share: float) -> Array:
    """Return the mean width of the systems' win rates, from people alone and with the predictor, over random parts."""
    chance, count, widths = np.random.default_rng(0), items.max() + 1, []
    for _ in range(DRAWS if share < 1 else 1):
        judged = chance.permutation(count)[items] < round(share * count)
        kept = [each for each, is_judged in zip(answers, judged, strict=True) if is_judged]
        found = assisted_results(predicted_comparisons(kept, _records(answers, predictor(judged))))["systems"]
        widths += [[np.ptp(each["people"]["ci"] or 0), np.ptp(each["ci"] or 0)] for each in found.values()]
    return np.mean(widths, axis=0)
