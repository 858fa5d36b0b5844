"""One pass over a Recruitment on Prolific."""

from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotations.actions.crowd import ledger, places, reconciling
from annotations.actions.crowd.decisions import decision_writes, record_status
from annotations.actions.crowd.ledger import Kind, OverBudget, Write, Writes
from annotations.actions.crowd.payments import bonus_entry, plan_decisions
from annotations.actions.crowd.prolific_bonuses import bonus_writes, pay_bonuses
from annotations.actions.rows import lock
from annotations.actions.workers import enrol_worker
from annotations.models import Exclusion, LedgerEntry, Recruitment, Route, Submission
from annotations.models.tokens import digest
from annotations.platforms.prolific.client import Prolific, RemoteSubmission
from annotations.platforms.prolific.studies import create_request
from annotations.queries.crowd import reward_bonuses, study_id_on_prolific

Status = Submission.Status
# How long work that failed the attention checks waits for an owner before it is paid.
HOLD = timedelta(days=3)
RETRY_REWARD_AFTER = timedelta(hours=1)


class ProlificPass:
    def __init__(self, recruitment: Recruitment, client: Prolific) -> None:
        self.recruitment, self.client = recruitment, client
        self._drafting = {
            Kind.CREATE_STUDY.value: Write(self._create, lambda entry: client.find_study(_internal_name(entry)))
        }
        self.writes: Writes = {
            **self._drafting,
            **places.steering_writes(client),
            **decision_writes(client),
            **bonus_writes(client),
        }
        self.steps = (self._draft, self._read_and_steer, self._pay)
        self._is_down = False

    def is_over(self) -> bool:
        waiting = self.recruitment.submissions.filter(status__in=[Status.ACTIVE, Status.SUBMITTED])
        return self._is_down and not waiting.exists()

    def catch_up(self) -> None:
        """Places are entered by the next step, like any that were added on Prolific's own site."""
        recruitment = self.recruitment
        reconciling.adopt(recruitment, Kind.CREATE_STUDY, self.client.find_study(_name_prefix(recruitment)))
        if study_id := study_id_on_prolific(recruitment):
            for remote in self.client.submissions(study_id):
                self._note(remote, None)
                submission = recruitment.submissions.get(key=digest(remote.id))
                reconciling.adopt_bonuses(submission, self.client.submission(remote.id).bonus_cents)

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
        # In this order, a study that is seen to be down has no submission that the list could lack.
        remote = self.client.study(study_id)
        known = {each.key: each for each in self.recruitment.submissions.all()}
        for submission in self.client.submissions(study_id):
            self._note(submission, known.get(digest(submission.id)))
        self._is_down = remote["status"] in ("UNPUBLISHED", "AWAITING REVIEW", "COMPLETED")
        places.steer(self.recruitment, remote, self.client)

    def _note(self, remote: RemoteSubmission, known: Submission | None) -> None:
        if known and known.status == remote.status and known.submitted_at == remote.completed_at:
            return
        with transaction.atomic():
            submission, _ = self.recruitment.submissions.get_or_create(
                project_id=self.recruitment.project_id,
                key=digest(remote.id),
                worker=enrol_worker(study=self.recruitment.study, route=Route.PROLIFIC, external_id=remote.participant),
                defaults={"remote_id": remote.id, "status": remote.status},
            )
            record_status(submission, remote.status)
            submission.submitted_at = remote.completed_at
            if remote.started_at and remote.completed_at:
                submission.seconds = (remote.completed_at - remote.started_at).total_seconds()
            submission.save(update_fields=["submitted_at", "seconds"])

    def _pay(self) -> None:
        """Whoever finished is paid, whatever code they entered and whether or not their answers count."""
        recruitment = self.recruitment
        earned = recruitment.submissions.filter(earned=True).exclude(entries__kind__in=[Kind.APPROVE, Kind.REJECT])
        suspect = recruitment.study.exclusions.filter(cause=Exclusion.Cause.ATTENTION, undone_at=None).values("worker")
        due = earned.filter(~Q(worker__in=suspect) | Q(submitted_at__lt=timezone.now() - HOLD))
        rewards = reward_bonuses(recruitment)
        ledger.cancel(rewards.exclude(submission__status=Status.TIMED_OUT), "It no longer shows as timed out.")
        rewarded = rewards.exclude(state=ledger.State.FAILED).values("submission")
        plan_decisions(recruitment, due.exclude(pk__in=rewarded), Kind.APPROVE)
        self._reward_the_timed_out(earned.filter(status=Status.TIMED_OUT).exclude(worker__in=suspect))
        ledger.send_planned(recruitment, decision_writes(self.client))
        pay_bonuses(recruitment, self.client)

    @transaction.atomic
    def _reward_the_timed_out(self, finished: QuerySet[Submission]) -> None:
        """Whether Prolific approves work that timed out is not documented, but it does pay a bonus on it."""
        recruitment = self.recruitment
        lock(recruitment)
        rewarded = reward_bonuses(recruitment)
        rewarded = rewarded.exclude(state=ledger.State.FAILED, created_at__lt=timezone.now() - RETRY_REWARD_AFTER)
        for submission in finished.exclude(pk__in=rewarded.values("submission")).exclude(remote_id=""):
            reason = "The reward for a submission that timed out."
            with suppress(OverBudget):  # The status shows who is still owed.
                ledger.plan(recruitment, [bonus_entry(submission, recruitment.reward_cents, reason, reward=True)])


def _name_prefix(recruitment: Recruitment) -> str:
    return f"laymaker {recruitment.token[:16]}"


def _internal_name(entry: LedgerEntry) -> str:
    return f"{_name_prefix(entry.recruitment)} {entry.key}"
