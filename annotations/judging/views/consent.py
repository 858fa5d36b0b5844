"""A Worker's arrival: who they are, and whether they agree."""

import re
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext

from annotations.judging import admission
from annotations.judging.answers import TRAINING_ANSWERS
from annotations.judging.gates import Visitor, gate_of
from annotations.judging.views.base import filled_in, notice, worker_page
from annotations.models import Entrance, Route, Study
from annotations.models.tokens import digest, new_token
from annotations.models.workers import MAX_ID_CHARACTERS
from annotations.studies.designs import design_of
from annotations.studies.fields import fill_in_as_sent, plain_fields, read_fields
from simplifier.errors import InputError

REMEMBER_FOR = timedelta(days=90)


@worker_page
def consent(request: HttpRequest, study: Study, entrance: Entrance | None) -> HttpResponse:
    if entrance and (gate := gate_of(entrance)):
        arrival = gate.arrive(request, study, entrance)
        if not isinstance(arrival, Visitor):
            return arrival
        visitor = arrival
    elif entrance and entrance.route == Route.INVITATION:
        visitor = Visitor(entrance.name, admission.personal_secret(study, entrance))
    else:
        visitor = _self_declared(request, study, entrance)
    response = _respond(request, study, entrance, visitor)
    if visitor.cookie and "decline" not in request.GET:
        secure = settings.SESSION_COOKIE_SECURE
        response.set_cookie(
            visitor.cookie, visitor.secret, REMEMBER_FOR, path="/judge/", secure=secure, httponly=True, samesite="Lax"
        )
    return response


def _self_declared(request: HttpRequest, study: Study, entrance: Entrance | None) -> Visitor:
    worker_id = (
        request.GET.get(entrance.id_parameter if entrance else "worker") or request.POST.get("worker", "")
    ).strip()
    if len(worker_id) > MAX_ID_CHARACTERS or not worker_id.isprintable() or (entrance and not worker_id):
        raise InputError(gettext("This link has no valid worker ID. Please open it again from where you got it."))
    cookie = f"worker-{digest(str(study.pk), str(entrance and entrance.pk), worker_id)[:16]}"
    # The secret exists before consent is given, so a second click or a lost reply can't lock the Worker out.
    offered = (request.COOKIES.get(cookie, ""), request.POST.get("secret", ""), new_token())
    return Visitor(worker_id, next(each for each in offered if re.fullmatch(r"[0-9a-f]{32}", each)), cookie)


def _respond(request: HttpRequest, study: Study, entrance: Entrance | None, visitor: Visitor) -> HttpResponse:
    onward = redirect("judge", (entrance or study).token, visitor.secret)
    if admission.participations_with(study, visitor.secret).exists():
        return onward
    if "decline" in request.GET:
        leave_to = filled_in(entrance.screen_out_url, worker_id=visitor.worker_id) if entrance else ""
        note = gate.declining_note if (gate := gate_of(entrance)) else ""
        return render(request, "judging/declined.html", {"study": study, "note": note, "return_to": leave_to})
    if study.state == Study.State.PAUSED:
        return notice(request, study, gettext("This study is paused and is not taking new workers."))
    if study.state == Study.State.CLOSED or (entrance and entrance.revoked):
        return notice(request, study, gettext("This study is closed and is not taking new workers."))
    context = consent_context(study, entrance)
    context.update(secret=visitor.secret, worker_id=visitor.worker_id)
    if request.method != "POST":
        return render(request, "judging/consent.html", context)
    form = request.POST.dict()
    training = TRAINING_ANSWERS.get(form.get("training", ""))
    try:
        if context["screens"] and training is None:
            raise InputError(gettext("Please say whether you have medical training."))
        profile = read_fields(context["questionnaire"], form)
    except InputError as error:
        context |= {name: form.get(name, "") for name in ("training", "first_language")}
        context |= {"refusal": str(error), "unanswered": fill_in_as_sent(context["questionnaire"], form)}
        return render(request, "judging/consent.html", context, status=400)
    admission.give_consent(
        study=study,
        entrance=entrance,
        worker_id=visitor.worker_id or f"anonymous-{digest(visitor.secret)[:16]}",
        secret=visitor.secret,
        medical_training=training if context["screens"] or study.background else None,
        first_language=form.get("first_language", "") if study.background else "",
        profile=profile,
    )
    return onward


def consent_context(study: Study, entrance: Entrance | None) -> dict[str, Any]:
    paid = bool(entrance and entrance.paid)
    return {
        "study": study,
        "total": admission.pair_limit(study, entrance),
        "compares": design_of(study).compares,
        "has_right_answers": design_of(study).has_text_questions,
        "questionnaire": plain_fields(study.questionnaire, prefix="about"),
        "paid": paid,
        "screens": paid and study.lay_only,
        "checked": study.checks_attention(paid=paid),
    }
