"""The texts that a Study's Predictors judge, and the Questions that they can answer about them."""

from collections.abc import Sequence

from annotations.core.bulk import insert
from annotations.datasets.queries import selected_positions, sentences_at
from annotations.models import Population, Study
from annotations.models.predictions import Layout
from annotations.studies.designs import design_of
from annotations.studies.designs.base import Plan, PlannedPair, Use
from annotations.studies.plan import plan_pairs
from annotations.studies.questions import Kind, Question
from simplifier.errors import InputError
from simplifier.metrics.evaluation import UNCHANGED, document_numbers, numbered
from simplifier.text import canonical

CHOICE = ""
"""Stands for the choice between two texts wherever the name of a Question would."""


def scales_of(study: Study) -> list[Question]:
    """Return the Questions of a rating Study whose answers are numbers."""
    return [each for each in study.questions if each["kind"] in (Kind.SCALE, Kind.SLIDER)]


def predicted_questions(study: Study) -> list[str]:
    """Return the names of the Questions that a model can answer in this Study, which may be none."""
    design = design_of(study)
    if design.reports_gain:
        return [CHOICE]
    return [] if design.compares else [each["name"] for each in scales_of(study)]


def require_predictable(study: Study) -> None:
    if study.state == Study.State.DRAFT:
        raise InputError("The study is a draft, whose texts can still change. Open it before a model judges them.")
    if not predicted_questions(study):
        raise InputError(
            "A model can judge a gain study, a head to head of two systems, a search for the best system, or the "
            "scales and sliders of a rating study. This study has none of those."
        )


def covers_dataset(study: Study) -> bool:
    """Return whether Predictors judge all of the Dataset's Sentences, and not only the Study's.

    The others are of use only if the Study's are a random part of them, and only if every System was run on them.
    """
    if study.only_differing or design_of(study).runs_in_rounds:
        return False
    return all(each.run_on is None for each in study.systems.all())


def _positions(study: Study) -> Sequence[int] | None:
    return None if covers_dataset(study) else selected_positions(study)


def _has_imported_items(study: Study) -> bool:
    """Return whether the Study's Sentences are the items of a table of ratings, which need not give their texts."""
    return bool(study.imported_digest) and not design_of(study).reports_gain


def plan_population(study: Study) -> Plan:
    """Return the Pairs of the Study's Population, as readers would see them. A Pair's place is its number."""
    require_predictable(study)
    if _has_imported_items(study):
        return _imported_versions(study)
    sentences = sentences_at(study.dataset, _positions(study), "pk", "text", "document")
    return plan_pairs(study, list(study.systems.all()), sentences)


def _imported_versions(study: Study) -> Plan:
    """Return the versions of an imported rating Study. Each counts for one item and system."""
    plan = Plan(list(study.systems.all()), study.dataset.size)
    for sentence, system, text, number in study.showings.order_by("pk").values_list(
        "sentence", "system", "study_pair__candidate", "study_pair__original_number"
    ):
        if (key := f"{sentence} {system}") not in plan.by_key:
            plan.add(PlannedPair(key, "", text, number), Use(sentence, system))
    return plan


def layout_of(study: Study, plan: Plan | None = None) -> Layout:
    """Return the Layout of the Study's Population, and store it the first time. `plan` saves making it again."""
    if stored := Population.objects.filter(study=study).first():
        return stored.layout
    plan = plan or plan_population(study)
    rows = sentences_at(study.dataset, _positions(study), "pk", "position", "text", "document")
    ids, positions, texts, document_names = zip(*rows, strict=True)
    originals = numbered(ids if _has_imported_items(study) else map(canonical, texts)).tolist()
    documents = document_numbers(originals, document_names)
    places = {pk: place for place, pk in enumerate(ids)}
    candidates = plan.systems[1:] if design_of(study).has_baseline else plan.systems
    systems = {each.name: [UNCHANGED] * len(ids) for each in candidates}
    for number, pair in enumerate(plan.pairs):
        for use in pair.uses:
            if use.system not in systems:  # The original is rated too.
                systems[use.system] = [UNCHANGED] * len(ids)
            systems[use.system][places[use.sentence_id]] = number
    layout = Layout(
        positions=list(positions),
        originals=originals,
        documents=None if documents is None else documents.tolist(),
        systems=systems,
    )
    insert(Population, [Population(project_id=study.project_id, study=study, layout=layout)])
    return layout
