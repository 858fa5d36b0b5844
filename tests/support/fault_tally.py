"""What a run of `fault_runs` counts. The counts have no other keys, so a mistyped one raises an error."""

from enum import StrEnum


class Breach(StrEnum):
    """A broken promise about money or judgements. Each must be counted zero times."""

    DUPLICATES = "duplicates"
    WORKERS_PAID_TWICE = "workers paid twice"
    WORKERS_PAID_FOR_NOTHING = "workers paid for nothing"
    TIMES_OVER_BUDGET = "times over budget"
    OVERDRAFTS_UNEXPLAINED = "overdrafts unexplained"
    STALLS = "stalls"
    JUDGEMENTS_LOST = "judgements lost"
    LEDGERS_UNEQUAL_TO_THE_BOOKS = "ledgers unequal to the books"
    BOOKS_UNEQUAL_TO_THE_BALANCE = "books unequal to the balance"
    CRASHES = "crashes"
    JOBS_THAT_NEVER_ENDED = "jobs that never ended"


class Event(StrEnum):
    """Something that happened in a run, which shows how much the run put to the test."""

    KILLS = "kills"
    UNKNOWN_WRITES_SEEN = "unknown writes seen"
    WRITES = "writes"
    JUDGEMENTS = "judgements"
    CENTS_REFUNDED = "cents refunded"
    REWARDS_CONFIRMED_AS_BONUSES = "rewards confirmed as bonuses"
    RETURNS_AFTER_A_BONUS = "returns after a bonus"
    STUDIES_FILLED = "studies filled"
    STUDIES_WAITING_FOR_AN_OWNER = "studies waiting for an owner"


def new_tally():
    """Return a zero for every Breach and Event, in a plain dict, where a Counter would accept any key."""
    return dict.fromkeys([*Breach, *Event], 0)


def total_of(tallies):
    """Return the sums of the runs' tallies. A run that lacks a count is an error, and not a zero."""
    return {name: sum(tally[name] for tally in tallies) for name in new_tally()}
