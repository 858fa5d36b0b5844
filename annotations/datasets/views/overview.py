from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect

from annotations.core.deletion import delete_dataset
from annotations.core.pages import member_page, page_of, show
from annotations.datasets.actions.systems import delete_system
from annotations.datasets.exports import dataset_response
from annotations.datasets.forms import RunForm
from annotations.datasets.queries import document_count, sentences_of, with_outputs
from annotations.models import Dataset, Job, System
from annotations.operations import Role


@member_page(Dataset, GET=Role.VIEWER)
def dataset(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    flagged_in = request.GET.get("flagged")
    page = page_of(request, sentences_of(dataset, flagged_in))
    jobs = list(dataset.jobs.exclude(state=Job.State.DONE).select_related("system").order_by("pk"))
    return show(
        request,
        "datasets/dataset.html",
        dataset.project,
        dataset=dataset,
        systems=dataset.systems.filter(ready=True),
        removable=dataset.systems.exclude(pk__in=[job.system_id for job in jobs if job.system_id]),
        documents=document_count(dataset),
        jobs=jobs,
        tunings=dataset.jobs.filter(kind=Job.Kind.TUNE, state=Job.State.DONE).order_by("pk"),
        busy=any(job.state == Job.State.RUNNING for job in jobs),
        page=page,
        flagged_in=flagged_in,
        sentences=with_outputs(dataset, list(page)),
        form=RunForm(),
        samples=dataset.samples.filter(ready=True).order_by("-pk"),
    )


@member_page(Dataset, GET=Role.VIEWER)
def export(request: HttpRequest, dataset: Dataset, format: str) -> StreamingHttpResponse:
    return dataset_response(dataset, format)


@member_page(Dataset, POST=Role.RESEARCHER)
def delete(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    delete_dataset(dataset)
    return redirect("project", dataset.project_id)


@member_page(System, POST=Role.RESEARCHER)
def remove_system(request: HttpRequest, system: System) -> HttpResponse:
    delete_system(system)
    return redirect("dataset", system.dataset_id)
