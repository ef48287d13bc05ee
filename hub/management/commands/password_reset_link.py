"""`password_reset_link`: reset a password without mail."""

from hub.accounts.actions import password_reset_link
from hub.accounts.models import User
from hub.management.person import PersonCommand, require_active


class Command(PersonCommand):
    help = "Print a link at which a person chooses a new password. It works once, within a day."

    def act_on(self, user: User) -> str:
        require_active(user)
        return password_reset_link(user)
