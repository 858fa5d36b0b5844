"""One system's Simplification Gain from plain verdicts, for callers who have no study or file."""

from collections.abc import Hashable, Iterable, Mapping

import numpy as np

from simplifier.checks import as_label, check_one_of, checked_documents, checked_list, is_missing
from simplifier.errors import InputError
from simplifier.metrics.evaluation import UNCHANGED, UNKNOWN_SIDE, VERDICTS, Evaluation, Votes, document_numbers
from simplifier.metrics.gain import Gain, gain_of


def simplification_gain(
    sentences: Iterable[Mapping[Hashable, str] | None], documents: Iterable[Hashable] | None = None
) -> Gain:
    """Return one system's Simplification Gain, with its counts and its 95% interval.

    `sentences` has, for each sentence, every worker's verdict, as in {"w1": "S", "w2": "E"}, or None if it is
    unchanged.

    An unchanged sentence counts as many judgements as the most judged one has. A verdict that is None or NaN was not
    given. `documents` names the note or article that each sentence comes from, where several share one.
    """
    pairs, rows, judges = [], [], 1
    workers: dict[Hashable, int] = {}
    for place, verdicts in enumerate(checked_list("sentences", sentences)):
        if is_missing(verdicts):
            pairs.append(UNCHANGED)
            continue
        if not isinstance(verdicts, Mapping):
            raise InputError(f"`sentences[{place}]` must be a dict of each worker's verdict, or None if unchanged.")
        given = {as_label(worker): verdict for worker, verdict in verdicts.items() if not is_missing(verdict)}
        pairs.append(place)
        judges = max(judges, len(given))
        for worker, verdict in given.items():
            check_one_of(f"verdict in `sentences[{place}]`", verdict, VERDICTS)
            rows.append((place, workers.setdefault(worker, len(workers)), VERDICTS.index(verdict), UNKNOWN_SIDE))
    if not pairs:
        raise InputError("`sentences` is empty, so there is no gain.")
    originals = np.arange(len(pairs))
    numbers = document_numbers(originals, checked_documents(documents, len(pairs)))
    return gain_of(Evaluation({"": np.array(pairs)}, originals, Votes.of(rows), judges, documents=numbers), "")
