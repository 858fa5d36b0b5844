"""A Project's page, a Dataset's scorecard, the page that publishes a Study, and a report's read-only link."""

from django.contrib import messages
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotations.core.access import NotFound, access_by_report_link, role_of
from annotations.core.forms import SettingsForm, checked
from annotations.core.pages import member_page, public_address, show, user_of
from annotations.corpora.queries import project_corpora
from annotations.jobs.views import unseen_jobs
from annotations.models import Dataset, Project, Study
from annotations.operations import READ, ROLE_LABELS
from annotations.reports import paper
from annotations.reports.next_step import next_step
from annotations.reports.operations import READ_SCORECARD, REVOKE_REPORT, SEE_PROJECT, SHARE_REPORT
from annotations.reports.publishing import Publication, file_response, revoke_report, share_report
from annotations.reports.scorecard.card import Scored, has_simulated_answers, score
from annotations.reports.scorecard.page import card_page
from annotations.reports.slow import PUBLISHING_SCORECARD, PUBLISHING_STUDY
from annotations.results.charts import FIGURE_FORMATS, REPLACEMENTS_AT_EACH_END, figure_titles
from annotations.results.sheets import result_sheets
from annotations.review.queries.queues import project_queues
from annotations.review.queries.reviewer import invitations_of
from annotations.review.queries.samples import project_samples
from annotations.studies.designs import design_of
from annotations.studies.operations import SET_UP

# These keep the report from running or fetching anything, even if a name in it were taken for markup.
_REPORT_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    "Referrer-Policy": "no-referrer",
}


@member_page(Project, GET=SEE_PROJECT)
def project(request: HttpRequest, project: Project) -> HttpResponse:
    """Show the next step, and the latest of all that a Project holds.

    The page is here because it lists the rows of every other feature, and only `reports` may import them all.
    """
    studies = Study.objects.alias(is_closed=Q(state=Study.State.CLOSED)).order_by("simulated", "is_closed", "-pk")
    return show(
        request,
        "reports/project.html",
        project,
        step=next_step(may_start=_may_start(request, project)),
        unseen_jobs=unseen_jobs(user_of(request), project.pk),
        datasets=Dataset.objects.filter(ready=True).order_by("-pk"),
        studies=studies,
        samples=project_samples().order_by("simulated", "-pk"),
        writing=project_queues().filter(sample=None, corpus=None).reverse(),
        corpora=project_corpora().reverse(),
        invitations=invitations_of(user_of(request)),
        members=project.memberships.select_related("user").order_by("pk"),
        roles=list(ROLE_LABELS.items()),
    )


def _may_start(request: HttpRequest, project: Project) -> bool:
    """Return whether the member can set up Studies and reviews."""
    role = role_of(user_of(request), project.pk)
    return bool(role and role.includes(SET_UP.role))


class _SourcesForm(SettingsForm):
    settings = READ_SCORECARD.settings


def _scored(request: HttpRequest, dataset: Dataset) -> Scored:
    return score(dataset, **checked(_SourcesForm(request.GET)))


@member_page(Dataset, GET=READ_SCORECARD)
def scorecard(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    scored = _scored(request, dataset)
    return show(
        request,
        "reports/scorecard.html",
        dataset.project,
        dataset=dataset,
        scorecard=card_page(scored, linked=True, may_start=_may_start(request, dataset.project)),
        has_simulated=has_simulated_answers(dataset),
        files=paper.filenames(scored),
        figure_formats=FIGURE_FORMATS,
    )


@member_page(Dataset, GET=READ_SCORECARD)
@PUBLISHING_SCORECARD.page
def download_paper(request: HttpRequest, dataset: Dataset, name: str, format: str) -> HttpResponse:
    return paper.paper_response(_scored(request, dataset), f"{name}.{format}")


@member_page(Study, GET=READ)
def publish(request: HttpRequest, study: Study) -> HttpResponse:
    publication = Publication(study, replacement_ends=REPLACEMENTS_AT_EACH_END)
    analysis = publication.analysis
    return show(
        request,
        "reports/publish.html",
        study.project,
        study=study,
        design=design_of(study),
        results=analysis.results,
        paragraphs=publication.paragraphs,
        sheets=result_sheets(analysis.parts).values(),
        figures=figure_titles(analysis.parts).items(),
        figure_formats=FIGURE_FORMATS,
        link=study.report_path and public_address(request) + study.report_path,
    )


@member_page(Study, GET=READ)
@PUBLISHING_STUDY.page
def download(request: HttpRequest, study: Study, name: str, format: str) -> HttpResponse:
    return file_response(study, f"{name}.{format}")


@member_page(Study, POST=SHARE_REPORT)
def share(request: HttpRequest, study: Study) -> HttpResponse:
    share_report(study)
    messages.success(request, "The report has a read-only link, which is shown below.")
    return redirect("publish", study.pk)


@member_page(Study, POST=REVOKE_REPORT)
def unshare(request: HttpRequest, study: Study) -> HttpResponse:
    revoke_report(study)
    messages.success(request, "The link to the report no longer works.")
    return redirect("publish", study.pk)


@require_safe
@never_cache
def shared_report(request: HttpRequest, token: str) -> HttpResponse:
    """Show a Study's report to anyone who has its link, without the parts that quote the Dataset."""
    try:
        with access_by_report_link(token) as study:
            return HttpResponse(Publication(study, quoting=False).report(), headers=_REPORT_HEADERS)
    except NotFound as error:
        raise Http404 from error
