from typing import Any

from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotations.core.access import NotFound
from simplifier.errors import InputError, LaymakerError


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    """Django would redirect to the address with a slash, and clients follow that by turning a POST into a GET."""
    return JsonResponse({"detail": "There is no such route. Each one ends with a slash."}, status=404)


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if not isinstance(error, LaymakerError):
        return exception_handler(error, context)
    status = 404 if isinstance(error, NotFound) else 400 if isinstance(error, InputError) else 503
    return Response({"detail": str(error)}, status=status)
