"""Uploading a dataset, or more outputs for a closed Study, and the preview on which the user confirms the columns.

Running, trying and tuning the simplifier, and a Project's own terms.
"""

from collections.abc import Sequence
from typing import Any

from csp.decorators import csp_update
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect

from annotations.core.access import NotFound
from annotations.core.charts import tuning_chart
from annotations.core.erasure import delete_dataset, discard_upload
from annotations.core.forms import checked, refusal_shown_on
from annotations.core.pages import member_page, page_of, posted, show, step
from annotations.core.transfers import reading_choices, reading_of, stored_file, uploaded, uploaded_files
from annotations.datasets.actions.importing import import_dataset, name_from, outputs_table, store_upload
from annotations.datasets.actions.simplifying import (
    add_terms,
    delete_run,
    delete_system,
    reading_view_of,
    reading_view_response,
    remove_term,
    start_simplifier,
    start_trial,
    start_tuning,
)
from annotations.datasets.forms import DatasetForm, RunForm, TermForm, TrialForm
from annotations.datasets.queries import dataset_response, document_count, project_config, sentences_of, with_outputs
from annotations.datasets.term_files import given_terms
from annotations.files.datasets import (
    DatasetFile,
    as_one_file,
    certain_roles,
    read_dataset_table,
    table_preview,
    to_dataset,
)
from annotations.files.grid import Table
from annotations.files.roles import ColumnRole, Guess, KnownColumns, guess_roles, parse_role
from annotations.files.text import InputFile, Layout
from annotations.jobs.actions import cancel_job, resume_job
from annotations.models import Dataset, Job, Project, Study, System, Term, Upload
from annotations.operations import Role
from annotations.studies.follow_ups import add_systems
from simplifier.errors import InputError
from simplifier.reading_view import STYLE_HASH


@member_page(Dataset, GET=Role.VIEWER)
def dataset(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    flagged_in = request.GET.get("flagged")
    page = page_of(request, sentences_of(dataset, flagged_in))
    jobs = list(dataset.jobs.exclude(state=Job.State.DONE).select_related("system").order_by("pk"))
    return show(
        request,
        "datasets/dataset.html",
        dataset.project,
        dataset=dataset,
        systems=dataset.systems.filter(ready=True),
        removable=dataset.systems.exclude(pk__in=[job.system_id for job in jobs if job.system_id]),
        documents=document_count(dataset),
        jobs=jobs,
        tunings=dataset.jobs.filter(kind=Job.Kind.TUNE, state=Job.State.DONE).order_by("pk"),
        busy=any(job.state == Job.State.RUNNING for job in jobs),
        page=page,
        flagged_in=flagged_in,
        sentences=with_outputs(dataset, list(page)),
        form=RunForm(),
        samples=dataset.samples.filter(ready=True).order_by("-pk"),
    )


@member_page(Dataset, GET=Role.VIEWER)
def export(request: HttpRequest, dataset: Dataset, format: str) -> StreamingHttpResponse:
    return dataset_response(dataset, format)


@member_page(Dataset, POST=Role.RESEARCHER)
def delete(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    delete_dataset(dataset)
    return redirect("project", dataset.project_id)


@member_page(System, POST=Role.RESEARCHER)
def remove_system(request: HttpRequest, system: System) -> HttpResponse:
    delete_system(system)
    return redirect("dataset", system.dataset_id)


ROLE_LABELS = {
    ColumnRole.ORIGINAL: "Original",
    ColumnRole.REFERENCE: "Reference",
    ColumnRole.SYSTEM: "A system’s output",
    ColumnRole.ID: "ID",
    ColumnRole.DOCUMENT: "Its note or article",
    ColumnRole.NOTE: "Note (kept, never judged)",
    ColumnRole.IGNORE: "Leave out",
}
LAYOUT_LABELS = {
    Layout.AUTO: "Find it out",
    Layout.HEADER: "A table with a header",
    Layout.NO_HEADER: "A table without a header",
    Layout.LINES: "Each line is one text",
    Layout.WHOLE: "Each file is one whole text",
}


@member_page(Project, POST=Role.RESEARCHER)
def upload(request: HttpRequest, project: Project) -> HttpResponse:
    if files := uploaded_files(request):
        file = as_one_file(files)
    elif text := request.POST.get("text", "").strip():
        file = InputFile("Pasted text.txt", text.encode())
    else:
        raise InputError("Choose a file, or paste some text.")
    return redirect("columns", store_upload(project=project, file=file).pk)


def study_in_query(request: HttpRequest) -> Study | None:
    """Return the Study that an upload is for, if its address names one."""
    pk = request.GET.get("study", "")
    study = Study.objects.filter(pk=pk).first() if pk.isascii() and pk.isdigit() else None
    if pk and not study:
        raise NotFound("There is no such study.")
    return study


@member_page(Upload, GET=Role.RESEARCHER, POST=Role.RESEARCHER)
def columns(request: HttpRequest, upload: Upload) -> HttpResponse:
    """Show the columns with their guessed roles. A file that can't be read is shown with the ways to read it again."""
    file, study = stored_file(request, upload), study_in_query(request)
    form = None if study else DatasetForm(posted(request), initial={"name": name_from(upload.filename)})
    context: dict[str, Any] = {"upload": upload, "study": study, "form": form, "roles": ROLE_LABELS}
    context["layouts"] = LAYOUT_LABELS
    try:
        if study:
            table, known = outputs_table(study.dataset, file, reading_of(request))
        else:
            table, known = read_dataset_table(file), KnownColumns()
        guesses = _with_choices(request, table, guess_roles(table, known=known))
        context["preview"] = table_preview(table, guesses)
        if request.method == "POST":
            contents = to_dataset(table, certain_roles(table, guesses))
            return _add(request, upload, study, contents) if study else _import(upload, form, contents)
    except InputError as refusal:
        context["error"] = refusal  # Shown with the roles as they were chosen.
    finally:
        context |= reading_choices(request, file)
    return show(request, "datasets/columns.html", upload.project, **context)


def _with_choices(request: HttpRequest, table: Table, guesses: Sequence[Guess]) -> list[Guess]:
    chosen = (request.POST.get(f"role-{number}") for number in range(len(guesses)))
    return [
        Guess(parse_role(name, role)) if role else guess
        for name, role, guess in zip(table.header, chosen, guesses, strict=True)
    ]


def _import(upload: Upload, form: Any, contents: DatasetFile) -> HttpResponse:
    settings = checked(form)
    if not discard_upload(upload):  # A second click.
        return redirect("project", upload.project_id)
    return redirect("dataset", import_dataset(project=upload.project, file=contents, **settings).pk)


def _add(request: HttpRequest, upload: Upload, study: Study, contents: DatasetFile) -> HttpResponse:
    draft = add_systems(study, systems=request.GET.getlist("systems"), file=contents)
    discard_upload(upload)
    return redirect("study", draft.pk)


CAUTIONS_SHOWN = 10


@member_page(Dataset, POST=Role.RESEARCHER)
def run(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    settings = checked(RunForm(request.POST))
    name = settings.pop("name")
    config = project_config(language=dataset.language, **settings)
    if "tune" in request.POST:
        return redirect("job", start_tuning(dataset=dataset, config=config).pk)
    start_simplifier(dataset=dataset, name=name, config=config)
    return redirect("dataset", dataset.pk)


@member_page(Project, GET=Role.RESEARCHER, POST=Role.RESEARCHER)
def trial(request: HttpRequest, project: Project) -> HttpResponse:
    form = TrialForm(posted(request))
    if form.is_valid():
        with refusal_shown_on(form):
            return redirect("job", start_trial(project=project, **form.cleaned_data).pk)
    return show(request, "datasets/try.html", project, form=form)


@member_page(Job, GET=Role.VIEWER)
def job(request: HttpRequest, job: Job) -> HttpResponse:
    if job.kind == Job.Kind.TRY:
        form = TrialForm(initial=job.params["given"] | {"text": job.params["text"]})
        return show(request, "datasets/try.html", job.project, job=job, form=form)
    if job.kind == Job.Kind.TUNE:
        chart = tuning_chart(job.result["curve"], job.result["alpha"]) if job.state == Job.State.DONE else None
        return show(request, "datasets/tune.html", job.project, job=job, chart=chart)
    return redirect("dataset", job.dataset_id) if job.dataset_id else redirect("project", job.project_id)


@csp_update({"style-src": [STYLE_HASH]})
@member_page(Job, GET=Role.VIEWER)
def reading_view(request: HttpRequest, job: Job) -> HttpResponse:
    return HttpResponse(reading_view_of(job))


@member_page(Job, GET=Role.VIEWER)
def download_reading_view(request: HttpRequest, job: Job) -> StreamingHttpResponse:
    return reading_view_response(job)


cancel, resume = step(Job, cancel_job), step(Job, resume_job)


@member_page(Job, POST=Role.RESEARCHER)
def remove_run(request: HttpRequest, job: Job) -> HttpResponse:
    delete_run(job)
    return redirect("dataset", job.dataset_id)


@member_page(Project, GET=Role.VIEWER, POST=Role.RESEARCHER)
def terms(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "GET":
        page = page_of(request, Term.objects.all())
        return show(request, "datasets/terms.html", project, page=page, form=TermForm())
    given = checked(TermForm(request.POST, request.FILES))
    table = given_terms(given, uploaded(request))
    cautions = add_terms(project=project, language=given["language"], terms=table.terms)
    for warning in (*table.warnings(), *cautions[:CAUTIONS_SHOWN]):
        messages.warning(request, warning)
    if more := len(cautions[CAUTIONS_SHOWN:]):
        messages.warning(request, f"There are {more} more remarks like these. `laymaker term import` prints them all.")
    return redirect("terms", project.pk)


@member_page(Term, POST=Role.RESEARCHER)
def delete_term(request: HttpRequest, term: Term) -> HttpResponse:
    remove_term(term)
    return redirect("terms", term.project_id)
