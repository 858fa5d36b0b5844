"""What models say about texts. None of it is a Judgement, and no Seat can point to it."""

from typing import NotRequired, TypedDict

from django.db import models

from annotations.files.model_marks import MAX_NAME_CHARACTERS
from annotations.models.chat import ChatRun
from annotations.models.datasets import Sentence
from annotations.models.projects import ProjectRow, User
from annotations.models.studies import Study


class Layout(TypedDict):
    """Which text each System made of each Sentence in a Population. Lists have an entry for each Sentence."""

    positions: list[int]
    originals: list[int]
    """A number that is equal for equal originals."""
    documents: list[int] | None
    systems: dict[str, list[int]]
    """The number of each System's pair or version, from 0, or -1 where readers would have nothing to compare."""
    meetings: NotRequired[list[tuple[int, str, str, int]]]
    """A ranking has these in place of `systems`: a Sentence's place, two Systems, and their pair or -1 for a tie."""


class ChatProvenance(TypedDict):
    """How a chat model was run as a judge."""

    model: str
    answered_by: list[str]
    """The model, as the endpoint named it in its replies."""
    temperature: float | None
    date: str
    tokens: int


class Population(ProjectRow):
    """All the texts that a Study's Predictors judge. Those that people judge are among them.

    It follows from rows that never change, and is stored because a results page would take too long to work it out.
    """

    study = models.OneToOneField(Study, models.CASCADE, related_name="population")
    layout = models.JSONField()
    removed_predictors = models.PositiveIntegerField(default=0, help_text="Methods must say how many were tried.")


class Predictor(ProjectRow):
    """A model, or a score, that stands in for a Study's readers. The pages call it a model judge."""

    class Source(models.TextChoices):
        CHAT = "chat"
        SCORES = "scores"
        VOTES = "votes"
        SIMULATED = "simulated"

    study = models.ForeignKey(Study, models.CASCADE, related_name="predictors", db_index=False)
    name = models.CharField(max_length=MAX_NAME_CHARACTERS)
    source = models.CharField(max_length=10, choices=Source)
    own_systems = models.JSONField(default=list, help_text="The names of the Systems whose Outputs this model wrote.")
    chat_run = models.OneToOneField(ChatRun, models.CASCADE, null=True, related_name="+")
    provenance = models.JSONField(null=True, help_text="A ChatProvenance, if a chat model was run here.")
    ready = models.BooleanField(default=False, help_text="False until it has all its Predictions.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        verbose_name = "model judge"
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_predictor_per_name")]


class Prediction(ProjectRow):
    """A Predictor's answer about one pair or version of its Study's Population, or the reason why there is none."""

    predictor = models.ForeignKey(Predictor, models.CASCADE, related_name="predictions", db_index=False)
    pair = models.PositiveIntegerField(help_text="Its number in the Population.")
    question = models.TextField(blank=True, help_text="The name of a scale or slider. Blank for a choice of two texts.")
    side = models.CharField(max_length=1, blank=True, help_text="Where the original stood, a or b, if that is known.")
    verdict = models.CharField(max_length=1, blank=True, help_text="S, F, E or N, if the model chose between texts.")
    value = models.FloatField(null=True, help_text="The verdict's points, the rating or the score.")
    problem = models.TextField(blank=True, help_text="Why there is no value.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["predictor", "pair", "question", "side"], name="one_prediction_per_order")
        ]


class DraftedQuestion(ProjectRow):
    """A comprehension Question that a model wrote. No Study asks it: accepting it makes a copy among TextQuestions."""

    class State(models.TextChoices):
        WAITING = "waiting"
        ACCEPTED = "accepted"
        REJECTED = "rejected"

    study = models.ForeignKey(Study, models.CASCADE, related_name="drafted_questions")
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="+")
    chat_run = models.ForeignKey(ChatRun, models.CASCADE, related_name="+", db_index=False)
    number = models.PositiveSmallIntegerField(help_text="Its place in the model's reply.")
    model = models.TextField()
    text = models.TextField()
    right = models.TextField()
    wrong = models.JSONField()
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    decided_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["chat_run", "sentence", "number"], name="drafted_once")]
