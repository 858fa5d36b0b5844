"""The aligner: CLARA-MeD's best match by cosine (Campillos-Llanos et al., 2022), or a classifier over more evidence."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, Protocol

import numpy as np
from scipy.special import expit

from simplifier.alignment.classifier import Classifier, load_classifier
from simplifier.alignment.documents import DocumentPair, listed
from simplifier.alignment.doubts import is_doubtful, opinions
from simplifier.alignment.features import describe, texts_to_encode
from simplifier.alignment.links import Link, ScoredPair, grouped
from simplifier.alignment.settings import Settings
from simplifier.alignment.similarity import Space
from simplifier.backends import entailment_model_name, load_encoder, load_entailment_model
from simplifier.checks import checked_texts, with_settings

# Documents are encoded in groups of about this many sentences. That is enough to fill batches of equal length, and it
# bounds memory however many documents there are.
SENTENCES_AT_ONCE = 2000
Places = dict[str, list[int]]
"""Where each different sentence of a document stands."""


class Encoder(Protocol):
    """What the aligner needs of a sentence encoder. `backends.encoder.SentenceEncoder` is one."""

    unrelated: float
    revision: str | None
    precision: str

    def encode(self, sentences: Sequence[str]) -> np.ndarray: ...


class Aligner:
    """Links the sentences of a professional document to those of its lay version.

    Make one with `Aligner()`, or with settings, such as `Aligner(language="es", threshold=0.8)`.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        encoder: Encoder | None = None,
        classifier: Classifier | None = None,
        **named: Any,
    ) -> None:
        self.settings, self._encoder = with_settings(settings, Settings, named), encoder
        self.classifier = classifier or load_classifier()
        self._has_asked_opinion = False

    @cached_property
    def encoder(self) -> Encoder:
        return self._encoder or load_encoder(self.settings.model)

    def provenance(self) -> dict[str, str | None]:
        """Return what the scores so far depend on: the encoder and, once it has been asked, the entailment model."""
        found = {"model_revision": self.encoder.revision, "precision": self.encoder.precision}
        if self._has_asked_opinion:
            model = load_entailment_model(name := entailment_model_name(self.settings.language))
            found.update(
                entailment_model=name, entailment_revision=model.revision, entailment_precision=model.precision
            )
        return found

    def align(self, source: Sequence[str], target: Sequence[str]) -> list[Link]:
        """Return the links between a professional document's sentences and a lay one's."""
        document = DocumentPair("", listed(checked_texts("source", source)), listed(checked_texts("target", target)))
        return next(self.align_all([document]))[1]

    def align_all(self, documents: Iterable[DocumentPair]) -> Iterator[tuple[DocumentPair, list[Link]]]:
        """Yield each pair of documents with its links, in the order given."""
        for group in _groups(documents):
            texts = list(dict.fromkeys(text for each in group if not each.is_aligned for text in self._texts(each)))
            vectors = dict(zip(texts, self.encoder.encode(texts), strict=True)) if texts else {}
            for document in group:
                yield document, self._links(document, vectors)

    def scored_pairs(self, source: Sequence[str], target: Sequence[str]) -> list[ScoredPair]:
        """Return every pair of sentences whose probability of being linked is above the threshold, ungrouped.

        The probabilities are those of the method "quick", so no entailment model is loaded.
        """
        rows, columns = places_of(source), places_of(target)
        if not rows or not columns:
            return []
        texts = texts_to_encode(list(rows), list(columns), self.settings.language)
        return self._chances(rows, columns, self.encoder.encode(texts), ask_opinion=False)

    def _texts(self, document: DocumentPair) -> list[str]:
        """Return the texts whose vectors the method needs for a pair of documents."""
        source, target = (list(places_of(side.sentences)) for side in (document.source, document.target))
        if self.settings.method == "paper":
            return [*source, *target]
        return texts_to_encode(source, target, self.settings.language)

    def _links(self, document: DocumentPair, vectors: dict[str, np.ndarray]) -> list[Link]:
        source, target, unit = document.source, document.target, self.settings.unit
        if document.is_aligned:
            return [Link((number,), (number,), 1.0) for number in range(len(source.sentences))]
        rows, columns = places_of(source.sentences), places_of(target.sentences)
        if not rows or not columns:
            return []
        own_vectors = np.stack([vectors[each] for each in self._texts(document)])
        if self.settings.method == "paper":
            pairs = self._best_cosines(rows, columns, own_vectors)
        else:
            pairs = self._chances(rows, columns, own_vectors, ask_opinion=self.settings.method == "learned")
        if unit == "paragraph":
            # An encoder reads only the start of a long text, so paragraphs are linked through their sentences.
            by_score = sorted(pairs, key=lambda pair: pair[2])
            best = {(source.paragraphs[i], target.paragraphs[j]): score for i, j, score in by_score}
            pairs = [(i, j, score) for (i, j), score in best.items()]
        elif self.settings.method == "paper":
            return [Link((i,), (j,), score) for i, j, score in sorted(pairs)]
        return grouped(pairs, source.units(unit), target.units(unit))

    def _chances(self, source: Places, target: Places, vectors: np.ndarray, *, ask_opinion: bool) -> list[ScoredPair]:
        """Return the pairs of sentences whose probability is above the threshold.

        With `ask_opinion`, the entailment model has a say in the pairs about which the classifier is in doubt.
        """
        professional, lay, language = list(source), list(target), self.settings.language
        stretch = (1 - self.classifier.unrelated) / max(1 - self.encoder.unrelated, 0.01)
        candidates, features = describe(professional, lay, vectors, language, stretch)
        chances = self.classifier.chances(candidates, features)
        doubtful = is_doubtful(chances)
        if ask_opinion and doubtful.any() and (weights := self.classifier.entailment.get(language)):
            evidence = opinions(candidates, chances, professional, lay, language)
            chances[doubtful], self._has_asked_opinion = expit(evidence @ weights), True
        scored = zip(candidates.source, candidates.target, chances, strict=True)
        rows, columns = list(source.values()), list(target.values())
        likely = [(rows[i], columns[j], float(chance)) for i, j, chance in scored if chance > self.settings.cutoff]
        return list(spread_over_copies(likely, max(map(max, rows)) + 1, max(map(max, columns)) + 1))

    def _best_cosines(self, source: Places, target: Places, vectors: np.ndarray) -> list[ScoredPair]:
        """Pair each professional sentence with its nearest lay one, if their cosine is above the threshold."""
        rows = chain.from_iterable(Space(vectors).across(range(len(source)), range(len(source), len(vectors))))
        columns = list(target.values())
        return [
            (i, columns[cosines.argmax()][0], min(float(cosines.max()), 1.0))
            for copies, cosines in zip(source.values(), rows, strict=True)
            if cosines.max() > self.settings.cutoff
            for i in copies
        ]


def _groups(documents: Iterable[DocumentPair]) -> Iterator[list[DocumentPair]]:
    """Yield the documents in groups of about SENTENCES_AT_ONCE sentences."""
    group: list[DocumentPair] = []
    size = 0
    for document in documents:
        group.append(document)
        size += len(document.source.sentences) + len(document.target.sentences)
        if size >= SENTENCES_AT_ONCE:
            yield group
            group, size = [], 0
    yield group


def places_of(sentences: Sequence[str]) -> Places:
    """Return the numbers at which each different sentence stands. Blank sentences are left out."""
    places: Places = {}
    for number, sentence in enumerate(sentences):
        if sentence.strip():
            places.setdefault(sentence, []).append(number)
    return places


def spread_over_copies(
    pairs: Sequence[tuple[list[int], list[int], float]], sources: int, targets: int
) -> Iterator[ScoredPair]:
    """Yield the scored pairs for a document that repeats sentences, pairing each copy with the one nearest in place.

    A repeated sentence is scored once, so each of `pairs` has the places of all its copies on each side. The links
    between sentences without copies show where a partner should be. `sources` and `targets` are the documents' lengths.
    """
    anchors = sorted((rows[0], columns[0]) for rows, columns, _ in pairs if len(rows) == len(columns) == 1)
    course = np.array([(-1, -1), *anchors, (sources, targets)]).T
    for rows, columns, score in pairs:
        expected = np.interp(rows, course[0], course[1])
        if len(rows) == len(columns):
            matched = zip(rows, columns, strict=True)
        elif len(rows) < len(columns):
            matched = zip(rows, (columns[k] for k in _nearest(expected, np.array(columns))), strict=True)
        else:
            matched = zip((rows[k] for k in _nearest(np.array(columns), expected)), columns, strict=True)
        yield from ((i, j, score) for i, j in matched)


def _nearest(few: np.ndarray, many: np.ndarray) -> Iterator[int]:
    """Yield, for each of the few places, the index of the nearest of the many that is not yet taken."""
    free = many.astype(float)
    for place in few:
        chosen = int(np.abs(free - place).argmin())
        free[chosen] = np.inf
        yield chosen
