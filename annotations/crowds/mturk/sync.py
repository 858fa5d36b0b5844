"""One pass over a Recruitment on Mechanical Turk."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any

from annotations.crowds import ledger
from annotations.crowds.ledger import Kind, State
from annotations.crowds.mturk import collecting, waves
from annotations.crowds.mturk.client import MTurk, Remote
from annotations.crowds.mturk.hits import create_request, measured_prices, page_layout
from annotations.crowds.payments import adopt_bonuses, decision_writes, submission_of
from annotations.crowds.platforms import NotSent, Refused, Uncertain, Write, Writes
from annotations.crowds.queries import is_recruiting
from annotations.models import Hit, LedgerEntry, Recruitment, Submission
from annotations.models.tokens import digest
from annotations.operations import in_cents
from simplifier.errors import UnavailableError

MEASUREMENTS_PER_PASS = 5


class MTurkPass:
    """A `platforms.Pass` that collects answers, posts the next HITs, pays, and books the outcomes."""

    def __init__(self, recruitment: Recruitment, client: MTurk) -> None:
        self.recruitment, self.client = recruitment, client
        self._listed, self._measurements_left = cache(client.hits_by_annotation), MEASUREMENTS_PER_PASS
        self.writes: Writes = {
            Kind.CREATE_QUALIFICATION: Write(self._create_qualification, self._find_qualification),
            Kind.QUALIFY: Write(self._bar, self._is_barred),
            Kind.CREATE_HIT: Write(self._create_hit, lambda entry: self._listed().get(entry.key, {}).get("HITId")),
            Kind.EXPIRE_HIT: Write(self._expire, self._is_expired),
            Kind.BONUS: Write(self._send_bonus, self._find_bonus),
            **decision_writes(client),
        }
        self.steps = (self._collect, self._recruit, self._pay, self._keep_books)

    def is_over(self) -> bool:
        return not self.recruitment.hits.filter(finished=False).exists()

    def catch_up(self) -> None:
        recruitment = self.recruitment
        ledger.adopt(recruitment, Kind.CREATE_QUALIFICATION, self.client.find_qualification(self._qualification_name()))
        waves.adopt_hits(recruitment, self._listed())
        collecting.collect(recruitment, self._live(), self.client)
        for hit in recruitment.hits.filter(ingested__gt=0).select_related("entry"):
            bonuses = self.client.bonuses(HITId=hit.entry.remote_id) if hit.entry.key in self._listed() else []
            for submission in hit.submissions.all() if bonuses else ():
                theirs = (each for each in bonuses if digest(each["AssignmentId"]) == submission.key)
                adopt_bonuses(submission, [in_cents(each["BonusAmount"]) for each in theirs])

    def _live(self) -> list[tuple[Hit, Remote | None]]:
        """Return each posted HIT that is not finished, with its remote state."""
        posted = self.recruitment.hits.filter(finished=False, entry__state=State.DONE).order_by("pk")
        return [(hit, self._state_of(hit)) for hit in posted.select_related("entry", "study_pair")]

    def _state_of(self, hit: Hit) -> Remote | None:
        return self._listed().get(hit.entry.key) or self.client.hit(hit.entry.remote_id)

    def _qualification_name(self, key: str = "") -> str:
        return f"Took part {self.recruitment.token[:16]} {key}".strip()

    def _send(self, *kinds: Kind, **options: Any) -> None:
        ledger.send_planned(self.recruitment, {kind: self.writes[kind] for kind in kinds}, **options)

    def _collect(self) -> None:
        unfinished = self.recruitment.hits.filter(finished=False).select_related("entry")
        while failed := list(unfinished.filter(entry__state=State.FAILED)[: collecting.HITS_PER_TRANSACTION]):
            collecting.finish(self.recruitment, failed)
        live = self._live()
        if self.recruitment.state == Recruitment.State.STOPPED:
            self._plan_expiry([hit for hit, remote in live if remote and _is_up(remote)])
        collecting.collect(self.recruitment, live, self.client)

    def _plan_expiry(self, up: list[Hit]) -> None:
        # The platform has just shown that no earlier try took effect, and expiring costs nothing.
        expiries = self.recruitment.ledger.filter(kind=Kind.EXPIRE_HIT)
        tried, ids = dict(expiries.values_list("remote_id", "state")), [hit.entry.remote_id for hit in up]
        for remote_id in (each for each in ids if tried.get(each) == State.FAILED):
            expiries.filter(remote_id=remote_id).update(state=State.PLANNED)
        new = [ledger.new_entry(self.recruitment, Kind.EXPIRE_HIT, remote_id=each) for each in ids if each not in tried]
        ledger.plan(self.recruitment, new)

    def _recruit(self) -> None:
        recruitment = self.recruitment
        self._send(Kind.EXPIRE_HIT)
        if is_recruiting(recruitment) and not ledger.standing(recruitment, Kind.CREATE_QUALIFICATION):
            ledger.plan(recruitment, [ledger.new_entry(recruitment, Kind.CREATE_QUALIFICATION)])
        self._send(Kind.CREATE_QUALIFICATION)
        if recruitment.state == Recruitment.State.STOPPED or not self._barred_by:
            ledger.cancel(recruitment.ledger.filter(kind=Kind.QUALIFY), ledger.STOPPED)
            return
        is_due = is_recruiting(recruitment) and waves.is_between_waves(recruitment)
        waves.plan_bars(recruitment, everyone=is_due)
        self._send(Kind.QUALIFY)
        if is_due:
            waves.plan_wave(recruitment)
        self._send(Kind.CREATE_HIT, while_=lambda: is_recruiting(recruitment))

    def _pay(self) -> None:
        self._send(Kind.APPROVE, Kind.REJECT, Kind.BONUS)

    def _keep_books(self) -> None:
        recruitment = self.recruitment
        try:
            collecting.read_outcomes(recruitment, self.client, self._state_of)
        except UnavailableError:
            # Waiting work is approved without us, so it must not keep a stopped Job trying a service that is gone.
            if recruitment.state != Recruitment.State.STOPPED or recruitment.has_ended:
                raise
        finally:
            decided = recruitment.submissions.exclude(status=Submission.Status.SUBMITTED)
            collecting.balance_hits(recruitment, recruitment.hits.filter(pk__in=decided.values("hit")))

    @cached_property
    def _barred_by(self) -> str:
        """The ID of the qualification that keeps its holders from further HITs, or "" until it is made."""
        made = self.recruitment.ledger.filter(kind=Kind.CREATE_QUALIFICATION, state=State.DONE).first()
        return made.remote_id if made else ""

    @cached_property
    def _layout(self) -> str:
        return page_layout(self.recruitment.study, self.client.endpoint)

    def _create_qualification(self, entry: LedgerEntry) -> str:
        description = "Has taken part in one reading study. It says nothing about the quality of their work."
        return self.client.create_qualification(self._qualification_name(entry.key), description)

    def _find_qualification(self, entry: LedgerEntry) -> str | None:
        return self.client.find_qualification(self._qualification_name(entry.key))

    def _bar(self, entry: LedgerEntry) -> None:
        self.client.qualify(self._barred_by, self._worker_id(entry))

    def _is_barred(self, entry: LedgerEntry) -> bool:
        try:
            return self.client.is_qualified(self._barred_by, self._worker_id(entry))
        except Refused:
            return False

    def _worker_id(self, entry: LedgerEntry) -> str:
        """Return the worker's ID as we store it or, if that has been erased, as their work on the platform has it."""
        if (worker := entry.worker) is None:
            raise ValueError(f"Ledger entry {entry.pk} is about no worker.")
        if worker.external_id:
            return worker.external_id
        if not (work := worker.submissions.filter(recruitment=self.recruitment).exclude(remote_id="").last()):
            raise Refused("The worker's ID has been erased.")
        try:
            return self.client.assignment(work.remote_id)["WorkerId"]
        except Uncertain as error:  # It was only a reading.
            raise NotSent(str(error)) from error

    def _create_hit(self, entry: LedgerEntry) -> str:
        hit = self.recruitment.hits.select_related("study_pair").get(entry=entry)
        request = create_request(hit, layout=self._layout, barred_by=self._barred_by)
        with self._measuring_price(entry.cents // hit.max_assignments, hit.max_assignments):
            return self.client.create_hit(request)

    @contextmanager
    def _measuring_price(self, quoted: int, assignments: int) -> Iterator[None]:
        """Note how far the balance falls, since how the fee for Masters is rounded is not documented."""
        prices = measured_prices(self.recruitment)
        is_unknown = self.recruitment.study.masters and str(quoted) not in prices and self._measurements_left
        before = self._balance() if is_unknown else None
        yield
        if before is not None and (after := self._balance()) is not None:
            self._measurements_left -= 1
            # Any other fall has the account's other spending in it.
            for price in range(quoted - 2, quoted + 1):
                if before - after == price * assignments:
                    ledger.note(self.recruitment, hit_prices=prices | {str(quoted): price})

    def _balance(self) -> int | None:
        """Return the account's balance, or None if it can't be read: the write beside it must not look failed."""
        try:
            return self.client.account().balance_cents
        except UnavailableError:
            return None

    def _expire(self, entry: LedgerEntry) -> None:
        self.client.expire_hit(entry.remote_id)

    def _is_expired(self, entry: LedgerEntry) -> bool:
        remote = self.client.hit(entry.remote_id)
        return remote is None or remote["Expired"]

    def _send_bonus(self, entry: LedgerEntry) -> str:
        assignment_id = submission_of(entry).remote_id
        self.client.send_bonus(
            assignment_id=assignment_id,
            worker_id=self._worker_id(entry),
            cents=entry.params["cents"],
            reason=_bonus_reason(entry),
            token=entry.key,
        )
        return assignment_id

    def _find_bonus(self, entry: LedgerEntry) -> str | None:
        assignment_id = submission_of(entry).remote_id
        reasons = [each.get("Reason") for each in self.client.bonuses(AssignmentId=assignment_id)]
        return assignment_id if _bonus_reason(entry) in reasons else None


def _is_up(remote: Remote) -> bool:
    return not remote["Expired"] and remote["HITStatus"] in ("Assignable", "Unassignable")


def _bonus_reason(entry: LedgerEntry) -> str:
    """Return the reason that the worker reads, with a reference that finds the bonus again after a lost reply."""
    return f"{entry.params['reason']} (ref. {entry.key[:10]})"
