"""Medical text simplification, sentence alignment and their metrics, usable without Django.

from simplifier import Simplifier

Simplifier().simplify("She denies dyspnea.").simplified
"""

from typing import TYPE_CHECKING

from simplifier.exports import on_first_use

if TYPE_CHECKING:
    from simplifier.alignment.aligner import Aligner
    from simplifier.baselines import make_rewriter
    from simplifier.config import Config
    from simplifier.errors import InputError, UnavailableError
    from simplifier.faithfulness.checker import Checker
    from simplifier.lexical import Simplifier
    from simplifier.reading_view import render_reading_view

__all__ = [
    "Aligner",
    "Checker",
    "Config",
    "InputError",
    "Simplifier",
    "UnavailableError",
    "make_rewriter",
    "render_reading_view",
]
__getattr__ = on_first_use(
    __name__,
    {
        "Aligner": "alignment.aligner",
        "Checker": "faithfulness.checker",
        "Config": "config",
        "InputError": "errors",
        "Simplifier": "lexical",
        "UnavailableError": "errors",
        "make_rewriter": "baselines",
        "render_reading_view": "reading_view",
    },
)
