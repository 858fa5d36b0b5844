"""The pages on which a researcher sets a Study up and steers it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotations.core.access import NotFound
from annotations.core.erasure import discard_upload
from annotations.core.forms import refusal_shown_on
from annotations.core.pages import member_page, posted, show, user_of
from annotations.core.transfers import uploaded_files
from annotations.datasets.actions.importing import store_upload
from annotations.datasets.operations import IMPORT
from annotations.datasets.views import confirm_columns
from annotations.files.datasets import DatasetFile, as_one_file
from annotations.models import Dataset, Study, Upload
from annotations.studies import actions
from annotations.studies.follow_ups import add_systems, require_extendable
from annotations.studies.forms import StudyForm
from annotations.studies.operations import ADD_SYSTEMS, CLEAR, SET_UP
from simplifier.errors import InputError


@member_page(Dataset, GET=SET_UP, POST=SET_UP)
def new(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    form = StudyForm(posted(request), dataset=dataset)
    if form.is_valid():
        with refusal_shown_on(form):
            return redirect("study", actions.create_study(dataset=dataset, **form.cleaned_data).pk)
    return show(request, "studies/form.html", dataset.project, dataset=dataset, form=form)


@member_page(Study, GET=SET_UP, POST=SET_UP)
def edit(request: HttpRequest, study: Study) -> HttpResponse:
    form = StudyForm(posted(request), dataset=study.dataset, study=study)
    if form.is_valid():
        with refusal_shown_on(form):
            actions.update_draft(study, **form.cleaned_data)
            return redirect("study", study.pk)
    return show(request, "studies/form.html", study.project, dataset=study.dataset, form=form, study=study)


@member_page(Study, POST=SET_UP)
def cleanup(request: HttpRequest, study: Study) -> HttpResponse:
    actions.update_draft(study, cleanup=request.POST.get("cleanup") == "on")
    return redirect(reverse("study", args=[study.pk], fragment="giveaways"))


@member_page(Study, POST=CLEAR)
def clear(request: HttpRequest, study: Study) -> HttpResponse:
    if not request.POST.get("cleared"):
        raise InputError("Tick the box to confirm that workers may see these texts.")
    actions.clear_study(study, owner=user_of(request), digest=request.POST.get("digest", ""))
    if "open" in request.POST:
        actions.open_study(study)
    return redirect("study", study.pk)


@member_page(Study, POST=SET_UP)
def delete(request: HttpRequest, study: Study) -> HttpResponse:
    actions.delete_draft(study)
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
