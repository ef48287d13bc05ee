"""The application that the server runs.

Django is served through WSGI, on a pool of threads: its ASGI handler makes ordinary views
two and a half times slower.
"""

import os
from tempfile import SpooledTemporaryFile
from typing import Any

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hub.settings")

_django = get_wsgi_application()

from runs.waiting.shell import Shell  # noqa: E402  # its models need Django set up

_CHUNK = 256 * 1024


def _wsgi(environ: Any, start_response: Any) -> Any:
    if settings.HUB_URL.startswith("https:"):
        # TLS ended at the proxy, unless its X-Forwarded-Proto says otherwise.
        environ["wsgi.url_scheme"] = "https"
    if "HTTP_TRANSFER_ENCODING" in environ:
        try:
            _measure_body(environ)
        except ConnectionResetError:
            start_response("400 Bad Request", [])
            return []
    return _django(environ, start_response)


def _measure_body(environ: dict[str, Any]) -> None:
    """Give a chunked body a length, without which Django takes it to be empty."""
    body = SpooledTemporaryFile(max_size=_CHUNK)  # noqa: SIM115  # it lives as long as the request
    while body.tell() <= max(settings.DATA_UPLOAD_MAX_MEMORY_SIZE, settings.MAX_ARTIFACT_BYTES):
        if not body.write(environ["wsgi.input"].read(_CHUNK)):
            break
    environ.update({"CONTENT_LENGTH": str(body.tell()), "wsgi.input": body})
    body.seek(0)


_threads = WSGIMiddleware(_wsgi, workers=settings.REQUEST_THREADS)


async def _in_thread(scope: Any, receive: Any, send: Any) -> None:
    is_read = scope["method"] != "POST"

    async def receive_in_coroutine() -> Any:
        # a2wsgi schedules it from another thread, which granian's own awaitable does not allow.
        nonlocal is_read
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ConnectionResetError  # or half of an upload would pass for the whole
        is_read = not message.get("more_body")
        return message

    async def send_with_notice(message: Any) -> None:
        # granian hangs up on a body that is left unread, so the client must not reuse the line.
        if message.get("status", 0) >= 400 and not is_read:
            message["headers"] = [*message["headers"], (b"connection", b"close")]
        await send(message)

    await _threads(scope, receive_in_coroutine, send_with_notice)


application = Shell(_in_thread)
