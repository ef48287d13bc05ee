"""`remove_second_factor`: let in someone who has lost their app and their recovery codes."""

from hub.accounts.actions import remove_second_factor
from hub.accounts.models import User
from hub.management.person import PersonCommand


class Command(PersonCommand):
    help = "Remove a person's second factor and recovery codes."

    def act_on(self, user: User) -> str:
        remove_second_factor(user)
        return f"{user} can now sign in without a second factor."
