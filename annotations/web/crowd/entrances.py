"""The page with every route into a Study, and the links that it makes."""

from django.conf import settings
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from annotations.core.downloads import batch_response
from annotations.core.pages import member_page, posted, public_address, show
from annotations.crowds import entrances
from annotations.crowds.forms import PanelForm
from annotations.crowds.mturk.client import CLOSURE_NOTICE
from annotations.datasets.forms import refusal_shown_on
from annotations.models import Entrance, Recruitment, Role, Route, Study
from annotations.platforms import PLATFORMS
from annotations.results.queries import require_opened


@member_page(Study, GET=Role.RESEARCHER, POST=Role.RESEARCHER)
def recruit(request: HttpRequest, study: Study) -> HttpResponse:
    require_opened(study)
    form = PanelForm(posted(request))
    if form.is_valid():
        with refusal_shown_on(form):
            entrances.add_panel(study=study, **form.cleaned_data)
            return redirect("recruit", study.pk)
    links = study.entrances.filter(revoked=False).annotate(joined=Count("participations")).order_by("pk")
    recruitments = study.recruitments.order_by("-pk")
    return show(
        request,
        "crowd/recruit.html",
        study.project,
        study=study,
        recruitments=recruitments,
        under_way={each.platform for each in recruitments if each.state != Recruitment.State.STOPPED},
        setup={name: platform.missing_setup() for name, platform in PLATFORMS.items()},
        closure=CLOSURE_NOTICE,
        panels=links.filter(route=Route.PANEL),
        invitations=links.filter(route=Route.INVITATION),
        panel_form=form,
        address=public_address(request),
        link_is_local=not settings.PUBLIC_URL,
    )


@member_page(Study, POST=Role.RESEARCHER)
def invite(request: HttpRequest, study: Study) -> HttpResponse:
    entrances.invite(study=study, names=request.POST.get("names", "").splitlines())
    return redirect("recruit", study.pk)


@member_page(Entrance, POST=Role.RESEARCHER)
def revoke(request: HttpRequest, entrance: Entrance) -> HttpResponse:
    entrances.revoke_entrance(entrance)
    return redirect("recruit", entrance.study_id)


@member_page(Study, GET=Role.RESEARCHER)
def batch_files(request: HttpRequest, study: Study) -> HttpResponseBase:
    return batch_response(study)
