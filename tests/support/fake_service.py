"""What the fake crowd platforms share: a loopback server, a clock, injected faults and a record of every effect."""

import heapq
import itertools
import json
import random
import threading
import time
from collections import Counter, defaultdict, deque, namedtuple
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

FAULTS_AFTER_EFFECT = ("lose reply", "html", "stall", "500 after")
FAULTS = (*FAULTS_AFTER_EFFECT, "lose request", "throttle", "500", "credentials", "gone")
DAY = 86_400

Request = namedtuple("Request", "method path query headers body")
Reply = namedtuple("Reply", "status body content_type headers", defaults=("text/html; charset=utf-8", ()))


class Refusal(Exception):
    """An error reply, which each service words in its own format. `kind` matters to Mechanical Turk only."""

    def __init__(self, code, status=400, kind="RequestError", message=None):
        super().__init__(message or code or kind)
        self.code, self.status, self.kind, self.message = code, status, kind, message or code or kind


class FakeService:
    """A context manager that serves on 127.0.0.1.

    `faults[operation]` queues what its next calls meet: None, one of FAULTS or a Refusal. With nothing queued,
    `chaos = (random.Random, probability)` draws from `chaos_faults`. `hook(operation, "before" | "after")` runs outside
    the lock around each attempted effect; a refused call has no "after". `books` lists every write that took effect,
    and `repeats` counts, by the same kinds, the repeated ones that were ignored or refused.

    A service supplies `route(request)`, giving a Reply or (operation, effect), `authentic(request)`, `error(refusal)`
    and `refusals`, its errors for "throttle", "500" and "credentials".
    """

    content_type = "application/json"

    def __init__(self):
        self.lock = threading.RLock()
        self.faults, self.calls = defaultdict(deque), Counter()
        self.books, self.repeats = [], Counter()
        self.chaos, self.chaos_faults, self.hook, self.stall_seconds = None, FAULTS, None, 2
        self._offset, self._timers, self._order = 0, [], itertools.count()
        self._chance, self._closed = random.Random(0), threading.Event()
        self._server = _Server(("127.0.0.1", 0), type("Handler", (_Handler,), {"fake": self}))
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def now(self):
        return time.time() + self._offset

    def advance(self, seconds):
        with self.lock:
            self._offset += seconds
            self._run_timers()

    def _at(self, when, action, *args):
        heapq.heappush(self._timers, (when, next(self._order), action, args))

    def _run_timers(self):
        while self._timers and self._timers[0][0] <= self.now():
            *_, action, args = heapq.heappop(self._timers)
            action(*args)

    @contextmanager
    def _up_to_date(self):
        with self.lock:
            self._run_timers()
            yield
            self._run_timers()

    def _book(self, kind, target, cents=0):
        self.books.append({"kind": kind, "target": target, "cents": int(cents)})

    def _json(self, status, body):
        return Reply(status, json.dumps(body), self.content_type)

    def _next_fault(self, operation):
        with self.lock:
            self.calls[operation] += 1
            if self.faults[operation]:
                return self.faults[operation].popleft()
            chance, probability = self.chaos or (None, 0)
            return chance.choice(self.chaos_faults) if chance and chance.random() < probability else None

    def _attempt(self, operation, effect):
        if hook := self.hook:
            hook(operation, "before")
        try:
            with self._up_to_date():
                reply = effect()
        except Refusal as refusal:
            return self.error(refusal)
        if hook := self.hook:
            hook(operation, "after")
        return reply

    def respond(self, request):
        """The reply, or None to hang up without one."""
        if self._closed.is_set():
            return None
        if isinstance(routed := self.route(request), Reply):
            return routed
        operation, effect = routed
        fault = self._next_fault(operation)
        assert fault is None or fault in FAULTS or isinstance(fault, Refusal), f"unknown fault {fault!r}"
        if fault == "lose request":
            return None
        if fault == "gone":
            return Reply(self._chance.choice([404, 410]), "<html><h1>Nothing is served here</h1></html>")
        if fault and fault not in FAULTS_AFTER_EFFECT:
            return self.error(self.refusals.get(fault, fault))
        reply = (
            self._attempt(operation, effect) if self.authentic(request) else self.error(self.refusals["credentials"])
        )
        match fault:
            case "lose reply":
                return None
            case "html":
                return Reply(200, "<html>Proxy notice</html>")
            case "500 after":
                return self.error(self.refusals["500"])
            case "stall":
                self._closed.wait(self.stall_seconds)
        return reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):  # Tests kill clients in the middle of a call.
            super().handle()

    def serve(self):
        address, length = urlsplit(self.path), int(self.headers["Content-Length"] or 0)
        body = self.rfile.read(length)
        request = Request(self.command, address.path, dict(parse_qsl(address.query)), self.headers, body)
        reply = self.fake.respond(request) if len(body) == length else None
        if reply is None:
            self.close_connection = True
            return
        data = reply.body.encode()
        headers = [("Content-Type", reply.content_type), ("Content-Length", len(data)), *reply.headers]
        headers.append(("Date", self.date_time_string(self.fake.now())))
        lines = [f"HTTP/1.1 {reply.status} {HTTPStatus(reply.status).phrase}", *(f"{k}: {v}" for k, v in headers)]
        self.wfile.write("\r\n".join([*lines, "", ""]).encode() + data)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = serve
