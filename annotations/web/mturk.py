from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotations.actions.mturk import declare_not_sent, post_hits
from annotations.models import Job, LedgerEntry, Role, Study
from annotations.platforms.mturk import client, hits
from annotations.queries.mturk import DEFAULT_REWARD_CENTS, mturk_status, quote
from annotations.web.forms import ConfirmCostForm, RewardForm, checked
from annotations.web.pages import member_page, show, user_of


@member_page(Study, GET=Role.RESEARCHER, POST=Role.OWNER)
def mturk(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        post_hits(study=study, owner=user_of(request), **checked(ConfirmCostForm(request.POST)))
        messages.success(request, "The cost is confirmed, and the HITs are being posted.")
        return redirect("mturk", study.pk)
    reward_cents = DEFAULT_REWARD_CENTS
    if "reward" in request.GET:
        reward_cents = int(checked(RewardForm(request.GET))["reward"] * 100)
    status = mturk_status(study)
    return show(
        request,
        "study/mturk.html",
        study.project,
        study=study,
        notice=client.CLOSURE_NOTICE,
        endpoint=settings.MTURK_ENDPOINT if client.is_configured() else None,
        quote=quote(study, reward_cents),
        reward=f"{reward_cents / 100:.2f}",
        status=status,
        running=any(batch["state"] == Job.State.RUNNING for batch in status["batches"]),
        unknown=study.ledger.filter(kind=LedgerEntry.Kind.CREATE_HIT, state=LedgerEntry.State.UNKNOWN),
        lifetime_days=hits.LIFETIME_DAYS,
        approval_days=hits.AUTO_APPROVAL_DAYS,
    )


@member_page(LedgerEntry, POST=Role.OWNER)
def not_sent(request: HttpRequest, entry: LedgerEntry) -> HttpResponse:
    declare_not_sent(entry, owner=user_of(request))
    return redirect("mturk", entry.study_id)
