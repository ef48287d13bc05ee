"""What a view and the shell around it tell each other."""

from dataclasses import dataclass
from typing import Self
from uuid import UUID

from rest_framework.request import Request

from runs.daemons.listening import Listener

SCOPE_KEY = "cliq.wait"


@dataclass
class Wait:
    """It lasts for one request, however often the view is called."""

    is_held: bool = True  # false without the shell, where nothing can wait
    # The view sets one of these each time that it wants to be called again.
    daemon_id: UUID | None = None  # when that daemon has a command
    run_id: UUID | None = None  # when that run has an entry past `after_id`
    after_id: int = 0
    deadline: float = 0  # by `time.monotonic`
    listener: Listener | None = None  # once a poll's daemon is marked as listening

    @classmethod
    def of(cls, request: Request) -> Self:
        wait: Self = request.META.get("asgi.scope", {}).get(SCOPE_KEY) or cls(is_held=False)
        return wait
