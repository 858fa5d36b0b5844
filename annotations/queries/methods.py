"""What a methods section needs to know about a Study, beside its results."""

from collections import Counter
from importlib.metadata import version
from typing import Any

import numpy as np
from django.db.models import Count, Exists, OuterRef, Q

from annotations.crowds.evidence import answered_checks
from annotations.models import Judgement, Recruitment, Study, Withdrawal
from annotations.queries.pay import top_up
from annotations.studies.evaluation import Numbered, counted_seats
from annotations.studies.reuse import readers_in, with_earlier_studies


def study_facts(study: Study, found: Numbered) -> dict[str, Any]:
    # An inherited exclusion belongs here only if that Worker came to this Study or judged one of its Pairs.
    on_its_pairs = Judgement.objects.filter(study_pair__pair__in=study.pairs.values("pair"), worker=OuterRef("worker"))
    exclusions = study.exclusions.filter(
        Q(worker__in=study.participations.values("worker")) | Exists(on_its_pairs), undone_at=None
    )
    # Reused judgements were checked and paid for in the Study that collected them.
    sources = {study.pk, *found.sources}
    recruitments = Recruitment.objects.filter(study__in=sources, submissions__earned=True).distinct().order_by("pk")
    return {
        **{key: getattr(study, key) for key in ("language", "question", "sides", "cleanup", "lay_only", "approval")},
        "sentences": len(found.positions),
        **_origin(study),
        "reused": _reused(study, found),
        "is_imported": bool(study.imported_digest),
        "routes": _routes(found),
        "pay": [_pay(each) for each in recruitments],
        "checks": answered_checks(*sources).count(),
        "exclusions": dict(exclusions.values_list("cause").annotate(Count("pk")).order_by("cause")),
        **_withdrawals(study, sources),
        "version": version("laymaker-eval"),
    }


def _origin(study: Study) -> dict[str, int | None]:
    """Return how many texts the Study's were drawn from at random, and how many the differing ones were among."""
    dataset = study.dataset
    whole = dataset.selected_from or dataset.sampled_from or dataset.size
    is_sampled = (study.sample or dataset.size) < dataset.size
    return {
        "selected_from": whole if study.only_differing or dataset.selected_from else None,
        "sampled_from": whole if is_sampled or dataset.sampled_from else None,
    }


def _reused(study: Study, found: Numbered) -> list[dict[str, Any]]:
    """Return each earlier Study that collected some of the counted judgements, with the readers who gave those."""
    others = found.sources.keys() - {study.pk}
    return [
        {"name": each.name, **readers_in(counted_seats(study).filter(judgement__assignment__study=each), [each.pk])}
        for each in Study.objects.filter(pk__in=others).order_by("pk")
    ]


def _withdrawals(study: Study, sources: set[int]) -> dict[str, int]:
    """Count those who withdrew, and those of them whose answers remain in a linked Study, for want of proof."""
    workers = set(Withdrawal.objects.filter(study__in=sources).values_list("worker", flat=True))
    if not workers:
        return {"withdrawals": 0, "not_erased": 0}
    remaining = Judgement.objects.filter(worker__in=workers, study_pair__study__in=with_earlier_studies(study))
    return {"withdrawals": len(workers), "not_erased": remaining.values("worker").distinct().count()}


def _routes(found: Numbered) -> dict[str, int]:
    routes = Counter[str]()
    for worker, count in zip(found.workers, np.bincount(found.evaluation.votes.worker).tolist(), strict=True):
        routes[worker.route] += count
    return dict(sorted(routes.items()))


def _pay(recruitment: Recruitment) -> dict[str, Any]:
    return {
        "platform": recruitment.get_platform_display(),
        "currency": recruitment.currency,
        "reward_cents": recruitment.reward_cents,
        "block": recruitment.quote.get("block"),
        "masters": bool(recruitment.quote.get("masters")),
        "hourly_cents": top_up(recruitment)[0]["earned_hourly_cents"],
    }
