"""`serve`: migrate, then run the production server."""

import os
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from hub.accounts.actions import issue_link
from hub.accounts.queries import is_first_run
from hub.common.addresses import note_served_address
from hub.ops.database import prepare_database
from hub.ops.server import Bind, run_apart, serve


class Command(BaseCommand):
    help = "Migrate the database and serve the Hub. Without REDIS_URL, also run its jobs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--bind", default="127.0.0.1:8000", metavar="HOST:PORT")
        parser.add_argument("--workers", default=2, type=int, metavar="N")

    def handle(self, *args: Any, bind: str, workers: int, **options: Any) -> None:
        if workers < 1:
            raise CommandError("--workers must be 1 or more.")
        address = _claim(bind)
        run_apart(prepare_database)
        note_served_address()
        greeting = f"Cliq Hub is at {settings.HUB_URL}"
        if is_first_run():
            greeting += (
                f"\nOpen this link to create the owner and the first org:\n{issue_link(None)}"
            )

        def greet() -> None:
            self.stdout.write(greeting)
            self.stdout.flush()

        serve(address, workers=workers, with_jobs=not settings.REDIS_URL, on_ready=greet)


def _claim(bind: str) -> Bind:
    try:
        address = Bind.parse(bind)
        address.require_free()
    except ValueError:
        raise CommandError(f"--bind takes HOST:PORT, such as 127.0.0.1:8000, not {bind}.") from None
    except OSError as error:
        raise CommandError(f"Cannot listen on {bind}: {error.strerror}.") from None
    if not settings.HUB_URL:
        # Forked children inherit the settings, and spawned ones the environment.
        settings.HUB_URL = os.environ["HUB_URL"] = address.url
        settings.ALLOWED_HOSTS.append(urlsplit(address.url).netloc.rpartition(":")[0])
    return address
