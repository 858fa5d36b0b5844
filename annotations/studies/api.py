"""The API for setting Studies up and steering them."""

from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.access import role_of
from annotations.core.api import MemberEndpoint
from annotations.core.api_input import FileOrTextSerializer, PageSerializer, Search, SettingsSerializer, one_of
from annotations.core.schema import A_FILE, NO_CONTENT, json_field, paged_schema_of, schema_of
from annotations.datasets.actions.importing import read_outputs
from annotations.datasets.api import DatasetFilesSerializer
from annotations.datasets.operations import READ_KEYS
from annotations.datasets.slow import IMPORTING_SENT_TABLE
from annotations.models import Dataset, Project, Study
from annotations.operations import READ
from annotations.studies import actions
from annotations.studies.follow_ups import add_systems, require_extendable
from annotations.studies.operations import (
    ADD_SYSTEMS,
    ASKING,
    CLEAR,
    QUESTIONNAIRE,
    QUESTIONS,
    REUSE,
    SET_UP,
    STEER,
    STORED_SETTINGS,
)
from annotations.studies.plan import StudyPreview, plan_study, preview
from annotations.studies.question_input import GIVEN_QUESTION, questions_field, shown_questions_field
from annotations.studies.question_tables import read_questions
from annotations.studies.setups import Setup, setup_of, with_setup
from annotations.studies.slow import CLOSING, OPENING
from annotations.studies.text_questions import (
    QuestionCounts,
    TextWithQuestions,
    by_sentence,
    question_counts,
    questions_response,
    require_text_questions,
    texts_with_questions,
)


class ReuseField(serializers.ListField):
    """The IDs of the closed studies to reuse. `false` is none, and `true` doesn't say whose answers are wanted."""

    child = serializers.IntegerField()

    def to_internal_value(self, data: Any) -> Any:
        if data is True:
            raise serializers.ValidationError("Give the IDs of the closed studies to reuse, such as [3].")
        return super().to_internal_value([] if data in (False, ["false"], ["False"]) else data)


class StudySettingsSerializer(SettingsSerializer):
    settings = (*SET_UP.settings, *ASKING)
    questions = questions_field(QUESTIONS)
    questionnaire = questions_field(QUESTIONNAIRE)
    reuse = ReuseField(required=False, max_length=100, help_text=REUSE.description)


class NewStudySerializer(StudySettingsSerializer):
    setup = json_field(schema_of(Setup), required=False, help_text="A saved set-up. The other fields win over it.")


class OneTextSerializer(serializers.Serializer):
    id = serializers.CharField(help_text="The text's ID in the dataset.")
    questions = serializers.ListField(child=json_field(GIVEN_QUESTION), help_text="Each needs options and a key.")


class TextQuestionsSerializer(FileOrTextSerializer):
    typed = "texts"
    texts = OneTextSerializer(many=True, required=False)


class StudySerializer(serializers.ModelSerializer):
    questions = shown_questions_field()
    questionnaire = shown_questions_field()
    systems: serializers.Field = serializers.SlugRelatedField("name", many=True, read_only=True)
    pairs = serializers.IntegerField(source="pair_count")
    judge_path = serializers.SerializerMethodField()
    report_path = serializers.SerializerMethodField()

    class Meta:
        model = Study
        fields = [
            *("id", "project", "dataset", "state", "systems", "pairs", "judge_path", "report_path"),
            *(*STORED_SETTINGS, "questions", "questionnaire", "reuse", "simulated", "cleared_at"),
        ]
        read_only_fields = fields

    def get_judge_path(self, study: Study) -> str | None:
        # Whoever has the link can add judgements, which is more than a viewer may do.
        return study.judge_path if self._may_steer(study) and not study.simulated else None

    def get_report_path(self, study: Study) -> str | None:
        return study.report_path if study.report_path and self._may_steer(study) else None

    def _may_steer(self, study: Study) -> bool:
        role = role_of(self.context["request"].user, study.project_id)
        return bool(role and role.includes(STEER.role))


class ClearanceSerializer(SettingsSerializer):
    settings = CLEAR.settings


class StudyFilter(serializers.Serializer):
    search = Search("name")
    state = one_of(Study.State.values)
    simulated = serializers.BooleanField(required=False)


class MoreSystemsSerializer(DatasetFilesSerializer):
    settings = ADD_SYSTEMS.settings


def _list_studies(endpoint: MemberEndpoint, **belonging_to: int) -> Response:
    chosen = Study.objects.filter(**belonging_to, **endpoint.checked(StudyFilter))
    return endpoint.listed(StudySerializer, chosen.prefetch_related("systems", "reuse").order_by("pk"))


class ProjectStudies(MemberEndpoint):
    model, operations = Project, {"GET": READ}

    @extend_schema(summary="List a project's studies", parameters=[StudyFilter], responses=StudySerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        return _list_studies(self, project=pk)


class Studies(MemberEndpoint):
    model, operations = Dataset, {"GET": READ, "POST": SET_UP}

    @extend_schema(summary="List a dataset's studies", parameters=[StudyFilter], responses=StudySerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        return _list_studies(self, dataset=pk)

    @extend_schema(summary="Create a draft study", request=NewStudySerializer, responses={201: StudySerializer})
    def post(self, request: Request, pk: int) -> Response:
        settings = self.checked(NewStudySerializer)
        if "setup" in settings:
            settings = with_setup(settings.pop("setup"), settings, dataset=self.row, name="The field setup")
        return self.shown(StudySerializer, actions.create_study(dataset=self.row, **settings), 201)


class StudyEndpoint(MemberEndpoint):
    """The base of the endpoints about one Study, in this feature and the later ones."""

    model, operations = Study, {"GET": READ}


class OneStudy(StudyEndpoint):
    operations = {"GET": READ, "PATCH": SET_UP, "DELETE": SET_UP}

    @extend_schema(summary="Read a study's state, settings and links", responses=StudySerializer)
    def get(self, request: Request, pk: int) -> Response:
        return self.shown(StudySerializer, self.row)

    @extend_schema(summary="Change a draft", request=StudySettingsSerializer, responses=StudySerializer)
    def patch(self, request: Request, pk: int) -> Response:
        actions.update_draft(self.row, **self.checked(StudySettingsSerializer))
        return self.shown(StudySerializer, self.row)

    @extend_schema(summary="Delete a draft", responses=NO_CONTENT)
    def delete(self, request: Request, pk: int) -> Response:
        actions.delete_draft(self.row)
        return Response(status=204)


class Preview(StudyEndpoint):
    @extend_schema(
        summary="See what workers would get, and the digest that clears it", responses={200: schema_of(StudyPreview)}
    )
    def get(self, request: Request, pk: int) -> Response:
        return Response(preview(self.row, plan_study(self.row)))


class SavedSetup(StudyEndpoint):
    @extend_schema(summary="Read a study's set-up, from which a draft can start", responses={200: schema_of(Setup)})
    def get(self, request: Request, pk: int) -> Response:
        return Response(setup_of(self.row))


class Questions(StudyEndpoint):
    operations = {"GET": READ_KEYS, "POST": SET_UP}

    @extend_schema(
        summary="List a study's texts, with their comprehension questions and keys",
        parameters=[PageSerializer],
        responses={200: paged_schema_of(TextWithQuestions)},
    )
    def get(self, request: Request, pk: int) -> Response:
        require_text_questions(self.row)
        return self.paged(texts_with_questions(self.row))

    @extend_schema(
        summary="Replace the comprehension questions of some texts, from a table or a list",
        request=TextQuestionsSerializer,
        responses={200: schema_of(QuestionCounts)},
    )
    def post(self, request: Request, pk: int) -> Response:
        given, dataset = self.checked(TextQuestionsSerializer), self.row.dataset
        questions = read_questions(dataset, given["file"]) if "file" in given else by_sentence(dataset, given["texts"])
        actions.set_text_questions(self.row, questions)
        return Response(question_counts(texts_with_questions(self.row)))


class QuestionsTable(StudyEndpoint):
    operations = {"GET": READ_KEYS}

    @extend_schema(summary="Download the comprehension questions, as a table that uploads again", responses=A_FILE)
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        return questions_response(self.row)


class Clear(StudyEndpoint):
    operations = {"POST": CLEAR}

    @extend_schema(
        summary="Confirm that workers may see the previewed texts",
        request=ClearanceSerializer,
        responses=StudySerializer,
    )
    def post(self, request: Request, pk: int) -> Response:
        actions.clear_study(self.row, owner=self.user, **self.checked(ClearanceSerializer))
        return self.shown(StudySerializer, self.row)


class Open(StudyEndpoint):
    operations = {"POST": STEER}

    @extend_schema(summary="Open or resume a study", responses=StudySerializer)
    @OPENING.api
    def post(self, request: Request, pk: int) -> Response:
        actions.open_study(self.row)
        return self.shown(StudySerializer, self.row)


class Pause(StudyEndpoint):
    operations = {"POST": STEER}

    @extend_schema(summary="Pause a study", responses=StudySerializer)
    def post(self, request: Request, pk: int) -> Response:
        actions.pause_study(self.row)
        return self.shown(StudySerializer, self.row)


class Close(StudyEndpoint):
    operations = {"POST": STEER}

    @extend_schema(summary="Close a study and store its results", responses=StudySerializer)
    @CLOSING.api
    def post(self, request: Request, pk: int) -> Response:
        actions.close_study(self.row)
        return self.shown(StudySerializer, self.row)


class AbandonHits(StudyEndpoint):
    operations = {"POST": STEER}

    @extend_schema(summary="Close a study without waiting for its HITs", responses=StudySerializer)
    @CLOSING.api
    def post(self, request: Request, pk: int) -> Response:
        actions.close_without_waiting(self.row)
        return self.shown(StudySerializer, self.row)


class ReplaceLink(StudyEndpoint):
    operations = {"POST": STEER}

    @extend_schema(summary="Replace the judging link", responses=StudySerializer)
    def post(self, request: Request, pk: int) -> Response:
        actions.replace_link(self.row)
        return self.shown(StudySerializer, self.row)


class AddSystem(StudyEndpoint):
    operations = {"POST": ADD_SYSTEMS}

    @extend_schema(
        summary="Draft a follow-up study with more systems",
        request=MoreSystemsSerializer,
        responses={201: StudySerializer},
    )
    @IMPORTING_SENT_TABLE.api
    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(MoreSystemsSerializer)
        require_extendable(self.row)
        file = given.get("file")
        outputs = file and read_outputs(self.row.dataset, file, file.reading, given.get("columns"))
        return self.shown(StudySerializer, add_systems(self.row, systems=given.get("systems", ()), file=outputs), 201)
