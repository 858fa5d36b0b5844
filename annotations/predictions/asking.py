"""A chat model as a judge: planning its requests, and turning the replies into Predictions.

`annotations.chat` has an owner clear the requests, sends them, and calls `store_judge` when all are answered.
"""

import json
from collections.abc import Iterator, Sequence

from django.db import transaction

from annotations.chat.plans import Ask, PlannedRun, check_size, create_plan
from annotations.chat.queries import run_provenance
from annotations.core.rows import lock
from annotations.core.wording import in_language_of
from annotations.files.model_marks import MAX_NAME_CHARACTERS
from annotations.models import ChatPlan, ChatRun, Choice, Prediction, Predictor, Study, System
from annotations.models.studies import QUESTION
from annotations.predictions.actions import require_room, store_predictions, system_names, verdict_prediction
from annotations.predictions.operations import JUDGE_REPLY_TOKENS
from annotations.predictions.population import (
    CHOICE,
    is_ranking,
    layout_of,
    plan_population,
    predicted_questions,
    scales_of,
)
from annotations.predictions.prompts import UnreadableReply, pair_prompt, rating_prompt, read_choice, read_rating
from annotations.studies.designs import design_of
from annotations.studies.designs.base import PlannedPair
from simplifier.chat.messages import EXPLANATIONS, Missing
from simplifier.errors import InputError
from simplifier.metrics.evaluation import SIDES

PURPOSE = "judge"
EXPECTED_TOKENS = 5


def plan_judge(
    study: Study,
    *,
    model: str,
    own_systems: Sequence[str] = (),
    endpoint: str = "",
    temperature: float | None = 0,
    seed: int | None = None,
    reply_tokens: int | None = None,
    token_cap: int | None = None,
) -> ChatPlan:
    """Plan a model's answers about every text of the Study's Population: to each pair in both orders, or each scale."""
    model, plan = " ".join(model.split()), plan_population(study)
    require_room(study)
    if not all(pair.candidate and (pair.original or not is_ranking(study)) for pair in plan.pairs):
        raise InputError(
            "The file that this study was rebuilt from lacks some of its texts, so no model can read them."
        )
    each_pair = len(SIDES) if design_of(study).compares else len(predicted_questions(study))
    characters = sum(len(study.instructions) + sum(map(len, pair.cleared_texts())) for pair in plan.pairs)
    check_size(runs=1, requests=each_pair * len(plan.pairs), characters=each_pair * characters)
    asks = [
        Ask(json.dumps(about), prompt, reply_tokens or JUDGE_REPLY_TOKENS, EXPECTED_TOKENS)
        for about, prompt in _prompts(study, plan.pairs)
    ]
    params = {"own_systems": system_names(study, own_systems), "labels": _labels(study)}
    layout_of(study, plan)
    return create_plan(
        purpose=PURPOSE,
        title=f"{model} as a judge of {study.name}",
        dataset=study.dataset,
        study=study,
        runs=[PlannedRun(model, model, asks, temperature, seed, token_cap, params)],
        endpoint=endpoint,
        texts=filter(None, [*plan.cleared_texts(), study.instructions, study.question]),
    )


def _labels(study: Study) -> dict[str, str]:
    with in_language_of(study):
        return design_of(study).choice_labels(study)


def _prompts(study: Study, pairs: Sequence[PlannedPair]) -> Iterator[tuple[tuple[int, str, str], str]]:
    """Yield each prompt after what it is about: a pair's number, a Question's name and the original's side."""
    # An imported Study's instructions are not on record. Unless it names its question, they chose the easier.
    instructions = "" if study.imported_digest else study.instructions
    question = QUESTION if study.imported_digest and not study.has_own_question else study.question
    labels, scales = _labels(study), scales_of(study)
    for number, pair in enumerate(pairs):
        if design_of(study).compares:
            for side, (a, b) in pair.in_both_orders():
                yield (number, CHOICE, side), pair_prompt(instructions, question, labels, pair.source, a, b)
        else:
            for scale in scales:
                yield (number, scale["name"], ""), rating_prompt(instructions, scale, pair.source, pair.candidate)


def store_judge(run: ChatRun) -> None:
    """Make a Predictor of a run's replies. Safe to repeat."""
    predictor = _predictor_of(run)
    if not predictor.ready:
        store_predictions(predictor, _predictions(predictor.study, run))


@transaction.atomic
def _predictor_of(run: ChatRun) -> Predictor:
    """Return a run's Predictor, and make it the first time. Its replies are paid for, so nothing here refuses."""
    lock(study := Study(pk=run.plan.study_id))
    if found := study.predictors.filter(chat_run=run).first():
        return found
    taken, provenance = set(study.predictors.values_list("name", flat=True)), run_provenance(run)
    short = run.model[: MAX_NAME_CHARACTERS - 10]
    names = [short, *(f"{short} {number}" for number in range(2, len(taken) + 2))]
    spellings = {_model_key(each) for each in (run.model, *provenance["answered_by"])}
    own = [each.name for each in study.systems.all() if spellings & _writers(each)]
    return study.predictors.create(
        project_id=study.project_id,
        name=next(name for name in names if name not in taken),
        source=Predictor.Source.CHAT,
        own_systems=list(dict.fromkeys([*own, *run.params["own_systems"]])),
        chat_run=run,
        provenance={
            "model": run.model,
            "answered_by": list(provenance["answered_by"]),
            "temperature": run.temperature,
            "date": provenance["last_reply_at"][:10],
            "tokens": run.tokens,
        },
    )


def _model_key(name: str) -> str:
    """Return a model's name without what endpoints add to it: its maker before a slash, and Ollama's usual tag."""
    return name.casefold().rpartition("/")[2].removesuffix(":latest")


def _writers(system: System) -> set[str]:
    """Return the names of the model that wrote a System's Outputs. One that only ranks wordings wrote none."""
    if system.config.get("method") not in ("chat", "prompt"):
        return set()
    return {_model_key(each) for each in (system.config["model"], *system.provenance.get("answered_by", ()))}


def _predictions(study: Study, run: ChatRun) -> Iterator[Prediction]:
    scales = {each["name"]: each for each in scales_of(study)}
    for key, text, missing in list(run.requests.values_list("key", "text", "missing")):
        pair, question, side = json.loads(key)
        try:
            if missing:
                raise UnreadableReply(EXPLANATIONS[Missing(missing)])
            if question == CHOICE:
                verdict = Choice.verdict(read_choice(text, run.params["labels"]), original_at_a=side == "a")
                yield verdict_prediction(pair, side, verdict)
            else:
                yield Prediction(pair=pair, question=question, value=read_rating(text, scales[question]))
        except UnreadableReply as reason:
            yield Prediction(pair=pair, question=question, side=side, problem=str(reason))
