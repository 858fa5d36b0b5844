"""The page on which a Reviewer answers."""

from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.utils.translation import gettext

from annotations.corpora import reviewing as corpora_reviewing
from annotations.models.review import Reviewer
from annotations.review.actions import reviewing
from annotations.review.actions.queues import lock_queue
from annotations.review.queries.reviewer import minutes_for, more_may_come
from annotations.review.queries.versions import next_conflict
from annotations.review.views.answers import form_context, require_new_senses
from annotations.review.views.saving import conflict_screen, keep_for_step, keep_in_background, take_choice
from annotations.review.views.screen import posted_number, reviewer_page, screen, screen_context
from simplifier.errors import InputError

# The buttons that send the form without giving it as the answer.
_OTHER_STEPS = ("skip", "draft", "correct", "add", "refer", "undo", "language", "whole", "later")


@reviewer_page
def review(request: HttpRequest, reviewer: Reviewer) -> HttpResponse:
    form, problem, success = request.POST, None, None
    if "keep" in form:
        return keep_in_background(reviewer, form)
    with transaction.atomic():  # One commit for the step and the next Item.
        lock_queue(reviewer.queue)
        try:
            success = _take_step(reviewer, form)
        except InputError as refusal:
            problem = refusal
        conflict = next_conflict(reviewer)
        hold = None if conflict or reviewer.queue.closed else reviewing.next_hold(reviewer)
    reviewing.require_open(reviewer.queue)  # After the commit, so that what was typed is kept.
    context = screen_context(reviewer, problem)
    context["success"] = success
    if conflict:
        return conflict_screen(request, conflict, context)
    if hold is None:
        context["is_over"] = not context["progress"]["left"] and not more_may_come(reviewer)
        return screen(request, "review/finished.html", context)
    context |= form_context(hold, whole="whole" in form)
    context["minutes"] = minutes_for(reviewer, context["progress"]["left"])
    return screen(request, f"review/rubrics/{reviewer.queue.rubric_name}.html", context)


def _take_step(reviewer: Reviewer, form: QueryDict) -> str | None:
    """Do what the pressed button asks, and return the message that confirms it, if it has one."""
    success = _step_on_item(reviewer, form) if "item" in form else None
    if "undo" in form:
        reviewing.undo(reviewer, posted_number(form, "undo"), form.get("last_version", ""))
    elif "revisit" in form:
        reviewing.revisit_skipped(reviewer)
    elif "choose" in form:
        take_choice(reviewer, form)
    return success


def _step_on_item(reviewer: Reviewer, form: QueryDict) -> str | None:
    number, is_answer = posted_number(form, "item"), form.keys().isdisjoint(_OTHER_STEPS)
    answer = keep_for_step(reviewer, form, is_answer=is_answer)
    if is_answer:
        require_new_senses(form)
        reviewing.give_review(reviewer, number, answer, seen=form.get("seen"))
    elif "skip" in form:
        reviewing.skip(reviewer, number)
    elif "draft" in form:
        reviewing.take_draft(reviewer, number)
    elif "refer" in form:
        corpora_reviewing.refer_to_doctor(reviewer, number, answer.get("comment", ""))
    elif "add" in form:
        if corpora_reviewing.add_link(reviewer, number, answer):
            return gettext("That link is in the review now. Go on with this pair.")
        return gettext("You or the reviewers of its batch have accepted that link already. Go on with this pair.")
    elif "later" in form:
        return gettext("What you typed is kept. Your link shows it on any device.")
    return None
