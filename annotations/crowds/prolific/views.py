"""What Prolific's Preview button shows: a participant's pages, with nothing stored and no completion code."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotations.core.access import NotFound
from annotations.judging.admission import is_unpublished
from annotations.judging.views.base import worker_page
from annotations.judging.views.consent import consent_context
from annotations.judging.views.pairs import pair_page
from annotations.models import Assignment, Choice, Entrance, Route, Study


@worker_page
def preview(request: HttpRequest, study: Study, entrance: Entrance | None) -> HttpResponse:
    if entrance is None or entrance.route != Route.PROLIFIC:
        raise NotFound
    context = consent_context(study, entrance) | {"is_preview": True}
    if request.GET or "assignment" in request.POST:
        return render(request, "judging/finished.html", {"study": study, "is_preview": True, "outlook": "previewed"})
    if request.method != "POST":
        return render(request, "judging/consent.html", context)
    # Once participants have the address, it must not show the study's texts to someone who has not been checked.
    if is_unpublished(entrance):
        shown = Assignment(study_pair=study.pairs.order_by("pk").first())
    else:
        shown = Assignment(kind=Assignment.Kind.PRACTICE, wanted=Choice.B)
    return pair_page(request, shown, context | {"answered": 0, "pay_if_stopping": "held"})
