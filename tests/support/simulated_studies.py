"""Studies with simulated votes, whose true gains are known exactly.

A vote is decisive (S or F) with its pair's chance, and then S if a normal score is positive. The score is the pair's
level plus effects of the original, the pair, the worker and the worker's taste for the system, plus noise. All are
normal, so the level that gives a wanted share of S has a closed form.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from annotations.files.datasets import read_dataset
from annotations.files.text import InputFile
from simplifier.metrics.evaluation import UNCHANGED, VERDICTS, Evaluation, Votes, numbered
from simplifier.metrics.paper import PAPER_COUNTS
from simplifier.metrics.search import clearly_behind, remaining
from simplifier.text import canonical

JUDGES = 7


@dataclass(frozen=True)
class Crowd:
    """The simulated workers of a study, and how much they and the pairs differ."""

    workers: int
    differing: bool = True
    skewed: bool = False
    pair_spread: float = 0.8
    document_spread: float = 0.5
    """How much a system's outputs differ from one document to the next, where the sentences have documents."""

    def __str__(self):
        kind, loads = "differing" if self.differing else "alike", "skewed" if self.skewed else "even"
        return f"{self.workers} {kind} workers, {loads} workloads"

    def effects(self):
        """Return the standard deviations of the effects of original, pair, worker and taste. The noise's is 1."""
        return (0.6 * self.pair_spread, 0.8 * self.pair_spread, *((0.4, 0.2) if self.differing else (0, 0)))

    def panels(self, chance, pairs, judges):
        """Draw different workers for each pair. In a skewed crowd, the nth comes 1/n as often as the first."""
        slowness = np.arange(1, self.workers + 1) if self.skewed else 1
        return np.argsort(chance.exponential(size=(pairs, self.workers)) * slowness, axis=1)[:, :judges]


@dataclass(frozen=True)
class Layout:
    """Outputs that are yet to be judged, with each pair's expected shares of S and of F."""

    outputs: Evaluation
    easier: np.ndarray
    harder: np.ndarray

    def true_gains(self):
        """Return each system's expected gain on these very sentences, and not on their population."""
        expected = np.append(self.easier - self.harder, 0)
        return {name: expected[pairs].mean() for name, pairs in self.outputs.systems.items()}


def evaluation_of(**systems):
    """Build an Evaluation from each system's sentences: None if unchanged, else the verdicts of workers 0, 1, 2…"""
    rows, pairs, count = [], {name: [] for name in systems}, 0
    for name, sentences in systems.items():
        for verdicts in sentences:
            pairs[name].append(UNCHANGED if verdicts is None else count)
            rows += [(count, w, VERDICTS.index(each), (w + count) % 2) for w, each in enumerate(verdicts or "")]
            count += verdicts is not None
    return Evaluation({name: np.array(each) for name, each in pairs.items()}, np.arange(len(sentences)), Votes.of(rows))


def random_layout(chance, sentences, gains, changed=0.55, decisive=0.69, shared=0.0):
    """Return a Layout of systems that have these gains on the population of sentences.

    For a share `shared` of the changed sentences, all systems give the same output, whose gain is 0.
    The default shares of changed sentences and of decisive votes are the paper's, over all its systems.
    """
    is_shared = chance.random(sentences) < shared * changed
    is_own = ~is_shared & (chance.random((len(gains), sentences)) < changed * (1 - shared) / (1 - shared * changed))
    pairs = np.full(is_own.shape, UNCHANGED)
    pairs[is_own] = np.arange(is_own.sum())
    pairs[:, is_shared] = is_own.sum() + np.arange(is_shared.sum())
    means = np.array(list(gains.values()))[np.nonzero(is_own)[0]] / (changed * (1 - shared))
    means = np.append(means, np.zeros(is_shared.sum()))
    outputs = Evaluation(dict(zip(gains, pairs, strict=True)), np.arange(sentences), Votes.of())
    return Layout(outputs, (decisive + means) / 2, (decisive - means) / 2)


def in_documents(chance, layout, count, uneven=False):
    """Divide a Layout's sentences among documents. If `uneven`, a tenth are over three times the median length."""
    lengths = chance.lognormal(size=count) if uneven else np.ones(count)
    sentences = len(layout.outputs.originals)
    documents = np.searchsorted(np.cumsum(lengths) / lengths.sum(), (np.arange(sentences) + 0.5) / sentences)
    return replace(layout, outputs=replace(layout.outputs, documents=numbered(documents)))


def published_layout(table, fitted=True):
    """Return a Layout of the real outputs of the paper's six systems, in its order and with its rates of S and F.

    A pair that systems share starts at the mean of their rates. That blurs the systems together, so `fitted`
    then moves the pairs as little as gives each system the paper's mean gain on its changes again.
    """
    file = read_dataset(InputFile(table.name, table.read_bytes()))
    originals, numbers = [canonical(text) for text in file.originals], {}

    def pair(original, output):
        key = original, canonical(output or original)
        return UNCHANGED if key[0] == key[1] else numbers.setdefault(key, len(numbers))

    published = dict(list(PAPER_COUNTS.items())[1:])
    pairs = [np.array([*map(pair, originals, outputs)]) for outputs in file.systems.values()]
    uses = np.array([np.bincount(each[each != UNCHANGED], minlength=len(numbers)) for each in pairs])
    counts = np.array([[each[verdict] for verdict in "SFEN"] for each in published.values()])
    rates = counts[:, :2] / counts.sum(axis=1, keepdims=True)
    easier, harder = (uses.T @ rates / uses.sum(axis=0)[:, None]).T
    if fitted:
        means = uses / uses.sum(axis=1, keepdims=True)
        shift = np.linalg.lstsq(means, rates[:, 0] - rates[:, 1] - means @ (easier - harder))[0] / 2
        easier, harder = easier + shift, harder - shift
    outputs = Evaluation(dict(zip(published, pairs, strict=True)), numbered(originals), Votes.of())
    return Layout(outputs, easier, harder)


def judge(chance, layout, crowd, finished=1.0, judges=JUDGES):
    """Return a Layout's Evaluation with simulated votes, in serving order: by round, and within a round at random."""
    outputs, count = layout.outputs, layout.outputs.pair_count
    order = chance.permutation(count)
    seats = np.arange(round(finished * judges * count))
    pair = order[seats % count]
    worker = crowd.panels(chance, count, judges)[pair, seats // count]
    maker = np.zeros(count + 1, dtype=int)
    for number, pairs in enumerate(outputs.systems.values()):
        maker[pairs] = number
    decisive = layout.easier + layout.harder
    effects = [*crowd.effects()]
    units = [outputs.pair_originals[pair], pair, worker, worker * len(outputs.systems) + maker[pair]]
    if outputs.documents is not None:
        effects.append(crowd.document_spread)
        units.append(outputs.pair_clusters[pair] * len(outputs.systems) + maker[pair])
    level = ndtri(layout.easier / decisive) * np.sqrt(1 + np.square(effects).sum())
    score = level[pair] + chance.normal(size=len(pair))
    for spread, unit in zip(effects, units, strict=True):
        score += spread * chance.normal(size=unit.max(initial=0) + 1)[unit]
    verdict = np.where(chance.random(len(pair)) < decisive[pair], score < 0, 2)
    return replace(outputs, votes=Votes(pair, worker, verdict, (seats // count + pair) % 2), judges=judges)


def search(full):
    """Replay a finished study as a search for the best system. Yields the evaluation after each round."""
    rounds = np.arange(len(full.votes)) // full.pair_count
    is_bought = np.zeros(len(full.votes), dtype=bool)
    so_far = replace(full, stopped={})
    for number in range(full.judges):
        wanted = np.concatenate([full.systems[name] for name in remaining(so_far)])
        is_bought |= (rounds == number) & np.isin(full.votes.pair, wanted)
        so_far = so_far.with_votes(full.votes[is_bought])
        so_far = replace(so_far, stopped=so_far.stopped | dict.fromkeys(clearly_behind(so_far), number + 1))
        yield so_far
        if len(remaining(so_far)) == 1:
            return
