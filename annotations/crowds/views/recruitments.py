"""Quotes, and steering the paid work that they allow."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotations.core.forms import checked
from annotations.core.pages import View, member_page, page_of, show, user_of
from annotations.crowds import pay, payments, quotes, recruitments
from annotations.crowds.books import Statement
from annotations.crowds.forms import BudgetForm, ConfirmForm, MTurkTermsForm, ProlificTermsForm, StartForm
from annotations.crowds.ledger import CREATING
from annotations.crowds.mturk.client import CLOSURE_NOTICE
from annotations.crowds.prolific.study import default_filters
from annotations.crowds.queries import recruitment_status
from annotations.crowds.sync import settle
from annotations.models import LedgerEntry, Recruitment, Study
from annotations.operations import Role
from annotations.studies.evaluation import counted_seats
from simplifier.errors import LaymakerError


@member_page(Study, GET=Role.RESEARCHER, POST=Role.OWNER)
def quote(request: HttpRequest, study: Study) -> HttpResponse:
    platform = Recruitment.Platform.MTURK if request.GET.get("platform") == "mturk" else Recruitment.Platform.PROLIFIC
    terms = {"filters": "\n".join(default_filters(study.language))} | request.GET.dict() | {"platform": platform}
    form = (MTurkTermsForm if platform == "mturk" else ProlificTermsForm)(terms)
    if request.method == "POST":
        given = checked(StartForm(request.POST))
        given["budget_cents"] = given.pop("budget")
        started = recruitments.start_recruitment(study=study, owner=user_of(request), **given, **checked(form))
        return redirect("recruitment", started.pk)
    context: dict[str, Any] = {"study": study, "platform": platform, "form": form, "closure": CLOSURE_NOTICE}
    try:
        context["quote"] = quotes.quote(study, **checked(form))
    except LaymakerError as error:
        context["error"] = error  # Shown beside the terms as they were typed.
    return show(request, "crowds/quote.html", study.project, **context)


@member_page(Recruitment, GET=Role.RESEARCHER)
def recruitment(request: HttpRequest, recruitment: Recruitment) -> HttpResponse:
    study, status, statement = recruitment.study, recruitment_status(recruitment), Statement.of(recruitment)
    return show(
        request,
        "crowds/recruitment.html",
        study.project,
        study=study,
        recruitment=recruitment,
        status=status,
        real_cost=statement.price(statement.places),
        submissions=[(name, count) for name, count in status["submissions"].items() if count],
        filled=counted_seats(study).count(),
        seats=study.seats.count(),
        waiting=pay.undecided(recruitment.submissions.all()).count() - len(status["submitted_after_bonus"]),
        top_up=pay.top_up(recruitment)[0],
        unknown=recruitment.ledger.filter(state=LedgerEntry.State.UNKNOWN, kind__in=CREATING),
        page=page_of(request, recruitment.ledger.select_related("worker").order_by("-pk")),
    )


def owners_step(action: Callable[..., None]) -> View:
    @member_page(Recruitment, POST=Role.OWNER)
    def view(request: HttpRequest, recruitment: Recruitment) -> HttpResponse:
        action(recruitment, owner=user_of(request))
        return redirect("recruitment", recruitment.pk)

    return view


@member_page(Recruitment, POST=Role.OWNER)
def budget(request: HttpRequest, recruitment: Recruitment) -> HttpResponse:
    cents = checked(BudgetForm(request.POST))["budget"]
    recruitments.set_budget(recruitment, owner=user_of(request), budget_cents=cents)
    return redirect("recruitment", recruitment.pk)


@member_page(Recruitment, POST=Role.OWNER)
def top_up(request: HttpRequest, recruitment: Recruitment) -> HttpResponse:
    payments.pay_top_up(recruitment, owner=user_of(request), **checked(ConfirmForm(request.POST)))
    return redirect("recruitment", recruitment.pk)


@member_page(LedgerEntry, POST=Role.OWNER)
def settle_entry(request: HttpRequest, entry: LedgerEntry) -> HttpResponse:
    settle(entry, owner=user_of(request), arrived="arrived" in request.POST)
    return redirect("recruitment", entry.recruitment_id)
