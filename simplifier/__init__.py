"""Medical text simplification and its metrics, usable without Django.

from simplifier import Simplifier

Simplifier().simplify("She denies dyspnea.").simplified
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simplifier.config import Config
    from simplifier.lexical import Simplifier

__all__ = ["Config", "Simplifier"]


def __getattr__(name: str) -> Any:
    # On first use, so that importing a metric or an error class stays quick.
    if name in __all__:
        return getattr(import_module("simplifier.lexical"), name)
    raise AttributeError(name)
