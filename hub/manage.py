"""The entry point of `cliq-hub` and manage.py."""

import atexit
import gc
import os
import sys
from importlib import import_module

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from hub import __version__


def main() -> None:
    if sys.argv[1:] == ["--version"]:  # to which Django would answer with its own
        print(f"cliq-hub {__version__}")
        return
    gc.set_threshold(20_000)  # at Python 3.11's 700, collecting takes a fifth of a start
    atexit.register(gc.freeze)  # or a quarter of a short command goes to collecting at its exit
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hub.settings")
    try:
        import_module(os.environ["DJANGO_SETTINGS_MODULE"])
    except (ImproperlyConfigured, OSError) as error:
        sys.exit(f"The Hub cannot start. {error}")
    execute_from_command_line()
