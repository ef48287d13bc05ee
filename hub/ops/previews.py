"""Databases from between two releases, whose migrations have since been merged."""

from django.core.management import CommandError
from django.db.migrations.loader import MigrationLoader

_LAST_UNMERGED = "b26f09b"


def merged(applied: set[tuple[str, str]]) -> set[tuple[str, str]]:
    """These migrations by today's names. Only some of a merged one's parts is an error."""
    for key, migration in MigrationLoader(None).replacements.items():
        parts = set(migration.replaces)
        if parts <= applied:
            applied = applied - parts | {key}
        elif parts & applied:
            raise CommandError(
                "These tables are from between two releases, and this one cannot migrate them. "
                f"Nothing was changed. Start commit {_LAST_UNMERGED} on them once, and then this."
            )
    return applied
