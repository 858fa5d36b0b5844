"""What members can do with Studies, and every Setting of one."""

from annotations.operations import Operation, Role, Setting, Type

DESIGNS = {
    "gain": "Is each rewrite easier than its original?",
    "best": "Which system makes the easiest rewrites?",
    "head-to-head": "Which of two systems do readers prefer?",
    "ranking": "How do several systems rank against each other?",
    "rating": "How do readers rate each text, on my own questions?",
    "comprehension": "Do readers understand more?",
}
"""What each Design finds out. `studies.designs` has the Designs themselves, which need Django."""
READY_SETS = {
    "simplicity-fluency-meaning": "Simplicity, fluency and meaning, from 1 to 5",
    "plaba": "PLABA’s accuracy, completeness, simplicity and brevity, from −1 to 1",
    "age": "Age band",
    "health-literacy": "Health literacy",
}
_OUR_TEXT = "ours, in the dataset’s language"

NAME = Setting("name", Type.TEXT, "Name", when_unset="the dataset’s name", max_length=200)
SYSTEMS = Setting("systems", Type.TEXT, "Systems", when_unset="all", many=True, option="system")
DESIGN = Setting(
    "design",
    Type.TEXT,
    "What do you want to know?",
    "Finding the best drops systems that fall clearly behind, for about half the judgements. Head to head suits "
    "systems that all beat the original, and becomes a ranking with more than two.",
    default="gain",
    choices=DESIGNS,
)
SAMPLE = Setting(
    "sample",
    Type.INTEGER,
    "Sentences, drawn at random",
    "For a pilot, try 100.",
    when_unset="all",
    clearable=True,
    metavar="N",
)
JUDGES = Setting("judges", Type.INTEGER, "Judgements per pair", default=7, minimum=1, maximum=99)
PAIRS_PER_WORKER = Setting(
    "pairs_per_worker", Type.INTEGER, "Pairs per worker", when_unset="no limit", clearable=True, minimum=1
)

QUESTION = Setting("question", Type.TEXT, "Question", "What workers are asked.", when_unset=_OUR_TEXT, max_length=300)
INSTRUCTIONS = Setting(
    "instructions", Type.LONG_TEXT, "Instructions", "What workers read first.", when_unset=_OUR_TEXT, max_length=5000
)
WARNING = Setting("warning", Type.LONG_TEXT, "Content warning", clearable=True, max_length=2000)
CONSENT = Setting(
    "consent", Type.LONG_TEXT, "Consent text", "What workers agree to.", when_unset=_OUR_TEXT, max_length=10000
)
DEBRIEF = Setting(
    "debrief", Type.LONG_TEXT, "Debrief", "What workers read at the end.", clearable=True, max_length=5000
)

APPROVAL = Setting(
    "approval", Type.TEXT, "Ethics approval", "The board and its reference.", clearable=True, max_length=300
)
CONTACT = Setting(
    "contact", Type.TEXT, "Contact", "Whom workers can ask or complain to.", clearable=True, max_length=300
)
CHECKS = Setting(
    "checks",
    Type.TEXT,
    "Attention checks",
    default="paid",
    choices={"paid": "For paid workers", "always": "For everyone", "never": "For no one"},
)
PRACTICE = Setting("practice", Type.YES_NO, "Start with two practice pairs", default=False)
BACKGROUND = Setting("background", Type.YES_NO, "Ask about medical training and first language", default=False)
LAY_ONLY = Setting("lay_only", Type.YES_NO, "Screen out paid workers with medical training", default=True)
ONCE_PER_ORIGINAL = Setting("once_per_original", Type.YES_NO, "A paid worker sees each original once", default=True)

REUSE = Setting(
    "reuse",
    Type.INTEGER,
    "Reuse the judgements of these closed studies",
    "Their answers then count here in place of new ones, so choose a study only if you want its readers.",
    many=True,
    clearable=True,
    metavar="STUDY_ID",
)
SIDES = Setting(
    "sides",
    Type.TEXT,
    "Sides",
    default="balanced",
    choices={"balanced": "Balanced between A and B", "original-at-a": "Original always at A, as in the paper"},
)
HOLD_SECONDS = Setting(
    "hold_seconds",
    Type.INTEGER,
    "Seconds to answer",
    "After this, an unanswered pair can go to another worker. Each word beyond 200 adds a second.",
    default=600,
    minimum=1,
    maximum=86400,
)
ONLY_DIFFERING = Setting(
    "only_differing", Type.YES_NO, "Only the sentences on which these systems differ", default=False
)
RATINGS = Setting("ratings", Type.YES_NO, "Also ask for a 1-to-5 simplicity rating of each text", default=False)
MASTERS = Setting("masters", Type.YES_NO, "Masters only on Mechanical Turk", default=True)
CLEANUP = Setting("cleanup", Type.YES_NO, "Remove from both sides what could give a system away", default=False)

COMPARATIVE = Setting(
    "comparative",
    Type.TEXT,
    "What the chosen text is",
    "For your own question, such as “more faithful”. The findings use these words, and so do English buttons.",
    clearable=True,
    max_length=60,
)
LABELS = tuple(
    Setting(f"label_{choice}", Type.TEXT, f"Button for {meaning}", when_unset="ours", clearable=True, max_length=100)
    for choice, meaning in {"a": "A", "b": "B", "same": "no difference", "neither": "neither"}.items()
)
SHOW_ORIGINAL = Setting("show_original", Type.YES_NO, "Show the original above the rewrites", default=False)
PAIRINGS = Setting(
    "pairings",
    Type.INTEGER,
    "Pairings of systems for each text",
    "Fewer cost less. The texts take them in turn, so that every pairing is judged equally often.",
    when_unset="all",
    clearable=True,
    minimum=1,
    maximum=10000,
)
CLOSED_BOOK = Setting("closed_book", Type.YES_NO, "Closed book: take the text away before the questions", default=False)
NO_TEXT = Setting("no_text", Type.YES_NO, "Give some readers no text, to show what can be guessed", default=False)
WATCH = Setting(
    "watch",
    Type.YES_NO,
    "Count copying and leaving the tab",
    "These are signs of using an AI. Readers are told, and the counts exclude nobody by themselves.",
    default=False,
)
PARTICULAR_SETTINGS = {
    **{each.name: (each.name,) for each in (SIDES, RATINGS, PRACTICE, ONCE_PER_ORIGINAL, REUSE)},
    **{each.name: (each.name,) for each in (SHOW_ORIGINAL, PAIRINGS, CLOSED_BOOK, NO_TEXT)},
    "labels": (COMPARATIVE.name, *(each.name for each in LABELS)),
    "questions": ("questions",),
}
"""The names of the Settings that only some Designs take, under the word by which a Design lists them."""

SECTIONS = {
    "": (NAME, SYSTEMS, DESIGN, SHOW_ORIGINAL, PAIRINGS, CLOSED_BOOK, NO_TEXT, SAMPLE, JUDGES, PAIRS_PER_WORKER),
    "What workers read": (QUESTION, COMPARATIVE, *LABELS, INSTRUCTIONS, WARNING, CONSENT, DEBRIEF),
    "Ethics and quality": (APPROVAL, CONTACT, CHECKS, WATCH, PRACTICE, BACKGROUND, LAY_ONLY, ONCE_PER_ORIGINAL),
    "Judgements from earlier studies": (REUSE,),
    "More settings": (SIDES, HOLD_SECONDS, ONLY_DIFFERING, RATINGS, MASTERS),
}
"""The Settings on a draft's form, under the heading that unfolds them. Those without a heading are always shown."""

SET_UP = Operation(Role.RESEARCHER, (*(setting for section in SECTIONS.values() for setting in section), CLEANUP))
"""Creating, changing or deleting a draft."""
STORED_SETTINGS = tuple(setting.name for setting in SET_UP.settings if not setting.many)
"""The names of the Settings that are columns of a Study. The lists are relations."""

CLEAR = Operation(Role.OWNER, (Setting("digest", Type.TEXT, "The digest", "From the preview.", required=True),))
"""Confirming that workers may see a draft's texts."""
STEER = Operation(Role.RESEARCHER)
"""Opening, pausing or closing a Study, and seeing or replacing its judging link."""
ADD_SYSTEMS = Operation(
    Role.RESEARCHER, (Setting("systems", Type.TEXT, "One of the dataset’s systems", many=True, option="system"),)
)
