import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import hub.common.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("hub", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Agent",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("format", models.CharField(max_length=32)),
                ("agent_type", models.CharField(max_length=32)),
                ("search_text", models.TextField()),
                ("needs_settings", models.BooleanField(default=False)),
                ("name", models.CharField(max_length=128)),
                ("key", hub.common.models.BytewiseField(max_length=128)),
                ("is_builtin", models.BooleanField(default=False)),
                (
                    "org",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="agents",
                        to="hub.org",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AgentVersion",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("format", models.CharField(max_length=32)),
                ("agent_type", models.CharField(max_length=32)),
                ("search_text", models.TextField()),
                ("needs_settings", models.BooleanField(default=False)),
                ("version", models.CharField(max_length=128)),
                ("rank", hub.common.models.BytewiseField(max_length=768)),
                ("description", models.TextField()),
                ("registered_by", models.TextField()),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("manifest_json", models.TextField()),
                ("origin", models.JSONField(default=dict)),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="catalog.agent",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="agent",
            name="latest",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="catalog.agentversion",
            ),
        ),
        migrations.CreateModel(
            name="SettingValue",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("agent", hub.common.models.BytewiseField(max_length=128)),
                ("key", hub.common.models.BytewiseField(max_length=255)),
                ("ciphertext", models.TextField()),
                ("is_secret", models.BooleanField()),
                ("updated_by", models.TextField()),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "org",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="setting_values",
                        to="hub.org",
                    ),
                ),
                (
                    "realm",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="setting_values",
                        to="hub.realm",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Team",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("name", hub.common.models.BytewiseField(max_length=64)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "org",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="teams",
                        to="hub.org",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TeamVersion",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("version", models.CharField(max_length=128)),
                ("rank", hub.common.models.BytewiseField(max_length=768)),
                ("changelog", models.TextField()),
                ("published_by", models.TextField()),
                ("withdrawn_at", models.DateTimeField(null=True)),
                ("files_json", models.TextField()),
                ("description", models.TextField()),
                ("tags", models.JSONField(default=list)),
                ("phase_count", models.PositiveIntegerField()),
                ("search_text", models.TextField()),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="catalog.team",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="team",
            name="latest",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="catalog.teamversion",
            ),
        ),
        migrations.CreateModel(
            name="Need",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("name", hub.common.models.BytewiseField(max_length=130)),
                ("pin", models.TextField()),
                (
                    "org",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="hub.org",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="needs",
                        to="catalog.teamversion",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="agentversion",
            constraint=models.UniqueConstraint(
                fields=("agent", "version"), name="agent_version_unique"
            ),
        ),
        migrations.AddIndex(
            model_name="agent",
            index=models.Index(fields=["org", "key"], name="agents_of_org"),
        ),
        migrations.AddIndex(
            model_name="agent",
            index=models.Index(fields=["is_builtin", "key"], name="own_agents_first"),
        ),
        migrations.AddConstraint(
            model_name="agent",
            constraint=models.UniqueConstraint(fields=("key", "org"), name="agent_name_unique"),
        ),
        migrations.AddConstraint(
            model_name="agent",
            constraint=models.UniqueConstraint(
                condition=models.Q(("org", None)), fields=("key",), name="builtin_agent_name_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="agent",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("is_builtin", True), ("org", None)),
                    models.Q(("is_builtin", False), ("org__isnull", False)),
                    _connector="OR",
                ),
                name="builtin_agent_has_no_org",
            ),
        ),
        migrations.AddIndex(
            model_name="settingvalue",
            index=models.Index(fields=["org", "agent"], name="values_of_agent"),
        ),
        migrations.AddConstraint(
            model_name="settingvalue",
            constraint=models.UniqueConstraint(
                condition=models.Q(("realm", None)),
                fields=("org", "agent", "key"),
                name="org_value_unique",
            ),
        ),
        migrations.AddConstraint(
            model_name="settingvalue",
            constraint=models.UniqueConstraint(
                fields=("realm", "agent", "key"), name="realm_value_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="teamversion",
            constraint=models.UniqueConstraint(
                fields=("team", "version"), name="team_version_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="team",
            constraint=models.UniqueConstraint(fields=("org", "name"), name="team_name_unique"),
        ),
        migrations.AddConstraint(
            model_name="team",
            constraint=models.UniqueConstraint(
                condition=models.Q(("org", None)), fields=("name",), name="builtin_team_name_unique"
            ),
        ),
        migrations.AddIndex(
            model_name="need",
            index=models.Index(fields=["org", "name"], name="needs_of_org"),
        ),
    ]
