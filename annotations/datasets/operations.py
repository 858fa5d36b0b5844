"""What members can do with Datasets, their Systems and the simplifier."""

from annotations.operations import ADD_DATA, Operation, Role, Setting, Type
from simplifier.config import BUILTIN, DEFAULT_ALPHA, DEFAULT_MODEL, LANGUAGES, MAX_ROUNDS, METHODS, Config

LANGUAGE = Setting("language", Type.TEXT, "Language", default="en", choices=LANGUAGES, option="lang")
"""The language of what only English and Spanish have: the simplifier, its terms, corpora and notes."""
ANY_LANGUAGE = Setting(
    "language",
    Type.TEXT,
    "Language",
    "A code, such as en, fr, pt-BR, ar or zh-Hant, or the language’s name in English.",
    default=LANGUAGE.default,
    option="lang",
    metavar="CODE",
)
DATASET_NAME = Setting("name", Type.TEXT, "Name", when_unset="the file’s name", max_length=200)
FLAGGED = Setting("flagged", Type.TEXT, "Only the sentences for which the system of this name has a flagged output")
ONE_SYSTEM = Setting("system", Type.TEXT, "Only the outputs of the system of this name", metavar="NAME")
UNFLAGGED_TOO = Setting("all", Type.YES_NO, "List every output with its score, flagged or not")
CHECK_AGAIN = Setting("again", Type.YES_NO, "Check again the outputs that another model or version has checked")

METHOD = Setting(
    "method", Type.TEXT, "Method", "Our simplifier (lexical) or a baseline.", default=Config.method, choices=METHODS
)
MODEL = Setting(
    "model",
    Type.TEXT,
    "Model",
    "One that the server offers. A command also takes a Hugging Face name or folder, an ARPA file, or a name from "
    f"`laymaker train`. English has {DEFAULT_MODEL}, unless LAYMAKER_MODEL names another.",
    when_unset="the language’s default",
)
ALPHA = Setting(
    "alpha",
    Type.NUMBER,
    "Weight of the language model (α)",
    "The rest of the weight goes to word frequency.",
    when_unset=str(DEFAULT_ALPHA),
    minimum=0,
    maximum=1,
)
ROUNDS = Setting(
    "max_rounds",
    Type.INTEGER,
    "Rounds at most",
    "Each round simplifies the result of the one before.",
    default=Config.max_rounds,
    minimum=1,
    maximum=MAX_ROUNDS,
)
VOCABULARIES = Setting(
    "vocabularies",
    Type.TEXT,
    "Vocabularies",
    "The first is trusted most.",
    default=(BUILTIN,),
    many=True,
    option="vocabulary",
    metavar="NAME[@VERSION]",
)
KEEP_TERM = Setting(
    "keep_term", Type.YES_NO, "Keep each term beside its lay form, as in “heart attack (myocardial infarction)”"
)
EXPLAIN_INLINE = Setting("explain_inline", Type.YES_NO, "Write each explanation into the text, at first use")
PROMPT = Setting(
    "prompt",
    Type.LONG_TEXT,
    "Prompt",
    "For the method with an instruction-tuned model (prompt). {text} stands for the original.",
    max_length=5000,
)
SIMPLIFIER_SETTINGS = (METHOD, MODEL, ALPHA, ROUNDS, VOCABULARIES, KEEP_TERM, EXPLAIN_INLINE, PROMPT)
"""The Settings of a run of the simplifier or of a baseline."""

ENDPOINT = Setting(
    "endpoint",
    Type.TEXT,
    "Chat endpoint",
    "Its name in the environment, such as lab for LAYMAKER_CHAT_URL_LAB.",
    when_unset="the one in LAYMAKER_CHAT_URL",
    max_length=40,
    metavar="NAME",
)
TEMPERATURE = Setting(
    "temperature",
    Type.NUMBER,
    "Temperature",
    "With none, the endpoint chooses, which some reasoning models require.",
    default=0,
    clearable=True,
    minimum=0,
    maximum=2,
)
CHAT_SEED = Setting(
    "seed", Type.INTEGER, "Seed for the model’s sampling", when_unset="none", minimum=0, maximum=2**31 - 1
)
REPLY_TOKENS = Setting(
    "reply_tokens",
    Type.INTEGER,
    "Tokens of each reply at most",
    "They include any reasoning.",
    when_unset="a limit that grows with the text",
    minimum=1,
    maximum=1_000_000,
)
TOKEN_CAP = Setting(
    "token_cap",
    Type.INTEGER,
    "Cap on the tokens of each run",
    "A run stops before a request that could pass it.",
    when_unset="about twice the estimate",
    minimum=1,
    maximum=2**31 - 1,
)
CHAT_SETTINGS = (ENDPOINT, TEMPERATURE, CHAT_SEED, REPLY_TOKENS, TOKEN_CAP)
"""The Settings of any requests to a chat model, beside the model's name and the prompt."""

MAX_RUN_NAME_CHARACTERS = 190
"""Less than a System's name can have, which leaves room for the number that is added to a name already taken."""
RUN_NAME = Setting("name", Type.TEXT, "System name", when_unset="the method’s name", max_length=MAX_RUN_NAME_CHARACTERS)
LIKE = Setting("like", Type.INTEGER, "The ID of a system of the project whose settings to repeat", metavar="SYSTEM_ID")
TRIAL_TEXT = Setting("text", Type.LONG_TEXT, "Clinical text", required=True)

TERM = Setting("term", Type.TEXT, "Term", max_length=200)
REPLACEMENT = Setting(
    "replacement", Type.TEXT, "Replacement", "Leave it blank to block the term.", clearable=True, max_length=200
)

IMPORT = Operation(ADD_DATA.role, (DATASET_NAME, ANY_LANGUAGE))
"""Importing a Dataset, and previewing its columns before that."""
READ_KEYS = Operation(Role.RESEARCHER)
"""Seeing the comprehension Questions with their right answers, in a Study or among a Dataset's notes."""
READ_SENTENCES = Operation(Role.VIEWER, (FLAGGED,))
CHECK_FACTS = Operation(Role.RESEARCHER, (CHECK_AGAIN,))
"""Starting the full check of facts for the Outputs that have not had it."""
READ_FLAGS = Operation(Role.VIEWER, (ONE_SYSTEM, UNFLAGGED_TOO))
DELETE_DATASET = Operation(Role.RESEARCHER)
DELETE_SYSTEM = Operation(Role.RESEARCHER)

RUN = Operation(Role.RESEARCHER, (RUN_NAME, *SIMPLIFIER_SETTINGS, LIKE))
"""Running the simplifier or a baseline on a Dataset, which adds a System."""
TUNE = Operation(RUN.role, SIMPLIFIER_SETTINGS)
"""Choosing α by SARI. It needs the same Role as RUN, because one form on a Dataset's page does both."""
TRY = Operation(Role.RESEARCHER, (TRIAL_TEXT, LANGUAGE, *SIMPLIFIER_SETTINGS))
"""Simplifying one text, which adds no System."""
DELETE_RUN = Operation(Role.RESEARCHER)

ADD_TERMS = Operation(Role.RESEARCHER, (TERM, REPLACEMENT, LANGUAGE))
REMOVE_TERM = Operation(Role.RESEARCHER)
