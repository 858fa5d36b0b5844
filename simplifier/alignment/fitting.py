"""Fit the classifier's weights: python -m simplifier.alignment.fitting en=ENGLISH.jsonl es=SPANISH.jsonl"""

import random
import sys
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from simplifier.alignment.aligner import Encoder
from simplifier.alignment.candidates import Candidates
from simplifier.alignment.classifier import HOPELESS, WEIGHTS_FILE, Classifier, Network
from simplifier.alignment.context import context_features
from simplifier.alignment.features import describe
from simplifier.alignment.known import Known, read_known, rearrangements
from simplifier.alignment.settings import DEFAULT_ENCODER
from simplifier.backends import load_encoder

HIDDEN_UNITS, PENALTY, EPOCHS, AVERAGED_NETWORKS = 24, 0.3, 25, 3


@dataclass(frozen=True)
class Example:
    candidates: Candidates
    features: np.ndarray
    labels: np.ndarray


def examples(documents: Sequence[Known], encoder: Encoder) -> list[Example]:
    """The documents, and rearrangements of them that keep the classifier from learning how they were made."""
    rng, everything = random.Random(0), list(documents)
    for language in sorted({each.language for each in documents}):
        everything += rearrangements([each for each in documents if each.language == language], rng)
    everything = [each for each in everything if each.source and each.target]
    encoder.encode([sentence for each in everything for sentence in (*each.source, *each.target)])
    return [_example(each, encoder) for each in everything]


def _example(document: Known, encoder: Encoder) -> Example:
    vectors = encoder.encode([*document.source, *document.target])
    candidates, features = describe(document.source, document.target, vectors, document.language)
    pairs = zip(candidates.source.tolist(), candidates.target.tolist(), strict=True)
    return Example(candidates, features, np.array([pair in document.links for pair in pairs]))


def fit(training: Sequence[Example], unrelated: float) -> Classifier:
    labels = np.concatenate([each.labels for each in training])
    first = _fit_network(np.concatenate([each.features for each in training]), labels, networks=1)
    rough = [first.chances(each.features) for each in training]
    in_context = [
        context_features(each.candidates, each.features, chances)[chances > HOPELESS]
        for each, chances in zip(training, rough, strict=True)
    ]
    second = _fit_network(np.concatenate(in_context), labels[np.concatenate(rough) > HOPELESS], AVERAGED_NETWORKS)
    return Classifier(first, second, unrelated)


def _fit_network(features: np.ndarray, labels: np.ndarray, networks: int) -> Network:
    """The mean of several networks' log odds, with the scaling of their inputs, as one wider network."""
    scaler = StandardScaler().fit(features)
    with warnings.catch_warnings(action="ignore"):  # Stopping before convergence is meant.
        fitted = [
            MLPClassifier(
                (HIDDEN_UNITS,),
                alpha=PENALTY,
                batch_size=512,
                learning_rate_init=0.003,
                max_iter=EPOCHS,
                random_state=n,
            ).fit(scaler.transform(features), labels)
            for n in range(networks)
        ]
    hidden = np.hstack([each.coefs_[0] for each in fitted]) / scaler.scale_[:, None]
    bias = np.hstack([each.intercepts_[0] for each in fitted]) - scaler.mean_ @ hidden
    output = np.r_[*(each.coefs_[1][:, 0] for each in fitted), sum(each.intercepts_[1] for each in fitted)]
    return Network(np.vstack([hidden, bias]), output / networks)


def cross_validation(
    corpora: Sequence[Sequence[Known]], encoder: Encoder, folds: int = 5
) -> Iterator[tuple[Classifier, list[Known]]]:
    """Classifiers, each with the documents that it never saw. Neighbours share a subject, so folds are runs of them."""
    parts = [
        [each for corpus in corpora for each in corpus[len(corpus) * k // folds : len(corpus) * (k + 1) // folds]]
        for k in range(folds)
    ]
    described = [examples(part, encoder) for part in parts]
    for held_out, part in enumerate(parts):
        training = [each for k, some in enumerate(described) if k != held_out for each in some]
        yield fit(training, encoder.unrelated), part


def main(arguments: Sequence[str]) -> None:
    if not arguments or not all("=" in each for each in arguments):
        sys.exit(__doc__)
    files = [each.split("=", 1) for each in arguments]
    documents = [each for language, path in files for each in read_known(Path(path), language)]
    encoder = load_encoder(DEFAULT_ENCODER)
    fit(examples(documents, encoder), encoder.unrelated).save(WEIGHTS_FILE)


if __name__ == "__main__":
    main(sys.argv[1:])
