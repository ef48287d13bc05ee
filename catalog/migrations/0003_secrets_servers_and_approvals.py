import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import hub.common.models
from hub.common.operations import Batch


class Migration(migrations.Migration):
    replaces = [
        ("catalog", "0003_team_rules_version"),
        ("catalog", "0004_typed_settings"),
        ("catalog", "0005_saved_servers"),
        ("catalog", "0006_shared_secrets"),
        ("catalog", "0007_oauth_grants"),
        ("catalog", "0008_settings_history"),
        ("catalog", "0009_publications"),
        ("catalog", "0010_approvals"),
    ]

    dependencies = [
        ("catalog", "0002_search_index"),
        ("hub", "0002_access_and_webhook_formats"),
        ("hub", "__first__"),
    ]

    operations = [
        Batch(
            migrations.AddField(
                model_name="teamversion",
                name="rules_version",
                field=models.PositiveSmallIntegerField(default=1),
            ),
            migrations.AddField(
                model_name="agentversion",
                name="has_typed_settings",
                field=models.BooleanField(db_default=False),
            ),
            migrations.AddField(
                model_name="settingvalue",
                name="expires_at",
                field=models.DateTimeField(null=True),
            ),
            migrations.AddField(
                model_name="settingvalue",
                name="expiry_mailed_at",
                field=models.DateTimeField(null=True),
            ),
            migrations.AddField(
                model_name="settingvalue",
                name="last_sent_at",
                field=models.DateTimeField(null=True),
            ),
            migrations.AddField(
                model_name="settingvalue",
                name="link",
                field=hub.common.models.BytewiseField(db_default="", default="", max_length=128),
            ),
            migrations.AddField(
                model_name="agentversion",
                name="author",
                field=models.ForeignKey(
                    null=True,
                    on_delete=django.db.models.deletion.SET_NULL,
                    related_name="+",
                    to=settings.AUTH_USER_MODEL,
                ),
            ),
            migrations.AddField(
                model_name="agentversion",
                name="author_token",
                field=models.ForeignKey(
                    null=True,
                    on_delete=django.db.models.deletion.SET_NULL,
                    related_name="+",
                    to="hub.token",
                ),
            ),
            migrations.AddField(
                model_name="agentversion",
                name="needs_approval",
                field=models.BooleanField(db_default=False, default=False),
            ),
            migrations.AddField(
                model_name="teamversion",
                name="author",
                field=models.ForeignKey(
                    null=True,
                    on_delete=django.db.models.deletion.SET_NULL,
                    related_name="+",
                    to=settings.AUTH_USER_MODEL,
                ),
            ),
            migrations.AddField(
                model_name="teamversion",
                name="author_token",
                field=models.ForeignKey(
                    null=True,
                    on_delete=django.db.models.deletion.SET_NULL,
                    related_name="+",
                    to="hub.token",
                ),
            ),
            migrations.AddField(
                model_name="teamversion",
                name="needs_approval",
                field=models.BooleanField(db_default=False, default=False),
            ),
            migrations.CreateModel(
                name="SavedServer",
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
                    ("description", models.TextField(default="")),
                    ("ciphertext", models.TextField()),
                    ("links", models.JSONField(default=dict)),
                    ("own_secrets", models.JSONField(default=list)),
                    ("secret_names", models.JSONField(default=dict)),
                    ("updated_by", models.TextField()),
                    ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                    (
                        "org",
                        models.ForeignKey(
                            db_index=False,
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="saved_servers",
                            to="hub.org",
                        ),
                    ),
                ],
                options={
                    "constraints": [
                        models.UniqueConstraint(fields=("org", "name"), name="saved_server_unique")
                    ],
                },
            ),
            migrations.CreateModel(
                name="SharedSecret",
                fields=[],
                options={
                    "proxy": True,
                    "indexes": [],
                    "constraints": [],
                },
                bases=("catalog.settingvalue",),
            ),
            migrations.CreateModel(
                name="AuthorizationRequest",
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
                    ("state_digest", models.CharField(max_length=64)),
                    ("ciphertext", models.TextField()),
                    (
                        "org",
                        models.ForeignKey(
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="+",
                            to="hub.org",
                        ),
                    ),
                    (
                        "realm",
                        models.ForeignKey(
                            null=True,
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="+",
                            to="hub.realm",
                        ),
                    ),
                    (
                        "user",
                        models.ForeignKey(
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="+",
                            to=settings.AUTH_USER_MODEL,
                        ),
                    ),
                ],
                options={
                    "verbose_name": "unfinished OAuth request",
                    "constraints": [
                        models.UniqueConstraint(fields=("state_digest",), name="oauth_state_unique")
                    ],
                },
            ),
            migrations.CreateModel(
                name="Grant",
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
                    ("url_digest", models.CharField(max_length=64)),
                    ("origin", models.TextField()),
                    (
                        "state",
                        models.CharField(
                            choices=[
                                ("connected", "Connected"),
                                ("lapsed", "Lapsed"),
                                ("disconnected", "Disconnected"),
                            ],
                            max_length=16,
                        ),
                    ),
                    ("error", models.TextField(blank=True)),
                    ("scope", models.TextField(blank=True)),
                    ("connected_by", models.TextField()),
                    ("connected_at", models.DateTimeField()),
                    ("encrypted_client", models.TextField(blank=True)),
                    ("encrypted_access_token", models.TextField(blank=True)),
                    ("encrypted_refresh_token", models.TextField(blank=True)),
                    ("issued_at", models.DateTimeField()),
                    ("expires_at", models.DateTimeField(null=True)),
                    ("busy_until", models.DateTimeField(default=django.utils.timezone.now)),
                    ("revision", models.PositiveIntegerField(default=0)),
                    (
                        "org",
                        models.ForeignKey(
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="grants",
                            to="hub.org",
                        ),
                    ),
                    (
                        "realm",
                        models.ForeignKey(
                            db_index=False,
                            null=True,
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="+",
                            to="hub.realm",
                        ),
                    ),
                ],
                options={
                    "verbose_name": "OAuth grant",
                    "constraints": [
                        models.UniqueConstraint(
                            condition=models.Q(("realm", None)),
                            fields=("org", "url_digest"),
                            name="org_grant_unique",
                        ),
                        models.UniqueConstraint(
                            fields=("realm", "url_digest"), name="realm_grant_unique"
                        ),
                    ],
                },
            ),
            migrations.CreateModel(
                name="SettingChange",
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
                    ("old_ciphertext", models.TextField()),
                    ("new_ciphertext", models.TextField()),
                    ("changed_by", models.TextField()),
                    (
                        "org",
                        models.ForeignKey(
                            db_index=False,
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="setting_changes",
                            to="hub.org",
                        ),
                    ),
                    (
                        "realm",
                        models.ForeignKey(
                            null=True,
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="setting_changes",
                            to="hub.realm",
                        ),
                    ),
                ],
                options={
                    "indexes": [
                        models.Index(fields=["org", "agent", "key"], name="changes_of_setting")
                    ],
                },
            ),
            migrations.CreateModel(
                name="Publication",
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
                    ("server_json", models.TextField()),
                    ("revision", models.PositiveIntegerField()),
                    ("published_at", models.DateTimeField(default=django.utils.timezone.now)),
                    (
                        "server",
                        models.OneToOneField(
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="publication",
                            to="catalog.savedserver",
                        ),
                    ),
                ],
                options={
                    "abstract": False,
                },
            ),
            migrations.CreateModel(
                name="Approval",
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
                    ("name", hub.common.models.BytewiseField(max_length=130)),
                    ("version", models.CharField(max_length=128)),
                    ("digest", models.CharField(max_length=64)),
                    ("is_withdrawn", models.BooleanField(default=False)),
                    ("decided_by", models.TextField()),
                    ("decided_at", models.DateTimeField()),
                    ("removed_at", models.DateTimeField(null=True)),
                    ("is_retired", models.BooleanField(default=False)),
                    (
                        "realm",
                        models.ForeignKey(
                            db_index=False,
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="approvals",
                            to="hub.realm",
                        ),
                    ),
                ],
                options={
                    "constraints": [
                        models.UniqueConstraint(
                            fields=("realm", "name", "version", "digest"), name="approval_unique"
                        )
                    ],
                },
            ),
        )
    ]
