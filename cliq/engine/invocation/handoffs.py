"""One agent's handoffs: each runs another agent within the phase, as a step of it."""

import asyncio
import hashlib
import json
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from cliq.core.formats import cendriix
from cliq.core.redaction import Redactor
from cliq.core.spec import APPROVAL_REJECTED, MAX_HANDOFF_DEPTH
from cliq.core.teams import AgentRef
from cliq.core.teams.handoffs import PlannedHandoff
from cliq.core.wording import kind_of, quote
from cliq.engine.invocation import launching
from cliq.engine.invocation.loopback import Message, RefusedError
from cliq.engine.invocation.messages import read, required_text
from cliq.engine.invocation.outcomes import Failure, InputRequest, Output, PhaseError, Result, Usage
from cliq.engine.invocation.receivers import ReceiverHost, fields_for
from cliq.engine.invocation.requests import Host, Invocation
from cliq.engine.invocation.steps import Steps

MAX_AT_ONCE = 8  # of one caller's. The rest wait
MAX_IN_PHASE = 64  # at all depths. One more is refused, since waiting could be for ever
MAX_LEVELS = 64

_EVENT = "a2a.handoff"


@dataclass(frozen=True)
class Caller:
    invocation: Invocation
    host: Host
    steps: Steps
    redactor: Redactor
    add_usage: Callable[[Usage], None]


class Handoffs:
    """If a receiver parks for inputs, so does its caller, which later starts anew.

    Their checkpoint holds what each handoff has come to, so that none is made twice.
    """

    def __init__(
        self, caller: Caller, run: Callable[[Invocation, Host, Steps], Awaitable[Result]]
    ) -> None:
        self._caller, self._invocation, self._run = caller, caller.invocation, run
        self._turns = asyncio.Semaphore(MAX_AT_ONCE)
        self._is_parked = False
        self._made: Counter[str] = Counter()
        self._kept: dict[str, dict[str, Any]] = {}
        match self._invocation.checkpoint:
            case {"handoffs": dict(kept), "asking": str(key)} if key in kept:
                self._kept = deepcopy(kept)
                self._kept[key].setdefault("messages", []).extend(self._invocation.messages[-2:])

    async def make(self, message: Message) -> Message | InputRequest:
        """The reply has the receiver's `output`, or an `error` for the caller to raise."""
        name, context = required_text(message, "agent"), message.get("context")
        if not isinstance(context, dict | None):
            raise RefusedError(f"`context` must be an object, not {kind_of(context)}.")
        if _levels_of(context) > MAX_LEVELS:
            raise RefusedError(f"`context` is nested deeper than the limit of {MAX_LEVELS} levels.")
        inherited = self._caller.redactor.value(self._invocation.fields.get("inputs") or {})
        bindings = {**inherited, **(context or {})}
        parent = read(message, "parent", str) or ""  # the caller's step, if it is in one
        key = self._key_of(name, bindings, parent)
        if reply := self._kept.get(key, {}).get("reply"):
            return dict(reply)
        async with self._turns:
            try:
                return await self._hand_off(self._allowed(name), bindings, key, parent)
            except PhaseError as error:
                return {"error": {"code": error.code, "message": str(error)}}

    def _key_of(self, name: str, bindings: Mapping[str, Any], parent: str) -> str:
        """The same again if the caller starts anew and does as it did."""
        what = json.dumps([name.lower(), bindings, parent], sort_keys=True)
        self._made[what] += 1
        return hashlib.sha256(f"{self._made[what]}{what}".encode()).hexdigest()[:16]

    def _allowed(self, name: str) -> PlannedHandoff:
        invocation, ref = self._invocation, AgentRef.parse(name)
        listed = (
            each
            for each in invocation.handoffs
            if each.caller in ("", invocation.agent.lower())
            if ref in (AgentRef(each.agent), AgentRef(each.agent, each.pin))
        )
        if (handoff := next(listed, None)) is None:
            raise PhaseError(
                "handoff_not_listed",
                f"{quote(invocation.agent)} may not hand off to {quote(name)}. Add it to the "
                "phase's `handoffs`, or to the agent's and register that again.",
            )
        if len(invocation.callers) >= MAX_HANDOFF_DEPTH:
            chain = " → ".join([*invocation.callers, invocation.agent, handoff.agent])
            message = f"Handoffs may be {MAX_HANDOFF_DEPTH} deep, and this is one more: {chain}."
            raise PhaseError("handoff_too_deep", message)
        if len(invocation.receiving) >= MAX_IN_PHASE:
            message = f"A phase may have {MAX_IN_PHASE} handoffs running at once."
            raise PhaseError("too_many_handoffs", message)
        return handoff

    async def _hand_off(
        self, handoff: PlannedHandoff, bindings: Mapping[str, Any], key: str, parent: str
    ) -> Message | InputRequest:
        caller, step = self._caller, {"id": f"handoff-{key}"}
        caller.steps.open({**step, "parent": parent, "kind": "handoff", "name": handoff.agent})
        if key not in self._kept:
            caller.host.event(_EVENT, {"from": self._invocation.agent, "to": handoff.agent})
        kept = self._kept.setdefault(key, {})
        steps = caller.steps.under(step["id"])
        host = ReceiverHost(caller.host, steps.top, f"{key}/", caller.add_usage)
        self._invocation.receiving.append(key)
        try:
            invocation, is_data = self._invocation_for(handoff, bindings, key)
            if handoff.agent_type == "llm":
                await host.wait_for_budget()
            result = await self._run(invocation, host, steps)
        except PhaseError as error:
            result = error.failure
        except asyncio.CancelledError:
            stopped = {"status": "failed", "error": "Its caller ended first."}
            caller.steps.end(step | ({"status": "waiting"} if self._is_parked else stopped))
            raise
        finally:
            self._invocation.receiving.remove(key)
        if isinstance(result, InputRequest):
            caller.steps.end({**step, "status": "waiting"})
            if not self._is_parked:  # only the first is asked, and any other will ask again
                self._is_parked, kept["checkpoint"] = True, result.checkpoint
            return replace(result, checkpoint={"handoffs": self._kept, "asking": key})
        if isinstance(result, Output):
            caller.steps.end(step)
            output = result.data if is_data else {"text": result.text, "data": result.data}
            self._kept[key] = {"reply": {"output": output}}
        else:
            failure = result if isinstance(result, Failure) else Failure("not_a_gate", "")
            caller.steps.end({**step, "status": "failed", "error": failure.message})
            message = f"The handoff to {quote(handoff.agent)} failed. {failure.message}"
            # A person's no keeps its code, so that the phase is not retried.
            code = APPROVAL_REJECTED if failure.code == APPROVAL_REJECTED else "handoff_failed"
            fault = {"code": code, "message": message, "reason": failure.code}
            self._kept[key] = {"reply": {"error": fault}}
        return dict(self._kept[key]["reply"])

    def _invocation_for(
        self, handoff: PlannedHandoff, bindings: Mapping[str, Any], key: str
    ) -> tuple[Invocation, bool]:
        """With nothing of the caller's settings or `env`; and whether its output is just data."""
        own, kept, prefix = self._invocation, self._kept[key], f"{key}/"
        hub, local = own.receivers_settings[handoff.agent.lower()]
        invocation = replace(
            own,
            agent=handoff.agent,
            version=handoff.pin,
            checksum=handoff.checksum,
            callers=(*own.callers, own.agent),
            env={},
            data_file=own.data_file and own.data_file.with_stem(f"{own.data_file.stem}-{key}"),
            checkpoints=own.checkpoints and own.checkpoints / key,
            cortex=own.cortex and own.cortex.for_receiver(key),
            commands=(),
            is_gate=False,
            route_targets=(),
            inputs={**own.inputs, **bindings},
            upstream={own.agent: Output("", dict(bindings))},
            feedback="",
            messages=kept.get("messages", ()),
            checkpoint=kept.get("checkpoint"),
            remembered={
                name.removeprefix(prefix): value
                for name, value in own.remembered.items()
                if name.startswith(prefix)
            },
            hub_settings=hub,
            local_settings=local,
        )
        spec = launching.find_agent(invocation, lambda warning: None).spec
        fields = fields_for(spec, bindings, own.agent)
        return replace(invocation, fields=fields), spec.product == cendriix.FORMAT.label


def _levels_of(value: Any) -> int:
    count, level = 0, [value]
    while holders := [each for each in level if isinstance(each, dict | list)]:
        count += 1
        level = [v for each in holders for v in (each.values() if isinstance(each, dict) else each)]
    return count
