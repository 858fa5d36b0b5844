from rest_framework import serializers

from annotations.core.api_input import NamesField, ReadingSerializer
from annotations.crowds.entrances import MAX_INVITATIONS, PANEL_SETTINGS
from annotations.crowds.imports.columns import MEANINGS, ROLES
from annotations.crowds.prolific.study import MAX_FILTER_CHARACTERS
from annotations.models import Entrance, LedgerEntry, Recruitment
from annotations.platforms import PLATFORMS
from simplifier.config import LANGUAGES


def _texts(most: int) -> serializers.ListField:
    text = serializers.CharField(max_length=MAX_FILTER_CHARACTERS)
    return serializers.ListField(child=text, max_length=most, required=False)


class TermsSerializer(serializers.Serializer):
    platform = serializers.ChoiceField(Recruitment.Platform.choices)
    reward_cents = serializers.IntegerField(required=False)
    minutes = serializers.IntegerField(min_value=1, required=False)
    filters = _texts(50)
    approval_rate = serializers.IntegerField(required=False)
    countries = _texts(50)
    qualifications = _texts(50)

    def validate_platform(self, platform: str) -> str:
        # Unlike a platform that can't be reached, this won't pass if the client tries again.
        if missing := PLATFORMS[platform].missing_setup():
            raise serializers.ValidationError(missing)
        return platform


class StartSerializer(TermsSerializer):
    confirmed_cents = serializers.IntegerField(help_text="The quote's total.")
    budget_cents = serializers.IntegerField()
    draft = serializers.BooleanField(required=False)


class BudgetSerializer(serializers.Serializer):
    budget_cents = serializers.IntegerField()


class RateSerializer(serializers.Serializer):
    hourly_cents = serializers.IntegerField(min_value=1, required=False)


class TopUpSerializer(RateSerializer):
    confirmed_cents = serializers.IntegerField()


class SettleSerializer(serializers.Serializer):
    arrived = serializers.BooleanField()


class LedgerEntrySerializer(serializers.ModelSerializer):
    worker = serializers.CharField(source="worker.pseudonym", allow_null=True)

    class Meta:
        model = LedgerEntry
        fields = ["id", "kind", "key", "state", "cents", "refunded_cents", "worker", "remote_id", "error", "sent_at"]


class PanelSerializer(serializers.ModelSerializer):
    paid = serializers.BooleanField(default=True)

    class Meta:
        model = Entrance
        fields = PANEL_SETTINGS


class InvitationsSerializer(serializers.Serializer):
    names = serializers.ListField(child=serializers.CharField(), max_length=MAX_INVITATIONS)


class EntranceSerializer(serializers.ModelSerializer):
    class Meta:
        model = Entrance
        fields = ["id", "route", "path", "path_with_id", "revoked", *PANEL_SETTINGS]


class MappingSerializer(ReadingSerializer):
    file = serializers.FileField(allow_empty_file=True)
    columns = NamesField(required=False, help_text=f"A JSON object of columns by role: {', '.join(ROLES)}.")
    answers = NamesField(required=False, help_text=f"A JSON object of meanings by answer: {', '.join(MEANINGS)}.")


class ImportSerializer(MappingSerializer):
    skip_unmatched = serializers.BooleanField(default=False)
    correct = serializers.BooleanField(default=False)


class OldStudySerializer(MappingSerializer):
    language = serializers.ChoiceField(list(LANGUAGES), default="en")


class ReasonSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=1000)


class RejectSerializer(serializers.Serializer):
    feedback = serializers.CharField()
    ground = serializers.CharField(required=False)


class BonusSerializer(ReasonSerializer):
    cents = serializers.IntegerField()


class DateSerializer(serializers.Serializer):
    on = serializers.DateField(allow_null=True)
