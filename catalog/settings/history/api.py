"""The history of an agent's settings."""

from typing import Annotated

from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework import serializers

from catalog.agents.api import require_version
from catalog.agents.bodies import AgentRef
from catalog.agents.queries import get_version
from catalog.settings.actions import Level
from catalog.settings.bodies import SettingsRef
from catalog.settings.history import actions, queries
from catalog.settings.history.models import SettingChange
from cliq.core.limits import MAX_SETTING_KEY_LENGTH
from hub.access.permissions import Permission
from hub.api.bodies import OrgBody, PagedBody
from hub.api.endpoints import Call, Result, endpoint
from hub.api.fields import Boolean, OwnedId, Text, Uuid
from hub.api.serializers import EpochMillis, Problem, Reply, page_of
from hub.common.paging import Page
from hub.orgs.queries import optional_realm

_with_settings = extend_schema(tags=["settings"])


class HistoryFilter(SettingsRef, PagedBody):
    key: Text | None = Field(None, max_length=MAX_SETTING_KEY_LENGTH)


class Undoing(OrgBody):
    change_id: Annotated[Uuid, OwnedId(SettingChange)]
    force: Boolean = Field(False, description="Undo it even if the value has changed since.")


class Forgetting(AgentRef):
    key: Text = Field(max_length=MAX_SETTING_KEY_LENGTH)


class SettingChangeReply(Reply):
    id = serializers.UUIDField()
    agent = serializers.CharField()
    realm_id = serializers.UUIDField(allow_null=True)
    key = serializers.CharField()
    old = serializers.CharField(allow_null=True, help_text="Null if the level had no value.")
    new = serializers.CharField(allow_null=True, help_text="Null if the value was cleared.")
    unreadable = serializers.BooleanField(source="is_unreadable")
    changed_by = serializers.CharField()
    changed_at = EpochMillis(source="created_at")


@_with_settings
@endpoint(page_of(SettingChangeReply))
def get_history(call: Call, body: HistoryFilter) -> Page[SettingChange]:
    """List the changes to an agent's values that are not secret, for the org or for one realm"""
    access = call.authorize(Permission.READ)
    realm = optional_realm(access, id=body.realm_id)
    level = Level(access, require_version(body, access.org), realm)
    return body.page_of(queries.changes_at(level, body.key or ""))


@_with_settings
@endpoint(SettingChangeReply(), extra={"problems": Problem(many=True, required=False)})
def undo(call: Call, body: Undoing) -> Result:
    """Put back the value from before a change

    If the value has changed since, that is 409 `setting/changed_since` unless `force` is set.
    """
    access = call.authorize(Permission.SET_REALM_VALUES)
    change = queries.get_change(access, body.change_id)
    level = Level(access, get_version(access.org, change.agent), change.realm)
    warnings = actions.undo_change(level, change, force=body.force)
    return Result(change, extra={"problems": warnings} if warnings else {})


@_with_settings
@endpoint(serializers.IntegerField(help_text="How many changes were removed."))
def forget(call: Call, body: Forgetting) -> int:
    """Remove one setting's history, for the org and for every realm"""
    access = call.authorize(Permission.SET_ORG_VALUES)
    return actions.forget_changes(access, require_version(body, access.org).agent.key, body.key)
