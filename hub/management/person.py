"""What the commands that act on one account have in common."""

from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from hub.accounts.models import User
from hub.accounts.queries import get_user
from hub.common.errors import RefusalError
from hub.ops.database import require_hub


class PersonCommand(BaseCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> str:
        self.options = options
        require_hub()
        try:
            return self.act_on(get_user(username))
        except RefusalError as refusal:
            raise CommandError(refusal.message) from None

    def act_on(self, user: User) -> str:
        """Do the command's work, and give the line to print."""
        raise NotImplementedError


def require_active(user: User) -> None:
    """No link works for someone who is shut out."""
    if not user.is_active:
        raise CommandError(f"{user} is shut out. Run `cliq-hub deactivate {user} --undo` first.")
