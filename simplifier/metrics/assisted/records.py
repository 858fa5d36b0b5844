"""The analyses of gains, ratings and comparisons, with a model's predictions, from one record for each."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypedDict, TypeVar

import numpy as np

from simplifier.errors import InputError
from simplifier.metrics.assisted.predicted import (
    LEADS,
    Predicted,
    by_pair,
    predicted_comparisons,
    predicted_gains,
    predicted_ratings,
)
from simplifier.metrics.assisted.results import AssistedResults, assisted_results
from simplifier.metrics.assisted.trust import Trust, trust
from simplifier.metrics.designs.answers import (
    ComparisonAnswer,
    ComparisonPrediction,
    GainAnswer,
    ItemAnswer,
    ItemPrediction,
    Prediction,
    RatingAnswer,
)
from simplifier.metrics.designs.comparisons import ComparisonResults, analyse_comparisons, on_one_question
from simplifier.metrics.designs.gain import GainResults, analyse_gain, tallied_answers
from simplifier.metrics.designs.ratings import Asked, RatingResults, analyse_ratings
from simplifier.metrics.designs.roles import ColumnMapping
from simplifier.metrics.designs.tables import answers_in
from simplifier.metrics.evaluation import ABSENT, Evaluation
from simplifier.metrics.gain import EstimatedGain, Gain

_Kind = TypeVar("_Kind", bound=ItemPrediction)


class ModelResults(AssistedResults):
    """The figures that a model assists, and how far it can be trusted."""

    trust: Trust


class GainWithModel(Gain):
    """People's gain, and beside it the gain that the model assists."""

    assisted: EstimatedGain


class WithModel(TypedDict):
    """What predictions add to the results of a gain or of comparisons."""

    assisted: ModelResults


class AssistedGainResults(GainResults, WithModel):
    """The figures of some records and predictions, as `laymaker gain --predictions` prints them."""


class AssistedComparisonResults(ComparisonResults, WithModel):
    """The ranking that people's choices give, and the win rates that a model assists."""


class AssistedRatingResults(RatingResults):
    """People's ratings, and the means that a model assists."""

    assisted: dict[str, ModelResults]
    """By question, for those that have predictions."""


def assisted_gain(
    records: object,
    predictions: object,
    columns: ColumnMapping | None = None,
    *,
    judges: int | None = None,
    own: Collection[str] = (),
) -> AssistedGainResults:
    """Do as `analyse_gain` does, with predictions that have a system, an item (or sentence) and a number from −1 to 1.

    An output that nobody has judged is a record with the verdict PENDING. `own` names the systems that the model is.
    """
    answers = answers_in(records, GainAnswer, columns)
    people = analyse_gain(answers, judges=judges)
    given = _in_documents(answers_in(predictions, Prediction, name="predictions"), answers)
    sentences = [*map(_text, {(each.document, each.item): each for each in answers}.values())]
    found = model_on_gains(tallied_answers(answers, judges).evaluation, sentences, given, own)
    return {**people, "systems": gains_with_model(people["systems"], found), "assisted": found}


def model_on_gains(
    evaluation: Evaluation,
    sentences: Sequence[tuple[str | None, str]],
    predictions: Sequence[Prediction],
    own: Collection[str] = (),
) -> ModelResults:
    """Return what predictions add to an Evaluation, whose `sentences` are each named by a document and an item.

    A prediction for an unchanged sentence is passed over, since its gain is known to be zero.
    """
    places = {sentence: place for place, sentence in enumerate(sentences)}
    values = {name: np.full(len(sentences), np.nan) for name in evaluation.systems}
    systems = _Names("system", values)
    for each in predictions:
        _check_range(each, LEADS)
        system, place = systems.meant(each, "system"), places.get(_text(each))
        if place is None or evaluation.systems[system][place] == ABSENT:
            cause = f"{system} has no sentence {each.item} among the judgements. If nobody judged it, add it as PENDING"
            raise each.refused("item", cause)
        if not np.isnan(values[system][place]):
            raise each.refused("item", "this output has a prediction already")
        values[system][place] = each.prediction
    _check_own(own, [*values, *filter(None, [evaluation.baseline])])
    return _model_results(predicted_gains(evaluation, by_pair(evaluation, values), own=own))


def gains_with_model(gains: Mapping[str, Gain], model: ModelResults) -> dict[str, Gain]:
    """Return each system's gain as a GainWithModel. A system that nobody has judged has no assisted gain either."""
    found: dict[str, Gain] = {}
    for name, gain in gains.items():
        figure = model["systems"].get(name)
        assisted = EstimatedGain(sg=figure["value"], ci=figure["ci"]) if figure else EstimatedGain(sg=None, ci=None)
        both: GainWithModel = {**gain, "assisted": assisted}
        found[name] = both
    return found


def assisted_ratings(
    records: object,
    predictions: object,
    columns: ColumnMapping | None = None,
    *,
    questions: Mapping[str, Asked] | None = None,
    own: Collection[str] = (),
) -> AssistedRatingResults:
    """Do as `analyse_ratings` does, with predictions that have an item, a system, a question and a rating."""
    answers = answers_in(records, RatingAnswer, columns)
    people, assisted = analyse_ratings(answers, questions=questions), {}
    systems = _Names("system", {each.system for each in answers})
    scales = _Names("question with a scale", people["questions"])
    _check_own(own, systems.names)
    by_question = defaultdict(list)
    for each in _in_documents(answers_in(predictions, Prediction, name="predictions"), answers):
        by_question[scales.meant(each, "question")].append(replace(each, system=systems.meant(each, "system")))
    for question, given in by_question.items():
        rated = [each for each in answers if each.question == question]
        # Without stated ends, a prediction can lie beyond every rating that people happened to give.
        if ends := (questions or {}).get(question, Asked()).scale or rated[0].scale_ends:
            for each in given:
                _check_range(each, ends)
        _check_once(given, [each.system for each in given])
        low, high = people["questions"][question]["scale"]
        assisted[question] = _model_results(predicted_ratings(rated, given, (low, high), own=own))
    return {**people, "assisted": assisted}


def assisted_comparisons(
    records: object,
    predictions: object,
    columns: ColumnMapping | None = None,
    *,
    question: str = "",
    word: str = "",
    own: Collection[str] = (),
) -> AssistedComparisonResults:
    """Do as `analyse_comparisons` does, with predictions that have an item, system_a, system_b and a number.

    The number is from −1, where B surely wins, to 1, where A does. Two texts can be predicted once in each order.
    """
    every = answers_in(records, ComparisonAnswer, columns)
    answers, question = on_one_question(every, question)
    systems = _Names("system", {name for each in answers for name in (each.system_a, each.system_b)})
    asked = _Names("question", {each.question for each in every})
    _check_own(own, systems.names)
    given = [
        replace(each, system_a=systems.meant(each, "system_a"), system_b=systems.meant(each, "system_b"))
        for each in _in_documents(answers_in(predictions, ComparisonPrediction, name="predictions"), every)
        if asked.names == [""] or asked.meant(each, "question") == answers[0].question
    ]
    for each in given:
        _check_range(each, LEADS)
    _check_once(given, [(each.system_a, each.system_b) for each in given])
    people = analyse_comparisons(answers, question=question, word=word)
    return {**people, "assisted": _model_results(predicted_comparisons(answers, given, own=own))}


def _model_results(study: Predicted) -> ModelResults:
    return {**assisted_results(study), "trust": trust(study)}


class _Names:
    """The systems or the questions of people's answers, which a prediction may name in any letter case."""

    def __init__(self, kind: str, names: Iterable[str]) -> None:
        self._kind, self.names = kind, sorted(names)
        self._spellings = {name.casefold(): name for name in self.names} | {name: name for name in self.names}
        if len(self.names) == 1:
            self._spellings[""] = self.names[0]

    def meant(self, prediction: ItemPrediction, role: str) -> str:
        """Return the name that the prediction has in this role, as the answers spell it."""
        written = getattr(prediction, role)
        if name := self._spellings.get(written) or self._spellings.get(written.casefold()):
            return name
        cause = f"the answers have no {self._kind} named {written[:40]}" if written else f"name the {self._kind}"
        raise prediction.refused(role, f"{cause}. They have: {', '.join(self.names) or 'none'}")


def _text(record: ItemAnswer) -> tuple[str | None, str]:
    return None if record.document is None else str(record.document), str(record.item)


def _in_documents(predictions: Sequence[_Kind], answers: Sequence[ItemAnswer]) -> list[_Kind]:
    """Return the predictions with their items and documents named as in the answers.

    An item that nobody judged must name its document if others have one, or its interval would be too narrow.
    """
    known = {_text(each): each for each in answers}
    by_item = defaultdict(list)
    for (_, item), each in known.items():
        by_item[item].append(each)
    has_documents, found = any(document is not None for document, _ in known), []
    for each in predictions:
        namesakes = by_item.get(str(each.item), [])
        is_plain = len(namesakes) == 1 and None in (each.document, namesakes[0].document)
        if match := namesakes[0] if is_plain else known.get(_text(each)):
            found.append(replace(each, item=match.item, document=match.document))
        elif has_documents and each.document is None:
            raise each.refused("item", f"the answers name documents, so give the DOCUMENT of {each.item}")
        else:
            found.append(each)
    return found


def _check_range(prediction: ItemPrediction, scale: tuple[float, float]) -> None:
    if not scale[0] <= prediction.prediction <= scale[1]:
        raise prediction.refused("prediction", f"{prediction.prediction:g} is not from {scale[0]:g} to {scale[1]:g}")


def _check_once(predictions: Sequence[ItemPrediction], systems: Sequence[Hashable]) -> None:
    seen = set()
    for each, system in zip(predictions, systems, strict=True):
        if (key := (_text(each), system)) in seen:
            raise each.refused("item", "this has a prediction already")
        seen.add(key)


def _check_own(own: Collection[str], systems: Sequence[str]) -> None:
    if unknown := [name for name in own if name not in systems]:
        raise InputError(
            f"There is no system {unknown[0]} to be the model’s own. The systems are {', '.join(systems)}."
        )
