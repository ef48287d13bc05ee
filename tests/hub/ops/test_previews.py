"""A database from between two releases is taken as it is, or refused before anything changes."""

import pytest
from django.core.management import CommandError, call_command
from django.db.migrations.recorder import MigrationRecorder

from hub.ops.previews import merged


def test_all_the_parts_of_a_merged_migration_count_as_it():
    parts = {("hub", "0007_monthly_budgets"), ("hub", "0008_run_budgets")}

    assert merged(parts) == {("hub", "0004_budgets")}


def test_a_database_with_only_some_of_them_is_told_what_to_do(db):
    MigrationRecorder.Migration.objects.filter(name="0025_cortex").delete()

    with pytest.raises(CommandError, match="between two releases"):
        call_command("migrate", verbosity=0)
