"""Who judges, how they came in, and whether their answers count."""

from django.core.validators import MinValueValidator, RegexValidator, URLValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotations.models.projects import ProjectRow, User
from annotations.models.studies import Study
from annotations.models.tokens import new_code, new_pseudonym, new_token

MAX_ID_CHARACTERS = 200
_web_address = URLValidator(["http", "https"])


class Route(models.TextChoices):
    LINK = "link"
    INVITATION = "invitation"
    PANEL = "panel"
    PROLIFIC = "prolific"
    MTURK = "mturk", "Mechanical Turk"
    SANDBOX = "mturk-sandbox", "Mechanical Turk's sandbox"
    IMPORT = "import"
    SIMULATED = "simulated"


class Worker(ProjectRow):
    route = models.CharField(max_length=20, choices=Route)
    key = models.CharField(max_length=64, help_text="A salted digest of the ID, which knows them after it is erased.")
    external_id = models.CharField(max_length=MAX_ID_CHARACTERS, help_text="Blank once erased.")
    pseudonym = models.CharField(max_length=20, default=new_pseudonym, db_index=True)
    verified = models.BooleanField(default=False, help_text="A platform vouches for the ID; else it is self-declared.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "route", "project"], name="one_worker_per_id")]


class Entrance(ProjectRow):
    """A link to a Study beside its own. It has its own token, so that nobody can step round its rules."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="entrances")
    route = models.CharField(max_length=20, choices=Route)
    name = models.CharField(max_length=MAX_ID_CHARACTERS)
    token = models.CharField(max_length=32, unique=True, default=new_token)
    revoked = models.BooleanField(default=False)
    successor_token = models.CharField(max_length=32, blank=True, help_text="That of the invitation made in its place.")
    paid = models.BooleanField("Its workers are paid", default=True)
    block = models.PositiveBigIntegerField(
        "Pairs for each worker", null=True, blank=True, validators=[MinValueValidator(1)]
    )
    id_parameter = models.CharField(
        "Link parameter with the worker's ID",
        max_length=50,
        default="participantId",
        validators=[RegexValidator(r"\A[\w.-]+\Z", "Use letters, digits, dots, hyphens and underscores.")],
    )
    completion_code = models.CharField(max_length=100, blank=True, help_text="Blank gives each worker their own.")
    completion_url = models.CharField(
        "Address to return to",
        max_length=1000,
        blank=True,
        validators=[_web_address],
        help_text="{id} and {code} stand for the worker's ID and completion code.",
    )
    screen_out_url = models.CharField(
        "Address for those who decline or are screened out", max_length=1000, blank=True, validators=[_web_address]
    )

    @property
    def path(self) -> str:
        return f"/judge/{self.token}/"

    @property
    def path_with_id(self) -> str:
        """The path and, for a panel, the parameter after which the panel must put each worker's ID."""
        return f"{self.path}?{self.id_parameter}=" if self.route == Route.PANEL else self.path


class Participation(ProjectRow):
    """A Worker's consent to one Study, and their place in it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="participations", db_index=False)
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="+")
    entrance = models.ForeignKey(Entrance, models.RESTRICT, null=True, related_name="participations")
    secret_digest = models.CharField(
        max_length=64, unique=True, null=True, blank=True, help_text="None for a HIT's worker."
    )
    completion_code = models.CharField(max_length=20, default=new_code)
    consented_at = models.DateTimeField(default=timezone.now)
    consent_version = models.CharField(max_length=16)
    medical_training = models.BooleanField(null=True)
    first_language = models.CharField(max_length=50, blank=True)
    profile = models.JSONField(default=dict, blank=True, help_text="Their answers to the Study's questionnaire.")
    paid = models.BooleanField(default=False)
    limit = models.PositiveIntegerField(default=0, help_text="The most Pairs that they are given.")
    answered = models.PositiveIntegerField(default=0)
    skipped = models.PositiveIntegerField(default=0)
    held = models.BooleanField(default=False, help_text="A paid Worker left over half undone, so an owner decides.")
    extras = models.PositiveSmallIntegerField(default=0, help_text="Practice pairs and attention checks given so far.")
    current = models.ForeignKey("Assignment", models.SET_NULL, null=True, related_name="+")
    last = models.ForeignKey("Assignment", models.SET_NULL, null=True, related_name="+", db_index=False)
    finished_at = models.DateTimeField(null=True, help_text="When a paid Worker got their completion.")
    # Where the search for this Worker's next Seat resumes, so that it never rereads what they have done.
    cursor = models.PositiveIntegerField(default=0)
    repeats_originals = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "worker"], name="one_consent_per_worker")]

    def did_too_little(self, *, stops: bool) -> bool:
        """Return whether over half of their pairs are skipped or, if the Worker `stops` by choice, not reached."""
        undone = max(self.skipped, self.limit - self.answered) if stops else self.skipped
        return undone > self.answered

    @property
    def pay_if_stopping(self) -> str:
        """Whether leaving now would mean "full" pay or "held" work. Blank for a Worker who is not paid."""
        if not self.paid:
            return ""
        is_held = self.held if self.finished_at else self.did_too_little(stops=True)
        return "held" if is_held else "full"

    def is_screened_out(self, study: Study) -> bool:
        return bool(self.paid and study.lay_only and self.medical_training)


class Exclusion(ProjectRow):
    """While it is not undone, none of the Worker's answers counts in the Study."""

    class Cause(models.TextChoices):
        MANUAL = "manual"
        ATTENTION = "attention"
        TRAINING = "training"
        PLATFORM = "platform"

    study = models.ForeignKey(Study, models.CASCADE, related_name="exclusions")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="+", db_index=False)
    cause = models.CharField(max_length=10, choices=Cause)
    reason = models.CharField(max_length=1000)
    by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    borrowed = models.JSONField(default=list, blank=True, help_text="StudyPair and Judgement ids of reused answers.")
    created_at = models.DateTimeField(auto_now_add=True)
    undone_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "worker"], condition=Q(undone_at=None), name="excluded_once")
        ]


class Withdrawal(ProjectRow):
    """All that is left of a Worker's part in a Study. It keeps their answers from being fetched or imported again."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="withdrawals", db_index=False)
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="+")
    secret_digest = models.CharField(
        max_length=64, blank=True, db_index=True, help_text="Lets their own address show that they have withdrawn."
    )
    completion_code = models.CharField(max_length=20, blank=True, help_text="A paid Worker's, if they had earned it.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "worker"], name="withdrawn_once")]
