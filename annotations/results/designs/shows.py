"""What the answers to each of a Study's Pairs count for: which item, which system, and against which rival."""

import json
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from django.db.models import TextField
from django.db.models.functions import Cast

from annotations.core.arrays import columns_of
from annotations.models import Study
from annotations.studies.designs.base import ORIGINAL, questions_digest
from annotations.studies.questions import Question
from annotations.studies.remembered import once_per_study
from simplifier.metrics.columns import Column
from simplifier.metrics.evaluation import Array
from simplifier.text import canonical


class Shown(NamedTuple):
    """What the answers to a Pair count for. `rival` is blank where one text is shown."""

    item: str
    document: str | None
    system: str
    rival: str


class TextQuestion(NamedTuple):
    """A Question about a Pair's own text, and whether readers had that text."""

    question: Question
    has_text: bool


class Targets(NamedTuple):
    """A row for each thing that the answers to a Pair count for, with each Pair's rows together."""

    counts: Array
    """How many rows each Pair has."""
    item: Column
    document: Column
    system: Column
    rival: Column
    text: Array
    """Which of an answer's values is meant, if it has one for each of two texts."""

    @classmethod
    def of(cls, by_pair: Iterable[Collection[tuple[Shown, int]]]) -> "Targets":
        counts, rows = [], list[tuple[Shown, int]]()
        for own in by_pair:
            counts.append(len(own))
            rows += own
        item, document, system, rival = (Column.of(shown[n] for shown, _ in rows) for n in range(len(Shown._fields)))
        texts = np.array([text for _, text in rows], dtype=np.int8)
        return cls(np.array(counts, dtype=int), item, document, system, rival, texts)

    def of_pairs(self, pairs: Array) -> tuple[Array, Array]:
        """Return every row of each of these Pairs in turn, as the place in `pairs` and the number of the row."""
        counts = self.counts[pairs]
        places = np.repeat(np.arange(len(pairs)), counts)
        return places, np.arange(len(places)) + (np.cumsum(self.counts)[pairs] - np.cumsum(counts))[places]


@dataclass(frozen=True)
class Shows:
    """What a Study's Pairs count for, which is fixed when it opens."""

    pair_ids: Array
    shown: dict[int | None, list[Shown]]
    """By the id of a StudyPair. Under None are the comparisons of identical Outputs."""
    questions: dict[int, list[Question]]
    """The Questions about each StudyPair's own text, if it has any."""
    without_text: set[int]
    """The ids of the StudyPairs whose readers got the Questions alone."""
    sentences: int

    @cached_property
    def systems(self) -> list[str]:
        """The names of all the systems and arms that are shown, with or without answers."""
        names = (name for own in self.shown.values() for each in own for name in (each.rival, each.system))
        return list(dict.fromkeys(filter(None, names)))

    @cached_property
    def documents(self) -> int:
        return len({each.document for own in self.shown.values() for each in own} - {None})

    @cached_property
    def compared(self) -> Targets:
        return Targets.of([(each, 0) for each in self.shown[pk]] for pk in self.pair_ids.tolist())

    @cached_property
    def ties(self) -> Targets:
        ties = sorted(self.shown[None], key=lambda each: sorted((each.system, each.rival)))
        return Targets.of([[(each, 0) for each in ties]])

    @cached_property
    def asked(self) -> tuple[Targets, Column]:
        """A row for each of a Pair's own Questions and each thing that it counts for, and each row's TextQuestion."""
        by_pair, places, asked = [], [], list[TextQuestion]()
        numbers: dict[tuple[int, bool], int] = {}
        for pk in self.pair_ids.tolist():
            questions, has_text = self.questions.get(pk, ()), pk not in self.without_text
            by_pair.append([(shown, 0) for shown in self.shown[pk]] * len(questions))
            for question in questions:
                # The arms of one text share their Questions, as `_questions` reads them.
                if (number := numbers.setdefault((id(question), has_text), len(asked))) == len(asked):
                    asked.append(TextQuestion(question, has_text))
                places += [number] * len(self.shown[pk])
        return Targets.of(by_pair), Column(np.array(places, dtype=np.int32), asked)

    @cached_property
    def about_each_text(self) -> Targets:
        """The systems that an answer with a value for each of two texts is about, each once for an item."""
        return self._about(lambda shown: (shown.rival, shown.system))

    @cached_property
    def about_the_page(self) -> Targets:
        """The systems that an answer with one value is about, each once for an item."""

        def names(shown: Shown) -> list[str]:
            return [
                shown.system if shown.rival in ("", ORIGINAL) else " with ".join(sorted((shown.rival, shown.system)))
            ]

        return self._about(names)

    def _about(self, names: Callable[[Shown], Sequence[str]]) -> Targets:
        def of_pair(pk: int) -> Collection[tuple[Shown, int]]:
            found: dict[tuple[str, str], tuple[Shown, int]] = {}
            for shown in self.shown[pk]:
                for text, name in enumerate(names(shown)):
                    found.setdefault((shown.item, name), (Shown(shown.item, shown.document, name, ""), text))
            return found.values()

        return Targets.of(map(of_pair, self.pair_ids.tolist()))


@once_per_study
def shows_of(study: Study) -> Shows:
    pair_ids = np.sort(columns_of(study.pairs.all(), "pk")[0])
    questions = _questions(study)
    blank = study.pairs.filter(candidate="") if questions and not study.imported_digest else study.pairs.none()
    shown = _shown(study, questions)
    for pk in (None, *pair_ids.tolist()):
        shown.setdefault(pk, [])
    sentences = study.showings.values("sentence").distinct().count()
    return Shows(pair_ids, shown, questions, set(blank.values_list("pk", flat=True)), sentences)


def _questions(study: Study) -> dict[int, list[Question]]:
    """Return the Questions of each StudyPair that has any. Pairs with equal Questions get one and the same list."""
    stored = study.pairs.exclude(questions=[]).values_list("pk", Cast("questions", TextField()))
    decoded = cache(json.loads)
    return {pk: decoded(text) for pk, text in stored.iterator()}


def _shown(study: Study, questions: Mapping[int, list[Question]]) -> dict[int | None, list[Shown]]:
    """Return what each StudyPair counts for.

    Sentences with the same text and Questions are one item, since the same answers stand for them all. In an imported
    Study every Sentence is an item, as it was in the file.
    """
    showings = study.showings.order_by("sentence__position", "pk")
    sentences = study.dataset.sentences.filter(pk__in=showings.values("sentence"))
    named = {
        pk: (pk if study.imported_digest else canonical(text), label, document or None)
        for pk, text, label, document in sentences.values_list("pk", "text", "label", "document")
    }
    different = {id(each): each for each in questions.values() if each and not study.imported_digest}
    digests = {key: questions_digest(each) for key, each in different.items()}
    first: dict[object, tuple[str, str | None]] = {}
    shown: dict[int | None, list[Shown]] = defaultdict(list)
    for pair, sentence, system, rival in showings.values_list("study_pair", "sentence", "system", "rival").iterator():
        (identity, label, document), system, rival = named[sentence], sys.intern(system), sys.intern(rival)
        item = first.setdefault((identity, digests.get(id(questions.get(pair)))), (label, document))
        shown[pair].append(Shown(*item, system, rival))
    return {pair: list(dict.fromkeys(each)) for pair, each in shown.items()}
