"""What becomes of a run's replies, which each feature that plans requests registers in `wiring.py`."""

from collections.abc import Callable

from annotations.models import ChatRun

UseOfReplies = Callable[[ChatRun], None]
"""Stores what a run's replies say, once all have come. It runs in the worker, and after a kill it may run again."""

QUESTIONS = "questions"
"""The purpose of drafting comprehension questions, whose replies give the right answers."""
USES: dict[str, UseOfReplies] = {}


def uses_replies(purpose: str) -> Callable[[UseOfReplies], UseOfReplies]:
    """Register the decorated function for the runs of every ChatPlan with this purpose."""

    def register(use: UseOfReplies) -> UseOfReplies:
        USES[purpose] = use
        return use

    return register
