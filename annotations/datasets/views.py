"""The pages for Datasets, their Systems, the simplifier's Jobs and a Project's own terms."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from csp.decorators import csp_update
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect

from annotations.core.charts import tuning_chart
from annotations.core.erasure import delete_dataset
from annotations.core.forms import checked, refusal_shown_on
from annotations.core.pages import member_page, page_of, page_of_texts, posted, show, step
from annotations.core.progress import begin_step
from annotations.core.transfers import reading_choices, reading_of, stored_file, uploaded, uploaded_files
from annotations.datasets.actions.checking import start_checks
from annotations.datasets.actions.importing import import_upload, name_from, outputs_table, store_upload
from annotations.datasets.actions.simplifying import (
    add_terms,
    delete_run,
    delete_system,
    remove_term,
    start_simplifier,
    start_trial,
    start_tuning,
)
from annotations.datasets.fact_checks import check_status, outputs_to_list
from annotations.datasets.forms import DatasetForm, RunForm, TermForm, TrialForm
from annotations.datasets.marking import lay_out
from annotations.datasets.operations import (
    ADD_TERMS,
    CHECK_AGAIN,
    CHECK_FACTS,
    DELETE_DATASET,
    DELETE_RUN,
    DELETE_SYSTEM,
    FLAGGED,
    IMPORT,
    READ_FLAGS,
    READ_SENTENCES,
    REMOVE_TERM,
    RUN,
    TRY,
)
from annotations.datasets.queries import (
    dataset_response,
    document_count,
    flags_response,
    project_config,
    reading_view_of,
    reading_view_response,
    sentences_of,
    systems_named,
    with_outputs,
)
from annotations.datasets.slow import DELETING_DATASET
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
from annotations.jobs.operations import STEER_JOB
from annotations.models import Dataset, Job, Project, System, Term, Upload
from annotations.operations import READ
from simplifier.errors import InputError
from simplifier.faithfulness.records import SHOWN_FIRST
from simplifier.metrics.display import counted
from simplifier.reading_view import STYLE_HASH

CAUTIONS_SHOWN = 10
FLAG_SLICES = {"shown_first": f":{SHOWN_FIRST}", "shown_later": f"{SHOWN_FIRST}:"}
"""The arguments with which templates slice an Output's flags into those shown at once and those shown on request."""
COLUMN_ROLE_LABELS = {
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


@member_page(Dataset, GET=READ_SENTENCES)
def dataset(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    if flagged_in := request.GET.get(FLAGGED.name):
        return _flagged_outputs(request, dataset, flagged_in)
    page = page_of_texts(request, sentences_of(dataset), "text")
    unfinished = dataset.jobs.exclude(state=Job.State.DONE).exclude(kind=Job.Kind.CHECK)
    jobs = list(unfinished.select_related("system", "chat_run").order_by("pk"))
    systems, status = list(dataset.systems.filter(ready=True)), check_status(dataset)
    return show(
        request,
        "datasets/dataset.html",
        dataset.project,
        dataset=dataset,
        systems=systems,
        removable=dataset.systems.exclude(pk__in=[job.system_id for job in jobs if job.system_id]),
        documents=document_count(dataset),
        jobs=jobs,
        tunings=dataset.jobs.filter(kind=Job.Kind.TUNE, state=Job.State.DONE).order_by("pk"),
        busy=any(job.state == Job.State.RUNNING for job in jobs),
        page=page,
        status=status,
        scored=[(each, status["systems"].get(each.name)) for each in systems],
        **FLAG_SLICES,
        sentences=with_outputs(dataset, list(page)),
        form=RunForm(),
        chat_plans=dataset.chat_plans.filter(ready=True, cleared_at=None, study=None).order_by("-pk"),
        samples=dataset.samples.filter(ready=True).order_by("-pk"),
    )


def _flagged_outputs(request: HttpRequest, dataset: Dataset, name: str) -> HttpResponse:
    """Show the named System's flagged Outputs with their places marked, or only the one that `id` names."""
    (system,) = systems_named(dataset, [name])
    label = request.GET.get("id", "").replace("\0", "")  # PostgreSQL refuses to look for a NUL.
    outputs = outputs_to_list(dataset, [system], everything=bool(label))
    page = page_of(request, outputs.filter(sentence__label=label) if label else outputs)
    status = check_status(dataset)
    return show(
        request,
        "datasets/flags.html",
        dataset.project,
        dataset=dataset,
        system=system,
        label=label,
        **FLAG_SLICES,
        status=status,
        share=status["systems"].get(system.name),
        page=page,
        outputs=[
            (each, lay_out(each.sentence.text, each.text, each.fact_check.result) if each.fact_check else None)
            for each in page
        ],
    )


@member_page(Dataset, POST=CHECK_FACTS)
def check_facts(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    job = start_checks(dataset, again=CHECK_AGAIN.name in request.POST)
    started = "The check of facts has started, and goes on if you close this page."
    messages.success(request, started if job else "Every output has been checked already.")
    return redirect("dataset", dataset.pk)


@member_page(Dataset, GET=READ_FLAGS)
def export_flags(request: HttpRequest, dataset: Dataset, format: str) -> StreamingHttpResponse:
    return flags_response(dataset, format)


@member_page(Dataset, GET=READ)
def export(request: HttpRequest, dataset: Dataset, format: str) -> StreamingHttpResponse:
    return dataset_response(dataset, format)


@member_page(Dataset, POST=DELETE_DATASET)
@DELETING_DATASET.page
def delete(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    delete_dataset(dataset)
    messages.success(request, f"The dataset “{dataset.name}” is deleted.")
    return redirect("project", dataset.project_id)


@member_page(System, POST=DELETE_SYSTEM)
def remove_system(request: HttpRequest, system: System) -> HttpResponse:
    delete_system(system)
    messages.success(request, f"The system “{system.name}” is removed.")
    return redirect("dataset", system.dataset_id)


@member_page(Project, POST=IMPORT)
def upload(request: HttpRequest, project: Project) -> HttpResponse:
    """Keep the chosen files or the pasted text, and lead to the page on which its columns are confirmed."""
    files, text = uploaded_files(request), request.POST.get("text", "").strip()
    if files and text:
        raise InputError("Choose a file or paste some text, but not both.")
    if files:
        file = as_one_file(files)
    elif text:
        file = InputFile("Pasted text.txt", text.encode())
    else:
        raise InputError("Choose a file, or paste some text.")
    return redirect("columns", store_upload(project=project, file=file).pk)


def confirm_columns(
    request: HttpRequest,
    upload: Upload,
    *,
    dataset: Dataset | None = None,
    on_confirm: Callable[[DatasetFile], HttpResponse] | None = None,
    **context: Any,
) -> HttpResponse:
    """Show an Upload's columns with their guessed roles, and read it with the chosen roles once the user confirms.

    Without `dataset`, the file is imported as a new Dataset. With one, it is read as more outputs for that Dataset and
    handed to `on_confirm`, which discards the Upload and returns the response. A file that can't be read, or that
    `on_confirm` refuses, is shown again with the cause and with other ways to read it. `context` goes to the template.
    """
    begin_step("Reading the file")
    file = stored_file(request, upload)
    context |= {"upload": upload, "roles": COLUMN_ROLE_LABELS, "layouts": LAYOUT_LABELS}
    if on_confirm is None:
        context["form"] = form = DatasetForm(posted(request), initial={"name": name_from(upload.filename)})
        on_confirm = partial(_import, request, upload, form)
    try:
        if dataset:
            table, known = outputs_table(dataset, file, reading_of(request))
        else:
            table, known = read_dataset_table(file), KnownColumns()
        guesses = _with_choices(request, table, guess_roles(table, known=known))
        context["preview"] = table_preview(table, guesses)
        if request.method == "POST":
            return on_confirm(to_dataset(table, certain_roles(table, guesses)))
    except InputError as refusal:
        context["error"] = refusal  # Shown with the roles as they were chosen.
    finally:
        context |= reading_choices(request, file)
    return show(request, "datasets/columns.html", upload.project, **context)


def _with_choices(request: HttpRequest, table: Table, guesses: Sequence[Guess]) -> list[Guess]:
    """Return the guesses, each replaced by the role that the user posted for its column, if any."""
    chosen = (request.POST.get(f"role-{number}") for number in range(len(guesses)))
    return [
        Guess(parse_role(name, role)) if role else guess
        for name, role, guess in zip(table.header, chosen, guesses, strict=True)
    ]


def _import(request: HttpRequest, upload: Upload, form: DatasetForm, contents: DatasetFile) -> HttpResponse:
    dataset = import_upload(upload, file=contents, **checked(form))
    if dataset is None:
        messages.info(request, "This file has been imported already.")
        return redirect("project", upload.project_id)
    messages.success(request, f"Imported {counted(dataset.size, 'text')} as the dataset “{dataset.name}”.")
    return redirect("dataset", dataset.pk)


@member_page(Dataset, POST=RUN)
def run(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    """Start a run of the simplifier or, if the form's other button was pressed, a tuning of its α."""
    settings = checked(RunForm(request.POST))
    name = settings.pop("name", "")
    config = project_config(language=dataset.language, **settings)
    if "tune" in request.POST:
        return redirect("job", start_tuning(dataset=dataset, config=config).pk)
    start_simplifier(dataset=dataset, name=name, config=config)
    messages.success(request, "The simplifier has started, and goes on if you close this page.")
    return redirect("dataset", dataset.pk)


@member_page(Project, GET=TRY, POST=TRY)
def trial(request: HttpRequest, project: Project) -> HttpResponse:
    form = TrialForm(posted(request))
    if form.is_valid():
        with refusal_shown_on(form):
            return redirect("job", start_trial(project=project, **form.cleaned_data).pk)
    return show(request, "datasets/try.html", project, form=form)


@member_page(Job, GET=READ)
def job(request: HttpRequest, job: Job) -> HttpResponse:
    """Show a trial or a tuning. Any other Job's progress is on the page of its plan, Dataset or Project."""
    if job.kind == Job.Kind.TRY:
        form = TrialForm(initial=job.params["given"] | {"text": job.params["text"]})
        return show(request, "datasets/try.html", job.project, job=job, form=form)
    if job.chat_run:
        return redirect("chatplan", job.chat_run.plan_id)
    if job.kind == Job.Kind.TUNE:
        chart = tuning_chart(job.result["curve"], job.result["alpha"]) if job.state == Job.State.DONE else None
        return show(request, "datasets/tune.html", job.project, job=job, chart=chart)
    return redirect("dataset", job.dataset_id) if job.dataset_id else redirect("project", job.project_id)


@csp_update({"style-src": [STYLE_HASH]})
@member_page(Job, GET=READ)
def reading_view(request: HttpRequest, job: Job) -> HttpResponse:
    return HttpResponse(reading_view_of(job))


@member_page(Job, GET=READ)
def download_reading_view(request: HttpRequest, job: Job) -> StreamingHttpResponse:
    return reading_view_response(job)


cancel = step(Job, cancel_job, STEER_JOB, "The run is stopped. What it has done so far is kept.")
resume = step(Job, resume_job, STEER_JOB, "The run goes on where it stopped.")


@member_page(Job, POST=DELETE_RUN)
def remove_run(request: HttpRequest, job: Job) -> HttpResponse:
    delete_run(job)
    messages.success(request, "The run is removed.")
    return redirect("dataset", job.dataset_id)


@member_page(Project, GET=READ, POST=ADD_TERMS)
def terms(request: HttpRequest, project: Project) -> HttpResponse:
    """List the Project's own terms, or add one term or a table of them."""
    if request.method == "GET":
        page = page_of(request, Term.objects.all())
        return show(request, "datasets/terms.html", project, page=page, form=TermForm())
    given = checked(TermForm(request.POST, request.FILES))
    del given["file"]  # `uploaded` reads it with the encoding and the sheet that were chosen.
    table = given_terms(uploaded(request), given.pop("term", ""), given.pop("replacement"))
    cautions = add_terms(project=project, terms=table.terms, **given)
    messages.success(request, "The terms are saved.")
    for warning in (*table.warnings(), *cautions[:CAUTIONS_SHOWN]):
        messages.warning(request, warning)
    if more := len(cautions[CAUTIONS_SHOWN:]):
        messages.warning(request, f"There are {more} more remarks like these. `laymaker term import` prints them all.")
    return redirect("terms", project.pk)


@member_page(Term, POST=REMOVE_TERM)
def delete_term(request: HttpRequest, term: Term) -> HttpResponse:
    remove_term(term)
    messages.success(request, "The term is removed.")
    return redirect("terms", term.project_id)
