"""Fit the weights of the check of facts on the development cases: python -m benchmarks.fact_fitting"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from benchmarks.fact_cases import Case, Span, read_cases
from simplifier.alignment.aligner import Aligner
from simplifier.backends import load_entailment_model
from simplifier.faithfulness.checker import DEFAULT_MODELS
from simplifier.faithfulness.evidence import Answer, Evidence, Question
from simplifier.faithfulness.pairing import LEAST_CHANCE, ORIGINAL, REWRITE, SIDES
from simplifier.faithfulness.passages import passages_of
from simplifier.faithfulness.scoring import WEIGHTS_FILE, Weights

if TYPE_CHECKING:
    from simplifier.backends.entailment import Inference

FALSE_ALARMS = {"sentences": 0.08, "documents": 0.16}
"""The share of faithful rewrites that the thresholds are set to flag."""
FOLDS = 5
_PROBE_FREEDOM, _FEATURE_FREEDOM = 0.003, 0.5
# These features speak for a passage, or only adjust others. Every other one can only speak against it.
_EITHER_WAY = ("length", "is empty", "may be a title")
Inferences = Mapping[Question, "Inference"]


@dataclass
class Example:
    """A Case, with the passages of its faithful and of its faulty rewrite."""

    case: Case
    unit: str
    faithful: list[Evidence]
    faulty: list[Evidence]

    def questions(self) -> Iterator[Question]:
        return filter(None, (passage.question(side) for passage in self.faithful + self.faulty for side in SIDES))

    def wrong_spans(self) -> tuple[Span | None, Span | None]:
        """Return the words of the original and of the faulty rewrite that the other text does not support."""
        return self.case.source, None if self.case.kind == "omission" else self.case.error

    def wrong_passage(self) -> Evidence | None:
        """Return the faulty rewrite's passage that has the error."""
        source, error = self.wrong_spans()
        side, span = (REWRITE, error) if error else (ORIGINAL, source)
        assert span
        shared = [sum(_overlap(span, each) for each in passage.sentences[side]) for passage in self.faulty]
        return self.faulty[int(np.argmax(shared))] if max(shared) else None


def _overlap(span: Span, other: Sequence[int]) -> int:
    """Return how many characters two spans share. An empty span counts as one character."""
    return max(min(max(span[1], span[0] + 1), other[1]) - max(span[0], other[0]), 0)


def examples_in(language: str) -> list[Example]:
    align = Aligner(language=language, threshold=LEAST_CHANCE).scored_pairs
    return [
        Example(case, unit, *(passages_of(case.original, each, language, align) for each in (case.faithful, case.faulty)))
        for unit in FALSE_ALARMS
        for case in read_cases("development", unit, language)
    ]


def fit_probe(examples: Iterable[Example], inferences: Inferences) -> list[float]:
    """Return the probe that tells the tokens of an error from the tokens of faithful rewrites and their originals."""
    states, labels, weights = [], [], []
    for example in examples:
        for question in filter(None, (passage.question(side) for passage in example.faithful for side in SIDES)):
            states.append(inferences[question].states)
            labels += [0] * len(states[-1])
            weights += [1.0] * len(states[-1])
        for passage in example.faulty:
            for side, span in enumerate(example.wrong_spans()):
                if span and (asked := passage.question(side)) and any(_overlap(span, each) for each in passage.sentences[side]):
                    found, text = inferences[asked], passage.sides[side].own
                    places = [text.place_in_whole((max(start, end - 1), end)) for start, end in found.offsets]
                    states.append(found.states[[bool(_overlap(span, place)) for place in places]])
                    count = len(states[-1])
                    labels += [1] * count
                    # Most tokens of a long error are innocent, so each counts for less.
                    weights += [3 / max(count, 1) ** 0.7] * count
    scaler = StandardScaler(copy=False)
    scaled = scaler.fit_transform(np.concatenate(states, dtype=np.float32))
    model = LogisticRegression(C=_PROBE_FREEDOM, max_iter=300, tol=1e-3).fit(scaled, labels, weights)
    slopes = model.coef_[0] / scaler.scale_
    return [round(float(each), 5) for each in (*slopes, model.intercept_[0] - slopes @ scaler.mean_)]


def answers_for(examples: Iterable[Example], inferences: Inferences, probe: list[float]) -> dict[Question, Answer]:
    weights = Weights([], probe, {}, 0, 0)
    found = {question: inferences[question] for example in examples for question in example.questions()}
    return {question: Answer(each.odds, each.offsets, weights.suspicion(each.states)) for question, each in found.items()}


def held_out_answers(examples: Sequence[Example], inferences: Inferences) -> dict[Question, Answer]:
    """Return each Example's Answers by a probe that was fitted without it, as a new text's would be."""
    answers = {}
    for fold in range(FOLDS):
        probe = fit_probe([each for number, each in enumerate(examples) if number // 8 % FOLDS != fold], inferences)
        answers |= answers_for([each for number, each in enumerate(examples) if number // 8 % FOLDS == fold], inferences, probe)
    return answers


def _features(passage: Evidence, answers: Mapping[Question, Answer]) -> dict[str, float]:
    return passage.features([answers[question] if (question := passage.question(side)) else None for side in SIDES])


def fit_features(examples: Sequence[Example], answers: Mapping[Question, Answer]) -> Weights:
    """Return Weights without a probe, from a logistic regression on the passages."""
    faithful = [[_features(each, answers) for each in example.faithful if not each.is_settled] for example in examples]
    wrong = [passage for example in examples if (passage := example.wrong_passage()) and not passage.is_settled]
    rows = [row for text in faithful for row in text] + [_features(passage, answers) for passage in wrong]
    vectorizer = DictVectorizer(sparse=False)
    table = vectorizer.fit_transform(rows)
    labels = np.arange(len(rows)) >= len(rows) - len(wrong)
    slopes = _regression(table, labels, [name.endswith(_EITHER_WAY) for name in vectorizer.feature_names_])
    thresholds, sizes = [], []
    for unit, share in FALSE_ALARMS.items():
        texts = [text for text, example in zip(faithful, examples, strict=True) if example.unit == unit and text]
        thresholds.append(float(np.quantile([(vectorizer.transform(text) @ slopes).max() for text in texts], 1 - share)))
        sizes.append(float(np.mean([np.log(len(text)) for text in texts])))
    caution = max((thresholds[1] - thresholds[0]) / (sizes[1] - sizes[0]), 0)
    features = dict(zip(vectorizer.feature_names_, slopes.round(4).tolist(), strict=True))
    return Weights([], [], features, round(thresholds[0], 4), round(caution, 4))


def _regression(table: np.ndarray, labels: np.ndarray, may_be_negative: Sequence[bool]) -> np.ndarray:
    """Return the slopes of a penalised logistic regression. scikit-learn's cannot keep a slope from being negative."""

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        slopes = values[:-1]
        odds = table @ slopes + values[-1]
        errors = expit(odds) - labels
        total = (np.logaddexp(0, odds) - labels * odds).sum() + slopes @ slopes / (2 * _FEATURE_FREEDOM)
        return total, np.append(errors @ table + slopes / _FEATURE_FREEDOM, errors.sum())

    bounds = [(None if free else 0, None) for free in (*may_be_negative, True)]
    return minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x[:-1]


def main() -> None:
    examples = {language: examples_in(language) for language in DEFAULT_MODELS}
    # The Spanish cases are few, and the multilingual model reads the English ones alike.
    training = {"en": examples["en"], "es": examples["es"] + examples["en"]}
    fitted = {}
    for language, name in DEFAULT_MODELS.items():
        model, some = load_entailment_model(name), training[language]
        questions = list(dict.fromkeys(question for example in some for question in example.questions()))
        inferences = {questions[index]: found for index, found in model.infer(questions)}
        weights = fit_features(some, held_out_answers(some, inferences))
        fitted[name] = replace(weights, signature=model.signature.tolist(), probe=fit_probe(some, inferences))
        if language == "en":
            fitted["any other model"] = fit_features(some, answers_for(some, inferences, []))
    WEIGHTS_FILE.write_text(json.dumps({name: asdict(each) for name, each in fitted.items()}) + "\n")


if __name__ == "__main__":
    main()
