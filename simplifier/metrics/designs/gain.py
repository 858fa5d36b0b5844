"""Simplification Gain of several systems, from one record for each judgement."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from simplifier.errors import InputError
from simplifier.metrics.analysis import Evidence, Figures, analyse
from simplifier.metrics.designs.answers import GainAnswer
from simplifier.metrics.designs.roles import ColumnMapping
from simplifier.metrics.designs.tables import answers_in
from simplifier.metrics.evaluation import (
    ABSENT,
    UNCHANGED,
    UNKNOWN_SIDE,
    VERDICTS,
    Evaluation,
    Votes,
    document_numbers,
    numbered,
)

_PAPER_JUDGES = 7


def analyse_gain(records: object, columns: ColumnMapping | None = None, *, judges: int | None = None) -> Figures:
    """Return the gains and what they establish, from records with a system, an item (or sentence) and a verdict.

    An unchanged output is one record with the verdict U. It stands for `judges` judgements: by default what all the
    judged outputs have, or else seven.
    """
    if not (answers := answers_in(records, GainAnswer, columns)):
        raise InputError("`records` is empty, so there is no gain.")
    sentences = {(each.document, each.item): each for each in answers}
    outputs: dict[str, dict[Hashable, list[GainAnswer]]] = defaultdict(lambda: defaultdict(list))
    for each in answers:
        outputs[each.system][each.document, each.item].append(each)
    # Where no two systems share a sentence, each numbers its own and none is missing.
    lacking = UNCHANGED if sum(map(len, outputs.values())) > len(sentences) else ABSENT
    pairs: dict[Hashable, tuple[int, list[GainAnswer]]] = {}

    def pair_number(own: Sequence[GainAnswer]) -> int:
        first, judged = own[0], [each for each in own if each.verdict in VERDICTS]
        if any(each.verdict == "U" for each in own):
            if any(each.verdict != "U" for each in own):
                raise InputError(f"The output of {first.system} for {first.item} is both unchanged and judged.")
            return UNCHANGED
        name = (first.system, first.document, first.item) if first.pair is None else first.pair
        votes = tuple(sorted((str(each.worker), each.verdict) for each in judged))
        return pairs.setdefault((name, votes), (len(pairs), judged))[0]

    systems = {
        system: np.array([pair_number(own[key]) if key in own else lacking for key in sentences])
        for system, own in outputs.items()
    }
    cast = [(number, each) for number, judged in pairs.values() for each in judged]
    workers = numbered(_worker(each) for _, each in cast).tolist()
    votes = Votes.of(
        [
            (number, worker, VERDICTS.index(each.verdict), UNKNOWN_SIDE)
            for (number, each), worker in zip(cast, workers, strict=True)
        ]
    )
    originals = numbered(each.original or key for key, each in sentences.items())
    documents = ["" if each.document is None else str(each.document) for each in sentences.values()]
    sizes = {len(judged) for _, judged in pairs.values()} - {0}
    judges = judges or (sizes.pop() if len(sizes) == 1 else _PAPER_JUDGES)
    evaluation = Evaluation(
        systems, originals, votes, judges, documents=document_numbers(originals.tolist(), documents)
    )
    groups: dict[str, list[str]] = defaultdict(lambda: ["not given"] * len(set(workers)))
    for (_, each), worker in zip(cast, workers, strict=True):
        for by, group in each.groups.items():
            groups[by][worker] = group
    return analyse(Evidence(evaluation, worker_groups=dict(groups)))


def _worker(answer: GainAnswer) -> Hashable:
    """Return who gave a judgement. Those without a worker count as one worker for each document or sentence."""
    if answer.worker is not None:
        return "worker", answer.worker
    return ("item", answer.item) if answer.document is None else ("document", answer.document)
