"""Requests to chat models: what an owner clears, each model's run, and every reply."""

from django.db import models

from annotations.models.datasets import Dataset, System
from annotations.models.projects import ProjectRow, User
from annotations.models.studies import Study


class ChatPlan(ProjectRow):
    """Requests that an owner clears together for one address. Their texts never change."""

    purpose = models.CharField(max_length=20, help_text="What its replies are for, as `wiring.py` registers it.")
    title = models.CharField(max_length=300)
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="chat_plans")
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="chat_plans")
    endpoint = models.CharField(max_length=40, help_text="The name under which the environment has the address.")
    address = models.TextField()
    texts = models.PositiveIntegerField(help_text="How many different texts were checked for identifiers.")
    identifiers = models.JSONField(help_text="The Findings of that check.")
    digest = models.CharField(max_length=64, help_text="Of the address and of all requests.")
    ready = models.BooleanField(default=False, help_text="False while its rows are being written.")
    cleared_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    cleared_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)


class ChatRun(ProjectRow):
    """One model's part of a ChatPlan. It gets its Job when the plan is cleared."""

    plan = models.ForeignKey(ChatPlan, models.CASCADE, related_name="runs")
    name = models.CharField(max_length=200)
    model = models.CharField(max_length=200)
    temperature = models.FloatField(null=True)
    seed = models.IntegerField(null=True)
    params = models.JSONField(default=dict, help_text="What the plan's purpose needs in order to use the replies.")
    size = models.PositiveIntegerField(help_text="The number of its requests.")
    estimated_tokens = models.PositiveBigIntegerField()
    token_cap = models.PositiveBigIntegerField()
    prompt_tokens = models.PositiveBigIntegerField(default=0)
    reply_tokens = models.PositiveBigIntegerField(default=0)
    system = models.OneToOneField(System, models.CASCADE, null=True, related_name="chat_run")

    class Meta:
        ordering = ["pk"]

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.reply_tokens


class ChatRequest(ProjectRow):
    """One prompt, exactly as it is sent. Once answered, it has a `text` or the reason why that is `missing`."""

    run = models.ForeignKey(ChatRun, models.CASCADE, related_name="requests")
    key = models.TextField(help_text="What it asks about, in the terms of the plan's purpose.")
    prompt = models.TextField()
    max_tokens = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    missing = models.CharField(max_length=20, blank=True)
    answered_by = models.TextField(blank=True, help_text="The model, as the endpoint named it.")
    answered_at = models.DateTimeField(null=True)
    prompt_tokens = models.PositiveIntegerField(default=0)
    reply_tokens = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["pk"]
