"""What a methods section needs to know about a Study, beside its results."""

from importlib.metadata import version
from typing import Any

from django.db.models import Count, Q

from annotations.models import Assignment, Recruitment, Study
from annotations.queries.evaluation import counted_seats
from annotations.queries.pay import top_up


def study_facts(study: Study) -> dict[str, Any]:
    seats, exclusions = counted_seats(study), study.exclusions.filter(undone_at=None)
    # Reused judgements were checked and paid for in the Study that collected them.
    sources = list(Study.objects.filter(Q(pk=study.pk) | Q(pk__in=seats.values("judgement__assignment__study"))))
    recruitments = Recruitment.objects.filter(study__in=sources, submissions__earned=True).distinct().order_by("pk")
    return {
        **{key: getattr(study, key) for key in ("language", "question", "sides", "cleanup", "lay_only", "approval")},
        "sentences": study.dataset.size,
        "is_imported": bool(study.imported_digest),
        "routes": dict(seats.values_list("worker__route").annotate(Count("pk")).order_by("worker__route")),
        "pay": [_pay(each) for each in recruitments],
        "checks": Assignment.objects.filter(study__in=sources, kind=Assignment.Kind.CHECK).exclude(given="").count(),
        "exclusions": dict(exclusions.values_list("cause").annotate(Count("pk")).order_by("cause")),
        "withdrawals": study.withdrawals.count(),
        "version": version("laymaker-eval"),
    }


def _pay(recruitment: Recruitment) -> dict[str, Any]:
    return {
        "platform": recruitment.get_platform_display(),
        "currency": recruitment.currency,
        "reward_cents": recruitment.reward_cents,
        "block": recruitment.quote.get("block"),
        "masters": bool(recruitment.quote.get("masters")),
        "hourly_cents": top_up(recruitment)[0]["earned_hourly_cents"],
    }
