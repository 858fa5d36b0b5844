"""The planner's page and its API."""

from dataclasses import replace

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import MemberEndpoint
from annotations.core.api_input import SettingsSerializer
from annotations.core.forms import SettingsForm, field_for
from annotations.core.pages import member_page, show
from annotations.core.schema import schema_of
from annotations.models import Project
from annotations.results.charts import power_chart
from annotations.results.operations import (
    PILOT,
    PLAN,
    PLANNER_SETTINGS,
)
from annotations.results.plan_sheet import SizePlan, plan_sheet, plan_summary
from annotations.results.planning import datasets, drafts, pilots, plan_size
from simplifier.errors import InputError


class PlannerForm(SettingsForm):
    """The planner's settings, with one menu, `texts`, for both the Datasets and the drafts to plan for."""

    settings = (PILOT, *PLANNER_SETTINGS)

    def __init__(self, data: QueryDict) -> None:
        texts = [
            *((f"dataset-{pk}", name) for pk, name in datasets().values_list("pk", "name")),
            *((f"draft-{pk}", f"Draft: {name}") for pk, name in drafts().values_list("pk", "name")),
        ]
        # Someone who has just come to the page most likely wants a plan for their latest dataset.
        super().__init__(data or {"texts": texts[0][0] if texts else ""})
        choices = [("", "The pilot, or none"), *texts]
        self.fields["texts"] = forms.ChoiceField(label="Texts from", choices=choices, required=False)
        studies = {str(pk): name for pk, name in pilots().values_list("pk", "name")}
        self.fields["pilot"] = field_for(replace(PILOT, choices=studies), help_text="")
        for setting in PLANNER_SETTINGS:
            # The default is a placeholder, because a value in the field would override what a Dataset or draft gives.
            self.fields[setting.name].help_text = ""
            self.fields[setting.name].widget.attrs["placeholder"] = setting.when_unset or setting.default
        self.order_fields(["texts"])

    def plan(self) -> SizePlan:
        """Return the plan for the valid values, with the chosen texts as its `dataset` or its `draft`."""
        values = dict(self.cleaned_data)
        kind, _, pk = values.pop("texts").partition("-")
        if kind:
            values[kind] = int(pk)
        return plan_size(**values)


@member_page(Project, GET=PLAN)
def planner(request: HttpRequest, project: Project) -> HttpResponse:
    form, context = PlannerForm(request.GET), {}
    if form.is_valid():
        try:
            plan = form.plan()
            context = {
                "plan": plan,
                "summary": plan_summary(plan),
                "sheet": plan_sheet(plan),
                "chart": power_chart(plan),
            }
        except InputError as error:
            context = {"error": error}
    return show(request, "results/planner.html", project, form=form, **context)


class PlannerSerializer(SettingsSerializer):
    settings = PLAN.settings


class Planner(MemberEndpoint):
    model, operations = Project, {"GET": PLAN}

    @extend_schema(
        summary="Work out the sentences, judgements and money that a study needs",
        parameters=[PlannerSerializer],
        responses={200: schema_of(SizePlan)},
    )
    def get(self, request: Request, pk: int) -> Response:
        return Response(plan_size(**self.checked(PlannerSerializer)))
