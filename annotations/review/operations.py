"""What members can do with Samples, Queues and their people, and with notes that are to be rewritten."""

from annotations.datasets.operations import ADD_TERMS, LANGUAGE, SIMPLIFIER_SETTINGS
from annotations.operations import Operation, Role, Setting, Type
from annotations.studies.operations import TEXT_SETS

MAX_GUIDANCE_CHARACTERS = 5000
MAX_ITEMS = 50_000
MAX_KEY_FACTS = 40
MAX_KEY_FACT_CHARACTERS = 500

REVIEWS_PER_ITEM = Setting(
    "reviews_per_item",
    Type.INTEGER,
    "People for each item",
    "With two or more, you get their agreement, and disagreements go to an adjudicator.",
    default=1,
    minimum=1,
    maximum=5,
    option="reviews",
)
BATCH_SIZE = Setting(
    "batch_size",
    Type.INTEGER,
    "Items in a batch",
    "Agreement is shown for each batch.",
    default=100,
    minimum=10,
    maximum=MAX_ITEMS,
)
GUIDANCE = Setting(
    "guidance",
    Type.LONG_TEXT,
    "Your own guidance",
    "Reviewers see it under the guideline.",
    clearable=True,
    max_length=MAX_GUIDANCE_CHARACTERS,
)
QUEUE_SETTINGS = (REVIEWS_PER_ITEM, BATCH_SIZE, GUIDANCE)
"""The Settings of every new Queue, whatever its rubric."""

SYSTEMS = Setting("systems", Type.TEXT, "Systems", when_unset="all but the references", many=True, option="system")
RUBRIC_NAMES = Setting(
    "rubrics",
    Type.TEXT,
    "What to judge",
    "A rubric’s name, such as grammar, meaning, simplicity or facts.",
    when_unset="grammar and meaning, or none if there are questions",
    many=True,
    option="rubric",
)
QUESTIONS = Setting(
    "questions",
    Type.TEXT,
    "Your own questions",
    f"Questions, or the ready sets {', '.join(TEXT_SETS)}. A command takes a JSON file of questions.",
    many=True,
    metavar="SET|FILE",
)
SAMPLE_SIZE = Setting(
    "size",
    Type.INTEGER,
    "Items at most",
    "Shared equally between the systems. About 100 for each system gives its rates to within 10 points.",
    when_unset="all",
)
FLAGGED = Setting("flagged", Type.YES_NO, "Take only flagged outputs", "They give no estimate of a system’s rates.")
HUNT = Setting(
    "hunt",
    Type.YES_NO,
    "Hunt errors",
    "It takes the most suspect outputs first and shows hints, so it gives no estimate of a system’s rates.",
)
SAMPLE_SEED = Setting("seed", Type.INTEGER, "Seed", "The same seed draws the same sample.", default=0, minimum=0)
SAMPLE_NAME = Setting("name", Type.TEXT, "Name", "Reviewers don’t see it.", max_length=200)

DRAW_SAMPLE = Operation(
    Role.RESEARCHER,
    (SAMPLE_SIZE, SYSTEMS, RUBRIC_NAMES, QUESTIONS, FLAGGED, HUNT, SAMPLE_SEED, SAMPLE_NAME, *QUEUE_SETTINGS),
)
READ_SAMPLE = Operation(
    Role.VIEWER, (Setting("study", Type.INTEGER, "The study whose gains are shown", when_unset="the dataset’s latest"),)
)
DELETE_SAMPLE = Operation(Role.RESEARCHER)

ORIGINAL_ID = Setting("original", Type.TEXT, "The ID of the original", required=True)
KEY_FACTS = Setting("facts", Type.TEXT, "Key facts", "Each is one short statement.", required=True, many=True)
WRITE_KEY_FACTS = Operation(Role.RESEARCHER, (ORIGINAL_ID, KEY_FACTS))
UPLOAD_KEY_FACTS = Operation(
    Role.RESEARCHER, (Setting("replace", Type.YES_NO, "Remove the earlier key facts of the originals in the file"),)
)
ACCEPT_KEY_FACT = Operation(
    Role.RESEARCHER, (Setting("text", Type.TEXT, "The fact, if the draft needs correcting", when_unset="the draft"),)
)
REMOVE_KEY_FACT = Operation(Role.RESEARCHER)

TERM = Setting("term", Type.TEXT, "Term", required=True)
BLOCK_TERM = Operation(ADD_TERMS.role, (TERM,))
"""Blocking the term of a replacement that reviewers blame."""

CLOSED = Setting("closed", Type.YES_NO, "Closed", "A closed queue takes no answers.")
GUIDANCE_VERSION = Setting(
    "guidance_version",
    Type.TEXT,
    "The version of the guidance to replace",
    "The queue’s progress has it, as JSON. If another is current, nothing is saved.",
    clearable=True,
)
CHANGE_QUEUE = Operation(Role.RESEARCHER, (CLOSED, GUIDANCE, GUIDANCE_VERSION))

REVIEWER_NAME = Setting("name", Type.TEXT, "Name", required=True, max_length=150)
REVIEWER_SETTINGS = (
    Setting("adjudicates", Type.YES_NO, "They settle disagreements, and review nothing else", option="adjudicator"),
    Setting("doctor", Type.YES_NO, "They settle the medical questions about a corpus’s links"),
    Setting(
        "language",
        Type.TEXT,
        "Language",
        "Of their pages: en, es, fr, de, pt or one that has a table of strings.",
        when_unset="a corpus’s own, or else English",
        metavar="CODE",
        option="lang",
    ),
)
INVITE_REVIEWER = Operation(Role.OWNER, (REVIEWER_NAME, *REVIEWER_SETTINGS))
MANAGE_LINK = Operation(Role.OWNER)
"""Seeing, renewing or revoking a Reviewer's link. Whoever has a link can answer under that name."""

TEXT_COLUMN = Setting("text_column", Type.TEXT, "In a table, the column with the notes", default="TEXT")
NOTES_SETTINGS = (
    LANGUAGE,
    Setting("name", Type.TEXT, "Name", when_unset="the first file’s name"),
    TEXT_COLUMN,
    Setting("blank_lines", Type.YES_NO, "In a text file, a blank line starts a new note"),
    *QUEUE_SETTINGS,
    Setting("drafts", Type.YES_NO, "Offer our simplifier’s draft of each sentence"),
)
IMPORT_NOTES = Operation(Role.RESEARCHER, (*NOTES_SETTINGS, *SIMPLIFIER_SETTINGS))
"""Uploading notes. The simplifier's Settings are for the drafts."""
DELETE_NOTES = Operation(Role.RESEARCHER)

DEVELOPMENT_PERCENT = Setting(
    "development_percent", Type.INTEGER, "Percent for development", default=20, minimum=1, maximum=99
)
SPLIT_SEED = Setting("seed", Type.INTEGER, "Seed", "The same seed gives the same split.", default=0, minimum=0)
SPLIT = Operation(
    Role.RESEARCHER,
    (
        DEVELOPMENT_PERCENT,
        SPLIT_SEED,
        Setting("without_drafts", Type.YES_NO, "Leave out references that began from a draft"),
    ),
)
DELETE_SPLIT = Operation(Role.RESEARCHER)
ACCEPT_TERM = Operation(Role.OWNER, (TERM, Setting("replacement", Type.TEXT, "Lay term", required=True)))

SHORT = Setting("short", Type.TEXT, "Abbreviation")
SENSES = Setting(
    "senses", Type.TEXT, "Expansions", "With several the writer is asked. With none it stays as written.", many=True
)
READ_ABBREVIATIONS = Operation(Role.VIEWER, (LANGUAGE,))
SET_ABBREVIATIONS = Operation(Role.RESEARCHER, (LANGUAGE, SHORT, SENSES))
REMOVE_ABBREVIATION = Operation(Role.RESEARCHER)
