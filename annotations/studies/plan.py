"""The Pairs that a draft Study would put before workers, and the preview that an owner clears."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TypedDict

from django.utils.translation import override

from annotations.models import Choice, Study, System
from annotations.models.tokens import digest
from annotations.studies.reuse import describe_donor, reusable_judgements
from annotations.studies.selection import study_sentences
from simplifier import giveaways
from simplifier.identifiers import Finding, summarise_identifiers
from simplifier.text import canonical


@dataclass
class PlannedPair:
    """A Pair as a Study would show it, before anything is stored."""

    key: str
    original: str
    candidate: str
    original_number: int
    uses: list[tuple[System, int]] = field(default_factory=list)
    """Each System and Sentence id that gives this Pair."""

    @property
    def systems(self) -> list[str]:
        return list(dict.fromkeys(system.name for system, _ in self.uses))


@dataclass(frozen=True)
class Plan:
    """All the Pairs of a Study. `missing` counts the missing Outputs by System id."""

    systems: list[System]
    pairs: list[PlannedPair]
    missing: Counter[int]
    size: int
    """The number of Sentences."""

    @property
    def digest(self) -> str:
        """A digest of the exact texts, so that clearing them covers no others."""
        return digest(*(text for pair in self.pairs for text in (pair.original, pair.candidate)))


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
    texts: list[str]
    answers: list[str]


class StudyPreview(TypedDict):
    """What a draft would cost and show. An owner clears it by its `digest`."""

    sentences: int
    pairs: int
    changed_outputs: int
    judgements_needed: int
    judgements_saved: int
    judgements_reused: int
    reuse: list[Donor]
    systems: list[SystemCounts]
    giveaways: list[Giveaway]
    identifiers: list[Finding]
    worker_page: WorkerPage | None
    digest: str


def plan_study(study: Study) -> Plan:
    return plan_pairs(study, list(study.systems.all()), study_sentences(study, "pk", "text"))


def plan_pairs(study: Study, systems: list[System], sentences: Sequence[tuple[int, str]]) -> Plan:
    """Return the Pairs that the Study's design and clean-up make of these Sentences, each given as its id and text."""
    outputs = {system.pk: dict(system.outputs.values_list("sentence", "text")) for system in systems}
    shown = cache(giveaways.clean if study.cleanup else str)
    identity = cache(canonical)
    pairs: dict[str, PlannedPair] = {}
    original_numbers: dict[str, int] = {}
    missing: Counter[int] = Counter()
    for sentence_id, text in sentences:
        original = shown(text) or text
        number = original_numbers.setdefault(identity(original), len(original_numbers))
        texts = {system: shown(outputs[system.pk].get(sentence_id, "")) for system in systems}
        missing.update(system.pk for system, text in texts.items() if not text)
        # Head to head, the first System's Output stands in the original's place.
        first = texts.pop(systems[0]) or original if study.design == Study.Design.HEAD_TO_HEAD else original
        for system, output in texts.items():
            if identity(candidate := output or original) != identity(first):
                key = digest(identity(first), identity(candidate))
                pairs.setdefault(key, PlannedPair(key, first, candidate, number)).uses.append((system, sentence_id))
    return Plan(systems, list(pairs.values()), missing, len(sentences))


def preview(study: Study, plan: Plan) -> StudyPreview:
    changed = Counter(system.pk for pair in plan.pairs for system, _ in pair.uses)
    differing = changed.total()
    if study.design == Study.Design.HEAD_TO_HEAD:
        changed[plan.systems[0].pk] = differing
    reused = sum(map(len, reusable_judgements(study, (pair.key for pair in plan.pairs)).values()))
    return {
        "sentences": plan.size,
        "pairs": len(plan.pairs),
        "changed_outputs": differing,
        "judgements_needed": len(plan.pairs) * study.judges - reused,
        "judgements_saved": (differing - len(plan.pairs)) * study.judges,
        "judgements_reused": reused,
        "reuse": [{"id": each.pk, "name": each.name, "readers": describe_donor(each)} for each in study.reuse.all()],
        "systems": [
            {
                "name": system.name,
                "changed": changed[system.pk],
                "unchanged": plan.size - changed[system.pk],
                "missing": plan.missing[system.pk],
            }
            for system in plan.systems
        ],
        "giveaways": _giveaways(plan),
        "identifiers": summarise_identifiers(text for pair in plan.pairs for text in (pair.original, pair.candidate)),
        "worker_page": _worker_page(study, plan),
        "digest": plan.digest,
    }


def _worker_page(study: Study, plan: Plan) -> WorkerPage | None:
    if not plan.pairs:
        return None
    with override(study.language):
        answers = list(map(str, Choice.labels))
    return {
        "consent": study.consent,
        "instructions": study.instructions,
        "question": study.question,
        "texts": [plan.pairs[0].original, plan.pairs[0].candidate],
        "answers": answers,
    }


def _giveaways(plan: Plan) -> list[Giveaway]:
    found: dict[str, list[PlannedPair]] = {each.label: [] for each in giveaways.GIVEAWAYS}
    for pair in plan.pairs:
        for label in giveaways.one_sided(pair.original, pair.candidate):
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
