from typing import Any

from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotations.access import NotFound
from simplifier.errors import InputError, LaymakerError


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if not isinstance(error, LaymakerError):
        return exception_handler(error, context)
    status = 404 if isinstance(error, NotFound) else 400 if isinstance(error, InputError) else 503
    return Response({"detail": str(error)}, status=status)
