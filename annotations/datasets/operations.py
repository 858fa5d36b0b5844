"""What members can do with Datasets, their Systems and the simplifier."""

from annotations.operations import Setting, Type
from simplifier.config import BUILTIN, DEFAULT_ALPHA, LANGUAGES, MAX_ROUNDS, METHODS, Config

LANGUAGE = Setting("language", Type.TEXT, "Language", default="en", choices=LANGUAGES, option="lang")
METHOD = Setting("method", Type.TEXT, "Method", default=Config.method, choices=METHODS)
MODEL = Setting(
    "model",
    Type.TEXT,
    "Model",
    "One that the server offers. A command also takes a Hugging Face name, a folder or an ARPA file.",
    when_unset="the language’s default",
)
ALPHA = Setting(
    "alpha", Type.NUMBER, "Weight of the language model (α)", when_unset=str(DEFAULT_ALPHA), minimum=0, maximum=1
)
ROUNDS = Setting("max_rounds", Type.INTEGER, "Rounds at most", default=Config.max_rounds, minimum=1, maximum=MAX_ROUNDS)
VOCABULARIES = Setting(
    "vocabularies",
    Type.TEXT,
    "Vocabularies",
    default=(BUILTIN,),
    many=True,
    option="vocabulary",
    metavar="NAME[@VERSION]",
)
SIMPLIFIER_SETTINGS = (
    METHOD,
    MODEL,
    ALPHA,
    ROUNDS,
    VOCABULARIES,
    Setting("keep_term", Type.YES_NO, "Keep each term beside its lay form"),
    Setting("explain_inline", Type.YES_NO, "Write each explanation into the text, at first use"),
    Setting(
        "prompt",
        Type.LONG_TEXT,
        "Prompt",
        "For an instruction-tuned model. {text} stands for the original.",
        max_length=5000,
    ),
)
"""The Settings of a run of the simplifier or of a baseline."""
