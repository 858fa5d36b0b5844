"""What a paying platform implements, and how the shared code finds it. `registry` lists the platforms."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, ClassVar, Generic, NamedTuple, NotRequired, Protocol, TypedDict, TypeVar

from django.urls import URLPattern

from annotations.crowds.registry import Listing, listings, package_of
from annotations.files.grid import Table
from annotations.judging.answers import Response
from annotations.judging.gates import Gate
from annotations.models import Entrance, LedgerEntry, Recruitment, Study, StudyPair, Submission
from simplifier.errors import UnavailableError

TIMEOUT_SECONDS = 20


class NotSent(UnavailableError):
    """The platform did nothing, and may accept the same call later."""


class NotYet(NotSent):
    """The platform refused this one call for now. Other calls can go on."""


class Refused(UnavailableError):
    """The platform did nothing, and would refuse the same call again."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class Uncertain(UnavailableError):
    """The platform may or may not have acted."""


class Account(NamedTuple):
    currency: str
    balance_cents: int


class Client(ABC):
    """The calls that every platform answers.

    A call that fails raises NotSent, Refused or Uncertain, by what the failure proves about a write. It never retries.
    """

    endpoint: str
    refuses_fresh_work: ClassVar[bool] = False
    """Whether the platform can refuse any decision for some minutes after the work came in."""

    @abstractmethod
    def account(self) -> Account: ...

    @abstractmethod
    def status(self, submission_id: str) -> Submission.Status: ...

    @abstractmethod
    def approve(self, submission_id: str) -> None: ...

    @abstractmethod
    def reject(self, submission_id: str, feedback: str, ground: str) -> None: ...


class Write(NamedTuple):
    """How one kind of ledger entry is sent to the platform, and how it is found there after a lost reply."""

    send: Callable[[LedgerEntry], str | None]
    """Makes the write, and returns the remote ID of what it made, if anything."""
    look: Callable[[LedgerEntry], str | bool | None]
    """Reads the platform, and returns that ID, or True, if the write shows there."""


Writes = Mapping[str, Write]
"""The Write of each `LedgerEntry.Kind`."""


class Pass(Protocol):
    """One round of reading from and writing to a platform for a Recruitment. `sync` runs it."""

    writes: Writes

    @property
    def steps(self) -> Sequence[Callable[[], None]]:
        """The steps in their order. Each runs even if the platform failed in an earlier one."""

    def catch_up(self) -> None:
        """Enter in the ledger what the platform has and a restored ledger lacks. Send nothing."""

    def is_over(self) -> bool:
        """Return, after the steps, whether no work is out any more."""


Work = list[tuple[StudyPair, int]]
"""Each Pair with open Seats and their number, in the Study's random order."""


@dataclass(frozen=True)
class Enquiry:
    """What a platform is asked to price."""

    study: Study
    work: Work
    currency: str
    reward_cents: int | None
    """None asks for the reward that pays the recommended hourly rate."""
    terms: Mapping[str, Any]
    """The values of those of the Listing's terms that were given."""


class Offer(TypedDict):
    """A platform's part of a quote. Its subclass adds whatever else the platform's passes need to know."""

    reward_cents: int
    units: int
    """How many rewards would be paid."""
    workers: int
    """The least number of different workers that the work takes."""
    seconds: int
    """The estimated time that earns one reward."""
    block: NotRequired[int]
    """How many Pairs earn one reward, unless each judgement earns its own."""
    total_cents: int


class TaskCounts(TypedDict):
    """The counts of a Recruitment's tasks, on a platform that posts each Pair as a task of its own."""

    planned: int
    posted: int
    over: int
    answers: int
    waves: int


@dataclass(frozen=True)
class Progress:
    """A platform's part of a Recruitment's status. It leaves at their defaults the figures that it doesn't have."""

    remote_id: str = ""
    places: int = 0
    tasks: TaskCounts = field(default_factory=lambda: TaskCounts(planned=0, posted=0, over=0, answers=0, waves=0))


class BatchRow(NamedTuple):
    """What a row of a platform's results file says beyond a plain judgement."""

    assignment: str = ""
    rejected: bool = False
    page: Response = Response()
    """The other fields that our own page sent with the answer."""
    is_garbled: bool = False


class ResultsFormat(ABC):
    """The results files, or batches, that a researcher can download from a platform's website and import."""

    route: str
    """The route of the workers in such a file."""
    unwritten_columns: tuple[str, ...] = ()
    """The columns that stand in the header but are left off every row."""

    @abstractmethod
    def recognises(self, table: Table) -> bool: ...

    @abstractmethod
    def with_plain_answers(self, table: Table) -> Table:
        """Return the table with each question's answer in one column."""

    @abstractmethod
    def read_row(self, cells: Mapping[str, str]) -> BatchRow:
        """Read a row, which is given by its `imports.columns.folded_header`s."""


ItsClient = TypeVar("ItsClient", bound=Client)


class Platform(ABC, Generic[ItsClient]):
    """All that the shared code asks of a platform. The abstract methods are enough for a simple one."""

    listing: Listing
    offer_type: type = Offer
    """The TypedDict that `offer` returns, for the API's schema."""
    gate: Gate | None = None
    """How its workers arrive at our own pages and leave them, if that is where they judge."""
    results_format: ResultsFormat | None = None
    urlpatterns: Sequence[URLPattern] = ()
    min_feedback_characters = 1
    leaves_work_waiting = False
    """Whether all work waits for the platform's automatic approval, so that waiting work needs no owner's attention."""
    shares_completion_code = False
    """Whether all its workers get the Entrance's completion code, and so never see their own."""

    # A platform's own template extends the shared one, and fills its blocks.
    card_template = "crowds/platform_card.html"
    quote_template = "crowds/quote.html"
    recruitment_template = "crowds/recruitment.html"

    @abstractmethod
    def missing_setup(self) -> str:
        """Return what the server's operator still has to set, or "" if nothing."""

    @abstractmethod
    def connect(self) -> ItsClient:
        """Return a new Client, or raise NotSent if the server has no credentials."""

    @abstractmethod
    def offer(self, enquiry: Enquiry, client: ItsClient) -> Offer:
        """Price the work, or raise InputError if the terms can't be met. Spend nothing."""

    @abstractmethod
    def begin_pass(self, recruitment: Recruitment, client: ItsClient) -> Pass: ...

    @abstractmethod
    def spent_cents(self, recruitment: Recruitment) -> int:
        """Return what has left the account for good, with fees, apart from the ledger's bonuses."""

    @abstractmethod
    def bonus_cost(self, recruitment: Recruitment, cents: int) -> int:
        """Return the most that a bonus can cost, with fees."""

    def likely_bonus_cost(self, recruitment: Recruitment, cents: int) -> int:
        """Return what a bonus costs with fees, without the margin that `bonus_cost` may add for rounding."""
        return self.bonus_cost(recruitment, cents)

    def adjustment_cents(self, recruitment: Recruitment) -> float:
        """Return what each approved submission got beyond the quoted reward, other than as a bonus."""
        return 0

    def release_rewards(self, recruitment: Recruitment) -> None:
        """Refund the money held for a reward that is about to be paid as a bonus, because the work timed out."""
        return None

    def approvable(self, recruitment: Recruitment, work: list[Submission]) -> list[Submission]:
        """Return as much of this waiting work as there is money to approve, or raise `ledger.OverBudget` if none."""
        return work

    def suggested_terms(self, study: Study) -> dict[str, str]:
        """Return the text that the quote's form starts with, by term."""
        return {}

    def make_entrance(self, study: Study, offer: Offer) -> Entrance | None:
        """Create the link by which a new Recruitment's workers reach `gate`, if there is one."""
        return None

    def obstacle_to_serving(self, study: Study) -> str:
        """Return why the platform can't show and ask all that this Study does, or "" if it can."""
        return ""

    def obstacle_to_restarting(self, stopped: Recruitment) -> str:
        """Return why no new Recruitment can follow this one yet, or "" if one can."""
        return ""

    def obstacle_to_closing(self, recruitment: Recruitment) -> str:
        """Return why closing the Study now would lose paid answers, or "" if it would not."""
        return ""

    def due_for_reading(self) -> Iterable[Recruitment]:
        """Return the Recruitments, of any Project, whose Job has ended but on which the platform has acted since."""
        return ()

    def progress(self, recruitment: Recruitment) -> Progress:
        return Progress()

    def progress_bars(self, recruitment: Recruitment) -> dict[str, tuple[int, int]]:
        """Return how much is done and how much there is, by the label of each bar that a command shows in a pass."""
        return {}

    def page_context(self, recruitment: Recruitment) -> dict[str, Any]:
        """Return what `recruitment_template` needs beyond the shared context."""
        return {}


def platform_named(name: str) -> Platform[Any]:
    return import_module(f"{package_of(name)}.platform").PLATFORM


def platform_of(recruitment: Recruitment) -> Platform[Any]:
    return platform_named(recruitment.platform)


def all_platforms() -> list[Platform[Any]]:
    return [platform_named(name) for name in listings()]


def platforms_by_route() -> dict[str, Platform[Any]]:
    """Return the platform of each route that has one. Links, invitations and imports have none."""
    return {route.name: platform for platform in all_platforms() for route in platform.listing.routes}
