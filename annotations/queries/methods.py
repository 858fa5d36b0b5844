"""What a methods section needs to know about a Study, beside its results."""

from collections import Counter
from importlib.metadata import version
from typing import Any

import numpy as np
from django.db.models import Count, Exists, OuterRef, Q

from annotations.models import Judgement, Recruitment, Study, Withdrawal
from annotations.queries.evaluation import Numbered
from annotations.queries.pay import top_up
from annotations.queries.workers import answered_checks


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
        "sentences": study.dataset.size,
        "selected_from": study.dataset.selected_from,
        "sampled_from": study.dataset.sampled_from,
        "is_imported": bool(study.imported_digest),
        "routes": _routes(found),
        "pay": [_pay(each) for each in recruitments],
        "checks": answered_checks(*sources).count(),
        "exclusions": dict(exclusions.values_list("cause").annotate(Count("pk")).order_by("cause")),
        "withdrawals": Withdrawal.objects.filter(study__in=sources).count(),
        "version": version("laymaker-eval"),
    }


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
