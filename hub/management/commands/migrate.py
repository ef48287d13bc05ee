"""Django's `migrate`, which first makes sure that it can finish."""

from typing import Any

from django.core.management.commands import migrate
from django.db import connections
from django.db.migrations.recorder import MigrationRecorder

from hub.ops.previews import merged


class Command(migrate.Command):
    def handle(self, *args: Any, **options: Any) -> None:
        merged(set(MigrationRecorder(connections[options["database"]]).applied_migrations()))
        super().handle(*args, **options)
