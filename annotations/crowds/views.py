"""The pages for bringing workers into a Study, importing judgements, steering paid work and deciding about workers."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotations.core.forms import checked, refusal_shown_on
from annotations.core.pages import View, member_page, page_of, posted, public_address, show, user_of
from annotations.crowds import entrances, forms, operations, pay, payments, quotes, recruitments
from annotations.crowds.evidence import reported_pairs, study_workers, worker_evidence
from annotations.crowds.ledger import CREATING
from annotations.crowds.platforms import all_platforms, platform_named, platform_of, platforms_by_route
from annotations.crowds.queries import recruitment_status
from annotations.crowds.registry import Listing, listings
from annotations.crowds.sync import settle
from annotations.judging import exclusions, withdrawal
from annotations.judging.exclusions import worker_named
from annotations.models import Entrance, LedgerEntry, Recruitment, Route, Study, Worker
from annotations.operations import Operation
from annotations.studies.designs import design_of
from annotations.studies.evaluation import counted_seats, require_opened
from annotations.studies.slow import WITHDRAWING
from simplifier.errors import LaymakerError

MOST_REPORTS_SHOWN = 200

# Links


class PlatformCard(NamedTuple):
    """What the page of a Study's routes shows about one platform."""

    listing: Listing
    template: str
    missing_setup: str
    is_under_way: bool
    obstacle: str


@member_page(Study, GET=operations.INSPECT, POST=operations.ADD_PANEL)
def recruit(request: HttpRequest, study: Study) -> HttpResponse:
    require_opened(study)
    form = forms.PanelForm(posted(request))
    if form.is_valid():
        with refusal_shown_on(form):
            entrances.add_panel(study=study, **form.cleaned_data)
            return redirect("recruit", study.pk)
    links = study.entrances.filter(revoked=False).annotate(joined=Count("participations")).order_by("pk")
    started = study.recruitments.order_by("-pk")
    under_way = {each.platform for each in started if each.state != Recruitment.State.STOPPED}
    cards = [
        PlatformCard(
            each.listing,
            each.card_template,
            each.missing_setup(),
            each.listing.name in under_way,
            each.obstacle_to_serving(study),
        )
        for each in all_platforms()
    ]
    return show(
        request,
        "crowds/recruit.html",
        study.project,
        study=study,
        recruitments=[(each, listings()[each.platform].label) for each in started],
        cards=cards,
        compares=design_of(study).compares,
        panels=links.filter(route=Route.PANEL),
        invitations=links.filter(route=Route.INVITATION),
        panel_form=form,
        address=public_address(request),
        link_is_local=not settings.PUBLIC_URL,
    )


@member_page(Study, POST=operations.INVITE)
def invite(request: HttpRequest, study: Study) -> HttpResponse:
    entrances.invite(study=study, **checked(forms.InviteForm(request.POST)))
    messages.success(request, "The invitations are made. Send each person their own link.")
    return redirect("recruit", study.pk)


@member_page(Entrance, POST=operations.REVOKE_LINK)
def revoke(request: HttpRequest, entrance: Entrance) -> HttpResponse:
    entrances.revoke_entrance(entrance)
    messages.success(request, "The link is revoked.")
    return redirect("recruit", entrance.study_id)


# Recruitments


@member_page(Study, GET=operations.QUOTE, POST=operations.START)
def quote(request: HttpRequest, study: Study) -> HttpResponse:
    asked = request.GET.get("platform", "")
    platform = platform_named(asked if asked in listings() else operations.platform_setting().default)
    form = forms.TermsForm(platform.listing, platform.suggested_terms(study) | request.GET.dict())
    if request.method == "POST":
        given = checked(forms.StartForm(request.POST))
        started = recruitments.start_recruitment(study=study, owner=user_of(request), **given, **checked(form))
        return redirect("recruitment", started.pk)
    context: dict[str, Any] = {"study": study, "listing": platform.listing, "form": form, "budget": operations.BUDGET}
    try:
        context["quote"] = quotes.quote(study, **checked(form))
    except LaymakerError as error:
        context["error"] = error  # Shown beside the terms as they were typed.
    return show(request, platform.quote_template, study.project, compares=design_of(study).compares, **context)


@member_page(Recruitment, GET=operations.INSPECT)
def recruitment(request: HttpRequest, recruitment: Recruitment) -> HttpResponse:
    study, status, platform = recruitment.study, recruitment_status(recruitment), platform_of(recruitment)
    return show(
        request,
        platform.recruitment_template,
        study.project,
        study=study,
        recruitment=recruitment,
        status=status,
        listing=platform.listing,
        submissions=[(name, count) for name, count in status["submissions"].items() if count],
        filled=counted_seats(study).count(),
        seats=study.seats.count(),
        waiting=pay.undecided(recruitment.submissions.all()).count() - len(status["submitted_after_bonus"]),
        top_up=pay.top_up(recruitment)[0],
        unknown=recruitment.ledger.filter(state=LedgerEntry.State.UNKNOWN, kind__in=CREATING),
        page=page_of(request, recruitment.ledger.select_related("worker").order_by("-pk")),
        **platform.page_context(recruitment),
    )


def owners_step(action: Callable[..., None], operation: Operation) -> View:
    """Return the view for a button that runs an action which only an operator may take."""

    @member_page(Recruitment, POST=operation)
    def view(request: HttpRequest, recruitment: Recruitment) -> HttpResponse:
        action(recruitment, owner=user_of(request))
        return redirect("recruitment", recruitment.pk)

    return view


@member_page(Recruitment, POST=operations.SET_BUDGET)
def budget(request: HttpRequest, recruitment: Recruitment) -> HttpResponse:
    recruitments.set_budget(recruitment, owner=user_of(request), **checked(forms.BudgetForm(request.POST)))
    return redirect("recruitment", recruitment.pk)


@member_page(Recruitment, POST=operations.PAY_TOP_UP)
def top_up(request: HttpRequest, recruitment: Recruitment) -> HttpResponse:
    payments.pay_top_up(recruitment, owner=user_of(request), **checked(forms.TopUpForm(request.POST)))
    return redirect("recruitment", recruitment.pk)


@member_page(LedgerEntry, POST=operations.SETTLE)
def settle_entry(request: HttpRequest, entry: LedgerEntry) -> HttpResponse:
    settle(entry, owner=user_of(request), **checked(forms.SettleForm(request.POST)))
    return redirect("recruitment", entry.recruitment_id)


# Workers


@member_page(Study, GET=operations.LIST_WORKERS)
def workers(request: HttpRequest, study: Study) -> HttpResponse:
    found = sorted(study_workers(study, request.GET.get("id", "")), key=lambda each: not each["flags"])
    platforms = platforms_by_route().items()
    return show(
        request,
        "crowds/workers.html",
        study.project,
        study=study,
        page=page_of(request, found),
        compares=design_of(study).compares,
        reports=reported_pairs(study)[-MOST_REPORTS_SHOWN:],
        routes_left_waiting=[route for route, platform in platforms if platform.leaves_work_waiting],
        routes_sharing_a_code=[route for route, platform in platforms if platform.shares_completion_code],
    )


@member_page(Study, GET=operations.INSPECT)
def worker(request: HttpRequest, study: Study, pseudonym: str) -> HttpResponse:
    evidence = worker_evidence(study, worker_named(study, pseudonym))
    platform, reject_form = platforms_by_route().get(evidence["route"]), forms.RejectForm()
    # The browser then stops feedback that is too short, before it is lost to a refusal.
    reject_form.fields["feedback"].widget.attrs["minlength"] = payments.least_feedback(evidence["route"])
    return show(
        request,
        "crowds/worker.html",
        study.project,
        study=study,
        worker=evidence,
        compares=design_of(study).compares,
        has_keys=design_of(study).has_text_questions,
        listing=platform.listing if platform else None,
        page=page_of(request, evidence["answers"]),
        reject_form=reject_form,
        bonus_form=forms.BonusForm(auto_id="bonus-%s"),
    )


def decision(operation: Operation, confirmation: str) -> Callable[[Callable[[HttpRequest, Study, Worker], None]], View]:
    """Make a view of a function that decides something about the Worker whom the URL names."""

    def decorate(decide: Callable[[HttpRequest, Study, Worker], None]) -> View:
        @member_page(Study, POST=operation)
        def view(request: HttpRequest, study: Study, pseudonym: str) -> HttpResponse:
            decide(request, study, worker_named(study, pseudonym))
            messages.success(request, confirmation)
            return redirect("worker", study.pk, pseudonym)

        return view

    return decorate


@decision(operations.EXCLUDE, "The worker is excluded.")
def exclude(request: HttpRequest, study: Study, worker: Worker) -> None:
    exclusions.exclude_worker(
        study=study, worker=worker, by=user_of(request), **checked(forms.ExcludeForm(request.POST))
    )


@decision(operations.RESTORE, "The worker is restored.")
def restore(request: HttpRequest, study: Study, worker: Worker) -> None:
    exclusions.restore_worker(study=study, worker=worker)


@decision(operations.APPROVE, "Your approval is recorded.")
def approve(request: HttpRequest, study: Study, worker: Worker) -> None:
    payments.approve_worker(study=study, worker=worker)


@decision(operations.REJECT, "Your rejection is recorded.")
def reject(request: HttpRequest, study: Study, worker: Worker) -> None:
    payments.reject_worker(study=study, worker=worker, **checked(forms.RejectForm(request.POST)))


@decision(operations.PAY_BONUS, "The bonus is recorded, and will be sent to the platform.")
def bonus(request: HttpRequest, study: Study, worker: Worker) -> None:
    payments.pay_bonus(study=study, worker=worker, owner=user_of(request), **checked(forms.BonusForm(request.POST)))


@member_page(Study, POST=operations.WITHDRAW)
@WITHDRAWING.page
def withdraw(request: HttpRequest, study: Study, pseudonym: str) -> HttpResponse:
    withdrawal.withdraw(study=study, worker=worker_named(study, pseudonym))
    messages.success(request, "The worker is withdrawn, and their answers are erased.")
    return redirect("workers", study.pk)


@member_page(Study, POST=operations.ERASE_IDS)
def erase_ids(request: HttpRequest, study: Study) -> HttpResponse:
    withdrawal.schedule_erasure(study, **checked(forms.ErasureForm(request.POST)))
    messages.success(request, "Your choice about erasing the workers’ IDs is saved.")
    return redirect("workers", study.pk)
