"""The pages that lead from uploaded notes to development and test Datasets, and the list of abbreviations."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotations.core.forms import checked, refusal_shown_on
from annotations.core.pages import member_page, page_of, posted, show
from annotations.core.transfers import uploaded, uploaded_files
from annotations.models import Project
from annotations.models.review import Abbreviation, Queue, Split
from annotations.review.actions.writing import (
    accept_term,
    delete_notes,
    delete_split,
    import_notes,
    remove_abbreviation,
    set_abbreviations,
    split_references,
    with_drafts_config,
)
from annotations.review.forms import AbbreviationForm, AcceptForm, NotesForm, SplitForm
from annotations.review.notes import abbreviation_list, one_abbreviation, read_abbreviations
from annotations.review.operations import (
    ACCEPT_TERM,
    DELETE_NOTES,
    DELETE_SPLIT,
    IMPORT_NOTES,
    NOTES_SETTINGS,
    READ_ABBREVIATIONS,
    REMOVE_ABBREVIATION,
    SET_ABBREVIATIONS,
    SPLIT,
)
from annotations.review.slow import IMPORTING_NOTES
from simplifier.config import LANGUAGES


@member_page(Project, GET=IMPORT_NOTES, POST=IMPORT_NOTES)
@IMPORTING_NOTES.page
def notes(request: HttpRequest, project: Project) -> HttpResponse:
    form = NotesForm(posted(request))
    if form.is_valid():
        with refusal_shown_on(form):
            return redirect("queue", _import(request, project, form).pk)
    return show(request, "review/notes.html", project, form=form)


def _import(request: HttpRequest, project: Project, form: NotesForm) -> Queue:
    settings = form.cleaned_data
    if not settings["drafts"]:  # The page sends the simplifier's fields whether they are wanted or not.
        settings = {each.name: settings[each.name] for each in NOTES_SETTINGS if each.name in settings}
    return import_notes(project=project, files=uploaded_files(request, "files"), **with_drafts_config(settings))


@member_page(Queue, POST=DELETE_NOTES)
def delete(request: HttpRequest, queue: Queue) -> HttpResponse:
    delete_notes(queue)
    messages.success(request, "The notes are deleted.")
    return redirect("project", queue.project_id)


@member_page(Queue, POST=SPLIT)
def split(request: HttpRequest, queue: Queue) -> HttpResponse:
    split_references(queue, **checked(SplitForm(request.POST)))
    return redirect(reverse("queue", args=[queue.pk], fragment="datasets"))


@member_page(Split, POST=DELETE_SPLIT)
def remove_split(request: HttpRequest, split: Split) -> HttpResponse:
    delete_split(split)
    return redirect(reverse("queue", args=[split.queue_id], fragment="datasets"))


@member_page(Queue, POST=ACCEPT_TERM)
def accept(request: HttpRequest, queue: Queue) -> HttpResponse:
    accept_term(queue, **checked(AcceptForm(request.POST)))
    return redirect(reverse("queue", args=[queue.pk], query={"page": request.POST.get("page", 1)}, fragment="terms"))


@member_page(Project, GET=READ_ABBREVIATIONS, POST=SET_ABBREVIATIONS)
def abbreviations(request: HttpRequest, project: Project) -> HttpResponse:
    language = asked if (asked := request.GET.get("language", "")) in LANGUAGES else "en"
    if request.method == "POST":
        given = checked(AbbreviationForm(request.POST, request.FILES))
        file = uploaded(request)
        senses = read_abbreviations(file) if file else one_abbreviation(given["abbreviation"], given["expansions"])
        set_abbreviations(project=project, language=language, senses=senses)
        messages.success(request, "Saved. It applies to the notes that you upload from now on.")
        return _to_abbreviations(project.pk, language)
    search = request.GET.get("search", "").strip()
    listed = [each for each in abbreviation_list(language) if search.casefold() in each["short"].casefold()]
    context = {"listed_language": language, "languages": LANGUAGES, "search": search, "form": AbbreviationForm()}
    return show(request, "review/abbreviations.html", project, page=page_of(request, listed), **context)


@member_page(Abbreviation, POST=REMOVE_ABBREVIATION)
def delete_abbreviation(request: HttpRequest, abbreviation: Abbreviation) -> HttpResponse:
    remove_abbreviation(abbreviation)
    messages.success(request, "The abbreviation is removed.")
    return _to_abbreviations(abbreviation.project_id, abbreviation.language)


def _to_abbreviations(project_id: int, language: str) -> HttpResponse:
    return redirect(reverse("abbreviations", args=[project_id], query={"language": language}))
