"""Storing and removing Predictors. A run of a chat model, which takes a Job, is in `asking`."""

from collections.abc import Iterable, Sequence

from django.db import IntegrityError, transaction
from django.db.models import F

from annotations.core.audit import Event, audit
from annotations.core.bulk import in_turns
from annotations.files.grid import plain_name, shortened
from annotations.files.model_marks import MAX_NAME_CHARACTERS
from annotations.files.text import InputFile
from annotations.models import Population, Prediction, Predictor, Study
from annotations.predictions.population import layout_of, require_predictable
from annotations.predictions.scores import LOWER_IS_BETTER, chosen_scores, score_predictions
from simplifier.errors import InputError
from simplifier.metrics.evaluation import POINTS, VERDICTS

MAX_PREDICTORS = 20


def new_predictor(study: Study, name: str, source: Predictor.Source, own_systems: Sequence[str] = ()) -> Predictor:
    """Store a Predictor that has no Predictions yet."""
    require_predictable(study)
    name, own = plain_name(name)[:MAX_NAME_CHARACTERS], system_names(study, own_systems)
    require_room(study)
    try:
        with transaction.atomic():
            # An upload that was killed halfway has left one that nobody sees.
            study.predictors.filter(name=name, ready=False, chat_run=None).delete()
            return study.predictors.create(project_id=study.project_id, name=name, source=source, own_systems=own)
    except IntegrityError:
        raise InputError(
            f"The study already has a model judge named {shortened(name)}. Remove it, or give this one another name."
        ) from None


def require_room(study: Study) -> None:
    if study.predictors.filter(ready=True).count() >= MAX_PREDICTORS:
        raise InputError(f"A study can have at most {MAX_PREDICTORS} model judges. Remove one first.")


def system_names(study: Study, names: Sequence[str]) -> list[str]:
    """Return these names of the Study's Systems as it spells them, and refuse any other."""
    known = {each.name.casefold(): each.name for each in study.systems.all()}
    if unknown := [name for name in names if name.casefold() not in known]:
        raise InputError(f"The study has no system named {shortened(unknown[0])}.")
    return list(dict.fromkeys(known[name.casefold()] for name in names))


def verdict_prediction(pair: int, side: str, verdict: str) -> Prediction:
    """Return an unsaved Prediction of a choice, made with the original at `side`."""
    return Prediction(pair=pair, side=side, verdict=verdict, value=POINTS[VERDICTS.index(verdict)])


def store_predictions(predictor: Predictor, predictions: Iterable[Prediction]) -> None:
    """Write Predictions in place of any earlier ones of the same things, and then let the Predictor count."""
    for batch in in_turns(predictions):
        for each in batch:
            each.project_id, each.predictor = predictor.project_id, predictor
        Prediction.objects.bulk_create(
            batch,
            update_conflicts=True,
            unique_fields=["predictor", "pair", "question", "side"],
            update_fields=["verdict", "value", "problem"],
        )
    predictor.ready = True
    predictor.save(update_fields=["ready"])


def add_scores(
    study: Study,
    *,
    file: InputFile | None = None,
    score: str = "",
    name: str = "",
    lower_is_better: bool = False,
    own_systems: Sequence[str] = (),
) -> Predictor:
    """Make a Predictor of the scores in a file or, without one, of a score that the Study's Dataset has."""
    require_predictable(study)
    usual_name, scores = chosen_scores(study, file, score)
    is_turned = lower_is_better or usual_name in LOWER_IS_BETTER
    predictions = list(score_predictions(study, layout_of(study), scores, lower_is_better=is_turned))
    if not predictions:
        raise InputError(f"{shortened(usual_name)} has no number for any text that this study's readers judge.")
    predictor = new_predictor(study, name or usual_name, Predictor.Source.SCORES, own_systems)
    store_predictions(predictor, predictions)
    return predictor


def declare_own_systems(predictor: Predictor, own_systems: Sequence[str] = ()) -> None:
    """Record which Systems' Outputs the Predictor's own model wrote."""
    predictor.own_systems = system_names(predictor.study, own_systems)
    predictor.save(update_fields=["own_systems"])


@transaction.atomic
def remove_predictor(predictor: Predictor) -> None:
    """Delete a Predictor with its Predictions. It stays on record that one was tried."""
    Population.objects.filter(study=predictor.study_id).update(removed_predictors=F("removed_predictors") + 1)
    audit(Event.ERASURE, predictor.study, f"removed model judge {predictor.pk}")
    predictor.delete()
