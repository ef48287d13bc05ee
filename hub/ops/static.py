"""Static files, served from where they are installed: versioned, compressed and cached for good."""

import gzip
import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import FileResponse, HttpRequest
from whitenoise.middleware import WhiteNoiseMiddleware

_TEXT = (".css", ".js", ".svg")


class VersionedStorage(StaticFilesStorage):
    """A file's address changes with its content, with no `collectstatic` to run."""

    def url(self, name: str | None) -> str:
        address = super().url(name)
        return address if settings.DEBUG else f"{address}?v={_version(name)}"


class StaticMiddleware(WhiteNoiseMiddleware):  # type: ignore[misc]
    def immutable_file_test(self, path: str, url: str) -> bool:
        return False  # by its name alone, none is

    @staticmethod
    def serve(static_file: Any, request: HttpRequest) -> FileResponse:
        response: FileResponse = WhiteNoiseMiddleware.serve(static_file, request)
        if settings.DEBUG or response.status_code != 200:
            return response
        name = request.path.removeprefix(settings.STATIC_URL)
        # During an upgrade, a machine may be asked for a version that it does not have.
        if request.GET.get("v") == _version(name):
            response["Cache-Control"] = "max-age=31536000, public, immutable"
        if name.endswith(_TEXT):
            response["Vary"] = "Accept-Encoding"
            if request.method == "GET" and "gzip" in request.headers.get("Accept-Encoding", ""):
                response.streaming_content = [body := _compressed(name)]
                response["Content-Encoding"], response["Content-Length"] = "gzip", len(body)
                del response["ETag"]  # it is that of the plain bytes
        return response


@cache
def _version(name: str) -> str:
    return hashlib.sha256(_content(name)).hexdigest()[:12]


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(_content(name), compresslevel=6, mtime=0)


def _content(name: str) -> bytes:
    if not (path := finders.find(name)):
        raise FileNotFoundError(f"There is no static file {name}.")
    return Path(path).read_bytes()
