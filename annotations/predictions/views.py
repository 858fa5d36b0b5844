"""The pages of a Study's model judges, and those on which a model's drafts are planned and decided on."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotations.chat.queries import run_summary
from annotations.core.forms import checked, refusal_shown_on
from annotations.core.pages import ROWS_PER_PAGE, member_page, page_of, posted, show
from annotations.core.transfers import uploaded
from annotations.models import ChatRun, Dataset, DraftedQuestion, Job, Predictor, Study
from annotations.operations import READ
from annotations.predictions import actions, asking, drafting, forms, operations
from annotations.predictions.exports import export_response
from annotations.predictions.findings import assisted_part, trust_part
from annotations.predictions.population import require_predictable
from annotations.predictions.queries import judge_reports, why_no_saving
from annotations.predictions.scores import stored_scores
from annotations.studies.designs import design_of
from annotations.studies.text_questions import require_text_questions
from simplifier.chat.endpoints import endpoints


@member_page(Study, GET=READ)
def judges(request: HttpRequest, study: Study) -> HttpResponse:
    require_predictable(study)
    shown = [
        {
            "report": report,
            "trust": trust_part(study, report),
            "assisted": assisted_part(study, report),
            "own_form": forms.OwnSystemsForm(study, initial=report, auto_id=f"own-{report['id']}-%s"),
        }
        for report in judge_reports(study)
    ]
    runs = ChatRun.objects.filter(plan__study=study, plan__purpose=asking.PURPOSE, plan__ready=True)
    waiting = [(run.plan_id, run_summary(run)) for run in runs.exclude(job__state=Job.State.DONE)]
    context = {"judges": shown, "waiting": waiting, "why_no_saving": why_no_saving(study)}
    return show(request, "predictions/judges.html", study.project, study=study, **context)


@member_page(Study, GET=operations.PLAN_JUDGE, POST=operations.PLAN_JUDGE)
def new_chat_judge(request: HttpRequest, study: Study) -> HttpResponse:
    require_predictable(study)
    form = forms.JudgeForm(study, posted(request))
    if form.is_valid():
        with refusal_shown_on(form):
            return redirect("chatplan", asking.plan_judge(study, **form.cleaned_data).pk)
    context = {"form": form, "has_endpoint": bool(endpoints()), "why_no_saving": why_no_saving(study)}
    return show(request, "predictions/chat_judge.html", study.project, study=study, **context)


@member_page(Study, GET=operations.ADD_SCORES, POST=operations.ADD_SCORES)
def new_scores(request: HttpRequest, study: Study) -> HttpResponse:
    require_predictable(study)
    form = forms.ScoresForm(study, posted(request))
    if form.is_valid():
        with refusal_shown_on(form):
            return _to_judge(actions.add_scores(study, file=uploaded(request), **form.cleaned_data))
    context = {"form": form, "stored": list(stored_scores(study)), "has_pairs": design_of(study).compares}
    return show(request, "predictions/scores.html", study.project, study=study, **context)


def _to_judge(predictor: Predictor) -> HttpResponse:
    return redirect(reverse("model-judges", args=[predictor.study_id], fragment=f"judge-{predictor.pk}"))


@member_page(Predictor, POST=operations.DECLARE_OWN)
def own_systems(request: HttpRequest, predictor: Predictor) -> HttpResponse:
    actions.declare_own_systems(predictor, **checked(forms.OwnSystemsForm(predictor.study, request.POST)))
    return _to_judge(predictor)


@member_page(Predictor, POST=operations.REMOVE_JUDGE)
def remove(request: HttpRequest, predictor: Predictor) -> HttpResponse:
    actions.remove_predictor(predictor)
    messages.success(request, "The model judge is removed.")
    return redirect("model-judges", predictor.study_id)


@member_page(Predictor, GET=READ)
def export(request: HttpRequest, predictor: Predictor, format: str) -> StreamingHttpResponse:
    return export_response(predictor, format)


@member_page(Study, GET=operations.READ_DRAFTS, POST=operations.PLAN_QUESTIONS)
def drafted_questions(request: HttpRequest, study: Study) -> HttpResponse:
    """List the drafted Questions that wait for a decision, or plan the drafting of more."""
    require_text_questions(study)
    form = forms.QuestionsForm(posted(request))
    if form.is_valid():
        with refusal_shown_on(form):
            return redirect("chatplan", drafting.plan_questions(study, **form.cleaned_data).pk)
    page = page_of(request, drafting.waiting_questions(study))
    context = {
        "form": form,
        "has_endpoint": bool(endpoints()),
        "page": page,
        "drafts": [(each, _accept_form(each)) for each in page],
        "runs": ChatRun.objects.filter(plan__study=study, plan__purpose=drafting.QUESTIONS, plan__ready=True),
    }
    return show(request, "predictions/questions.html", study.project, study=study, **context)


def _accept_form(draft: DraftedQuestion, request: HttpRequest | None = None) -> forms.AcceptForm:
    wording = {"text": draft.text, "right": draft.right, "wrong": draft.wrong}
    return forms.AcceptForm(request and request.POST, initial=wording, auto_id=f"draft-{draft.pk}-%s")


@member_page(DraftedQuestion, POST=operations.ACCEPT_DRAFT)
def accept(request: HttpRequest, draft: DraftedQuestion) -> HttpResponse:
    """Accept a drafted Question. A refused one is shown again as it was typed."""
    form = _accept_form(draft, request)
    if form.is_valid():
        with refusal_shown_on(form):
            drafting.accept_question(draft, **form.cleaned_data)
            messages.success(request, f"The question about text {draft.sentence.label} is accepted.")
            return _to_next_draft(draft)
    context = {"drafts": [(draft, form)], "is_one": True}
    return show(request, "predictions/questions.html", draft.project, study=draft.study, **context)


@member_page(DraftedQuestion, POST=operations.REJECT_DRAFT)
def reject(request: HttpRequest, draft: DraftedQuestion) -> HttpResponse:
    drafting.reject_question(draft)
    return _to_next_draft(draft)


def _to_next_draft(decided: DraftedQuestion) -> HttpResponse:
    """Lead to the draft that follows the decided one, so that those which were left for later stay behind."""
    own = decided.sentence.position, decided.pk
    waiting = list(drafting.waiting_questions(decided.study).values_list("sentence__position", "pk"))
    place = next((place for place, each in enumerate(waiting) if each > own), 0)
    query, fragment = {"page": place // ROWS_PER_PAGE + 1}, f"draft-{waiting[place][1]}" if place else None
    return redirect(reverse("drafted-questions", args=[decided.study_id], query=query, fragment=fragment))


@member_page(Dataset, GET=operations.PLAN_KEY_FACTS, POST=operations.PLAN_KEY_FACTS)
def draft_key_facts(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    form = forms.KeyFactsForm(posted(request))
    if form.is_valid():
        with refusal_shown_on(form):
            return redirect("chatplan", drafting.plan_key_facts(dataset, **form.cleaned_data).pk)
    runs = ChatRun.objects.filter(plan__dataset=dataset, plan__purpose=drafting.KEY_FACTS, plan__ready=True)
    context = {"form": form, "has_endpoint": bool(endpoints()), "runs": runs}
    return show(request, "predictions/key_facts.html", dataset.project, dataset=dataset, **context)
