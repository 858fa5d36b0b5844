"""A Worker's own withdrawal, which their address allows even after its link has been replaced or revoked."""

from contextlib import suppress

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext, override

from annotations.core.access import NotFound, access_by_kept_address
from annotations.judging.actions import advance
from annotations.judging.admission import current_secret, participations_with
from annotations.judging.views.base import completion, notice, prolific_way_out
from annotations.judging.withdrawal import withdraw
from annotations.models import Entrance, Route, Study
from annotations.models.tokens import digest
from annotations.studies.reuse import linked_studies


def withdrawal(request: HttpRequest, study: Study, entrance: Entrance | None, secret: str) -> HttpResponse:
    participation = participations_with(study, secret).first()
    if participation is None:
        return withdrawn(request, study, entrance, secret)
    if request.method != "POST":
        context = {
            "study": study,
            "pay": participation.pay_if_stopping,
            "worker_id": participation.worker.external_id,
            "is_linked": len(linked_studies([study.pk])) > 1,
        }
        return render(request, "judging/withdraw.html", context)
    worker, is_whole = participation.worker, True
    with suppress(NotFound):  # The first of two taps has just erased them.
        advance(study=study, secret=secret, stop=True)
        is_whole = withdraw(study=study, worker=worker, secrets=[secret, *request.COOKIES.values()])
    return withdrawn(request, study, entrance, secret, worker_id=worker.external_id, is_whole=is_whole)


def withdrawn(
    request: HttpRequest,
    study: Study,
    entrance: Entrance | None,
    secret: str,
    *,
    worker_id: str = "",
    is_whole: bool = True,
) -> HttpResponse:
    """Show that the answers are erased, with the completion that a paid Worker had earned."""
    record = study.withdrawals.filter(secret_digest=digest(str(study.pk), secret)).first()
    if record is None:
        raise NotFound(gettext("This judging link is not valid."))
    way_out: dict[str, str] = {}
    if entrance and entrance.route == Route.PROLIFIC:
        way_out = prolific_way_out(entrance, record.worker_id)
    elif entrance and record.completion_code:
        # The ID is erased by now, but a panel may want it back. A second tap on the button still sends it.
        way_out = completion(
            entrance, worker_id=worker_id or request.POST.get("worker", ""), own_code=record.completion_code
        )
    context = {"study": study, "earlier_answers_kept": not is_whole, "outlook": "withdrawn"}
    is_gone = "withdraw" not in request.GET and not way_out
    return render(request, "judging/finished.html", way_out | context, status=404 if is_gone else 200)


def kept_address(request: HttpRequest, token: str, secret: str) -> HttpResponse:
    """Answer at a Worker's address whose link no longer admits anyone. Withdrawing is all that it still allows."""
    with access_by_kept_address(token, secret) as (study, entrance), override(study.language):
        secret = current_secret(study, entrance, secret)
        if "withdraw" in request.GET or not participations_with(study, secret).exists():
            return withdrawal(request, study, entrance, secret)
        message = gettext("This link has expired or been replaced. Ask whoever invited you for a new one.")
        return notice(request, study, message, status=404, can_withdraw=True)
