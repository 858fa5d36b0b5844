"""Plans of a Study's size, from what is stored: a Dataset, a draft or a pilot."""

import math
from dataclasses import replace
from typing import Any, TypeVar

from django.db.models import QuerySet

from annotations.core.access import NotFound
from annotations.models import Dataset, Study
from annotations.results.operations import planner_settings_of
from annotations.results.planning_readings import plan_stored_readings, some_sentences
from annotations.results.plans import ReadingPlan, SizePlan, check_settings, known_of_design, plan_gains, without_model
from annotations.studies.designs import DESIGNS, design_of
from annotations.studies.designs.base import Design, Plan
from annotations.studies.evaluation import evaluate
from annotations.studies.plan import plan_pairs, plan_study
from annotations.studies.selection import study_size
from simplifier.errors import InputError
from simplifier.metrics.evaluation import document_numbers
from simplifier.metrics.pace import mean_words, seconds_a_pair
from simplifier.metrics.planner import sentences_per_document
from simplifier.metrics.planner_settings import Known

_Row = TypeVar("_Row", Study, Dataset)


def pilots() -> QuerySet[Study]:
    """Return the Studies that can serve as a pilot, the latest first."""
    return Study.objects.exclude(state=Study.State.DRAFT).order_by("-pk")


def drafts() -> QuerySet[Study]:
    return Study.objects.filter(state=Study.State.DRAFT).order_by("-pk")


def datasets() -> QuerySet[Dataset]:
    return Dataset.objects.filter(ready=True).order_by("-pk")


def plan_size(
    *,
    design: str | None = None,
    pilot: int | None = None,
    draft: int | None = None,
    dataset: int | None = None,
    **settings: Any,
) -> SizePlan | ReadingPlan:
    """Plan a Study of `design` for the texts of `draft`, `dataset` or `pilot`, with the rates of `pilot` if given."""
    if draft is not None and dataset is not None:
        raise InputError("Give either a draft or a dataset to plan for.")
    tried = None if pilot is None else _found(pilots(), pilot, f"opened study {pilot} to use as a pilot")
    planned = None if draft is None else _found(drafts(), draft, f"draft {draft}")
    texts = None if dataset is None else _found(datasets(), dataset, f"dataset {dataset}")
    chosen = chosen_design(design, planned, tried)
    for role, study in (("draft", planned), ("pilot", tried)):
        if study and study.design not in designs_like(chosen):
            raise InputError(
                f"The {role} “{study.name}” is a {study.design} study, and this plan is for a {chosen.name} study, "
                f"whose readers answer something else. Leave the {role} out, or plan a {study.design} study."
            )
    check_settings(chosen.name, settings)
    source = planned or texts or tried
    takes_model = any(each.name == "model_share" for each in planner_settings_of(chosen.name))
    if takes_model and isinstance(source, Study) and _is_selective(source):
        settings = without_model(settings)
    plan: SizePlan | ReadingPlan
    if chosen.reports_gain:
        evaluation, simulated = evaluate(tried).evaluation if tried else None, bool(tried and tried.simulated)
        plan = plan_gains(chosen.name, evaluation, _known(source, chosen), settings, simulated=simulated)
    else:
        plan = plan_stored_readings(chosen, tried, source, settings)
    if (proposed := plan["study"]) and isinstance(source, Study) and source.only_differing:
        # The sample is drawn first, and only then are the sentences without a difference left out.
        size, kept = source.dataset.size, _kept_share(source)
        proposed["sample"] = min(math.ceil(proposed["sample"] / kept), size) if kept else size
        proposed["only_differing"] = True
    return plan


def _is_selective(study: Study) -> bool:
    """Return whether a Study's Sentences are something other than a random part of its Dataset's."""
    return study.only_differing or any(each.run_on is not None for each in study.systems.all())


def _known(source: Study | Dataset | None, design: Design) -> Known:
    if isinstance(source, Study):
        return _of_draft(source) if source.state == Study.State.DRAFT else _of_pilot(source)
    return _of_dataset(source, design) if source else known_of_design(design.name)


def chosen_design(name: str | None, draft: Study | None, pilot: Study | None) -> Design:
    """Return the Design to plan: the one that is named, or else the draft's, the pilot's or the usual one."""
    return DESIGNS[name] if name else design_of(draft or pilot or Study())


def designs_like(design: Design) -> list[str]:
    """Return the names of the Designs whose readers do the same task, so that one can be a pilot of another."""
    if not design.reports_gain:
        return [design.name]
    return [name for name, each in DESIGNS.items() if each.reports_gain and each.has_baseline == design.has_baseline]


def _found(rows: QuerySet[_Row], pk: int, what: str) -> _Row:
    if row := rows.filter(pk=pk).first():
        return row
    raise NotFound(f"The project has no {what}.")


def _of_pilot(study: Study) -> Known:
    """Return what a pilot tells the planner about its texts."""
    words = mean_words(study.pairs.values_list("original", "candidate"))
    known = _available(study)
    return replace(known, sentences=known.available, seconds=words and seconds_a_pair(words, ratings=study.ratings))


def _of_draft(study: Study) -> Known:
    known = replace(_available(study), sentences=study_size(study), judges=study.judges)
    return _with_pairs(known, plan_study(study), study)


def _of_dataset(dataset: Dataset, design: Design) -> Known:
    size, usual = dataset.size, Study(design=design.name)
    known = replace(known_of_design(design.name), available=size, sentences=size, per_document=_per_document(dataset))
    sentences, systems = some_sentences(dataset), list(dataset.systems.filter(ready=True))
    # Until there are rewrites, they are taken to be as long as their originals.
    known = replace(known, seconds=seconds_a_pair(mean_words((text, text) for _, text, _ in sentences) or 0))
    if design.has_baseline and len(systems) != 2:  # Nothing says which two will be compared.
        return known
    return _with_pairs(known, plan_pairs(usual, systems, sentences), usual)


def _available(study: Study) -> Known:
    """Return how many Sentences a Study like this one could have, and how many share a Document."""
    dataset, kept = study.dataset, _kept_share(study)
    return Known(available=round(kept * dataset.size), per_document=max(kept * _per_document(dataset), 1))


def _kept_share(study: Study) -> float:
    """Return the share of its sample that a Study keeps, which is below 1 with `only_differing`."""
    return study_size(study) / (study.sample or study.dataset.size)


def _per_document(dataset: Dataset) -> float:
    names = list(dataset.sentences.values_list("document", flat=True))
    return sentences_per_document(document_numbers(range(len(names)), names))


def _with_pairs(known: Known, plan: Plan, study: Study) -> Known:
    """Return what is known, with the length and the number of the planned Pairs if there are any."""
    if not (words := mean_words((pair.original, pair.candidate) for pair in plan.pairs)):
        return known
    systems = 1 if design_of(study).has_baseline else len(plan.systems)
    return replace(
        known,
        seconds=seconds_a_pair(words, ratings=study.ratings),
        systems=systems,
        changed=sum(len(pair.uses) for pair in plan.pairs) / (systems * plan.size),
        pairs_per_sentence=len(plan.pairs) / plan.size,
    )
