"""What members can do with chat models."""

from annotations.datasets.operations import CHAT_SETTINGS, TOKEN_CAP
from annotations.operations import Operation, Role, Setting, Type
from simplifier.chat.completions import MAX_MODEL_CHARACTERS
from simplifier.chat.rewriting import DEFAULT_PROMPT_NAME, MAX_PROMPT_CHARACTERS, PROMPTS

MODELS = Setting(
    "models",
    Type.TEXT,
    "Models",
    "The names that the endpoint knows them by.",
    required=True,
    many=True,
    max_length=MAX_MODEL_CHARACTERS,
    option="model",
    metavar="NAME",
)
CHAT_PROMPTS = Setting(
    "prompts",
    Type.LONG_TEXT,
    "Prompts",
    f"The name of one of ours ({', '.join(PROMPTS)}), or your own, in which {{text}} stands for the original.",
    when_unset=DEFAULT_PROMPT_NAME,
    many=True,
    max_length=MAX_PROMPT_CHARACTERS,
    option="prompt",
)
DIGEST = Setting("digest", Type.TEXT, "The digest of the plan that you have read", required=True)
NEW_CAP = Setting(
    TOKEN_CAP.name, Type.INTEGER, "New cap on tokens", required=True, minimum=1, maximum=TOKEN_CAP.maximum
)
ONLY_MISSING = Setting("missing", Type.YES_NO, "Only the requests whose output is missing")

PLAN_SYSTEMS = Operation(Role.RESEARCHER, (MODELS, CHAT_PROMPTS, *CHAT_SETTINGS))
"""Planning a System for each model with each prompt. Nothing is sent until the plan is cleared."""
CLEAR_PLAN = Operation(Role.OWNER, (DIGEST,))
SET_CAP = Operation(Role.OWNER, (NEW_CAP,))
READ_REQUESTS = Operation(Role.VIEWER, (ONLY_MISSING,))
DELETE_PLAN = Operation(Role.RESEARCHER)
DELETE_CHAT_RUN = Operation(Role.RESEARCHER)
