"""The Reviewer's one page. Their secret is in its path, so it needs no session and no CSRF token."""

from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from annotations.access import NotFound, access_by_invitation
from annotations.actions.review import reviewing
from annotations.models.review import Reviewer
from annotations.queries.review.reviewer import disputed_answers, last_step, own_progress
from annotations.web.review.answers import form_context, posted_answer
from annotations.web.review.wording import worded
from simplifier.errors import InputError


@csrf_exempt
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def review(request: HttpRequest, token: str) -> HttpResponse:
    try:
        with access_by_invitation(token) as reviewer:
            if "keep" in request.POST:
                kept = reviewing.keep_typed(reviewer, _number(request.POST, "item"), posted_answer(request.POST))
                return HttpResponse(status=204 if kept else 409)
            return _screen(request, reviewer)
    except InputError as error:
        status = 404 if isinstance(error, NotFound) else 409
        return render(request, "review/notice.html", {"problem": error}, status=status)


def _screen(request: HttpRequest, reviewer: Reviewer) -> HttpResponse:
    problem = None
    with transaction.atomic():  # One commit for the step and the next Item.
        reviewing.take_turn(reviewer)
        try:
            _take_step(reviewer, request.POST)
        except InputError as refusal:
            problem = refusal
        hold = reviewing.next_hold(reviewer)
    queue = reviewer.queue
    context: dict[str, Any] = {
        "reviewer": reviewer,
        "rubric": queue.rubric,
        "language": queue.dataset.language,
        "guidance": queue.guidance,
        "progress": own_progress(reviewer),
        "last": last_step(reviewer),
        "problem": problem,
    }
    if hold:
        answers = [worded(queue.rubric, each.label, each.details) for each in disputed_answers(reviewer, hold.item)]
        context |= form_context(hold) | {"answers": answers}
    template = f"review/rubrics/{queue.rubric_name}.html" if hold else "review/finished.html"
    return render(request, template, context, status=400 if problem else 200)


def _take_step(reviewer: Reviewer, form: QueryDict) -> None:
    if "item" in form:
        number, answer = _number(form, "item"), posted_answer(form)
        reviewing.keep_typed(reviewer, number, answer)
        if "skip" in form:
            reviewing.skip(reviewer, number)
        elif "draft" in form:
            reviewing.take_draft(reviewer, number)
        elif "undo" not in form:
            reviewing.give_review(reviewer, number, answer)
    if "undo" in form:
        reviewing.undo(reviewer, _number(form, "undo"))
    elif "revisit" in form:
        reviewing.revisit_skipped(reviewer)


def _number(form: QueryDict, field: str) -> int:
    value = form.get(field, "")
    if not (value.isdecimal() and len(value) < 10):
        raise InputError("The form names no item. Reload the page.")
    return int(value)
