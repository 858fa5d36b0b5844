"""Prolific, which sends each participant to our own pages to judge a block of Pairs."""

from annotations.crowds.registry import Listing, Variable
from annotations.operations import Setting, Type
from annotations.studies.routes import WorkerRoute

BLOCK_MINUTES, MAX_BLOCK_MINUTES = 10, 60
MAX_FILTER_CHARACTERS = 50_000
"""Room for an allowlist of 2,000 participants."""
ROUTE = WorkerRoute(
    "prolific", "Prolific", "on Prolific", verified=True, requirements=lambda quote: list(quote.get("filters", ()))
)
ENDPOINT = Variable("LAYMAKER_PROLIFIC_ENDPOINT", is_address=True, default="https://api.prolific.com")
TOKEN = Variable("LAYMAKER_PROLIFIC_TOKEN")
WORKSPACE = Variable("LAYMAKER_PROLIFIC_WORKSPACE")
PROJECT = Variable("LAYMAKER_PROLIFIC_PROJECT")

LISTING = Listing(
    name="prolific",
    label="Prolific",
    routes=(ROUTE,),
    terms=(
        Setting(
            "minutes",
            Type.INTEGER,
            "Minutes for each participant, at most",
            when_unset=str(BLOCK_MINUTES),
            minimum=1,
            maximum=MAX_BLOCK_MINUTES,
        ),
        Setting(
            "filters",
            Type.TEXT,
            "Filters",
            "Each is one line: NAME = CHOICE; CHOICE, with choices or IDs, or NAME = LOW-HIGH, with a range such as "
            "18-65 or 18-. The usual ones ask for fluency in the study’s language and 95% approval.",
            clearable=True,
            many=True,
            max_length=MAX_FILTER_CHARACTERS,
            option="filter",
        ),
    ),
    variables=(ENDPOINT, TOKEN, WORKSPACE, PROJECT),
    worker_columns=("prolificpid", "prolificid"),
    rejection_grounds=("FAILED_CHECK", "TOO_QUICKLY", "LOW_EFFORT", "NO_DATA", "FAILED_INSTRUCTIONS", "OTHER"),
    rejection_rule="Prolific requires two failed attention checks or a like ground, and 100 characters of feedback.",
)
