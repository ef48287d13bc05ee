"""Turning refusals and outages into replies, for pages and API alike."""

import logging
from collections.abc import Callable

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse

from hub.common.errors import RefusalError, UnavailableError
from hub.web.errors import show

logger = logging.getLogger(__name__)


class RefusalMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # PostgreSQL cannot even compare against a NUL, so none gets as far as a query.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return show(request, RefusalError("The address holds a NUL character."))
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, OperationalError | InterfaceError):
            logger.error("The database failed: %s", error)
            error = UnavailableError(
                "The Hub cannot reach its database. Try again shortly.",
                headers={"Retry-After": "5"},
            )
        return show(request, error) if isinstance(error, RefusalError) else None
