"""What members can do with a Corpus, and the Settings of the aligner."""

from annotations.datasets.operations import LANGUAGE
from annotations.operations import Operation, Role, Setting, Type
from simplifier.alignment.settings import METHODS, ROWS, THRESHOLDS, UNITS, Settings

MAX_BATCH_SIZE = 500

ENCODER = Setting(
    "model",
    Type.TEXT,
    "Sentence encoder",
    "A sentence-transformers model. Pages and the API take only those that the server offers.",
    default=Settings.model,
)
ALIGNER_SETTINGS = (
    LANGUAGE,
    Setting("presplit", Type.YES_NO, "Each line of a document is one sentence", default=Settings.presplit),
    Setting("method", Type.TEXT, "Method", default=Settings.method, choices=METHODS),
    Setting("unit", Type.TEXT, "What to link", default=Settings.unit, choices=UNITS),
    ENCODER,
    Setting(
        "threshold",
        Type.NUMBER,
        "Score that a link must exceed",
        when_unset=f"{THRESHOLDS['learned']} with our aligner, {THRESHOLDS['quick']} without its entailment model, "
        f"or {THRESHOLDS['paper']} with CLARA-MeD’s",
    ),
)
"""One Setting for each field of the library's `alignment.settings.Settings`."""
TABLE_ROWS = Setting("rows", Type.TEXT, "What a table’s rows are", default="auto", choices=ROWS)
IMPORT_CORPUS = Operation(
    Role.RESEARCHER,
    (*ALIGNER_SETTINGS, TABLE_ROWS, Setting("name", Type.TEXT, "Name", when_unset="the name of the file or folder")),
)

BATCH_SIZE = Setting("size", Type.INTEGER, "Links", "How many to draw.", default=100, minimum=1, maximum=MAX_BATCH_SIZE)
SEED = Setting("seed", Type.INTEGER, "Seed", "The same seed draws the same links.", default=0)
COLLECTIONS = Setting(
    "collections", Type.TEXT, "Sources, in equal shares", when_unset="all", many=True, option="collection"
)
MIN_SCORE = Setting("min_score", Type.NUMBER, "Lowest score", default=0.0, minimum=0, maximum=1)
MAX_SCORE = Setting("max_score", Type.NUMBER, "Highest score", default=1.0, minimum=0, maximum=1)
UNFLAGGED = Setting("unflagged", Type.YES_NO, "Leave out flagged links", default=False)
DRAW_BATCH = Operation(Role.RESEARCHER, (BATCH_SIZE, SEED, COLLECTIONS, MIN_SCORE, MAX_SCORE, UNFLAGGED))
"""Once people have links to the review, `draw_batch` allows only an owner."""

MAKE_DATASET = Operation(Role.RESEARCHER)
DELETE_CORPUS = Operation(Role.RESEARCHER)
