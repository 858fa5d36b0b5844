"""The calls that we make to Mechanical Turk."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import Any

from django.conf import settings

from annotations.crowds.mturk import ACCESS_KEY, CLOSURE_NOTICE, ENDPOINT, SECRET_KEY
from annotations.crowds.platforms import TIMEOUT_SECONDS, Account, Client, NotSent, Refused, Uncertain
from annotations.models import Submission
from annotations.operations import in_cents, major_units
from simplifier.errors import UnavailableError

Remote = dict[str, Any]
"""An object as the service sent it."""


@lru_cache(maxsize=1)
def _session() -> Any:
    import boto3  # Deferred: it adds much to a web process that may never post a HIT.

    return boto3.Session()


def missing_setup() -> str:
    """Return what the server's operator still has to set, or "" if nothing."""
    if all(settings.PLATFORM_VARIABLES[each.name] for each in (ENDPOINT, ACCESS_KEY, SECRET_KEY)):
        return ""
    return (
        f"Mechanical Turk is not set up: whoever runs the server must set {ENDPOINT.name}, {ACCESS_KEY.name} and "
        f"{SECRET_KEY.name}. {CLOSURE_NOTICE}"
    )


class MTurk(Client):
    refuses_fresh_work = True

    def __init__(self) -> None:
        if missing := missing_setup():
            raise NotSent(missing)
        from botocore.config import Config

        self.endpoint = settings.PLATFORM_VARIABLES[ENDPOINT.name]
        self._client = _session().client(
            "mturk",
            endpoint_url=self.endpoint,
            region_name="us-east-1",
            aws_access_key_id=settings.PLATFORM_VARIABLES[ACCESS_KEY.name],
            aws_secret_access_key=settings.PLATFORM_VARIABLES[SECRET_KEY.name],
            # botocore would resend a write whose reply was lost, and so pay twice.
            config=Config(
                retries={"total_max_attempts": 1},
                connect_timeout=5,
                read_timeout=TIMEOUT_SECONDS,
                defaults_mode="legacy",
            ),
        )

    def account(self) -> Account:
        balance = self._call(self._client.get_account_balance, "AvailableBalance")["AvailableBalance"]
        return Account("USD", in_cents(balance))

    def status(self, submission_id: str) -> Submission.Status:
        return Submission.Status(self.assignment(submission_id)["AssignmentStatus"].lower())

    def approve(self, submission_id: str) -> None:
        self._call(self._client.approve_assignment, AssignmentId=submission_id)

    def reject(self, submission_id: str, feedback: str, ground: str) -> None:
        self._call(self._client.reject_assignment, AssignmentId=submission_id, RequesterFeedback=feedback)

    def send_bonus(self, *, assignment_id: str, worker_id: str, cents: int, reason: str, token: str) -> None:
        self._call(
            self._client.send_bonus,
            WorkerId=worker_id,
            AssignmentId=assignment_id,
            BonusAmount=major_units(cents),
            Reason=reason,
            UniqueRequestToken=token,
        )

    def bonuses(self, **of: str) -> list[Remote]:
        """Return the bonuses that were paid on a HIT or an assignment. `of` gives its HITId or its AssignmentId."""
        return list(self._pages(self._client.list_bonus_payments, "BonusPayments", **of))

    def create_qualification(self, name: str, description: str) -> str:
        request = {"Name": name, "Description": description, "QualificationTypeStatus": "Active"}
        made = self._call(self._client.create_qualification_type, "QualificationType", **request)
        return made["QualificationType"]["QualificationTypeId"]

    def find_qualification(self, name: str) -> str | None:
        request = {"Query": name, "MustBeRequestable": False, "MustBeOwnedByCaller": True}
        found = self._pages(self._client.list_qualification_types, "QualificationTypes", **request)
        return next((each["QualificationTypeId"] for each in found if each["Name"].startswith(name)), None)

    def qualify(self, qualification_id: str, worker_id: str) -> None:
        request = {"QualificationTypeId": qualification_id, "WorkerId": worker_id}
        self._call(self._client.associate_qualification_with_worker, IntegerValue=1, SendNotification=False, **request)

    def is_qualified(self, qualification_id: str, worker_id: str) -> bool:
        try:
            self._call(
                self._client.get_qualification_score,
                "Qualification",
                QualificationTypeId=qualification_id,
                WorkerId=worker_id,
            )
        except Refused:
            return False
        return True

    def create_hit(self, request: Remote) -> str:
        return self._call(self._client.create_hit, "HIT", **request)["HIT"]["HITId"]

    def expire_hit(self, hit_id: str) -> None:
        self._call(self._client.update_expiration_for_hit, HITId=hit_id, ExpireAt=datetime(2015, 1, 1, tzinfo=UTC))

    def hit(self, hit_id: str) -> Remote | None:
        """Return the HIT as `_summary` gives it, or None if it has been deleted."""
        try:
            return self._summary(self._call(self._client.get_hit, "HIT", HITId=hit_id)["HIT"])
        except Refused as error:
            if error.code.endswith("hitdoesnotexist"):
                return None
            raise

    def hits_by_annotation(self) -> dict[str, Remote]:
        listed = self._pages(self._client.list_hits, "HITs")
        return {hit.get("RequesterAnnotation", ""): self._summary(hit) for hit in listed}

    def _summary(self, hit: Remote) -> Remote:
        """Return the HIT without its long page, and with whether and for how long it has been expired.

        That goes by the service's clock, which ours may not match.
        """
        since = self._replied_at + timedelta(seconds=1) - hit["Expiration"]  # That clock shows whole seconds.
        return hit | {"Question": "", "Expired": since > timedelta(0), "SinceExpiry": since}

    def assignment(self, assignment_id: str) -> Remote:
        return self._call(self._client.get_assignment, "Assignment", AssignmentId=assignment_id)["Assignment"]

    def assignments(self, hit_id: str, most: int) -> list[Remote]:
        found = []
        for assignment in self._pages(self._client.list_assignments_for_hit, "Assignments", HITId=hit_id):
            found.append(assignment)
            if len(found) == most:  # The service ends a list with an empty page, which would double the calls.
                break
        return found

    def _pages(self, operation: Callable[..., Remote], key: str, **request: Any) -> Iterator[Remote]:
        while True:
            page = self._call(operation, key, MaxResults=100, **request)
            yield from page[key]
            if not page.get("NextToken"):  # A short or empty page is not the end.
                return
            request["NextToken"] = page["NextToken"]

    def _call(self, operation: Callable[..., Remote], expected: str | None = None, **request: Any) -> Remote:
        """Make one call. A reply that lacks the key `expected` is taken for one that can't be read."""
        from botocore.exceptions import BotoCoreError, ClientError, ConnectTimeoutError, EndpointConnectionError

        service = f"Mechanical Turk at {self.endpoint}"
        try:
            reply = operation(**request)
        except (EndpointConnectionError, ConnectTimeoutError) as error:
            raise NotSent(f"{service} can't be reached. {CLOSURE_NOTICE} The judging link works without it.") from error
        except ClientError as error:
            raise _failure(service, error.response) from None
        except BotoCoreError:
            raise Uncertain(f"{service} broke off without a reply. {CLOSURE_NOTICE}") from None
        # Many writes answer with an empty object, so only its type tells that from a proxy's page.
        headers = reply["ResponseMetadata"]["HTTPHeaders"]
        self._replied_at = parsedate_to_datetime(headers["date"]) if "date" in headers else datetime.now(UTC)
        if "json" not in headers.get("content-type", "") or (expected and expected not in reply):
            raise Uncertain(f"{service} sent a reply that can't be read. {CLOSURE_NOTICE}")
        return reply


def _failure(service: str, response: Remote) -> UnavailableError:
    """Return the exception for an error reply, by what that reply proves about a write."""
    status = response["ResponseMetadata"]["HTTPStatusCode"]
    code = (response.get("TurkErrorCode") or response["Error"].get("Code") or "").lower()
    message = f"{service} answered {status}: {(response['Error'].get('Message') or code)[:300]}"
    if status == 429 or "throttling" in code:
        return NotSent(message)
    if code.endswith("hitalreadyexists"):
        return Uncertain(message)
    if not 400 <= status < 500 or status == 408:
        return Uncertain(f"{message}. {CLOSURE_NOTICE}")
    if "TurkErrorCode" in response or code in ("requesterror", "parametervalidationerror", "validationexception"):
        return Refused(message, code)
    # What AWS says about a bad signature quotes the key's ID, so only the code is passed on.
    return NotSent(f"{service} answered {status} ({code}). Check the credentials. {CLOSURE_NOTICE}")
