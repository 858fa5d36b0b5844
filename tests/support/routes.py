"""The rule that tests/route_rules.txt gives each route."""

from pathlib import Path

_LINES = (Path(__file__).parents[1] / "route_rules.txt").read_text().splitlines()
RULES = {route: rule for route, *rule in map(str.split, _LINES) if route != "#"}


def table_of(route):
    return route.removeprefix("/api").split("/")[1]
