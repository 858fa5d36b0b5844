"""The page on which a Reviewer answers."""

from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.translation import gettext

from annotations.actions.review import links, reviewing
from annotations.models.review import Reviewer
from annotations.queries.review.reviewer import minutes_for, more_may_come
from annotations.web.review.answers import form_context, posted_answer
from annotations.web.review.screen import answers_shown, posted_number, reviewer_page, screen_context
from simplifier.errors import InputError


@reviewer_page
def review(request: HttpRequest, reviewer: Reviewer) -> HttpResponse:
    form, problem = request.POST, None
    if "keep" in form:
        kept = reviewing.keep_typed(reviewer, posted_number(form, "item"), posted_answer(form))
        return HttpResponse(status=204 if kept else 409)
    with transaction.atomic():  # One commit for the step and the next Item.
        reviewing.take_turn(reviewer)
        try:
            _take_step(reviewer, form)
        except InputError as refusal:
            problem = refusal
        hold = reviewing.next_hold(reviewer)
    context = screen_context(reviewer, problem)
    if "add" in form and not problem:
        context["success"] = gettext("That link is in the review now. Go on with this pair.")
    if hold:
        context |= form_context(hold, whole="whole" in form) | {"answers": answers_shown(reviewer, hold.item)}
        context["minutes"] = minutes_for(reviewer, context["progress"]["left"])
    else:
        context["is_over"] = not context["progress"]["left"] and not more_may_come(reviewer)
    template = f"review/rubrics/{reviewer.queue.rubric_name}.html" if hold else "review/finished.html"
    return render(request, template, context, status=400 if problem else 200)


def _take_step(reviewer: Reviewer, form: QueryDict) -> None:
    if "item" in form:
        number, answer = posted_number(form, "item"), posted_answer(form)
        reviewing.keep_typed(reviewer, number, answer)
        if "skip" in form:
            reviewing.skip(reviewer, number)
        elif "draft" in form:
            reviewing.take_draft(reviewer, number)
        elif "add" in form:
            links.add_link(reviewer, number, answer)
        elif "refer" in form:
            links.refer_to_doctor(reviewer, number, answer.get("comment", ""))
        elif form.keys().isdisjoint(("undo", "language", "whole")):
            reviewing.give_review(reviewer, number, answer)
    if "undo" in form:
        reviewing.undo(reviewer, posted_number(form, "undo"))
    elif "revisit" in form:
        reviewing.revisit_skipped(reviewer)
