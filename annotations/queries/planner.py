from typing import Any

from django.db.models import QuerySet

from annotations.access import NotFound
from annotations.models import Study
from annotations.queries.evaluation import evaluate
from simplifier.metrics.planner import plan_from


def pilots() -> QuerySet[Study]:
    return Study.objects.exclude(state=Study.State.DRAFT).order_by("-pk")


def plan_size(*, pilot: int | None = None, **settings: Any) -> dict[str, Any]:
    """From the Project's Study with the id `pilot`, or else from the paper's rates."""
    if pilot is None:
        return plan_from(None, **settings) | {"simulated": False}
    if not (study := pilots().filter(pk=pilot).first()):
        raise NotFound(f"The project has no opened study {pilot} to use as a pilot.")
    return plan_from(evaluate(study).evaluation, **settings) | {"simulated": study.simulated}
