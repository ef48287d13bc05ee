"""`restore`: fill an empty Hub from a backup."""

from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser

from hub.backups.failures import explained
from hub.backups.restoring import restore


class Command(BaseCommand):
    help = "Restore a backup, of either kind of database, into a stopped Hub that has no accounts."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, help="what `backup` made")
        parser.add_argument(
            "--without-keys", action="store_true", help="even if its secrets cannot be read"
        )

    def handle(self, *args: Any, folder: Path, without_keys: bool, **options: Any) -> None:
        with explained():
            contents = restore(folder, without_keys=without_keys)
        self.stdout.write(f"Restored {contents}, as of {contents.created_at}.")
