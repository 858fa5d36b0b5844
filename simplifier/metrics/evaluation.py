"""A human evaluation as arrays. Sentences, originals, pairs and workers are each numbered from 0."""

import unicodedata
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

VERDICTS = ("S", "F", "E", "N")
"""The candidate was easier (a success), the original was (a failure), they were equal, or neither was understood."""
POINTS = (1, -1, 0, 0)
"""What each of VERDICTS adds to a gain."""
EASIER, PREFERRED = "easier", "preferred"
"""What a chosen text is under the usual question, and under another question for which no word is known."""
MAX_JUDGES = 99
UNCHANGED = -1
"""In place of a pair's number: the system left the sentence as it was."""
ABSENT = -2
"""In place of a pair's number: the system was not run on the sentence, which is then no part of its gain."""
SIDES = ("a", "b")
"""The sides on which the original can stand."""
UNKNOWN_SIDE = -1


def side_number(side: str) -> int:
    """Return the index of a side in SIDES, in any letter case, or UNKNOWN_SIDE for any other text."""
    return SIDES.index(side.lower()) if side.lower() in SIDES else UNKNOWN_SIDE


def numbered(labels: Iterable[Hashable]) -> Array:
    """Return a number for each label, equal for equal labels, in the order of their first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], dtype=int)


def renumbered(numbers: Array) -> tuple[Array, Array]:
    """Return the different whole numbers in ascending order, and the place of each given one among them."""
    if not len(numbers) or np.ptp(numbers) > len(numbers):
        return np.unique(numbers, return_inverse=True)
    # Numbers that lie close together need no sorting.
    lowest = numbers.min()
    occurs = np.bincount(numbers - lowest) > 0
    return np.flatnonzero(occurs) + lowest, (np.cumsum(occurs) - 1)[numbers - lowest]


def document_numbers(originals: Iterable[Hashable], documents: Sequence[str | None]) -> Array | None:
    """Return the number of each sentence's document, or None if no sentence names one.

    A text without a document is a document of its own. A text that stands in several is judged only once, so it
    belongs to just one of them: the first by name, which doesn't depend on the order of the rows.
    """
    if not any(documents):
        return None
    texts = list(originals)
    homes: dict[Hashable, str] = {}
    for text, document in zip(texts, documents, strict=True):
        if document:
            name = unicodedata.normalize("NFC", document)
            homes[text] = min(homes.get(text, name), name)
    return numbered(("document", homes[text]) if text in homes else ("text", text) for text in texts)


@dataclass(frozen=True)
class Votes:
    """Judgements as arrays, with an entry for each. `verdict` is an index into VERDICTS, and `side` into SIDES."""

    pair: Array
    worker: Array
    verdict: Array
    side: Array

    @classmethod
    def of(cls, rows: ArrayLike = ()) -> Self:
        """Return the Votes in rows of pair, worker, verdict and side."""
        return cls(*np.array(rows, dtype=int).reshape(-1, 4).T.copy())

    def rows(self) -> Array:
        return np.column_stack([self.pair, self.worker, self.verdict, self.side])

    def packed(self) -> Array:
        """Return one number for each vote, which differs if anything about the vote does."""
        return (self.pair << 32) + (self.worker << 4) + (self.verdict << 2) + (self.side - UNKNOWN_SIDE)

    def __len__(self) -> int:
        return len(self.pair)

    def __getitem__(self, chosen: Array | slice) -> "Votes":
        if not isinstance(chosen, slice) and chosen.dtype == bool:
            chosen = np.flatnonzero(chosen)  # One search serves all four arrays.
        return Votes(self.pair[chosen], self.worker[chosen], self.verdict[chosen], self.side[chosen])

    def __add__(self, other: "Votes") -> "Votes":
        return Votes(*(np.concatenate([getattr(self, each.name), getattr(other, each.name)]) for each in fields(self)))

    @cached_property
    def points(self) -> Array:
        return np.take(POINTS, self.verdict)


@dataclass(frozen=True)
class Cells:
    """The combinations of a cluster and a worker that have votes. `of_vote` has the cell of each vote."""

    of_vote: Array
    cluster: Array
    worker: Array

    def of_votes(self, chosen: Array) -> "Cells":
        """Return the Cells of only the votes at these positions, without sorting them again."""
        of_vote, is_used = self.of_vote[chosen], np.zeros(len(self.cluster), dtype=bool)
        is_used[of_vote] = True
        used, numbers = np.flatnonzero(is_used), np.empty(len(is_used), dtype=int)
        numbers[used] = np.arange(len(used))
        return Cells(numbers[of_vote], self.cluster[used], self.worker[used])


@dataclass(frozen=True)
class Evaluation:
    """What the statistics need of a study: which system made which pair of which sentence, and the votes."""

    systems: Mapping[str, Array]
    """For each system, the pair that it made of each sentence, or UNCHANGED or ABSENT."""
    originals: Array
    """For each sentence, a number that is equal for equal texts."""
    votes: Votes
    judges: int = 7
    """How many judgements a finished pair has, and an unchanged sentence stands for."""
    baseline: str | None = None
    """Head to head, the system whose output stood in the original's place."""
    stopped: Mapping[str, int] | None = None
    """In a search for the best system, the round after which each dropped system stopped."""
    documents: Array | None = None
    """For each sentence, the number that `document_numbers` gives it."""
    word: str = EASIER
    """What the text that a worker chose is, such as "more faithful". Findings use it."""

    @property
    def inputs(self) -> list[object]:
        """All that it was made from, without what has been computed from that since."""
        own = [getattr(self, each.name) for each in fields(self) if each.name != "votes"]
        return [*own, self.votes.packed()]

    @property
    def clusters(self) -> Array:
        """For each sentence, the unit that intervals take to be independent: its document, or else its original."""
        return self.originals if self.documents is None else self.documents

    @property
    def looks(self) -> int:
        """How often the results could have decided when to stop."""
        return 1 if self.stopped is None else self.judges

    @cached_property
    def pair_count(self) -> int:
        return 1 + max((int(pairs.max(initial=UNCHANGED)) for pairs in self.systems.values()), default=UNCHANGED)

    @cached_property
    def pair_originals(self) -> Array:
        return self._by_pair(self.originals)

    @cached_property
    def pair_clusters(self) -> Array:
        return self.pair_originals if self.documents is None else self._by_pair(self.documents)

    def _by_pair(self, numbers: Array) -> Array:
        """Give each pair the number of its sentence, or the lowest if several sentences give the same pair."""
        lowest = np.full(self.pair_count, numbers.max(initial=0))
        for pairs in self.systems.values():
            np.minimum.at(lowest, pairs[pairs >= 0], numbers[pairs >= 0])
        return lowest

    @cached_property
    def vote_originals(self) -> Array:
        return self.pair_originals[self.votes.pair]

    @cached_property
    def tallies(self) -> Array:
        """A row for each pair, with its count of each verdict."""
        slots = self.votes.pair * len(VERDICTS) + self.votes.verdict
        return np.bincount(slots, minlength=self.pair_count * len(VERDICTS)).reshape(-1, len(VERDICTS))

    @cached_property
    def sizes(self) -> Array:
        """The number of votes on each pair."""
        return self.tallies.sum(axis=1)

    @cached_property
    def pair_gains(self) -> Array:
        """The gain of each pair. It is zero for a pair that nobody has judged, so read it together with `sizes`."""
        return self.tallies @ np.array(POINTS) / np.maximum(self.sizes, 1)

    @cached_property
    def cells(self) -> Cells:
        workers = self.votes.worker.max(initial=0) + 1
        keys = self.pair_clusters[self.votes.pair] * workers + self.votes.worker
        distinct, of_vote = np.unique(keys, return_inverse=True)
        return Cells(of_vote, *np.divmod(distinct, workers))

    def changed_share(self, system: str) -> float:
        """Return the share of its sentences that a system changed."""
        pairs = self.systems[system]
        return int((pairs >= 0).sum()) / max(int((pairs != ABSENT).sum()), 1)

    def with_votes(self, votes: Votes) -> "Evaluation":
        return replace(self, votes=votes)

    def on_sentences(self, chosen: Array) -> "Evaluation":
        """Return the evaluation of only the sentences that the mask chooses."""
        systems = {name: pairs[chosen] for name, pairs in self.systems.items()}
        return self._of(systems, self.originals[chosen], self.clusters[chosen])

    def as_one_system(self, name: str, pairs: Sequence[int] | Array) -> "Evaluation":
        """Return an evaluation in which these pairs are the outputs of one system, which changed every sentence."""
        return self._of({name: np.asarray(pairs, dtype=int)}, self.pair_originals[pairs], self.pair_clusters[pairs])

    def _of(self, systems: Mapping[str, Array], originals: Array, clusters: Array) -> "Evaluation":
        is_kept = np.zeros(self.pair_count, dtype=bool)
        for pairs in systems.values():
            is_kept[pairs[pairs >= 0]] = True
        votes, documents = self.votes[is_kept[self.votes.pair]], None if self.documents is None else clusters
        return replace(self, systems=systems, originals=originals, documents=documents, votes=votes)
