"""The pages on which a researcher sets a Study up and steers it."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotations.core.access import NotFound
from annotations.core.erasure import discard_upload
from annotations.core.forms import refusal_shown_on, tick_from_address
from annotations.core.pages import member_page, posted, show, user_of
from annotations.core.transfers import attachment, uploaded, uploaded_files
from annotations.datasets.actions.importing import store_upload
from annotations.datasets.operations import IMPORT
from annotations.datasets.slow import IMPORTING_TABLE, READING_TABLE
from annotations.datasets.views import confirm_columns
from annotations.files.datasets import DatasetFile, as_one_file
from annotations.models import Dataset, Study, Upload
from annotations.operations import READ
from annotations.studies import actions
from annotations.studies.follow_ups import add_systems, require_extendable
from annotations.studies.forms import StudyForm
from annotations.studies.operations import ADD_SYSTEMS, CLEAR, DESIGNS, SET_UP, TERMS
from annotations.studies.question_input import json_in
from annotations.studies.question_tables import read_questions
from annotations.studies.setups import setup_text, with_setup
from annotations.studies.slow import OPENING
from simplifier.errors import InputError

OPENED = "The study is open, and readers can answer."
CLOSED = "The study is closed, and its results are fixed."


@member_page(Dataset, GET=SET_UP, POST=SET_UP)
def new(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    form = StudyForm(posted(request), dataset=dataset, design=request.GET.get("design", ""))
    tick_from_address(form, request.GET, "systems")
    form.propose(request.GET)
    if form.is_valid():
        with refusal_shown_on(form):
            file = uploaded(request)
            questions = read_questions(dataset, file) if file else None
            study = actions.create_study(dataset=dataset, text_questions=questions, **form.cleaned_data)
            messages.success(request, "The draft is saved.")
            return redirect("study", study.pk)
    return _show_form(request, form, dataset)


@member_page(Study, GET=SET_UP, POST=SET_UP)
def edit(request: HttpRequest, study: Study) -> HttpResponse:
    form = StudyForm(posted(request), dataset=study.dataset, study=study, design=request.GET.get("design", ""))
    form.propose(request.GET)
    if form.is_valid():
        with refusal_shown_on(form):
            removed: dict[str, Any] = {"questions": []} if form.dropped_questions else {}  # The page warned of it.
            actions.update_draft(study, **form.cleaned_data, **removed)
            messages.success(request, "The settings are saved.")
            return redirect("study", study.pk)
    return _show_form(request, form, study.dataset, study=study)


def _show_form(request: HttpRequest, form: StudyForm, dataset: Dataset, study: Study | None = None) -> HttpResponse:
    designs = [(name, purpose, TERMS[name]) for name, purpose in DESIGNS.items()]
    return show(request, "studies/form.html", dataset.project, dataset=dataset, form=form, study=study, designs=designs)


@member_page(Dataset, POST=SET_UP)
def load_setup(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    if not (file := uploaded(request)):
        raise InputError("Choose a set-up file.")
    systems = request.POST.getlist("systems") or None
    settings = with_setup(json_in(file), {"systems": systems}, dataset=dataset, name=file.name)
    study = actions.create_study(dataset=dataset, **settings)
    messages.success(request, "A draft is made from the set-up.")
    return redirect("study", study.pk)


@member_page(Study, GET=READ)
def save_setup(request: HttpRequest, study: Study) -> StreamingHttpResponse:
    content = iter([setup_text(study).encode()])
    return attachment(f"study-{study.pk}-setup.json", content, {"json": "application/json"})


@member_page(Study, POST=SET_UP)
def cleanup(request: HttpRequest, study: Study) -> HttpResponse:
    actions.update_draft(study, cleanup=request.POST.get("cleanup") == "on")
    return redirect(reverse("study", args=[study.pk], fragment="giveaways"))


@member_page(Study, POST=CLEAR)
@OPENING.page
def clear(request: HttpRequest, study: Study) -> HttpResponse:
    if not request.POST.get("cleared"):
        raise InputError("Tick the box to confirm that workers may see these texts.")
    actions.clear_study(study, owner=user_of(request), digest=request.POST.get("digest", ""))
    if "open" in request.POST:
        actions.open_study(study)
    messages.success(
        request, OPENED if "open" in request.POST else "The texts are cleared. The study is still a draft."
    )
    return redirect("study", study.pk)


@member_page(Study, POST=SET_UP)
def delete(request: HttpRequest, study: Study) -> HttpResponse:
    actions.delete_draft(study)
    messages.success(request, f"The draft “{study.name}” is deleted.")
    return redirect("project", study.project_id)


@member_page(Study, POST=ADD_SYSTEMS)
def add_system(request: HttpRequest, study: Study) -> HttpResponse:
    systems = request.POST.getlist("systems")
    if not (files := uploaded_files(request)):
        return redirect("study", add_systems(study, systems=systems).pk)
    require_extendable(study)
    stored = store_upload(project=study.project, file=as_one_file(files))
    return redirect(reverse("columns", args=[stored.pk], query={"study": study.pk, "systems": systems}))


def study_in_query(request: HttpRequest) -> Study | None:
    """Return the Study that an upload is for, if its address names one."""
    pk = request.GET.get("study", "")
    study = Study.objects.filter(pk=pk).first() if pk.isascii() and pk.isdigit() else None
    if pk and not study:
        raise NotFound("There is no such study.")
    return study


@member_page(Upload, GET=IMPORT, POST=IMPORT)
@READING_TABLE.page
@IMPORTING_TABLE.page
def columns(request: HttpRequest, upload: Upload) -> HttpResponse:
    """Confirm an Upload's columns. It becomes a new Dataset or, if the address names a Study, a follow-up of that."""
    study = study_in_query(request)
    if study is None:
        return confirm_columns(request, upload)

    def make_draft(contents: DatasetFile) -> HttpResponse:
        draft = add_systems(study, systems=request.GET.getlist("systems"), file=contents)
        discard_upload(upload)
        return redirect("study", draft.pk)

    return confirm_columns(request, upload, dataset=study.dataset, on_confirm=make_draft, study=study)
