"""A Project's page, the page that publishes a Study, and the report that a read-only link leads to."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotations.core.access import NotFound, access_by_report_link
from annotations.core.pages import member_page, public_address, show, user_of
from annotations.corpora.queries import project_corpora
from annotations.models import Dataset, Project, Study
from annotations.operations import READ, ROLE_LABELS
from annotations.reports.operations import REVOKE_REPORT, SEE_PROJECT, SHARE_REPORT
from annotations.reports.publishing import file_response, report, revoke_report, share_report
from annotations.results.analysis import analyse_study
from annotations.results.charts import FIGURE_FORMATS, figure_titles
from annotations.results.sheets import result_sheets
from annotations.review.queries.queues import project_queues
from annotations.review.queries.reviewer import invitations_of
from annotations.review.queries.samples import project_samples
from annotations.studies.designs import design_of

# These keep the report from running or fetching anything, even if a name in it were taken for markup.
_REPORT_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    "Referrer-Policy": "no-referrer",
}


@member_page(Project, GET=SEE_PROJECT)
def project(request: HttpRequest, project: Project) -> HttpResponse:
    """Show all that a Project holds.

    The page is here because it lists the rows of every other feature, and only `reports` may import them all.
    """
    return show(
        request,
        "reports/project.html",
        project,
        datasets=Dataset.objects.filter(ready=True).order_by("-pk"),
        studies=Study.objects.order_by("simulated", "-pk"),
        samples=project_samples().reverse(),
        writing=project_queues().filter(sample=None, corpus=None).reverse(),
        corpora=project_corpora().reverse(),
        invitations=invitations_of(user_of(request)),
        members=project.memberships.select_related("user").order_by("pk"),
        roles=list(ROLE_LABELS.items()),
    )


@member_page(Study, GET=READ)
def publish(request: HttpRequest, study: Study) -> HttpResponse:
    analysis = analyse_study(study, replacement_ends=0)
    return show(
        request,
        "reports/publish.html",
        study.project,
        study=study,
        design=design_of(study),
        results=analysis.results,
        sheets=result_sheets(analysis.parts).values(),
        figures=figure_titles(analysis.parts).items(),
        figure_formats=FIGURE_FORMATS,
        link=study.report_path and public_address(request) + study.report_path,
    )


@member_page(Study, GET=READ)
def download(request: HttpRequest, study: Study, name: str, format: str) -> HttpResponse:
    return file_response(study, f"{name}.{format}")


@member_page(Study, POST=SHARE_REPORT)
def share(request: HttpRequest, study: Study) -> HttpResponse:
    share_report(study)
    return redirect("publish", study.pk)


@member_page(Study, POST=REVOKE_REPORT)
def unshare(request: HttpRequest, study: Study) -> HttpResponse:
    revoke_report(study)
    return redirect("publish", study.pk)


@require_safe
@never_cache
def shared_report(request: HttpRequest, token: str) -> HttpResponse:
    """Show a Study's report to anyone who has its link, without the parts that quote the Dataset."""
    try:
        with access_by_report_link(token) as study:
            return HttpResponse(report(analyse_study(study, quoting=False)), headers=_REPORT_HEADERS)
    except NotFound as error:
        raise Http404 from error
