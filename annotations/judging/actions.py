"""A Worker's steps on our own pages. Each is one short transaction."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from types import MappingProxyType

from django.db import connection, transaction
from django.utils import timezone
from django.utils.translation import gettext

from annotations.core.access import NotFound
from annotations.core.rows import lock
from annotations.files.text import as_report
from annotations.judging.answers import ratings_in
from annotations.judging.claims import claim_next, held_by, keeps_current
from annotations.judging.exclusions import lift_platform_exclusion, weigh_checks
from annotations.models import Assignment, Choice, Exclusion, Judgement, Participation, Study, Submission
from annotations.models.prepared import Given, Prepared, by_key
from annotations.models.tokens import digest
from annotations.studies.designs import design_of
from annotations.studies.fields import read_fields
from annotations.studies.seats import fill_own_seat, reopen_seats, seat_surplus, supersede
from simplifier.errors import InputError

MAX_COUNT = 999
_PLACE_IN_STUDY = (
    "answered",
    "skipped",
    "held",
    "extras",
    "current_id",
    "last_id",
    "cursor",
    "repeats_originals",
    "finished_at",
)

_locked_participation = Prepared(
    lambda: Participation.objects.filter(secret_digest=Given("secret")).select_for_update(no_key=True)
)
_assignment = by_key(Assignment)
_exclusion = Prepared(lambda: Exclusion.objects.filter(study=Given("study"), worker=Given("worker"), undone_at=None))
_standing_answer = Prepared(
    lambda: Judgement.objects.filter(study_pair=Given("pair"), worker=Given("worker"), superseded=False)
)


_turns = threading.Lock()


@contextmanager
def _in_turn() -> Iterator[None]:
    """Open a transaction, on SQLite only once this process's earlier ones have ended.

    SQLite has one writer, and makes the others wait by ever longer sleeps. Queueing at a lock wastes no time.
    """
    is_queued = connection.vendor == "sqlite" and not connection.in_atomic_block
    with _turns if is_queued else nullcontext(), transaction.atomic():
        yield


@_in_turn()
def advance(
    *,
    study: Study,
    secret: str,
    answer: tuple[str, Choice | None] | None = None,
    form: Mapping[str, str] = MappingProxyType({}),
    read: str = "",
    skip: str = "",
    report: tuple[str, str] | None = None,
    stop: bool = False,
) -> Participation:
    """Store what the Worker did, then leave in `current` what they see next.

    `answer` is an Assignment's key and, if its page has one, the Choice. `form` has the page's other fields, as
    sent. `read` is the key of a closed book's text that they have put away, and `skip` that of a Pair that they pass
    over. `report` is a key and what is wrong with that Pair.
    """
    # Locking this row puts one Worker's simultaneous requests in a line.
    participation = _locked_participation(secret=digest(str(study.pk), secret))
    if participation is None:
        raise NotFound(gettext("This judging link is not valid."))
    participation.current = _assignment(pk=participation.current_id) if participation.current_id else None
    if report:
        _report(_own(study, participation, report[0]), report[1])
    if answer:
        _submit(study, participation, _own(study, participation, answer[0]), answer[1], form)
    if read:
        _put_away(study, _own(study, participation, read), form)
    if skip:
        _skip(study, participation, _own(study, participation, skip))
    excluded = _exclusion(study=study.pk, worker=participation.worker_id)
    interrupted = participation.paid and study.state != Study.State.OPEN
    if stop or excluded or interrupted or participation.finished_at:
        _release(study, participation)
    elif not keeps_current(study, participation):
        participation.current = claim_next(study, participation)
    if participation.paid and not (participation.current or participation.finished_at):
        _complete(study, participation, by_choice=stop and not (excluded or interrupted))
    participation.save(update_fields=_PLACE_IN_STUDY)
    return participation


def _own(study: Study, participation: Participation, key: str) -> Assignment:
    """Return the Worker's Assignment with this key."""
    if participation.current and participation.current.key == key:
        return participation.current
    # Closing locks the Study and then its Seats. An answer from an old page touches two Seats, so it does too.
    lock(Study(pk=study.pk))
    try:
        return Assignment.objects.get(key=key, worker=participation.worker_id, study=study)
    except Assignment.DoesNotExist:
        raise InputError(gettext("That answer belongs to no page that you were given.")) from None


def _submit(
    study: Study, participation: Participation, assignment: Assignment, choice: Choice | None, form: Mapping[str, str]
) -> None:
    is_pair = assignment.kind == Assignment.Kind.PAIR
    needs_choice = design_of(study).compares or not is_pair
    if needs_choice and not choice:
        raise InputError(gettext("Choose one of the four answers."))
    if participation.current_id == assignment.pk:
        participation.current, participation.last = None, assignment
    if is_pair:
        ratings = ratings_in(form) if study.ratings else None
        answers = read_fields(design_of(study).fields(study, assignment), form)
        judgement = Judgement.of(assignment, choice if choice and needs_choice else "", ratings, answers)
        if _judge(study, judgement):
            participation.answered += 1
            _count_signs(study, assignment, form)
    elif choice and not assignment.given:  # A check's first answer stands, or failing it would only mean another try.
        assignment.given = choice
        assignment.save(update_fields=["given"])
        weigh_checks(study, [participation.worker_id])


def _judge(study: Study, judgement: Judgement) -> bool:
    """Store an answer, in a Seat if there is one for it, and return whether it is the Worker's first on this Pair."""
    assignment = judgement.assignment
    if study.closed_book and not assignment.read_at and assignment.texts[1]:
        raise InputError(gettext("Please read the text first."))
    previous = _standing_answer(pair=judgement.study_pair_id, worker=assignment.worker_id)
    if previous is None:
        judgement.seconds = (judgement.created_at - assignment.created_at).total_seconds()
        judgement.save()
        if not fill_own_seat(judgement):
            seat_surplus([judgement.study_pair_id])
        return True
    is_changed = previous.assignment_id == assignment.pk and previous.content != judgement.content
    if is_changed and not design_of(study).one_reading:
        supersede(previous, judgement)
    return False


def _put_away(study: Study, assignment: Assignment, form: Mapping[str, str]) -> None:
    """Note that the Worker has finished a closed book's text, which is then never sent to them again.

    During a pause the book stays open, or they would have to answer whenever the Study resumes, from an old memory.
    """
    is_reading = study.closed_book and assignment.kind == Assignment.Kind.PAIR and not assignment.read_at
    if is_reading and study.state == Study.State.OPEN:
        assignment.read_at = timezone.now()
        assignment.save(update_fields=["read_at"])
        _count_signs(study, assignment, form)


def _count_signs(study: Study, assignment: Assignment, form: Mapping[str, str]) -> None:
    """Add the page's counts of copying and of leaving the tab, if the Study has told its Workers that it keeps them."""
    if study.watch:
        assignment.copies += _count(form.get("copies", ""))
        assignment.tab_leaves += _count(form.get("tab_leaves", ""))
        assignment.save(update_fields=["copies", "tab_leaves"])


def _count(sent: str) -> int:
    return min(int(sent[:9]), MAX_COUNT) if sent.isdecimal() else 0


def _report(assignment: Assignment, text: str) -> None:
    if assignment.kind == Assignment.Kind.PAIR:
        assignment.report = as_report(text) or assignment.report
        assignment.save(update_fields=["report"])


def _skip(study: Study, participation: Participation, assignment: Assignment) -> None:
    if assignment.kind != Assignment.Kind.PAIR or assignment.skipped or assignment.judgements.exists():
        return
    assignment.skipped = True
    assignment.save(update_fields=["skipped"])
    participation.skipped += 1
    if participation.current_id == assignment.pk:
        _release(study, participation)


def _release(study: Study, participation: Participation) -> None:
    """Take back the Worker's current Assignment, and free its Seat."""
    if participation.current and participation.current.kind != Assignment.Kind.PAIR:
        participation.extras -= 1  # Stopping and coming back must not dodge a check.
    reopen_seats(held_by(study, participation.worker_id).select_for_update())
    participation.current = None


def _complete(study: Study, participation: Participation, *, by_choice: bool) -> None:
    """End a paid Worker's visit, and settle whether they are paid without an owner's decision."""
    theirs = Submission.objects.filter(worker=participation.worker_id, recruitment__entrance=participation.entrance_id)
    submission = theirs.order_by("pk").last()
    is_late = submission and submission.status == Submission.Status.TIMED_OUT
    if submission and submission.is_dropped and not (is_late and participation.answered >= participation.limit):
        return  # They can go on if the platform takes them back.
    participation.finished_at, participation.held = timezone.now(), participation.did_too_little(stops=by_choice)
    if submission:
        theirs.filter(pk=submission.pk).update(earned=not participation.held)
        if is_late and not participation.held:
            lift_platform_exclusion(study, participation.worker_id)
