"""The pages on which a researcher writes a draft's Questions: its own, its questionnaire, and those about each text."""

from collections.abc import Callable, Sequence
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotations.core.access import NotFound
from annotations.core.pages import ROWS_PER_PAGE, member_page, page_of, posted, show
from annotations.core.rows import lock
from annotations.core.transfers import uploaded
from annotations.datasets.operations import READ_KEYS
from annotations.models import Study
from annotations.studies import actions
from annotations.studies.designs import design_of
from annotations.studies.designs.base import questions_digest
from annotations.studies.operations import READER_SETS, SET_UP, TEXT_SETS
from annotations.studies.question_editor import QuestionEditor
from annotations.studies.question_tables import read_questions
from annotations.studies.questions import Kind, Question
from annotations.studies.selection import study_sentences
from annotations.studies.text_questions import (
    question_counts,
    questions_response,
    require_text_questions,
    studies_with_questions,
    texts_with_questions,
)
from simplifier.errors import InputError
from simplifier.metrics.display import counted


def _edit(
    request: HttpRequest,
    study: Study,
    *,
    stored: Callable[[], Sequence[Question]],
    save: Callable[[list[Question]], None],
    then: str,
    context: dict[str, Any],
    **options: Any,
) -> HttpResponse:
    """Show a QuestionEditor with these `options`, or save its Questions and lead to the address `then`.

    A save names the Questions that it replaces. If they have changed meanwhile, the researcher sees both and chooses.
    """
    if study.frozen_at:
        raise InputError("A study can't be changed once it has been opened.")
    editor = QuestionEditor(posted(request), stored(), language=study.language, **options)
    version = request.POST.get("version") or questions_digest(stored())
    if request.method == "POST" and not editor.was_changed:
        try:
            questions = editor.checked()
            with transaction.atomic():
                lock(study)
                if questions_digest(stored()) == version or stored() == questions:
                    save(questions)
                    messages.success(request, "The questions are saved.")
                    return redirect(then)
            context, version = context | {"has_clash": True, "theirs": stored()}, questions_digest(stored())
        except InputError as refusal:
            context = context | {"error": refusal}
    return show(
        request, "studies/questions.html", study.project, study=study, editor=editor, version=version, **context
    )


@member_page(Study, GET=SET_UP, POST=SET_UP)
def own_questions(request: HttpRequest, study: Study) -> HttpResponse:
    design = design_of(study)
    if "questions" not in design.settings:
        return redirect("text-questions", study.pk)
    when = "after choosing between the two texts" if design.compares else "about every text"
    return _edit(
        request,
        study,
        stored=lambda: study.questions,
        save=lambda questions: actions.update_draft(study, questions=questions),
        then=reverse("study", args=[study.pk]),
        context={"heading": "Your own questions", "purpose": f"Readers answer these {when}."},
        kinds=design.question_kinds,
        ready_sets=TEXT_SETS,
        two_texts=design.compares,
    )


@member_page(Study, GET=SET_UP, POST=SET_UP)
def questionnaire(request: HttpRequest, study: Study) -> HttpResponse:
    return _edit(
        request,
        study,
        stored=lambda: study.questionnaire,
        save=lambda questions: actions.update_draft(study, questionnaire=questions),
        then=reverse("study", args=[study.pk]),
        context={
            "heading": "Questionnaire",
            "purpose": "Readers answer these once. Each splits the results.",
        },
        kinds=(Kind.CHOICE, Kind.SCALE),
        ready_sets=READER_SETS,
    )


@member_page(Study, GET=SET_UP, POST=SET_UP)
def one_text(request: HttpRequest, study: Study) -> HttpResponse:
    """Edit the Questions about the Study's text whose number, from 1, is in the address."""
    require_text_questions(study)
    ids, typed = [pk for (pk,) in study_sentences(study, "pk")], request.GET.get("number", "1")
    number = int(typed) if typed.isdecimal() and len(typed) < 10 else 0
    if not 1 <= number <= len(ids):
        raise NotFound("There is no such text.")
    sentence = study.dataset.sentences.get(pk=ids[number - 1])
    rows = study.text_questions.filter(sentence=sentence).values_list("questions", flat=True)
    if "next" in request.POST and number < len(ids):
        then = reverse("questions-of-text", args=[study.pk], query={"number": number + 1})
    else:
        then = reverse("text-questions", args=[study.pk], query={"page": (number - 1) // ROWS_PER_PAGE + 1})
    context = {
        "heading": f"Questions about text {sentence.label}",
        "purpose": "Each reader gets the options in a random order, and then “The text doesn’t say”.",
        "sentence": sentence,
        "outputs": sentence.outputs.filter(system__studies=study).values_list("system__name", "text"),
        "has_next": number < len(ids),
    }
    return _edit(
        request,
        study,
        stored=lambda: rows.first() or [],
        save=lambda questions: actions.set_text_questions(study, {sentence: questions}),
        then=then,
        context=context,
        kinds=[Kind.CHOICE],
        keyed=True,
    )


@member_page(Study, GET=READ_KEYS, POST=SET_UP)
def text_questions(request: HttpRequest, study: Study) -> HttpResponse:
    """List each text with its Questions and keys, or take Questions from a table or from an earlier Study."""
    require_text_questions(study)
    if request.method == "POST":
        earlier = request.POST.get("earlier", "")
        if file := uploaded(request):
            actions.set_text_questions(study, read_questions(study.dataset, file))
        elif earlier.isdecimal() and len(earlier) < 10:
            actions.update_draft(study, questions_from=int(earlier))
        else:
            raise InputError("Choose a table of questions.")
        count = question_counts(texts_with_questions(study))["questions"]
        messages.success(request, f"The study now has {counted(count, 'question')}.")
        return redirect("text-questions", study.pk)
    texts = texts_with_questions(study)
    context = {
        "page": page_of(request, list(enumerate(texts, 1))),
        "counts": question_counts(texts),
        "earlier": [each for each in studies_with_questions(study.dataset) if each != study],
    }
    return show(request, "studies/text_questions.html", study.project, study=study, **context)


@member_page(Study, GET=READ_KEYS)
def download(request: HttpRequest, study: Study) -> StreamingHttpResponse:
    return questions_response(study)
