"""What is asked of a chat model and what comes back, and how many tokens that takes."""

from dataclasses import dataclass
from enum import StrEnum

from simplifier.errors import UnavailableError

BYTES_PER_TOKEN = 3.5
TOKENS_AROUND_PROMPT = 30
"""About how many tokens a server's chat template adds to a prompt."""


class Missing(StrEnum):
    """Why a Reply has no text."""

    CUT_OFF = "cut off"
    REFUSED = "refused"
    EMPTY = "empty"
    TOO_LONG = "too long"
    MALFORMED = "malformed"
    FAILED = "failed"


EXPLANATIONS = {
    Missing.CUT_OFF: "The reply was cut off before its end.",
    Missing.REFUSED: "The model or its filter refused.",
    Missing.EMPTY: "The reply was empty, or held only reasoning.",
    Missing.TOO_LONG: "The text is too long for the model.",
    Missing.MALFORMED: "The endpoint’s replies to this text could not be read.",
    Missing.FAILED: "The endpoint kept failing on this text, though it answered others.",
}


@dataclass(frozen=True)
class Request:
    """One message to one model. A `temperature` or `seed` of None is left to the server."""

    model: str
    prompt: str
    max_tokens: int
    temperature: float | None = 0
    seed: int | None = None

    @property
    def prompt_tokens(self) -> int:
        """An estimate of the tokens that the model reads."""
        return estimate_tokens(self.prompt) + TOKENS_AROUND_PROMPT

    @property
    def most_tokens(self) -> int:
        """The tokens that must be left under a cap for this request to be sent: its prompt and its longest reply."""
        return self.prompt_tokens + self.max_tokens


@dataclass(frozen=True)
class Reply:
    """A model's text without its reasoning or, if `missing` is set, the reason why there is none.

    `model` is the name that the server gave. The tokens are estimates if the server reported none.
    """

    text: str = ""
    missing: Missing | None = None
    model: str = ""
    prompt_tokens: int = 0
    reply_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.reply_tokens


class EndpointError(UnavailableError):
    """The endpoint answers no request, whatever its text. What was not answered can be asked again later."""


class CapReached(UnavailableError):
    """The next request could pass the cap on tokens."""


def estimate_tokens(text: str) -> int:
    """Return about how many tokens a text has. Counting bytes allows for scripts whose letters take more tokens."""
    return round(len(text.encode(errors="replace")) / BYTES_PER_TOKEN) + 1
