"""The calls that we make to Prolific."""

from collections.abc import Iterator
from datetime import datetime
from itertools import count
from math import ceil
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

import urllib3
from django.conf import settings
from django.utils.dateparse import parse_datetime

from annotations.models import Submission
from annotations.platforms.base import TIMEOUT_SECONDS, Account, NotSent, Platform, Refused, Uncertain, major_units

Status = Submission.Status
_STATUSES = {
    "AWAITING REVIEW": Status.SUBMITTED,
    "APPROVED": Status.APPROVED,
    "PARTIALLY APPROVED": Status.APPROVED,
    "REJECTED": Status.REJECTED,
    "RETURNED": Status.RETURNED,
    "SCREENED OUT": Status.RETURNED,
    "TIMED-OUT": Status.TIMED_OUT,
}
REJECTION_GROUNDS = ("FAILED_CHECK", "TOO_QUICKLY", "LOW_EFFORT", "NO_DATA", "FAILED_INSTRUCTIONS", "OTHER")


class RemoteSubmission(NamedTuple):
    id: str
    participant: str
    status: Submission.Status
    started_at: datetime | None
    completed_at: datetime | None
    study: str
    bonus_cents: list[int]


def _submission(row: dict[str, Any]) -> RemoteSubmission:
    """A list's rows and a submission's own page name the participant differently."""
    return RemoteSubmission(
        id=row["id"],
        participant=row.get("participant_id") or row["participant"],
        status=_STATUSES.get(row["status"], Status.ACTIVE),
        started_at=parse_datetime(row.get("started_at") or ""),
        completed_at=parse_datetime(row.get("completed_at") or ""),
        study=row.get("study_id", ""),
        bonus_cents=row.get("bonus_payments") or [],
    )


class Prolific(Platform):
    min_feedback_characters = 100

    @staticmethod
    def missing_setup() -> str:
        token = settings.PROLIFIC_TOKEN
        needed = {
            # The error for a header that can't be sent would quote the token.
            "LAYMAKER_PROLIFIC_TOKEN": token and token.isascii() and token.isprintable(),
            "LAYMAKER_PROLIFIC_WORKSPACE": settings.PROLIFIC_WORKSPACE,
            "LAYMAKER_URL (the address at which participants reach this server)": settings.PUBLIC_URL,
        }
        missing = ", ".join(name for name, value in needed.items() if not value)
        return missing and f"Prolific is not set up: whoever runs the server must set {missing}."

    def __init__(self, timeout: float | None = None) -> None:
        if missing := self.missing_setup():
            raise NotSent(missing)
        self.endpoint = settings.PROLIFIC_ENDPOINT
        # Without retries urllib3 also follows no redirect, so the token goes to this host alone.
        self._http = urllib3.PoolManager(
            retries=False,
            timeout=urllib3.Timeout(connect=5, read=timeout or TIMEOUT_SECONDS),
            headers={"Authorization": f"Token {settings.PROLIFIC_TOKEN}"},
        )

    def completion_url(self, code: str) -> str:
        return f"{self.endpoint.replace('//api.', '//app.')}/submissions/complete?cc={code}"

    def account(self) -> Account:
        balance = self._call("GET", f"workspaces/{quote(settings.PROLIFIC_WORKSPACE)}/balance/")
        return Account(balance["currency_code"], int(balance["available_balance"]))

    def project_id(self) -> str:
        """A study is paid from its project's workspace, so that must be the one whose balance was shown."""
        ids = [each["id"] for each in self._pages(f"workspaces/{quote(settings.PROLIFIC_WORKSPACE)}/projects/")]
        if not ids or settings.PROLIFIC_PROJECT not in ("", *ids):
            raise Refused("The Prolific workspace has no project, or not the one in LAYMAKER_PROLIFIC_PROJECT.")
        return settings.PROLIFIC_PROJECT or ids[0]

    def cost_cents(self, reward_cents: int, places: int) -> int:
        request = {"reward": reward_cents, "total_available_places": places}
        return ceil(self._call("POST", "study-cost-calculator/", request)["total_cost"])

    def filters(self) -> list[dict[str, Any]]:
        return list(self._pages("filters/"))

    def create_study(self, request: dict[str, Any]) -> str:
        return self._call("POST", "studies/", request)["id"]

    def find_study(self, internal_name: str) -> str | None:
        return next(
            (each["id"] for each in self._pages("studies/") if (each["internal_name"] or "").startswith(internal_name)),
            None,
        )

    def study(self, study_id: str) -> dict[str, Any]:
        return self._call("GET", f"studies/{study_id}/")

    def transition(self, study_id: str, action: str) -> None:
        self._call("POST", f"studies/{study_id}/transition/", {"action": action})

    def set_places(self, study_id: str, places: int) -> None:
        self._call("PATCH", f"studies/{study_id}/", {"total_available_places": places})

    def submissions(self, study_id: str) -> list[RemoteSubmission]:
        rows = self._pages("submissions/", study=study_id, ordering="started_at", page_size=100)
        return [_submission(row) for row in rows]

    def submission(self, submission_id: str) -> RemoteSubmission:
        return _submission(self._call("GET", f"submissions/{submission_id}/"))

    def status(self, submission_id: str) -> Submission.Status:
        return self.submission(submission_id).status

    def approve(self, submission_id: str) -> None:
        self._call("POST", f"submissions/{submission_id}/transition/", {"action": "APPROVE"})

    def reject(self, submission_id: str, feedback: str, ground: str) -> None:
        request = {"action": "REJECT", "message": feedback, "rejection_category": ground}
        self._call("POST", f"submissions/{submission_id}/transition/", request)

    def create_bonus(self, study_id: str, submission_id: str, cents: int) -> dict[str, Any]:
        """Pays nothing yet. This call alone takes major units."""
        request = {"study_id": study_id, "csv_bonuses": f"{submission_id},{major_units(cents)}"}
        return self._call("POST", "submissions/bonus-payments/", request)

    def pay_bonus(self, bonus_id: str) -> None:
        """Pays again each time that it is called."""
        self._call("POST", f"bulk-bonus-payments/{bonus_id}/pay/")

    def _pages(self, path: str, **query: Any) -> Iterator[dict[str, Any]]:
        for number in count(1):
            asked = query | ({"page": number} if number > 1 else {})
            page = self._call("GET", f"{path}?{urlencode(asked)}".rstrip("?"))
            yield from page["results"]
            if not ((page.get("_links") or {}).get("next") or {}).get("href"):  # A page past the end is a 404.
                return

    def _call(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        try:
            response = self._http.request(method, f"{self.endpoint}/api/v1/{path}", json=body)
        except urllib3.exceptions.ConnectTimeoutError:  # Also a refused connection and an unknown host.
            raise NotSent(f"Prolific at {self.endpoint} can't be reached.") from None
        except urllib3.exceptions.HTTPError:
            raise Uncertain("Prolific broke off without a reply.") from None
        try:
            reply = response.json()
        except ValueError:
            reply = None
        if 200 <= response.status < 300 and reply is not None:
            return reply
        if response.status in (401, 403):
            raise NotSent(f"Prolific refused the API token ({response.status}). Check LAYMAKER_PROLIFIC_TOKEN.")
        if not 400 <= response.status < 500 or response.status == 408:
            raise Uncertain(f"Prolific answered {response.status} with nothing that can be read.")
        if response.status == 429 or not isinstance(reply, dict):
            raise NotSent(f"Prolific answered {response.status} and did nothing.")
        error = reply.get("error")
        cause = str(error.get("detail") or error.get("title") if isinstance(error, dict) else reply)
        raise Refused(f"Prolific refused: {cause.replace(settings.PROLIFIC_TOKEN, '…')[:300]}", str(response.status))
