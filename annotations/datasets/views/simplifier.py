"""Running, trying and tuning the simplifier, and a Project's own terms."""

from csp.decorators import csp_update
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect

from annotations.core.charts import tuning_chart
from annotations.core.forms import checked, refusal_shown_on
from annotations.core.pages import member_page, page_of, posted, show, step
from annotations.core.uploads import uploaded
from annotations.datasets.actions.systems import delete_run, start_simplifier
from annotations.datasets.actions.terms import add_terms, remove_term
from annotations.datasets.actions.trials import reading_view_of, reading_view_response, start_trial, start_tuning
from annotations.datasets.forms import RunForm, TermForm, TrialForm
from annotations.datasets.queries import project_config
from annotations.datasets.term_files import given_terms
from annotations.jobs.actions import cancel_job, resume_job
from annotations.models import Dataset, Job, Project, Term
from annotations.operations import Role
from simplifier.reading_view import STYLE_HASH

CAUTIONS_SHOWN = 10


@member_page(Dataset, POST=Role.RESEARCHER)
def run(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    settings = checked(RunForm(request.POST))
    name = settings.pop("name")
    config = project_config(language=dataset.language, **settings)
    if "tune" in request.POST:
        return redirect("job", start_tuning(dataset=dataset, config=config).pk)
    start_simplifier(dataset=dataset, name=name, config=config)
    return redirect("dataset", dataset.pk)


@member_page(Project, GET=Role.RESEARCHER, POST=Role.RESEARCHER)
def trial(request: HttpRequest, project: Project) -> HttpResponse:
    form = TrialForm(posted(request))
    if form.is_valid():
        with refusal_shown_on(form):
            return redirect("job", start_trial(project=project, **form.cleaned_data).pk)
    return show(request, "datasets/try.html", project, form=form)


@member_page(Job, GET=Role.VIEWER)
def job(request: HttpRequest, job: Job) -> HttpResponse:
    if job.kind == Job.Kind.TRY:
        form = TrialForm(initial=job.params["given"] | {"text": job.params["text"]})
        return show(request, "datasets/try.html", job.project, job=job, form=form)
    if job.kind == Job.Kind.TUNE:
        chart = tuning_chart(job.result["curve"], job.result["alpha"]) if job.state == Job.State.DONE else None
        return show(request, "datasets/tune.html", job.project, job=job, chart=chart)
    return redirect("dataset", job.dataset_id) if job.dataset_id else redirect("project", job.project_id)


@csp_update({"style-src": [STYLE_HASH]})
@member_page(Job, GET=Role.VIEWER)
def reading_view(request: HttpRequest, job: Job) -> HttpResponse:
    return HttpResponse(reading_view_of(job))


@member_page(Job, GET=Role.VIEWER)
def download_reading_view(request: HttpRequest, job: Job) -> StreamingHttpResponse:
    return reading_view_response(job)


cancel, resume = step(Job, cancel_job), step(Job, resume_job)


@member_page(Job, POST=Role.RESEARCHER)
def remove_run(request: HttpRequest, job: Job) -> HttpResponse:
    delete_run(job)
    return redirect("dataset", job.dataset_id)


@member_page(Project, GET=Role.VIEWER, POST=Role.RESEARCHER)
def terms(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "GET":
        page = page_of(request, Term.objects.all())
        return show(request, "datasets/terms.html", project, page=page, form=TermForm())
    given = checked(TermForm(request.POST, request.FILES))
    table = given_terms(given, uploaded(request))
    cautions = add_terms(project=project, language=given["language"], terms=table.terms)
    for warning in (*table.warnings(), *cautions[:CAUTIONS_SHOWN]):
        messages.warning(request, warning)
    if more := len(cautions[CAUTIONS_SHOWN:]):
        messages.warning(request, f"There are {more} more remarks like these. `laymaker term import` prints them all.")
    return redirect("terms", project.pk)


@member_page(Term, POST=Role.RESEARCHER)
def delete_term(request: HttpRequest, term: Term) -> HttpResponse:
    remove_term(term)
    return redirect("terms", term.project_id)
