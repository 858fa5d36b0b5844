"""From document pairs to a reviewed corpus."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect

from annotations.core.forms import checked, refusal_shown_on
from annotations.core.pages import member_page, page_of, posted, show
from annotations.core.transfers import uploaded_files
from annotations.corpora import actions, queries
from annotations.corpora.actions import dataset_from_corpus, delete_corpus, import_corpus
from annotations.corpora.files import read_corpus_file
from annotations.corpora.queries import corpus_response
from annotations.files.text import InputFile
from annotations.models import Project
from annotations.models.corpora import Corpus
from annotations.operations import Role
from annotations.review.views.wording import FLAG_TEXTS
from simplifier.alignment.settings import METHODS, ROWS, THRESHOLDS, UNITS
from simplifier.config import LANGUAGES


class CorpusForm(forms.Form):
    file = forms.FileField(
        allow_empty_file=True,
        help_text="A zip with each professional text as source/X.src and its lay version as target/X.trg, in one "
        "folder for each source if you have several. Or a table with those texts in the columns SOURCE and TARGET. "
        "At most 100 MB, and 500 MB unpacked.",
    )
    name = forms.CharField(required=False, help_text="Blank for the file’s name.")
    language = forms.ChoiceField(choices=LANGUAGES)
    unit = forms.ChoiceField(label="What to link", choices=UNITS)
    method = forms.ChoiceField(choices=METHODS)
    model = forms.ChoiceField(label="Sentence encoder", choices=lambda: [(m, m) for m in queries.allowed_encoders()])
    threshold = forms.FloatField(
        label="Score that a link must exceed",
        required=False,
        help_text=f"Blank for {THRESHOLDS['learned']} with our aligner, or {THRESHOLDS['paper']} with CLARA-MeD’s.",
    )
    rows = forms.ChoiceField(label="A table’s rows are", choices=ROWS)
    presplit = forms.BooleanField(label="Each line of a document is one sentence", required=False)


class BatchForm(forms.Form):
    size = forms.IntegerField(label="Links", min_value=1, max_value=actions.MAX_SIZE, initial=actions.DEFAULT_SIZE)
    seed = forms.IntegerField(initial=0)
    min_score = forms.FloatField(label="Lowest score", min_value=0, max_value=1, initial=0)
    max_score = forms.FloatField(label="Highest score", min_value=0, max_value=1, initial=1)
    collections = forms.MultipleChoiceField(label="Sources, in equal shares", widget=forms.CheckboxSelectMultiple)
    unflagged = forms.BooleanField(label="Leave out flagged links", required=False)

    def __init__(self, data: Any, *, corpus: Corpus) -> None:
        names = queries.collections_of(corpus)
        super().__init__(data, initial={"collections": names})
        self.fields["collections"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]


@member_page(Project, GET=Role.RESEARCHER, POST=Role.RESEARCHER)
def new(request: HttpRequest, project: Project) -> HttpResponse:
    form = CorpusForm(posted(request), request.FILES or None)
    if form.is_valid():
        with refusal_shown_on(form):
            form.cleaned_data["file"] = uploaded_files(request)[0]
            return redirect("corpus", _import(project, **form.cleaned_data).pk)
    return show(request, "corpora/new.html", project, form=form)


def _import(project: Project, *, file: InputFile, name: str, rows: str, **settings: Any) -> Corpus:
    chosen, files = queries.offered_settings(**settings), read_corpus_file(file, rows)
    return import_corpus(project=project, name=name, files=files, settings=chosen)


@member_page(Corpus, GET=Role.VIEWER)
def corpus(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    summary = queries.corpus_summary(corpus)
    links = summary["review"] and summary["review"]["links"]
    return show(
        request,
        "corpora/corpus.html",
        corpus.project,
        corpus=corpus,
        summary=summary,
        job=queries.job_of(corpus),
        method=METHODS[corpus.settings.method],
        rows=queries.statistics_rows(summary),
        accepted=links and links["accepted"] + links["added_and_accepted"],
        is_reviewed=links and any(summary["review"]["labels"].values()),
        flags=[(FLAG_TEXTS[flag], count) for flag, count in summary["total"]["flags"].items()],
        page=page_of(request, corpus.left_out),
        form=BatchForm(None, corpus=corpus),
    )


@member_page(Corpus, POST=Role.RESEARCHER)
def draw(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    return redirect("queue", actions.draw_batch(corpus, **checked(BatchForm(request.POST, corpus=corpus))).queue_id)


@member_page(Corpus, GET=Role.VIEWER)
def export(request: HttpRequest, corpus: Corpus, format: str, unreviewed: bool = False) -> StreamingHttpResponse:
    return corpus_response(corpus, format, unreviewed=unreviewed)


@member_page(Corpus, POST=Role.RESEARCHER)
def make_dataset(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    return redirect("dataset", dataset_from_corpus(corpus).pk)


@member_page(Corpus, POST=Role.RESEARCHER)
def delete(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    delete_corpus(corpus)
    return redirect("project", corpus.project_id)
