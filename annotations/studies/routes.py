"""The routes by which Workers come to a Study: our own, and those that the crowd platforms add through `wiring`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class WorkerRoute:
    """A way by which Workers come to a Study."""

    name: str
    """The value of `Worker.route`, of at most 20 characters."""
    label: str
    phrase: str
    """The words that follow "collected" in a description of the readers."""
    verified: bool = False
    """Whether someone other than the Worker vouches for their ID."""
    is_trial: bool = False
    """Whether the answers only try the pages out, so that no later Study may reuse them."""
    requirements: Callable[[Mapping[str, Any]], list[str]] = lambda quote: []
    """Returns, in words, what a Recruitment's stored quote required of the Workers. A Protocol doesn't hold that."""


_OWN_ROUTES = (
    WorkerRoute("link", "Link", "through a shared link"),
    WorkerRoute("invitation", "Invitation", "by personal invitation", verified=True),
    WorkerRoute("panel", "Panel", "through an online panel"),
    WorkerRoute("import", "Import", "elsewhere, and imported"),
    WorkerRoute("simulated", "Simulated", "by simulation"),
)
Supplier = Callable[[], Iterable[WorkerRoute]]
_suppliers: list[Supplier] = []


def supplies_routes(supplier: Supplier) -> Supplier:
    """Register a function of a later feature that returns more routes."""
    _suppliers.append(supplier)
    return supplier


def worker_routes() -> dict[str, WorkerRoute]:
    """Return every route by its name."""
    supplied = [route for supplier in _suppliers for route in supplier()]
    return {route.name: route for route in (*_OWN_ROUTES, *supplied)}
