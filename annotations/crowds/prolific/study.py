"""A Study's open Seats as a Prolific study: its blocks, its filters on participants, and the request that drafts it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from difflib import get_close_matches
from math import ceil
from typing import Any, NotRequired, TypedDict, TypeVar

from django.conf import settings
from django.template.loader import render_to_string
from django.utils.html import format_html_join
from django.utils.translation import gettext

from annotations.core.wording import in_language_of
from annotations.crowds.platforms import Enquiry, Offer
from annotations.crowds.prolific import BLOCK_MINUTES, MAX_BLOCK_MINUTES, MAX_FILTER_CHARACTERS, ROUTE
from annotations.crowds.prolific.client import Prolific, Remote
from annotations.crowds.quotes import SECONDS_AN_EXTRA, long_block_seconds, mean_seconds, places_needed, title_of
from annotations.judging.extras import PRACTICE, check_count
from annotations.models import LedgerEntry, Recruitment
from annotations.studies.timing import joining_seconds
from simplifier.errors import InputError
from simplifier.languages import language_name
from simplifier.metrics.display import format_money
from simplifier.metrics.pace import FAIR_HOURLY_CENTS

LEAST_HOURLY_CENTS = {"USD": 800, "GBP": 600}
"""The least that Prolific allows."""
SECONDS_AROUND = 30
"""The time that arriving and leaving take."""
PARTICIPANT, STUDY, SUBMISSION = "PROLIFIC_PID", "STUDY_ID", "SESSION_ID"
"""The parameters that Prolific adds to our link."""
Found = TypeVar("Found")
PROLIFIC_ID = re.compile(r"[0-9a-f]{24}")
_BOUNDS: dict[str, tuple[str, Callable[[str], Any], str]] = {
    "integer": (r"[0-9]{1,9}", int, "whole numbers, such as 18-65, 18- or -65"),
    "float": (r"[0-9]{1,9}(?:\.[0-9]{1,9})?", float, "numbers, such as 1.5-2, 1.5- or -2"),
    "date": (r"[0-9]{4}-[0-9]{2}-[0-9]{2}", lambda day: str(date.fromisoformat(day)), "dates, such as 2020-01-31-"),
}
"""By a range's data type: how one end is spelt, how it is read, and what to tell someone who spelt it otherwise."""


class ResolvedFilter(TypedDict):
    """A filter as Prolific's API takes it."""

    filter_id: str
    selected_range: NotRequired[dict[str, float | str]]
    selected_values: NotRequired[list[str]]


class BlockOffer(Offer):
    minutes: int
    allowed_minutes: NotRequired[int]
    """The time after which Prolific ends a submission."""
    project: str
    filters: list[str]
    resolved_filters: list[ResolvedFilter]


def block_offer(enquiry: Enquiry, client: Prolific) -> BlockOffer:
    """Share the work out in equal blocks that fit the time allowed, and price one place for each block."""
    study, work, currency = enquiry.study, enquiry.work, enquiry.currency
    minutes = enquiry.terms.get("minutes") or BLOCK_MINUTES
    if not 1 <= minutes <= MAX_BLOCK_MINUTES:
        raise InputError(f"A block takes from 1 to {MAX_BLOCK_MINUTES} minutes.")
    pair_seconds = mean_seconds(study, work)
    around = SECONDS_AROUND + joining_seconds(study)

    def seconds(block: int) -> float:
        checks = check_count(study, block) if study.checks_attention(paid=True) else 0
        extras = checks + (len(PRACTICE) if study.practice else 0)
        return around + extras * SECONDS_AN_EXTRA + block * pair_seconds

    sizes = range(1, (study.pairs_per_worker or study.pair_count) + 1)
    longest = max(bisect_right(sizes, 60.0 * minutes, key=seconds), 1)
    places = places_needed(study, work, longest)
    # Where it takes more workers than the time allows for, shorter blocks share the work out.
    block = ceil(sum(seats for _, seats in work) / places)
    long_seconds = seconds(block) - block * pair_seconds + long_block_seconds(study, work, block)
    # All get one reward, so it must come to Prolific's minimum for those who draw the long texts too.
    least_share = LEAST_HOURLY_CENTS[currency] / FAIR_HOURLY_CENTS[currency]
    minutes = ceil(max(seconds(block), least_share * long_seconds) / 60)
    reward_cents = enquiry.reward_cents or ceil(FAIR_HOURLY_CENTS[currency] * minutes / 60)
    if reward_cents * 60 < LEAST_HOURLY_CENTS[currency] * minutes:
        least, hourly = ceil(LEAST_HOURLY_CENTS[currency] * minutes / 60), LEAST_HOURLY_CENTS[currency]
        raise InputError(
            f"Prolific's minimum is {format_money(hourly, currency)} an hour, so {minutes} minutes need a reward of at "
            f"least {format_money(least, currency)}."
        )
    typed = enquiry.terms.get("filters")
    filters = default_filters(study.language) if typed is None else [line.strip() for line in typed if line.strip()]
    return {
        "reward_cents": reward_cents,
        "units": places,
        "workers": places,
        "seconds": 60 * minutes,
        "block": block,
        "minutes": minutes,
        "allowed_minutes": _allowed_minutes(max(minutes, ceil(long_seconds / 60))),
        "total_cents": client.cost_cents(reward_cents, places),
        "project": client.project_id(),
        "filters": filters,
        "resolved_filters": resolve_filters(filters, client.filters()) if filters else [],
    }


def _allowed_minutes(minutes: int) -> int:
    """Return a time limit far above Prolific's least, since a slow reader who times out loses their reward."""
    return 4 * minutes + 30


def default_filters(language: str) -> list[str]:
    """Return the filters for fluent, well-approved readers. Prolific's languages have no regions."""
    return [f"fluent-languages = {language_name(language.partition('-')[0])}", "approval_rate = 95-100"]


def resolve_filters(lines: Sequence[str], catalogue: Sequence[Remote]) -> list[ResolvedFilter]:
    """Turn "filter = Choice; Choice" and "filter = 95-100" into the IDs that Prolific wants."""
    known = {name.casefold(): each for each in catalogue for name in (each.get("title") or "", each["filter_id"])}
    resolved: dict[str, ResolvedFilter] = {}
    for line in lines:
        if len(line) > MAX_FILTER_CHARACTERS:
            raise InputError(f"A filter can have at most {MAX_FILTER_CHARACTERS:,} characters.")
        name, _, wanted = (part.strip() for part in line.partition("="))
        if name.endswith(("<", ">")):
            name, wanted = name[:-1].strip(), f"{name[-1]}={wanted}"
        found = _look_up(name, known, "Prolific has no filter")
        if not wanted.strip(";, ") or found["filter_id"] in resolved:
            raise InputError(f"Give the filter {name} once, as `{name} = choice; choice` or `{name} = low-high`.")
        filter_id = found["filter_id"]
        if found["type"] == "range":
            resolved[filter_id] = {"filter_id": filter_id, "selected_range": _range(found, wanted)}
        else:
            resolved[filter_id] = {"filter_id": filter_id, "selected_values": _choices(found, wanted)}
    return list(resolved.values())


def _range(found: Remote, wanted: str) -> dict[str, float | str]:
    end, read, examples = _BOUNDS.get(found.get("data_type", ""), _BOUNDS["integer"])
    lower, upper = f"(?P<lower>{end})", f"(?P<upper>{end})"
    spellings = (f"{lower}?[-–]{upper}?", rf"{lower}\+", f">={lower}", f"<={upper}")
    matches = (re.fullmatch(spelling, wanted.replace(" ", "")) for spelling in spellings)
    typed: dict[str, str] = next((match.groupdict() for match in matches if match), {})
    try:
        ends = {name: read(text) for name, text in typed.items() if text}
    except ValueError:  # No such day.
        ends = {}
    if not ends or list(ends.values()) != sorted(ends.values()):
        raise InputError(f"The filter {found['filter_id']} takes a range of {examples}, not {wanted}.")
    return ends


def _choices(found: Remote, wanted: str) -> list[str]:
    """Return the IDs of the choices. Participants, groups and studies can be given by their own IDs."""
    name, kind = found["filter_id"], found.get("data_type", "ChoiceID")
    if kind == "ParticipantID":
        ids = re.findall(r"[^;,\s]+", wanted.lower())
        if wrong := [each for each in ids if not PROLIFIC_ID.fullmatch(each)]:
            raise InputError(f"The filter {name} takes Prolific IDs, of 24 digits and letters, not “{wrong[0]}”.")
        return list(dict.fromkeys(ids))
    by_label = {label.casefold(): key for key, label in (found.get("choices") or {}).items()}
    if kind != "ChoiceID":
        by_label |= {each: each for each in PROLIFIC_ID.findall(wanted.lower())}
    labels = [label.strip() for label in wanted.split(";") if label.strip()]
    return [_look_up(label, by_label, f"The filter {name} has no choice") for label in labels]


def _look_up(name: str, known: Mapping[str, Found], complaint: str) -> Found:
    if not name or name.casefold() not in known:
        close = get_close_matches(name.casefold(), known, cutoff=0.4)
        raise InputError(f"{complaint} “{name}”." + (f" The closest: {'; '.join(close)}." if close else ""))
    return known[name.casefold()]


def create_request(recruitment: Recruitment, *, internal_name: str, after: Iterable[str]) -> Remote:
    """Return the body of the call that drafts the study.

    `after` has the IDs of the Study's earlier Prolific studies, whose participants have had their block.
    """
    study, quote, entrance = recruitment.study, recruitment.quote, recruitment.entrance
    if entrance is None:
        raise ValueError(f"Recruitment {recruitment.pk} has no link to send participants to.")
    with in_language_of(study):
        name = title_of(study)
        paragraphs = [study.instructions, study.warning]
        if study.lay_only:
            paragraphs.append(gettext("This study is for people without medical training."))
        notices = render_to_string("judging/watch.html") if study.watch else ""
    excluded = study.exclusions.filter(undone_at=None, worker__route=ROUTE.name).exclude(worker__external_id="")
    blocked = {
        "previous_studies_blocklist": list(after),
        "custom_blocklist": list(excluded.values_list("worker__external_id", flat=True)),
    }
    filters = {each["filter_id"]: each for each in quote["resolved_filters"]}
    for blocklist, ids in blocked.items():
        if ids := [*filters.get(blocklist, {}).get("selected_values", []), *ids]:
            filters[blocklist] = {"filter_id": blocklist, "selected_values": list(dict.fromkeys(ids))}
    query = "&".join(f"{each}={{{{%{each}%}}}}" for each in (PARTICIPANT, STUDY, SUBMISSION))
    return {
        "name": name,
        "internal_name": internal_name,
        "description": format_html_join("", "<p>{}</p>", ((text,) for text in paragraphs if text)) + notices,
        "project": quote["project"],
        "external_study_url": f"{settings.PUBLIC_URL}{entrance.path}?{query}",
        "prolific_id_option": "url_parameters",
        "total_available_places": quote["units"],
        "estimated_completion_time": quote["minutes"],
        "maximum_allowed_time": quote.get("allowed_minutes") or _allowed_minutes(quote["minutes"]),
        "reward": recruitment.reward_cents,
        "completion_codes": [
            {"code": entrance.completion_code, "code_type": "COMPLETED", "actions": [{"action": "MANUALLY_REVIEW"}]}
        ],
        "filters": list(filters.values()),
    }


def study_id_on_prolific(recruitment: Recruitment) -> str:
    """Return Prolific's ID of the Recruitment's study, or "" until the draft is made."""
    made = recruitment.ledger.filter(kind=LedgerEntry.Kind.CREATE_STUDY, state=LedgerEntry.State.DONE).first()
    return made.remote_id if made else ""
