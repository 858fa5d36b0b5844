"""The page on which a Reviewer answers, and the parts of it that the discussion of a Corpus shares.

The Reviewer's secret is in the path, so these pages need no session and no CSRF token.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from annotations.core.access import NotFound, access_by_invitation
from annotations.core.pages import View
from annotations.core.wording import SHIPPED, in_language
from annotations.files.text import NOT_TEXT
from annotations.languages.queries import language_choices
from annotations.models.review import MAX_PAGE_CHARACTERS, Hold, Reviewer, WorkingCopy
from annotations.review.actions import reviewing, saving
from annotations.review.actions.queues import OutOfDate, lock_queue, set_language
from annotations.review.queries.reviewer import (
    answer_version,
    conflict_version,
    current_work,
    dispute_version,
    disputed_answers,
    last_step,
    minutes_for,
    more_may_come,
    next_conflict,
    own_progress,
    version_of,
)
from annotations.review.rubrics import (
    Answer,
    compared,
    rubric_of,
)
from simplifier.errors import InputError

ReviewerView = Callable[[HttpRequest, Reviewer], HttpResponse]


def reviewer_page(view: ReviewerView) -> View:
    """Give the view the Reviewer whose link it is, in their language."""

    @csrf_exempt
    @never_cache
    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def guarded(request: HttpRequest, token: str) -> HttpResponse:
        try:
            with access_by_invitation(token) as reviewer:
                set_language(reviewer, request.POST.get("language", ""))
                with in_language(reviewer.language):
                    try:
                        return view(request, reviewer)
                    except InputError as error:
                        return _notice(request, str(error), [reviewer.language], 409)
        except NotFound as error:
            # Nobody is known behind such a link, so neither is their language.
            return _notice(request, str(error), list(SHIPPED), 404)

    return guarded


def _said_in(language: str, message: str) -> str:
    with in_language(language):
        return gettext(message)


def _notice(request: HttpRequest, problem: str, languages: list[str], status: int) -> HttpResponse:
    problems = [(code, _said_in(code, problem)) for code in languages]
    return render(request, "review/notice.html", {"problems": problems}, status=status)


def screen_context(reviewer: Reviewer, problem: InputError | None) -> dict[str, Any]:
    queue, last = reviewer.queue, last_step(reviewer)
    return {
        "reviewer": reviewer,
        "rubric": rubric_of(queue),
        "of_corpus": bool(queue.corpus_id),
        "text_language": queue.texts.language,
        "languages": language_choices() | SHIPPED,
        "guidance": queue.guidance,
        "progress": own_progress(reviewer),
        "last": last,
        "last_version": answer_version(reviewer, last) if last else "",
        "problem": problem,
    }


def screen(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    """Render a screen. The script stays on an Item's form after a 400, and shows the new screen after a 409."""
    problem = context["problem"]
    status = 409 if isinstance(problem, OutOfDate) else 400 if problem else 200
    return render(request, template, context, status=status)


def posted_number(form: QueryDict, field: str) -> int:
    """Return a form's field as a number, and refuse anything else."""
    value = form.get(field, "")
    if not (value.isdecimal() and len(value) < 10):
        raise InputError(gettext("The form names no item. Reload the page."))
    return int(value)


class StalePage(OutOfDate):
    """The step came from a page that was out of date. A conflict's screen says so itself."""


def _posted_save(reviewer: Reviewer, form: QueryDict, *, is_answer: bool, in_discussion: bool) -> saving.Save:
    page = form.get("page", "")
    if len(page) > MAX_PAGE_CHARACTERS or NOT_TEXT.search(page):
        raise InputError(gettext("The form names no item. Reload the page."))
    return saving.Save(
        number=posted_number(form, "item"),
        # Without its blank fields, an untouched form gives an empty Answer.
        typed={name: value for name, value in rubric_of(reviewer.queue).posted(form).items() if value},
        replaces=form.get("version", ""),
        is_answer=is_answer,
        in_discussion=in_discussion,
        page=page,
        edit=posted_number(form, "edit") if page else 0,
    )


def keep_in_background(reviewer: Reviewer, form: QueryDict, *, in_discussion: bool = False) -> HttpResponse:
    """Answer the script's save: 204 with the new version, or 202 if its page is out of date. Either way it is safe."""
    save = _posted_save(reviewer, form, is_answer=False, in_discussion=in_discussion)
    if saving.keep(reviewer, save):
        return HttpResponse(status=204, headers={"Version": version_of(save.typed)})
    return HttpResponse(status=202)


def keep_for_step(reviewer: Reviewer, form: QueryDict, *, is_answer: bool, in_discussion: bool = False) -> Answer:
    """Keep and return what a form holds, before its step is taken. An out-of-date page takes no step."""
    save = _posted_save(reviewer, form, is_answer=is_answer, in_discussion=in_discussion)
    if not saving.keep(reviewer, save):
        raise StalePage(gettext("You have since worked on another device or tab, so that page changed nothing."))
    if is_answer and saving.storable(save.typed) != save.typed:
        raise InputError(gettext("The answer has a character that is not text."))
    return save.typed


def take_choice(reviewer: Reviewer, form: QueryDict) -> None:
    conflict_id, version = posted_number(form, "conflict"), form.get("version", "")
    saving.choose(reviewer, conflict_id, version, keep_current=form.get("choose") != "other")


def conflict_screen(request: HttpRequest, conflict: WorkingCopy, context: dict[str, Any]) -> HttpResponse:
    reviewer, item, rubric = conflict.reviewer, conflict.item, rubric_of(conflict.reviewer.queue)
    work = current_work(reviewer, item, in_discussion=conflict.in_discussion)
    context |= {
        "conflict": conflict.pk,
        "version": conflict_version(conflict),
        "is_explained": isinstance(context["problem"], StalePage),
        "original": item.original,
        "rewrite": item.rewrite,
        "texts": compared(item.original, item.rewrite) if item.rewrite else None,
        "current": {**rubric.worded_form(item, work.typed), "is_answer": work.is_answer},
        "other": {**rubric.worded_form(item, conflict.typed), "is_answer": conflict.is_answer},
        "is_fixed": work.is_answer and item.discussed and not reviewer.adjudicates,
    }
    return screen(request, "review/conflict.html", context)


# The buttons of every rubric that send the form without giving it as the answer.
_OTHER_STEPS = ("skip", "draft", "undo", "language", "later")


@reviewer_page
def review(request: HttpRequest, reviewer: Reviewer) -> HttpResponse:
    """Take the step that the form asks for, if any, and show the Reviewer's next Item."""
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
    context |= _form_context(hold, form)
    context["minutes"] = minutes_for(reviewer, context["progress"]["left"])
    return screen(request, rubric_of(reviewer.queue).template, context)


def _form_context(hold: Hold, form: QueryDict) -> dict[str, Any]:
    """Return all that a rubric's template is given of the Item in hand."""
    reviewer, item = hold.reviewer, hold.item
    work = current_work(reviewer, item)
    return {
        "number": item.number,
        "typed": work.typed,
        "version": work.version,
        "seen": dispute_version(reviewer, item),
        **rubric_of(reviewer.queue).form_context(hold, work.typed, disputed_answers(reviewer, item), form),
    }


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
    rubric, number = rubric_of(reviewer.queue), posted_number(form, "item")
    is_answer = form.keys().isdisjoint([*_OTHER_STEPS, *rubric.passive_buttons, *rubric.buttons])
    answer = keep_for_step(reviewer, form, is_answer=is_answer)
    if is_answer:
        rubric.check_form(form)
        reviewing.give_review(reviewer, number, answer, seen=form.get("seen"))
    elif "skip" in form:
        reviewing.skip(reviewer, number)
    elif "draft" in form:
        reviewing.take_draft(reviewer, number)
    elif pressed := [button for name, button in rubric.buttons.items() if name in form]:
        return pressed[0](reviewer, number, answer)
    elif "later" in form:
        return gettext("What you typed is kept. Your link shows it on any device.")
    return None
