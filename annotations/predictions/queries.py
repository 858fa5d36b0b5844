"""What a Study's Predictors show: the estimates that they assist, and how far they can be trusted."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import datetime
from typing import Literal, NotRequired, TypedDict

import numpy as np

from annotations.models import Predictor, Study
from annotations.models.predictions import ChatProvenance
from annotations.predictions.beside_people import Answered, People, as_peoples_answers, is_on_scale, spread_by_rank
from annotations.predictions.population import has_further_texts, predicted_questions
from simplifier.metrics.assisted.predicted import Predicted
from simplifier.metrics.assisted.results import AssistedResults, assisted_results
from simplifier.metrics.assisted.trust import Trust, trust
from simplifier.metrics.display import format_share

LEAST_COVERAGE = 0.9
"""A file must predict the unjudged texts at least this fully, as a share of how fully it predicts the judged ones."""
NO_ANSWERS = "People have not answered yet, and a model’s predictions count only as far as people correct them."


class DescribedPredictor(TypedDict):
    """A model judge. Its answers are predictions, and never count as people's."""

    id: int
    name: str
    source: str
    is_model: Literal[True]
    simulated: bool
    own_systems: list[str]
    """The systems whose outputs the same model wrote."""
    chat_run: int | None
    provenance: ChatProvenance | None
    created_at: datetime


class QuestionReport(TypedDict):
    """A model judge on one question. `question` is blank for the choice between two texts."""

    question: str
    assisted: AssistedResults | None
    refusal: str
    """Why there is no assisted estimate, if there is none."""
    by_rank: bool
    """Whether its scores are not on people's scale, so that only their order is used."""
    trust: NotRequired[Trust | None]
    """Left out of the quick results, and null while people have not answered."""


class JudgeReport(DescribedPredictor):
    """A model judge, with what it adds to people's answers."""

    texts: int
    """How many originals it was to judge, which can be more than the study has."""
    predictions: int
    missing: dict[str, int]
    """By the reason, how many of its answers are missing."""
    questions: list[QuestionReport]


class WithJudges(TypedDict):
    model_judges: NotRequired[list[JudgeReport]]
    """Only if the study has a model judge. No figure outside this list rests on a model's answers."""


def describe_predictor(predictor: Predictor) -> DescribedPredictor:
    return {
        "id": predictor.pk,
        "name": predictor.name,
        "source": predictor.source,
        "is_model": True,
        "simulated": predictor.source == Predictor.Source.SIMULATED,
        "own_systems": predictor.own_systems,
        "chat_run": predictor.chat_run_id,
        "provenance": predictor.provenance,
        "created_at": predictor.created_at,
    }


def why_no_saving(study: Study) -> str:
    """Return a caution if no model judge could narrow the finished Study's intervals, or else ""."""
    reason = People(study).why_not_random
    if not reason and not has_further_texts(study):
        reason = "People are to judge all the texts that the model would, since the study is no sample of more."
    return reason and f"{reason} A model judge can be compared with people here, but won’t save judgements."


def with_judges(study: Study, *, in_full: bool = False) -> WithJudges:
    """Return what a Study's results gain by its model judges, which is nothing if it has none."""
    reports = judge_reports(study, in_full=in_full)
    return {"model_judges": reports} if reports else {}


def judge_reports(study: Study, *, in_full: bool = True) -> list[JudgeReport]:
    """Return a report on every finished Predictor, so that nobody can show only the luckiest.

    Without `in_full`, the reports lack their trust, which takes too long for a page that refreshes itself.
    """
    people = People(study)
    return [_report(people, each, in_full) for each in study.predictors.filter(ready=True)]


def stored_answers(predictor: Predictor) -> tuple[Mapping[str, Answered], Counter[str]]:
    """Return a Predictor's values by Question, and how many are missing for each reason."""
    answered, missing = defaultdict(list), Counter[str]()
    rows = predictor.predictions.order_by("pair", "side").values_list("question", "pair", "side", "value", "problem")
    for question, pair, side, value, problem in rows:
        if value is None:
            missing[problem] += 1
        else:
            answered[question].append((pair, side, value))
    return answered, missing


def _report(people: People, predictor: Predictor, in_full: bool) -> JudgeReport:
    answered, missing = stored_answers(predictor)
    questions = [each for each in predicted_questions(people.study) if each in answered]
    return {
        **describe_predictor(predictor),
        "texts": len(people.layout["positions"]),
        "predictions": sum(map(len, answered.values())),
        "missing": dict(missing.most_common()),
        "questions": [_on_question(people, predictor, each, answered[each], in_full) for each in questions],
    }


def _on_question(
    people: People, predictor: Predictor, question: str, answered: Answered, in_full: bool
) -> QuestionReport:
    found = people.beside(question, answered, predictor.own_systems)
    by_rank = found is not None and predictor.source == Predictor.Source.SCORES and not is_on_scale(found)
    refusal = people.why_not_random or (_why_too_few(predictor, found) if found else NO_ANSWERS)
    report = QuestionReport(question=question, assisted=None, refusal=refusal, by_rank=by_rank)
    if found and not refusal:
        report["assisted"] = assisted_results(spread_by_rank(found) if by_rank else found)
    if in_full:
        if found and found.ties:  # The model would seem to agree with people on every one of them.
            found = people.beside(question, answered, predictor.own_systems, with_ties=False)
        report["trust"] = trust(as_peoples_answers(found) if by_rank else found) if found else None
    return report


def _why_too_few(predictor: Predictor, found: Predicted) -> str:
    """Say why a file's predictions can't assist, if they favour the texts that people judged.

    Whoever made the file then chose the other texts, and their mean could differ from that of all for any reason. A
    chat model is asked about every text, so which of its answers are missing can't depend on people's sample.
    """
    if predictor.source == Predictor.Source.CHAT:
        return ""
    is_known, is_judged = ~np.isnan(found.predictions), np.isin(np.arange(len(found.answers)), found.units)
    for name, target in found.systems.items():
        judged, others = (is_known[(target.sizes != 0) & each] for each in (is_judged, ~is_judged))
        if len(judged) and others.any() and others.mean() < LEAST_COVERAGE * judged.mean():
            return (
                f"It has predictions for {format_share(judged.mean())} of the texts by {name} that people judged, but "
                f"for only {format_share(others.mean())} of the others. Give it all of the dataset’s texts."
            )
    return ""
