"""The replies of the routes that start and steer runs."""

from rest_framework import serializers

from cliq.protocol.states import RunState
from hub.api.serializers import Problem, Reply
from runs.history.serializers import BudgetReply


class CandidateReply(Reply):
    id = serializers.CharField(source="daemon.key")
    name = serializers.CharField(source="daemon.name")
    online = serializers.BooleanField(source="daemon.is_online")
    problems = Problem(many=True)


class DispatchVerdict(Reply):
    dispatchable = serializers.BooleanField()
    problems = Problem(many=True)
    worktree = serializers.BooleanField(help_text="Whether the run would get one of its own.")
    budget = BudgetReply(help_text="That the run would get. A null is no limit.")
    daemons = CandidateReply(source="survey.of_each_daemon", many=True)


class QueueItem(Reply):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(list(RunState))
    run_id = serializers.UUIDField()


class Enqueued(Reply):
    run_id = serializers.UUIDField()
    run_name = serializers.CharField()
    run_url = serializers.CharField()
    item = QueueItem()
    warnings = Problem(many=True, help_text="Of daemons with an older copy of an agent.")


class Resumed(Reply):
    resumed = serializers.BooleanField()
    from_phase = serializers.CharField()


class Supplied(Reply):
    supplied = serializers.BooleanField()
    run_id = serializers.UUIDField()
