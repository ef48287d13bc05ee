"""`backup`: copy the database and the artifacts into a folder."""

from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser

from hub.backups.failures import explained
from hub.backups.saving import back_up


class Command(BaseCommand):
    help = "Copy the database, as of one moment, and the artifacts. Safe beside a running Hub."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, help="a new or empty one")
        parser.add_argument("--no-artifacts", action="store_true", help="leave their files out")

    def handle(self, *args: Any, folder: Path, no_artifacts: bool, **options: Any) -> None:
        with explained():
            contents = back_up(folder, with_files=not no_artifacts, warn=self.stderr.write)
        self.stdout.write(f"Saved {contents} in {folder}. The keys are not in it: keep them apart.")
