"""Fit the classifier's weights: python -m simplifier.alignment.fitting en=ENGLISH.jsonl es=SPANISH.jsonl"""

import random
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from simplifier.alignment.aligner import Encoder
from simplifier.alignment.candidates import Candidates
from simplifier.alignment.classifier import HOPELESS, WEIGHTS_FILE, Classifier, Model
from simplifier.alignment.doubts import is_doubtful, opinions
from simplifier.alignment.features import context_features, describe, texts_to_encode
from simplifier.alignment.known import Known, read_known, rearrangements, without_copies
from simplifier.alignment.settings import DEFAULT_ENCODER
from simplifier.backends import load_encoder

NETWORK = {"hidden_layer_sizes": (24,), "alpha": 0.5, "batch_size": 512, "learning_rate_init": 0.003, "max_iter": 20}
TREES = {"max_iter": 150, "learning_rate": 0.1, "min_samples_leaf": 100, "max_features": 0.2, "l2_regularization": 10}
AVERAGED_NETWORKS, DEPTH = 2, 4
# Weights for entailment are fitted only from this many doubtful pairs that are links, and as many that are not.
FEWEST_DOUBTS = 20
Member = TypeVar("Member")


@dataclass(frozen=True)
class Example:
    """The candidates of one pair of documents, with their features and whether each is a true link."""

    candidates: Candidates
    features: np.ndarray
    labels: np.ndarray


class Doubts(NamedTuple):
    """The doubtful candidates of one pair of documents, with their `opinions` and whether each is a true link."""

    language: str
    evidence: np.ndarray
    labels: np.ndarray


class Fold(NamedTuple):
    """A classifier, the documents that it never saw, and its Doubts about them."""

    classifier: Classifier
    documents: list[Known]
    doubts: list[Doubts]


def examples(documents: Sequence[Known], encoder: Encoder) -> list[Example]:
    """Return Examples of the documents and of rearrangements of them.

    The rearrangements keep the classifier from learning how these particular documents were made.
    """
    rng, everything = random.Random(0), list(documents)
    for language in sorted({each.language for each in documents}):
        everything += rearrangements([each for each in documents if each.language == language], rng)
    everything = [without_copies(each) for each in everything if each.source and each.target]
    encoder.encode([text for each in everything for text in texts_to_encode(each.source, each.target, each.language)])
    return [_example(each, encoder) for each in everything]


def _example(document: Known, encoder: Encoder) -> Example:
    vectors = encoder.encode(texts_to_encode(document.source, document.target, document.language))
    candidates, features = describe(document.source, document.target, vectors, document.language)
    pairs = zip(candidates.source.tolist(), candidates.target.tolist(), strict=True)
    return Example(candidates, features, np.array([pair in document.links for pair in pairs]))


def fit(training: Sequence[Example], unrelated: float) -> Classifier:
    """Fit the first model to the texts' features, and the second to the candidates that the first finds hopeful."""
    labels = np.concatenate([each.labels for each in training])
    first = _fit_model(np.concatenate([each.features for each in training]), labels)
    rough = [first.chances(each.features) for each in training]
    in_context = [
        context_features(each.candidates, each.features, chances)[chances > HOPELESS]
        for each, chances in zip(training, rough, strict=True)
    ]
    return Classifier(
        first, _fit_model(np.concatenate(in_context), labels[np.concatenate(rough) > HOPELESS]), unrelated
    )


def _fit_model(features: np.ndarray, labels: np.ndarray) -> Model:
    return Model(*_fit_network(features, labels), *_fit_trees(features, labels))


def _fit_network(features: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit several networks, and return the hidden and output layers of one wider network that averages them.

    The scaling of their inputs is folded into the hidden layer.
    """
    scaler = StandardScaler().fit(features)
    with warnings.catch_warnings(action="ignore"):  # Stopping before convergence is meant.
        fitted = [
            MLPClassifier(**NETWORK, random_state=seed).fit(scaler.transform(features), labels)
            for seed in range(AVERAGED_NETWORKS)
        ]
    hidden = np.hstack([each.coefs_[0] for each in fitted]) / scaler.scale_[:, None]
    bias = np.hstack([each.intercepts_[0] for each in fitted]) - scaler.mean_ @ hidden
    output = np.r_[*(each.coefs_[1][:, 0] for each in fitted), sum(each.intercepts_[1] for each in fitted)]
    return np.vstack([hidden, bias]), output.astype(float) / AVERAGED_NETWORKS


def _fit_trees(features: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fit boosted trees, and return their columns, limits and leaves as a Model holds them.

    Each tree is filled out to its full depth, so that all can be walked at once. scikit-learn has no public way to read
    these trees. Its private attributes are used only here, when the weights are fitted, and never when aligning.
    """
    fitted = HistGradientBoostingClassifier(**TREES, max_depth=DEPTH, early_stopping=False, random_state=0)
    fitted.fit(features, labels)
    forks, trees = 2**DEPTH - 1, []
    for [predictor] in fitted._predictors:
        nodes = [predictor.nodes[0]]
        for k in range(forks):
            nodes += [nodes[k] if nodes[k]["is_leaf"] else predictor.nodes[nodes[k][way]] for way in ("left", "right")]
        trees.append(nodes)
    full = np.array(trees)
    leaves = full["value"][:, forks:] + fitted._baseline_prediction.item() / len(trees)
    return full["feature_idx"][:, :forks].astype(int), full["num_threshold"][:, :forks], leaves


def doubts_of(classifier: Classifier, documents: Sequence[Known], encoder: Encoder) -> list[Doubts]:
    """Return the Doubts of each document. The classifier must not have seen them, or it would have too few."""
    found = []
    for document in map(without_copies, documents):
        if document.source and document.target:
            example = _example(document, encoder)
            chances = classifier.chances(example.candidates, example.features)
            evidence = opinions(example.candidates, chances, document.source, document.target, document.language)
            found.append(Doubts(document.language, evidence, example.labels[is_doubtful(chances)]))
    return found


def with_entailment(classifier: Classifier, doubts: Sequence[Doubts]) -> Classifier:
    """Return the classifier with weights for the entailment model's opinions.

    Each language has its own model, and so its own weights. One with too few doubtful pairs gets none.
    """
    weights = {}
    for language in sorted({each.language for each in doubts}):
        own = [each for each in doubts if each.language == language]
        evidence, labels = np.vstack([each.evidence for each in own]), np.concatenate([each.labels for each in own])
        if min(labels.sum(), (~labels).sum()) >= FEWEST_DOUBTS:
            weights[language] = LogisticRegression(fit_intercept=False).fit(evidence, labels).coef_[0].tolist()
    return replace(classifier, entailment=weights)


def cross_validation(corpora: Sequence[Sequence[Known]], encoder: Encoder, folds: int = 5, runs: int = 1) -> list[Fold]:
    """Return the Folds. Both a Fold's classifier and its weights for entailment are fitted to the other Folds.

    Neighbouring documents share a subject, so each corpus is cut into runs of them, which are dealt out to the folds in
    turn. Each fold gets `runs` of them, so another number gives another split.
    """
    parts: list[list[Known]] = [[] for _ in range(folds)]
    for corpus in corpora:
        for number, document in enumerate(corpus):
            parts[_run_of(number, len(corpus), folds * runs) % folds].append(document)
    described = [examples(part, encoder) for part in parts]
    classifiers = [fit(_all_but(k, described), encoder.unrelated) for k in range(folds)]
    doubts = [doubts_of(classifier, part, encoder) for classifier, part in zip(classifiers, parts, strict=True)]
    return [Fold(with_entailment(classifiers[k], _all_but(k, doubts)), parts[k], doubts[k]) for k in range(folds)]


def _all_but(held_out: int, parts: Sequence[Sequence[Member]]) -> list[Member]:
    return [each for k, part in enumerate(parts) if k != held_out for each in part]


def _run_of(number: int, documents: int, runs: int) -> int:
    """Return which of `runs` runs of nearly equal length the document with this number is in."""
    return ((number + 1) * runs - 1) // documents


def main(arguments: Sequence[str]) -> None:
    if not arguments or not all("=" in each for each in arguments):
        sys.exit(__doc__)
    files = [each.split("=", 1) for each in arguments]
    corpora = [read_known(Path(path), language) for language, path in files]
    encoder = load_encoder(DEFAULT_ENCODER)
    classifier = fit(examples([each for corpus in corpora for each in corpus], encoder), encoder.unrelated)
    doubts = [each for fold in cross_validation(corpora, encoder) for each in fold.doubts]
    with_entailment(classifier, doubts).save(WEIGHTS_FILE)


if __name__ == "__main__":
    main(sys.argv[1:])
