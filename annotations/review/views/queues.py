"""The pages on which researchers run a Queue: its people, progress, agreement and Items."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotations.core.forms import checked
from annotations.core.pages import View, member_page, page_of, public_address, show, user_of
from annotations.languages.queries import language_choices
from annotations.models.review import Queue, Reviewer
from annotations.operations import READ
from annotations.review.actions.queues import OutOfDate, change_queue, invite
from annotations.review.forms import InviteForm, SplitForm
from annotations.review.operations import (
    CHANGE_QUEUE,
    INVITE_REVIEWER,
    MANAGE_LINK,
)
from annotations.review.queries.queues import (
    describe_items,
    filter_texts,
    item_filters,
    matching_items,
    may_see_links,
    missing_people,
    queue_summary,
    reviewer_progress,
    reviews_response,
)
from annotations.review.queries.samples import queues_of
from annotations.review.rubrics import (
    Rubric,
    compared,
    rubric_of,
)


def _show(request: HttpRequest, template: str, queue: Queue, **context: Any) -> HttpResponse:
    context |= {"queue": queue, "rubric": rubric_of(queue), "sample": queue.sample}
    return show(request, template, queue.project, queues=queues_of(queue.sample) if queue.sample else [], **context)


@member_page(Queue, GET=READ)
def queue(request: HttpRequest, queue: Queue) -> HttpResponse:
    summary, with_links = queue_summary(queue), may_see_links(user_of(request), queue)
    rubric = rubric_of(queue)
    return _show(
        request,
        rubric.queue_template,
        queue,
        summary=summary,
        labels=[(label, rubric.label_text(label), count) for label, count in summary["labels"].items()],
        reviewers=reviewer_progress(queue, with_links=with_links, address=public_address(request)),
        address=public_address(request),
        link_is_local=not settings.PUBLIC_URL,
        split_form=SplitForm(),
        languages=language_choices(),
        missing=missing_people(queue, summary),
        is_started=any(summary["labels"].values()),
        **rubric.queue_context(summary, partial(page_of, request)),
    )


@member_page(Queue, GET=READ)
def items(request: HttpRequest, queue: Queue) -> HttpResponse:
    filters = {name: request.GET[name] for name in item_filters() if name in request.GET}
    page = page_of(request, matching_items(queue, filters))
    rows = [_item_row(rubric_of(queue), each) for each in describe_items(queue, list(page))]
    return _show(request, "review/items.html", queue, page=page, rows=rows, filters=filter_texts(queue, filters))


def _item_row(rubric: Rubric, item: Mapping[str, Any]) -> dict[str, Any]:
    return {
        **item,
        "texts": compared(item["original"], item["rewrite"]) if "rewrite" in item else None,
        "source_name": rubric.source_name(item),
        "reviews": [each | {"answer": rubric.worded(each["label"], each["details"])} for each in item["reviews"]],
    }


@member_page(Queue, GET=READ)
def export(request: HttpRequest, queue: Queue, format: str) -> StreamingHttpResponse:
    return reviews_response(queue, format)


@member_page(Queue, POST=CHANGE_QUEUE)
def change(request: HttpRequest, queue: Queue, closed: bool) -> HttpResponse:
    change_queue(queue, closed=closed)
    messages.success(request, "The queue is closed." if closed else "The queue is open again.")
    return redirect("queue", queue.pk)


@member_page(Queue, POST=CHANGE_QUEUE)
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


@member_page(Queue, POST=INVITE_REVIEWER)
def invite_person(request: HttpRequest, queue: Queue) -> HttpResponse:
    return _to_person(invite(queue, **checked(InviteForm(request.POST))))


def _to_person(reviewer: Reviewer) -> HttpResponse:
    query, fragment = {"person": reviewer.pk}, f"person-{reviewer.pk}"
    return redirect(reverse("queue", args=[reviewer.queue_id], query=query, fragment=fragment))


def link_step(action: Callable[[Reviewer], None]) -> View:
    """Return the view for a button that runs an action on a Reviewer's link."""

    @member_page(Reviewer, POST=MANAGE_LINK)
    def view(request: HttpRequest, reviewer: Reviewer) -> HttpResponse:
        action(reviewer)
        return _to_person(reviewer)

    return view
