"""A local stand-in for Prolific's researcher API and for what its participants do.

Replies hold the documented fields only, so a client that leans on more fails here. Where Prolific's pages disagree or
are silent, READINGS lists what they allow, and an attribute of that name chooses.
"""

import json
import math
import re
from collections import Counter, defaultdict
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal
from functools import partial
from urllib.parse import urlencode, urlsplit

from tests.support.fake_service import DAY, FakeService, Refusal, Reply

TOKEN = "dummy-token"
MINIMUM_HOURLY = {"USD": 800, "GBP": 600}
READINGS = {
    # The submissions guide says to START a full study again. The spec's table of transitions lacks that.
    "start_reopens": (True, False),
    "reopens_itself": (False, True),
    # The researchers' help lets someone complete after timing out. The participants' help does not.
    "late_completion": (True, False),
    "timed_out_approvable": (False, True),
    "adjustment_shows_as": ("bonus", "reward", "cost"),
    "cost_counts": (("APPROVED",), ("APPROVED", "AWAITING REVIEW")),
    "rounds_each_fee": (False, True),
    "paging": ("page", "offset"),
    "omitted": ((), ("internal_name", "amount")),
}
ROUTES = {
    "GET workspaces/{}/balance/": "get_balance",
    "GET workspaces/{}/projects/": "list_projects",
    "POST study-cost-calculator/": "get_cost",
    "GET filters/": "list_filters",
    "POST studies/": "create_study",
    "GET studies/": "list_studies",
    "GET projects/{}/studies/": "list_studies",
    "GET studies/{}/": "get_study",
    "GET studies/{}/cost/": "get_study_cost",
    "PATCH studies/{}/": "patch_study",
    "POST studies/{}/transition/": "transition_study",
    "GET submissions/": "list_submissions",
    "GET submissions/{}/": "get_submission",
    "POST submissions/{}/transition/": "transition_submission",
    "POST submissions/{}/request-return/": "request_return",
    "POST submissions/bonus-payments/": "create_bonus",
    "POST bulk-bonus-payments/{}/pay/": "pay_bonus",
}
SUCCESS = {"create_study": 201, "create_bonus": 201, "pay_bonus": 202}
TRANSITIONS = {"PUBLISH": ["UNPUBLISHED"], "PAUSE": ["ACTIVE"], "START": ["PAUSED"], "STOP": ["ACTIVE", "PAUSED"]}
REJECTION_CATEGORIES = (
    *("BAD_CODE", "FAILED_CHECK", "FAILED_INSTRUCTIONS", "INCOMP_LONGITUDINAL", "LOW_EFFORT", "MALINGERING"),
    *("NO_CODE", "NO_DATA", "OTHER", "TOO_QUICKLY", "TOO_SLOWLY", "UNSUPP_DEVICE"),
)
SELECT, RANGE = {"type": "select", "data_type": "ChoiceID"}, {"type": "range", "data_type": "integer"}
LANGUAGES = {"0": "Rather not say", "9": "Burmese", "19": "English", "23": "French", "58": "Spanish"}
FILTERS = {
    "fluent-languages": SELECT | {"choices": LANGUAGES},
    "current-country-of-residence": SELECT | {"choices": {"0": "United Kingdom", "1": "United States"}},
    "approval_rate": RANGE | {"min": 0, "max": 100},
    "age": RANGE | {"min": 18, "max": 100},
    "joined_between": {"type": "range", "data_type": "date", "min": "2014-01-01", "max": "2030-01-01"},
    "custom_allowlist": {"type": "select", "data_type": "ParticipantID", "choices": {}},
    "custom_blocklist": {"type": "select", "data_type": "ParticipantID", "choices": {}},
}
HOLDING = ("RESERVED", "ACTIVE", "AWAITING REVIEW", "APPROVED")
FULL = ("AWAITING REVIEW", "COMPLETED")


def _require(condition, field, problem="Missing or not valid."):
    if not condition:
        raise Refusal("Validation error", message={field: [problem]})


def _find(rows, key):
    if key not in rows:
        raise Refusal("Not found", 404)
    return rows[key]


def _positive(value):
    return type(value) in (int, float) and value > 0


def _pick(row, keys):
    return {key: row[key] for key in keys.split()}


def _valid_filter(chosen, filters):
    if chosen.get("filter_id") in ("and", "or"):
        children = chosen.get("selected_filters")
        return children and all(_valid_filter(child, filters) for child in children)
    if not (known := filters.get(chosen.get("filter_id"))):
        return False
    if known["type"] == "select":
        values = chosen.get("selected_values")
        is_valid = re.compile("[0-9a-f]{24}").fullmatch if known["data_type"] == "ParticipantID" else None
        return isinstance(values, list) and values and all(map(is_valid or known["choices"].__contains__, values))
    given = chosen.get("selected_range") or {}
    ends = [given[end] for end in ("lower", "upper") if given.get(end) is not None]
    in_range = (type(end) is type(known["min"]) and known["min"] <= end <= known["max"] for end in ends)
    return ends and all(in_range) and ends == sorted(ends)


class FakeProlific(FakeService):
    """`balance` is the available cents. A study holds the cost of its places, and gives unused ones back at its end.

    `vat_rate` is the workspace's, which pays. The calculator uses `account_vat_rate`.
    """

    refusals = {
        "throttle": Refusal("Too many requests", 429),
        "500": Refusal("Server error", 500),
        "credentials": Refusal("Authentication failed", 401),
    }

    def __init__(self, balance=10_000_000):
        super().__init__()
        self.workspace_id, self.project_id = self.new_id(), self.new_id()
        self.env = {
            "LAYMAKER_PROLIFIC_ENDPOINT": self.url,
            "LAYMAKER_PROLIFIC_TOKEN": TOKEN,
            "LAYMAKER_PROLIFIC_WORKSPACE": self.workspace_id,
        }
        self.balance, self.currency, self.fee_rate, self.vat_rate = balance, "USD", 1 / 3, 0
        self.projects = {self.project_id: {"id": self.project_id, "title": "First project", "type": "PRIVATE"}}
        self.studies, self.submissions, self.bonuses, self.filters = {}, {}, {}, dict(FILTERS)
        self.page_size, self.studies_page_size, self.publishing_seconds, self.bonus_delay = 1000, None, 0, 0
        self.account_vat_rate, self.rejection_limit, self.groups = 0, math.inf, {}
        vars(self).update({name: readings[0] for name, readings in READINGS.items()})
        self._adjusted = Counter()
        self._rows, self._counts, self._entries = defaultdict(list), defaultdict(Counter), defaultdict(list)
        self._committed, self._stopped, self._dates = Counter(), set(), {}

    # The wire

    def route(self, request):
        if not request.path.startswith("/api/v1/"):
            return self._browse(request)
        call = f"{request.method} {request.path.removeprefix('/api/v1/')}"
        for pattern, operation in ROUTES.items():
            if found := re.fullmatch(pattern.format(r"(\w+)"), call):
                return operation, partial(self._call, operation, request, *found.groups())
        return self.error(Refusal("Not found", 404))

    def _call(self, operation, request, *ids):
        if request.body and request.headers.get_content_type() != "application/json":
            raise Refusal("Unsupported media type", 415)
        try:
            fields = request.query if request.method == "GET" else json.loads(request.body or "{}")
        except ValueError:
            fields = None
        _require(isinstance(fields, dict), "body")
        return self._json(SUCCESS.get(operation, 200), getattr(self, operation)(fields, *ids))

    def authentic(self, request):
        return request.headers["Authorization"] == f"Token {TOKEN}"

    def error(self, refusal):
        # The real error codes are not documented, so this one tells a client nothing.
        error = {"status": refusal.status, "error_code": 0, "title": refusal.code or "Error", "detail": refusal.message}
        return self._json(refusal.status, {"error": error})

    def _browse(self, request):
        cookie = re.search(r"\bsubmission=(\w+)", request.headers.get("Cookie", ""))
        with self._up_to_date():
            mine = self.submissions.get(cookie and cookie[1])
            if request.path == "/submissions/complete" and mine:
                self.complete(mine["id"], request.query.get("cc"))
                return Reply(200, "Submitted", "text/plain")
            found = re.fullmatch(r"/studies/(\w+)/start", request.path)
            if not found or found[1] not in self.studies:
                return Reply(404, "Not found", "text/plain")
            if mine and (mine["study_id"], mine["status"]) == (found[1], "ACTIVE"):
                started = mine["id"], self._link(mine)
            elif not (started := self.start(found[1], request.query.get("participant"))):
                return Reply(409, "No place is free", "text/plain")
        return Reply(302, "", headers=[("Location", started[1]), ("Set-Cookie", f"submission={started[0]}; Path=/")])

    # The participants' side

    def new_id(self):
        return self._chance.randbytes(12).hex()

    def preview(self, study_id):
        """The address that the Preview button opens, with mock IDs."""
        return self._link({"study_id": study_id, "participant": self.new_id(), "id": self.new_id()[:12]})

    def reserve(self, study_id, participant_id=None):
        """Take a place without starting. Ten minutes later no trace of the submission is left."""
        with self._up_to_date():
            if started := self.start(study_id, participant_id):
                self._move(self.submissions[started[0]], "RESERVED")
                self._at(self.now() + 600, self._vanish, self.submissions[started[0]])
            return started

    def start(self, study_id, participant_id=None):
        """(submission id, the study's link filled in), or None if this participant can't have a place."""
        with self._up_to_date():
            study, participant = self.studies[study_id], participant_id or self.new_id()
            config, entries = study["submissions_config"], self._entries[study_id, participant]
            if (
                study["status"] != "ACTIVE"
                or self._taken(study_id) >= study["total_available_places"]
                or 0 < (config.get("max_submissions_per_participant") or 1) <= len(entries)
                or 0 < (config.get("max_concurrent_submissions") or -1) <= self._counts[study_id]["ACTIVE"]
            ):
                return None
            submission = {"id": self.new_id(), "study_id": study_id, "participant": participant, "status": "ACTIVE"}
            submission |= {"started_at": self._stamp(), "bonus_payments": []}
            submission |= dict.fromkeys(["completed_at", "entered_code", "return_requested", "parent_study_id"])
            self.submissions[submission["id"]] = submission
            self._rows[study_id].append(submission)
            entries.append(submission)
            self._counts[study_id]["ACTIVE"] += 1
            self._at(self.now() + min(study["maximum_allowed_time"] * 60, DAY), self._lapse, submission)
            return submission["id"], self._link(submission)

    def complete(self, submission_id, code):
        """Any code, or none, leads to review. After a time-out, that depends on `late_completion`."""
        with self._up_to_date():
            submission = self.submissions[submission_id]
            if submission["status"] not in (("ACTIVE", "TIMED-OUT") if self.late_completion else ("ACTIVE",)):
                return
            submission |= {"entered_code": code, "completed_at": self._stamp()}
            self._move(submission, "AWAITING REVIEW")
            codes = self.studies[submission["study_id"]]["completion_codes"]
            actions = [action["action"] for each in codes if each["code"] == code for action in each["actions"]]
            self._at(self.now() + 21 * DAY * ("AUTOMATICALLY_APPROVE" not in actions), self._auto_approve, submission)

    def return_(self, submission_id):
        self._leave(submission_id, "RETURNED", ("ACTIVE", "AWAITING REVIEW", "TIMED-OUT"))

    def time_out(self, submission_id):
        self._leave(submission_id, "TIMED-OUT", ("ACTIVE", "TIMED-OUT"))

    # What a researcher does on Prolific's own site

    def undo(self, submission_id, status):
        """UNREJECT or UNRETURN. The spec does not say which status they lead to."""
        self._leave(submission_id, status, ("REJECTED", "RETURNED"))
        self._at(self.now() + 21 * DAY, self._auto_approve, self.submissions[submission_id])

    def adjust(self, study_id, cents):
        """Pay each approved submission more, as an underpaying study must."""
        with self._up_to_date():
            approved = [each for each in self._rows[study_id] if each["status"] == "APPROVED"]
            if self.adjustment_shows_as == "bonus":
                for each in approved:
                    self._land_bonus(each["id"], cents)
            elif self.adjustment_shows_as == "reward":
                self.studies[study_id]["reward"] += cents
            else:
                self._adjusted[study_id] += cents * len(approved)
            self._refresh(self.studies[study_id])

    # The researcher's operations

    def get_balance(self, _, workspace_id):
        _find({self.workspace_id: None}, workspace_id)
        paid = sum(self._price(each, self._counts[id]["APPROVED"]) for id, each in self.studies.items())
        total = self.balance + self._committed.total() - paid
        return {"currency_code": self.currency, "total_balance": total, "available_balance": self.balance}

    def list_projects(self, _, workspace_id):
        return {"results": list(_find({self.workspace_id: self.projects}, workspace_id).values())}

    def get_cost(self, fields):
        for key in ("reward", "total_available_places"):
            _require(_positive(fields.get(key)), key)
        reward, places, vat = fields["reward"], fields["total_available_places"], self.account_vat_rate
        total = self._cost(reward, vat) * places if self.rounds_each_fee else self._cost(reward * places, vat)
        return {"total_cost": float(total)}

    def get_study_cost(self, query, study_id):
        study, counts = _find(self.studies, study_id), self._counts[study_id]
        count = sum(counts[status] for status in self.cost_counts)
        count = study["total_available_places"] if query.get("is_projected") == "true" else count
        bonuses = [cents for each in self._rows[study_id] for cents in each["bonus_payments"]]
        return {
            "rewards": self._breakdown(study["reward"] * count + self._adjusted[study_id], self._price(study, count)),
            "bonuses": self._breakdown(sum(bonuses), sum(map(self._cost, bonuses))) if bonuses else None,
        }

    def list_filters(self, query):
        filters = self.filters | (self._workspace_filters() if query.get("workspace_id") == self.workspace_id else {})
        rows = [{"filter_id": id, "title": re.sub("[-_]", " ", id).title()} | each for id, each in filters.items()]
        return {"results": rows, "_links": {"next": {"href": None}}, "meta": {"count": len(rows)}}

    def create_study(self, fields):
        defaults = {"internal_name": None, "metadata": None, "filters": [], "submissions_config": {}}
        defaults |= {"project": next(iter(self.projects), None), "maximum_allowed_time": 24 * 60 - 1}
        study = defaults | fields | {"id": self.new_id(), "status": "UNPUBLISHED"}
        self._validate(study)
        self.studies[study["id"]] = study
        self._dates[study["id"]] = {"date_created": self._stamp(), "published_at": None}
        self._book("create-study", study["id"])
        return study

    def list_studies(self, query, project_id=None):
        """Only a project's list has documented paging. `studies_page_size` forces it on both."""
        if project_id:
            _find(self.projects, project_id)
        states = re.findall(r"[A-Z][A-Z ]*", query.get("state", "").upper())
        rows = [
            self._sparse(_pick(study, "id name internal_name status reward total_available_places"))
            | {"places_taken": self._taken(id), "number_of_submissions": len(self._rows[id])}
            | {"total_cost": float(self._price(study, study["total_available_places"]))}
            | self._dates[id]
            for id, study in reversed(self.studies.items())
            if project_id in (None, study["project"]) and (not states or study["status"] in states)
        ]
        if not self.studies_page_size and not (project_id and query.keys() & {"page", "page_size"}):
            return {"results": rows}
        path = f"projects/{project_id}/studies/" if project_id else "studies/"
        return self._paged(path, rows, query, self.studies_page_size or self.page_size)

    def get_study(self, _, study_id):
        return _find(self.studies, study_id)

    def patch_study(self, fields, study_id):
        study = _find(self.studies, study_id)
        changes = {
            key: value for key, value in fields.items() if key not in ("id", "status") and value != study.get(key)
        }
        self._validate(study | changes)
        if study["status"] == "UNPUBLISHED":
            study |= changes
            return study
        for key in changes:
            _require(
                key in ("internal_name", "total_available_places", "submissions_config"), key, "Fixed once published."
            )
        if places := changes.get("total_available_places"):
            _require(places > study["total_available_places"], "total_available_places", "Places can only be raised.")
            self._afford(cost := self._price(study, places) - self._committed[study_id])
            self._stopped.discard(study_id)
            study["status"] = "ACTIVE" if study["status"] in FULL else study["status"]
            self._book("add-places", study_id, cost)
        elif "total_available_places" in fields:
            self.repeats["add-places"] += 1
        study |= changes
        self._refresh(study)
        return study

    def transition_study(self, fields, study_id):
        study, action, cost = _find(self.studies, study_id), fields.get("action"), 0
        _require(action in TRANSITIONS, "action")
        reopens = self.start_reopens and (action, study["status"]) == ("START", "AWAITING REVIEW")
        if study["status"] not in TRANSITIONS[action] and not reopens:
            self.repeats[action.lower()] += 1
            raise Refusal("Illegal transition", message=f"No {action} for a study that is {study['status']}.")
        if action == "PUBLISH":
            self._afford(cost := self._price(study, study["total_available_places"]))
            self._dates[study_id]["published_at"] = self._stamp()
        if action == "STOP":
            self._stopped.add(study_id)
        study["status"] = "PAUSED" if action == "PAUSE" else "ACTIVE"
        if action == "PUBLISH" and self.publishing_seconds:
            study["status"] = "PUBLISHING"
            self._at(self.now() + self.publishing_seconds, study.update, {"status": "ACTIVE"})
        self._refresh(study)
        self._book(action.lower(), study_id, cost)
        return study

    def list_submissions(self, query):
        _require(query.get("study"), "study")
        rows = self._rows[_find(self.studies, query["study"])["id"]]
        if status := query.get("status"):
            rows = [each for each in rows if each["status"] == status.upper().replace("_", " ")]
        # No default order is documented; newest first is the one that shifts under a careless reader.
        rows = rows if query.get("ordering") == "started_at" else rows[::-1]
        page = self._paged("submissions/", rows, query, self.page_size)
        page["results"] = [
            _pick(each, "id status started_at completed_at return_requested")
            | {"participant_id": each["participant"], "study_code": each["entered_code"]}
            | {"has_siblings": len(self._entries[each["study_id"], each["participant"]]) > 1}
            for each in page["results"]
        ]
        return page

    def get_submission(self, _, submission_id):
        return _find(self.submissions, submission_id)

    def transition_submission(self, fields, submission_id):
        submission, action = _find(self.submissions, submission_id), fields.get("action")
        _require(action in ("APPROVE", "REJECT"), "action")
        if action == "REJECT":
            _require(len(fields.get("message") or "") >= 100, "message", "Write 100 characters or more.")
            _require(fields.get("rejection_category") in REJECTION_CATEGORIES, "rejection_category")
            if self._counts[submission["study_id"]]["REJECTED"] >= self.rejection_limit:
                raise Refusal("Forbidden", 403, message="This study has reached its limit of rejections.")
        before, after = submission["status"], "APPROVED" if action == "APPROVE" else "REJECTED"
        if before == "AWAITING REVIEW" or (self.timed_out_approvable and (before, after) == ("TIMED-OUT", "APPROVED")):
            self._move(submission, after)
            self._book(action.lower(), submission_id)
        elif before in ("APPROVED", "REJECTED"):
            self.repeats[action.lower()] += 1
        if submission["status"] != after:
            raise Refusal("Illegal transition", message=f"No {action} for a submission that is {before}.")
        return _pick(submission, "id status study_id participant started_at completed_at entered_code")

    def request_return(self, fields, submission_id):
        submission = _find(self.submissions, submission_id)
        _require(fields.get("request_return_reasons"), "request_return_reasons")
        submission["return_requested"] = self._stamp()
        self._book("request-return", submission_id)
        return _pick(submission, "id status participant return_requested")

    def create_bonus(self, fields):
        study_id, lines = fields.get("study_id"), []
        _require(study_id in self.studies, "study_id")
        for line in str(fields.get("csv_bonuses") or "").strip().split("\n"):
            found = re.fullmatch(r"(\w+),(\d+(?:\.\d\d?)?)", line.strip())
            _require(found and (cents := int(Decimal(found[2]) * 100)), "csv_bonuses")
            submission = self.submissions.get(found[1]) or next(iter(self._entries[study_id, found[1]]), {})
            took_part = submission.get("study_id") == study_id and submission["status"] != "RESERVED"
            _require(took_part, "csv_bonuses", f"{found[1]} has not taken part in this study.")
            lines.append((submission["id"], cents))
        self.bonuses[bonus_id := self.new_id()] = lines
        self._book("create-bonus", bonus_id)
        amount, total = sum(cents for _, cents in lines), sum(self._cost(cents) for _, cents in lines)
        fees = round((total - amount) / (1 + self.vat_rate))
        money = {"amount": amount, "fees": fees, "vat": total - amount - fees, "total_amount": total}
        return {"id": bonus_id, "study": study_id} | self._sparse({key: float(cents) for key, cents in money.items()})

    def pay_bonus(self, _, bonus_id):
        """Booked at once, though the balance and the submission show it only after `bonus_delay`."""
        lines = _find(self.bonuses, bonus_id)
        self._afford(sum(self._cost(cents) for _, cents in lines))
        for submission_id, cents in lines:
            self._book("bonus", submission_id, self._cost(cents))
            self._at(self.now() + self.bonus_delay, self._land_bonus, submission_id, cents)
        return "The bonuses are queued."

    # The rules behind both sides

    def _validate(self, study):
        for key in ("name", "description", "external_study_url"):
            _require(isinstance(study.get(key), str) and study[key].strip(), key)
        for key in ("reward", "total_available_places", "estimated_completion_time", "maximum_allowed_time"):
            _require(_positive(study.get(key)), key)
        for key in ("reward", "total_available_places"):
            _require(study[key] % 1 == 0, key)
        link, minutes = urlsplit(study["external_study_url"]), study["estimated_completion_time"]
        _require(link.scheme in ("http", "https") and link.netloc, "external_study_url")
        _require(
            study.get("prolific_id_option") in ("url_parameters", "question", "not_required"), "prolific_id_option"
        )
        _require(study["reward"] * 60 >= MINIMUM_HOURLY[self.currency] * minutes, "reward", "Below the hourly minimum.")
        shortest = 2 + 2 * minutes + 2 * math.sqrt(minutes)
        _require(study["maximum_allowed_time"] >= shortest, "maximum_allowed_time", f"Allow {shortest:.1f} or more.")
        _require(study["project"] in self.projects, "project")
        _require(isinstance(study["metadata"], str | None), "metadata")
        _require(set(study.get("device_compatibility", ())) <= {"desktop", "tablet", "mobile"}, "device_compatibility")
        filters, chosen = self.filters | self._workspace_filters(), study["filters"] or ()
        _require(all(_valid_filter(each, filters) for each in chosen), "filters")
        _require(len({each["filter_id"] for each in chosen}) == len(chosen), "filters", "Give each filter once.")
        codes = study.get("completion_codes")
        _require(codes and all({"code", "code_type", "actions"} <= set(each) for each in codes), "completion_codes")
        _require(len({each["code"] for each in codes}) == len(codes), "completion_codes", "Codes must differ.")
        _require(
            all(isinstance(a, dict) and "action" in a for each in codes for a in each["actions"]), "completion_codes"
        )

    def _workspace_filters(self):
        studies = {id: study["name"] for id, study in self.studies.items()}
        return {
            "previous_studies_blocklist": {"type": "select", "data_type": "StudyID", "choices": studies},
            "participant_group_allowlist": SELECT | {"data_type": "ParticipantGroupID", "choices": self.groups},
        }

    def _sparse(self, reply):
        """The spec requires few of a reply's fields."""
        return {key: value for key, value in reply.items() if key not in self.omitted}

    def _stamp(self):
        return datetime.fromtimestamp(self.now(), UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")

    def _link(self, submission):
        link = self.studies[submission["study_id"]]["external_study_url"]
        for name, key in {"PROLIFIC_PID": "participant", "STUDY_ID": "study_id", "SESSION_ID": "id"}.items():
            link = link.replace("{{%" + name + "%}}", submission[key])
        return link

    def _cost(self, cents, vat_rate=None):
        exact = cents * (1 + float(self.fee_rate) * (1 + (self.vat_rate if vat_rate is None else vat_rate)))
        return int(Decimal(f"{exact:.6f}").quantize(1, ROUND_HALF_UP))

    def _price(self, study, places):
        reward, adjusted = study["reward"], self._cost(self._adjusted[study["id"]])
        return adjusted + (self._cost(reward) * places if self.rounds_each_fee else self._cost(reward * places))

    def _breakdown(self, rewards, total):
        fees = round((total - rewards) / (1 + self.vat_rate))
        parts = {"rewards": rewards, "fees": fees, "tax": total - rewards - fees}
        return {name: {"amount": float(cents), "currency": self.currency} for name, cents in parts.items()}

    def _afford(self, cents):
        if cents > self.balance:
            raise Refusal("Insufficient funds")

    def _taken(self, study_id):
        return sum(self._counts[study_id][status] for status in HOLDING)

    def _refresh(self, study):
        """Bring a published study's status and held money into line with its submissions."""
        id, places = study["id"], study["total_available_places"]
        counts, taken = self._counts[id], self._taken(id)
        if id in self._stopped:
            study["status"] = "COMPLETED"
        elif study["status"] not in ("PUBLISHING", "PAUSED"):
            is_full = taken - counts["ACTIVE"] - counts["RESERVED"] >= places
            if is_full or (study["status"] in FULL and not self.reopens_itself):
                study["status"] = "AWAITING REVIEW" if counts["AWAITING REVIEW"] else "COMPLETED"
            else:
                study["status"] = "ACTIVE"
        unused = 0 if study["status"] == "COMPLETED" else max(places - taken, 0)
        change = self._price(study, sum(counts[status] for status in HOLDING) + unused) - self._committed[id]
        self._committed[id] += change
        self.balance -= change

    def _move(self, submission, status):
        self._counts[submission["study_id"]][submission["status"]] -= 1
        self._counts[submission["study_id"]][status] += 1
        submission["status"] = status
        self._refresh(self.studies[submission["study_id"]])

    def _leave(self, submission_id, status, allowed):
        with self._up_to_date():
            submission = self.submissions[submission_id]
            assert submission["status"] in allowed, f"{submission['status']} can't become {status}"
            self._move(submission, status)

    def _lapse(self, submission):
        if submission["status"] == "ACTIVE":
            self._move(submission, "TIMED-OUT")

    def _vanish(self, submission):
        if submission["status"] == "RESERVED":
            self._move(submission, "GONE")
            self._rows[submission["study_id"]].remove(self.submissions.pop(submission["id"]))
            self._entries[submission["study_id"], submission["participant"]].remove(submission)

    def _auto_approve(self, submission):
        if submission["status"] == "AWAITING REVIEW":
            self._move(submission, "APPROVED")
            self._book("auto-approve", submission["id"])

    def _land_bonus(self, submission_id, cents):
        self.submissions[submission_id]["bonus_payments"].append(cents)
        self.balance -= self._cost(cents)

    def _paged(self, path, rows, query, most):
        page, size = query.get("page", "1"), query.get("page_size", "20")
        _require(page.isdecimal() and size.isdecimal() and int(page) and int(size), "page")
        size = min(int(size), most)
        start = (int(page) - 1) * size if self.paging == "page" else int(query.get("offset", 0))
        if start and start >= len(rows):
            raise Refusal("Not found", 404)
        onward = {"offset": start + size} if self.paging == "offset" else {"page": int(page) + 1}
        href = f"{self.url}/api/v1/{path}?{urlencode(query | onward)}" if start + size < len(rows) else None
        return {"results": rows[start : start + size], "_links": {"next": {"href": href}}, "meta": {"count": len(rows)}}
