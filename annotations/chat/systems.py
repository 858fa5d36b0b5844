"""Chat models as Systems: planning the rewrites of a Dataset, and storing a finished run as a System."""

from collections.abc import Sequence

from django.db import transaction

from annotations.chat.plans import Ask, PlannedRun, check_size, create_plan
from annotations.chat.queries import run_provenance
from annotations.core.bulk import batches, insert
from annotations.core.rows import lock
from annotations.datasets.actions.simplifying import free_name, publish_system
from annotations.datasets.operations import MAX_RUN_NAME_CHARACTERS, TEMPERATURE
from annotations.models import ChatPlan, ChatRun, Dataset, Job, MissingOutput, Output, System
from annotations.models.datasets import SystemConfig
from simplifier.chat.rewriting import (
    DEFAULT_PROMPT_NAME,
    PROMPTS,
    expected_reply_tokens,
    filled,
    reply_limit,
    template_of,
)
from simplifier.metrics.display import counted

PURPOSE = "system"


def plan_systems(
    *,
    dataset: Dataset,
    models: Sequence[str],
    prompts: Sequence[str] = (),
    endpoint: str = "",
    temperature: float | None = TEMPERATURE.default,
    seed: int | None = None,
    reply_tokens: int | None = None,
    token_cap: int | None = None,
) -> ChatPlan:
    """Plan a System for each model with each prompt. A text that several Sentences share is sent once."""
    names = (" ".join(name.split()) for line in models for name in line.split(","))
    models = list(dict.fromkeys(filter(None, names)))
    templates = _named_templates(prompts or [DEFAULT_PROMPT_NAME])
    first_positions = _first_positions(dataset)
    length, count, runs = sum(map(len, first_positions)), len(first_positions), len(models) * len(templates)
    characters = sum(len(each) * count + each.count("{text}") * length for each in templates.values())
    check_size(runs=runs, requests=runs * count, characters=len(models) * characters)
    planned = []
    for label, template in templates.items():
        asks = [
            Ask(str(position), filled(template, text), reply_tokens or reply_limit(text), expected_reply_tokens(text))
            for text, position in first_positions.items()
        ]
        for model in models:
            config = SystemConfig(
                method="chat",
                model=model,
                prompt=template,
                temperature=temperature,
                seed=seed,
                reply_tokens=reply_tokens,
            )
            name = f"{model.rpartition('/')[2] or model} ({label})"[-MAX_RUN_NAME_CHARACTERS:]
            planned.append(PlannedRun(name, model, asks, temperature, seed, token_cap, params=config))
    return create_plan(
        purpose=PURPOSE,
        title=f"Rewriting with {counted(len(models), 'model')} and {counted(len(templates), 'prompt')}",
        dataset=dataset,
        runs=planned,
        endpoint=endpoint,
        texts=[*first_positions, *(each for label, each in templates.items() if label not in PROMPTS)],
    )


def _named_templates(prompts: Sequence[str]) -> dict[str, str]:
    """Return each different prompt's template, under its name if it is ours, or else as "own prompt" with a number."""
    templates, own = {}, 0
    for prompt in dict.fromkeys(prompts):
        own += prompt not in PROMPTS
        label = prompt if prompt in PROMPTS else "own prompt" if own == 1 else f"own prompt {own}"
        templates[label] = template_of(prompt)
    return templates


def _first_positions(dataset: Dataset) -> dict[str, int]:
    """Return each different text of a Dataset, with the position of the first Sentence that has it."""
    positions: dict[str, int] = {}
    for position, text in dataset.sentences.order_by("position").values_list("position", "text"):
        positions.setdefault(text, position)
    return positions


def store_system(run: ChatRun) -> None:
    """Make a System of a run's replies. Safe to repeat."""
    system = run.system or _add_system(run)
    if system.ready:
        return
    keys = {text: str(position) for text, position in _first_positions(system.dataset).items()}
    requests = dict(run.requests.values_list("key", "pk"))
    for sentences in batches(list(system.dataset.sentences.values_list("pk", "text"))):
        wanted = {sentence: requests[keys[text]] for sentence, text in sentences}
        replies = run.requests.only("run", "text", "missing").in_bulk(set(wanted.values()))
        outputs, missing = [], []
        for sentence, request in wanted.items():
            reply, place = replies[request], {"project_id": run.project_id, "system": system, "sentence_id": sentence}
            if reply.missing:
                missing.append(MissingOutput(reason=reply.missing, **place))
            else:
                outputs.append(Output(text=reply.text, **place))
        insert(Output, outputs)
        insert(MissingOutput, missing)
    with transaction.atomic():
        publish_system(system)


@transaction.atomic
def _add_system(run: ChatRun) -> System:
    dataset = run.plan.dataset
    lock(dataset)  # Two runs must not pick one name.
    lock(run)
    if run.system is None:
        run.system = dataset.systems.create(
            project_id=run.project_id,
            name=free_name(dataset, run.name),
            kind=System.Kind.CHAT,
            config=run.params,
            provenance=run_provenance(run),
        )
        run.save(update_fields=["system"])
        Job.objects.filter(chat_run=run).update(system=run.system)
    return run.system
