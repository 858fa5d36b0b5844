"""A Study, the Pairs that it shows and the results that it stored on closing.

A field that a researcher sets takes its default and limits from its Setting in `studies.operations`.
"""

from django.core.validators import BaseValidator, MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_noop

from annotations.models.datasets import Dataset, Sentence, System
from annotations.models.projects import ProjectRow, User
from annotations.models.tokens import digest, new_token
from annotations.operations import Setting
from annotations.studies import operations as declared
from simplifier.languages import MAX_CODE_CHARACTERS, word_count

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


def _limits(setting: Setting) -> list[BaseValidator]:
    limits = ((MinValueValidator, setting.minimum), (MaxValueValidator, setting.maximum))
    return [validator(limit) for validator, limit in limits if limit is not None]


class Protocol(models.Model):
    """What makes answers comparable. Studies share judgements only if all of it is equal."""

    class Sides(models.TextChoices):
        BALANCED = "balanced"
        ORIGINAL_AT_A = "original-at-a"

    question = models.CharField(max_length=declared.QUESTION.max_length, default=QUESTION)
    instructions = models.TextField(default=INSTRUCTIONS)
    language = models.CharField(max_length=MAX_CODE_CHARACTERS, default="en")
    strings = models.JSONField(default=dict, blank=True, help_text="Its Project's uploaded wording, as at opening.")
    sides = models.CharField(max_length=20, choices=Sides, default=declared.SIDES.default)
    masters = models.BooleanField(default=declared.MASTERS.default)
    lay_only = models.BooleanField(default=declared.LAY_ONLY.default)
    once_per_original = models.BooleanField(default=declared.ONCE_PER_ORIGINAL.default)
    ratings = models.BooleanField(default=declared.RATINGS.default)
    comparative = models.CharField(max_length=declared.COMPARATIVE.max_length, blank=True)
    label_a = models.CharField(max_length=declared.LABELS[0].max_length, blank=True)
    label_b = models.CharField(max_length=declared.LABELS[1].max_length, blank=True)
    label_same = models.CharField(max_length=declared.LABELS[2].max_length, blank=True)
    label_neither = models.CharField(max_length=declared.LABELS[3].max_length, blank=True)
    questions = models.JSONField(default=list, blank=True, help_text="The Questions that are asked about every Pair.")
    show_original = models.BooleanField(default=declared.SHOW_ORIGINAL.default)
    closed_book = models.BooleanField(default=declared.CLOSED_BOOK.default)
    cleanup = models.PositiveSmallIntegerField(default=0, help_text="Version of the clean-up applied; 0 for none.")
    simulated = models.BooleanField(default=False)

    class Meta:
        abstract = True

    def protocol(self) -> dict[str, object]:
        """Return the value of each of the Protocol's fields, by its name."""
        return {field.name: getattr(self, field.name) for field in Protocol._meta.fields}


class Study(ProjectRow, Protocol):
    """One human evaluation of some Systems on a Dataset."""

    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Design(models.TextChoices):
        GAIN = "gain"
        BEST = "best"
        HEAD_TO_HEAD = "head-to-head"
        RANKING = "ranking"
        RATING = "rating"
        COMPREHENSION = "comprehension"

    class Checks(models.TextChoices):
        PAID = "paid"
        ALWAYS = "always"
        NEVER = "never"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="studies")
    systems = models.ManyToManyField(System, related_name="studies")
    name = models.CharField(max_length=declared.NAME.max_length)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    design = models.CharField(max_length=20, choices=Design, default=declared.DESIGN.default)
    judges = models.PositiveSmallIntegerField(default=declared.JUDGES.default, validators=_limits(declared.JUDGES))
    consent = models.TextField(default=CONSENT)
    warning = models.TextField(default=WARNING, blank=True)
    debrief = models.TextField(default=DEBRIEF, blank=True)
    approval = models.CharField(max_length=declared.APPROVAL.max_length, blank=True)
    contact = models.CharField(max_length=declared.CONTACT.max_length, blank=True)
    background = models.BooleanField(default=declared.BACKGROUND.default)
    practice = models.BooleanField(default=declared.PRACTICE.default)
    checks = models.CharField(max_length=10, choices=Checks, default=declared.CHECKS.default)
    pairs_per_worker = models.PositiveBigIntegerField(
        null=True, blank=True, validators=_limits(declared.PAIRS_PER_WORKER)
    )
    hold_seconds = models.PositiveIntegerField(
        default=declared.HOLD_SECONDS.default, validators=_limits(declared.HOLD_SECONDS)
    )
    sample = models.PositiveBigIntegerField(null=True, blank=True)
    only_differing = models.BooleanField(default=declared.ONLY_DIFFERING.default)
    has_own_question = models.BooleanField(default=False, help_text="The question is not the one that we supply.")
    pairings = models.PositiveIntegerField(null=True, blank=True, validators=_limits(declared.PAIRINGS))
    no_text = models.BooleanField(default=declared.NO_TEXT.default)
    watch = models.BooleanField(default=declared.WATCH.default)
    questionnaire = models.JSONField(default=list, blank=True, help_text="The Questions that Workers get on joining.")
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
    has_worker_ids = models.BooleanField(default=True, help_text="False for imported answers that name no workers.")

    @property
    def judge_path(self) -> str:
        return f"/judge/{self.token}/"

    @property
    def report_path(self) -> str | None:
        return self.report_token and f"/report/{self.report_token}/"

    @property
    def is_selective(self) -> bool:
        """Whether the Study has a Selection, and so may leave out some of its Dataset's Sentences."""
        return self.sample is not None or self.only_differing

    @property
    def terms(self) -> declared.Terms:
        return declared.TERMS[self.design]

    @property
    def is_question_known(self) -> bool:
        """Whether it is on record what Workers chose by. Those of an imported ranking may have been asked anything."""
        return self.has_own_question or not (self.imported_digest and self.design == Study.Design.RANKING)

    @property
    def finding_word(self) -> str:
        """What findings call the text that Workers chose. Only our own question gives them the right to "easier"."""
        return self.comparative or ("easier" if self.is_question_known and not self.has_own_question else "preferred")

    @property
    def consent_version(self) -> str:
        """A short digest of the texts that a Worker agrees to, which is stored with their consent."""
        texts = [self.instructions, self.warning, self.consent, self.approval, self.contact]
        return digest(*texts, "watched")[:12] if self.watch else digest(*texts)[:12]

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
    """What a Seat shows, exactly as an owner cleared it for one Study: equal texts can be spaced differently.

    A Design that shows one text has it as `candidate`, and leaves `original` blank.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="pairs", db_index=False)
    pair = models.ForeignKey(Pair, models.CASCADE, related_name="+")
    original = models.TextField()
    candidate = models.TextField()
    source = models.TextField(blank=True, help_text="The Sentence, if it is shown above the texts that are judged.")
    questions = models.JSONField(default=list, blank=True, help_text="The Questions about this text alone, with keys.")
    original_number = models.PositiveIntegerField(help_text="Equal for the Study's Pairs that have the same original.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "pair"], name="pair_once_per_study")]

    @property
    def words(self) -> int:
        """The number of words that a Worker has to read, with those of the Pair's own Questions."""
        asked = [text for each in self.questions for text in (each["text"], *each["options"])]
        return word_count(self.source, self.original, self.candidate, *asked)


class Change(ProjectRow):
    """A System changed a Sentence into this Pair. A Sentence without a Change counts as unchanged."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="changes", db_index=False)
    system = models.ForeignKey(System, models.CASCADE, related_name="+", db_index=False)
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="+")
    study_pair = models.ForeignKey(StudyPair, models.CASCADE, related_name="changes")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "system", "sentence"], name="one_change_per_output")]


class Showing(ProjectRow):
    """The answers to a StudyPair count for `system` on this Sentence, against `rival` if the Design compares.

    The `candidate` is the text by `system`. Both are names, because a control such as the original is no System.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="showings", db_index=False)
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="+")
    system = models.CharField(max_length=200)
    rival = models.CharField(max_length=200, blank=True)
    study_pair = models.ForeignKey(
        StudyPair, models.CASCADE, null=True, related_name="showings", help_text="None for a tie of identical Outputs."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "sentence", "system", "rival", "study_pair"], name="shown_once"),
            models.UniqueConstraint(
                fields=["study", "sentence", "system", "rival"], condition=models.Q(study_pair=None), name="tied_once"
            ),
        ]


class TextQuestions(ProjectRow):
    """The comprehension Questions about one Sentence, as a researcher gave them for one Study."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="text_questions", db_index=False)
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="+")
    questions = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "sentence"], name="one_set_of_questions_per_text")]


class Snapshot(ProjectRow):
    """A closed Study's results, as they stood on closing or after a later withdrawal."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="snapshots")
    number = models.PositiveIntegerField()
    results = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_snapshot_per_number")]
