"""The texts that a Study's Predictors judge, and the Questions that they can answer about them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from annotations.core.bulk import insert
from annotations.datasets.queries import selected_positions, sentences_at
from annotations.models import Population, Study
from annotations.models.predictions import Layout
from annotations.studies.designs import design_of
from annotations.studies.designs.base import Plan, PlannedPair, Use
from annotations.studies.plan import plan_pairs
from annotations.studies.questions import Kind, Question
from annotations.studies.selection import study_size
from simplifier.errors import InputError
from simplifier.metrics.evaluation import UNCHANGED, document_numbers, numbered
from simplifier.text import canonical

CHOICE = ""
"""Stands for the choice between two texts wherever the name of a Question would."""


class Predictable(NamedTuple):
    """One system's text of the Sentence at a place in a Layout, with its pair. Only a ranking names a `rival`."""

    place: int
    system: str
    rival: str
    pair: int


def predictables(layout: Layout) -> Iterator[Predictable]:
    """Yield everything in a Layout that has a pair, and so can have a Prediction."""
    for system, pairs in sorted(layout["systems"].items()):
        yield from (Predictable(place, system, "", pair) for place, pair in enumerate(pairs) if pair >= 0)
    yield from (Predictable(*each) for each in layout.get("meetings", ()) if each[-1] >= 0)


def is_ranking(study: Study) -> bool:
    """Return whether the Study's pairs are of any two Systems, and not each of one System and the same opponent."""
    return design_of(study).compares and not design_of(study).reports_gain


def scales_of(study: Study) -> list[Question]:
    """Return the Questions of a rating Study whose answers are numbers."""
    return [each for each in study.questions if each["kind"] in (Kind.SCALE, Kind.SLIDER)]


def predicted_questions(study: Study) -> list[str]:
    """Return the names of the Questions that a model can answer in this Study, which may be none."""
    return [CHOICE] if design_of(study).compares else [each["name"] for each in scales_of(study)]


def require_predictable(study: Study) -> None:
    if study.state == Study.State.DRAFT:
        raise InputError("The study is a draft, whose texts can still change. Open it before a model judges them.")
    if not predicted_questions(study):
        raise InputError(
            "A model can choose between two texts, or answer the scales and sliders of a rating study. This study asks "
            "for neither."
        )


def covers_dataset(study: Study) -> bool:
    """Return whether Predictors judge all of the Dataset's Sentences, and not only the Study's.

    The others are of use only if the Study's are a random part of them, and only if every System was run on them.
    A ranking with a limit on `pairings` would deal them out differently over more Sentences.
    """
    if study.only_differing or study.pairings or design_of(study).runs_in_rounds:
        return False
    return all(each.run_on is None for each in study.systems.all())


def has_further_texts(study: Study) -> bool:
    """Return whether Predictors judge texts that the Study's readers never will, which is what saves judgements."""
    return covers_dataset(study) and study_size(study) < study.dataset.size


def _positions(study: Study) -> Sequence[int] | None:
    return None if covers_dataset(study) else selected_positions(study)


def _has_imported_items(study: Study) -> bool:
    """Return whether the Study's Sentences are the items of a table of answers, which need not give their texts."""
    return bool(study.imported_digest) and not design_of(study).reports_gain


def plan_population(study: Study) -> Plan:
    """Return the Pairs of the Study's Population, as readers would see them. A Pair's place is its number."""
    require_predictable(study)
    if _has_imported_items(study):
        return _imported_versions(study)
    sentences = sentences_at(study.dataset, _positions(study), "pk", "text", "document")
    return plan_pairs(study, list(study.systems.all()), sentences)


def _imported_versions(study: Study) -> Plan:
    """Return what an imported ranking or rating Study showed. Each counts for one item, system and rival."""
    plan = Plan(list(study.systems.all()), study.dataset.size)
    for sentence, system, rival, rivals_text, text, number in study.showings.order_by("pk").values_list(
        "sentence", "system", "rival", "study_pair__original", "study_pair__candidate", "study_pair__original_number"
    ):
        if (key := repr((sentence, *sorted((system, rival))))) not in plan.by_key:
            plan.add(PlannedPair(key, rivals_text, text, number), Use(sentence, system, rival))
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
    uses = [(use, number) for number, pair in enumerate(plan.pairs) for use in pair.uses]
    layout = Layout(
        positions=list(positions),
        originals=originals,
        documents=None if documents is None else documents.tolist(),
        systems={},
    )
    if is_ranking(study):
        uses += [(use, UNCHANGED) for use in plan.ties]
        layout["meetings"] = [(places[use.sentence_id], use.system, use.rival, number) for use, number in uses]
    else:
        candidates = plan.systems[1:] if design_of(study).has_baseline else plan.systems
        # In a rating Study, the original is among the uses too.
        names = dict.fromkeys([*(each.name for each in candidates), *(use.system for use, _ in uses)])
        layout["systems"] = {name: [UNCHANGED] * len(ids) for name in names}
        for use, number in uses:
            layout["systems"][use.system][places[use.sentence_id]] = number
    insert(Population, [Population(project_id=study.project_id, study=study, layout=layout)])
    return layout
