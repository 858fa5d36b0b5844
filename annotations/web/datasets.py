from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotations.actions.jobs import cancel_job, resume_job
from annotations.actions.simplify import start_simplifier
from annotations.models import Dataset, Job, Role
from annotations.queries.datasets import with_outputs
from annotations.web.forms import SimplifierForm, checked
from annotations.web.pages import member_page, page_of, show


@member_page(Dataset, GET=Role.VIEWER)
def dataset(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    page = page_of(request, dataset.sentences.order_by("position"))
    jobs = list(dataset.jobs.exclude(state=Job.State.DONE).select_related("system").order_by("pk"))
    return show(
        request,
        "dataset.html",
        dataset.project,
        dataset=dataset,
        systems=dataset.systems.filter(ready=True),
        jobs=jobs,
        busy=any(job.state == Job.State.RUNNING for job in jobs),
        page=page,
        sentences=with_outputs(dataset, list(page)),
        form=SimplifierForm(),
        model=settings.SIMPLIFIER_MODEL,
    )


@member_page(Dataset, POST=Role.RESEARCHER)
def simplify(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    start_simplifier(dataset=dataset, **checked(SimplifierForm(request.POST)))
    return redirect("dataset", dataset.pk)


@member_page(Job, POST=Role.RESEARCHER)
def cancel(request: HttpRequest, job: Job) -> HttpResponse:
    cancel_job(job)
    return redirect("dataset", job.dataset_id)


@member_page(Job, POST=Role.RESEARCHER)
def resume(request: HttpRequest, job: Job) -> HttpResponse:
    resume_job(job)
    return redirect("dataset", job.dataset_id) if job.dataset_id else redirect("project", job.project_id)
