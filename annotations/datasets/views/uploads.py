"""Uploading a dataset, or more outputs for a closed Study, and the preview on which the user confirms the columns."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotations.core.access import NotFound
from annotations.core.deletion import discard_upload
from annotations.core.forms import checked
from annotations.core.pages import member_page, posted, show
from annotations.core.uploads import reading_choices, reading_of, stored_file, uploaded_files
from annotations.datasets.actions.importing import import_dataset, name_from, store_upload
from annotations.datasets.forms import DatasetForm
from annotations.datasets.more_outputs import outputs_table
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
from annotations.models import Project, Study, Upload
from annotations.operations import Role
from annotations.studies.follow_ups import add_systems
from simplifier.errors import InputError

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
