"""The page with every route into a Study, and the links that it makes.

Uploading judgements, and the step that maps their columns and answers.
"""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse

from annotations.core.erasure import discard_upload
from annotations.core.forms import refusal_shown_on
from annotations.core.pages import member_page, posted, public_address, show
from annotations.core.transfers import reading_choices, stored_file, uploaded
from annotations.crowds import entrances
from annotations.crowds.forms import PanelForm
from annotations.crowds.imports.actions import import_judgements
from annotations.crowds.imports.columns import MEANINGS, ROLES, mapping_preview, read_judgement_table
from annotations.crowds.imports.files import JudgementFile, to_judgements
from annotations.crowds.imports.old_studies import import_study
from annotations.crowds.mturk.batch_files import batch_response
from annotations.crowds.mturk.client import CLOSURE_NOTICE
from annotations.crowds.registry import PLATFORMS
from annotations.datasets.actions.importing import store_upload
from annotations.files.grid import Table
from annotations.models import Entrance, Project, Recruitment, Route, Study, Upload
from annotations.operations import Role
from annotations.studies.evaluation import require_opened
from annotations.studies.views import study_in_query
from simplifier.config import LANGUAGES
from simplifier.errors import InputError


@member_page(Study, GET=Role.RESEARCHER, POST=Role.RESEARCHER)
def recruit(request: HttpRequest, study: Study) -> HttpResponse:
    require_opened(study)
    form = PanelForm(posted(request))
    if form.is_valid():
        with refusal_shown_on(form):
            entrances.add_panel(study=study, **form.cleaned_data)
            return redirect("recruit", study.pk)
    links = study.entrances.filter(revoked=False).annotate(joined=Count("participations")).order_by("pk")
    recruitments = study.recruitments.order_by("-pk")
    return show(
        request,
        "crowds/recruit.html",
        study.project,
        study=study,
        recruitments=recruitments,
        under_way={each.platform for each in recruitments if each.state != Recruitment.State.STOPPED},
        setup={name: platform.missing_setup() for name, platform in PLATFORMS.items()},
        closure=CLOSURE_NOTICE,
        panels=links.filter(route=Route.PANEL),
        invitations=links.filter(route=Route.INVITATION),
        panel_form=form,
        address=public_address(request),
        link_is_local=not settings.PUBLIC_URL,
    )


@member_page(Study, POST=Role.RESEARCHER)
def invite(request: HttpRequest, study: Study) -> HttpResponse:
    entrances.invite(study=study, names=request.POST.get("names", "").splitlines())
    return redirect("recruit", study.pk)


@member_page(Entrance, POST=Role.RESEARCHER)
def revoke(request: HttpRequest, entrance: Entrance) -> HttpResponse:
    entrances.revoke_entrance(entrance)
    return redirect("recruit", entrance.study_id)


@member_page(Study, GET=Role.RESEARCHER)
def batch_files(request: HttpRequest, study: Study) -> HttpResponseBase:
    return batch_response(study)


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
        return show(
            request, "crowds/mapping.html", upload.project, upload=upload, study=study, error=refusal, **choices
        )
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
        request,
        "crowds/mapping.html",
        upload.project,
        meanings=MEANINGS.items(),
        languages=LANGUAGES.items(),
        **context,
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
