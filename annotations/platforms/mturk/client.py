"""The calls that we make, with each failure sorted by what it proves about a write."""

from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from django.conf import settings

from simplifier.errors import UnavailableError

CLOSURE_NOTICE = "AWS announced that Mechanical Turk closes on 2026-09-30, so the service may no longer answer."
TIMEOUT_SECONDS = 20


class NotSent(UnavailableError):
    """The platform did nothing, and may accept the same call later."""


class Refused(UnavailableError):
    """The platform did nothing, and would refuse the same call again."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message)
        self.code = code


class Uncertain(UnavailableError):
    """The platform may or may not have acted."""


def is_configured() -> bool:
    return bool(settings.MTURK_ENDPOINT and settings.MTURK_ACCESS_KEY and settings.MTURK_SECRET_KEY)


class Client:
    def __init__(self) -> None:
        if not is_configured():
            raise NotSent(
                "Mechanical Turk is not set up: whoever runs the server must set LAYMAKER_MTURK_ENDPOINT, "
                f"LAYMAKER_MTURK_ACCESS_KEY_ID and LAYMAKER_MTURK_SECRET_ACCESS_KEY. {CLOSURE_NOTICE}"
            )
        import boto3  # Deferred: it adds much to a web process that may never post a HIT.
        from botocore.config import Config

        self.endpoint = settings.MTURK_ENDPOINT
        self._client = boto3.Session().client(
            "mturk",
            endpoint_url=self.endpoint,
            region_name="us-east-1",
            aws_access_key_id=settings.MTURK_ACCESS_KEY,
            aws_secret_access_key=settings.MTURK_SECRET_KEY,
            # botocore would resend a write whose reply was lost, and so pay twice.
            config=Config(
                retries={"total_max_attempts": 1},
                connect_timeout=5,
                read_timeout=TIMEOUT_SECONDS,
                defaults_mode="legacy",
            ),
        )

    def balance_cents(self) -> int:
        return int(Decimal(self._call("get_account_balance", "AvailableBalance")["AvailableBalance"]) * 100)

    def create_hit(self, request: dict[str, Any]) -> str:
        return self._call("create_hit", "HIT", **request)["HIT"]["HITId"]

    def expire_hit(self, hit_id: str) -> None:
        self._call("update_expiration_for_hit", None, HITId=hit_id, ExpireAt=datetime(2015, 1, 1, tzinfo=UTC))

    def hit(self, hit_id: str) -> dict[str, Any] | None:
        """None if it has been deleted."""
        try:
            return self._call("get_hit", "HIT", HITId=hit_id)["HIT"]
        except Refused as error:
            if error.code.endswith("hitdoesnotexist"):
                return None
            raise

    def hits(self) -> Iterator[dict[str, Any]]:
        return self._pages("list_hits", "HITs")

    def assignments(self, hit_id: str) -> Iterator[dict[str, Any]]:
        return self._pages("list_assignments_for_hit", "Assignments", HITId=hit_id)

    def _pages(self, operation: str, key: str, **request: Any) -> Iterator[dict[str, Any]]:
        while True:
            page = self._call(operation, key, MaxResults=100, **request)
            yield from page[key]
            if not page.get("NextToken"):  # A short or empty page is not the end.
                return
            request["NextToken"] = page["NextToken"]

    def _call(self, operation: str, expected: str | None, **request: Any) -> dict[str, Any]:
        from botocore.exceptions import BotoCoreError, ClientError, ConnectTimeoutError, EndpointConnectionError

        service = f"Mechanical Turk at {self.endpoint}"
        try:
            reply = getattr(self._client, operation)(**request)
        except (EndpointConnectionError, ConnectTimeoutError) as error:
            raise NotSent(f"{service} can't be reached. {CLOSURE_NOTICE} The judging link works without it.") from error
        except ClientError as error:
            raise _sorted(service, error.response) from error
        except BotoCoreError as error:
            raise Uncertain(f"{service} broke off without a reply. {CLOSURE_NOTICE}") from error
        if expected and expected not in reply:
            raise Uncertain(f"{service} sent a reply that can't be read. {CLOSURE_NOTICE}")
        return reply


def _sorted(service: str, response: dict[str, Any]) -> UnavailableError:
    status = response["ResponseMetadata"]["HTTPStatusCode"]
    code = (response.get("TurkErrorCode") or response["Error"].get("Code") or "").lower()
    message = f"{service} answered {status}: {response['Error'].get('Message') or code}"
    if status == 429 or "throttling" in code:
        return NotSent(message)
    if code.endswith("hitalreadyexists"):
        return Uncertain(message)
    if not 400 <= status < 500 or status == 408:
        return Uncertain(f"{message}. {CLOSURE_NOTICE}")
    return Refused(message if "TurkErrorCode" in response else f"{message}. {CLOSURE_NOTICE}", code)
