"""`orgs/apply` and `orgs/export`."""

from typing import Any

from django.views.decorators.debug import sensitive_variables
from rest_framework import serializers

from cliq.core.problems import summarise
from hub.access.permissions import Permission
from hub.api.bodies import OrgBody
from hub.api.endpoints import Call, endpoint
from hub.api.serializers import Problem, Reply
from hub.common.errors import InvalidError
from runs.repository.actions import apply_folder
from runs.repository.bodies import Folder
from runs.repository.exporting import Export


class _Named(Reply):
    kind = serializers.CharField()
    name = serializers.CharField()


class PlannedChange(_Named):
    action = serializers.CharField(help_text="`create`, `change` or `remove`.")
    details = serializers.ListField(child=serializers.CharField())


class PlannedBreak(_Named):
    problems = Problem(many=True)


class MissingThing(_Named):
    needed_by = serializers.ListField(child=serializers.CharField())


class FolderPlan(Reply):
    valid = serializers.BooleanField()
    applied = serializers.BooleanField()
    changes = PlannedChange(many=True)
    breaks = PlannedBreak(many=True)
    missing = MissingThing(many=True)
    problems = Problem(many=True)


class ExportedFolder(Reply):
    files = serializers.DictField(child=serializers.CharField(), help_text="Texts by path.")
    problems = Problem(many=True)


@endpoint(FolderPlan())
@sensitive_variables()
def apply(call: Call, body: Folder) -> dict[str, Any]:
    """Make the org match a folder, all of it or none"""
    plan = apply_folder(call.authorize(Permission.PUBLISH_TEAMS), body)
    if not plan.is_valid:
        raise InvalidError(summarise(plan.problems), code="invalid_folder", details=plan.as_dict())
    return plan.as_dict()


@endpoint(ExportedFolder())
def export(call: Call, body: OrgBody) -> dict[str, Any]:
    """Give the org as the files of a folder, without any secret's value"""
    done = Export(call.authorize(Permission.MANAGE_ORG))
    return {"files": done.files, "problems": [problem.as_dict() for problem in done.problems]}
