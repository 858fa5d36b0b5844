from typing import Any

from rest_framework import serializers

from annotations.core.access import role_of
from annotations.core.api_input import NamesField, ReadingSerializer
from annotations.files.text import Layout
from annotations.models import Dataset, Job, Membership, Project, Role, Study, System, Term
from annotations.studies.actions import SETTINGS
from simplifier.config import LANGUAGES
from simplifier.errors import InputError


class ProjectSerializer(serializers.ModelSerializer):
    class Meta:
        model = Project
        fields = ["id", "name", "created_at"]


class MemberSerializer(serializers.ModelSerializer):
    username = serializers.CharField(source="user.username")
    role = serializers.ChoiceField(Role.choices, allow_null=True)

    class Meta:
        model = Membership
        fields = ["username", "role"]


class DatasetFilesSerializer(ReadingSerializer):
    takes_several_files = True
    file = serializers.FileField(
        allow_empty_file=True, required=False, help_text="Repeat it for files side by side, or for documents."
    )
    layout = serializers.ChoiceField([each.value for each in Layout], required=False)
    columns = NamesField(
        required=False, help_text='A JSON object of roles by name or position, such as {"text": "original"}.'
    )


class UploadSerializer(DatasetFilesSerializer):
    file = serializers.FileField(allow_empty_file=True)


class FileOrTextSerializer(ReadingSerializer):
    typed: str
    """The field that can stand in for the file."""
    file = serializers.FileField(allow_empty_file=True, required=False)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if ("file" in given) == (self.typed in given):
            raise InputError(f"Give either a file or the field {self.typed}.")
        return given


class NewDatasetSerializer(DatasetFilesSerializer, FileOrTextSerializer):
    typed = "text"
    text = serializers.CharField(required=False, help_text="In place of a file: one original on each line.")
    name = serializers.CharField(max_length=200, required=False)
    language = serializers.ChoiceField(list(LANGUAGES), default="en")


class SystemSerializer(serializers.ModelSerializer):
    class Meta:
        model = System
        fields = ["id", "name", "kind", "ready", "config", "provenance", "scores"]


class DatasetSerializer(serializers.ModelSerializer):
    systems = SystemSerializer(many=True)

    class Meta:
        model = Dataset
        fields = ["id", "project", "name", "language", "size", "systems", "copy_scores", "created_at"]
        read_only_fields = fields


class SimplifierSerializer(serializers.Serializer):
    method = serializers.CharField(required=False)
    model = serializers.CharField(required=False)
    alpha = serializers.FloatField(required=False)
    max_rounds = serializers.IntegerField(required=False)
    vocabularies = serializers.ListField(child=serializers.CharField(), max_length=20, required=False)
    keep_term = serializers.BooleanField(required=False)
    explain_inline = serializers.BooleanField(required=False)
    prompt = serializers.CharField(max_length=5000, required=False)


class RunSerializer(SimplifierSerializer):
    name = serializers.CharField(max_length=190, required=False)
    like = serializers.IntegerField(required=False, help_text="The ID of a system whose settings to repeat.")


class TrialSerializer(SimplifierSerializer):
    text = serializers.CharField(trim_whitespace=False)
    language = serializers.ChoiceField(list(LANGUAGES), default="en")


class TermSerializer(serializers.ModelSerializer):
    class Meta:
        model = Term
        fields = ["id", "language", "term", "replacement"]
        read_only_fields = fields


class NewTermsSerializer(FileOrTextSerializer):
    typed = "term"
    term = serializers.CharField(required=False)
    replacement = serializers.CharField(allow_blank=True, default="", help_text="Blank blocks the term.")
    language = serializers.ChoiceField(list(LANGUAGES), default="en")


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = ["id", "kind", "state", "done", "total", "error", "dataset", "system", "result"]
        read_only_fields = fields


class ReuseField(serializers.ListField):
    """The IDs of the closed studies to reuse. `false` is none, and `true` doesn't say whose answers are wanted."""

    child = serializers.IntegerField()

    def to_internal_value(self, data: Any) -> Any:
        if data is True:
            raise serializers.ValidationError("Give the IDs of the closed studies to reuse, such as [3].")
        return super().to_internal_value([] if data in (False, ["false"], ["False"]) else data)


class StudySettingsSerializer(serializers.ModelSerializer):
    systems = serializers.ListField(child=serializers.CharField(), required=False)
    cleanup = serializers.BooleanField(required=False)
    reuse = ReuseField(required=False, max_length=100, help_text="The IDs of closed studies whose judgements to reuse.")

    class Meta:
        model = Study
        fields = [*SETTINGS, "systems", "cleanup", "reuse"]


class StudySerializer(serializers.ModelSerializer):
    systems: serializers.Field = serializers.SlugRelatedField("name", many=True, read_only=True)
    pairs = serializers.IntegerField(source="pair_count")
    judge_path = serializers.SerializerMethodField()
    report_path = serializers.SerializerMethodField()

    class Meta:
        model = Study
        fields = [
            *("id", "project", "dataset", "state", "systems", "pairs", "judge_path", "report_path"),
            *(*SETTINGS, "cleanup", "reuse", "simulated", "cleared_at"),
        ]
        read_only_fields = fields

    def get_judge_path(self, study: Study) -> str | None:
        # Whoever has the link can add judgements, which is more than a viewer may do.
        return study.judge_path if self._is_researcher(study) and not study.simulated else None

    def get_report_path(self, study: Study) -> str | None:
        return study.report_path if study.report_path and self._is_researcher(study) else None

    def _is_researcher(self, study: Study) -> bool:
        role = role_of(self.context["request"].user, study.project_id)
        return bool(role and role.includes(Role.RESEARCHER))


class ClearanceSerializer(serializers.Serializer):
    digest = serializers.CharField(help_text="From the preview.")
