"""Scores of single Outputs as Predictions: those in a file, and those that a Dataset already has."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from annotations.datasets.actions.scores import scores_in_file
from annotations.datasets.score_files import OutputScores
from annotations.files.grid import shortened
from annotations.files.text import InputFile
from annotations.models import Prediction, Study, UploadedScore
from annotations.models.predictions import Layout
from annotations.predictions.population import predictables, predicted_questions
from annotations.studies.designs import design_of
from annotations.studies.designs.base import ORIGINAL
from simplifier.errors import InputError
from simplifier.metrics.display import listed
from simplifier.metrics.measurements import METRICS, Measurements

_PREDICTIVE_METRICS = ("sentence_sari", "bleu", "flesch_kincaid", "inflesz", "rare_words", "length_ratio")
LOWER_IS_BETTER = (METRICS["flesch_kincaid"].label, METRICS["rare_words"].label)


def stored_scores(study: Study) -> dict[str, OutputScores]:
    """Return the automatic metrics and the uploaded scores that the Study's Systems have, by name."""
    scores: dict[str, OutputScores] = {}
    rows = study.dataset.measured.filter(system__in=study.systems.all()) | study.dataset.measured.filter(system=None)
    measured: dict[str | None, Measurements] = dict(rows.values_list("system__name", "measurements"))
    for system, own in measured.items():
        for key in _PREDICTIVE_METRICS:
            if key in own and any(each is not None for each in own[key]["sentences"]):
                scores.setdefault(METRICS[key].label, {})[system or ORIGINAL] = own[key]["sentences"]
    uploaded = UploadedScore.objects.filter(system__in=study.systems.all()).order_by("pk")
    for name, system, values in uploaded.values_list("name", "system__name", "values"):
        scores.setdefault(name, {})[system] = values
    return scores


def chosen_scores(study: Study, file: InputFile | None, score: str) -> tuple[str, dict[str, OutputScores]]:
    """Return a name for the chosen scores, and the score that predicts each of the Study's Questions.

    A file whose columns are named after a rating Study's Questions has a score for each. Any other score predicts all.
    """
    questions = predicted_questions(study)
    scores = scores_in_file(study.dataset, file, controls=[ORIGINAL]) if file else stored_scores(study)
    names = {name.casefold(): name for name in scores}
    if file and not score and (own := [each for each in questions if each.casefold() in names]):
        return file.name, {question: scores[names[question.casefold()]] for question in own}
    if file and not score and len(scores) == 1:
        score = next(iter(scores))
    if score.casefold() not in names:
        holder = file.name if file else "The dataset"
        wrong = f"{holder} has no score named {shortened(score)}." if score else "Say which score is the prediction."
        raise InputError(f"{wrong} {holder} has {listed(list(scores)) or 'no scores yet'}.")
    name = names[score.casefold()]
    return name, dict.fromkeys(questions, scores[name])


def score_predictions(
    study: Study, layout: Layout, scores: Mapping[str, OutputScores], *, lower_is_better: bool
) -> Iterator[Prediction]:
    """Yield an unsaved Prediction for each Question and each pair that has a score.

    A pair's Prediction is its candidate's score, less that of the text that it is compared with if that has scores.
    Systems that wrote the same text share the mean of their scores for it.
    """
    design, sign = design_of(study), -1 if lower_is_better else 1
    opponent = study.systems.all()[0].name if design.has_baseline else ORIGINAL if design.compares else ""
    unscored: Sequence[float | None] = [None] * study.dataset.size
    for question, by_system in scores.items():
        usual: Sequence[float | None] = by_system.get(opponent) or [0.0] * study.dataset.size
        values: dict[int, list[float]] = {}
        for place, system, rival, pair in predictables(layout):
            position, against = layout["positions"][place], by_system.get(rival, unscored) if rival else usual
            own, other = by_system.get(system, unscored)[position], against[position]
            if own is not None and other is not None:
                values.setdefault(pair, []).append(own - other)
        for pair, own_values in sorted(values.items()):
            yield Prediction(pair=pair, question=question, value=sign * fmean(own_values))
