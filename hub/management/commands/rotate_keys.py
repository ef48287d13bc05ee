"""`manage.py rotate_keys`."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError

from hub.encryption.rotation import rotate_all
from hub.ops.database import require_hub


class Command(BaseCommand):
    help = "Encrypt everything again under the first of HUB_ENCRYPTION_KEYS. Safe to repeat."

    def handle(self, *args: Any, **options: Any) -> None:
        require_hub()
        tallies = rotate_all()
        for name, tally in tallies.items():
            self.stdout.write(
                f"{name}: {tally.rotated} rotated, {tally.current} already current, "
                f"{tally.unreadable} unreadable"
            )
        if any(tally.unreadable for tally in tallies.values()):
            raise CommandError(
                "Some values open with none of the keys, and were left as they are. "
                "Add their key to HUB_ENCRYPTION_KEYS and run this again, or enter them anew."
            )
        self.stdout.write("Everything is under the newest key. The others can be dropped.")
