"""`sign_in_link`: let someone in without their password."""

from hub.accounts.actions import issue_link
from hub.accounts.models import User
from hub.management.person import PersonCommand, require_active


class Command(PersonCommand):
    help = "Print a link that signs a person in. It works once, within a day."

    def act_on(self, user: User) -> str:
        require_active(user)
        return issue_link(user)
