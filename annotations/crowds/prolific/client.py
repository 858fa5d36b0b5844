"""The calls that we make to Prolific."""

from collections.abc import Iterator
from datetime import datetime
from math import ceil
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode, urlsplit

import urllib3
from django.conf import settings
from django.utils.dateparse import parse_datetime

from annotations.crowds.platforms import TIMEOUT_SECONDS, Account, Client, NotSent, Refused, Uncertain
from annotations.crowds.prolific import ENDPOINT, PROJECT, TOKEN, WORKSPACE
from annotations.models import Submission
from annotations.operations import major_units

Remote = dict[str, Any]
"""An object as the API sends or takes it."""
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


class RemoteSubmission(NamedTuple):
    id: str
    participant: str
    status: Submission.Status
    started_at: datetime | None
    completed_at: datetime | None
    study: str
    bonus_cents: list[int]
    return_requested: bool


class Charge(NamedTuple):
    """Cents that go to participants, and their total with fees and tax."""

    net: int
    total: int


def _charge(parts: Remote | None) -> Charge | None:
    net, fees, tax = (((parts or {}).get(name) or {}).get("amount") for name in ("rewards", "fees", "tax"))
    return None if net is None else Charge(round(net), round(net + (fees or 0) + (tax or 0)))


def _submission(row: Remote) -> RemoteSubmission:
    """Read a submission from a list's row or from its own page, which name the participant differently."""
    return RemoteSubmission(
        id=row["id"],
        participant=row.get("participant_id") or row["participant"],
        status=_STATUSES.get(row["status"], Status.ACTIVE),
        started_at=parse_datetime(row.get("started_at") or ""),
        completed_at=parse_datetime(row.get("completed_at") or ""),
        study=row.get("study_id", ""),
        bonus_cents=[round(cents) for cents in row.get("bonus_payments") or []],
        return_requested=bool(row.get("return_requested")),
    )


def _in_workspace(path: str) -> str:
    return f"workspaces/{quote(settings.PLATFORM_VARIABLES[WORKSPACE.name])}/{path}"


def missing_setup() -> str:
    """Return what the server's operator still has to set, or "" if nothing."""
    token = settings.PLATFORM_VARIABLES[TOKEN.name]
    needed = {
        # The error for a header that can't be sent would quote the token.
        TOKEN.name: token and token.isascii() and token.isprintable(),
        WORKSPACE.name: settings.PLATFORM_VARIABLES[WORKSPACE.name],
        "LAYMAKER_URL (the address at which participants reach this server)": settings.PUBLIC_URL,
    }
    missing = ", ".join(name for name, value in needed.items() if not value)
    return missing and f"Prolific is not set up: whoever runs the server must set {missing}."


class Prolific(Client):
    def __init__(self, timeout: float | None = None) -> None:
        if missing := missing_setup():
            raise NotSent(missing)
        self.endpoint = settings.PLATFORM_VARIABLES[ENDPOINT.name]
        self._token = settings.PLATFORM_VARIABLES[TOKEN.name]
        # Without retries urllib3 also follows no redirect, so the token goes to this host alone.
        self._http = urllib3.PoolManager(
            retries=False,
            timeout=urllib3.Timeout(connect=5, read=timeout or TIMEOUT_SECONDS),
            headers={"Authorization": f"Token {self._token}"},
        )

    def completion_url(self, code: str) -> str:
        return f"{self.endpoint.replace('//api.', '//app.')}/submissions/complete?cc={code}"

    def account(self) -> Account:
        balance = self._call("GET", _in_workspace("balance/"))
        return Account(balance["currency_code"], int(balance["available_balance"]))

    def project_id(self) -> str:
        """Return the project to make studies in.

        A study is paid from its project's workspace, so that must be the one whose balance was shown.
        """
        ids = [each["id"] for each in self._pages(_in_workspace("projects/"))]
        chosen = settings.PLATFORM_VARIABLES[PROJECT.name]
        if not ids or chosen not in ("", *ids):
            raise Refused("The Prolific workspace has no project, or not the one in LAYMAKER_PROLIFIC_PROJECT.")
        return chosen or ids[0]

    def cost_cents(self, reward_cents: int, places: int) -> int:
        """Return the calculator's estimate, which uses the account's VAT and not that of the workspace that pays."""
        request = {"reward": reward_cents, "total_available_places": places}
        return ceil(self._call("POST", "study-cost-calculator/", request)["total_cost"])

    def charges(self, study_id: str, *, projected: bool = False) -> tuple[Charge | None, Charge | None]:
        """Return what a study's rewards and bonuses really cost, so far or once full. None where it is not stated."""
        try:
            cost = self._call("GET", f"studies/{study_id}/cost/?is_projected={str(projected).lower()}")
        except Refused as refusal:
            if refusal.code != "404":
                raise
            return None, None
        return _charge(cost.get("rewards")), _charge(cost.get("bonuses"))

    def filters(self) -> list[Remote]:
        """Return the catalogue, which has participant groups and earlier studies only for a named workspace."""
        return list(self._pages("filters/", key="filter_id", workspace_id=settings.PLATFORM_VARIABLES[WORKSPACE.name]))

    def create_study(self, request: Remote) -> str:
        return self._call("POST", "studies/", request)["id"]

    def find_study(self, internal_name: str) -> str | None:
        for row in self._pages("studies/"):
            described = row if "internal_name" in row else self.study(row["id"])
            if (described.get("internal_name") or "").startswith(internal_name):
                return row["id"]
        return None

    def study(self, study_id: str) -> Remote:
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

    def request_return(self, submission_id: str, reason: str) -> None:
        self._call("POST", f"submissions/{submission_id}/request-return/", {"request_return_reasons": [reason]})

    def create_bonus(self, study_id: str, submission_id: str, cents: int) -> Remote:
        """Prepare a bonus, which pays nothing yet. This call alone takes dollars or pounds, not cents."""
        request = {"study_id": study_id, "csv_bonuses": f"{submission_id},{major_units(cents)}"}
        return self._call("POST", "submissions/bonus-payments/", request)

    def pay_bonus(self, bonus_id: str) -> None:
        """Pay a prepared bonus. Prolific pays it again each time that this is called."""
        self._call("POST", f"bulk-bonus-payments/{bonus_id}/pay/")

    def _pages(self, path: str, *, key: str = "id", **query: Any) -> Iterator[Remote]:
        """Yield each row of a list once, taking from its links only the query, so that the token goes nowhere else."""
        asked, seen = urlencode(query), set[str]()
        while True:
            page = self._call("GET", f"{path}?{asked}".rstrip("?"))
            new = {row[key]: row for row in page["results"] if row[key] not in seen}
            seen.update(new)
            yield from new.values()
            onward = ((page.get("_links") or {}).get("next") or {}).get("href")
            # A page past the end is a 404, and a list that ignores its own link would never end.
            if not onward or not new:
                return
            asked = urlsplit(onward).query

    def _is_about_the_token(self, forbidden_path: str) -> bool:
        """Return whether a 403 means that the token is bad.

        It can also mean that just this call is not allowed. The token is good if it still reads the balance.
        """
        if forbidden_path == _in_workspace("balance/"):
            return True
        try:
            self.account()
        except (Uncertain, Refused) as error:  # The forbidden call did nothing, however this one went.
            raise NotSent(str(error)) from error
        return False

    def _call(self, method: str, path: str, body: Remote | None = None) -> Any:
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
        if response.status == 401 or (response.status == 403 and self._is_about_the_token(path)):
            raise NotSent(f"Prolific refused the API token ({response.status}). Check LAYMAKER_PROLIFIC_TOKEN.")
        if not 400 <= response.status < 500 or response.status == 408:
            raise Uncertain(f"Prolific answered {response.status} with nothing that can be read.")
        if response.status == 429 or not isinstance(reply, dict):
            raise NotSent(f"Prolific answered {response.status} and did nothing.")
        error = reply.get("error")
        cause = str(error.get("detail") or error.get("title") if isinstance(error, dict) else reply)
        raise Refused(f"Prolific refused: {cause.replace(self._token, '…')[:300]}", str(response.status))
