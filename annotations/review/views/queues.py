"""Running a Queue: its people, progress, agreement and Items."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotations.core.access import role_of
from annotations.core.forms import checked
from annotations.core.pages import View, member_page, page_of, public_address, show, user_of
from annotations.models.review import Queue, Reviewer
from annotations.operations import Role
from annotations.review.actions.queues import OutOfDate, change_queue, invite
from annotations.review.forms import InviteForm, SplitForm
from annotations.review.queries.queues import (
    FILTERS,
    describe_items,
    matching_items,
    missing_people,
    queue_summary,
    reviewer_progress,
    reviews_response,
)
from annotations.review.queries.samples import queues_of
from annotations.review.rubrics import rubric_of
from annotations.review.rubrics.link import yield_rows
from annotations.review.views.wording import ALL_REASONS, compared, filter_texts, label_text, worded
from simplifier.config import LANGUAGES


def _show(request: HttpRequest, template: str, queue: Queue, **context: Any) -> HttpResponse:
    queues = queues_of(queue.sample) if queue.sample else []
    return show(request, template, queue.project, queue=queue, sample=queue.sample, queues=queues, **context)


@member_page(Queue, GET=Role.VIEWER)
def queue(request: HttpRequest, queue: Queue) -> HttpResponse:
    summary, is_owner = queue_summary(queue), role_of(user_of(request), queue.project_id) == Role.OWNER
    reasons = summary.get("links", summary).get("reasons", {})
    return _show(
        request,
        "review/queue.html" if queue.sample else "review/links.html" if queue.corpus else "review/writing.html",
        queue,
        summary=summary,
        labels=[(label, label_text(rubric_of(queue), label), count) for label, count in summary["labels"].items()],
        reasons=[(reason, ALL_REASONS[reason], count) for reason, count in reasons.items() if count],
        reviewers=reviewer_progress(queue, with_links=is_owner, address=public_address(request)),
        address=public_address(request),
        link_is_local=not settings.PUBLIC_URL,
        page=page_of(request, summary.get("terms", [])),
        split_form=SplitForm(),
        languages=LANGUAGES,
        yields=yield_rows(summary["links"]) if queue.corpus else [],
        missing=missing_people(summary),
        is_started=any(summary["labels"].values()),
    )


@member_page(Queue, GET=Role.VIEWER)
def items(request: HttpRequest, queue: Queue) -> HttpResponse:
    filters = {name: request.GET[name] for name in FILTERS if name in request.GET}
    page = page_of(request, matching_items(queue, filters))
    rows = describe_items(queue, list(page))
    for row in rows:
        row["texts"] = compared(row["original"], row["rewrite"]) if "rewrite" in row else None
        row["system_names"] = row.get("document") or ", ".join(row.get("systems", ()))
        for review in row["reviews"]:
            review["answer"] = worded(rubric_of(queue), review["label"], review["details"])
    return _show(request, "review/items.html", queue, page=page, rows=rows, filters=filter_texts(queue, filters))


@member_page(Queue, GET=Role.VIEWER)
def export(request: HttpRequest, queue: Queue, format: str) -> StreamingHttpResponse:
    return reviews_response(queue, format)


@member_page(Queue, POST=Role.RESEARCHER)
def change(request: HttpRequest, queue: Queue, closed: bool) -> HttpResponse:
    change_queue(queue, closed=closed)
    return redirect("queue", queue.pk)


@member_page(Queue, POST=Role.RESEARCHER)
def guidance(request: HttpRequest, queue: Queue) -> HttpResponse:
    typed = request.POST.get("guidance")
    try:
        change_queue(queue, guidance=typed, guidance_version=request.POST.get("guidance_version", ""))
    except OutOfDate:
        response = _show(request, "review/guidance.html", queue, typed=typed, summary=queue_summary(queue))
        response.status_code = 409
        return response
    messages.success(request, "The guidance is saved. Reviewers see it under the guideline from their next item.")
    return redirect("queue", queue.pk)


@member_page(Queue, POST=Role.OWNER)
def invite_person(request: HttpRequest, queue: Queue) -> HttpResponse:
    return _to_person(invite(queue, **checked(InviteForm(request.POST))))


def _to_person(reviewer: Reviewer) -> HttpResponse:
    query, fragment = {"person": reviewer.pk}, f"person-{reviewer.pk}"
    return redirect(reverse("queue", args=[reviewer.queue_id], query=query, fragment=fragment))


def link_step(action: Callable[[Reviewer], None]) -> View:
    @member_page(Reviewer, POST=Role.OWNER)
    def view(request: HttpRequest, reviewer: Reviewer) -> HttpResponse:
        action(reviewer)
        return _to_person(reviewer)

    return view
