"""The Pairs that a draft Study would put before workers, and the preview that an owner clears."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from typing import TypedDict

from annotations.core.strings import wording_notice
from annotations.core.wording import in_language_of
from annotations.models import Assignment, Study, StudyPair, System
from annotations.studies.designs import design_of
from annotations.studies.designs.base import Plan, PlannedPair, Versions
from annotations.studies.fields import Field, plain_fields
from annotations.studies.operations import TERMS
from annotations.studies.questions import needing_the_original
from annotations.studies.reuse import describe_donor, reusable_judgements
from annotations.studies.selection import study_sentences
from simplifier import giveaways
from simplifier.identifiers import Finding, summarise_identifiers
from simplifier.languages import Tool, limits
from simplifier.metrics.display import counted
from simplifier.text import canonical


class Donor(TypedDict):
    """A closed Study whose judgements a draft reuses."""

    id: int
    name: str
    readers: str


class SystemCounts(TypedDict):
    name: str
    changed: int
    unchanged: int
    missing: int


class Arm(TypedDict):
    """A System or a control, with the number of its texts that are shown and of the answers that count for it."""

    name: str
    texts: int
    judgements: int
    missing: int


class AskedQuestion(TypedDict):
    text: str
    options: list[str]


class TwoTexts(TypedDict):
    original: str
    candidate: str


class Giveaway(TypedDict):
    """A mark, such as Markdown, that only one side of some Pairs has."""

    label: str
    pairs: int
    systems: list[str]
    example: TwoTexts


class WorkerPage(TypedDict):
    consent: str
    instructions: str
    question: str
    source: str
    texts: list[str]
    answers: list[str]
    questions: list[AskedQuestion]
    questionnaire: list[AskedQuestion]


class StudyPreview(TypedDict):
    """What a draft would cost and show. An owner clears it by its `digest`."""

    design: str
    summary: str
    cautions: list[str]
    sentences: int
    left_out: list[str]
    """The IDs of the texts that have no Questions."""
    pairs: int
    changed_outputs: int
    judgements_needed: int
    judgements_saved: int
    judgements_reused: int
    least_workers: int
    reuse: list[Donor]
    systems: list[SystemCounts]
    arms: list[Arm]
    giveaways: list[Giveaway]
    identifiers: list[Finding]
    wording_notice: str
    """Whose wording the pages have, and how much of it is missing. It is blank for our English."""
    language_limits: dict[str, str]
    """What the checks for giveaways and identifiers can't look for in this language."""
    worker_page: WorkerPage | None
    digest: str


def plan_study(study: Study) -> Plan:
    return plan_pairs(study, list(study.systems.all()), study_sentences(study, "pk", "text", "document"))


def plan_pairs(study: Study, systems: list[System], sentences: Sequence[tuple[int, str, str]]) -> Plan:
    """Return the Pairs that the Study's Design and clean-up make of Sentences, each given as id, text and Document."""
    outputs = {system: dict(system.outputs.values_list("sentence", "text")) for system in systems}
    shown = cache(partial(giveaways.clean, language=study.language) if study.cleanup else str)
    plan, versions = Plan(systems, len(sentences), questions=[*study.questions, *study.questionnaire]), []
    original_numbers: dict[str, int] = {}
    for sentence_id, text, document in sentences:
        original = shown(text) or text
        number = original_numbers.setdefault(canonical(original), len(original_numbers))
        texts = {system: shown(outputs[system].get(sentence_id, "")) for system in systems}
        plan.missing.update(system.pk for system, text in texts.items() if not text)
        by_name = {system.name: text or original for system, text in texts.items()}
        versions.append(Versions(sentence_id, original, by_name, number, document))
    design_of(study).add_pairs(plan, study, versions)
    return plan


def preview(study: Study, plan: Plan) -> StudyPreview:
    pairs, arms = plan.pairs, _arms(study, plan)
    uses = sum(len(pair.uses) for pair in pairs)
    reused = sum(map(len, reusable_judgements(study, plan.by_key).values()))
    needed = len(pairs) * study.judges - reused
    least = max(_least_workers(study, pairs), math.ceil(needed / (study.pairs_per_worker or math.inf)))
    labels = dict(study_sentences(study, "pk", "label")) if plan.left_out else {}
    return {
        "design": study.design,
        "summary": _summary(study, plan, least),
        "cautions": _cautions(study, plan),
        "sentences": plan.size,
        "left_out": [labels[pk] for pk in plan.left_out],
        "pairs": len(pairs),
        "changed_outputs": uses,
        "judgements_needed": needed,
        "judgements_saved": (uses - len(pairs)) * study.judges,
        "judgements_reused": reused,
        "least_workers": least,
        "reuse": [{"id": each.pk, "name": each.name, "readers": describe_donor(each)} for each in study.reuse.all()],
        "systems": _system_counts(plan, arms),
        "arms": arms,
        "giveaways": _giveaways(plan, study.language) if design_of(study).compares else [],
        "identifiers": summarise_identifiers(plan.cleared_texts()),
        "wording_notice": wording_notice(study),
        "language_limits": limits(study.language, [Tool.GIVEAWAYS, Tool.IDENTIFIERS]),
        "worker_page": _worker_page(study, pairs[0]) if pairs else None,
        "digest": plan.digest,
    }


def _summary(study: Study, plan: Plan, least_workers: int) -> str:
    """Say in the Design's own terms what will be asked, and of how many readers."""
    if not plan.by_key:
        return design_of(study).why_empty()
    terms = TERMS[study.design]
    return (
        f"The study shows {counted(len(plan.by_key), terms.unit)} of {counted(plan.size, 'text')}, each to "
        f"{counted(study.judges, 'reader')}, and so takes at least {counted(least_workers, 'reader')}. {terms.note}"
    )


def _cautions(study: Study, plan: Plan) -> list[str]:
    cautions = [
        f"“{each['text']}” is asked, but readers aren’t shown which text is the original. Show it or drop the question."
        for each in ([] if study.show_original else needing_the_original(study.questions, study.language))
    ]
    if plan.left_out and plan.by_key:
        cautions.append(f"For lack of questions, the study leaves out {counted(len(plan.left_out), 'text')}.")
    return cautions


def _arms(study: Study, plan: Plan) -> list[Arm]:
    uses = [(use.sentence_id, name) for pair in plan.pairs for use in pair.uses for name in (use.system, use.rival)]
    texts, pages = Counter(name for _, name in set(uses)), Counter(name for _, name in uses if name)
    missing = {system.name: plan.missing[system.pk] for system in plan.systems}
    return [
        {"name": name, "texts": texts[name], "judgements": pages[name] * study.judges, "missing": missing.get(name, 0)}
        for name in dict.fromkeys([*pages, *missing])
    ]


def _least_workers(study: Study, pairs: Sequence[PlannedPair]) -> int:
    """Return the fewest Workers who could fill every Seat, if none of them had a limit."""
    if not design_of(study).one_reading:
        return study.judges
    return study.judges * max(Counter(pair.original_number for pair in pairs).values(), default=0)


def _system_counts(plan: Plan, arms: Sequence[Arm]) -> list[SystemCounts]:
    """Return for each System the number of Sentences for which Workers see its Output."""
    changed = {arm["name"]: arm["texts"] for arm in arms}
    return [
        {
            "name": system.name,
            "changed": changed[system.name],
            "unchanged": plan.size - changed[system.name],
            "missing": plan.missing[system.pk],
        }
        for system in plan.systems
    ]


def sample_assignment(study: Study, pair: PlannedPair) -> Assignment:
    """Return an Assignment of a planned Pair that is never saved, from which a preview draws a Worker's page."""
    shown = StudyPair(original=pair.original, candidate=pair.candidate, source=pair.source, questions=pair.questions)
    return Assignment(study=study, study_pair=shown, key="preview")


def _worker_page(study: Study, pair: PlannedPair) -> WorkerPage:
    design = design_of(study)
    with in_language_of(study):
        fields = design.fields(study, sample_assignment(study, pair))
        answers = list(design.choice_labels(study).values()) if design.compares else []
    return {
        "consent": study.consent,
        "instructions": study.instructions,
        "question": study.question,
        "source": pair.source,
        "texts": [pair.original, pair.candidate] if design.compares else [pair.candidate],
        "answers": answers,
        "questions": _asked(fields),
        "questionnaire": _asked(plain_fields(study.questionnaire)),
    }


def _asked(fields: Sequence[Field]) -> list[AskedQuestion]:
    """Return each Question once, with its options as a reader sees them and without its key."""
    return [
        {"text": each.question["text"], "options": [f"{o.point} {o.label}".strip() for o in each.options]}
        for each in fields
        if each.letter != "B"
    ]


def _giveaways(plan: Plan, language: str) -> list[Giveaway]:
    found: dict[str, list[PlannedPair]] = {each.label: [] for each in giveaways.GIVEAWAYS}
    for pair in plan.pairs:
        for label in giveaways.one_sided(pair.original, pair.candidate, language):
            found[label].append(pair)
    return [
        {
            "label": label,
            "pairs": len(pairs),
            "systems": sorted({name for pair in pairs for name in pair.systems}),
            "example": {"original": pairs[0].original, "candidate": pairs[0].candidate},
        }
        for label, pairs in found.items()
        if pairs
    ]
