"""Gathers the features' models where Django looks for them."""

from runs.artifacts.models import Artifact
from runs.connections.models import ConnectionTest, LastOutcome, ServerOutcome
from runs.cortex.models import Entity, EntityTerm, EntityWrite
from runs.costs.models import ModelPrice
from runs.daemons.models import Daemon, ProgramList, Uptime
from runs.dispatch.models import Command
from runs.history.models import Attempt, Event, FrozenPlan, LogLine, ModelUsage, Run, Usage
from runs.insights.models import Contribution, Tally
from runs.reports.models import GivenSecret, Receipt
from runs.reviews.models import Review, Seat, Vote
from runs.steps.models import Step
from runs.triggers.models import Firing, Trigger

__all__ = [
    "Artifact",
    "Attempt",
    "Command",
    "ConnectionTest",
    "Contribution",
    "Daemon",
    "Entity",
    "EntityTerm",
    "EntityWrite",
    "Event",
    "Firing",
    "FrozenPlan",
    "GivenSecret",
    "LastOutcome",
    "LogLine",
    "ModelPrice",
    "ModelUsage",
    "ProgramList",
    "Receipt",
    "Review",
    "Run",
    "Seat",
    "ServerOutcome",
    "Step",
    "Tally",
    "Trigger",
    "Uptime",
    "Usage",
    "Vote",
]
