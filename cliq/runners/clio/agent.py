"""The runner: the root expert is asked the phase's prompt, and its answer is the output."""

from contextlib import closing

from cliq.builtins.model_api.callers import Caller
from cliq.builtins.model_api.loop import prompt_of
from cliq.core.formats.clio.blueprint import Blueprint
from cliq.core.formats.clio.folders import Folder
from cliq.runners.clio.routes import Route, routes_of
from cliq.runners.clio.sessions import Session, Setup
from cliq.runners.clio.toolsets import toolsets_for
from cliq.sdk import AgentOutput
from cliq.sdk.runners import Runner, RunnerContext


class BlueprintRunner(Runner):
    def on_invoke(self, ctx: RunnerContext) -> AgentOutput:
        blueprint, question = _blueprint(ctx), prompt_of(ctx)
        routes = routes_of(blueprint.hierarchy, ctx)
        with toolsets_for(blueprint, ctx) as toolsets:
            setup = Setup(ctx, blueprint.hierarchy, routes, toolsets)
            answer = Session.of_root(setup).ask(question)
        return {"text": answer.text, "data": answer.data}

    def on_test(self, ctx: RunnerContext) -> str:
        blueprint = _blueprint(ctx)
        routes = dict.fromkeys(routes_of(blueprint.hierarchy, ctx).values())
        said = [_tried(route, ctx) for route in routes]
        with toolsets_for(blueprint, ctx):
            said += [f"The MCP server `{each.name}` answered." for each in blueprint.servers]
        return " ".join(said)


def _blueprint(ctx: RunnerContext) -> Blueprint:
    return Blueprint(Folder.from_manifest(ctx.definition["manifest"]))


def _tried(route: Route, ctx: RunnerContext) -> str:
    with closing(route.endpoint(Caller(ctx))) as endpoint:
        return endpoint.try_out(route.model)


if __name__ == "__main__":
    BlueprintRunner().start()
