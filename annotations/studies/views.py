"""Setting a Study up and steering it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import override

from annotations.core.pages import member_page, posted, show, user_of
from annotations.datasets.forms import StudyForm, refusal_shown_on
from annotations.judging.views.consent import consent_context
from annotations.models import Choice, Dataset, Role, Study
from annotations.studies import actions
from annotations.studies.plan import plan_study, preview
from annotations.web.results import dashboard
from simplifier.errors import InputError


@member_page(Dataset, GET=Role.RESEARCHER, POST=Role.RESEARCHER)
def new(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    form = StudyForm(posted(request), dataset=dataset)
    if form.is_valid():
        with refusal_shown_on(form):
            return redirect("study", actions.create_study(dataset=dataset, **form.cleaned_data).pk)
    return show(request, "study/form.html", dataset.project, dataset=dataset, form=form)


@member_page(Study, GET=Role.RESEARCHER, POST=Role.RESEARCHER)
def edit(request: HttpRequest, study: Study) -> HttpResponse:
    form = StudyForm(posted(request), dataset=study.dataset, instance=study)
    if form.is_valid():
        with refusal_shown_on(form):
            actions.update_draft(study, **form.cleaned_data)
            return redirect("study", study.pk)
    return show(request, "study/form.html", study.project, dataset=study.dataset, form=form, study=study)


@member_page(Study, GET=Role.VIEWER)
def study(request: HttpRequest, study: Study) -> HttpResponse:
    if study.state != Study.State.DRAFT:
        return dashboard(request, study)
    summary = preview(study, plan_study(study))
    worker_pages = {}
    if sample := summary["worker_page"]:
        study.pair_count = summary["pairs"]
        context = consent_context(study, None) | {"texts": sample["texts"], "choices": tuple(Choice), "kind": "pair"}
        context |= {"answered": 0, "number": 1}
        with override(study.language):
            worker_pages = {name: render_to_string(f"judge/{name}.html", context) for name in ("consent", "pair")}
    return show(request, "study/draft.html", study.project, study=study, preview=summary, worker_pages=worker_pages)


@member_page(Study, POST=Role.RESEARCHER)
def cleanup(request: HttpRequest, study: Study) -> HttpResponse:
    actions.update_draft(study, cleanup=request.POST.get("cleanup") == "on")
    return redirect(reverse("study", args=[study.pk], fragment="giveaways"))


@member_page(Study, POST=Role.OWNER)
def clear(request: HttpRequest, study: Study) -> HttpResponse:
    if not request.POST.get("cleared"):
        raise InputError("Tick the box to confirm that workers may see these texts.")
    actions.clear_study(study, owner=user_of(request), digest=request.POST.get("digest", ""))
    if "open" in request.POST:
        actions.open_study(study)
    return redirect("study", study.pk)


@member_page(Study, POST=Role.RESEARCHER)
def delete(request: HttpRequest, study: Study) -> HttpResponse:
    actions.delete_draft(study)
    return redirect("project", study.project_id)
