"""Reading the body of a chat completion, which servers fill in slightly different ways."""

import json
import re
from typing import Any

from simplifier.chat.messages import Missing, Reply, Request, estimate_tokens

MAX_MODEL_CHARACTERS = 200
MAX_REPORTED_TOKENS = 100_000_000
MAX_REFUSAL_CHARACTERS = 300
_CUT_SHORT = ("length", "model_length", "max_tokens", "abort", "error")
# A server without a parser for its model's reasoning leaves that in the content. Some chat templates write the opening
# mark themselves, so that the content has only the closing one.
_REASONING_BEGINS = re.compile(r"<(?:think|thinking|thought|reasoning)>|\[THINK\]|<\|channel\|>analysis", re.IGNORECASE)
_REASONING_ENDS = re.compile(
    r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]|<\|channel\|>final<\|message\|>", re.IGNORECASE
)
_REFUSAL = re.compile(
    r"(?:(?:I['’]m|I am) sorry,? (?:but )?|Sorry,? (?:but )?)?I(?: can['’]?t| cannot| won['’]t|(?:['’]m| am) unable to)"
    r" (?:(?:help|assist)(?: you)? with|comply with|fulfil+) (?:that|this|your)(?: request)?[.!]"
)
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def read_completion(body: bytes, request: Request) -> Reply | None:
    """Return the Reply that a response's body holds, or None if the body is not a chat completion."""
    try:
        completion = json.loads(body)
        choice = completion["choices"][0]
        content = _content(choice["message"].get("content"))
        usage = completion.get("usage") or {}
        prompt_tokens, reply_tokens = usage.get("prompt_tokens"), usage.get("completion_tokens")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    model = str(completion.get("model") or request.model)[:MAX_MODEL_CHARACTERS]
    if _NOT_TEXT.search(content + model):
        return None
    text, missing = without_reasoning(content), None
    if choice["message"].get("refusal") or choice.get("finish_reason") == "content_filter":
        missing = Missing.REFUSED
    elif choice.get("finish_reason") in _CUT_SHORT:
        missing = Missing.CUT_OFF
    elif not text:
        missing = Missing.EMPTY
    elif _is_refusal(text, request.prompt):
        missing = Missing.REFUSED
    return Reply(
        text="" if missing else text,
        missing=missing,
        model=model,
        prompt_tokens=_count(prompt_tokens, request.prompt_tokens),
        reply_tokens=_count(reply_tokens, estimate_tokens(content)),
    )


def without_reasoning(content: str) -> str:
    """Return what a model wrote after its reasoning. Reasoning that never ends leaves nothing."""
    answer = _REASONING_ENDS.split(content)[-1]
    return _REASONING_BEGINS.split(answer)[0].strip()


def _content(content: Any) -> str:
    """Return a message's content, which is a text, null, or a list of parts of which some are text."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list):
        raise TypeError("The content is not text.")
    return "".join(part["text"] for part in content if part["type"] == "text")


def _is_refusal(text: str, prompt: str) -> bool:
    """Return whether a reply is one of the stock refusals in English, which few servers mark as such."""
    match = _REFUSAL.match(text)
    return match is not None and len(text) <= MAX_REFUSAL_CHARACTERS and match[0] not in prompt


def _count(reported: object, estimate: int) -> int:
    return reported if isinstance(reported, int) and 0 < reported <= MAX_REPORTED_TOKENS else estimate
