"""What members can do with model judges, and with what a model drafts."""

from dataclasses import replace

from annotations.datasets.operations import CHAT_SETTINGS, REPLY_TOKENS
from annotations.operations import Operation, Role, Setting, Type
from simplifier.chat.completions import MAX_MODEL_CHARACTERS

EXPORT_FORMATS = ("csv", "jsonl")
JUDGE_REPLY_TOKENS, DRAFT_REPLY_TOKENS = 500, 1500

MODEL = Setting(
    "model",
    Type.TEXT,
    "Model",
    "The name that the endpoint knows it by.",
    required=True,
    max_length=MAX_MODEL_CHARACTERS,
    metavar="NAME",
)
OWN_SYSTEMS = Setting(
    "own_systems",
    Type.TEXT,
    "Systems that this same model wrote",
    "They show whether it likes its own outputs. A system that it rewrote here is found without being named.",
    many=True,
    option="own-system",
    metavar="NAME",
)
SCORE = Setting(
    "score",
    Type.TEXT,
    "Score",
    "An automatic metric or an uploaded score of the dataset or, with a file, one of its columns.",
    when_unset="the file’s only score, or one for each question that has a column",
    max_length=200,
    metavar="NAME",
)
NAME = Setting("name", Type.TEXT, "Name", when_unset="that of the score", max_length=200)
LOWER_IS_BETTER = Setting("lower_is_better", Type.YES_NO, "A lower score means a better text")


def _chat_settings(reply_tokens: int) -> tuple[Setting, ...]:
    own = replace(REPLY_TOKENS, when_unset=f"{reply_tokens:,}")
    return tuple(own if each is REPLY_TOKENS else each for each in CHAT_SETTINGS)


PLAN_JUDGE = Operation(Role.RESEARCHER, (MODEL, OWN_SYSTEMS, *_chat_settings(JUDGE_REPLY_TOKENS)))
"""Planning a chat model's answers to a Study. Nothing is sent until an owner clears the plan."""
ADD_SCORES = Operation(Role.RESEARCHER, (SCORE, NAME, LOWER_IS_BETTER, replace(OWN_SYSTEMS, help="")))
DECLARE_OWN = Operation(Role.RESEARCHER, (replace(OWN_SYSTEMS, help="Giving none removes them all."),))
REMOVE_JUDGE = Operation(Role.RESEARCHER)

QUESTION_COUNT = Setting("count", Type.INTEGER, "Questions for each text", default=3, minimum=1, maximum=10)
FACT_COUNT = Setting("count", Type.INTEGER, "The most key facts for each original", default=5, minimum=1, maximum=20)
PLAN_QUESTIONS = Operation(Role.RESEARCHER, (MODEL, QUESTION_COUNT, *_chat_settings(DRAFT_REPLY_TOKENS)))
PLAN_KEY_FACTS = Operation(Role.RESEARCHER, (MODEL, FACT_COUNT, *_chat_settings(DRAFT_REPLY_TOKENS)))
READ_DRAFTS = Operation(Role.RESEARCHER)
"""Seeing drafted questions, which show their right answers."""
ACCEPT_DRAFT = Operation(
    Role.RESEARCHER,
    (
        Setting("text", Type.TEXT, "Question", when_unset="as drafted", max_length=1000),
        Setting("right", Type.TEXT, "Right answer", when_unset="as drafted", max_length=1000),
        Setting("wrong", Type.TEXT, "Wrong answers", when_unset="as drafted", many=True, max_length=1000),
    ),
)
REJECT_DRAFT = Operation(Role.RESEARCHER)
