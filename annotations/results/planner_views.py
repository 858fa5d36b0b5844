"""The planner's page and its API."""

from dataclasses import replace

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import MemberEndpoint
from annotations.core.api_input import SettingsSerializer
from annotations.core.forms import SettingsForm, field_for
from annotations.core.pages import member_page, show
from annotations.core.schema import schema_of
from annotations.models import Project, Study
from annotations.results.charts import power_chart
from annotations.results.mix_sheet import mix_sheet, mix_summary
from annotations.results.operations import (
    PILOT,
    PLAN,
    PLANNED_DESIGN,
    planner_settings_of,
)
from annotations.results.plan_sheet import plan_powers, plan_sheet, plan_summary
from annotations.results.planning import chosen_design, datasets, designs_like, drafts, pilots, plan_size
from annotations.results.plans import SPREAD, ReadingPlan, SizePlan
from annotations.studies.designs.base import Design
from annotations.studies.operations import DESIGNS
from simplifier.errors import InputError
from simplifier.metrics.planner_settings import WITHOUT_PILOT

_NUMBER_OF_TEXTS = "text_count"
"""The page's field for the setting `texts`, whose own name the menu of Datasets and drafts has."""


def _field_name(setting: str) -> str:
    return _NUMBER_OF_TEXTS if setting == "texts" else setting


class PlannerForm(SettingsForm):
    """The settings of one Design's planner, with one menu, `texts`, for the Datasets and the drafts to plan for."""

    def __init__(self, data: QueryDict) -> None:
        all_drafts = {f"draft-{each.pk}": each for each in drafts().only("name", "design")}
        all_pilots = {str(each.pk): each for each in pilots().only("name", "design")}
        draft, pilot = all_drafts.get(data.get("texts", "")), all_pilots.get(data.get("pilot", ""))
        named = data.get("design", "")
        self.chosen = design = chosen_design(named if named in DESIGNS else None, draft, pilot)
        own = [replace(each, name=_field_name(each.name)) for each in planner_settings_of(design.name)]
        self.settings = (PLANNED_DESIGN, PILOT, *own)
        folded = WITHOUT_PILOT if design.reports_gain else SPREAD
        self.of_model = [each.name for each in own if each.name.startswith("model_")]
        self.assumptions = [each.name for each in own if each.name in folded]
        texts = {f"dataset-{pk}": name for pk, name in datasets().values_list("pk", "name")}
        texts |= {key: f"Draft: {name}" for key, name in _on_offer(all_drafts, design, draft).items()}
        # Someone who has just come to the page most likely wants a plan for their latest dataset.
        is_new = set(data) <= {"design"}
        super().__init__({"texts": next(iter(texts), ""), **data.dict()} if is_new else data)
        choices = [("", "The pilot, or none"), *texts.items()]
        self.fields["texts"] = forms.ChoiceField(label="Texts from", choices=choices, required=False)
        unset = "the paper" if design.reports_gain else "assumptions"
        offered = replace(PILOT, choices=_on_offer(all_pilots, design, pilot), when_unset=unset)
        self.fields["pilot"] = field_for(offered, help_text="")
        for setting in own:
            # The default is a placeholder, because a value in the field would override what a Dataset or draft gives.
            self.fields[setting.name].help_text = ""
            self.fields[setting.name].widget.attrs["placeholder"] = setting.when_unset or setting.default
        self.order_fields(["texts"])

    def plan(self) -> SizePlan | ReadingPlan:
        """Return the plan for the valid values, with the chosen texts as its `dataset` or its `draft`."""
        values = dict(self.cleaned_data)
        kind, _, pk = values.pop("texts").partition("-")
        if kind:
            values[kind] = int(pk)
        if _NUMBER_OF_TEXTS in values:
            values["texts"] = values.pop(_NUMBER_OF_TEXTS)
        plan = plan_size(**values)
        if not self.chosen.reports_gain:
            for name, value in plan["goal"].items():
                if isinstance(value, int | float):
                    self.fields[_field_name(name)].widget.attrs["placeholder"] = f"{round(value, 3):g}"
        return plan

    def study_address(self, plan: SizePlan | ReadingPlan) -> str | None:
        """Return the address of the study's form with the proposal filled in, or None if no texts are chosen."""
        kind, _, pk = self.cleaned_data["texts"].partition("-")
        pilot = self.cleaned_data.get("pilot", "")
        if not plan["study"] or not (kind or pilot):
            return None
        page = "edit-study" if kind == "draft" else "new-study"
        return reverse(page, args=[pk or pilots().get(pk=pilot).dataset_id], query=dict(plan["study"]))

    @property
    def is_assuming(self) -> bool:
        """Whether the researcher gave one of the folded `assumptions`."""
        return any(self[name].value() for name in self.assumptions)

    @property
    def has_model(self) -> bool:
        return any(self[name].value() for name in self.of_model)


def _on_offer(studies: dict[str, Study], design: Design, asked: Study | None) -> dict[str, str]:
    """Return the names of the Studies that fit the Design. One that was asked for stays, to be refused with reason."""
    return {key: each.name for key, each in studies.items() if each.design in designs_like(design) or each is asked}


@member_page(Project, GET=PLAN)
def planner(request: HttpRequest, project: Project) -> HttpResponse:
    form = PlannerForm(request.GET)
    texts = form["texts"].value() or ""
    context: dict[str, object] = {"designs": DESIGNS.items(), "dataset": texts if texts.startswith("dataset-") else ""}
    if form.is_valid():
        try:
            plan = form.plan()
            context |= {
                "plan": plan,
                "summary": plan_summary(plan),
                "sheet": plan_sheet(plan),
                "chart": power_chart(*plan_powers(plan)),
                "mixes": mix_sheet(plan),
                "proposal": mix_summary(plan),
                "study_address": form.study_address(plan),
            }
        except InputError as error:
            context["error"] = error
    return show(request, "results/planner.html", project, form=form, **context)


class PlannerSerializer(SettingsSerializer):
    settings = PLAN.settings


class Planner(MemberEndpoint):
    model, operations = Project, {"GET": PLAN}

    @extend_schema(
        summary="Work out the texts, readers, answers and money that a study of any design needs",
        parameters=[PlannerSerializer],
        responses={200: schema_of(SizePlan | ReadingPlan)},
    )
    def get(self, request: Request, pk: int) -> Response:
        return Response(plan_size(**self.checked(PlannerSerializer)))
