"""A Worker's own withdrawal, which their address allows even after its link has been replaced or revoked.

A Worker's pages once they have agreed.
"""

from contextlib import suppress
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext

from annotations.core.access import NotFound, access_by_kept_address
from annotations.core.wording import in_language_of
from annotations.judging.actions import advance
from annotations.judging.admission import current_secret, participations_with
from annotations.judging.extras import practice_feedback, shown_texts
from annotations.judging.gates import WayOut, gate_of
from annotations.judging.views.base import completion, notice, way_out, worker_page
from annotations.judging.withdrawal import withdraw
from annotations.models import Assignment, Choice, Entrance, Participation, Seat, Study
from annotations.models.tokens import digest
from annotations.studies.designs import design_of
from annotations.studies.fields import LONG_CHARACTERS, fill_in, fill_in_as_sent
from annotations.studies.reuse import linked_studies
from simplifier.errors import InputError

# A template takes far longer to miss a name than to find it.
_USUALLY_BLANK: dict[str, Any] = dict.fromkeys(("preview_notice", "feedback", "changing", "refusal", "chosen"), "")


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
    way_out: WayOut = {}
    if entrance and (gate := gate_of(entrance)):
        way_out = gate.way_out(entrance, record.worker_id)
    elif entrance and record.completion_code:
        # The ID is erased by now, but a panel may want it back. A second tap on the button still sends it.
        way_out = completion(
            entrance, worker_id=worker_id or request.POST.get("worker", ""), own_code=record.completion_code
        )
    context = {"study": study, "earlier_answers_kept": not is_whole, "outlook": "withdrawn"}
    is_gone = "withdraw" not in request.GET and not way_out
    return render(request, "judging/finished.html", {**way_out, **context}, status=404 if is_gone else 200)


def kept_address(request: HttpRequest, token: str, secret: str) -> HttpResponse:
    """Answer at a Worker's address whose link no longer admits anyone. Withdrawing is all that it still allows."""
    with access_by_kept_address(token, secret) as (study, entrance), in_language_of(study):
        secret = current_secret(study, entrance, secret)
        if "withdraw" in request.GET or not participations_with(study, secret).exists():
            return withdrawal(request, study, entrance, secret)
        message = gettext("This link has expired or been replaced. Ask whoever invited you for a new one.")
        return notice(request, study, message, status=404, can_withdraw=True)


def _judge(request: HttpRequest, study: Study, entrance: Entrance | None, secret: str) -> HttpResponse:
    if "withdraw" in request.GET:
        return withdrawal(request, study, entrance, secret)
    step = _step(request)
    try:
        participation, refusal = _take(study, secret, step)
    except NotFound:
        return withdrawn(request, study, entrance, secret)
    design = design_of(study)
    last = participation.last if "change" in request.GET or participation.extras else None
    context = {
        "study": study,
        "compares": design.compares,
        "answered": participation.answered,
        "total": participation.limit,
        "can_change": bool(participation.last_id) and study.state != Study.State.CLOSED and not design.one_reading,
        "pay_if_stopping": participation.pay_if_stopping,
    }
    if refusal:
        return _refused_page(request, participation, context | {"refusal": refusal})
    if last and last.kind != Assignment.Kind.PAIR:
        feedback = practice_feedback(study, last.wanted) if last.kind == Assignment.Kind.PRACTICE else ""
        context |= {"feedback": feedback, "can_change": False}
    elif last and request.method == "GET" and "change" in request.GET and context["can_change"]:
        return pair_page(request, last, context | {"changing": True} | _as_answered(last))
    if participation.current and study.state == Study.State.OPEN:
        page = pair_page(request, participation.current, context)
        if "read" in step and request.headers.get("Sec-Fetch-Mode") == "navigate":
            # Without judge.js to empty it, the text's page could stay in the browser's cache for the Back button.
            page["Clear-Site-Data"] = '"cache"'
        return page
    outlook = _outlook(study, participation, stopped="stop" in step)
    return render(request, "judging/finished.html", {**context, "outlook": outlook, **way_out(study, participation)})


judge = worker_page(_judge, expired=kept_address)


def _take(study: Study, secret: str, step: dict[str, Any]) -> tuple[Participation, str]:
    """Take a Worker's step, and return their Participation with the reason why their answer was refused, if it was."""
    try:
        return advance(study=study, secret=secret, **step), ""
    except InputError as error:
        if "answer" not in step:
            raise
        return advance(study=study, secret=secret, report=step.get("report")), str(error)


def _refused_page(request: HttpRequest, participation: Participation, context: dict[str, Any]) -> HttpResponse:
    """Show the page of a refused answer again with what was entered, if the Worker can still answer it."""
    key, current, last = request.POST["assignment"], participation.current, participation.last
    is_changeable = bool(context["can_change"] and last and last.kind == Assignment.Kind.PAIR)
    if current and current.key == key:
        return pair_page(request, current, context | {"can_change": is_changeable})
    if last and last.key == key and is_changeable:
        return pair_page(request, last, context | {"changing": True})
    raise InputError(context["refusal"])


def _step(request: HttpRequest) -> dict[str, Any]:
    """Return what the Worker did, as the arguments of `advance`."""
    form, key = request.POST, request.POST.get("assignment", "")
    if request.method != "POST":
        return {}
    typed = form.get("problem", "").strip() or ("No reason given." if form.get("skip") == "report" else "")
    report = {"report": (key, typed)} if typed and key.isalnum() else {}
    if form.get("choice") in Choice.values and key.isalnum():
        return report | {"answer": (key, Choice(form["choice"])), "form": form.dict()}
    if "skip" in form and key.isalnum():
        return report | {"skip": key}
    if "stop" in form:
        return report | {"stop": True}
    if "read" in form and key.isalnum():
        return report | {"read": key, "form": form.dict()}
    if key.isalnum():
        return report | {"answer": (key, None), "form": form.dict()}
    raise InputError(gettext("Choose one of the four answers."))


def page_context(study: Study, assignment: Assignment) -> tuple[str, dict[str, Any]]:
    """Return the template of an Assignment's page, and what it shows of the Assignment.

    A closed book's page has either the text or the Questions, so that the browser never holds both.
    """
    design, is_pair = design_of(study), assignment.kind == Assignment.Kind.PAIR
    texts = shown_texts(study, assignment)
    has_no_text = not texts[1]
    is_closed_book = is_pair and study.closed_book and not has_no_text
    is_reading = is_closed_book and not assignment.read_at
    if is_closed_book and not is_reading:
        texts = ("", "")
    source = assignment.study_pair.source if assignment.study_pair else ""
    if assignment.kind == Assignment.Kind.CHECK and study.show_original:
        source = str(texts[1])  # A check must not stand out by its shape.
    context = {
        "compares": design.compares,
        "texts": texts,
        "source": source,
        "is_long": max(len(str(text)) for text in (source, *texts)) > LONG_CHARACTERS,
        "has_no_text": has_no_text,
        "is_reading": is_reading,
        "fields": design.fields(study, assignment) if is_pair and not is_reading else [],
        "key": assignment.key,
        "kind": assignment.kind,
        "choices": tuple(design.choice_labels(study).items()),
    }
    return "judging/pair.html" if design.compares else "judging/text.html", context


def pair_page(request: HttpRequest, assignment: Assignment, context: dict[str, Any]) -> HttpResponse:
    """Render an Assignment's page, filled in with the answers that are being changed or were just refused."""
    template, shown = page_context(context["study"], assignment)
    page = _USUALLY_BLANK | context | shown
    number = page["answered"] if page["changing"] else page["answered"] + 1
    # As text, the numbers are spared the template's slow formatting.
    page |= {"number": str(min(number, page["total"])), "total": str(page["total"]), "answered": str(page["answered"])}
    if page["refusal"]:
        form = request.POST.dict()
        page["unanswered"] = fill_in_as_sent(page["fields"], form)
        page |= {"rated_a": form.get("rating_a"), "rated_b": form.get("rating_b")}
    else:
        fill_in(page["fields"], page.get("answers", {}))
    return render(request, template, page, status=400 if page["refusal"] else 200)


def _as_answered(assignment: Assignment) -> dict[str, Any]:
    """Return a Worker's answers to an Assignment, for the page on which they change them."""
    judgement = assignment.judgements.filter(superseded=False).first()
    if judgement is None:
        return {}
    ratings = [str(judgement.original_rating), str(judgement.candidate_rating)]
    at_a, at_b = ratings if assignment.original_at_a else reversed(ratings)
    return {"chosen": judgement.choice, "rated_a": at_a, "rated_b": at_b, "answers": judgement.answers}


def _outlook(study: Study, participation: Participation, *, stopped: bool) -> str:
    if participation.paid:
        return "left" if stopped else "finished"
    excluded = study.exclusions.filter(worker=participation.worker_id, undone_at=None).exists()
    if study.state == Study.State.CLOSED or participation.answered >= participation.limit or excluded:
        return "finished"
    if study.state == Study.State.PAUSED:
        return "paused"
    if stopped:
        return "stopped"
    may_open = study.seats.filter(state__in=[Seat.State.HELD, Seat.State.WAITING])
    return "waiting" if may_open.exists() else "finished"
