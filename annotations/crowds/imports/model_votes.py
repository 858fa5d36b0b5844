"""Storing the rows that a model gave as Predictions, apart from people's Judgements."""

from collections.abc import Collection, Mapping, Sequence

from annotations.files.grid import shortened
from annotations.models import Prediction, Predictor, Study
from annotations.predictions.actions import MAX_PREDICTORS, new_predictor, store_predictions
from simplifier.errors import InputError

ModelAnswers = Mapping[str, Sequence[Prediction]]
"""By the name of each model, its unsaved Predictions."""


def check_model_count(names: Collection[str]) -> None:
    if len(names) > MAX_PREDICTORS:
        raise InputError(
            f"The study would have {len(names):,} model judges, and can have at most {MAX_PREDICTORS}. In a model’s "
            "rows, each worker’s ID is taken for the name of one."
        )


def check_models(study: Study, names: Collection[str]) -> None:
    """Refuse a file's models if they can't all be stored, before any row of the file is."""
    sources = dict(study.predictors.values_list("name", "source"))
    if taken := [name for name in names if sources.get(name, Predictor.Source.VOTES) != Predictor.Source.VOTES]:
        raise InputError(f"The study has another model judge named {shortened(taken[0])}. Rename it in the file.")
    check_model_count({*sources, *names})


def store_models(study: Study, answers: ModelAnswers) -> None:
    """Store each model's Predictions, in place of what an earlier import had about the same things."""
    check_models(study, answers)
    for name, predictions in answers.items():
        predictor = study.predictors.filter(name=name).first() or new_predictor(study, name, Predictor.Source.VOTES)
        store_predictions(predictor, predictions)
