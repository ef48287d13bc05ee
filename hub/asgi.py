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
_CHUNK = 256 * 1024


def _wsgi(environ: Any, start_response: Any) -> Any:
    if settings.HUB_URL.startswith("https:"):
        # TLS ended at the proxy, unless its X-Forwarded-Proto says otherwise.
        environ["wsgi.url_scheme"] = "https"
    if "HTTP_TRANSFER_ENCODING" in environ:
        _measure_body(environ)
    return _django(environ, start_response)


def _measure_body(environ: dict[str, Any]) -> None:
    """Give a chunked body a length, without which Django takes it to be empty."""
    body = SpooledTemporaryFile(max_size=_CHUNK)  # noqa: SIM115  # it lives as long as the request
    while body.tell() <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        if not body.write(environ["wsgi.input"].read(_CHUNK)):
            break
    environ.update({"CONTENT_LENGTH": str(body.tell()), "wsgi.input": body})
    body.seek(0)


_threads = WSGIMiddleware(_wsgi, workers=settings.REQUEST_THREADS)


async def application(scope: Any, receive: Any, send: Any) -> None:
    async def receive_in_coroutine() -> Any:
        # a2wsgi schedules it from another thread, which granian's own awaitable does not allow.
        return await receive()

    await _threads(scope, receive_in_coroutine, send)
