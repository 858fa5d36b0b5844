"""Fit the weights of the check of facts on the development cases: python -m benchmarks.fact_fitting"""

import json
import random
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING, get_args

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from benchmarks.fact_cases import PLAIN_NEGATION, Case, Span, read_cases, without_word
from simplifier.alignment.aligner import Aligner
from simplifier.alignment.links import ScoredPair
from simplifier.backends import ENTAILMENT_MODELS, load_entailment_model
from simplifier.faithfulness.evidence import Answer, Evidence, Question
from simplifier.faithfulness.pairing import LEAST_CHANCE, ORIGINAL, REWRITE, SIDES
from simplifier.faithfulness.passages import passages_of
from simplifier.faithfulness.records import Kind
from simplifier.faithfulness.scoring import USUAL_NOTE, WEIGHTS_FILE, Weights

if TYPE_CHECKING:
    from simplifier.backends.entailment import Inference

FALSE_ALARMS = {"sentences": 0.08, "documents": 0.16}
"""The share of faithful rewrites that the thresholds are set to flag."""
FOLDS = 5
_PROBE_FREEDOM, _FEATURE_FREEDOM = 0.003, 2
# These features can only lower the odds of an error. Every other one can only raise them.
_EXCUSES = ("bias", "length", "may be a title")
_REST_OF_A_WORD, _TWO_WORDS = re.compile(r"\w*"), re.compile(r" ?\w+(?: \w+)?")
KINDS = get_args(Kind)
Inferences = Mapping[Question, "Inference"]


@dataclass
class Example:
    """A Case, with the passages of its faithful and of its faulty rewrite. A derived Case has only the second."""

    case: Case
    unit: str
    fold: int
    faithful: list[Evidence]
    faulty: list[Evidence]

    def questions(self) -> Iterator[Question]:
        return filter(None, (passage.question(side) for passage in self.faithful + self.faulty for side in SIDES))

    def wrong_spans(self) -> tuple[Span | None, Span | None]:
        """Return the words of the original and of the faulty rewrite that the other text does not support."""
        if self.case.kind == "omission":
            return self.case.source, None
        start, end = self.case.error
        # Where a word was only deleted, the words after it say what is wrong.
        following = (_TWO_WORDS if end - start <= 1 else _REST_OF_A_WORD).match(self.case.faulty, end)
        return self.case.source, (start, following.end() if following else end)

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


def examples_in(language: str, align: Callable[[Sequence[str], Sequence[str]], list[ScoredPair]]) -> list[Example]:
    examples, rng = [], random.Random(0)
    for unit in FALSE_ALARMS:
        for number, case in enumerate(read_cases("development", unit, language)):
            faithful, faulty = (
                passages_of(case.original, each, language, align) for each in (case.faithful, case.faulty)
            )
            fold = number // len(KINDS) % FOLDS
            examples.append(Example(case, unit, fold, faithful, faulty))
            for each in _derived(case, faithful, rng):
                examples.append(Example(each, unit, fold, [], passages_of(each.original, each.faulty, language, align)))
    return examples


def _derived(case: Case, passages: Sequence[Evidence], rng: random.Random) -> Iterator[Case]:
    """Yield further faulty rewrites: without a passage, with one that the original lacks, and without a "no".

    The written cases have too few of these errors to learn what they do to the pairing of a whole document.
    """
    paired = [each for each in passages if all(len(side) == 1 for side in each.sentences) and not each.is_settled]
    if len(paired) >= 2:
        lost, added = rng.sample(paired, 2)
        shorter = _without(case.faithful, lost.sentences[REWRITE][0])
        yield replace(case, kind="omission", faulty=shorter, source=lost.sentences[ORIGINAL][0])
        [source], [said] = added.sentences
        original, faithful = _without(case.original, source), _without(case.faithful, said)
        yield replace(case, kind="addition", original=original, faithful=faithful, faulty=case.faithful, source=None)
    negations = list(PLAIN_NEGATION.finditer(case.faithful))
    for negation in rng.sample(negations, min(len(negations), 3 if paired else 1)):
        yield replace(case, kind="negation", faulty=without_word(case.faithful, negation.span()), source=None)


def _without(text: str, span: Span) -> str:
    return text[: span[0]] + text[span[1] :]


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
                if (
                    span
                    and (asked := passage.question(side))
                    and any(_overlap(span, each) for each in passage.sentences[side])
                ):
                    found, text = inferences[asked], passage.sides[side].own
                    places = [text.place_in_whole((end - 1, end)) for _, end in text.places_of(found.offsets)]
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
    return {
        question: Answer(each.odds, each.offsets, weights.suspicion(each.states)) for question, each in found.items()
    }


def held_out_answers(examples: Sequence[Example], inferences: Inferences) -> dict[Question, Answer]:
    """Return each Example's Answers by a probe that was fitted without it, as a new text's would be."""
    answers: dict[Question, Answer] = {}
    for fold in range(FOLDS):
        probe = fit_probe([each for each in examples if each.fold != fold], inferences)
        answers |= answers_for([each for each in examples if each.fold == fold], inferences, probe)
    return answers


def _features(passage: Evidence, answers: Mapping[Question, Answer]) -> dict[str, float]:
    return passage.features(passage.answers(answers))


def fit_kinds(examples: Sequence[Example], answers: Mapping[Question, Answer]) -> Weights:
    """Return Weights without a probe, from a logistic regression on the passages.

    The thresholds are set on the Examples that are in the language of the first.
    """
    faithful = [[_features(each, answers) for each in example.faithful if not each.is_settled] for example in examples]
    rows = [row for text in faithful for row in text]
    labels = [len(KINDS)] * len(rows)
    for example in examples:
        if (passage := example.wrong_passage()) and not passage.is_settled:
            rows.append(_features(passage, answers))
            labels.append(KINDS.index(example.case.kind.replace("opposite", "contradiction")))
    vectorizer = DictVectorizer(sparse=False)
    table = vectorizer.fit_transform(row | {"bias": 1} for row in rows)
    names = vectorizer.feature_names_
    slopes = _regression(table, np.array(labels), names).round(3)
    kinds = {
        kind: {n: s for n, s in zip(names, own.tolist(), strict=True) if s}
        for kind, own in zip(KINDS, slopes.T, strict=True)
    }
    thresholds, sizes = [], []
    for unit, share in FALSE_ALARMS.items():
        is_used = [(each.unit, each.case.language) == (unit, examples[0].case.language) for each in examples]
        texts = list(filter(None, compress(faithful, is_used)))
        highest = [
            logsumexp(vectorizer.transform(row | {"bias": 1} for row in text) @ slopes, 1).max() for text in texts
        ]
        thresholds.append(float(np.quantile(highest, 1 - share)))
        sizes.append(float(np.mean([np.log(min(len(text), USUAL_NOTE)) for text in texts])))
    caution = max((thresholds[1] - thresholds[0]) / (sizes[1] - sizes[0]), 0)
    return Weights([], [], kinds, round(thresholds[0], 4), round(caution, 4))


def _regression(table: np.ndarray, labels: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """Return a column of slopes for each kind of error against the last label, which is no error.

    It is a penalised multinomial regression. scikit-learn's cannot be told which sign a slope must have.
    """
    is_label = np.eye(len(KINDS) + 1)[labels]
    penalty = np.array([0 if name == "bias" else 1 / _FEATURE_FREEDOM for name in names])[:, None]

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        slopes = values.reshape(len(names), len(KINDS))
        chances = log_softmax(np.pad(table @ slopes, ((0, 0), (0, 1))), 1)
        gradient = table.T @ (np.exp(chances) - is_label)[:, :-1] + penalty * slopes
        return (penalty * slopes**2).sum() / 2 - (chances * is_label).sum(), gradient.ravel()

    bounds = [(None, 0) if name.endswith(_EXCUSES) else (0, None) for name in names for _ in KINDS]
    return minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x.reshape(len(names), len(KINDS))


def main() -> None:
    examples = {
        language: examples_in(language, Aligner(language=language, threshold=LEAST_CHANCE).scored_pairs)
        for language in ENTAILMENT_MODELS
    }
    # The Spanish cases are few, and the multilingual model reads the English ones alike.
    training = {"en": examples["en"], "es": examples["es"] + examples["en"]}
    fitted = {}
    for language, name in ENTAILMENT_MODELS.items():
        model, some = load_entailment_model(name), training[language]
        questions = list(dict.fromkeys(question for example in some for question in example.questions()))
        inferences = {questions[index]: found for index, found in model.infer(questions)}
        weights = fit_kinds(some, held_out_answers(some, inferences))
        fitted[name] = replace(weights, signature=model.signature.tolist(), probe=fit_probe(some, inferences))
        if language == "en":
            fitted["any other model"] = fit_kinds(some, answers_for(some, inferences, []))
    WEIGHTS_FILE.write_text(json.dumps({name: asdict(each) for name, each in fitted.items()}) + "\n")


if __name__ == "__main__":
    main()
