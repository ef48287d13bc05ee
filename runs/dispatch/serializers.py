"""The bodies and replies of the routes that start and steer runs."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from catalog.teams.models import Team
from hub.api.serializers import OrgBody, OwnedId, Problem, Reply
from hub.orgs.models import Realm
from runs.daemons.serializers import OwnedDaemonId
from runs.history.models import MAX_NAME_LENGTH, State
from runs.history.serializers import RunRef

MAX_REQUIREMENT_LENGTH = 100_000


def _name() -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, max_length=MAX_NAME_LENGTH)


@extend_schema_field({"type": "object"})
class AnyObject(serializers.Field[dict[str, Any], Any, Any, Any]):
    """An object, left as it came."""

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        if not isinstance(data, dict):
            raise serializers.ValidationError("Give an object.")
        return data

    def to_representation(self, value: Any) -> Any:
        return value


class RunOrder(OrgBody):
    team_id = OwnedId(Team, required=False)
    team = serializers.CharField(required=False, help_text="`@scope/name[@version]`.")
    realm_id = OwnedId(Realm, required=False, help_text="By default, the org's default realm.")
    daemon_id = OwnedDaemonId(required=False)
    inputs = AnyObject(default=dict)
    workspace = _name()


class NewRun(RunOrder):
    run_name = _name()
    priority = serializers.IntegerField(
        min_value=-1_000_000, max_value=1_000_000, default=0, help_text="A higher one goes first."
    )
    requirement = serializers.CharField(
        required=False, allow_blank=True, trim_whitespace=False, max_length=MAX_REQUIREMENT_LENGTH
    )
    tx_id = serializers.CharField(required=False, max_length=200)


class Resumption(RunRef):
    from_phase = _name()


class SuppliedInputs(RunRef):
    inputs = AnyObject()


class CandidateReply(Reply):
    id = serializers.CharField(source="daemon.key")
    name = serializers.CharField(source="daemon.name")
    online = serializers.BooleanField(source="daemon.is_online")
    problems = Problem(many=True)


class DispatchVerdict(Reply):
    dispatchable = serializers.BooleanField()
    problems = Problem(many=True)
    daemons = CandidateReply(source="candidates", many=True)


class QueueItem(Reply):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(State.values)
    run_id = serializers.UUIDField()


class Enqueued(Reply):
    run_id = serializers.UUIDField()
    run_name = serializers.CharField()
    run_url = serializers.CharField()
    item = QueueItem()


class Resumed(Reply):
    resumed = serializers.BooleanField()
    from_phase = serializers.CharField()


class Supplied(Reply):
    supplied = serializers.BooleanField()
    run_id = serializers.UUIDField()
