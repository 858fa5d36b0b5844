"""The pages of a Corpus: those of members, with their forms, and the one where Reviewers discuss a Link."""

from dataclasses import replace

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext

from annotations.core.forms import SettingsForm, checked, field_for, refusal_shown_on
from annotations.core.pages import member_page, page_of, posted, show
from annotations.core.transfers import uploaded_files
from annotations.corpora import actions, queries
from annotations.corpora.operations import COLLECTIONS, DELETE_CORPUS, DRAW_BATCH, ENCODER, IMPORT_CORPUS, MAKE_DATASET
from annotations.corpora.reviewing import discuss, open_discussion
from annotations.corpora.slow import DELETING_CORPUS, IMPORTING_CORPUS
from annotations.models import Project
from annotations.models.corpora import Corpus
from annotations.models.review import Reviewer
from annotations.operations import READ
from annotations.review.queries.reviewer import awaits, current_work, next_conflict, proposal_version, unsent_items
from annotations.review.rubrics.link import FLAG_TEXTS, link_context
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
from simplifier.alignment.settings import METHODS
from simplifier.errors import InputError

# The buttons that send the form without saying anything to the other Reviewer.
_SILENT_STEPS = ("show", "whole", "language", "later")


class CorpusForm(SettingsForm):
    settings = IMPORT_CORPUS.settings
    file = forms.FileField(
        allow_empty_file=True,
        help_text="A zip with each professional text as source/X.src and its lay version as target/X.trg, in one "
        "folder for each source if you have several. Or a table with those texts in the columns SOURCE and TARGET. "
        "At most 100 MB, and 500 MB unpacked.",
    )
    model = field_for(replace(ENCODER, help="", choices=lambda: {name: name for name in queries.allowed_encoders()}))


class BatchForm(SettingsForm):
    settings = DRAW_BATCH.settings

    def __init__(self, data: QueryDict | None, *, corpus: Corpus) -> None:
        super().__init__(data)
        names = queries.collections_of(corpus)
        # Every box starts ticked, so a form with none ticked is a mistake, and does not mean all of them.
        offered = replace(COLLECTIONS, choices={name: name for name in names}, default=names, required=True)
        self.fields["collections"] = field_for(offered)


@member_page(Project, GET=IMPORT_CORPUS, POST=IMPORT_CORPUS)
@IMPORTING_CORPUS.page
def new(request: HttpRequest, project: Project) -> HttpResponse:
    form = CorpusForm(posted(request), request.FILES or None)
    if form.is_valid():
        with refusal_shown_on(form):
            form.cleaned_data["file"] = uploaded_files(request)[0]
            return redirect("corpus", actions.import_upload(project, **form.cleaned_data).pk)
    return show(request, "corpora/new.html", project, form=form)


@member_page(Corpus, GET=READ)
def corpus(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    summary = queries.corpus_summary(corpus)
    review = summary["review"]
    return show(
        request,
        "corpora/corpus.html",
        corpus.project,
        corpus=corpus,
        summary=summary,
        job=queries.job_of(corpus),
        method=METHODS[corpus.settings.method],
        rows=queries.statistics_rows(summary),
        accepted=review["links"]["accepted"] + review["links"]["added_and_accepted"] if review else 0,
        is_reviewed=review is not None and any(review["labels"].values()),
        flags=[(FLAG_TEXTS[flag], count) for flag, count in summary["total"]["flags"].items()],
        page=page_of(request, corpus.left_out),
        form=BatchForm(None, corpus=corpus),
    )


@member_page(Corpus, POST=DRAW_BATCH)
def draw(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    return redirect("queue", actions.draw_batch(corpus, **checked(BatchForm(request.POST, corpus=corpus))).queue_id)


@member_page(Corpus, GET=READ)
def export(request: HttpRequest, corpus: Corpus, format: str, unreviewed: bool = False) -> StreamingHttpResponse:
    return queries.corpus_response(corpus, format, unreviewed=unreviewed)


@member_page(Corpus, POST=MAKE_DATASET)
def make_dataset(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    return redirect("dataset", actions.dataset_from_corpus(corpus).pk)


@member_page(Corpus, POST=DELETE_CORPUS)
@DELETING_CORPUS.page
def delete(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    actions.delete_corpus(corpus)
    messages.success(request, f"The corpus “{corpus.name}” is deleted.")
    return redirect("project", corpus.project_id)


@reviewer_page
def discussion(request: HttpRequest, reviewer: Reviewer) -> HttpResponse:
    """Let a Batch's two Reviewers talk over the Links that they disagree on, one Item at a time.

    It shows the Item that the form asks for, one with an unsent comment, or the next that awaits this Reviewer.
    """
    form, problem = request.POST, None
    if "keep" in form:
        return keep_in_background(reviewer, form, in_discussion=True)
    try:
        _take_discussion_step(reviewer, form)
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


def _take_discussion_step(reviewer: Reviewer, form: QueryDict) -> None:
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
