"""What members can do about a Study's workers: bring them in, pay them, and decide whether their answers count."""

from dataclasses import replace
from itertools import chain

from annotations.crowds.registry import listings
from annotations.datasets.operations import ANY_LANGUAGE
from annotations.operations import Operation, Role, Setting, Type
from annotations.studies.operations import COMPARATIVE, QUESTION

MAX_ID_CHARACTERS = 200
MAX_ADDRESS_CHARACTERS = 1000
MAX_MESSAGE_CHARACTERS = 1000
MAX_REWARD_CENTS = 10_000
MAX_BONUS_CENTS = 10_000
MAX_HOURLY_CENTS = 20_000
MAX_BUDGET_CENTS = 100_000_000

INSPECT = Operation(Role.RESEARCHER)
"""Looking at a Study's links, recruitments and workers, none of which a viewer may see."""

# Links

PANEL_NAME = Setting("name", Type.TEXT, "Name", required=True, max_length=MAX_ID_CHARACTERS)
ID_PARAMETER = Setting(
    "id_parameter", Type.TEXT, "Link parameter with the worker's ID", default="participantId", max_length=50
)
COMPLETION_CODE = Setting(
    "completion_code",
    Type.TEXT,
    "Completion code",
    "Blank gives each worker their own.",
    clearable=True,
    max_length=100,
)
COMPLETION_URL = Setting(
    "completion_url",
    Type.TEXT,
    "Address to return to",
    "{id} and {code} stand for the worker's ID and completion code.",
    clearable=True,
    max_length=MAX_ADDRESS_CHARACTERS,
)
SCREEN_OUT_URL = Setting(
    "screen_out_url",
    Type.TEXT,
    "Address for those who decline or are screened out",
    clearable=True,
    max_length=MAX_ADDRESS_CHARACTERS,
)
BLOCK = Setting(
    "block",
    Type.INTEGER,
    "Pairs or texts for each worker",
    "Blank sets no limit, unless the pages take over a minute each. Paid workers then get about ten minutes of them.",
    clearable=True,
    minimum=1,
)
PAID = Setting("paid", Type.YES_NO, "Its workers are paid", default=True)
ADD_PANEL = Operation(
    Role.RESEARCHER, (PANEL_NAME, ID_PARAMETER, COMPLETION_CODE, COMPLETION_URL, SCREEN_OUT_URL, BLOCK, PAID)
)
NAMES = Setting("names", Type.TEXT, "A code or name for each person", required=True, many=True)
INVITE = Operation(Role.RESEARCHER, (NAMES,))
REVOKE_LINK = Operation(Role.RESEARCHER)

# Judgements from a file

GIVEN_BY = Setting(
    "given_by",
    Type.TEXT,
    "Who gave these answers",
    "A model’s answers are stored as predictions, apart from people’s.",
    when_unset="people, except where the file marks or names a model",
    choices={"model": "A model", "people": "People, even if their IDs look like models’ names"},
)
IMPORT_INTO_STUDY = Operation(
    Role.RESEARCHER,
    (
        GIVEN_BY,
        Setting("skip_unmatched", Type.YES_NO, "Skip rows whose pair is not in the study"),
        Setting("correct", Type.YES_NO, "Correct answers that an earlier import read differently"),
    ),
)
GAIN = "gain"
KINDS = {
    GAIN: "Choices between an original and its rewrite, for Simplification Gain",
    "comparisons": "Choices between two systems’ texts",
    "ratings": "Ratings of single texts",
    "comprehension": "Answers to comprehension questions",
}
KIND = Setting("kind", Type.TEXT, "What the file holds", default=GAIN, choices=KINDS)
TEXTS_LANGUAGE = replace(ANY_LANGUAGE, label="The texts’ language")
SETTINGS_OF_KIND = {
    "comparisons": (
        Setting(
            "question",
            Type.TEXT,
            "What readers were asked",
            "For comparisons. If the file has several questions, this chooses the one to import.",
            max_length=QUESTION.max_length,
        ),
        Setting(
            "comparative",
            Type.TEXT,
            "What the winner is",
            "For the findings of comparisons, such as “more faithful”.",
            when_unset="preferred",
            max_length=COMPARATIVE.max_length,
            option="word",
        ),
    ),
    "comprehension": (
        Setting(
            "control",
            Type.TEXT,
            "The version that is the control",
            "For a comprehension test. The study lists it as “original”.",
            when_unset="original",
            max_length=MAX_ID_CHARACTERS,
        ),
    ),
}
"""The Settings that only one kind of file takes."""
IMPORT_AS_STUDY = Operation(Role.RESEARCHER, (KIND, GIVEN_BY, TEXTS_LANGUAGE, *chain(*SETTINGS_OF_KIND.values())))
UPLOAD_JUDGEMENTS = Operation(Role.RESEARCHER)
"""Storing a file and seeing how it would be read, before either kind of import."""

# Recruitments

REWARD = Setting(
    "reward_cents",
    Type.MONEY,
    "Reward",
    "For one piece of work, in the account’s currency.",
    when_unset="the recommended hourly rate",
    minimum=1,
    maximum=MAX_REWARD_CENTS,
    option="reward",
)
CONFIRMED = Setting("confirmed_cents", Type.MONEY, "The total that was quoted", required=True, option="confirm")
BUDGET = Setting(
    "budget_cents",
    Type.MONEY,
    "Hard budget",
    "What is over the total is spent without asking again, to replace excluded workers. Bonuses come out of it too.",
    required=True,
    maximum=MAX_BUDGET_CENTS,
    option="budget",
)
DRAFT = Setting("draft", Type.YES_NO, "Only create a draft", "Nobody is recruited until the recruitment is run.")
HOURLY = Setting(
    "hourly_cents",
    Type.MONEY,
    "The hourly rate to reach",
    when_unset="the recommended one",
    minimum=1,
    maximum=MAX_HOURLY_CENTS,
    option="hourly",
)
QUOTE = Operation(Role.RESEARCHER)
"""Its Settings depend on the registry: see `quote_settings`."""
START = Operation(Role.OWNER, (CONFIRMED, BUDGET, DRAFT))
"""It takes the Settings of a quote too."""
RUN = Operation(Role.OWNER)
RECONCILE = Operation(Role.OWNER)
PAUSE = Operation(Role.RESEARCHER)
STOP = Operation(Role.RESEARCHER)
SYNC = Operation(Role.RESEARCHER)
SET_BUDGET = Operation(Role.OWNER, (BUDGET,))
PRICE_TOP_UP = Operation(Role.RESEARCHER, (HOURLY,))
PAY_TOP_UP = Operation(Role.OWNER, (HOURLY, CONFIRMED))
SETTLE = Operation(Role.OWNER, (Setting("arrived", Type.YES_NO, "The write reached the platform", required=True),))


def platform_setting() -> Setting:
    """Return the Setting that chooses among the registered platforms."""
    labels = {name: listing.label for name, listing in listings().items()}
    return Setting("platform", Type.TEXT, "Platform", default=next(iter(labels)), choices=labels)


def quote_settings() -> tuple[Setting, ...]:
    """Return the reward and every platform's terms, for the API and the command, which serve all platforms at once."""
    terms = {term.name: term for listing in listings().values() for term in listing.terms}
    explained = []
    for term in terms.values():
        labels = [each.label for each in listings().values() if term.name in (own.name for own in each.terms)]
        explained.append(replace(term, help=f"Only on {' and '.join(labels)}. {term.help}".strip()))
    return (REWARD, *explained)


# Workers


def rejection_grounds() -> dict[str, str]:
    """Return the grounds that a rejection can have on any platform, with their labels."""
    grounds = [ground for listing in listings().values() for ground in listing.rejection_grounds]
    return {ground: ground.replace("_", " ").capitalize() for ground in (*grounds, GROUND.default)}


WORKER_ID = Setting("id", Type.TEXT, "Worker ID or completion code", when_unset="every worker")
REASON = Setting("reason", Type.TEXT, "Reason", required=True, max_length=MAX_MESSAGE_CHARACTERS)
FEEDBACK = Setting(
    "feedback", Type.LONG_TEXT, "Feedback to the worker", required=True, max_length=MAX_MESSAGE_CHARACTERS
)
GROUND: Setting = Setting(
    "ground",
    Type.TEXT,
    "Ground",
    "The platform’s category of rejection, such as FAILED_CHECK or LOW_EFFORT.",
    default="OTHER",
    choices=rejection_grounds,
)
BONUS_AMOUNT = Setting(
    "cents",
    Type.MONEY,
    "Amount",
    "In the account’s currency.",
    required=True,
    minimum=1,
    maximum=MAX_BONUS_CENTS,
    option="amount",
)
ERASURE_DATE = Setting(
    "on", Type.DATE, "Erase the IDs on", "Today erases them now, and no date cancels the erasure.", clearable=True
)
LIST_WORKERS = Operation(Role.RESEARCHER, (WORKER_ID,))
EXCLUDE = Operation(Role.RESEARCHER, (REASON,))
RESTORE = Operation(Role.RESEARCHER)
APPROVE = Operation(Role.OWNER)
REJECT = Operation(Role.OWNER, (FEEDBACK, GROUND))
PAY_BONUS = Operation(Role.OWNER, (REASON, BONUS_AMOUNT))
WITHDRAW = Operation(Role.OWNER)
ERASE_IDS = Operation(Role.OWNER, (ERASURE_DATE,))
