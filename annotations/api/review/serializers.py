"""What the routes take. A setting that is left out gets its default from the action."""

from rest_framework import serializers

from annotations.core.api_input import ReadingSerializer
from annotations.datasets.api.overview import SimplifierSerializer
from simplifier.config import LANGUAGES


class QueueSettingsSerializer(serializers.Serializer):
    reviews_per_item = serializers.IntegerField(required=False)
    batch_size = serializers.IntegerField(required=False)
    guidance = serializers.CharField(required=False, allow_blank=True)


class SampleSerializer(QueueSettingsSerializer):
    name = serializers.CharField(required=False)
    systems = serializers.ListField(child=serializers.CharField(), required=False)
    rubrics = serializers.ListField(child=serializers.CharField(), required=False)
    size = serializers.IntegerField(required=False)
    flagged = serializers.BooleanField(required=False)
    seed = serializers.IntegerField(required=False)


class StudyChoiceSerializer(serializers.Serializer):
    study = serializers.IntegerField(required=False)


class QueueChangeSerializer(serializers.Serializer):
    closed = serializers.BooleanField()
    guidance = serializers.CharField(allow_blank=True)
    guidance_version = serializers.CharField(
        allow_blank=True, help_text="The version that `guidance` replaces. If another is current, nothing is saved."
    )


class InviteSerializer(serializers.Serializer):
    name = serializers.CharField()
    adjudicates = serializers.BooleanField(default=False)
    doctor = serializers.BooleanField(default=False)
    language = serializers.ChoiceField(list(LANGUAGES), required=False)


class LanguageSerializer(serializers.Serializer):
    language = serializers.ChoiceField(list(LANGUAGES), default="en")


class NotesSerializer(QueueSettingsSerializer, LanguageSerializer, SimplifierSerializer, ReadingSerializer):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)
    name = serializers.CharField(required=False)
    text_column = serializers.CharField(required=False)
    blank_lines = serializers.BooleanField(default=False)
    drafts = serializers.BooleanField(default=False)


class SplitSerializer(serializers.Serializer):
    seed = serializers.IntegerField(required=False)
    development_percent = serializers.IntegerField(required=False)
    without_drafts = serializers.BooleanField(required=False)


class AcceptSerializer(serializers.Serializer):
    term = serializers.CharField()
    replacement = serializers.CharField()


class AbbreviationSerializer(LanguageSerializer, ReadingSerializer):
    short = serializers.CharField(default="")
    senses = serializers.ListField(child=serializers.CharField(), default=list)
    file = serializers.FileField(required=False, allow_empty_file=True)
