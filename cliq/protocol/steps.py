"""The steps under a phase. They travel as events, which any Hub takes, whether it knows them."""

from enum import StrEnum, auto
from typing import Annotated

from pydantic import Field

from cliq.protocol.fields import Message, Name, text_up_to
from cliq.protocol.reports import MAX_MODELS, AttemptNumber, ModelUsage

STEP_EVENT = "phase.step"

MAX_STEPS = 2_000  # in one attempt
MAX_DEPTH = 16
MAX_KIND_LENGTH = 32
MAX_ERROR_LENGTH = 2_000


class StepStatus(StrEnum):
    RUNNING = auto()
    DONE = auto()
    FAILED = auto()
    SKIPPED = auto()
    WAITING = auto()


class StepChange(Message):
    """The payload of that event: the step as it now is, and what it has used since its last."""

    attempt: AttemptNumber
    id: Name = Field(min_length=1)
    parent: Name = ""
    kind: Annotated[str, text_up_to(MAX_KIND_LENGTH)] = ""
    name: Name = ""
    status: StepStatus
    error: Annotated[str, text_up_to(MAX_ERROR_LENGTH)] = ""
    usage: list[ModelUsage] = Field(default=[], max_length=MAX_MODELS)
