"""Where a Batch's two Reviewers talk over the Links that they disagree on."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotations.actions.review.links import discuss, open_discussion
from annotations.models.review import Reviewer
from annotations.queries.review.discussion import awaits
from annotations.web.review.answers import posted_answer
from annotations.web.review.links import link_context
from annotations.web.review.screen import answers_shown, posted_number, reviewer_page, screen_context
from simplifier.errors import InputError


@reviewer_page
def discussion(request: HttpRequest, reviewer: Reviewer) -> HttpResponse:
    """One Item at a time: the one that the form names, or the next that awaits this Reviewer."""
    form, problem = request.POST, None
    if "keep" in form:
        return HttpResponse(status=409)  # An unsent remark stays in the browser.
    number = posted_number(form, "item") if "item" in form else 0
    is_step = number and form.keys().isdisjoint(("show", "whole", "language"))
    if is_step:
        try:
            discuss(reviewer, number, posted_answer(form), refer="refer" in form)
        except InputError as refusal:
            problem = refusal
    items = open_discussion(reviewer)
    theirs = [each for each in items if awaits(reviewer, each)]
    rows = [{"item": each, "awaits": each in theirs} for each in items]
    wanted = posted_number(form, "show") if "show" in form else number if problem or not is_step else 0
    item = next((each for each in items if each.number == wanted), theirs[0] if theirs else None)
    context = screen_context(reviewer, problem) | {"discussion": True, "rows": rows}
    if item:
        typed = posted_answer(form) if item.number == number and (problem or not is_step) else {}
        context |= link_context(reviewer, item, typed, whole="whole" in form) | {
            "answers": answers_shown(reviewer, item),
            "for_doctor": item.for_doctor,
        }
    template = "review/rubrics/link.html" if item else "review/discussed.html"
    return render(request, template, context, status=400 if problem else 200)
