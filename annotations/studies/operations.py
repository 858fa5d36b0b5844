"""What members can do with Studies, and every Setting of one."""

from typing import NamedTuple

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


class Terms(NamedTuple):
    """The words in which a researcher reads about a Design."""

    task: str
    """What readers do."""
    cost: str
    note: str
    """What a draft's preview says about the texts that are shown."""
    unit: str = "pair"
    """What one page shows."""
    answer: str = "judgement"
    labels: tuple[tuple[str, str], ...] = ()
    """The name and label of each Setting whose usual label doesn't fit."""
    questions_tab: str = ""
    """The title of the page on which each text's own Questions are written, if the Design has one."""


_UNCHANGED = "A missing output counts as unchanged, and neither is ever shown."
_TIES = "A missing output is the original text, and two identical ones are a tie that is never shown."
_SHARED = "A missing output is the original text, and identical versions share their readers."
_ONE_TEXT_LABELS = (
    ("sample", "Texts, drawn at random"),
    ("pairs_per_worker", "Texts for each reader"),
    ("question", "Heading of the reader’s page"),
    ("only_differing", "Only the texts on which these systems differ"),
)
TERMS = {
    "gain": Terms(
        "Readers see an original beside a rewrite, and pick the easier.",
        "Each changed text of each system is paid for.",
        _UNCHANGED,
    ),
    "best": Terms(
        "Readers do the same, and systems that fall clearly behind are dropped.",
        "It takes about half the judgements.",
        f"{_UNCHANGED} Judgements come a round at a time, and a system that falls clearly behind gets no more.",
    ),
    "head-to-head": Terms(
        "Readers see two systems’ rewrites side by side, and pick one.",
        "It is the cheapest, with one pair for each text.",
        _TIES,
    ),
    "ranking": Terms(
        "Readers pick between two rewrites at a time.",
        "Four systems make six pairs for each text, or fewer if you choose.",
        _TIES,
    ),
    "rating": Terms(
        "Readers see one text at a time, and answer scales, sliders or choices.",
        "Every version of each text is paid for.",
        _SHARED,
        "version",
        "rating",
        (("judges", "Readers who rate each version"), *_ONE_TEXT_LABELS),
    ),
    "comprehension": Terms(
        "Readers get one version of a text, and answer your multiple-choice questions.",
        "It takes the most readers, since nobody sees two versions.",
        f"A reader gets one version of a text, at random, and never another. {_SHARED}",
        "version",
        "reading",
        (("judges", "Readers of each version of a text"), *_ONE_TEXT_LABELS),
        "Questions",
    ),
}
READY_SETS = {
    "simplicity-fluency-meaning": "Simplicity, fluency and meaning, from 1 to 5",
    "simplicity-fluency": "Simplicity and fluency, from 1 to 5",
    "plaba": "PLABA’s accuracy, completeness, simplicity and brevity, from −1 to 1",
    "age": "Age band",
    "health-literacy": "Health literacy",
}
READER_SETS = ("age", "health-literacy")
"""The ready sets that ask about the reader. The others ask about a text."""
TEXT_SETS = tuple(name for name in READY_SETS if name not in READER_SETS)
_OUR_TEXT = "ours, in the dataset’s language"

NAME = Setting("name", Type.TEXT, "Name", when_unset="the dataset’s name", max_length=200)
SYSTEMS = Setting("systems", Type.TEXT, "Systems", when_unset="all", many=True, option="system")
DESIGN = Setting(
    "design",
    Type.TEXT,
    "What you want to know",
    " ".join(f"{name}: {purpose}" for name, purpose in DESIGNS.items()),
    default="gain",
    choices=DESIGNS,
)
SAMPLE = Setting(
    "sample",
    Type.INTEGER,
    "Texts, drawn at random",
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
QUESTIONS = Setting(
    "questions",
    Type.TEXT,
    "Your own questions",
    f"Questions, or the ready sets {', '.join(TEXT_SETS)}. A command takes a JSON file of questions or, for "
    "comprehension, a table.",
    many=True,
    clearable=True,
    metavar="SET|FILE",
)
QUESTIONNAIRE = Setting(
    "questionnaire",
    Type.TEXT,
    "Questions about the reader, which split the results",
    f"Choices or scales, or the ready sets {', '.join(READER_SETS)}. A command takes a JSON file of questions.",
    many=True,
    clearable=True,
    metavar="SET|FILE",
)
QUESTIONS_FROM = Setting(
    "questions_from", Type.INTEGER, "Take the comprehension questions of this study of the dataset", metavar="STUDY_ID"
)
PARTICULAR_SETTINGS = {
    **{each.name: (each.name,) for each in (SIDES, RATINGS, PRACTICE, ONCE_PER_ORIGINAL, REUSE)},
    **{each.name: (each.name,) for each in (SHOW_ORIGINAL, PAIRINGS, CLOSED_BOOK, NO_TEXT)},
    "labels": (COMPARATIVE.name, *(each.name for each in LABELS)),
    "questions": ("questions",),
}
"""The names of the Settings that only some Designs take, under the word by which a Design lists them."""

SECTIONS = {
    "": (NAME, SYSTEMS, DESIGN, SAMPLE, PAIRINGS, JUDGES, PAIRS_PER_WORKER, SHOW_ORIGINAL, CLOSED_BOOK, NO_TEXT),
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

ASKING = (QUESTIONS, QUESTIONNAIRE, QUESTIONS_FROM)
"""The further Settings of `SET_UP` in the API and in commands. The pages have editors for them."""

CLEAR = Operation(Role.OWNER, (Setting("digest", Type.TEXT, "The digest", "From the preview.", required=True),))
"""Confirming that workers may see a draft's texts."""
STEER = Operation(Role.RESEARCHER)
"""Opening, pausing or closing a Study, and seeing or replacing its judging link."""
ADD_SYSTEMS = Operation(
    Role.RESEARCHER, (Setting("systems", Type.TEXT, "One of the dataset’s systems", many=True, option="system"),)
)
