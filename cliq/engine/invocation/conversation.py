"""What each of an agent's calls means. Secrets are redacted here, on the way in."""

import asyncio
import json
import os
import re
import tempfile
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

from cliq.core.errors import CliqError
from cliq.core.limits import KILOBYTE, TooLargeError, require_size
from cliq.core.paths import inside
from cliq.core.pricing import Prices
from cliq.core.redaction import Redactor, SecretInFileError
from cliq.core.wording import listing, printable, quote
from cliq.engine.invocation import artifacts
from cliq.engine.invocation.cortex import Cortex
from cliq.engine.invocation.handoffs import Handoffs
from cliq.engine.invocation.loopback import Message, RefusedError
from cliq.engine.invocation.messages import TERMINATORS, read, required_text, review_of, usage_of
from cliq.engine.invocation.outcomes import InputRequest, Result, Usage
from cliq.engine.invocation.requests import Artifact, Host
from cliq.engine.invocation.steps import Steps
from cliq.protocol.commands import Limits

_LEVELS = ("debug", "info", "warn", "error")
_EVENT_TYPE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:-]{0,57}")
_WITHHELD = "artifact://withheld/"
_ENVELOPE_BYTES = 8 * KILOBYTE  # more than a report's other fields take


class Conversation:
    def __init__(
        self,
        host: Host,
        redactor: Redactor,
        workspace: Path,
        limits: Limits | None,
        prices: Prices,
        add_usage: Callable[[Usage], None],
        steps: Steps,
        handoffs: Handoffs,
        cortex: Cortex | None,
    ) -> None:
        self._host, self._redactor, self._workspace = host, redactor, workspace
        self._limits, self._prices, self._add_usage = limits, prices, add_usage
        self._steps, self._handoffs = steps, handoffs
        self._cortex = cortex
        self.ended: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._may_finish = 0 not in host.budget_left().as_dict().values()

    async def handle(self, verb: str, message: Message) -> Message:
        if self.ended.done():
            raise RefusedError("The agent has already ended.", HTTPStatus.CONFLICT)
        try:
            return await self._dispatch(verb, message)
        except RefusedError:
            raise
        except TooLargeError as error:
            raise RefusedError(str(error), HTTPStatus.REQUEST_ENTITY_TOO_LARGE) from None
        except CliqError as error:
            raise RefusedError(error.message) from None
        except Exception as error:
            if not self.ended.done():
                self.ended.set_exception(error)
            raise RefusedError("The daemon failed.", HTTPStatus.INTERNAL_SERVER_ERROR) from None

    async def _dispatch(self, verb: str, message: Message) -> Message:
        if verb == "submit_artifact":
            return await self._submit_artifact(message)
        if verb == "get_artifact":
            return await self._get_artifact(message)
        # The keys are the protocol's, and must stay even if a secret is spelled like one.
        message = {key: self._redactor.value(value) for key, value in message.items()}
        if self._limits and verb != "error":  # an error is cut short
            what = f"As the Hub would get it, this {quote(verb)}"
            require_size(_size_as_report(message), self._limits.max_report_bytes, what)
        if verb == "ask":
            return dict(await self._host.ask(review_of(message)))
        if verb in ("handoff", "usage"):
            waiting_call = self._hand_off if verb == "handoff" else self._usage_within_budget
            return await waiting_call(message)
        if verb in ("budget", "wait_for_budget"):
            return await self._budget(waits=verb == "wait_for_budget")
        if verb in ("cortex_query", "cortex_write"):
            return await self._use_cortex(message, writes=verb == "cortex_write")
        plain_calls = {
            "log": self._log,
            "progress": self._progress,
            "event": self._event,
            "remember": self._remember,
            "step": self._steps.open,
            "end_step": self._steps.end,
        }
        if verb in plain_calls:
            plain_calls[verb](message)
        elif verb in TERMINATORS:
            self.ended.set_result(TERMINATORS[verb](message))
        else:
            raise RefusedError(f"There is no call {quote(verb)}.", HTTPStatus.NOT_FOUND)
        return {}

    def _log(self, message: Message) -> None:
        level = read(message, "level", str) or "info"
        if level not in _LEVELS:
            raise RefusedError(f"`level` must be {listing(_LEVELS)}.")
        text = (read(message, "message", str) or "").replace("\0", "\N{REPLACEMENT CHARACTER}")
        if (data := message.get("data")) is not None:
            text += f" {json.dumps(data, ensure_ascii=False)}"
        lines = "".join(f"[{level}] {line}\n" for line in text.splitlines() or [""])
        self._host.log(lines, self._steps.named_in(message))

    def _progress(self, message: Message) -> None:
        percent = read(message, "percent", float)
        if percent is not None and not 0 <= percent <= 100:
            raise RefusedError("`percent` must be from 0 to 100.")
        text = read(message, "message", str) or ""
        self._host.event("agent.progress", {"message": text, "percent": percent})

    def _event(self, message: Message) -> None:
        name = required_text(message, "type")
        if not _EVENT_TYPE.fullmatch(name):
            raise RefusedError("`type` must be 1 to 58 letters, digits, `_`, `.`, `:` or `-`.")
        # The prefix keeps an agent from speaking for the daemon, as `phase.waiting` would.
        self._host.event(f"agent.{name}", message.get("payload"))

    def _usage(self, message: Message) -> None:
        step = self._steps.named_in(message)
        if used := usage_of(message, self._prices):
            self._add_usage(used)
            if step:
                self._steps.add_usage(step, used)

    async def _usage_within_budget(self, message: Message) -> Message:
        """An agent that calls a model again and again without asking is held by its reports.

        Its first is answered at once, as is the first after it has asked: it may be about to end.
        """
        self._usage(message)
        may_finish, self._may_finish = self._may_finish, False
        if not may_finish and message.get("wait") is not False:
            await self._host.wait_for_budget()
        return {}

    async def _budget(self, *, waits: bool) -> Message:
        if waits:
            await self._host.wait_for_budget()
            self._may_finish = True
        left = self._host.budget_left()
        return {"tokens": left.max_total_tokens, "cost_usd": left.max_cost_usd}

    async def _use_cortex(self, message: Message, *, writes: bool) -> Message:
        if self._cortex is None:
            raise RefusedError("Only a phase has Cortex. A connection test or a notice does not.")
        return await (self._cortex.write if writes else self._cortex.query)(message)

    async def _hand_off(self, message: Message) -> Message:
        """A receiver that parks ends its caller, which must not take that for a failure."""
        reply = await self._handoffs.make(message)
        if not isinstance(reply, InputRequest):
            return reply
        if not self.ended.done():
            self.ended.set_result(reply)
        return await asyncio.Future[Message]()

    def _remember(self, message: Message) -> None:
        self._host.remember(required_text(message, "key"), message.get("value"))

    async def _submit_artifact(self, message: Message) -> Message:
        path, content = read(message, "path", str), read(message, "content", str)
        if (path is None) == (content is None):
            raise RefusedError("Give an artifact either a `path` or `content`.")
        name = artifacts.checked_name(read(message, "name", str) or Path(path or "").name)
        name = self._redactor.text(name)
        description = printable(self._redactor.text(read(message, "description", str) or ""))
        with tempfile.NamedTemporaryFile(prefix="cliq-artifact-") as copy:
            if path is None:
                text = self._redactor.text(content or "")
                is_redacted = text != content
                copy.write(text.encode())
            else:
                source = inside(self._workspace, path)
                self._require_uploadable(name, source)
                try:
                    is_redacted = await asyncio.to_thread(
                        artifacts.copy_redacted, source, copy.file, self._redactor
                    )
                except SecretInFileError as error:
                    return self._withhold(name, str(error))
            copy.flush()
            self._require_uploadable(name, Path(copy.name))
            artifact = Artifact(name, Path(copy.name), description, is_redacted)
            uri = await self._host.submit_artifact(artifact)
            return {"uri": uri, "name": name, "size": copy.tell()}

    def _require_uploadable(self, name: str, file: Path) -> None:
        if self._limits and os.path.isfile(file):  # noqa: PTH113  (Path.is_file can raise)
            what = f"The artifact {quote(name)}"
            require_size(file.stat().st_size, self._limits.max_artifact_bytes, what)

    def _withhold(self, name: str, reason: str) -> Message:
        """The agent did nothing wrong, so its phase goes on."""
        self._host.log(f"[warn] The file {quote(name)} was withheld. {reason}\n")
        self._host.event("artifact.withheld", {"name": name, "reason": reason})
        return {"uri": f"{_WITHHELD}{name}", "name": name, "size": 0, "withheld": reason}

    async def _get_artifact(self, message: Message) -> Message:
        uri = required_text(message, "uri")
        if uri.startswith(_WITHHELD):
            name = uri.removeprefix(_WITHHELD)
            raise RefusedError(f"The file {quote(name)} was withheld, since it holds a secret.")
        path = read(message, "path", str) or uri.rpartition("/")[2]
        destination = inside(self._workspace, path)
        try:
            destination.parent.mkdir(parents=True, exist_ok=True)
            await self._host.get_artifact(uri, destination)
        except OSError as error:
            raise RefusedError(f"Cannot write {quote(path)}: {error.strerror}.") from None
        return {"path": str(destination)}


def _size_as_report(message: Message) -> int:
    """A report holds it as JSON text inside JSON, so that each quote and line end costs more."""
    twice = json.dumps(json.dumps(message, ensure_ascii=False), ensure_ascii=False)
    return len(twice.encode()) + _ENVELOPE_BYTES
