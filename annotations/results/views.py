"""The pages of a Study's results."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from annotations.core.forms import SettingsForm, checked
from annotations.core.pages import member_page, page_of, public_address, show
from annotations.core.transfers import uploaded
from annotations.core.wording import in_language_of
from annotations.judging.views.consent import consent_context
from annotations.judging.views.pairs import page_context
from annotations.models import Study
from annotations.operations import READ
from annotations.results.analysis import analyse_study, change_scores, uploaded_scores
from annotations.results.charts import REPLACEMENTS_AT_EACH_END, analysis_context, results_chart, shown_sections
from annotations.results.designs.records import families_of
from annotations.results.designs.results import answered_sections
from annotations.results.designs.shown import answers_in_words
from annotations.results.model_judges import judge_sections
from annotations.results.operations import (
    CHANGE_SCORES,
    EXPORT_WITH_IDS,
    LIST_PAIRS,
    ORDERS,
    READ_GROUPS,
)
from annotations.results.pairs import describe_pairs, export_response, identified_response, shown_systems, study_pairs
from annotations.results.queries import (
    answer_results,
    gain_results,
    group_sheets,
    grouped_results,
    result_parts,
    study_words,
)
from annotations.results.readers import default_grouping, groupings
from annotations.results.sheets import SEARCH_COUNTS, result_sheets
from annotations.studies.designs import design_of
from annotations.studies.designs.base import PlannedPair
from annotations.studies.follow_ups import is_extendable
from annotations.studies.operations import DESIGNS, TERMS
from annotations.studies.plan import plan_study, preview, sample_assignment
from annotations.studies.questions import Kind
from annotations.studies.search import is_searching
from annotations.studies.slow import PREVIEWING


@member_page(Study, GET=READ)
@PREVIEWING.page
def study(request: HttpRequest, study: Study) -> HttpResponse:
    """Show a draft's preview, or an opened Study's results.

    Both are here because they share one address, and `studies` may import neither `judging` nor `results`.
    """
    return _draft(request, study) if study.state == Study.State.DRAFT else _dashboard(request, study)


def _draft(request: HttpRequest, study: Study) -> HttpResponse:
    """Show what a draft would put before Workers, with the consent page and a sample Pair as they would see them."""
    plan = plan_study(study)
    context = {
        "preview": preview(study, plan),
        "worker_pages": _worker_pages(study, plan.pairs) if plan.pairs else {},
        "design": design_of(study),
        "purpose": DESIGNS[study.design],
        "terms": TERMS[study.design],
    }
    return show(request, "studies/draft.html", study.project, study=study, **context)


def _worker_pages(study: Study, pairs: list[PlannedPair]) -> dict[str, str]:
    """Return the consent page and a sample of each other page that a draft's Workers can get."""
    # A draft has no stored Pairs from which the pages could count how many one Worker can get.
    study.pair_count = len({each.original_number for each in pairs} if design_of(study).one_reading else pairs)
    samples = {"pair": sample_assignment(study, pairs[0])}
    if study.closed_book:
        samples["questions"] = sample_assignment(study, pairs[0])
        samples["questions"].read_at = timezone.now()
    if without_text := next((each for each in pairs if not each.candidate), None):
        samples["no_text"] = sample_assignment(study, without_text)
    with in_language_of(study):
        context = consent_context(study, None) | {"answered": 0, "number": 1}
        pages: dict[str, str] = {"consent": render_to_string("judging/consent.html", context)}
        for name, assignment in samples.items():
            template, shown = page_context(study, assignment)
            pages[name] = render_to_string(template, context | shown)
    return pages


def _dashboard(request: HttpRequest, study: Study) -> HttpResponse:
    design = design_of(study)
    template, context = _gains(study) if design.reports_gain else _answers(study)
    return show(
        request,
        template,
        study.project,
        study=study,
        design=design,
        is_extendable=is_extendable(study),
        systems_to_add=request.GET.getlist("systems"),
        is_searching=is_searching(study),
        long_tables=families_of(study),
        other_systems=study.dataset.systems.filter(ready=True).exclude(studies=study),
        has_free_text=any(each["kind"] == Kind.TEXT for each in study.questions),
        link=public_address(request) + study.judge_path,
        link_is_local=not settings.PUBLIC_URL,
        **context,
    )


def _answers(study: Study) -> tuple[str, dict[str, object]]:
    """Return the template and the context of the results of a Study that reports no gain."""
    results = answer_results(study)
    sections = shown_sections([*answered_sections(study, results), *judge_sections(study, results)], in_full=False)
    return "results/answers.html", {"results": results, "sections": sections}


def _gains(study: Study) -> tuple[str, dict[str, object]]:
    """Return the template and the context of a Study's gains."""
    results = gain_results(study)
    parts = result_parts(study, results)
    rows = {name: results["systems"][name] for name in parts.ranked}
    is_duel = design_of(study).has_baseline
    copy_bleu = results["copy"].get("bleu") if results["copy"] else None
    return "results/gains.html", {
        "results": results,
        "systems": list(rows.items()),
        "chart": results_chart(parts),
        "sections": shown_sections(parts.sections, in_full=False),
        "is_duel": is_duel,
        "words": parts.words,
        "measure": parts.measure,
        "verdicts_key": parts.verdicts_key,
        "search_counts": SEARCH_COUNTS,
        "win_rates": result_sheets(parts).get("win-rates") if is_duel else None,
        "scoring": any(row["signatures"] is None for row in rows.values()),
        "beaten_by_copy": [
            name for name, row in rows.items() if copy_bleu and row["bleu"] is not None and row["bleu"] < copy_bleu
        ],
    }


class PairFilter(SettingsForm):
    settings = LIST_PAIRS.settings


@member_page(Study, GET=LIST_PAIRS)
def pairs(request: HttpRequest, study: Study) -> HttpResponse:
    chosen = checked(PairFilter(request.GET))
    page = page_of(request, study_pairs(study, **chosen))
    design = design_of(study)
    return show(
        request,
        "results/pairs.html",
        study.project,
        study=study,
        design=design,
        unit=study.terms.unit,
        words=study_words(study),
        systems=shown_systems(study),
        baseline=study.systems.first() if design.has_baseline else None,
        page=page,
        pairs=[
            {**pair, "votes": [{**vote, "in_words": answers_in_words(vote)} for vote in pair.get("votes", ())]}
            for pair in describe_pairs(study, list(page))
        ],
        chosen=chosen,
        orders=ORDERS.items(),
    )


class GroupFilter(SettingsForm):
    settings = READ_GROUPS.settings


@member_page(Study, GET=READ_GROUPS)
def groups(request: HttpRequest, study: Study) -> HttpResponse:
    by = checked(GroupFilter(request.GET)).get("by") or default_grouping(study)
    grouped = grouped_results(study, by)
    context = {"by": by, "groupings": groupings(study).items(), "sheets": group_sheets(study, grouped), **grouped}
    context["design"] = design_of(study)
    return show(request, "results/groups.html", study.project, study=study, **context)


@member_page(Study, GET=READ)
def export(request: HttpRequest, study: Study, format: str) -> StreamingHttpResponse:
    return export_response(study, format)


@member_page(Study, GET=EXPORT_WITH_IDS)
def identified(request: HttpRequest, study: Study) -> StreamingHttpResponse:
    return identified_response(study)


@member_page(Study, GET=READ)
def analysis(request: HttpRequest, study: Study) -> HttpResponse:
    found = analyse_study(study, replacement_ends=REPLACEMENTS_AT_EACH_END)
    context = {"results": found.results, "uploaded": uploaded_scores(study)["scores"], **analysis_context(found.parts)}
    return show(request, "results/analysis.html", study.project, study=study, design=design_of(study), **context)


class ScoresForm(SettingsForm):
    settings = CHANGE_SCORES.settings


@member_page(Study, POST=CHANGE_SCORES)
def scores(request: HttpRequest, study: Study) -> HttpResponse:
    change_scores(study, file=uploaded(request), **checked(ScoresForm(request.POST)))
    return redirect(reverse("analysis", args=[study.pk]) + "#correlations")
