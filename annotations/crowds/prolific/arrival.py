"""How Prolific's participants arrive at our pages and leave them, and what its Preview button shows."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotations.core.access import NotFound
from annotations.crowds.platforms import Refused
from annotations.crowds.prolific import ROUTE
from annotations.crowds.prolific.client import Prolific
from annotations.crowds.prolific.study import PARTICIPANT, PROLIFIC_ID, STUDY, SUBMISSION, study_id_on_prolific
from annotations.crowds.queries import reward_bonuses, unpaid_late_finishers
from annotations.judging.admission import enrol_worker, personal_secret
from annotations.judging.extras import example_assignment
from annotations.judging.gates import Gate, Visitor, WayOut
from annotations.judging.views.base import completion, worker_page
from annotations.judging.views.consent import consent_context
from annotations.judging.views.pairs import pair_page
from annotations.models import Assignment, Entrance, Study, Submission
from annotations.models.tokens import digest
from simplifier.errors import InputError

# A participant is waiting, and so is one of the server's few threads.
CHECK_SECONDS = 5
_TIMED_OUT = _(
    "Your submission timed out on Prolific before you had finished, so it is not paid. If you think that it should be, "
    "write to the researchers on Prolific."
)
_RETURNED = _("You returned your submission on Prolific before you had finished, so it is not paid.")
_LATE = _(
    "Your submission timed out on Prolific, but you have finished and will be paid. Enter the code there if you still "
    "can."
)
_LATE_AND_HELD = _(
    "Your submission timed out on Prolific. Enter the code there if you still can. Otherwise the researchers decide "
    "whether you are paid."
)
_REWARDED = _("Your submission had timed out, so your reward is paid as a bonus. Please don’t submit a code.")
_PREVIEW = _(
    "This is a preview. Nothing is stored, and it gives no completion code. To take part, open the study from Prolific."
)


class ProlificGate(Gate):
    unavailable_message = _("We can't check your link with Prolific just now. Please try again in a minute.")
    declining_note = _("Please return your submission on Prolific. That does not count against you.")

    def arrive(self, request: HttpRequest, study: Study, entrance: Entrance) -> Visitor | HttpResponse:
        participant_id, submission_id = request.GET.get(PARTICIPANT, ""), request.GET.get(SUBMISSION, "")
        try:
            submission = _vouched_submission(entrance, participant_id=participant_id, submission_id=submission_id)
        except InputError:
            if _is_preview(entrance, study_id=request.GET.get(STUDY, ""), submission_id=submission_id):
                return redirect("prolific-preview", entrance.token)
            raise
        if _has_nothing_to_do(study, submission):
            outlook = "withdrawn" if study.withdrawals.filter(worker=submission.worker_id) else "unneeded"
            context = {"study": study, "outlook": outlook, **self.way_out(entrance, submission.worker_id)}
            return render(request, "judging/finished.html", context)
        return Visitor(participant_id, personal_secret(study, entrance, submission_id))

    def way_out(self, entrance: Entrance, worker_id: int) -> WayOut:
        """Return the completion, unless the participant's submission is over without it or was paid by a bonus.

        Those who were screened out or whose work is held get it too: the first must be paid, and the second submit.
        """
        recruitment = entrance.recruitment
        submission = recruitment.submissions.filter(worker=worker_id).order_by("pk").last()
        has_timed_out = submission is not None and submission.status == Submission.Status.TIMED_OUT
        if submission and submission.is_dropped:
            return {"pay_note": _TIMED_OUT if has_timed_out else _RETURNED, "is_dropped": True}
        if submission and has_timed_out:
            if reward_bonuses(recruitment).filter(submission=submission).exists():
                return {"pay_note": _REWARDED}
            is_owed = unpaid_late_finishers(recruitment).filter(pk=submission.pk).exists()
            return {**completion(entrance), "pay_note": _LATE if is_owed else _LATE_AND_HELD}
        return completion(entrance)


def _vouched_submission(entrance: Entrance, *, participant_id: str, submission_id: str) -> Submission:
    """Return the submission that the link names, or refuse the link.

    Anyone can type IDs into a link, so they count only if Prolific has that submission, by them, in this study.
    """
    recruitment, study = entrance.recruitment, entrance.study
    forged = InputError(gettext("Prolific doesn't know this link as yours. Please open the study again from Prolific."))
    if not all(PROLIFIC_ID.fullmatch(each) for each in (participant_id, submission_id)):
        raise forged
    theirs = recruitment.submissions.filter(
        key=digest(submission_id), worker__key=digest(study.project.salt, participant_id)
    )
    if known := theirs.first():
        return known
    try:
        remote = Prolific(CHECK_SECONDS).submission(submission_id)
    except Refused as error:
        raise forged from error
    if (remote.participant, remote.study) != (participant_id, study_id_on_prolific(recruitment)):
        raise forged
    is_late = remote.status == Submission.Status.TIMED_OUT
    return recruitment.submissions.get_or_create(
        project_id=study.project_id,
        key=digest(submission_id),
        worker=enrol_worker(study=study, route=ROUTE.name, external_id=participant_id),
        defaults={"remote_id": submission_id, "status": remote.status, "has_timed_out": is_late},
    )[0]


def _has_nothing_to_do(study: Study, submission: Submission) -> bool:
    """Return whether the Study can't use a participant.

    That was not their choice, so one who has not withdrawn and whose submission is active has earned their reward.
    """
    joined = study.participations.filter(worker=submission.worker_id).first()
    if study.withdrawals.filter(worker=submission.worker_id).exists():
        return True
    if submission.is_dropped and not joined:
        return True
    if joined and joined.entrance_id == submission.recruitment.entrance_id:
        return False
    if not joined and study.state == Study.State.OPEN:
        return False
    Submission.objects.filter(pk=submission.pk, status=Submission.Status.ACTIVE).update(earned=True)
    return True


def _is_unpublished(entrance: Entrance) -> bool:
    return entrance.recruitment.remote_status in ("", "UNPUBLISHED", "SCHEDULED")


def _is_preview(entrance: Entrance, *, study_id: str, submission_id: str) -> bool:
    """Return whether an arrival that Prolific doesn't vouch for comes from its Preview button, which makes up IDs."""
    is_made_up = submission_id.isalnum() and not PROLIFIC_ID.fullmatch(submission_id)
    return _is_unpublished(entrance) or (is_made_up and study_id == study_id_on_prolific(entrance.recruitment))


@worker_page
def preview(request: HttpRequest, study: Study, entrance: Entrance | None) -> HttpResponse:
    """Show a participant's pages, with nothing stored and no completion code."""
    if entrance is None or entrance.route != ROUTE.name:
        raise NotFound
    context = consent_context(study, entrance) | {"preview_notice": _PREVIEW}
    if request.GET or ("assignment" in request.POST and "read" not in request.POST):
        return render(
            request, "judging/finished.html", {"study": study, "preview_notice": _PREVIEW, "outlook": "previewed"}
        )
    if request.method != "POST":
        return render(request, "judging/consent.html", context)
    # Once participants have the address, it must not show the study's texts to someone who has not been checked.
    if _is_unpublished(entrance):
        shown = Assignment(study_pair=study.pairs.order_by("pk").first())
    else:
        shown = example_assignment(study)
    if "read" in request.POST:
        shown.read_at = timezone.now()
    return pair_page(request, shown, context | {"answered": 0, "pay_if_stopping": "held"})
