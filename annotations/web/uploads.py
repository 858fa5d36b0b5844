from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotations.actions.datasets import discard_upload, import_dataset, name_from, store_upload
from annotations.files.datasets import ColumnRole, parse_role, read_dataset_table, table_preview, to_dataset
from annotations.models import Project, Role, Upload
from annotations.web.column_guesses import guessed_roles
from annotations.web.forms import DatasetForm, checked
from annotations.web.pages import member_page, posted, show, uploaded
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


@member_page(Project, POST=Role.RESEARCHER)
def upload(request: HttpRequest, project: Project) -> HttpResponse:
    if file := uploaded(request):
        filename, data = file
    elif text := request.POST.get("text", "").strip():
        filename, data = "Pasted text.txt", text.encode()
    else:
        raise InputError("Choose a file, or paste some text.")
    return redirect("columns", store_upload(project=project, filename=filename, data=data).pk)


@member_page(Upload, GET=Role.RESEARCHER, POST=Role.RESEARCHER)
def columns(request: HttpRequest, upload: Upload) -> HttpResponse:
    with upload.file.open() as file:
        table = read_dataset_table(upload.filename, file.read())
    preview = table_preview(table)
    form = DatasetForm(posted(request), initial={"name": name_from(upload.filename)})
    error = None
    for number, (column, guess) in enumerate(zip(preview["columns"], guessed_roles(table), strict=True)):
        column["role"] = request.POST.get(f"role-{number}", guess.value)
    if request.method == "POST":
        try:
            contents = to_dataset(table, [parse_role(each["name"], each["role"]) for each in preview["columns"]])
            settings = checked(form)
        except InputError as refusal:
            error = refusal  # Shown with the roles as they were chosen.
        else:
            if not discard_upload(upload):  # A second click.
                return redirect("project", upload.project_id)
            return redirect("dataset", import_dataset(project=upload.project, file=contents, **settings).pk)
    context = {"upload": upload, "preview": preview, "form": form, "roles": ROLE_LABELS, "error": error}
    return show(request, "columns.html", upload.project, **context)
