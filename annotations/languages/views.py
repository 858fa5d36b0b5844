"""The page on which a Project's tables of strings are downloaded, uploaded and removed."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect

from annotations.core.forms import SettingsForm, checked
from annotations.core.pages import member_page, show
from annotations.core.transfers import attachment, uploaded_files
from annotations.languages.actions import remove_strings, upload_strings
from annotations.languages.operations import DOWNLOAD_STRINGS, REMOVE_STRINGS, UPLOAD_STRINGS
from annotations.languages.queries import table_summaries, table_to_fill
from annotations.models import Project, StringTable
from annotations.operations import READ
from simplifier.languages import language_code, language_name


class DownloadForm(SettingsForm):
    settings = DOWNLOAD_STRINGS.settings


class UploadForm(SettingsForm):
    settings = UPLOAD_STRINGS.settings
    file = forms.FileField(label="The filled-in table", allow_empty_file=True)


@member_page(Project, GET=READ, POST=UPLOAD_STRINGS)
def strings(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        language = checked(UploadForm(request.POST, request.FILES))["language"]
        table = upload_strings(project=project, language=language, file=uploaded_files(request)[0])
        name = language_name(table.language)
        messages.success(request, f"Drafts in {name} now use this table. Studies that have opened keep their wording.")
        return redirect("strings", project.pk)
    initial = {"language": request.GET.get("language", "")}
    download_form, form = DownloadForm(initial=initial, auto_id="download-%s"), UploadForm(initial=initial)
    return show(
        request, "languages/strings.html", project, tables=table_summaries(), download_form=download_form, form=form
    )


@member_page(Project, GET=DOWNLOAD_STRINGS)
def download(request: HttpRequest, project: Project) -> StreamingHttpResponse:
    language = language_code(checked(DownloadForm(request.GET))["language"])
    return attachment(f"strings-{language}.csv", table_to_fill(project, language))


@member_page(StringTable, POST=REMOVE_STRINGS)
def remove(request: HttpRequest, table: StringTable) -> HttpResponse:
    remove_strings(table)
    messages.success(request, "The table of strings is removed.")
    return redirect("strings", table.project_id)
