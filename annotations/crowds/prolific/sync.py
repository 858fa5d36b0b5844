"""One pass over a Recruitment on Prolific."""

from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext

from annotations.core.rows import lock
from annotations.core.wording import in_language_of
from annotations.crowds import ledger
from annotations.crowds.ledger import Kind, OverBudget, State
from annotations.crowds.pay import undecided
from annotations.crowds.payments import (
    decision_writes,
    plan_decisions,
    plan_late_approvals,
    record_status,
    submission_of,
)
from annotations.crowds.platforms import Refused, Write, Writes
from annotations.crowds.prolific import ROUTE, places
from annotations.crowds.prolific.books import (
    balance_places,
    bonus_writes,
    pay_bonuses,
    read_bonuses,
    read_charges,
    read_price,
)
from annotations.crowds.prolific.client import Prolific, Remote, RemoteSubmission
from annotations.crowds.prolific.study import PROLIFIC_ID, create_request, study_id_on_prolific
from annotations.crowds.queries import (
    inattentive_workers,
    paid_by_bonus_and_submitted,
    reward_bonuses,
    unpaid_late_finishers,
)
from annotations.judging.admission import enrol_worker
from annotations.models import LedgerEntry, Recruitment, Submission
from annotations.models.tokens import digest

Status = Submission.Status
# How long work that failed the attention checks waits for an owner before it is paid.
HOLD = timedelta(days=3)
# How long after a bonus in place of the reward a stopped recruitment still looks out for that work being submitted.
WATCH_REWARDED_FOR = timedelta(days=1)
_OPEN = (Status.ACTIVE, Status.SUBMITTED)


class ProlificPass:
    """A `platforms.Pass` that drafts the study, keeps it up while there is work, and pays those who finished."""

    def __init__(self, recruitment: Recruitment, client: Prolific) -> None:
        self.recruitment, self.client = recruitment, client
        self._drafting = {
            Kind.CREATE_STUDY.value: Write(self._create, lambda entry: client.find_study(_internal_name(entry)))
        }
        self._asking = {Kind.REQUEST_RETURN.value: Write(self._request_return, self._is_return_requested)}
        self.writes: Writes = {
            **self._drafting,
            **self._asking,
            **places.steering_writes(client),
            **decision_writes(client),
            **bonus_writes(client),
        }
        self.steps = (self._draft, self._read_and_steer, self._pay)
        self._is_down = False

    def is_over(self) -> bool:
        recruitment = self.recruitment
        rewarded = reward_bonuses(recruitment).filter(submission__status=Status.TIMED_OUT)
        return self._is_down and not (
            recruitment.submissions.filter(status__in=_OPEN).exists()
            or unpaid_late_finishers(recruitment).exists()
            or rewarded.filter(sent_at__gt=timezone.now() - WATCH_REWARDED_FOR).exists()
        )

    def catch_up(self) -> None:
        """Enter the study, its submissions and their bonuses.

        Places are entered by the next step, like any that were added on Prolific's own site.
        """
        recruitment = self.recruitment
        ledger.adopt(recruitment, Kind.CREATE_STUDY, self.client.find_study(_name_prefix(recruitment)))
        if study_id := study_id_on_prolific(recruitment):
            self._read_submissions(study_id)
            for submission in recruitment.submissions.exclude(remote_id=""):
                read_bonuses(submission, self.client)

    def _draft(self) -> None:
        recruitment = self.recruitment
        with transaction.atomic():
            lock(recruitment)
            # A refusal leaves a notice, and then an owner has to ask again.
            wanted = (
                recruitment.state in (Recruitment.State.DRAFT, Recruitment.State.RUNNING) and not recruitment.notice
            )
            if wanted and not ledger.standing(recruitment, Kind.CREATE_STUDY):
                ledger.plan(recruitment, [ledger.new_entry(recruitment, Kind.CREATE_STUDY)])
        ledger.send_planned(recruitment, self._drafting)
        if "resolved_filters" in recruitment.quote and study_id_on_prolific(recruitment):
            # Prolific has the filters now, and an allowlist would keep participants' IDs here past their erasure.
            del recruitment.quote["resolved_filters"]
            recruitment.quote["filters"] = [
                PROLIFIC_ID.sub("ID", line.lower()) for line in recruitment.quote["filters"]
            ]
            recruitment.save(update_fields=["quote"])

    def _create(self, entry: LedgerEntry) -> str:
        earlier = self.recruitment.study.recruitments.filter(endpoint=self.client.endpoint, submissions__isnull=False)
        after = map(study_id_on_prolific, earlier.distinct())
        return self.client.create_study(
            create_request(self.recruitment, internal_name=_internal_name(entry), after=after)
        )

    def _read_and_steer(self) -> None:
        study_id = study_id_on_prolific(self.recruitment)
        if not study_id:
            self._is_down = True
            return
        step = places.steer(self.recruitment, self._read(study_id), self.client)
        if step == Kind.START:  # If that did not reopen a full study, more places will.
            step = places.steer(self.recruitment, self._read(study_id), self.client)
        if step:
            self._read(study_id)

    def _read(self, study_id: str) -> Remote:
        """Bring the submissions and the books up to date, and return the study."""
        recruitment = self.recruitment
        # In this order, a study that is seen to be down has no submission that the list could lack.
        remote = self.client.study(study_id)
        self._read_submissions(study_id)
        read_price(recruitment, remote, self.client)
        places.note_status(recruitment, remote)
        self._keep_books(study_id)
        self._is_down = remote["status"] in ("UNPUBLISHED", "AWAITING REVIEW", "COMPLETED")
        return remote

    def _keep_books(self, study_id: str) -> None:
        read_charges(self.recruitment, study_id, self.client)
        balance_places(self.recruitment)

    def _read_submissions(self, study_id: str) -> None:
        unlisted = {each.key: each for each in self.recruitment.submissions.all()}
        for remote in self.client.submissions(study_id):
            known = unlisted.pop(digest(remote.id), None)
            # A list can lag behind a decision, so only the submission's own page can take one back.
            is_undone = known and known.status in (Status.APPROVED, Status.REJECTED) and known.status != remote.status
            self._note(self.client.submission(remote.id) if is_undone else remote, known)
        for known in unlisted.values():
            if known.status in _OPEN and known.remote_id:
                self._look_for(known)

    def _look_for(self, submission: Submission) -> None:
        """Read a submission that the list lacks. Prolific drops a reservation that was never started."""
        try:
            self._note(self.client.submission(submission.remote_id), submission)
        except Refused as refusal:
            if refusal.code not in ("400", "404") or submission.status != Status.ACTIVE:
                return
            if self.recruitment.study.participations.filter(worker=submission.worker_id) or submission.entries.exists():
                record_status(submission, Status.RETURNED)
            else:
                submission.delete()

    def _note(self, remote: RemoteSubmission, known: Submission | None) -> None:
        """Store a submission as Prolific shows it, unless `known` already says the same."""
        if known and known.status == remote.status and remote.completed_at in (None, known.submitted_at):
            return
        with transaction.atomic():
            submission, _ = self.recruitment.submissions.get_or_create(
                project_id=self.recruitment.project_id,
                key=digest(remote.id),
                worker=enrol_worker(study=self.recruitment.study, route=ROUTE.name, external_id=remote.participant),
                defaults={"remote_id": remote.id, "status": remote.status},
            )
            record_status(submission, remote.status)
            submission.submitted_at = remote.completed_at or submission.submitted_at
            if remote.started_at and remote.completed_at:
                submission.seconds = (remote.completed_at - remote.started_at).total_seconds()
            submission.save(update_fields=["submitted_at", "seconds"])

    def _pay(self) -> None:
        """Plan and send approvals, rejections and bonuses.

        Whoever finished is paid, whatever code they entered and whether or not their answers count.
        """
        recruitment, began = self.recruitment, timezone.now()
        tried = recruitment.ledger.filter(kind__in=[Kind.APPROVE, Kind.REJECT]).exclude(params__has_key="late")
        earned = recruitment.submissions.filter(earned=True).exclude(pk__in=tried.values("submission"))
        due = earned.filter(~Q(worker__in=inattentive_workers(recruitment)) | Q(submitted_at__lt=began - HOLD))
        # A late finisher's reward may have been paid as a bonus on Prolific's own site.
        untried = unpaid_late_finishers(recruitment).exclude(entries__kind=Kind.APPROVE)
        for late in (*undecided(due.filter(has_timed_out=True)), *untried):
            read_bonuses(late, self.client)
        with suppress(OverBudget):  # The recruitment's page says that the budget is overdrawn.
            plan_decisions(recruitment, due, Kind.APPROVE)
            plan_late_approvals(recruitment, unpaid_late_finishers(recruitment))
        self._plan_return_requests()
        ledger.send_planned(recruitment, {**decision_writes(self.client), **self._asking})
        pay_bonuses(recruitment, self.client)
        if recruitment.ledger.filter(sent_at__gte=began, state=State.DONE).exists():
            self._keep_books(study_id_on_prolific(recruitment))

    @transaction.atomic
    def _plan_return_requests(self) -> None:
        """Ask those who submitted after their reward was paid as a bonus to return that submission.

        Otherwise Prolific would in time approve it, and so pay them twice.
        """
        recruitment = self.recruitment
        lock(recruitment)
        ledger.plan(
            recruitment,
            [
                ledger.new_entry(recruitment, Kind.REQUEST_RETURN, submission=each, worker_id=each.worker_id)
                for each in paid_by_bonus_and_submitted(recruitment).exclude(entries__kind=Kind.REQUEST_RETURN)
            ],
        )

    def _request_return(self, entry: LedgerEntry) -> None:
        with in_language_of(self.recruitment.study):
            reason = gettext("Your submission had timed out, so we have already paid you in full with a bonus.")
        self.client.request_return(submission_of(entry).remote_id, reason)

    def _is_return_requested(self, entry: LedgerEntry) -> bool:
        return self.client.submission(submission_of(entry).remote_id).return_requested


def _name_prefix(recruitment: Recruitment) -> str:
    return f"laymaker {recruitment.token[:16]}"


def _internal_name(entry: LedgerEntry) -> str:
    return f"{_name_prefix(entry.recruitment)} {entry.key}"
