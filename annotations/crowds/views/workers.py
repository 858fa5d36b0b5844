"""A Study's Workers: the evidence, and what can be decided about each."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotations.core.forms import checked
from annotations.core.pages import View, member_page, page_of, show, user_of
from annotations.crowds import payments
from annotations.crowds.evidence import reported_pairs, study_workers, worker_evidence
from annotations.crowds.forms import BonusForm, DateForm, ReasonForm, RejectForm
from annotations.judging import exclusions, withdrawal
from annotations.judging.exclusions import worker_named
from annotations.models import Study, Worker
from annotations.operations import Role

MOST_REPORTS_SHOWN = 200


@member_page(Study, GET=Role.RESEARCHER)
def workers(request: HttpRequest, study: Study) -> HttpResponse:
    found = sorted(study_workers(study, request.GET.get("id", "")), key=lambda each: not each["flags"])
    reports = reported_pairs(study)[-MOST_REPORTS_SHOWN:]
    return show(
        request, "crowds/workers.html", study.project, study=study, page=page_of(request, found), reports=reports
    )


@member_page(Study, GET=Role.RESEARCHER)
def worker(request: HttpRequest, study: Study, pseudonym: str) -> HttpResponse:
    evidence = worker_evidence(study, worker_named(study, pseudonym))
    forms = {"reject_form": RejectForm(), "bonus_form": BonusForm(auto_id="bonus-%s")}
    # The browser then stops feedback that is too short, before it is lost to a refusal.
    forms["reject_form"].fields["feedback"].widget.attrs["minlength"] = payments.least_feedback(evidence["route"])
    page = page_of(request, evidence["answers"])
    return show(request, "crowds/worker.html", study.project, study=study, worker=evidence, page=page, **forms)


def decision(role: Role) -> Callable[[Callable[[HttpRequest, Study, Worker], None]], View]:
    def decorate(decide: Callable[[HttpRequest, Study, Worker], None]) -> View:
        @member_page(Study, POST=role)
        def view(request: HttpRequest, study: Study, pseudonym: str) -> HttpResponse:
            decide(request, study, worker_named(study, pseudonym))
            return redirect("worker", study.pk, pseudonym)

        return view

    return decorate


@decision(Role.RESEARCHER)
def exclude(request: HttpRequest, study: Study, worker: Worker) -> None:
    exclusions.exclude_worker(study=study, worker=worker, by=user_of(request), **checked(ReasonForm(request.POST)))


@decision(Role.RESEARCHER)
def restore(request: HttpRequest, study: Study, worker: Worker) -> None:
    exclusions.restore_worker(study=study, worker=worker)


@decision(Role.OWNER)
def approve(request: HttpRequest, study: Study, worker: Worker) -> None:
    payments.approve_worker(study=study, worker=worker)


@decision(Role.OWNER)
def reject(request: HttpRequest, study: Study, worker: Worker) -> None:
    given = checked(RejectForm(request.POST))
    payments.reject_worker(study=study, worker=worker, feedback=given["feedback"], ground=given["ground"] or "OTHER")


@decision(Role.OWNER)
def bonus(request: HttpRequest, study: Study, worker: Worker) -> None:
    payments.pay_bonus(study=study, worker=worker, owner=user_of(request), **checked(BonusForm(request.POST)))


@member_page(Study, POST=Role.OWNER)
def withdraw(request: HttpRequest, study: Study, pseudonym: str) -> HttpResponse:
    withdrawal.withdraw(study=study, worker=worker_named(study, pseudonym))
    return redirect("workers", study.pk)


@member_page(Study, POST=Role.OWNER)
def erase_ids(request: HttpRequest, study: Study) -> HttpResponse:
    withdrawal.schedule_erasure(study, **checked(DateForm(request.POST)))
    return redirect("workers", study.pk)
