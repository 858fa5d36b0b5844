from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext, gettext_noop, override

from annotations.models.datasets import Dataset, Sentence, System
from annotations.models.projects import ProjectRow, User
from annotations.models.tokens import digest, new_token
from simplifier.config import LANGUAGES

QUESTION = gettext_noop("Which text is easier to understand?")
INSTRUCTIONS = gettext_noop(
    "You will see two versions of a piece of medical text. Read both, then choose the one that is easier for you to "
    "understand. There are no right or wrong answers, and you need no medical knowledge. Please don't look anything up."
)
WARNING = gettext_noop(
    "The texts may describe illness, injury, surgery or death. They are not about you and are not medical advice."
)
CONSENT = gettext_noop(
    "This study compares ways of wording medical text. We store your answers, their times and your worker ID, and may "
    "publish the answers under a pseudonym. Taking part is voluntary, and you can stop at any time."
)
DEBRIEF = gettext_noop(
    "Each pair held two wordings of a medical text, and some were written by computer programs. Your answers show "
    "which wordings help readers. The texts may contain errors, so don't rely on them for your health."
)


def default_texts(language: str) -> dict[str, str]:
    texts = {"question": QUESTION, "instructions": INSTRUCTIONS, "warning": WARNING, "consent": CONSENT}
    with override(language):
        return {name: gettext(text) for name, text in (texts | {"debrief": DEBRIEF}).items()}


class Protocol(models.Model):
    """What makes answers comparable. Studies share judgements only if all of it is equal."""

    class Sides(models.TextChoices):
        BALANCED = "balanced", "Balanced between A and B"
        ORIGINAL_AT_A = "original-at-a", "Original always at A, as in the paper"

    question = models.CharField(max_length=300, default=QUESTION)
    instructions = models.TextField(max_length=5000, default=INSTRUCTIONS)
    language = models.CharField(max_length=10, choices=LANGUAGES, default="en")
    sides = models.CharField(max_length=20, choices=Sides, default=Sides.BALANCED)
    masters = models.BooleanField("Masters only on Mechanical Turk", default=True)
    lay_only = models.BooleanField("Screen out paid workers with medical training", default=True)
    once_per_original = models.BooleanField("A paid worker sees each original once", default=True)
    ratings = models.BooleanField("Also ask for a 1-to-5 simplicity rating of each text", default=False)
    cleanup = models.PositiveSmallIntegerField(default=0, help_text="Version of the clean-up applied; 0 for none.")
    simulated = models.BooleanField(default=False)

    class Meta:
        abstract = True

    def protocol(self) -> dict[str, object]:
        return {field.name: getattr(self, field.name) for field in Protocol._meta.fields}


class Study(ProjectRow, Protocol):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Design(models.TextChoices):
        GAIN = "gain", "A gain for every system"
        BEST = "best", "Find the best system"
        HEAD_TO_HEAD = "head-to-head", "Two systems head to head"

    class Checks(models.TextChoices):
        PAID = "paid", "For paid workers"
        ALWAYS = "always", "For everyone"
        NEVER = "never", "For no one"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="studies")
    systems = models.ManyToManyField(System, related_name="studies")
    name = models.CharField(max_length=200)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    design = models.CharField(max_length=20, choices=Design, default=Design.GAIN)
    judges = models.PositiveSmallIntegerField(
        "Judgements per pair", default=7, validators=[MinValueValidator(1), MaxValueValidator(99)]
    )
    consent = models.TextField("Consent text", max_length=10000, default=CONSENT)
    warning = models.TextField("Content warning", max_length=2000, default=WARNING, blank=True)
    debrief = models.TextField(max_length=5000, default=DEBRIEF, blank=True)
    approval = models.CharField("Ethics approval", max_length=300, blank=True, help_text="The board and its reference.")
    contact = models.CharField(max_length=300, blank=True, help_text="Whom workers can ask or complain to.")
    background = models.BooleanField("Ask about medical training and first language", default=False)
    practice = models.BooleanField("Start with two practice pairs", default=False)
    checks = models.CharField("Attention checks", max_length=10, choices=Checks, default=Checks.PAID)
    pairs_per_worker = models.PositiveBigIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1)], help_text="Blank for no limit."
    )
    hold_seconds = models.PositiveIntegerField(
        "Seconds to answer",
        default=600,
        validators=[MinValueValidator(1), MaxValueValidator(86400)],
        help_text="After this, an unanswered pair can go to another worker.",
    )
    sample = models.PositiveBigIntegerField(
        "Sentences, drawn at random", null=True, blank=True, help_text="Blank for all. For a pilot, try 100."
    )
    only_differing = models.BooleanField("Only the sentences on which these systems differ", default=False)
    reuse = models.ManyToManyField(
        "self", symmetrical=False, blank=True, related_name="reused_by", help_text="Closed Studies that fill its Seats."
    )
    token = models.CharField(max_length=32, unique=True, default=new_token)
    seed = models.CharField(max_length=32, default=new_token)
    cleared_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    cleared_at = models.DateTimeField(null=True, blank=True)
    cleared_digest = models.CharField(max_length=64, blank=True)
    # Set when opening begins. From then on the settings and `missing` (System id → count) are fixed.
    frozen_at = models.DateTimeField(null=True, blank=True)
    missing = models.JSONField(default=dict, blank=True)
    pair_count = models.PositiveIntegerField(default=0)
    # How far a search for the best System has come. `stopped` is System id → the round after which it was dropped.
    has_unchecked_drops = models.BooleanField(
        default=False,
        help_text="Its search was stored with drops by a looser test, which count only if they pass ours.",
    )
    rounds_done = models.PositiveSmallIntegerField(default=0)
    stopped = models.JSONField(default=dict, blank=True)
    report_token = models.CharField(max_length=32, unique=True, null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    closed_at = models.DateTimeField(null=True, blank=True)
    erase_ids_on = models.DateField(null=True, blank=True)
    imported_digest = models.CharField(max_length=64, blank=True, help_text="Names the answers that it was made from.")

    @property
    def judge_path(self) -> str:
        return f"/judge/{self.token}/"

    @property
    def report_path(self) -> str | None:
        return self.report_token and f"/report/{self.report_token}/"

    @property
    def is_selective(self) -> bool:
        """Whether it has a Selection, and so may leave out some of its Dataset's Sentences."""
        return self.sample is not None or self.only_differing

    @property
    def is_searching(self) -> bool:
        if self.design != Study.Design.BEST or self.rounds_done == self.judges:
            return False
        return self.systems.count() - len(self.stopped) > 1

    @property
    def consent_version(self) -> str:
        return digest(self.instructions, self.warning, self.consent, self.approval, self.contact)[:12]

    def checks_attention(self, *, paid: bool) -> bool:
        return self.checks == Study.Checks.ALWAYS or (paid and self.checks == Study.Checks.PAID)


class Selection(ProjectRow):
    """The Sentences of a Study that doesn't take all of its Dataset's, and the automatic scores on those alone.

    It is a row of its own because the Study's row is read for every answer.
    """

    study = models.OneToOneField(Study, models.CASCADE, related_name="selection")
    positions = models.JSONField(help_text="Of the Sentences, ascending.")
    scores = models.JSONField(null=True, help_text="By System name, with the copy. None until they are computed.")
    measurements = models.JSONField(null=True, help_text="What `Measured` holds, by the same names.")


class Pair(ProjectRow):
    """The identity of two texts, shared by every System and Study that has them."""

    key = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "project"], name="one_pair_per_key")]


class StudyPair(ProjectRow):
    """A Pair exactly as one Study shows it. Equal texts can be spaced differently, and an owner cleared these."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="pairs", db_index=False)
    pair = models.ForeignKey(Pair, models.CASCADE, related_name="+")
    original = models.TextField()
    candidate = models.TextField()
    original_number = models.PositiveIntegerField(help_text="Equal for the Study's Pairs that have the same original.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "pair"], name="pair_once_per_study")]


class Change(ProjectRow):
    """A System changed a Sentence into this Pair. A Sentence without a Change counts as U."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="changes", db_index=False)
    system = models.ForeignKey(System, models.CASCADE, related_name="+", db_index=False)
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="+")
    study_pair = models.ForeignKey(StudyPair, models.CASCADE, related_name="changes")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "system", "sentence"], name="one_change_per_output")]


class Snapshot(ProjectRow):
    study = models.ForeignKey(Study, models.CASCADE, related_name="snapshots")
    number = models.PositiveIntegerField()
    results = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_snapshot_per_number")]
