"""`sign_in_link`: let someone in without their password."""

from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from hub.accounts.actions import issue_link
from hub.accounts.models import User


class Command(BaseCommand):
    help = "Print a link that signs a person in. It works once, within a day."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        user = User.objects.filter(username=username.lower()).first()
        if user is None:
            raise CommandError(f"There is no account named {username}.")
        self.stdout.write(issue_link(user))
