"""The pages on which a researcher uploads a file of answers, corrects how it is read, and imports it."""

from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotations.core.erasure import discard_upload
from annotations.core.forms import checked
from annotations.core.pages import member_page, posted, show
from annotations.core.progress import begin_step, tracked
from annotations.core.transfers import reading_choices, stored_file, uploaded
from annotations.crowds import forms, operations
from annotations.crowds.imports.actions import ImportOutcome, Matched, import_judgements
from annotations.crowds.imports.answer_studies import import_answers
from annotations.crowds.imports.answer_tables import answers_preview, guessed_kind, read_answer_file, role_labels
from annotations.crowds.imports.columns import (
    MEANINGS,
    ROLES,
    MappingPreview,
    mapping_preview,
    read_judgement_table,
    source_platform,
)
from annotations.crowds.imports.files import JudgementFile, to_judgements
from annotations.crowds.imports.old_studies import import_study
from annotations.crowds.imports.slow import IMPORTING_JUDGEMENTS, READING_JUDGEMENTS
from annotations.datasets.actions.importing import store_upload
from annotations.files.grid import Table
from annotations.files.text import InputFile
from annotations.models import Project, Study, Upload
from annotations.studies.views import study_in_query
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
    "predictions": "by a model, stored as predictions",
}


@member_page(Project, POST=operations.UPLOAD_JUDGEMENTS)
def upload(request: HttpRequest, project: Project) -> HttpResponse:
    if not (file := uploaded(request)):
        raise InputError("Choose a file.")
    stored = store_upload(project=project, file=file)
    query = {"study": request.POST.get("study", "")}
    if given_by := request.POST.get("given_by"):
        query["given_by"] = given_by
    return redirect(reverse("map-judgements", args=[stored.pk], query=query))


@member_page(Upload, GET=operations.UPLOAD_JUDGEMENTS, POST=operations.IMPORT_INTO_STUDY)
@READING_JUDGEMENTS.page
@IMPORTING_JUDGEMENTS.page
def mapping(request: HttpRequest, upload: Upload) -> HttpResponse:
    begin_step("Reading and checking the file")
    file, study = stored_file(request, upload), study_in_query(request)
    kind = operations.GAIN if study else request.GET.get("kind", "")
    kind = kind if kind in operations.KINDS else guessed_kind(file)
    context: dict[str, Any] = {"upload": upload, "study": study, "kind": kind, "kinds": operations.KINDS.items()}
    context["kept_with_kind"] = [(name, value) for name, value in request.GET.items() if name != "kind"]
    context["given_by_form"] = forms.GivenByForm(posted(request), initial=request.GET.dict())
    if kind == operations.GAIN:
        return _gain_mapping(request, upload, study, file, context)
    return _answer_mapping(request, upload, kind, file, context)


def _answer_mapping(
    request: HttpRequest, upload: Upload, kind: str, file: InputFile, context: dict[str, Any]
) -> HttpResponse:
    """Show the role of each column in a table of comparisons, ratings or comprehension answers, or import it."""
    roles, form = role_labels(kind), forms.OldStudyForm(kind, posted(request))
    chosen = list(zip(request.POST.getlist("column"), request.POST.getlist("role"), strict=False))
    columns = {role: [name for name, own in chosen if own == role] for role in roles if chosen}
    try:
        context["preview"] = preview = answers_preview(file, kind, columns)
        role_of = {name: role for role, names in preview["columns"].items() for name in names}
        context["columns"] = [
            {"name": name, "role": role_of.get(name), "example": cell} for name, cell in preview["first_row"].items()
        ]
        if not preview["counts"]:
            raise InputError(preview["problem"])
        context["item_count"] = preview["counts"]["items"]
        if chosen and role_of != {name: role for name, role in chosen if role}:
            raise InputError("No column was chosen for the answers, so they were guessed. Check the columns again.")
        if request.method == "POST" and "preview" not in request.POST:
            answers = read_answer_file(file, kind, columns, **checked(context["given_by_form"]))
            study, outcome = import_answers(project=upload.project, file=answers, **checked(form))
            return _imported(request, upload, study, "Answers", outcome)
    except InputError as refusal:
        context["error"] = refusal  # Shown with the mapping as it was chosen.
    context |= reading_choices(request, file)
    return show(request, "crowds/answer_mapping.html", upload.project, roles=roles.items(), form=form, **context)


def _gain_mapping(
    request: HttpRequest, upload: Upload, study: Study | None, file: InputFile, context: dict[str, Any]
) -> HttpResponse:
    """Show the column of each role and the meaning of each answer in a file of gain judgements, or import it."""
    form, error = request.POST, None
    try:
        table = read_judgement_table(file)
    except InputError as refusal:
        context |= reading_choices(request, file)
        return show(request, "crowds/mapping.html", upload.project, error=refusal, **context)
    columns = {role: form[f"column-{role}"] for role in ROLES if f"column-{role}" in form}
    answers = dict(zip(form.getlist("value"), form.getlist("meaning"), strict=False))
    try:
        preview = mapping_preview(table, columns, answers)
        if request.method == "POST" and "preview" not in form:
            judgements = to_judgements(table, columns, answers, **checked(context["given_by_form"]))
            return _import(request, upload, study, judgements)
    except InputError as refusal:
        error = refusal  # Shown with the mapping as it was chosen.
        preview = _preview_after(table, columns, answers)
    roles = [
        {"name": role, "label": label, "column": preview["columns"][role], "example": preview["first_row"].get(role)}
        for role, label in ROLES.items()
    ]
    context |= {"preview": preview, "roles": roles, "error": error}
    context |= reading_choices(request, file)
    return show(
        request,
        "crowds/mapping.html",
        upload.project,
        source=source_platform(table),
        meanings=MEANINGS.items(),
        **context,
    )


def _preview_after(table: Table, columns: dict[str, str], answers: dict[str, str]) -> MappingPreview:
    """Return the preview of a refused mapping, without its answer column if that is what can't be read."""
    try:
        return mapping_preview(table, columns, answers)
    except InputError:
        return mapping_preview(table, columns | {"answer": ""}, {})


def _import(request: HttpRequest, upload: Upload, study: Study | None, file: JudgementFile) -> HttpResponse:
    if study:
        outcome = import_judgements(study=study, file=file, track=_track, **checked(forms.ImportForm(request.POST)))
    else:
        given = checked(forms.OldStudyForm(operations.GAIN, request.POST))
        study, outcome = import_study(project=upload.project, file=file, track=_track, **given)
    return _imported(request, upload, study, "Rows", outcome)


def _track(rows: list[Matched]) -> Iterable[Matched]:
    return tracked(rows, "Storing the judgements", len(rows))


def _imported(request: HttpRequest, upload: Upload, study: Study, unit: str, outcome: ImportOutcome) -> HttpResponse:
    discard_upload(upload)
    messages.success(request, f"{unit}: {'; '.join(f'{n:,} {_OUTCOMES[key]}' for key, n in outcome.items() if n)}.")
    return redirect("study", study.pk)
