"""What a crowd platform implements if its workers judge on our own pages. `wiring` supplies the platforms' Gates."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from django.http import HttpRequest, HttpResponse

from annotations.models import Entrance, Study

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class Visitor(NamedTuple):
    """Someone at the consent page, with the secret that their own pages will have in their address."""

    worker_id: str
    secret: str
    cookie: str = ""
    """The name of the cookie that keeps the secret, if their link doesn't determine it."""


class WayOut(TypedDict, total=False):
    """What a Worker's last page says about their pay, with their completion if they get one."""

    code: str
    return_to: str
    outlook: str
    pay: str
    """It is "held" if an owner decides on their pay, and "withheld" if the completion waits for that too."""
    pay_note: "StrOrPromise"
    """A platform's own words on their pay, which are shown in place of ours."""
    is_dropped: bool
    """Whether the platform ended their work unpaid."""


class Gate(ABC):
    """How a platform's workers arrive at our pages and leave them."""

    unavailable_message: "StrOrPromise" = ""
    """What a Worker is told when the platform can't be reached."""
    declining_note: "StrOrPromise" = ""
    """What a Worker who declines should do on the platform."""

    @abstractmethod
    def arrive(self, request: HttpRequest, study: Study, entrance: Entrance) -> Visitor | HttpResponse:
        """Return who has come, or the page for one who is not to judge. Raise InputError for a forged link."""

    @abstractmethod
    def way_out(self, entrance: Entrance, worker_id: int) -> WayOut:
        """Return the completion of the Worker with this primary key, or why they get none."""


Finder = Callable[[str], Gate | None]
_finders: list[Finder] = []


def finds_gates(finder: Finder) -> Finder:
    """Register a function of a later feature that returns a route's Gate, if it has one."""
    _finders.append(finder)
    return finder


def gate_of(entrance: Entrance | None) -> Gate | None:
    """Return the Gate of a platform's Entrance. A Study's own link, a panel and an invitation have none."""
    if entrance is None:
        return None
    return next(filter(None, (find(entrance.route) for find in _finders)), None)
