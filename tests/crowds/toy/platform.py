from annotations.crowds import ledger, payments
from annotations.crowds.ledger import Kind
from annotations.crowds.platforms import Account, Client, Platform, Write
from annotations.crowds.quotes import places_needed
from annotations.judging.admission import enrol_worker, personal_secret
from annotations.judging.gates import Gate, Visitor
from annotations.judging.views.base import completion
from annotations.models import Submission
from tests.crowds.toy import LISTING, ROUTE

Status = Submission.Status


class Toyland(Client):
    """The service itself, which charges no fees."""

    endpoint = "toyland"

    def __init__(self):
        self.is_published, self.guests = False, {}

    def account(self):
        return Account("USD", 100_000)

    def publish(self, entry):
        self.is_published = True

    def status(self, submission_id):
        return self.guests[submission_id]

    def approve(self, submission_id):
        self.guests[submission_id] = Status.APPROVED

    def reject(self, submission_id, feedback, ground):
        self.guests[submission_id] = Status.REJECTED


class ToyPass:
    def __init__(self, recruitment, client):
        self.recruitment, self.client = recruitment, client
        publishing = Write(client.publish, lambda entry: client.is_published)
        self.writes = {Kind.PUBLISH: publishing, **payments.decision_writes(client)}
        self.steps = [self.publish, self.catch_up, lambda: ledger.send_planned(recruitment, self.writes)]

    def publish(self):
        recruitment = self.recruitment
        if not ledger.standing(recruitment, Kind.PUBLISH):
            entry = ledger.new_entry(recruitment, Kind.PUBLISH, cents=recruitment.quote["total_cents"])
            ledger.plan(recruitment, [entry])

    def catch_up(self):
        recruitment = self.recruitment
        for guest, status in self.client.guests.items():
            worker = enrol_worker(study=recruitment.study, route=ROUTE.name, external_id=guest)
            known_by = {"project_id": recruitment.project_id, "key": guest, "worker": worker}
            recruitment.submissions.get_or_create(**known_by, defaults={"remote_id": guest, "status": status})

    def is_over(self):
        return True


class ToyGate(Gate):
    def arrive(self, request, study, entrance):
        return Visitor(request.GET["guest"], personal_secret(study, entrance, request.GET["guest"]))

    def way_out(self, entrance, worker_id):
        return completion(entrance)


class ToyPlatform(Platform):
    listing, gate, service = LISTING, ToyGate(), Toyland()

    def missing_setup(self):
        return ""

    def connect(self):
        return self.service

    def offer(self, enquiry, client):
        guests, reward = places_needed(enquiry.study, enquiry.work, block=10), enquiry.reward_cents or 50
        sizes = {"units": guests, "workers": guests, "seconds": 60, "block": 10}
        return {"reward_cents": reward, "total_cents": guests * reward, "hat": enquiry.terms.get("hat"), **sizes}

    def make_entrance(self, study, offer):
        link = {"route": ROUTE.name, "name": LISTING.label, "block": offer["block"], "completion_code": "TOY"}
        return study.entrances.create(project_id=study.project_id, **link)

    def begin_pass(self, recruitment, client):
        return ToyPass(recruitment, client)

    def spent_cents(self, recruitment):
        return recruitment.reward_cents * recruitment.submissions.filter(status=Status.APPROVED).count()

    def bonus_cost(self, recruitment, cents):
        return cents


PLATFORM = ToyPlatform()
