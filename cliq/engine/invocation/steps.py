"""The steps that an agent opens under its phase, in one invocation."""

import hashlib
from copy import copy

from cliq.core.wording import listing, printable, quote
from cliq.engine.invocation.loopback import Message, RefusedError
from cliq.engine.invocation.messages import read, required_text
from cliq.engine.invocation.outcomes import Failure, InputRequest, Result, Usage
from cliq.engine.invocation.requests import Host
from cliq.protocol.fields import MAX_NAME_LENGTH
from cliq.protocol.steps import MAX_DEPTH, MAX_ERROR_LENGTH, MAX_STEPS, StepChange, StepStatus

_ENDINGS = [status.value for status in StepStatus if status != StepStatus.RUNNING]


class Steps:
    """Steps only show the work, so one past a limit is left out and never fails the phase."""

    def __init__(self, host: Host, attempt: int) -> None:
        self._host, self._attempt = host, attempt
        self._steps: dict[str, StepChange] = {}
        self._is_cut = False
        self._own: dict[str, None] = {}
        self._scope = ""
        self.top = ""  # the step that takes what names no other

    def under(self, step_id: str) -> "Steps":
        """For the receiver of a handoff. Its ids are its own, and the limits are the phase's."""
        inner = copy(self)
        inner._own, inner._scope = {}, self._full(step_id)
        inner.top = self.named_in({"step": step_id})
        return inner

    def open(self, message: Message) -> None:
        step_id = required_text(message, "id")
        if len(step_id) > MAX_NAME_LENGTH or printable(step_id) != step_id:
            raise RefusedError(f"`id` must be up to {MAX_NAME_LENGTH} printable characters.")
        parent = self.named_in(message, "parent")
        kind, name = (printable(read(message, key, str) or "") for key in ("kind", "name"))
        name, step_id = name or step_id, self._full(step_id)
        if known := self._steps.get(step_id):
            self._set(known, StepStatus.RUNNING)
        elif len(self._steps) < MAX_STEPS:
            step = StepChange(
                attempt=self._attempt,
                id=step_id,
                parent=self._within_depth(parent),
                kind=kind,
                name=name,
                status=StepStatus.RUNNING,
            )
            self._steps[step_id], self._own[step_id] = step, None
            self._host.step(step)
        elif not self._is_cut:
            self._is_cut = True
            self._host.log(f"[warn] Only the first {MAX_STEPS:,} steps of a phase are shown.\n")

    def end(self, message: Message) -> None:
        required_text(message, "id")
        status, error = read(message, "status", str) or "done", read(message, "error", str) or ""
        if status not in _ENDINGS:
            raise RefusedError(f"`status` must be {listing(_ENDINGS)}.")
        if (step_id := self.named_in(message, "id")) != self.top:
            self._set(self._steps[step_id], StepStatus(status), error[:MAX_ERROR_LENGTH])

    def named_in(self, message: Message, key: str = "step") -> str:
        """The id of the step that a call is about, or else `top`."""
        given = read(message, key, str) or ""
        if given and (step_id := self._full(given)) in self._steps:
            return step_id
        if given and not self._is_cut:
            raise RefusedError(f"No step {quote(given)} has been opened.")
        return self.top

    def add_usage(self, step_id: str, used: Usage) -> None:
        self._host.step(self._steps[step_id].model_copy(update={"usage": used.shares}))

    def close(self, result: Result | None) -> None:
        """Those that still run end as the agent did, the innermost first."""
        status, error = StepStatus.DONE, ""
        if isinstance(result, InputRequest):
            status = StepStatus.WAITING
        elif result is None or isinstance(result, Failure):
            status, error = StepStatus.FAILED, "Its phase ended first."
        for step in (self._steps[step_id] for step_id in reversed(self._own)):
            if step.status == StepStatus.RUNNING:
                self._set(step, status, error)

    def _full(self, step_id: str) -> str:
        if not self._scope:
            return step_id
        return hashlib.sha256(f"{self._scope}/{step_id}".encode()).hexdigest()[:32]

    def _set(self, step: StepChange, status: StepStatus, error: str = "") -> None:
        if (step.status, step.error) != (status, error):
            self._steps[step.id] = step.model_copy(update={"status": status, "error": error})
            self._host.step(self._steps[step.id])

    def _within_depth(self, parent: str) -> str:
        depth, above = 0, parent
        while above:
            depth, above = depth + 1, self._steps[above].parent
        return parent if depth < MAX_DEPTH else self._steps[parent].parent
