"""What an agent is given, and what it can do. Each layer adds what its kind of agent needs."""

from collections.abc import Mapping
from typing import Any, NoReturn, TypedDict, cast

from cliq.sdk.cortex import Cortex
from cliq.sdk.daemon import AgentError, Daemon
from cliq.sdk.steps import Log, Step

Json = dict[str, Any]


class AgentOutput(TypedDict, total=False):
    text: str
    data: Any


class BudgetLeft(TypedDict):
    """Each is None if the run has no such limit."""

    tokens: int | None
    cost_usd: float | None


class BaseContext:
    agent: str
    run_id: str
    phase: str
    phase_type: str
    attempt: int
    workspace: str
    scratch: str | None
    cliq_home: str
    requirement: str
    role: str
    settings: dict[str, str]
    credentials: dict[str, str]
    inputs: Json
    phase_inputs: Json
    config: Any
    messages: list[Json]
    checkpoint: Any
    feedback: str
    mcp_servers: dict[str, Json]
    remembered: Json
    notice: Json | None
    is_test: bool

    def __init__(self, payload: Json) -> None:
        self._daemon = Daemon(payload["callback"])
        self.log = Log(self._daemon)
        self.cortex = Cortex(self._daemon)
        vars(self).update({key: value for key, value in payload.items() if key != "callback"})

    def complete(self, output: AgentOutput | str | None = None) -> NoReturn:
        """End the phase with its output."""
        if not isinstance(output, Mapping):
            self._end("complete", {"text": output})
        if unknown := sorted(map(str, output.keys() - {"text", "data"})):
            raise AgentError("bad_output", f"An output has `text` and `data`, not `{unknown[0]}`.")
        self._end("complete", output)

    def error(self, code: str, message: str) -> NoReturn:
        """Fail the phase."""
        self._end("error", {"code": code, "message": message})

    def input_required(self, bundle: Mapping[str, Any]) -> NoReturn:
        """Park the phase until `inputs` are supplied. It then starts anew, with `checkpoint`."""
        self._end("input_required", bundle)

    def progress(self, message: str, percent: float | None = None) -> None:
        self._daemon.call("progress", {"message": message, "percent": percent})

    def emit(self, type: str, payload: Any = None) -> None:
        """Add an event to the run, as `agent.<type>`."""
        self._daemon.call("event", {"type": type, "payload": payload})

    def step(
        self, name: str, *, kind: str = "", id: str | None = None, parent: str | None = None
    ) -> Step:
        """Open a step, which the run's page shows under the phase or under the step `parent`."""
        return Step(self._daemon, name, kind, id, parent)

    def remember(self, key: str, value: Any) -> None:
        """Keep a JSON value on disk, for `remembered` after a retry or a resume."""
        self._daemon.call("remember", {"key": key, "value": value})
        self.remembered[key] = value

    def report_usage(self, usage: Mapping[str, float | str | None]) -> None:
        """Add `tokens_in`, `tokens_out` and `llm_calls` to the phase's totals for a `model`.

        `tokens_cache_read` and `tokens_cache_write` say how many of `tokens_in` were cached.
        `cost_usd` is what they cost. Without it, the model's price decides.
        """
        self._daemon.call("usage", usage)

    def budget_left(self) -> BudgetLeft:
        return cast(BudgetLeft, self._daemon.call("budget", {}))

    def wait_for_budget(self) -> BudgetLeft:
        """Call it before each model call. At the budget, it waits until a person raises that."""
        return cast(BudgetLeft, self._daemon.call("wait_for_budget", {}))

    def submit_artifact(self, spec: Mapping[str, Any]) -> Json:
        """Publish a workspace `path`, or `content` under a `name`. Gives `{uri, name, size}`."""
        return self._daemon.call("submit_artifact", spec)

    def get_artifact(self, uri: str, path: str | None = None) -> str:
        """Fetch an artifact of this run into the workspace, and give the file's path."""
        return str(self._daemon.call("get_artifact", {"uri": uri, "path": path})["path"])

    def request_human_input(self, request: Mapping[str, Any] | str) -> Json:
        """Wait for a person to answer `message`. Gives `{action, comment, responded_by}`."""
        message = {"message": request} if isinstance(request, str) else request
        return self._daemon.call("ask", message)

    def _end(self, verb: str, message: Mapping[str, Any]) -> NoReturn:
        self._daemon.call(verb, message)
        raise SystemExit(0)


class StandardContext(BaseContext):
    upstream: dict[str, AgentOutput]
    upstream_text: str
    commands: list[Json]


class LlmContext(StandardContext):
    model: str | None
    api_key: str | None
    prompt: str
    output_schema: Json | None


class CliContext(LlmContext):
    project_dir: str
    binary: str
    args: list[str]


class GateContext(LlmContext):
    check_results: list[Json]
    route_targets: list[str]

    def pass_(self, reason: str = "") -> NoReturn:
        """Accept the work. (`pass` is a keyword.)"""
        self._end("verdict", {"action": "PASS", "reason": reason})

    def route(self, target: str | None = None, feedback: str = "") -> NoReturn:
        """Send the work back to one of `route_targets`, by default the first."""
        self._end("verdict", {"action": "ROUTE", "target": target, "reason": feedback})

    def escalate(self, reason: str = "") -> NoReturn:
        """Leave the decision to a person."""
        self._end("verdict", {"action": "ESCALATE", "reason": reason})

    def request_review(self, request: Mapping[str, Any]) -> NoReturn:
        """Leave the decision to `reviewers`, with a `message` and a `timeout` in minutes."""
        self._end("review", request)


class ConnectorContext(StandardContext):
    action: str | None
    sources: list[Json]
    targets: list[Json]
