"""One Setting means the same on a page, in the API and in a command."""

import datetime
import re
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from django.http import QueryDict
from django.urls import path
from django_scopes import ScopeError
from rest_framework.decorators import api_view, permission_classes

import annotations
from annotations.core.api_input import SettingsSerializer
from annotations.core.cli import setting_options
from annotations.core.forms import SettingsForm
from annotations.models import Dataset
from annotations.operations import Setting, Type

SETTINGS = (
    Setting("judges", Type.INTEGER, "Judgements per pair", "More cost more.", default=7, minimum=1, maximum=99),
    Setting("note", Type.TEXT, "Note", max_length=5),
    Setting("sides", Type.TEXT, "Sides", choices={"left": "On the left", "right": "On the right"}),
    Setting("reward_cents", Type.MONEY, "Reward", minimum=1, option="reward"),
    Setting("systems", Type.TEXT, "Systems", many=True, option="system"),
    Setting("on", Type.DATE, "Date"),
)
REFUSED = "refused"


def on_a_page(query, settings=SETTINGS):
    form = type("Form", (SettingsForm,), {"settings": settings})(QueryDict(query))
    return form.cleaned_data if form.is_valid() else REFUSED


def in_the_api(body, settings=SETTINGS):
    serializer = type("Body", (SettingsSerializer,), {"settings": settings})(data=body)
    return serializer.validated_data if serializer.is_valid() else REFUSED


def in_a_command(words, settings=SETTINGS):
    received = []
    command = click.command("toy")(setting_options(*settings)(lambda settings: received.append(settings)))
    result = CliRunner().invoke(command, words)
    return received[0] if received else result.output if "--help" in words else REFUSED


@pytest.mark.parametrize(
    ("query", "body", "words", "expected"),
    [
        ("judges=&note=", {}, "", {}),
        ("judges=3", {"judges": 3}, "--judges 3", {"judges": 3}),
        ("judges=100", {"judges": 100}, "--judges 100", REFUSED),
        ("note=longer", {"note": "longer"}, "--note longer", REFUSED),
        ("sides=up", {"sides": "up"}, "--sides up", REFUSED),
        ("reward_cents=1.50", {"reward_cents": 150}, "--reward 1.50", {"reward_cents": 150}),
        ("reward_cents=0", {"reward_cents": 0}, "--reward 0", REFUSED),
        ("systems=a%0Ab", {"systems": ["a", "b"]}, "--system a --system b", {"systems": ["a", "b"]}),
        ("on=2030-01-02", {"on": "2030-01-02"}, "--on 2030-01-02", {"on": datetime.date(2030, 1, 2)}),
    ],
)
def test_the_three_interfaces_take_and_refuse_the_same_values(query, body, words, expected):
    assert [on_a_page(query), in_the_api(body), in_a_command(words)] == [expected] * 3


def test_each_interface_can_clear_a_setting():
    sample = [Setting("sample", Type.INTEGER, "Sample", clearable=True)]
    cleared = [on_a_page("sample=", sample), in_the_api({"sample": None}, sample), in_a_command("--no-sample", sample)]
    assert cleared == [{"sample": None}] * 3
    assert in_a_command("--sample 3 --no-sample", sample) == REFUSED


def test_a_yes_or_no_that_is_left_out_keeps_its_default():
    practice = [Setting("practice", Type.YES_NO, "Practice", default=True)]
    assert in_the_api(QueryDict(""), practice) == in_a_command("", practice) == {}
    assert in_a_command("--no-practice", practice) == on_a_page("", practice) == {"practice": False}


def test_the_help_states_the_label_and_the_default():
    assert "Judgements per pair. More cost more. Default: 7." in " ".join(in_a_command("--help").split())


def test_only_the_declarations_say_which_role_an_operation_needs():
    sources = [each for each in Path(annotations.__file__).parent.rglob("*.py") if each.name != "operations.py"]
    assert [each.name for each in sources if re.search(r"\bOperation\(", each.read_text("utf-8"))] == []


@api_view()
@permission_classes([])
def forgets_its_scope(request):
    Dataset.objects.count()


urlpatterns = [path("forgetful/", forgets_its_scope)]


@pytest.mark.in_project
@pytest.mark.urls(__name__)
def test_the_scope_of_a_test_does_not_hide_a_view_without_one(project, client):
    assert Dataset.objects.count() == 0
    with pytest.raises(ScopeError):
        client.get("/forgetful/")
