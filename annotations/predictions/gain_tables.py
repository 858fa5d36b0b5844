"""The tables in a Study's archive from which `laymaker gain --predictions` computes its assisted gains again."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from annotations.files.exports import csv_rows
from annotations.models import Study
from annotations.predictions.beside_people import People, spread_by_rank
from annotations.predictions.population import CHOICE, predictables
from annotations.predictions.queries import JudgeReport, stored_answers
from annotations.studies.designs import design_of
from simplifier.metrics.designs.answers import UNJUDGED
from simplifier.metrics.evaluation import UNCHANGED, VERDICTS, Evaluation

JUDGEMENTS = "assisted-judgements.csv"
EXPLAINED = (
    f"{JUDGEMENTS}  People's judgements, with all the outputs that the model judges predict. With the predictions\n"
    f"{'':21}of model judge N, `laymaker gain {JUDGEMENTS} --predictions assisted-by-N.csv`\n"
    f"{'':21}computes its assisted estimates again\n"
)
"""The lines of an archive's README about `gain_tables`."""
_COLUMNS = (
    "SYSTEM",
    "SENTENCE",
    "ORIGINAL",
    "DOCUMENT",
    "JUDGES",
    "BASELINE",
    "SIMULATED",
    "PAIR",
    "WORKER",
    "VERDICT",
)


def gain_tables(study: Study, reports: Sequence[JudgeReport], numbers: Mapping[int, int]) -> dict[str, bytes]:
    """Return the tables by name, or none if no model assists a gain. `numbers` names the Sentence at each position."""
    assisting = [(each, question) for each in reports for question in each["questions"] if question["assisted"]]
    people = People(study)
    if not (assisting and design_of(study).reports_gain and (evaluation := people.evaluation)):
        return {}
    sentences = [numbers[position] for position in people.layout["positions"]]
    files = {JUDGEMENTS: b"".join(csv_rows(_COLUMNS, _judgements(evaluation, sentences, study.simulated)))}
    for report, question in assisting:
        answered, _ = stored_answers(study.predictors.get(pk=report["id"]))
        if found := people.beside(CHOICE, answered[CHOICE], ()):
            values = (spread_by_rank(found) if question["by_rank"] else found).predictions.tolist()
            rows = (
                (each.system, sentences[each.place], values[each.pair])
                for each in predictables(people.layout)
                if not math.isnan(values[each.pair])
            )
            files[f"assisted-by-{report['id']}.csv"] = b"".join(csv_rows(("SYSTEM", "SENTENCE", "PREDICTION"), rows))
    return files


def _judgements(evaluation: Evaluation, sentences: Sequence[int], simulated: bool) -> Iterator[Sequence[object]]:
    """Yield a row for each vote on an output, and one for each output that is unchanged or has no vote."""
    votes = defaultdict(list)
    for pair, worker, verdict, _ in evaluation.votes.rows().tolist():
        votes[pair].append((pair + 1, worker + 1, VERDICTS[verdict]))
    originals = (evaluation.originals + 1).tolist()
    documents = [""] * len(originals) if evaluation.documents is None else (evaluation.documents + 1).tolist()
    for system, pairs in evaluation.systems.items():
        for *sentence, pair in zip(sentences, originals, documents, pairs.tolist(), strict=True):
            without_votes = ("", "", "U") if pair == UNCHANGED else (pair + 1, "", UNJUDGED)
            for vote in votes.get(pair) or [without_votes]:
                yield (system, *sentence, evaluation.judges, evaluation.baseline, simulated, *vote)
