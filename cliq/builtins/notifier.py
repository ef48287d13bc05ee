"""What slack and email have in common: each sends a notice to one of its named channels."""

from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

from cliq.core.settings.channels import DEFAULT_CHANNEL
from cliq.core.settings.faults import WrongValueError
from cliq.core.wording import quote, suggest, with_hint
from cliq.sdk import AgentError, BaseAgent, BaseContext

Destination = TypeVar("Destination")


class Notifier(BaseAgent, ABC, Generic[Destination]):
    ctx: BaseContext
    channels: dict[str, Destination]

    @abstractmethod
    def read_channels(self, text: str) -> dict[str, Destination]:
        """From their setting. Raises `WrongValueError`."""

    @abstractmethod
    def send(self, notice: dict[str, Any], channel: str) -> str:
        """Gives what the timeline says of it."""

    @abstractmethod
    def try_channels(self) -> str:
        """Send nothing, and say what was found."""

    def on_test(self, ctx: BaseContext) -> str:
        self._begin(ctx)
        return self.try_channels()

    def on_invoke(self, ctx: BaseContext) -> str:
        if ctx.notice is None:
            raise AgentError("bad_input", f"{quote(ctx.agent)} only sends notices.")
        self._begin(ctx)
        channel = str(ctx.notice.get("channel") or "").strip() or DEFAULT_CHANNEL
        if channel not in self.channels:
            message = f"The setting `channels` has no {quote(channel)}."
            raise AgentError("unknown_channel", with_hint(message, suggest(channel, self.channels)))
        return self.send(ctx.notice, channel)

    def _begin(self, ctx: BaseContext) -> None:
        self.ctx = ctx
        try:
            self.channels = self.read_channels(ctx.settings["channels"])
        except WrongValueError as error:
            raise AgentError("bad_setting", f"The setting `channels` {error}") from None
        if not self.channels:
            raise AgentError("bad_setting", "The setting `channels` has no channel.")
