"""Uploading judgements, and the step that maps their columns and answers."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotations.core.pages import member_page, show
from annotations.core.uploads import reading_choices, stored_file, uploaded
from annotations.crowds.imports.actions import import_judgements
from annotations.crowds.imports.columns import MEANINGS, ROLES, mapping_preview, read_judgement_table
from annotations.crowds.imports.files import JudgementFile, to_judgements
from annotations.crowds.imports.old_studies import import_study
from annotations.datasets.actions.importing import discard_upload, store_upload
from annotations.datasets.views.uploads import study_in_query
from annotations.files.grid import Table
from annotations.models import Project, Role, Study, Upload
from simplifier.config import LANGUAGES
from simplifier.errors import InputError

_OUTCOMES = {
    "counted": "counted",
    "surplus": "kept but not counted",
    "repeated": "imported before",
    "corrected": "of them corrected",
    "unusable": "skipped, or a worker’s second answer to a pair",
    "withdrawn": "from workers who withdrew",
    "left_out": "left out",
    "unmatched": "without a pair in the study",
}


@member_page(Project, POST=Role.RESEARCHER)
def upload(request: HttpRequest, project: Project) -> HttpResponse:
    if not (file := uploaded(request)):
        raise InputError("Choose a file.")
    stored = store_upload(project=project, file=file)
    return redirect(reverse("map-judgements", args=[stored.pk], query={"study": request.POST.get("study", "")}))


@member_page(Upload, GET=Role.RESEARCHER, POST=Role.RESEARCHER)
def mapping(request: HttpRequest, upload: Upload) -> HttpResponse:
    file, study, form, error = stored_file(request, upload), study_in_query(request), request.POST, None
    try:
        table = read_judgement_table(file)
    except InputError as refusal:
        choices = reading_choices(request, file)
        return show(request, "crowd/mapping.html", upload.project, upload=upload, study=study, error=refusal, **choices)
    columns = {role: form[f"column-{role}"] for role in ROLES if f"column-{role}" in form}
    answers = dict(zip(form.getlist("value"), form.getlist("meaning"), strict=False))
    try:
        preview = mapping_preview(table, columns, answers)
        if request.method == "POST" and "preview" not in form:
            return _import(request, upload, study, to_judgements(table, columns, answers))
    except InputError as refusal:
        error = refusal  # Shown with the mapping as it was chosen.
        preview = _preview_after(table, columns, answers)
    roles = [
        {"name": role, "label": label, "column": preview["columns"][role], "example": preview["first_row"].get(role)}
        for role, label in ROLES.items()
    ]
    context = {"upload": upload, "study": study, "preview": preview, "roles": roles, "error": error}
    context |= reading_choices(request, file)
    return show(
        request, "crowd/mapping.html", upload.project, meanings=MEANINGS.items(), languages=LANGUAGES.items(), **context
    )


def _preview_after(table: Table, columns: dict[str, str], answers: dict[str, str]) -> dict[str, Any]:
    try:
        return mapping_preview(table, columns, answers)
    except InputError:
        return mapping_preview(table, columns | {"answer": ""}, {})


def _import(request: HttpRequest, upload: Upload, study: Study | None, file: JudgementFile) -> HttpResponse:
    if study:
        form = request.POST
        outcome = import_judgements(
            study=study, file=file, skip_unmatched="skip_unmatched" in form, correct="correct" in form
        )
    else:
        study, outcome = import_study(project=upload.project, file=file, language=request.POST.get("language", "en"))
    discard_upload(upload)
    messages.success(request, f"Rows: {'; '.join(f'{n:,} {_OUTCOMES[key]}' for key, n in outcome.items() if n)}.")
    return redirect("study", study.pk)
