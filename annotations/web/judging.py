"""A Worker's pages once they have agreed."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext

from annotations.access import NotFound
from annotations.actions.admission import participations_with
from annotations.actions.judging import advance
from annotations.actions.privacy import withdraw
from annotations.files.responses import ratings_in
from annotations.models import Assignment, Choice, Entrance, Participation, Route, Seat, Study
from annotations.platforms.link.extras import PRACTICE, shown_texts
from annotations.queries.reuse import linked_studies
from annotations.web.worker_pages import completion, filled_in, worker_page
from simplifier.errors import InputError


@worker_page
def judge(request: HttpRequest, study: Study, entrance: Entrance | None, secret: str) -> HttpResponse:
    if "withdraw" in request.GET:
        return _withdrawal(request, study, secret)
    step = _step(request, study)
    participation = advance(study=study, secret=secret, **step)
    last = participation.last if "change" in request.GET or participation.extras else None
    context = {
        "study": study,
        "answered": participation.answered,
        "total": participation.limit,
        "can_change": participation.last_id is not None and study.state != Study.State.CLOSED,
    }
    if last and last.kind == Assignment.Kind.PRACTICE:
        context |= {"feedback": PRACTICE[last.wanted].feedback, "can_change": False}
    elif last and request.method == "GET" and "change" in request.GET and context["can_change"]:
        return _pair(request, last, context | {"changing": True, "chosen": _chosen(last)})
    if participation.current and study.state == Study.State.OPEN:
        return _pair(request, participation.current, context)
    outlook = _outlook(study, participation, stopped="stop" in step)
    return render(request, "judge/finished.html", context | {"outlook": outlook} | _way_out(study, participation))


def _step(request: HttpRequest, study: Study) -> dict[str, Any]:
    form, key = request.POST, request.POST.get("assignment", "")
    if request.method != "POST":
        return {}
    if form.get("choice") in Choice.values and key.isalnum():
        return {"answer": (key, Choice(form["choice"])), "ratings": ratings_in(form.dict()) if study.ratings else None}
    if "skip" in form and key.isalnum():
        report = form.get("problem", "").strip()
        return {"skip": (key, report or ("No reason given." if form["skip"] == "report" else ""))}
    if "stop" in form:
        return {"stop": True}
    raise InputError(gettext("Choose one of the four answers."))


def _pair(request: HttpRequest, assignment: Assignment, context: dict[str, Any]) -> HttpResponse:
    shown = {
        "texts": shown_texts(assignment),
        "key": assignment.key,
        "kind": assignment.kind,
        "choices": tuple(Choice),
    }
    number = min(context["answered"] + (not context.get("changing")), context["total"])
    return render(request, "judge/pair.html", context | shown | {"number": number})


def _chosen(assignment: Assignment) -> str:
    return (
        assignment.given
        or assignment.judgements.filter(superseded=False).values_list("choice", flat=True).first()
        or ""
    )


def _outlook(study: Study, participation: Participation, *, stopped: bool) -> str:
    excluded = study.exclusions.filter(worker=participation.worker_id, undone_at=None).exists()
    if (
        study.state == Study.State.CLOSED
        or participation.answered >= participation.limit
        or participation.paid
        or excluded
    ):
        return "finished"
    if study.state == Study.State.PAUSED:
        return "paused"
    if stopped:
        return "stopped"
    may_open = study.seats.filter(state__in=[Seat.State.HELD, Seat.State.WAITING])
    return "waiting" if may_open.exists() else "finished"


def _way_out(study: Study, participation: Participation) -> dict[str, str]:
    entrance, worker_id = participation.entrance, participation.worker.external_id
    if participation.paid and study.lay_only and participation.medical_training and entrance:
        # A panel's completion address must never be used for a screen-out. Prolific's screen-outs have to be paid.
        if entrance.route == Route.PANEL:
            return {"outlook": "screened", "return_to": filled_in(entrance.screen_out_url, worker_id=worker_id)}
        return {"outlook": "screened"} | completion(entrance)
    if entrance and entrance.route == Route.INVITATION:
        return {}
    return completion(entrance, worker_id=worker_id, own_code=participation.completion_code)


def _withdrawal(request: HttpRequest, study: Study, secret: str) -> HttpResponse:
    participation = participations_with(study, secret).first()
    if participation is None:
        raise NotFound(gettext("This judging link is not valid."))
    if request.method != "POST":
        about = {"study": study, "paid": participation.paid, "is_linked": len(linked_studies([study.pk])) > 1}
        return render(request, "judge/withdraw.html", about)
    participation = advance(study=study, secret=secret, stop=True)
    way_out = _way_out(study, participation) if participation.paid else {}
    is_whole = withdraw(study=study, worker=participation.worker, secrets=[secret, *request.COOKIES.values()])
    context = {"study": study, "earlier_answers_kept": not is_whole}
    return render(request, "judge/finished.html", context | way_out | {"outlook": "withdrawn"})
