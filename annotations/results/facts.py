"""The settings and the history of a Study that a methods section needs, as its stored data show them."""

from collections import Counter
from collections.abc import Mapping
from importlib.metadata import version
from typing import TypedDict

import numpy as np
from django.db.models import Count, Exists, OuterRef, Q

from annotations.crowds.pay import top_up
from annotations.crowds.registry import listings
from annotations.judging.exclusions import answered_checks
from annotations.models import Judgement, Recruitment, Study, System, Withdrawal
from annotations.models.datasets import SystemConfig, SystemProvenance
from annotations.studies.evaluation import Numbered, counted_seats
from annotations.studies.reuse import Readers, readers_in, with_earlier_studies


class ReusedStudy(Readers):
    """An earlier study that collected some of the counted judgements, with the readers who gave those."""

    name: str


class PayFacts(TypedDict):
    """What one recruitment paid. The reward is for a block of pairs or, without a block, for one judgement."""

    platform: str
    currency: str
    reward_cents: int
    block: int | None
    masters: bool
    hourly_cents: int | None


class ChatSystem(TypedDict):
    """How a chat model was asked, and what answered. The endpoint's address is left out, since this is published."""

    name: str
    config: SystemConfig
    provenance: SystemProvenance


class _Origin(TypedDict):
    selected_from: int | None
    sampled_from: int | None


class _Withdrawals(TypedDict):
    withdrawals: int
    not_erased: int


class Facts(_Origin, _Withdrawals):
    """What a methods section needs to know about a study, beside its results."""

    language: str
    question: str
    sides: str
    cleanup: int
    lay_only: bool
    approval: str
    sentences: int
    reused: list[ReusedStudy]
    chat_systems: list[ChatSystem]
    is_imported: bool
    routes: dict[str, int]
    """The number of counted judgements that came by each route."""
    pay: list[PayFacts]
    checks: int
    exclusions: dict[str, int]
    """The number of Workers who were excluded for each cause."""
    version: str


def study_facts(study: Study, *, sentences: int, sources: Mapping[int, int], routes: Mapping[str, int]) -> Facts:
    """Return the settings and the history of a Study that its methods paragraph states.

    `sources` and `routes` have the counted judgements, by the id of the Study that collected them and by their route.
    """
    # An inherited exclusion belongs here only if that Worker came to this Study or judged one of its Pairs.
    on_its_pairs = Judgement.objects.filter(study_pair__pair__in=study.pairs.values("pair"), worker=OuterRef("worker"))
    exclusions = study.exclusions.filter(
        Q(worker__in=study.participations.values("worker")) | Exists(on_its_pairs), undone_at=None
    )
    # Reused judgements were checked and paid for in the Study that collected them.
    studies = {study.pk, *sources}
    recruitments = Recruitment.objects.filter(study__in=studies, submissions__earned=True).distinct().order_by("pk")
    return {
        "language": study.language,
        "question": study.question,
        "sides": study.sides,
        "cleanup": study.cleanup,
        "lay_only": study.lay_only,
        "approval": study.approval,
        "sentences": sentences,
        **_origin(study),
        "reused": _reused(study, sources),
        "chat_systems": _chat_systems(study),
        "is_imported": bool(study.imported_digest),
        "routes": dict(sorted(routes.items())),
        "pay": [_pay_facts(each) for each in recruitments],
        "checks": answered_checks(*studies).count(),
        "exclusions": dict(exclusions.values_list("cause").annotate(Count("pk")).order_by("cause")),
        **_withdrawals(study, studies),
        "version": version("laymaker-eval"),
    }


def _origin(study: Study) -> _Origin:
    """Return how many texts the Study's were drawn from at random, and how many the differing ones were among."""
    dataset = study.dataset
    whole = dataset.selected_from or dataset.sampled_from or dataset.size
    is_sampled = (study.sample or dataset.size) < dataset.size
    return {
        "selected_from": whole if study.only_differing or dataset.selected_from else None,
        "sampled_from": whole if is_sampled or dataset.sampled_from else None,
    }


def _chat_systems(study: Study) -> list[ChatSystem]:
    systems = list(study.systems.filter(kind=System.Kind.CHAT))
    for system in systems:
        del system.provenance["address"]
    return [{"name": each.name, "config": each.config, "provenance": each.provenance} for each in systems]


def _reused(study: Study, sources: Mapping[int, int]) -> list[ReusedStudy]:
    """Return each earlier Study that collected some of the counted judgements, with the readers who gave those."""
    others = sources.keys() - {study.pk}
    return [
        {"name": each.name, **readers_in(counted_seats(study).filter(judgement__assignment__study=each), [each.pk])}
        for each in Study.objects.filter(pk__in=others).order_by("pk")
    ]


def _withdrawals(study: Study, sources: set[int]) -> _Withdrawals:
    """Count the Workers who withdrew, and those of them whose answers remain in a linked Study.

    Answers remain where the person could not prove that they are also the Worker who took part in that Study.
    """
    workers = set(Withdrawal.objects.filter(study__in=sources).values_list("worker", flat=True))
    if not workers:
        return {"withdrawals": 0, "not_erased": 0}
    remaining = Judgement.objects.filter(worker__in=workers, study_pair__study__in=with_earlier_studies(study))
    return {"withdrawals": len(workers), "not_erased": remaining.values("worker").distinct().count()}


def judgements_by_route(found: Numbered) -> dict[str, int]:
    routes = Counter[str]()
    for worker, count in zip(found.workers, np.bincount(found.evaluation.votes.worker).tolist(), strict=True):
        routes[worker.route] += count
    return routes


def _pay_facts(recruitment: Recruitment) -> PayFacts:
    return {
        "platform": listings()[recruitment.platform].label,
        "currency": recruitment.currency,
        "reward_cents": recruitment.reward_cents,
        "block": recruitment.quote.get("block"),
        "masters": bool(recruitment.quote.get("masters")),
        "hourly_cents": top_up(recruitment)[0]["earned_hourly_cents"],
    }
