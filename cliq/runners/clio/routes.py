"""Where each expert's calls go, and with which key."""

from dataclasses import dataclass, field

from cliq.builtins.claude_api.agent import ClaudeApi
from cliq.builtins.gemini_api.agent import GeminiApi
from cliq.builtins.model_api.callers import Caller
from cliq.builtins.model_api.endpoint import Endpoint
from cliq.builtins.model_api.loop import ModelAgent, model_of
from cliq.builtins.openai_api.agent import OpenAiApi
from cliq.core.formats.clio.hierarchy import Hierarchy
from cliq.core.formats.clio.providers import Choice, key_setting
from cliq.core.wording import listing, quote
from cliq.sdk import AgentError, LlmContext

_MAKERS: dict[str, ModelAgent] = {
    "anthropic": ClaudeApi(),
    "openai": OpenAiApi(),
    "gemini": GeminiApi(),
}


@dataclass(frozen=True)
class Route:
    provider: str
    model: str
    base_url: str  # empty for the maker's own address
    key: str | None = field(repr=False)

    def endpoint(self, caller: Caller) -> Endpoint:
        return _MAKERS[self.provider].endpoint(caller, self.base_url, self.key)


def routes_of(hierarchy: Hierarchy, ctx: LlmContext) -> dict[str, Route]:
    """By each expert's id."""
    provider = ctx.settings.get("provider", "").strip() or Choice.of(hierarchy.root).provider
    if provider not in _MAKERS:
        raise AgentError("bad_setting", f"The setting `provider` must be {listing(_MAKERS)}.")
    routes = {each.id: _route(Choice.of(each), provider, ctx) for each in hierarchy.experts}
    for each in hierarchy.experts:
        if ctx.api_key and not routes[each.id].key:
            why = "its `api_base` is not the setting `base_url`"
            ctx.log.warn(f"The expert {quote(each.id)} is called without `api_key`, since {why}.")
    return routes


def _route(choice: Choice, set_provider: str, ctx: LlmContext) -> Route:
    """A key goes only to the provider and the address that it was set for."""
    provider, model = choice.provider or set_provider, choice.model or model_of(ctx)
    set_url = ctx.settings.get("base_url", "").strip()
    if provider == set_provider and (set_url or ctx.settings.get("provider")):
        home = set_url or _MAKERS[provider].address
        if not choice.address or choice.address.rstrip("/") == home.rstrip("/"):
            return Route(provider, model, set_url, ctx.api_key)
    if choice.address:
        return Route(provider, model, choice.address, None)
    return Route(provider, model, "", ctx.settings.get(key_setting(provider)))
