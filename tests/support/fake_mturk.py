"""A local stand-in for Mechanical Turk's requester API and its worker frame."""

import json
import random
import re
import string
import threading
import time
from collections import Counter, defaultdict, deque
from decimal import ROUND_HALF_UP, Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from tests.support.crowd import choose, shown_texts

SCHEMAS = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas"
MASTERS = "2F1QJWKUDD8XADTFD2Q0G6UTO95ALH"
CENT = Decimal("0.01")


class Refusal(Exception):
    def __init__(self, code, status=400, kind="RequestError"):
        self.status = status
        self.body = {"__type": kind, "Message": f"{code or kind} ({int(time.time() * 1000)})"}
        if code:
            self.body["TurkErrorCode"] = f"AWS.MechanicalTurk.{code}"


class FakeMTurk:
    """`faults[operation]` queues what its next calls meet: None, "lose reply", "lose request", "html" or a Refusal."""

    def __init__(self, balance="100000.00"):
        self.balance = Decimal(balance)
        self.hits, self.assignments, self.tokens = {}, defaultdict(list), set()
        self.faults, self.calls = defaultdict(deque), Counter()
        self.page_size = 100
        self._chance, self._lock = random.Random(0), threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"fake": self}))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {
            "LAYMAKER_MTURK_ENDPOINT": self.url,
            "LAYMAKER_MTURK_ACCESS_KEY_ID": "dummy",
            "LAYMAKER_MTURK_SECRET_ACCESS_KEY": "dummy-secret",
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def new_id(self):
        return "3" + "".join(self._chance.choices(string.ascii_uppercase + string.digits, k=29))

    def page(self, hit_id):
        question = ElementTree.fromstring(self.hits[hit_id]["Question"])
        return question.findtext(f"{{{SCHEMAS}/2011-11-11/HTMLQuestion.xsd}}HTMLContent")

    def submit(self, hit_id, worker, fields, assignment_id=None):
        answers = "".join(
            f"<Answer><QuestionIdentifier>{name}</QuestionIdentifier><FreeText>{escape(value)}</FreeText></Answer>"
            for name, value in fields.items()
        )
        assert len(self.assignments[hit_id]) < self.hits[hit_id]["MaxAssignments"]
        self.assignments[hit_id].append(
            {
                "AssignmentId": assignment_id or self.new_id(),
                "WorkerId": worker,
                "HITId": hit_id,
                "AssignmentStatus": "Submitted",
                "AcceptTime": time.time() - 10,
                "SubmitTime": time.time(),
                "Answer": '<?xml version="1.0" encoding="ASCII"?>'
                f'<QuestionFormAnswers xmlns="{SCHEMAS}/2005-10-01/QuestionFormAnswers.xsd">{answers}'
                "</QuestionFormAnswers>",
            }
        )

    def work(self, workers, each=None):
        """Fill every HIT, or add `each` answers to it, as its page would in a browser."""
        for hit_id, hit in list(self.hits.items()):
            done = {assignment["WorkerId"] for assignment in self.assignments[hit_id]}
            free = [worker for worker in workers if worker not in done]
            texts = shown_texts(self.page(hit_id))
            for worker in self._chance.sample(free, each or hit["MaxAssignments"] - len(done)):
                swapped = '"swap": true' in hit["Question"] and self._chance.random() < 0.5
                choice = choose(worker, *(texts[::-1] if swapped else texts))
                self.submit(hit_id, worker, {"choice": choice, "swapped": str(int(swapped))})

    def GetAccountBalance(self):
        return {"AvailableBalance": str(self.balance)}

    def CreateHIT(self, **hit):
        question, token = hit["Question"], hit.pop("UniqueRequestToken")
        if not (
            len(question.encode()) <= 65_535
            and max(question) <= "\uffff"
            and re.fullmatch(r"[0-9]+(\.)?[0-9]{0,2}", hit["Reward"])
            and len(hit["Title"]) <= 128
            and len(token) <= 64
            and len(hit["RequesterAnnotation"]) <= 255
            and 30 <= hit["AssignmentDurationInSeconds"] <= 31_536_000
            and 30 <= hit["LifetimeInSeconds"] <= 31_536_000
            and hit["AutoApprovalDelayInSeconds"] <= 2_592_000
        ):
            raise Refusal(None, kind="ParameterValidationError")
        ElementTree.fromstring(question)
        if token in self.tokens:
            raise Refusal("HitAlreadyExists")
        if (cost := self._cost(hit)) > self.balance:
            raise Refusal("InsufficientFunds")
        self.balance -= cost
        self.tokens.add(token)
        hit |= {"HITId": self.new_id(), "Expiration": time.time() + hit.pop("LifetimeInSeconds")}
        self.hits[hit["HITId"]] = hit
        return self.GetHIT(hit["HITId"])

    @staticmethod
    def _cost(hit):
        reward = Decimal(hit["Reward"])
        masters = any(each["QualificationTypeId"] == MASTERS for each in hit["QualificationRequirements"])
        rate = Decimal("0.2") * (1 + (hit["MaxAssignments"] >= 10)) + Decimal("0.05") * masters
        return hit["MaxAssignments"] * (reward + max((reward * rate).quantize(CENT, ROUND_HALF_UP), CENT))

    def GetHIT(self, HITId):
        if HITId not in self.hits:
            raise Refusal("HITDoesNotExist")
        hit = self.hits[HITId]
        available = hit["MaxAssignments"] - len(self.assignments[HITId])
        status = "Assignable" if available and hit["Expiration"] > time.time() else "Reviewable"
        counters = {"Available": available, "Pending": 0, "Completed": 0}
        return {"HIT": hit | {"HITStatus": status} | {f"NumberOfAssignments{k}": n for k, n in counters.items()}}

    def ListHITs(self, **paging):
        page = self._paged("HITs", list(self.hits), **paging)
        return page | {"HITs": [self.GetHIT(id)["HIT"] for id in page["HITs"]]}

    def ListAssignmentsForHIT(self, HITId, **paging):
        self.GetHIT(HITId)
        return self._paged("Assignments", self.assignments[HITId], **paging)

    def UpdateExpirationForHIT(self, HITId, ExpireAt):
        self.hits[HITId]["Expiration"] = max(ExpireAt, time.time())
        return {}

    def _paged(self, key, rows, MaxResults=10, NextToken="0"):
        assert 1 <= MaxResults <= 100
        start, size = int(NextToken), min(MaxResults, self.page_size)
        page = rows[start : start + size]
        return {key: page, "NumResults": len(page)} | ({"NextToken": str(start + size)} if page else {})


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, body, content_type="application/x-amz-json-1.1"):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        self.reply(200, self.fake.page(dict(parse_qsl(urlsplit(self.path).query))["hitId"]), "text/html")

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/mturk/externalSubmit":
            frame, fields = dict(parse_qsl(urlsplit(self.headers["Referer"]).query)), dict(parse_qsl(body))
            assignment_id = fields.pop("assignmentId")
            self.fake.submit(frame["hitId"], frame["workerId"], fields, assignment_id)
            return self.reply(200, "Submitted", "text/plain")
        assert self.headers["Authorization"].startswith("AWS4-HMAC-SHA256 Credential=dummy/")
        operation = self.headers["X-Amz-Target"].removeprefix("MTurkRequesterServiceV20170117.")
        with self.fake._lock:
            self.fake.calls[operation] += 1
            fault = self.fake.faults[operation].popleft() if self.fake.faults[operation] else None
            try:
                if isinstance(fault, Refusal):
                    raise fault
                result = None if fault == "lose request" else getattr(self.fake, operation)(**json.loads(body))
            except Refusal as refusal:
                return self.reply(refusal.status, refusal.body)
        if fault == "html":
            self.reply(200, "<html>Proxy notice</html>", "text/html")
        elif fault is None:
            self.reply(200, result)
