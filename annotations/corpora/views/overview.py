"""The members' pages for a Corpus: uploading it, its figures, drawing Batches, and exports."""

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect

from annotations.core.forms import checked, refusal_shown_on
from annotations.core.pages import member_page, page_of, posted, show
from annotations.core.transfers import uploaded_files
from annotations.corpora import actions, queries
from annotations.corpora.forms import BatchForm, CorpusForm
from annotations.corpora.operations import DELETE_CORPUS, DRAW_BATCH, IMPORT_CORPUS, MAKE_DATASET
from annotations.models import Project
from annotations.models.corpora import Corpus
from annotations.operations import READ
from annotations.review.rubrics.link import FLAG_TEXTS
from simplifier.alignment.settings import METHODS


@member_page(Project, GET=IMPORT_CORPUS, POST=IMPORT_CORPUS)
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
def delete(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    actions.delete_corpus(corpus)
    return redirect("project", corpus.project_id)
