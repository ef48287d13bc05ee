"""`bootstrap`: make an org and its owner without a browser."""

import getpass
import json
import sys
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import transaction

from hub.access.actors import Actor
from hub.accounts.actions import create_user
from hub.accounts.models import User
from hub.common.errors import RefusalError
from hub.ops.database import prepare_database
from hub.orgs.actions import create_org
from hub.orgs.queries import get_realm
from hub.tokens.actions import issue_user_token


class Command(BaseCommand):
    help = "Create an org with its owner and default realm, and print a token for the owner."
    requires_system_checks = []  # they would load every page and route, and `serve` runs them

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--org", required=True, metavar="SLUG")
        parser.add_argument("--username", required=True)
        parser.add_argument("--email", required=True)
        parser.add_argument("--password-stdin", action="store_true", help="instead of a prompt")
        parser.add_argument("--json", action="store_true")
        parser.add_argument("--skip-checks", action="store_true", help="it always does")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["password_stdin"]:
            password = sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n")
        else:
            password = getpass.getpass()
        if password != password.strip():
            self.stderr.write("The space at the password's start or end counts as part of it.")
        prepare_database()
        try:
            made = _bootstrap(options["org"], options["username"], options["email"], password)
        except RefusalError as refusal:
            raise CommandError(f"{refusal.field}: {refusal.message}") from None
        lines = (f"{key}: {value}" for key, value in made.items())
        self.stdout.write(json.dumps(made) if options["json"] else "\n".join(lines))


@transaction.atomic
def _bootstrap(slug: str, username: str, email: str, password: str) -> dict[str, str]:
    """Someone who has an account already, and gives its password, gains one more org."""
    owner = User.objects.filter(username=username.lower()).first()
    if owner is None or not owner.check_password(password):
        owner = create_user(username=username, email=email, password=password, verified=True)
    access = create_org(Actor(owner), slug=slug)
    return {
        "org_id": str(access.org.id),
        "realm_id": str(get_realm(access).id),
        "token": issue_user_token(Actor(owner), name="Bootstrap").secret,
    }
