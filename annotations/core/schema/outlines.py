"""What a handler takes and gives, read from its own calls to `checked`, `shown`, `listed` and `paged`.

Declared a second time for the schema, a serializer could differ from the one that the handler really uses.
"""

import ast
import inspect
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

from rest_framework.response import Response
from rest_framework.serializers import Serializer

from annotations.core.api import Endpoint


@dataclass
class Outline:
    takes: type[Serializer] | None = None
    gives: type[Serializer] | None = None
    """None where a query describes the result, as plain data."""
    status: int = 200
    is_many: bool = False
    is_paged: bool = False
    is_file: bool = False


def outline_of(view: type[Endpoint], method: str) -> Outline:
    handler = getattr(view, method.lower())
    outline = Outline(is_file=inspect.signature(handler).return_annotation is not Response)
    for name, call, names in _calls(view, handler):
        if name == "self.checked":
            outline.takes = outline.takes or attrgetter(ast.unparse(call.args[0]))(names)
        if name in ("self.shown", "self.listed"):
            outline.gives = attrgetter(ast.unparse(call.args[0]))(names)
            outline.is_many = any(each.arg == "many" for each in call.keywords)
        if name in ("self.shown", "Response"):
            outline.status = _status(call) or outline.status
        outline.is_paged |= name in ("self.listed", "self.paged")
    return outline


def _calls(view: type[Endpoint], function: Callable[..., Any]) -> Iterator[tuple[str, ast.Call, SimpleNamespace]]:
    """Each call with the names that it can see, and then those in the view's own methods that it uses."""
    tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    calls = [(ast.unparse(node.func), node) for node in ast.walk(tree) if isinstance(node, ast.Call)]
    yield from ((name, call, SimpleNamespace(**function.__globals__)) for name, call in calls)
    for method in (name.removeprefix("self.") for name, _ in calls if name.startswith("self.")):
        if hasattr(view, method) and not hasattr(Endpoint, method):
            yield from _calls(view, getattr(view, method))


def _status(call: ast.Call) -> int | None:
    given = [*call.args[2:], *(each.value for each in call.keywords if each.arg == "status")]
    return ast.literal_eval(given[0]) if given else None
