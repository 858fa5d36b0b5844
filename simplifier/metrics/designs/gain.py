"""Simplification Gain of several systems, from one record for each judgement."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from simplifier.errors import InputError
from simplifier.metrics.analysis import Evidence, Figures, analyse
from simplifier.metrics.designs.answers import GainAnswer
from simplifier.metrics.designs.roles import ColumnMapping
from simplifier.metrics.designs.tables import answers_in
from simplifier.metrics.evaluation import (
    ABSENT,
    EASIER,
    UNCHANGED,
    VERDICTS,
    Evaluation,
    Votes,
    document_numbers,
    numbered,
    side_number,
)

PAPER_JUDGES = 7
ONE_BASELINE = "a head-to-head file has one system, and another as its baseline"
NEVER_MIXED = "real and simulated rows can't mix"


class GainResults(Figures):
    """The figures of some records, as `laymaker gain --format json` prints them."""

    missing: dict[str, int]
    """By system, the sentences that it has no output for. They count as unchanged."""
    simulated: bool


class Vote(NamedTuple):
    """One judgement of an output, with the numbers of its verdict and of the original's side."""

    worker: str
    verdict: int
    side: int


@dataclass
class JudgedOutput:
    """One system's output for one sentence. Outputs share a pair if they name the same one and have the same votes."""

    pair: Hashable
    votes: list[Vote] | None
    """None if the output is unchanged."""


class Tallied(NamedTuple):
    """An Evaluation, with the name of each of its workers and each system's number of missing outputs."""

    evaluation: Evaluation
    workers: list[str]
    missing: dict[str, int]


def tallied(
    outputs: Mapping[str, Mapping[str, JudgedOutput]],
    originals: Mapping[str, str],
    documents: Sequence[str],
    *,
    judges: int | None,
    baseline: str | None,
    stopped: Mapping[str, int],
    word: str,
) -> Tallied:
    """Return the Evaluation of outputs that are given by system and then by sentence.

    `originals` has every sentence, with its text or a blank. `judges` is by default the number of votes that all judged
    pairs have, or else the paper's seven. `stopped` has each system's last round in a search, and is otherwise empty.
    """
    # Where no two systems share a sentence, each numbers its own and none is missing.
    is_shared = sum(map(len, outputs.values())) > len(originals)
    numbers: dict[tuple[Hashable, tuple[Vote, ...]], int] = {}

    def number(output: JudgedOutput | None) -> int:
        if output is None:
            return UNCHANGED if is_shared else ABSENT
        if output.votes is None:
            return UNCHANGED
        return numbers.setdefault((output.pair, tuple(sorted(output.votes))), len(numbers))

    pairs = {system: np.array([number(own.get(each)) for each in originals]) for system, own in outputs.items()}
    cast = [(pair, vote) for (_, votes), pair in numbers.items() for vote in votes]
    workers = {name: place for place, name in enumerate(dict.fromkeys(vote.worker for _, vote in cast))}
    votes = Votes.of([(pair, workers[vote.worker], vote.verdict, vote.side) for pair, vote in cast])
    texts = numbered(original or sentence for sentence, original in originals.items())
    evaluation = Evaluation(pairs, texts, votes, documents=document_numbers(texts.tolist(), documents))
    sizes = set(evaluation.sizes.tolist()) - {0}
    evaluation = replace(
        evaluation,
        judges=judges or (sizes.pop() if len(sizes) == 1 else PAPER_JUDGES),
        baseline=baseline,
        stopped={name: last for name, last in stopped.items() if last} if stopped else None,
        word=word or EASIER,
    )
    missing = {system: len(originals) - len(own) if is_shared else 0 for system, own in outputs.items()}
    return Tallied(evaluation, list(workers), missing)


def analyse_gain(records: object, columns: ColumnMapping | None = None, *, judges: int | None = None) -> GainResults:
    """Return the gains and what they establish, from records with a system, an item (or sentence) and a verdict.

    An unchanged output is one record with the verdict U. It stands for `judges` judgements: by default the records'
    JUDGES, or what all the judged outputs have, or else seven.
    """
    if not (answers := answers_in(records, GainAnswer, columns)):
        raise InputError("`records` is empty, so there is no gain.")
    found = tallied_answers(answers, judges)
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for each in answers:
        for by, group in each.groups.items():
            groups[by][_worker(each)] = group
    of_workers = {by: [own.get(worker, "not given") for worker in found.workers] for by, own in groups.items()}
    figures = analyse(Evidence(found.evaluation, worker_groups=of_workers))
    return {**figures, "missing": found.missing, "simulated": answers[0].simulated}


def tallied_answers(answers: Sequence[GainAnswer], judges: int | None) -> Tallied:
    """Return the Evaluation of one answer or more. Its sentences are in the order of their first answers."""
    first, outputs = answers[0], _outputs(answers)
    if any(each.simulated != first.simulated for each in answers):
        raise InputError(f"`records`: {NEVER_MIXED}.")
    if first.baseline and (len(outputs) > 1 or first.baseline == first.system):
        raise InputError(f"`records`: {ONE_BASELINE}.")
    originals: dict[str, str] = {}
    for each in answers:
        originals[_sentence(each)] = originals.get(_sentence(each)) or each.original
    documents = {_sentence(each): "" if each.document is None else str(each.document) for each in answers}
    return tallied(
        outputs,
        originals,
        list(documents.values()),
        judges=judges or first.judges,
        baseline=first.baseline,
        stopped={each.system: each.stopped for each in answers if each.stopped is not None},
        word=first.word,
    )


def _outputs(answers: Sequence[GainAnswer]) -> dict[str, dict[str, JudgedOutput]]:
    outputs: dict[str, dict[str, JudgedOutput]] = defaultdict(dict)
    for each in answers:
        sentence, is_unchanged = _sentence(each), each.verdict == "U"
        pair = (each.system, sentence) if each.pair is None else each.pair
        output = outputs[each.system].setdefault(sentence, JudgedOutput(pair, None if is_unchanged else []))
        if (output.votes is None) != is_unchanged:
            raise InputError(f"The output of {each.system} for {each.item} is both unchanged and judged.")
        if output.votes is not None and each.verdict in VERDICTS:
            output.votes.append(Vote(_worker(each), VERDICTS.index(each.verdict), side_number(each.side)))
    return outputs


def _sentence(answer: GainAnswer) -> str:
    return repr((answer.document, answer.item))


def _worker(answer: GainAnswer) -> str:
    """Return who gave a judgement. Those without a worker count as one worker for each document or sentence."""
    if answer.worker is not None:
        return f"worker {answer.worker}"
    return f"item {answer.item}" if answer.document is None else f"document {answer.document}"
