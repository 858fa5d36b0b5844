"""What a Reviewer's pages share. Their secret is in the path, so they need no session and no CSRF token."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.translation import get_language_info, gettext, override
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from annotations.core.access import NotFound, access_by_invitation
from annotations.core.pages import View
from annotations.models.review import Reviewer
from annotations.review.actions.queues import OutOfDate, set_language
from annotations.review.queries.reviewer import last_step, own_progress
from annotations.review.queries.versions import answer_version
from simplifier.config import LANGUAGES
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
                with override(reviewer.language):
                    try:
                        return view(request, reviewer)
                    except InputError as error:
                        return _notice(request, str(error), [reviewer.language], 409)
        except NotFound as error:
            # Nobody is known behind such a link, so neither is their language.
            return _notice(request, str(error), list(LANGUAGES), 404)

    return guarded


def _notice(request: HttpRequest, problem: str, languages: list[str], status: int) -> HttpResponse:
    problems = [(code, override(code)(gettext)(problem)) for code in languages]
    return render(request, "review/notice.html", {"problems": problems}, status=status)


def screen_context(reviewer: Reviewer, problem: InputError | None) -> dict[str, Any]:
    queue, last = reviewer.queue, last_step(reviewer)
    return {
        "reviewer": reviewer,
        "rubric": queue.rubric,
        "of_links": bool(queue.corpus_id),
        "text_language": queue.texts.language,
        "other_language": get_language_info(next(code for code in LANGUAGES if code != reviewer.language)),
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
    value = form.get(field, "")
    if not (value.isdecimal() and len(value) < 10):
        raise InputError(gettext("The form names no item. Reload the page."))
    return int(value)
