"""`deactivate`: shut a person out of the whole Hub, or let them back in."""

from django.core.management import CommandParser

from hub.accounts.actions import set_active
from hub.accounts.models import User
from hub.management.person import PersonCommand


class Command(PersonCommand):
    help = "Stop a person's sign-ins, sessions and tokens."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--undo", action="store_true", help="Let them back in.")

    def act_on(self, user: User) -> str:
        set_active(user, is_active=self.options["undo"])
        return f"{user} can sign in again." if user.is_active else f"{user} is shut out."
