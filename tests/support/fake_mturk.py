"""A local stand-in for Mechanical Turk's requester API and its worker frame."""

import hashlib
import hmac
import json
import re
import string
from bisect import bisect_right
from collections import Counter, defaultdict
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from urllib.parse import parse_qsl, urlsplit
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import botocore.session

from tests.support.crowd import choose, shown_texts
from tests.support.fake_service import DAY, FakeService, Refusal, Reply

SCHEMAS = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas"
MASTERS = "2F1QJWKUDD8XADTFD2Q0G6UTO95ALH"
SYSTEM_QUALIFICATIONS = re.compile(rf"{MASTERS}|2ARFPLSP75KLA8M8DH1HTEQVJT3SY6|0{{18}}\w\w")
CENT = Decimal("0.01")
KEY, SECRET = "dummy", "dummy-secret"

# Limits that the documents give and the service model leaves out: lengths of texts and lists, ranges of numbers.
LIMITS = {
    "Title": (1, 128),
    "Description": (1, 2000),
    "Keywords": (0, 1000),
    "RequesterAnnotation": (0, 255),
    "Reason": (1, float("inf")),
    "QualificationRequirements": (0, 10),
    "IntegerValues": (0, 15),
    "MaxAssignments": (1, 1_000_000_000),
    "LifetimeInSeconds": (30, 365 * DAY),
    "AssignmentDurationInSeconds": (30, 365 * DAY),
    "AutoApprovalDelayInSeconds": (0, 30 * DAY),
}


@cache
def _model():
    return botocore.session.get_session().get_service_model("mturk")


def _require(condition, name):
    if not condition:
        raise Refusal(None, kind="ParameterValidationError", message=f"The value of {name} is not valid.")


def _validate(value, shape, name):
    rules = shape.metadata
    if shape.type_name == "structure":
        _require(set(shape.required_members) <= set(value) <= set(shape.members), name)
        for key, member in value.items():
            _validate(member, shape.members[key], key)
        return
    size = len(value) if isinstance(value, str | list) else value
    low, high = LIMITS.get(name, (rules.get("min", size), rules.get("max", size)))
    _require(low <= size <= high and value in rules.get("enum", [value]), name)
    _require("pattern" not in rules or re.fullmatch(rules["pattern"], value), name)
    if shape.type_name == "list":
        for each in value:
            _validate(each, shape.member, f"an item of {name}")


def _with_fee(amount, rate=Decimal("0.2")):
    return amount + max((amount * rate).quantize(CENT, ROUND_HALF_UP), CENT)


class FakeMTurk(FakeService):
    """`balance` is the available dollars. A HIT holds its cost, and gives back what is rejected or expires unused."""

    content_type = "application/x-amz-json-1.1"
    refusals = {
        "throttle": Refusal(None, kind="ThrottlingException"),
        "500": Refusal(None, 500, "ServiceFault"),
        "credentials": Refusal(None, kind="UnrecognizedClientException"),
    }

    def __init__(self, balance="100000.00"):
        super().__init__()
        self.env = {
            "LAYMAKER_MTURK_ENDPOINT": self.url,
            "LAYMAKER_MTURK_ACCESS_KEY_ID": KEY,
            "LAYMAKER_MTURK_SECRET_ACCESS_KEY": SECRET,
        }
        self.balance, self.on_hold = Decimal(balance), Decimal(0)
        self.hits, self.assignments, self.bonuses, self.tokens = {}, defaultdict(list), defaultdict(list), {}
        self.qualification_types, self.qualifications = {}, defaultdict(dict)
        self.page_size, self.empty_pages, self.list_lag, self.approval_lag = 100, False, 0, 0
        self.replay_code, self.refuse_repeated_expire = "HitAlreadyExists", True
        self._created, self._pages, self._texts, self._committed, self._expired = [], {}, {}, Counter(), set()
        self._submitted, self._accepted, self._pending, self._abandoned = {}, {}, defaultdict(dict), defaultdict(list)

    # The wire

    def route(self, request):
        if request.method == "GET":
            hit_id = request.query.get("hitId")
            return Reply(200, self.page(hit_id)) if hit_id in self.hits else Reply(404, "No such HIT")
        if request.path == "/mturk/externalSubmit":
            return self._external_submit(request)
        operation = request.headers.get("X-Amz-Target", "").removeprefix("MTurkRequesterServiceV20170117.")

        def effect():
            if operation not in _model().operation_names or not hasattr(self, operation):
                raise Refusal(None, kind="UnknownOperationException")
            _validate(fields := json.loads(request.body), _model().operation_model(operation).input_shape, operation)
            return self._json(200, getattr(self, operation)(**fields))

        return operation, effect

    def authentic(self, request):
        """Recompute the SigV4 signature, the only thing that gives a wrong secret away."""
        pattern = rf"AWS4-HMAC-SHA256 Credential={KEY}/(\S+), SignedHeaders=(\S+), Signature=(\w+)"
        if not (found := re.fullmatch(pattern, request.headers.get("Authorization", ""))):
            return False
        scope, names, signature = found.groups()
        headers = "".join(f"{name}:{request.headers[name]}\n" for name in names.split(";"))
        canonical = f"POST\n{request.path}\n\n{headers}\n{names}\n{hashlib.sha256(request.body).hexdigest()}"
        digest, key = hashlib.sha256(canonical.encode()).hexdigest(), f"AWS4{SECRET}".encode()
        for part in (*scope.split("/"), f"AWS4-HMAC-SHA256\n{request.headers['X-Amz-Date']}\n{scope}\n{digest}"):
            key = hmac.digest(key, part.encode(), "sha256")
        return key.hex() == signature

    def error(self, refusal):
        body = {"__type": refusal.kind, "Message": f"{refusal.message} ({int(self.now() * 1000)})"}
        if refusal.code:
            body["TurkErrorCode"] = f"AWS.MechanicalTurk.{refusal.code}"
        return self._json(refusal.status, body)

    def _external_submit(self, request):
        frame = dict(parse_qsl(urlsplit(request.headers.get("Referer", "")).query))
        fields = dict(parse_qsl(request.body.decode()))
        try:
            assignment_id = fields.pop("assignmentId")
            assert assignment_id != "ASSIGNMENT_ID_NOT_AVAILABLE"
            self.submit(frame["hitId"], frame["workerId"], fields, assignment_id)
        except (AssertionError, KeyError):
            return Reply(400, "Not accepted", "text/plain")
        return Reply(200, "Submitted", "text/plain")

    # The workers' side

    def new_id(self):
        return "3" + "".join(self._chance.choices(string.ascii_uppercase + string.digits, k=29))

    def page(self, hit_id):
        return self._pages[hit_id]

    def qualified(self, hit_id, worker):
        """Everyone meets the system's own qualifications, such as Masters."""
        return all(
            (worker in self.qualifications[each["QualificationTypeId"]]) == (each["Comparator"] != "DoesNotExist")
            for each in self.hits[hit_id]["QualificationRequirements"]
            if each["QualificationTypeId"] in self.qualification_types
        )

    def accept(self, hit_id, worker):
        """Hold a slot until it is submitted, abandoned or overdue. None if this worker can't have one."""
        with self._up_to_date():
            if not self._available(hit_id) or worker in self._workers(hit_id) or not self.qualified(hit_id, worker):
                return None
            assignment_id = self._pending[hit_id][worker] = self._slot_id(hit_id)
            held = self._accepted[assignment_id] = (hit_id, worker, self.now())
            self._at(self.now() + self.hits[hit_id]["AssignmentDurationInSeconds"], self._lapse, assignment_id, held)
            return assignment_id

    def abandon(self, assignment_id):
        """The HIT's next worker gets the same assignment id."""
        with self.lock:
            hit_id, worker, _ = self._accepted.pop(assignment_id)
            self._abandoned[hit_id].append(self._pending[hit_id].pop(worker))
            self._settle_hold(hit_id)

    def submit(self, hit_id, worker, fields, assignment_id=None):
        """Hand in the worker's accepted assignment, or else one taken as accepted a moment ago. Returns its id."""
        answers = "".join(
            f"<Answer><QuestionIdentifier>{name}</QuestionIdentifier><FreeText>{escape(value)}</FreeText></Answer>"
            for name, value in fields.items()
        )
        with self._up_to_date():
            hit, now = self.hits[hit_id], self.now()
            if worker in self._pending[hit_id]:
                assignment_id = self._pending[hit_id].pop(worker)
                *_, accepted = self._accepted.pop(assignment_id)
            else:
                taken = self._workers(hit_id)
                assert worker not in taken and len(taken) < hit["MaxAssignments"], "no slot for this worker"
                assignment_id, accepted = assignment_id or self._slot_id(hit_id), now - 10
            assignment = self._submitted[assignment_id] = {
                "AssignmentId": assignment_id,
                "WorkerId": worker,
                "HITId": hit_id,
                "AssignmentStatus": "Submitted",
                "AcceptTime": accepted,
                "SubmitTime": now,
                "AutoApprovalTime": now + hit["AutoApprovalDelayInSeconds"],
                "Answer": '<?xml version="1.0" encoding="ASCII"?>'
                f'<QuestionFormAnswers xmlns="{SCHEMAS}/2005-10-01/QuestionFormAnswers.xsd">{answers}'
                "</QuestionFormAnswers>",
            }
            self.assignments[hit_id].append(assignment)
            self._at(assignment["AutoApprovalTime"], self._auto_approve, assignment)
            return assignment_id

    def work(self, workers, each=None):
        """Fill every live HIT, or add up to `each` answers to it, as its page would in a browser."""
        for hit_id, hit in list(self.hits.items()):
            with self._up_to_date():
                if not (available := self._available(hit_id)):
                    continue
                if hit_id not in self._texts:
                    self._texts[hit_id] = shown_texts(self.page(hit_id))
                taken, texts, swaps = self._workers(hit_id), self._texts[hit_id], '"swap": true' in hit["Question"]
                free = [worker for worker in workers if worker not in taken and self.qualified(hit_id, worker)]
                for worker in self._chance.sample(free, min(available if each is None else each, available, len(free))):
                    swapped = swaps and self._chance.random() < 0.5
                    choice = choose(worker, *(texts[::-1] if swapped else texts))
                    self.submit(hit_id, worker, {"choice": choice, "swapped": str(int(swapped))})

    # The requester's operations

    def GetAccountBalance(self):
        return {"AvailableBalance": f"{self.balance:.2f}", "OnHoldBalance": f"{self.on_hold:.2f}"}

    def CreateHIT(self, LifetimeInSeconds, UniqueRequestToken=None, **fields):
        hit = {"MaxAssignments": 1, "AutoApprovalDelayInSeconds": 30 * DAY, "QualificationRequirements": []} | fields
        question = hit.get("Question", "")
        _require(0 < len(question.encode()) <= 65_535 and not re.search("[^\0-\uffff]", question), "Question")
        try:
            page = ElementTree.fromstring(question).findtext(f"{{{SCHEMAS}/2011-11-11/HTMLQuestion.xsd}}HTMLContent")
        except ElementTree.ParseError:
            raise Refusal("XMLParseError") from None
        _require(page, "Question")
        markup = re.sub(r"<script.*?</script>", "", page, flags=re.S)
        _require(re.search(r'<form\b.*name="assignmentId".*</form>', markup, re.S), "Question, which has no form,")
        for each in hit["QualificationRequirements"]:
            compares = each["Comparator"] not in ("Exists", "DoesNotExist")
            _require(compares == bool(each.get("IntegerValues") or each.get("LocaleValues")), "Comparator")
            if not SYSTEM_QUALIFICATIONS.fullmatch(each["QualificationTypeId"]):
                self._find(self.qualification_types, each["QualificationTypeId"], "QualificationType")
        if earlier := self._replayed("create-hit", UniqueRequestToken):
            raise Refusal(self.replay_code, message=f"{self.replay_code}: this token made HIT {earlier}.")
        self._afford(cost := self._price(hit) * hit["MaxAssignments"])

        hit_id, now = self.new_id(), self.now()
        kind = "3" + hashlib.sha256(f"{hit['Title']}{hit['Reward']}".encode()).hexdigest()[:29].upper()
        hit |= {"HITId": hit_id, "HITTypeId": kind, "HITGroupId": kind, "HITReviewStatus": "NotReviewed"}
        hit |= {"CreationTime": now, "Expiration": now + LifetimeInSeconds, "Reward": f"{Decimal(hit['Reward']):.2f}"}
        self._pages[hit_id] = page
        self.hits[hit_id] = hit
        self._created.append(hit)
        self._remember(UniqueRequestToken, hit_id)
        self._at(hit["Expiration"], self._settle_hold, hit_id)
        self._settle_hold(hit_id)
        self._book("create-hit", hit_id, cost * 100)
        return self.GetHIT(hit_id)

    def GetHIT(self, HITId):
        hit = self._find(self.hits, HITId, "HIT")
        available, pending = self._available(HITId), len(self._pending[HITId])
        completed = sum(each["AssignmentStatus"] != "Submitted" for each in self.assignments[HITId])
        status = "Assignable" if available else "Unassignable" if pending else "Reviewable"
        counters = {"Available": available, "Pending": pending, "Completed": completed}
        return {"HIT": hit | {"HITStatus": status} | {f"NumberOfAssignments{k}": n for k, n in counters.items()}}

    def ListHITs(self, **paging):
        listed = bisect_right(self._created, self.now() - self.list_lag, key=lambda hit: hit["CreationTime"])
        page = self._paged("HITs", range(listed), **paging)
        return page | {"HITs": [self.GetHIT(self._created[n]["HITId"])["HIT"] for n in page["HITs"]]}

    def ListAssignmentsForHIT(self, HITId, AssignmentStatuses=(), **paging):
        self._find(self.hits, HITId, "HIT")
        wanted = AssignmentStatuses or ("Submitted", "Approved", "Rejected")
        rows = [each for each in self.assignments[HITId] if each["AssignmentStatus"] in wanted]
        return self._paged("Assignments", rows, **paging)

    def GetAssignment(self, AssignmentId):
        assignment = self._assignment(AssignmentId)
        return {"Assignment": assignment} | self.GetHIT(assignment["HITId"])

    def ApproveAssignment(self, AssignmentId, OverrideRejection=False, **feedback):
        assignment = self._assignment(AssignmentId)
        recent = self.now() - assignment["SubmitTime"] <= 30 * DAY
        if OverrideRejection and recent and assignment["AssignmentStatus"] == "Rejected":
            self._afford(self._price(self.hits[assignment["HITId"]]))
        else:
            self._check_undecided(assignment, "approve")
        self._decide(assignment, "approve", self.now(), **feedback)
        return {}

    def RejectAssignment(self, AssignmentId, RequesterFeedback):
        _require(RequesterFeedback, "RequesterFeedback")
        self._check_undecided(assignment := self._assignment(AssignmentId), "reject")
        self._decide(assignment, "reject", self.now(), RequesterFeedback=RequesterFeedback)
        return {}

    def UpdateExpirationForHIT(self, HITId, ExpireAt):
        hit, now = self._find(self.hits, HITId, "HIT"), self.now()
        if ExpireAt > now:
            self._expired.discard(HITId)
            self._at(ExpireAt, self._settle_hold, HITId)
        elif HITId in self._expired:
            self.repeats["expire-hit"] += 1
            if self.refuse_repeated_expire:
                raise Refusal(None, message="This change of expiry was already made.")
            return {}
        else:
            self._expired.add(HITId)
            self._book("expire-hit", HITId)
        hit["Expiration"] = max(ExpireAt, now)
        self._settle_hold(HITId)
        return {}

    def SendBonus(self, UniqueRequestToken=None, **bonus):
        assignment, amount = self._assignment(bonus["AssignmentId"]), Decimal(bonus["BonusAmount"])
        _require(amount > 0, "BonusAmount")
        if assignment["WorkerId"] != bonus["WorkerId"]:
            raise Refusal("InvalidParameterValue", message="Another worker did this assignment.")
        if earlier := self._replayed("bonus", UniqueRequestToken):
            # The real error's code is not documented, so there is none here to lean on.
            raise Refusal(None, message=f"This token was used by request {earlier}.")
        self._afford(cost := _with_fee(amount))
        self.balance -= cost
        self.bonuses[bonus["AssignmentId"]].append(bonus | {"BonusAmount": f"{amount:.2f}", "GrantTime": self.now()})
        self._remember(UniqueRequestToken, self.new_id())
        self._book("bonus", bonus["AssignmentId"], cost * 100)
        return {}

    def ListBonusPayments(self, HITId=None, AssignmentId=None, **paging):
        _require(bool(HITId) != bool(AssignmentId), "HITId or AssignmentId")
        if HITId:
            self._find(self.hits, HITId, "HIT")
        assignments = self.assignments[HITId] if HITId else [self._assignment(AssignmentId)]
        rows = [bonus for each in assignments for bonus in self.bonuses.get(each["AssignmentId"], ())]
        return self._paged("BonusPayments", rows, **paging)

    def CreateQualificationType(self, **fields):
        if any(each["Name"] == fields["Name"] for each in self.qualification_types.values()):
            self.repeats["create-qualification"] += 1
            raise Refusal("QualificationTypeAlreadyExists")
        type_id = self.new_id()
        made = {"QualificationTypeId": type_id, "CreationTime": self.now(), "IsRequestable": True}
        self.qualification_types[type_id] = {"AutoGranted": False} | fields | made
        self._book("create-qualification", type_id)
        return {"QualificationType": self.qualification_types[type_id]}

    def ListQualificationTypes(self, MustBeRequestable, MustBeOwnedByCaller=False, Query="", **paging):
        rows = [
            each
            for each in self.qualification_types.values()
            if any(Query.lower() in each.get(key, "").lower() for key in ("Name", "Description", "Keywords"))
        ]
        if not MustBeOwnedByCaller:  # Names are unique within one account only.
            rows = [each | {"QualificationTypeId": "3STRANGER"} for each in rows] + rows
        return self._paged("QualificationTypes", rows, **paging)

    def AssociateQualificationWithWorker(self, QualificationTypeId, WorkerId, IntegerValue=1, SendNotification=True):
        self._find(self.qualification_types, QualificationTypeId, "QualificationType")
        self.qualifications[QualificationTypeId][WorkerId] = IntegerValue
        self._book("qualify", WorkerId)
        return {}

    def GetQualificationScore(self, QualificationTypeId, WorkerId):
        value = self._find(self.qualifications[QualificationTypeId], WorkerId, "Qualification")
        return {"Qualification": {"WorkerId": WorkerId, "IntegerValue": value, "Status": "Granted"}}

    # The rules behind both sides

    @staticmethod
    def _find(rows, key, noun):
        if key not in rows:
            raise Refusal(f"{noun}DoesNotExist")
        return rows[key]

    def _assignment(self, assignment_id):
        if assignment_id in self._accepted:
            raise Refusal("InvalidAssignmentState")
        return self._find(self._submitted, assignment_id, "Assignment")

    def _workers(self, hit_id):
        return {each["WorkerId"] for each in self.assignments[hit_id]} | self._pending[hit_id].keys()

    def _available(self, hit_id):
        hit, taken = self.hits[hit_id], len(self.assignments[hit_id]) + len(self._pending[hit_id])
        return hit["MaxAssignments"] - taken if hit["Expiration"] > self.now() else 0

    def _slot_id(self, hit_id):
        return self._abandoned[hit_id].pop() if self._abandoned[hit_id] else self.new_id()

    def _lapse(self, assignment_id, held):
        if self._accepted.get(assignment_id) is held:
            self.abandon(assignment_id)

    def _check_undecided(self, assignment, kind):
        if assignment["AssignmentStatus"] != "Submitted":
            self.repeats[kind] += 1
            raise Refusal("InvalidAssignmentState")
        if self.now() < assignment["SubmitTime"] + self.approval_lag:
            raise Refusal("InvalidAssignmentState")

    def _auto_approve(self, assignment):
        if assignment["AssignmentStatus"] == "Submitted":
            self._decide(assignment, "auto-approve", assignment["AutoApprovalTime"])

    def _decide(self, assignment, kind, when, **feedback):
        if kind == "reject":
            assignment |= {"AssignmentStatus": "Rejected", "RejectionTime": when} | feedback
        else:
            assignment |= {"AssignmentStatus": "Approved", "ApprovalTime": when} | feedback
            self.on_hold -= self._price(self.hits[assignment["HITId"]])
        self._settle_hold(assignment["HITId"])
        self._book(kind, assignment["AssignmentId"])

    @staticmethod
    def _price(hit):
        masters = any(each["QualificationTypeId"] == MASTERS for each in hit["QualificationRequirements"])
        rate = Decimal("0.2") * (1 + (hit["MaxAssignments"] >= 10)) + Decimal("0.05") * masters
        return _with_fee(Decimal(hit["Reward"]), rate)

    def _afford(self, cost):
        if cost > self.balance:
            raise Refusal("InsufficientFunds")

    def _settle_hold(self, hit_id):
        payable = sum(each["AssignmentStatus"] != "Rejected" for each in self.assignments[hit_id])
        slots = payable + len(self._pending[hit_id]) + self._available(hit_id)
        change = slots * self._price(self.hits[hit_id]) - self._committed[hit_id]
        self._committed[hit_id] += change
        self.balance -= change
        self.on_hold += change

    def _remember(self, token, made):
        if token:
            self.tokens[token] = made
            self._at(self.now() + DAY, self.tokens.pop, token, None)

    def _replayed(self, kind, token):
        if token in self.tokens:
            self.repeats[kind] += 1
        return self.tokens.get(token)

    def _paged(self, key, rows, MaxResults=10, NextToken="0"):
        """Like the service, this ends on an empty page. With `empty_pages`, one also comes before each full page."""
        _require(re.fullmatch(r"\d+\+?", NextToken), "NextToken")
        if self.empty_pages and not NextToken.endswith("+"):
            return {key: [], "NumResults": 0, "NextToken": f"{NextToken}+"}
        start = int(NextToken.rstrip("+"))
        page = rows[start : start + min(MaxResults, self.page_size)]
        return {key: page, "NumResults": len(page)} | ({"NextToken": str(start + len(page))} if page else {})
