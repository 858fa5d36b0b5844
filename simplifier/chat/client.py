"""Sending Requests to an endpoint: side by side, within its limits, and again where a failure may pass.

No message here repeats what the endpoint said in an error, because servers quote keys and prompts in those.
"""

import logging
import random
import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from queue import Empty, SimpleQueue
from typing import Self, TypeVar

import httpx2
import openai

from simplifier.chat.completions import read_completion
from simplifier.chat.endpoints import Endpoint
from simplifier.chat.messages import CapReached, EndpointError, Missing, Reply, Request

Key = TypeVar("Key")

ATTEMPTS = 5
ATTEMPTS_THAT_TIME_OUT = 3
FIRST_WAIT_SECONDS = 0.5
LONGEST_BACKOFF_SECONDS = 30
LONGEST_THROTTLE_SECONDS = 600
CONNECT_SECONDS = 10
MIN_SECRET_CHARACTERS = 8
"""A shorter key is a placeholder, such as "ollama", and may well be a word of a reply."""
PROBE = "Reply with the one word OK."
_TOO_LONG = re.compile(r"context[ _](?:length|size|window)|too (?:long|large)", re.IGNORECASE)
_FILTERED = re.compile(r"content[ _](?:filter|policy)|invalid_prompt", re.IGNORECASE)

# OPENAI_LOG=debug would have the library log every prompt.
for _library in ("openai", "httpx2"):
    logging.getLogger(_library).setLevel(logging.WARNING)


class _Failure(Exception):
    """One attempt's failure, which may be the fault of the request's text or of the endpoint."""

    def __init__(self, what: str, missing: Missing = Missing.FAILED, *, attempts: int = ATTEMPTS) -> None:
        self.what, self.missing, self.attempts = what, missing, attempts


class _Unreachable(_Failure):
    """A failure to connect, which no text can have caused."""


class _Throttled(Exception):
    """A reply that asks for a pause, of `seconds` if it says how long."""

    def __init__(self, seconds: float | None) -> None:
        self.seconds = seconds


class _Stopped(Exception):
    """Ends a request that is waiting for its next attempt when nobody wants its answer any more."""


class ChatClient:
    """A connection to one Endpoint, for use in a `with` block."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._paused_until = 0.0
        self._stopping = threading.Event()
        self._needs_max_completion_tokens: set[str] = set()
        http = httpx2.Client(
            follow_redirects=False,  # The texts were cleared for this address alone.
            trust_env=not endpoint.is_loopback,  # A proxy would take them off this machine.
            event_hooks={"request": [self._set_headers]},
            limits=httpx2.Limits(max_keepalive_connections=endpoint.requests),
        )
        self._openai = openai.OpenAI(
            base_url=endpoint.url,
            api_key="set with the other headers",
            http_client=http,
            timeout=httpx2.Timeout(endpoint.timeout_seconds, connect=CONNECT_SECONDS),
            max_retries=0,  # The library would pause one request where the endpoint asks all to pause.
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        self._openai.close()

    def ask_all(
        self,
        requests: Iterable[tuple[Key, Request]],
        *,
        token_cap: int | None = None,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> Iterator[dict[Key, Reply]]:
        """Send the requests side by side, and yield the Replies that have come since the last yield, by their keys.

        A request gives up its place only once its Reply has been yielded, so a caller that stores each one loses at
        most `endpoint.requests` of them to a kill. Once `should_stop` is true, nothing more is sent. That, CapReached
        and EndpointError all wait for the Replies that are under way, since those are paid for.
        """
        waiting = iter(requests)
        upcoming = next(waiting, None)
        reserved: dict[Key, int] = {}
        outcomes: SimpleQueue[tuple[Key, Reply | Exception]] = SimpleQueue()
        spent, error = 0, None
        self._stopping.clear()
        while True:
            if error or should_stop():
                self._stopping.set()
            while upcoming and len(reserved) < self.endpoint.requests and not self._stopping.is_set():
                key, request = upcoming
                if token_cap is not None and spent + sum(reserved.values()) + request.most_tokens > token_cap:
                    break
                reserved[key] = request.most_tokens
                # A pool's threads would keep the program from ending at Ctrl-C until their replies had come.
                threading.Thread(target=self._ask_into, args=[outcomes, key, request], daemon=True).start()
                upcoming = next(waiting, None)
            if not reserved:
                break
            replies = {}
            for key, outcome in _arrivals(outcomes):
                del reserved[key]
                if isinstance(outcome, Reply):
                    replies[key] = outcome
                    spent += outcome.tokens
                elif not isinstance(outcome, _Stopped):
                    error = error or outcome
            if replies:
                yield replies
        if error:
            raise error
        if upcoming and not self._stopping.is_set():
            raise CapReached("The next request could pass the cap on tokens.")

    def ask(self, request: Request) -> Reply:
        """Return the Reply to one Request, or raise EndpointError if the endpoint would answer no other either.

        When a request keeps failing, a probe without any user's text tells which of the two is at fault. Otherwise one
        bad text would block a run for good, or a dead endpoint would turn every text into a missing one.
        """
        try:
            return self._ask_repeatedly(request)
        except _Unreachable as failure:
            raise self._error(failure.what) from None
        except _Failure:
            pass
        try:
            probe = self._ask_repeatedly(replace(request, prompt=PROBE))
        except _Failure as failure:
            raise self._error(failure.what) from None
        try:
            reply = self._ask_repeatedly(request, at_most=1)  # The endpoint may only just have come back.
        except _Unreachable as failure:
            raise self._error(failure.what) from None
        except _Failure as failure:
            reply = Reply(missing=failure.missing)
        return replace(
            reply,
            prompt_tokens=reply.prompt_tokens + probe.prompt_tokens,
            reply_tokens=reply.reply_tokens + probe.reply_tokens,
        )

    def _ask_into(self, outcomes: SimpleQueue[tuple[Key, Reply | Exception]], key: Key, request: Request) -> None:
        try:
            outcomes.put((key, self.ask(request)))
        except Exception as error:
            outcomes.put((key, error))

    def _ask_repeatedly(self, request: Request, at_most: int = ATTEMPTS) -> Reply:
        """Attempt a request until it is answered or has failed too often. Being told to wait is not a failure."""
        failures: Counter[str] = Counter()
        throttles, throttled_seconds = 0, 0.0
        while True:
            while (pause := self._paused_until - time.monotonic()) > 0:
                self._wait(pause)
            try:
                return self._attempt(request)
            except _Throttled as throttled:
                throttles += 1
                pause = max(throttled.seconds or 0, _backoff(1 if throttled.seconds else throttles))
                throttled_seconds += pause
                if throttled_seconds > LONGEST_THROTTLE_SECONDS:
                    minutes = LONGEST_THROTTLE_SECONDS // 60
                    raise self._error(f"asks for a pause of more than {minutes} minutes. Go on later") from None
                self._paused_until = max(self._paused_until, time.monotonic() + pause)
            except _Failure as failure:
                # A kind of failure that gets fewer attempts, as a time-out does, is not charged for the other kinds.
                failures[failure.what] += 1
                if failures[failure.what] >= failure.attempts or failures.total() >= at_most:
                    raise
                self._wait(_backoff(failures.total()))

    def _wait(self, seconds: float) -> None:
        if self._stopping.wait(seconds):
            raise _Stopped

    def _attempt(self, request: Request) -> Reply:
        # Ollama knows only the older name of the limit, and OpenAI's reasoning models only the newer one.
        uses_newer_name = request.model in self._needs_max_completion_tokens
        body = {
            "model": request.model,
            "messages": [{"role": "user", "content": request.prompt}],
            "max_completion_tokens" if uses_newer_name else "max_tokens": request.max_tokens,
            "temperature": request.temperature,
            "seed": request.seed,
        }
        try:
            # The library's own reading of a completion checks nothing, so the body is taken as it came.
            response = self._openai.post(
                "/chat/completions",
                body={name: value for name, value in body.items() if value is not None},
                cast_to=httpx2.Response,
            )
        except openai.APIStatusError as error:
            if not uses_newer_name and (error.param, error.code) == ("max_tokens", "unsupported_parameter"):
                self._needs_max_completion_tokens.add(request.model)
                return self._attempt(request)
            raise self._meaning_of(error) from None
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                raise _Unreachable("can't be reached. Check that it is running, and any certificate") from None
            if isinstance(error, openai.APITimeoutError):
                what = f"sends no reply in time. {self.endpoint.variable('TIMEOUT')} sets how many seconds to wait"
                raise _Failure(what, attempts=ATTEMPTS_THAT_TIME_OUT) from None
            raise _Failure("hangs up without a reply") from None
        reply = read_completion(response.content, request)
        if reply is None:
            raise _Failure("replies with something other than a chat completion", Missing.MALFORMED)
        if len(key := self.endpoint.key) >= MIN_SECRET_CHARACTERS:
            return replace(reply, text=reply.text.replace(key, "[key]"), model=reply.model.replace(key, "[key]"))
        return reply

    def _meaning_of(self, error: openai.APIStatusError) -> Exception:
        """Return the exception that says what to do about an error reply."""
        status, pause = error.status_code, _retry_after(error.response.headers)
        if status == 402 or "insufficient_quota" in (error.code, error.type):
            return self._error("says that the account has no credit left")
        if status == 429 or (status >= 500 and pause):
            return _Throttled(pause)
        if status < 400:
            return self._error(f"redirects to another address ({status}), where texts are not sent")
        if status == 401:
            return self._error(f"does not accept the key (401). Check {self.endpoint.variable('KEY')}")
        if status == 404:
            return self._error("knows no such model or path (404). Check the model's name and the address")
        if status >= 500 or status in (408, 409):
            return _Failure(f"keeps failing ({status}). Check the model's name, and the endpoint's own log")
        if status == 413 or _TOO_LONG.search(error.response.text):
            what = f"has no room for a reply of that many tokens ({status}). Set a lower limit for each reply"
            return _Failure(what, Missing.TOO_LONG, attempts=1)
        if error.param in ("temperature", "seed"):
            return self._error(f"does not accept that {error.param} for this model. Start a run without one")
        missing = Missing.REFUSED if status == 403 or _FILTERED.search(error.response.text) else Missing.FAILED
        return _Failure(
            f"rejects the request ({status}). Check the key, the model and its settings", missing, attempts=1
        )

    def _error(self, what: str) -> EndpointError:
        return EndpointError(f"The chat endpoint {self.endpoint.url} {what}.")

    def _set_headers(self, request: httpx2.Request) -> None:
        """Replace all of a request's headers, since the library fills some from the OPENAI_* variables."""
        headers = {
            "Host": request.url.netloc.decode(),
            "Accept": "application/json",
            "Content-Type": "application/json",
            "Content-Length": str(len(request.content)),
            "User-Agent": "laymaker-eval",
        }
        if self.endpoint.key:
            headers["Authorization"] = f"Bearer {self.endpoint.key}"
        request.headers = httpx2.Headers(headers)


def _arrivals(queue: SimpleQueue[tuple[Key, Reply | Exception]]) -> list[tuple[Key, Reply | Exception]]:
    """Wait a second at most for the queue's next item, and return it with all others that are there."""
    try:
        first = queue.get(timeout=1)
    except Empty:
        return []
    return [first, *(queue.get() for _ in range(queue.qsize()))]


def _backoff(failures: int) -> float:
    """Return a wait that doubles with each failure, and varies so that requests don't all come back at once."""
    return min(FIRST_WAIT_SECONDS * 2 ** (failures - 1), LONGEST_BACKOFF_SECONDS) * random.uniform(0.75, 1)


def _retry_after(headers: httpx2.Headers) -> float | None:
    """Return the seconds that a Retry-After header asks for, as a number or as a date, or None if it asks for none."""
    value, seconds = headers.get("Retry-After", ""), 0.0
    try:
        seconds = float(value)
    except ValueError:
        with suppress(ValueError):
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
    return seconds if seconds > 0 else None
