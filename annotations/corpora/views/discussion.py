"""Where a Batch's two Reviewers talk over the Links that they disagree on."""

from django.http import HttpRequest, HttpResponse, QueryDict
from django.utils.translation import gettext

from annotations.corpora.reviewing import discuss, open_discussion
from annotations.models.review import Reviewer
from annotations.review.queries.reviewer import awaits, current_work, next_conflict, proposal_version, unsent_items
from annotations.review.rubrics.link import link_context
from annotations.review.views.reviewer import (
    conflict_screen,
    keep_for_step,
    keep_in_background,
    posted_number,
    reviewer_page,
    screen,
    screen_context,
    take_choice,
)
from simplifier.errors import InputError

# The buttons that send the form without saying anything to the other Reviewer.
_SILENT_STEPS = ("show", "whole", "language", "later")


@reviewer_page
def discussion(request: HttpRequest, reviewer: Reviewer) -> HttpResponse:
    """Show one Item: the one that the form asks for, one with an unsent comment, or the next that awaits them."""
    form, problem = request.POST, None
    if "keep" in form:
        return keep_in_background(reviewer, form, in_discussion=True)
    try:
        _take_step(reviewer, form)
    except InputError as refusal:
        problem = refusal
    items = {each.number: each for each in open_discussion(reviewer)}
    context = screen_context(reviewer, problem) | {"discussion": True}
    if conflict := next_conflict(reviewer, in_discussion=True):
        return conflict_screen(request, conflict, context)
    theirs, unsent = [number for number, each in items.items() if awaits(reviewer, each)], unsent_items(reviewer)
    context["rows"] = [
        {"item": each, "awaits": number in theirs, "is_unsent": number in unsent} for number, each in items.items()
    ]
    wanted = [*_asked_for(form, unsent, is_refused=problem is not None), *theirs]
    item = next((items[number] for number in wanted if number in items), None)
    if item is None:
        return screen(request, "review/discussed.html", context)
    work = current_work(reviewer, item, in_discussion=True)
    context |= link_context(reviewer, item, work.typed, whole="whole" in form) | {
        "number": item.number,
        "typed": work.typed,
        "version": work.version,
        "seen": proposal_version(reviewer, item),
        "for_doctor": item.for_doctor,
    }
    if "later" in form and not problem:
        context["success"] = gettext("What you typed is kept. Your link shows it on any device.")
    return screen(request, "review/rubrics/link.html", context)


def _take_step(reviewer: Reviewer, form: QueryDict) -> None:
    if "choose" in form:
        take_choice(reviewer, form)
    elif "item" in form:
        is_sent = form.keys().isdisjoint(_SILENT_STEPS)
        answer = keep_for_step(reviewer, form, is_answer=is_sent, in_discussion=True)
        if is_sent:
            discuss(reviewer, posted_number(form, "item"), answer, seen=form.get("seen", ""), refer="refer" in form)


def _asked_for(form: QueryDict, unsent: list[int], *, is_refused: bool) -> list[int]:
    """Return the numbers of the Items to show before those that await the Reviewer."""
    if "show" in form and not is_refused:
        return [posted_number(form, "show")]
    if "item" not in form:
        return unsent
    has_moved_on = form.keys().isdisjoint(_SILENT_STEPS) and not is_refused
    return [] if has_moved_on else [posted_number(form, "item")]
