"""What `laymaker simplify --method chat` does: rewriting a file's texts through an endpoint, with no database."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, astuple
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, NamedTuple

import click

from annotations.core import printing
from annotations.datasets.operations import TEMPERATURE
from simplifier.chat.endpoints import Endpoint, find_endpoint
from simplifier.chat.messages import CapReached, EndpointError, Missing, Reply, Request
from simplifier.chat.rewriting import DEFAULT_PROMPT_NAME, expected_reply_tokens, filled, reply_limit, template_of
from simplifier.edits import Replacement, Simplification
from simplifier.errors import InputError, UnavailableError
from simplifier.facts import fact_changes
from simplifier.identifiers import summarise_identifiers
from simplifier.metrics.display import counted

NOT_SENT = "not answered"
_LINES_NAMED = 10


class Answer(NamedTuple):
    """A Reply, with the time at which it came."""

    reply: Reply
    date: str


def rewrite_with_chat(
    texts: Sequence[str],
    *,
    format: str,
    whole: bool,
    cleared: bool,
    replies_file: Path | None,
    language: str = "en",
    model: str = "",
    prompt: str = DEFAULT_PROMPT_NAME,
    endpoint: str = "",
    temperature: float | None = TEMPERATURE.default,
    seed: int | None = None,
    reply_tokens: int | None = None,
    token_cap: int | None = None,
) -> None:
    """Send each different text that is not blank, and print the rewrites in the texts' order.

    If the cap or the endpoint stops the run, what has been paid for is printed before the error.
    """
    if not model.strip():
        raise InputError("The method chat needs --model, with the name that the endpoint knows the model by.")
    target, template = find_endpoint(endpoint), template_of(prompt)
    requests = {
        text: Request(model, filled(template, text), reply_tokens or reply_limit(text), temperature, seed)
        for text in texts
        if text.strip()
    }
    if not target.is_loopback and not cleared:
        raise InputError(_what_would_leave(requests, template, target))
    answers, stop = _ask(requests, target, token_cap, replies_file)
    if stop and not answers:
        raise UnavailableError(stop)
    settings: dict[str, object] = {"address": target.url, "requested_model": model, "prompt": template}
    for text in texts:
        answer = answers.get(text)
        if format == "jsonl":
            asked = (
                {"temperature": temperature, "seed": seed, "max_tokens": requests[text].max_tokens} if answer else {}
            )
            print(json.dumps(_record(text, answer, language, settings | asked)))
        elif answer is None or answer.reply.missing:
            print(text)
        else:
            print(answer.reply.text if whole else " ".join(filter(None, answer.reply.text.splitlines())))
    _report(texts, answers, keeps_originals=format != "jsonl")
    if stop:
        hint = (
            "Repeat the command to go on." if replies_file else "With --replies FILE, a run can go on where it stopped."
        )
        raise UnavailableError(f"{stop} {hint}")


def _what_would_leave(requests: dict[str, Request], template: str, endpoint: Endpoint) -> str:
    """Return the refusal that says what would be sent, and what in it could identify a patient."""
    tokens = sum(request.prompt_tokens + expected_reply_tokens(text) for text, request in requests.items())
    findings = "; ".join(
        f"{each['kind'].lower()} in {counted(each['texts'], 'text')}, such as “{each['examples'][0]['match']}”"
        for each in summarise_identifiers([*requests, template])
    )
    return (
        f"This would send {counted(len(requests), 'text')} off this machine, to {endpoint.url}, for about {tokens:,} "
        f"tokens. The check for identifiers, which looks only for patterns, found {findings or 'none'}. If the texts "
        "may go there, add --cleared."
    )


def _ask(
    requests: dict[str, Request], endpoint: Endpoint, token_cap: int | None, replies_file: Path | None
) -> tuple[dict[str, Answer], str]:
    """Return each answered text's Answer, and why the run stopped early, or "" if it did not."""
    from simplifier.chat.client import ChatClient  # A refusal needn't wait for the library to load.

    digests = {text: _digest(endpoint, request) for text, request in requests.items()}
    with _kept_replies(replies_file) as (kept, out), ChatClient(endpoint) as client:
        answers = {text: kept[digest] for text, digest in digests.items() if digest in kept}
        waiting = [(text, request) for text, request in requests.items() if text not in answers]
        left = None if token_cap is None else token_cap - sum(each.reply.tokens for each in answers.values())
        with printing.progress_bar(transient=True) as progress:
            task = progress.add_task("Asking the model", total=len(requests), completed=len(answers))
            try:
                for replies in client.ask_all(waiting, token_cap=left):
                    date = datetime.now(UTC).isoformat(timespec="seconds")
                    for text, reply in replies.items():
                        answers[text] = Answer(reply, date)
                        if out:
                            print(
                                json.dumps({"request": digests[text], "date": date, **asdict(reply)}),
                                file=out,
                                flush=True,
                            )
                    progress.advance(task, len(replies))
            except (CapReached, EndpointError) as error:
                return answers, str(error)
    return answers, ""


def _digest(endpoint: Endpoint, request: Request) -> str:
    return hashlib.sha256(json.dumps([endpoint.url, *astuple(request)]).encode()).hexdigest()


@contextmanager
def _kept_replies(path: Path | None) -> Iterator[tuple[dict[str, Answer], IO[str] | None]]:
    """Yield the Answers in a file of replies by their requests' digests, and that file, open for more."""
    if path is None:
        yield {}, None
        return
    try:
        path.touch(mode=0o600)
        file = path.open("r+", encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"{path} can't be written: {error.strerror}.") from error
    with file:
        kept, line = {}, "\n"
        for number, line in enumerate(file, 1):
            if not '{"request": "'.startswith(line.rstrip("\n")[:13]):
                raise InputError(f"{path}, line {number}: this is not a file of replies. Name a new file.")
            with suppress(ValueError, KeyError, TypeError):  # A kill can leave half a line.
                row = json.loads(line)
                digest, date, missing = row.pop("request"), row.pop("date"), row.pop("missing")
                kept[digest] = Answer(Reply(missing=missing and Missing(missing), **row), date)
        if not line.endswith("\n"):
            file.write("\n")
        yield kept, file


def _record(text: str, answer: Answer | None, language: str, settings: dict[str, object]) -> dict[str, object]:
    """Return what `simplify` prints as JSON for one text, with its provenance. A missing output is null."""
    record: dict[str, object] = asdict(Simplification(text, text, [])) | {"flags": [], "missing": None}
    if answer is None:
        return record | {"simplified": None, "missing": NOT_SENT} if text.strip() else record
    reply = answer.reply
    if reply.missing:
        record |= {"simplified": None, "missing": reply.missing}
    elif reply.text != text:
        edit = Replacement(0, len(text), text, reply.text, "chat", reply.model)
        record |= asdict(Simplification(text, reply.text, [edit]))
        record["flags"] = fact_changes(text, reply.text, language)
    tokens = {"prompt_tokens": reply.prompt_tokens, "reply_tokens": reply.reply_tokens}
    return record | {"provenance": settings | {"model": reply.model, "date": answer.date, **tokens}}


def _report(texts: Sequence[str], answers: dict[str, Answer], *, keeps_originals: bool) -> None:
    """Say on standard error which model answered, how many tokens it took, and which outputs are missing."""
    missing: dict[str, list[int]] = {}
    for number, text in enumerate(texts, 1):
        if text.strip() and (reason := answers[text].reply.missing if text in answers else NOT_SENT):
            missing.setdefault(reason, []).append(number)
    for reason, numbers in missing.items():
        named = ", ".join(map(str, numbers[:_LINES_NAMED])) + (" and more" if numbers[_LINES_NAMED:] else "")
        in_place = " The original stands in its place." if keeps_originals else ""
        click.echo(f"Missing ({reason}): {counted(len(numbers), 'output')}, at line {named}.{in_place}", err=True)
    if models := Counter(each.reply.model for each in answers.values() if each.reply.model):
        tokens = sum(each.reply.tokens for each in answers.values())
        click.echo(f"{' and '.join(models)} answered {counted(models.total(), 'text')} in {tokens:,} tokens.", err=True)
