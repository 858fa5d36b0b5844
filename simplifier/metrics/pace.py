"""How long judging takes and what it should pay. Quotes and the planner share these."""

FAIR_HOURLY_CENTS = {"USD": 1200, "GBP": 900}
"""Prolific's recommendation. Mechanical Turk has none, and is held to the same."""
SECONDS_A_WORD = 0.3  # 200 words a minute, which is slow for ordinary text.
SECONDS_TO_CHOOSE = 4
