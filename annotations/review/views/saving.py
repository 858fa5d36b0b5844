"""A form as a Save, and the screen on which a Reviewer chooses between two versions."""

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.utils.translation import gettext

from annotations.files.text import check_text
from annotations.models.review import Reviewer, WorkingCopy
from annotations.models.review.copies import MAX_PAGE_CHARACTERS
from annotations.models.review.rubrics import Answer
from annotations.review.actions import saving
from annotations.review.actions.queues import OutOfDate
from annotations.review.queries.versions import conflict_version, current_work, version_of
from annotations.review.views.answers import posted_answer
from annotations.review.views.screen import posted_number, screen
from annotations.review.views.wording import compared, worded_form
from simplifier.errors import InputError


class StalePage(OutOfDate):
    """The step came from a page that was out of date. A conflict's screen says so itself."""


def _posted_save(form: QueryDict, *, is_answer: bool, in_discussion: bool) -> saving.Save:
    page = form.get("page", "")
    check_text("The page’s name", page, MAX_PAGE_CHARACTERS)
    return saving.Save(
        number=posted_number(form, "item"),
        typed=posted_answer(form),
        replaces=form.get("version", ""),
        is_answer=is_answer,
        in_discussion=in_discussion,
        page=page,
        edit=posted_number(form, "edit") if page else 0,
    )


def keep_in_background(reviewer: Reviewer, form: QueryDict, *, in_discussion: bool = False) -> HttpResponse:
    """Answer the script's save: 204 with the new version, or 202 if its page is out of date. Either way it is safe."""
    save = _posted_save(form, is_answer=False, in_discussion=in_discussion)
    if saving.keep(reviewer, save):
        return HttpResponse(status=204, headers={"Version": version_of(save.typed)})
    return HttpResponse(status=202)


def keep_for_step(reviewer: Reviewer, form: QueryDict, *, is_answer: bool, in_discussion: bool = False) -> Answer:
    """Keep and return what a form holds, before its step is taken. An out-of-date page takes no step."""
    save = _posted_save(form, is_answer=is_answer, in_discussion=in_discussion)
    if not saving.keep(reviewer, save):
        raise StalePage(gettext("You have since worked on another device or tab, so that page changed nothing."))
    if is_answer and saving.storable(save.typed) != save.typed:
        raise InputError(gettext("The answer has a character that is not text."))
    return save.typed


def take_choice(reviewer: Reviewer, form: QueryDict) -> None:
    conflict_id, version = posted_number(form, "conflict"), form.get("version", "")
    saving.choose(reviewer, conflict_id, version, keep_current=form.get("choose") != "other")


def conflict_screen(request: HttpRequest, conflict: WorkingCopy, context: dict[str, Any]) -> HttpResponse:
    reviewer, item, rubric = conflict.reviewer, conflict.item, conflict.reviewer.queue.rubric
    work = current_work(reviewer, item, in_discussion=conflict.in_discussion)
    context |= {
        "conflict": conflict.pk,
        "version": conflict_version(conflict),
        "is_explained": isinstance(context["problem"], StalePage),
        "original": item.original,
        "rewrite": item.rewrite,
        "texts": compared(item.original, item.rewrite) if item.rewrite else None,
        "current": worded_form(rubric, item, work.typed) | {"is_answer": work.is_answer},
        "other": worded_form(rubric, item, conflict.typed) | {"is_answer": conflict.is_answer},
        "is_fixed": work.is_answer and item.discussed and not reviewer.adjudicates,
    }
    return screen(request, "review/conflict.html", context)
