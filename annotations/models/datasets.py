"""A Dataset with its Sentences, Systems, Outputs and scores, a Project's terms, and the shapes of their JSON.

Some shapes repeat one of the library's. The library's modules load numpy, for which no command should have to wait, and
a row that an earlier version stored may lack keys that the library now always gives.
"""

from typing import NotRequired, TypedDict

from django.db import models
from django.db.models import Q

from annotations.datasets.operations import DATASET_NAME, LANGUAGE, REPLACEMENT, TERM
from annotations.models.projects import ProjectRow
from annotations.models.tokens import new_token
from simplifier.config import LANGUAGES
from simplifier.languages import MAX_CODE_CHARACTERS


class SystemConfig(TypedDict, total=False):
    """The settings with which a system was run here. It is empty for a reference or an uploaded system."""

    method: str
    language: str
    model: str
    alpha: float | None
    max_rounds: int
    keep_term: bool
    prompt: str
    vocabularies: list[str]
    terms: list[list[str]]
    blocked: list[str]
    explain_inline: bool
    temperature: float | None
    seed: int | None
    reply_tokens: int | None
    """The limit on each of a chat model's replies. Null is one that grows with the text."""


class SystemProvenance(TypedDict, total=False):
    """Where a system's outputs came from: the versions that a run used, a corpus, or a queue of written references."""

    model_revision: str | None
    vocabularies: dict[str, str]
    libraries: dict[str, str]
    corpus: int
    queue: int
    from_draft: int
    """How many of the written references began from the simplifier's draft."""
    address: str
    """The chat endpoint that wrote the outputs. The keys after this one are a chat model's too."""
    answered_by: dict[str, int]
    """The number of replies from each model, as the endpoint named it."""
    first_reply_at: str
    last_reply_at: str
    prompt_tokens: int
    reply_tokens: int
    missing: dict[str, int]
    """The number of replies that held no output, by reason."""


class StoredScores(TypedDict, total=False):
    """A system's automatic scores. Its metrics depend on the language, and on whether there are references."""

    sari: float | None
    sentence_sari: float | None
    bleu: float | None
    flesch_kincaid: float | None
    inflesz: float | None
    rare_words: float | None
    length_ratio: float | None
    unchanged_share: float | None
    unchanged: int
    missing: int
    flagged: int | None
    scored_sentences: int
    intervals: dict[str, list[float] | None]
    signatures: dict[str, str]
    language_limits: dict[str, str]
    """Why a metric or the check for flags is left out or adapted in this language."""


class StoredCandidate(TypedDict):
    """A wording that was weighed for a replacement, with its scores by word frequency, by the model and by both."""

    text: str
    wf: float
    lm: float | None
    score: float | None


class StoredReplacement(TypedDict):
    """An edit by the simplifier: the original's characters from `start` to `end` became `replacement`."""

    start: int
    end: int
    term: str
    replacement: str
    concept: str
    source: str
    candidates: list[StoredCandidate]
    meaning: NotRequired[str]


class StoredExplanation(TypedDict):
    """A term that stays in the text, from `start` to `end` of the original, and what it means."""

    start: int
    end: int
    term: str
    explanation: str
    kind: str
    headword: str


class TrialResult(TypedDict):
    """The result of a job that simplified one text. `flags` names the facts that it seems to lose or add."""

    original: str
    simplified: str
    replacements: list[StoredReplacement]
    explanations: NotRequired[list[StoredExplanation]]
    flags: list[str]


class StoredTuningPoint(TypedDict):
    """What one α gave: its SARI, the number of sentences that it changed, and the number of its edits."""

    alpha: float
    sari: float
    changed: int
    edits: int


class TuningResult(TypedDict):
    """The result of a finished tuning: the best α with its SARI, and every α that was tried."""

    alpha: float
    sari: float
    curve: list[StoredTuningPoint]


class TuningProgress(TypedDict):
    """The result of an unfinished tuning: for each α, the counts summed over the sentences so far."""

    counts: list[list[float]]


def upload_path(upload: "Upload", filename: str) -> str:
    """Return a random name for an Upload's file, so that nothing that a user typed becomes a path."""
    return new_token()


class Upload(ProjectRow):
    """A file that waits for its columns to be confirmed."""

    filename = models.TextField()
    file = models.FileField(upload_to=upload_path)
    created_at = models.DateTimeField(auto_now_add=True)


class StringTable(ProjectRow):
    """A Project's own wording of the readers' and reviewers' pages in one language. See `core.wording.Strings`."""

    language = models.CharField(max_length=MAX_CODE_CHARACTERS)
    strings = models.JSONField(default=dict)
    uploaded_at = models.DateTimeField(auto_now=True)

    class Meta(ProjectRow.Meta):
        constraints = [models.UniqueConstraint(fields=["project", "language"], name="one_string_table_a_language")]


class Dataset(ProjectRow):
    """Original texts in one language. `copy_scores` are the StoredScores of leaving every text unchanged."""

    name = models.CharField(max_length=DATASET_NAME.max_length)
    language = models.CharField(max_length=MAX_CODE_CHARACTERS, default=LANGUAGE.default)
    size = models.PositiveIntegerField()
    # These three are set only on a Dataset that an earlier version copied from a part of another.
    selected_from = models.PositiveIntegerField(
        null=True, blank=True, help_text="The size of the one that it is the differing part of."
    )
    sampled_from = models.PositiveIntegerField(
        null=True, blank=True, help_text="The size of the one that it is a random part of."
    )
    parent = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="parts")
    ready = models.BooleanField(default=False, help_text="False while its rows are being written.")
    copy_scores = models.JSONField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Sentence(ProjectRow):
    """One original: what is rewritten and shown as one text, up to a whole document."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="sentences", db_index=False)
    position = models.PositiveIntegerField()
    label = models.TextField(help_text="The ID column, or else the sentence's number.")
    text = models.TextField()
    document = models.TextField(blank=True, help_text="The name of the note or article that it comes from, if any.")
    notes = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "position"], name="one_sentence_per_position")]


class System(ProjectRow):
    """Anything that rewrites a Dataset's Sentences: a reference, an uploaded column, the simplifier or a chat model.

    Its JSON columns hold a SystemConfig, a SystemProvenance and, once they are computed, its StoredScores.
    """

    class Kind(models.TextChoices):
        REFERENCE = "reference"
        UPLOADED = "uploaded"
        SIMPLIFIER = "simplifier"
        CHAT = "chat"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="systems")
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=20, choices=Kind)
    run_on = models.JSONField(
        null=True, blank=True, help_text="The positions of the Sentences that it was run on, if not on all of them."
    )
    ready = models.BooleanField(default=False, help_text="False until it has all its Outputs.")
    config = models.JSONField(default=dict)
    provenance = models.JSONField(default=dict)
    scores = models.JSONField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="one_system_per_name")]


class StoredCheck(ProjectRow):
    """What the check of facts found in one original and one rewrite. `result` is the library's Check.

    `key` is a digest of the exact two texts and of `provenance`, so all Outputs in the Project that have those texts
    share the row. Its messages quote them, so it is deleted with the last of those Outputs.
    """

    key = models.CharField(max_length=64)
    result = models.JSONField()
    provenance = models.JSONField()
    # These two repeat the result, for sorting and filtering.
    score = models.FloatField()
    is_flagged = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_check_of_two_texts")]


class Output(ProjectRow):
    """A System's text for one Sentence. Where there is no row, the System's output counts as missing.

    `replacements` is a list of StoredReplacement if the simplifier made the text by editing spans. `flags` is from
    the quick check, and counts only until the Output has a `fact_check`. Read both through `datasets/fact_checks.py`.
    """

    system = models.ForeignKey(System, models.CASCADE, related_name="outputs", db_index=False)
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="outputs")
    text = models.TextField()
    replacements = models.JSONField(null=True)
    flags = models.JSONField(null=True, help_text="Facts that it seems to lose or add, if any.")
    fact_check = models.ForeignKey(StoredCheck, models.SET_NULL, null=True, related_name="outputs", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["system", "sentence"], name="one_output_per_sentence")]
        indexes = [models.Index(fields=["fact_check", "system"], name="outputs_by_check")]


class MissingOutput(ProjectRow):
    """Why a System that was run here has no Output for a Sentence."""

    system = models.ForeignKey(System, models.CASCADE, related_name="missing_outputs", db_index=False)
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="+")
    reason = models.CharField(max_length=20)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["system", "sentence"], name="one_reason_per_sentence")]


class Measured(ProjectRow):
    """A System's automatic scores for each Sentence and each resample, which are too large to load with the System."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="measured")
    system = models.OneToOneField(
        System, models.CASCADE, null=True, related_name="measured", help_text="None is the copy."
    )
    measurements = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset"], condition=Q(system=None), name="one_measured_copy")]


class UploadedScore(ProjectRow):
    """A score that a researcher computed elsewhere for one System. `values` has a number or None for each Sentence."""

    system = models.ForeignKey(System, models.CASCADE, related_name="uploaded_scores", db_index=False)
    name = models.CharField(max_length=200)
    values = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["system", "name"], name="one_uploaded_score_per_name")]


class Term(ProjectRow):
    """A Project's own replacement for a term or, without one, a term that its simplifier must leave alone."""

    language = models.CharField(max_length=10, choices=LANGUAGES, default=LANGUAGE.default)
    term = models.CharField(max_length=TERM.max_length)
    replacement = models.CharField(max_length=REPLACEMENT.max_length, blank=True)

    class Meta:
        ordering = ["term", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["project", "language", "term", "replacement"], name="term_listed_once")
        ]
