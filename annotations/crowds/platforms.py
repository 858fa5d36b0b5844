"""Where workers come from. Each platform that pays them implements `base.Platform`.

What every paying platform can do, with each failure sorted by what it proves about a write.
"""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from annotations.models import Submission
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


class Platform(ABC):
    """Making one raises NotSent if the server has no credentials for it."""

    endpoint: str
    min_feedback_characters: ClassVar[int]
    refuses_fresh_work: ClassVar[bool] = False
    """Whether the platform can refuse any decision for some minutes after the work came in."""

    @staticmethod
    @abstractmethod
    def missing_setup() -> str:
        """What the operator still has to do, if anything."""

    @abstractmethod
    def account(self) -> Account: ...

    @abstractmethod
    def status(self, submission_id: str) -> Submission.Status: ...

    @abstractmethod
    def approve(self, submission_id: str) -> None: ...

    @abstractmethod
    def reject(self, submission_id: str, feedback: str, ground: str) -> None: ...
